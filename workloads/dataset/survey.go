package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// maxLookups bounds the indexes that are made for the sake of an import.
const maxLookups = 1000

// surveyFormat rises when a survey finds or checks something new.
const surveyFormat = 2

// A survey is what one reading of all the sources found. It is cached under the fingerprint and surveyFormat.
type survey struct {
	// Rows counts records, rows of templates and other statements.
	Rows int64
	// Counts is what the sources create for certain. MoreNodes and MoreEdges say that scripts
	// may create more, and Uncertain that they may also delete.
	Counts                          database.Counts
	MoreNodes, MoreEdges, Uncertain bool
	// Schema is what the Spec declares and what the scripts leave.
	Schema  []cypher.Schema
	Lookups []cypher.Lookup
	// Scaffold says that lookups without a label get scaffoldLabel.
	Scaffold bool
	// InOrder says that a script depends on the order in which things are created.
	InOrder bool
	// Bulk is the layout of the files for Neo4j's bulk importer, if that can build the same graph.
	Bulk *bulkLayout
}

// allows reports whether the sources can give a graph of that size.
func (s survey) allows(c database.Counts) bool {
	fits := func(have, certain int64, more bool) bool { return have == certain || more && have > certain }
	return s.Uncertain || fits(c.Nodes, s.Counts.Nodes, s.MoreNodes) && fits(c.Edges, s.Counts.Edges, s.MoreEdges)
}

func (d *Dataset) loadSurvey(ctx context.Context) error {
	key := fmt.Sprint(d.fingerprint, "-", surveyFormat)
	if d.finder.store.recall(key, &d.survey) {
		return nil
	}
	d.survey = survey{}
	task := d.options.Progress.Begin("check "+d.Name(), 0, progress.Rows)
	defer task.End()
	s := &surveyor{task: task, bulk: newBulkPlanner(), lookups: map[string]bool{}}
	if err := s.tables(ctx, d); err != nil {
		return err
	}
	if err := d.readScripts(ctx, scriptVisitor{row: s.row, schema: s.schema, verbatim: s.verbatim, evaluate: s.evaluate}); err != nil {
		return err
	}
	if err := d.finder.store.checkUnchanged(); err != nil {
		return err
	}
	d.survey = s.conclude(d)
	return d.finder.store.remember(key, d.survey)
}

type surveyor struct {
	survey
	task    progress.Task
	ids     idSet
	bulk    *bulkPlanner
	lookups map[string]bool
	last    *cypher.Template
	// created has every index that a script creates, even if it drops it again.
	created []cypher.Schema
	// foreign says that some nodes come from elsewhere than plain CREATE statements,
	// and opaque that some statement may look for nodes in ways that are not understood.
	foreign, opaque bool
}

func (s *surveyor) tables(ctx context.Context, d *Dataset) error {
	data := d.spec.Data
	if data.Social != nil && len(data.Nodes)+len(data.Edges) == 0 {
		// Nothing in it can be wrong, so its first edges tell all.
		sample := *d
		sample.spec.Data.Social = &Social{Users: 100, Friendships: min(data.Social.Friendships, 100)}
		err := sample.readTables(ctx, s.record)
		s.Counts, s.Rows = database.Counts{Nodes: data.Social.Users, Edges: data.Social.Friendships}, data.Social.Users+data.Social.Friendships
		return err
	}
	return d.readTablesKnowing(ctx, &s.ids, s.record)
}

func (s *surveyor) record(r record) error {
	s.foreign = true
	s.bulk.note(r)
	if r.template == nil {
		r.template = r.newTemplate()
	}
	s.count(r.template)
	if r.isEdge() {
		return s.ids.checkEdge(r)
	}
	return s.ids.addNode(r)
}

func (s *surveyor) count(t *cypher.Template) {
	if s.Rows++; s.Rows%4096 == 0 {
		s.task.Add(4096)
	}
	if t != s.last {
		s.last = t
		s.noteLookups(t.Lookups)
	}
	// A statement that makes no edge may find nothing, and then creates nothing.
	if t.Match == "" || t.Links {
		s.Counts.Nodes += int64(t.Nodes)
		s.Counts.Edges += int64(t.Edges)
	}
}

func (s *surveyor) noteLookups(lookups []cypher.Lookup) {
	for _, l := range lookups {
		key := fmt.Sprint(l)
		if len(l.Properties) > 0 && !s.lookups[key] && len(s.Lookups) < maxLookups {
			s.lookups[key], s.Lookups = true, append(s.Lookups, l)
		}
	}
}

func (s *surveyor) row(row cypher.Row, _ place) error {
	t := row.Template
	s.count(t)
	// A lookup can find several nodes.
	s.MoreEdges = s.MoreEdges || t.Effect != cypher.CreatesNodes
	if t.Effect == cypher.Ordered {
		s.MoreNodes, s.foreign = true, true
	}
	return nil
}

func (s *surveyor) schema(change cypher.SchemaChange) {
	s.Schema = change.Apply(s.Schema)
	if !change.Drop {
		s.created = change.Apply(s.created)
	}
}

func (s *surveyor) verbatim(text string, _ place) error {
	if s.Rows++; endsDump(text) {
		return nil
	}
	s.opaque = true
	s.noteLookups(cypher.Lookups(text))
	// A trigger or a procedure can do anything.
	trigger, calls := createsTrigger(text), len(cypher.Procedures(text)) > 0
	s.Uncertain = s.Uncertain || trigger || calls || cypher.Uses(text, "DELETE", "DROP")
	if (calls || cypher.Writes(text)) && !trigger && !removesImportLabel(text) {
		s.InOrder = s.InOrder || cypher.SeesOrder(text)
	}
	if cypher.Uses(text, "CREATE", "MERGE", "INSERT") {
		s.MoreNodes, s.MoreEdges = true, true
	}
	return nil
}

func (s *surveyor) evaluate(_, expression string, at place) error {
	return s.verbatim("RETURN "+expression, at)
}

func (s *surveyor) conclude(d *Dataset) survey {
	s.Schema = cypher.SchemaChange{Items: s.Schema}.Apply(cypher.SchemaChange{Items: d.spec.Schema}.Apply(nil))
	for _, item := range slices.Concat(d.spec.Schema, s.created) {
		if s.opaque && item.Label != "" && len(item.Properties) > 0 && (item.Is(cypher.Index) || item.Is(cypher.Unique)) {
			s.noteLookups([]cypher.Lookup{{Labels: []string{item.Label}, Properties: item.Properties[:1]}})
		}
	}
	for i, l := range s.Lookups {
		if len(l.Labels) == 0 && !s.foreign && !s.opaque {
			s.Scaffold, s.Lookups[i].Labels = true, []string{scaffoldLabel}
		}
	}
	if len(d.spec.Data.Cypher) == 0 {
		s.Bulk = s.bulk.layout()
	}
	return s.survey
}
