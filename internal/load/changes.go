package load

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/protocols"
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
			if r.escapesCounters(entry.Statements) {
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

func (r *run) escapesCounters(statements []querygen.Statement) bool {
	counter, ok := r.target.protocol.(protocols.Counter)
	if !ok {
		return slices.ContainsFunc(statements, escapesCounters)
	}
	var texts []string
	for _, s := range statements {
		texts = append(texts, s.Text)
	}
	return !counter.Counts(texts)
}

// escapesCounters reports whether a statement can change the graph without a server counting it. Neo4j does not
// count what procedures do. Memgraph counts no removed property, label set on a node, or change of the schema.
func escapesCounters(s querygen.Statement) bool {
	return cypher.Uses(s.Text, "REMOVE", "INDEX", "CONSTRAINT", "DROP") || len(cypher.Procedures(s.Text)) > 0 || maySetLabel(s.Text)
}

// maySetLabel reports whether a colon follows SET outside any further brackets, as in SET n.p = 1, n:Label.
func maySetLabel(text string) bool {
	tokens := regexp.MustCompile(`(?is)'(\\.|[^'])*'|"(\\.|[^"])*"|\bSET\b|[][(){}:]`)
	depth, setDepth := 0, math.MinInt
	for _, token := range tokens.FindAllString(text, -1) {
		switch strings.ToUpper(token) {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case "SET":
			setDepth = depth
		case ":":
			if depth == setDepth {
				return true
			}
		}
	}
	return false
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
