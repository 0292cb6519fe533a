package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// Scripts that do more than create run as written: one statement after another, each in a transaction of its
// own. Sharing one would change what triggers and constraints see, and the order in which Neo4j meets nodes.

// slowScans is the number of lookups without an index from which the import gives advice.
const slowScans = 100

func check(s statement) error {
	if err := cypher.Check(s.text); err != nil {
		return s.at.errorf("%w", err)
	}
	return nil
}

// scriptIndexes returns the indexes that the Spec gives a script. A constraint gives only its
// index, because a script may break it on the way.
func (s Spec) scriptIndexes() (indexes []cypher.Schema) {
	for _, item := range s.Schema {
		if item.Is(cypher.Unique) {
			item = cypher.Schema{Label: item.Label, Type: item.Type, Properties: item.Properties[:1]}
		}
		if item.Is(cypher.Index) {
			indexes = append(indexes, item)
		}
	}
	return indexes
}

// A writtenSurveyor surveys scripts that run as written.
type writtenSurveyor struct {
	*surveyor
	specIndexes []cypher.Schema
	// scans counts the lookups that no index serves, by the advice for them.
	scans map[string]int
}

func (s *surveyor) surveyAsWritten(ctx context.Context, d *Dataset) error {
	s.Uncertain = true
	w := &writtenSurveyor{surveyor: s, specIndexes: d.spec.scriptIndexes(), scans: map[string]int{}}
	if err := d.readScripts(ctx, w.statement); err != nil {
		return err
	}
	for _, advice := range sortedKeys(w.scans) {
		if w.scans[advice] >= slowScans {
			s.Advice = append(s.Advice, advice)
		}
	}
	return nil
}

func (w *writtenSurveyor) statement(s statement) error {
	w.Rows++
	w.task.Add(1)
	text, err := s.withLiterals()
	if err != nil || s.parameter != "" {
		return err
	}
	if change, ok := cypher.ParseSchema(s.text); ok {
		w.Schema = change.Apply(w.Schema)
		return nil
	}
	if err := check(s); err != nil {
		return err
	}
	w.noteScans(s.text)
	return w.noteSources(s, text)
}

func (w *writtenSurveyor) noteScans(text string) {
	for _, search := range cypher.Searches(text) {
		serves := func(item cypher.Schema) bool {
			return (item.Is(cypher.Index) || item.Is(cypher.Unique) && !item.Unindexed) && len(item.Properties) > 0 &&
				slices.Contains(search.Labels, item.Label) &&
				slices.ContainsFunc(search.Equalities, func(e cypher.Equality) bool { return e.Property == item.Properties[0] })
		}
		if search.Edge || slices.ContainsFunc(w.Schema, serves) || slices.ContainsFunc(w.specIndexes, serves) {
			continue
		}
		property := search.Equalities[0].Property
		advice := fmt.Sprintf("give a label, and an index, to the nodes that it finds by %s", property)
		if len(search.Labels) > 0 {
			advice = fmt.Sprintf("begin it with CREATE INDEX FOR (n:%s) ON (n.%s);", cypher.Quote(search.Labels[0]), cypher.Quote(property))
		}
		if w.scans[advice] >= slowScans || w.scans[advice] == 0 && len(w.scans) >= maxLookups {
			continue
		}
		w.scans[advice]++
		if cypher.Uses(text, "UNWIND", "LOAD", "FOREACH") {
			w.scans[advice] = slowScans
		}
	}
}

// A scriptRunner runs statements as written.
type scriptRunner struct {
	*Dataset
	conn database.Conn
	// parameters has the values that the server computed.
	parameters map[string]any
	// declared is the schema of the scripts so far, and made is what was created for it and for the Spec.
	declared []cypher.Schema
	made     []madeSchema
	// idle counts the statements that should have created something at nodes that they match, and did not.
	idle      int
	firstIdle place
}

// madeSchema is an index or constraint with what drops it again.
type madeSchema struct {
	item  cypher.Schema
	drops database.Schema
}

func (d *Dataset) importAsWritten(ctx context.Context, conn database.Conn, task progress.Task) error {
	if d.survey.Rows >= slowScans {
		d.options.Progress.Note("%s runs one statement at a time, because %s", d.Name(), d.survey.AsWritten)
	}
	for _, advice := range d.survey.Advice {
		d.options.Progress.Note("the script of %s scans for nodes, which is slow on a large graph: %s", d.Name(), advice)
	}
	// An index can change what a statement does, so those for the edges of tables must go.
	if err := d.dropTemporaryIndexes(ctx, conn); err != nil {
		return err
	}
	r := &scriptRunner{Dataset: d, conn: conn, parameters: map[string]any{}}
	if err := r.setSchema(ctx, d.spec.scriptIndexes()); err != nil {
		return err
	}
	err := d.readScripts(ctx, func(s statement) error {
		defer task.Add(1)
		return r.run(ctx, s)
	})
	if err != nil {
		return err
	}
	if r.idle > 0 {
		d.options.Progress.Note("%s: this statement created nothing, like %d in all; it does not wait for its nodes, because %s",
			r.firstIdle, r.idle, d.survey.AsWritten)
	}
	return r.setSchema(ctx, nil)
}

func (r *scriptRunner) run(ctx context.Context, s statement) error {
	if change, ok := cypher.ParseSchema(s.text); ok {
		r.declared = change.Apply(r.declared)
		if err := r.setSchema(ctx, r.spec.scriptIndexes()); err != nil {
			return located(s.at.String(), err)
		}
		return nil
	}
	if s.parameter != "" {
		s.text = "RETURN (" + s.text + ") AS value"
	}
	used := map[string]any{}
	for _, name := range cypher.Parameters(s.text) {
		used[name] = r.parameters[name]
	}
	result, err := r.runStatement(ctx, r.conn, s, used)
	switch {
	case err != nil || result == nil:
	case s.parameter != "":
		r.parameters[s.parameter] = result.Rows[0][0]
	case result.Growth == database.Counts{} && cypher.StartsWith(s.text, "MATCH") && cypher.Uses(s.text, "CREATE", "MERGE"):
		if r.idle == 0 {
			r.firstIdle = s.at
		}
		r.idle++
	}
	return err
}

// setSchema gives the database what the scripts have declared so far, and the indexes in more.
func (r *scriptRunner) setSchema(ctx context.Context, more []cypher.Schema) error {
	all := cypher.SchemaChange{Items: more}.Apply(slices.Clone(r.declared))
	wanted := slices.DeleteFunc(slices.Clone(all), func(item cypher.Schema) bool { return isPartOfConstraint(r.conn, item, all) })
	var kept []madeSchema
	for _, m := range r.made {
		if at := slices.IndexFunc(wanted, func(item cypher.Schema) bool { return item.String() == m.item.String() }); at >= 0 {
			kept, wanted = append(kept, m), slices.Delete(wanted, at, at+1)
			continue
		}
		if err := r.conn.Drop(ctx, m.drops); err != nil {
			return fmt.Errorf("drop the %s: %w", m.item, err)
		}
	}
	r.made = kept
	for _, item := range wanted {
		drops, err := addSchema(ctx, r.conn, item)
		if err != nil {
			return err
		}
		r.made = append(r.made, madeSchema{item, drops})
	}
	return nil
}

// runStatement runs one statement of a script. It gives no result for one that it skips with a note.
func (d *Dataset) runStatement(ctx context.Context, conn database.Conn, s statement, parameters map[string]any) (*database.Result, error) {
	text, err := conn.Adapt(ctx, s.text)
	if err != nil {
		return nil, err
	}
	if text == "" {
		d.options.Progress.Note("%s: skipped, because the server has no such statement: %.60s", s.at, s.text)
		return nil, nil
	}
	result, err := conn.Run(ctx, text, parameters)
	// Dumps have these, but only some releases and editions take them. They put nothing into the graph.
	if refusal := database.Refused(err); refusal != nil && cypher.StartsWithAny(text, "ENABLE TTL", "SET DESCRIPTION") {
		d.options.Progress.Note("%s: skipped %.60s, which the server refuses: %.120s", s.at, text, strings.Join(strings.Fields(refusal.Message), " "))
		return nil, nil
	}
	if err != nil {
		return nil, located(s.at.String(), err)
	}
	return result, nil
}
