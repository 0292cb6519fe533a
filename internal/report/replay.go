package report

import (
	"strconv"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// shapeNotes spells out the shapes of the logs that were replayed, whose names in the tables are cut short.
func (r runLayout) shapeNotes() []note {
	var shapes []results.Shape
	for _, m := range r.Measurements {
		if m.Replay != nil {
			shapes = append(shapes, m.Replay.Shapes...)
		}
	}
	return mapped(distinct(shapes), func(s results.Shape) note {
		return note{tone: muted, label: s.Rank(), text: s.Text + " (" + phrase.Counted(s.Count, "query") + ", from line " + strconv.Itoa(s.Line) + ")"}
	})
}
