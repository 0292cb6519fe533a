package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/compare"
)

// A glyph is a drawing that fits in a table cell. It repeats figures of its row, and holds no text.
type glyph interface {
	svg() string
}

const glyphWidth, glyphHeight = 110, 16

func glyphOf(shapes string) string {
	return `<svg class="glyph" width="110" height="16" aria-hidden="true">` + shapes + "</svg>"
}

// An intervalGlyph shows a change and its interval against the band of changes too small to count.
type intervalGlyph struct {
	change, low, high, threshold float64
}

func (g intervalGlyph) svg() string {
	// Nearly linear for a few percent, where verdicts are decided, and never out of the frame.
	at := func(change float64) int {
		const knee = 0.12
		return int(math.Round(glyphWidth / 2 * (1 + change/(math.Abs(change)+knee))))
	}
	return glyphOf(fmt.Sprintf(`<path class="track" d="M0 8H110M55 0V16"/><path class="zone" d="M%d 0H%dV16H%[1]dz"/><path class="range" d="M%[3]d 8H%d"/><circle class="point" cx="%d" cy="8" r="3"/>`,
		at(-g.threshold), max(at(g.threshold), glyphWidth/2+1), at(g.low), at(g.high), at(g.change)))
}

// A barGlyph is one side's share of the longest bar, in its colour in the charts.
type barGlyph struct {
	side  int
	share float64
}

func (g barGlyph) svg() string {
	return glyphOf(fmt.Sprintf(`<rect class="side-%d" y="3" width="%.1f" height="10" rx="2"/>`, g.side%6, max(1, glyphWidth*g.share)))
}

// A sparkline is the course of a series.
type sparkline []compare.Point

func (g sparkline) svg() string {
	if len(g) < 2 {
		return ""
	}
	const mostPoints = glyphWidth / 2
	var means []float64
	for chunk := range slices.Chunk(g, (len(g)+mostPoints-1)/mostPoints) {
		var sum float64
		for _, p := range chunk {
			sum += p.Value
		}
		means = append(means, sum/float64(len(chunk)))
	}
	// A floor under the span keeps noise from looking like a change.
	low, high := slices.Min(means), slices.Max(means)
	middle, span := (low+high)/2, max(high-low, high/5, math.SmallestNonzeroFloat64)
	var points []byte
	for i, mean := range means {
		points = append(strconv.AppendInt(points, int64(glyphWidth*i/(len(means)-1)), 10), ',')
		points = append(strconv.AppendFloat(points, glyphHeight*(0.5-(mean-middle)/span), 'f', 1, 64), ' ')
	}
	return glyphOf(`<polyline class="trend" points="` + string(points) + `"/>`)
}
