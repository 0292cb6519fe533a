package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/results"
)

// A chart is what page.js draws with uPlot.
type chart struct {
	Title  string   `json:"title"`
	X      axis     `json:"x"`
	Y      axis     `json:"y"`
	Series []series `json:"series"`
	Marks  []mark   `json:"marks,omitempty"`
	Limits []limit  `json:"limits,omitempty"`
	Gaps   []gap    `json:"gaps,omitempty"`
	// Wide gives the chart a line of its own.
	Wide bool `json:"wide,omitempty"`
}

// plain returns the chart without control characters in what it shows as text.
func (c chart) plain() chart {
	c.Title, c.X.Label, c.X.Names = plain(c.Title), plain(c.X.Label), mapped(c.X.Names, plain)
	c.Series = mapped(c.Series, func(s series) series { s.Name = plain(s.Name); return s })
	c.Marks = mapped(c.Marks, func(m mark) mark { m.Label = plain(m.Label); return m })
	c.Limits = mapped(c.Limits, func(l limit) limit { l.Label = plain(l.Label); return l })
	c.Gaps = mapped(c.Gaps, func(g gap) gap { g.Text = plain(g.Text); return g })
	return c
}

type axis struct {
	Label string       `json:"label,omitempty"`
	Unit  results.Unit `json:"unit,omitempty"`
	Log   bool         `json:"log,omitempty"`
	// Names, if any, stand for the positions 0, 1, 2 and so on.
	Names []string `json:"names,omitempty"`
	// Timeline is like Names, but counts from 1 into the lists that the whole page shares.
	Timeline int `json:"timeline,omitempty"`
	// Exact puts a tick at every position that has a value.
	Exact bool `json:"exact,omitempty"`
	// Floating lets the axis start above zero.
	Floating bool `json:"floating,omitempty"`
}

// suitsLogAxis says that ascending positions are better spread on a logarithmic axis, as doubling ones are.
func suitsLogAxis(positions []float64) bool {
	return len(positions) > 2 && positions[0] > 0 && positions[len(positions)-1] >= 8*positions[0]
}

// A style is a way to draw a series.
type style string

const (
	asLine   style = "line"
	asCurve  style = "curve"
	asPoints style = "points"
	asGuide  style = "guide"
	asLevel  style = "level"
	// These three may have several points at one X.
	asDots    style = "dots"
	asRings   style = "rings"
	asCrosses style = "crosses"
)

// A series has ascending X. Low and High, if set, give each point an error bar.
type series struct {
	Name  string `json:"name"`
	Style style  `json:"style"`
	Tone  tone   `json:"tone,omitempty"`
	// Colour counts into the palette, unless there is a tone. drawable sets it.
	Colour int `json:"colour,omitempty"`
	// X may be left out for the positions 0, 1, 2 and so on.
	X    numbers `json:"x,omitempty"`
	Y    numbers `json:"y"`
	Low  numbers `json:"low,omitempty"`
	High numbers `json:"high,omitempty"`
}

func (s *series) add(x, y float64) {
	s.X, s.Y = append(s.X, x), append(s.Y, y)
}

// addRange adds a point whose error bar runs from low to high.
func (s *series) addRange(x, y, low, high float64) {
	s.add(x, y)
	s.Low, s.High = append(s.Low, low), append(s.High, high)
}

// addSpread adds a mean whose error bar is one standard deviation.
func (s *series) addSpread(x float64, spread results.Spread) {
	s.addRange(x, spread.Mean, spread.Mean-spread.Deviation, spread.Mean+spread.Deviation)
}

// A mark is a labelled vertical line.
type mark struct {
	X     float64 `json:"x"`
	Label string  `json:"label"`
	Tone  tone    `json:"tone,omitempty"`
}

// A limit is a labelled horizontal line.
type limit struct {
	Y     float64 `json:"y"`
	Label string  `json:"label"`
}

// A gap says under a chart why a point is missing, and links to the section that has the whole reason.
type gap struct {
	Text   string `json:"text"`
	Anchor string `json:"anchor"`
}

// numbers are written with no more digits than a chart can show. NaN is a gap.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 8*len(n)+2), '[')
	for i, value := range n {
		if i > 0 {
			out = append(out, ',')
		}
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			out = append(out, "null"...)
		case value == math.Trunc(value) && math.Abs(value) < 1e7:
			out = strconv.AppendInt(out, int64(value), 10)
		default:
			out = strconv.AppendFloat(out, value, 'g', 5, 64)
		}
	}
	return append(out, ']'), nil
}

// drawable leaves out the series without a value, and the charts that are then empty.
// The other series keep their colours, so that a server has the same one in every chart.
func drawable(charts ...chart) []chart {
	for i, c := range charts {
		for n := range c.Series {
			c.Series[n].Colour = n
		}
		charts[i].Series = filtered(c.Series, func(s series) bool {
			return slices.ContainsFunc(s.Y, func(y float64) bool { return !math.IsNaN(y) })
		})
	}
	return filtered(charts, func(c chart) bool { return len(c.Series) > 0 })
}
