package load

import (
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// countChanges sets Changed for the writing kinds, once the run is over.
func (r *run) countChanges(s *results.Load) {
	var counts []*int64
	for i, kind := range r.recorder.kinds {
		if !r.kinds[i].Writes {
			continue
		}
		count := new(kind.changed)
		if kind.changed < kind.Successes {
			var entry querygen.Entry
			r.pool.Entry(r.options.First+kind.unchanged, &entry)
			if slices.ContainsFunc(entry.Statements, escapesCounters) {
				count = nil
			}
		}
		counts = append(counts, count)
		if s.Queries != nil {
			s.Queries[i].Changed = count
		}
	}
	s.Changed = sumKnown(counts)
}

// escapesCounters reports whether a statement can change the graph without a server counting it. Neo4j does not
// count what procedures do, and Memgraph counts neither a removed property nor a change of the schema.
func escapesCounters(s querygen.Statement) bool {
	return cypher.Uses(s.Text, "REMOVE", "INDEX", "CONSTRAINT", "DROP") || len(cypher.Procedures(s.Text)) > 0
}

// sumKnown returns the sum of some counts, or nil if there are none or one is unknown.
func sumKnown(counts []*int64) *int64 {
	if len(counts) == 0 || slices.Contains(counts, nil) {
		return nil
	}
	var sum int64
	for _, count := range counts {
		sum += *count
	}
	return &sum
}
