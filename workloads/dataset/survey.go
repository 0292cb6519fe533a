package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// maxLookups bounds the indexes that are made for the sake of an import.
const maxLookups = 1000

// surveyFormat rises when a survey finds or checks something new.
const surveyFormat = 10

// A survey is what one reading of all the sources found. It is cached under the fingerprint and surveyFormat.
type survey struct {
	// Rows counts records, rows of templates and other statements.
	Rows int64
	// Counts is what the sources create for certain. MoreEdges says that a lookup
	// may find several nodes, and Uncertain that scripts may do anything.
	Counts               database.Counts
	MoreEdges, Uncertain bool
	// Schema is what the Spec declares and what the scripts leave.
	Schema  []cypher.Schema
	Lookups []cypher.Lookup
	// Scaffold says that lookups without a label get scaffoldLabel.
	Scaffold bool
	// Readings says how each table was read.
	Readings []reading
	// Spaces are the labels that stand for ID spaces during the import.
	Spaces []string
	// AsWritten says why the scripts run one statement at a time, and Advice which indexes they lack.
	AsWritten string
	Advice    []string
	// Sources are the files that scripts load, and UnknownSource says what else they may read.
	Sources       []scriptSource
	UnknownSource string
	// Bulk is the layout of the files for Neo4j's bulk importer, if that can build the same graph.
	Bulk *bulkLayout
}

// allows reports whether the sources can give a graph of that size.
func (s survey) allows(c database.Counts) bool {
	return s.Uncertain || c.Nodes == s.Counts.Nodes && (c.Edges == s.Counts.Edges || s.MoreEdges && c.Edges > s.Counts.Edges)
}

func (d *Dataset) loadSurvey(ctx context.Context) error {
	key := fmt.Sprint(d.fingerprint, "-", surveyFormat)
	if d.finder.store.recall(key, &d.survey) {
		return nil
	}
	d.survey = survey{}
	task := d.options.Progress.Begin("check "+d.Name(), 0, progress.Rows)
	defer task.End()
	s := &surveyor{task: task, bulk: &bulkPlanner{types: map[string][]celltype.Type{}}, lookups: map[string]bool{}}
	if err := s.tables(ctx, d); err != nil {
		return err
	}
	if err := s.scripts(ctx, d); err != nil {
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
	// unscaffolded says that some nodes come from elsewhere than a script's templates, and so get no scaffoldLabel.
	unscaffolded bool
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
	reader := d.newTableReader(ctx, &s.ids, s.record)
	err := reader.read()
	s.Readings = reader.readings
	return err
}

func (s *surveyor) record(r record) error {
	s.unscaffolded = true
	s.bulk.note(r)
	if r.template == nil {
		r.template = r.newTemplate()
		if r.inSpace() && !slices.Contains(s.Spaces, r.spaces[0]) {
			s.Spaces = append(s.Spaces, r.spaces[0])
		}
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
	s.Counts.Nodes += int64(t.Nodes)
	s.Counts.Edges += int64(t.Edges)
}

func (s *surveyor) noteLookups(lookups []cypher.Lookup) {
	for _, l := range lookups {
		key := fmt.Sprint(l)
		if len(l.Properties) > 0 && !s.lookups[key] && len(s.Lookups) < maxLookups {
			s.lookups[key], s.Lookups = true, append(s.Lookups, l)
		}
	}
}

// scripts decides for all scripts together how they are sent, since a later one can see the order of an earlier one's work.
func (s *surveyor) scripts(ctx context.Context, d *Dataset) error {
	ofTables := s.survey
	err := s.surveyBatches(ctx, d)
	if !errors.Is(err, errAsWritten) {
		return err
	}
	ofTables.AsWritten = s.AsWritten
	s.survey = ofTables
	return s.surveyAsWritten(ctx, d)
}

func (s *surveyor) conclude(d *Dataset) survey {
	s.Schema = cypher.SchemaChange{Items: s.Schema}.Apply(cypher.SchemaChange{Items: d.spec.Schema}.Apply(nil))
	for i, l := range s.Lookups {
		if len(l.Labels) == 0 && !s.unscaffolded {
			s.Scaffold, s.Lookups[i].Labels = true, []string{scaffoldLabel}
		}
	}
	if len(d.spec.Data.Cypher) == 0 {
		s.Bulk = s.bulk.layout()
	}
	return s.survey
}
