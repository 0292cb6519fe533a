package report

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/benchgraph/benchgraph/internal/terminal"
)

// narrowestWords is the width below which a column of text is not wrapped.
const narrowestWords = 16

// A grid is some columns of a table, with the widths that they take in a terminal.
type grid struct {
	table
	// shown are the indexes of those columns. The first is always the names'.
	shown []int
	// widths and asides have an item for every column of the table. Widths include asides, which are aligned on their own.
	widths, asides []int
}

// fit makes a table fit a width. It drops spare columns, then wraps text, and at last
// continues the columns that still have no room in further grids, beside the same names.
func fit(t table, width int) (grids []grid) {
	g := measure(t, width)
	// A name may grow this wide at the cost of spare columns. Longer ones wrap if they must.
	widestName := width * 44 / 100
	for g.width()-max(0, g.widths[0]-widestName) > width {
		sparest := slices.Max(mapped(g.shown, func(i int) int { return g.columns[i].spare }))
		if sparest == 0 {
			break
		}
		g.shown = filtered(g.shown, func(i int) bool { return i == 0 || g.columns[i].spare != sparest })
	}
	if whole := g.only(g.shown[1:], width); whole.width() <= width {
		return []grid{whole}
	}
	// Since it takes several grids anyway, each row gets a line of its own if it can.
	g.widths[0] = min(g.widths[0], width/2)
	for rest := g.shown[1:]; len(rest) > 0; {
		n := len(rest)
		for n > 1 && g.widths[0]+terminal.TotalWidth(append(pick(g.widths, rest[:n]), 0)) > width {
			n--
		}
		grids = append(grids, g.only(rest[:n], width))
		rest = rest[n:]
	}
	for i := 1; i < len(grids); i++ {
		grids[i].rows = grids[i].filled(grids[i].rows)
	}
	return grids
}

// filled returns the rows that have something to show beside their names, leaving out those whose cell spans the columns.
func (g grid) filled(rows []row) (kept []row) {
	for _, r := range rows {
		r.parts = g.filled(r.parts)
		if len(r.cells) < len(g.columns) {
			r.cells = r.cells[:1]
		}
		if len(r.parts) > 0 || len(r.cells) > 1 && slices.ContainsFunc(g.shown[1:], func(i int) bool { return r.cells[i].text != "" }) {
			kept = append(kept, r)
		}
	}
	return kept
}

// only returns the grid of the names and some columns, with text wrapped as far as a width asks and reading allows.
func (g grid) only(columns []int, width int) grid {
	g.shown = append([]int{0}, columns...)
	g.widths = slices.Clone(g.widths)
	// A cell that spans the other columns needs room too.
	g.widths[0] = min(g.widths[0], width-narrowestWords)
	least := min(narrowestWords, width/3)
	for g.width() > width {
		texts := filtered(g.shown, func(i int) bool { return i == 0 || g.columns[i].words })
		widest := slices.MaxFunc(texts, func(a, b int) int { return g.widths[a] - g.widths[b] })
		if g.widths[widest] <= least {
			break
		}
		g.widths[widest]--
	}
	return g
}

func (g grid) width() int { return terminal.TotalWidth(pick(g.widths, g.shown)) }

func measure(t table, width int) grid {
	g := grid{table: t, widths: make([]int, len(t.columns)), asides: make([]int, len(t.columns))}
	for _, r := range t.rows {
		g.widen(r, r.indent())
		for _, part := range r.parts {
			g.widen(part, r.indent()+2)
		}
	}
	for i, c := range t.columns {
		g.shown = append(g.shown, i)
		title := ansi.StringWidth(plain(c.title))
		if !c.words {
			// A long title over figures, such as a server's name, wraps.
			title = min(title, width/3)
		}
		g.widths[i] = min(max(g.widths[i], title)+g.asides[i], width)
	}
	return g
}

func (g grid) widen(r row, indent int) {
	for i, c := range r.cells {
		switch {
		case i == 0:
			g.widths[i] = max(g.widths[i], indent+ansi.StringWidth(plain(c.whole())))
		case r.spans(i, len(g.columns)):
		case g.columns[i].words:
			g.widths[i] = max(g.widths[i], ansi.StringWidth(plain(c.whole())))
		default:
			g.widths[i] = max(g.widths[i], ansi.StringWidth(plain(c.text)))
			if c.aside != "" {
				g.asides[i] = max(g.asides[i], 1+ansi.StringWidth(plain(c.aside)))
			}
		}
	}
}

func (r row) indent() int {
	if r.band == "" {
		return 0
	}
	return 2
}
