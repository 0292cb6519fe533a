package report

import "slices"

// A table has a name in its first column.
type table struct {
	columns []column
	rows    []row
	legend  legend
}

// A legend explains a table. What it says of asides and dashes is shown only if there are some.
type legend struct {
	always, aside, dash string
}

// explanation is the legend for the cells that the table has.
func (t table) explanation() string {
	var asides, dashes bool
	for _, whole := range t.rows {
		for _, r := range append([]row{whole}, whole.parts...) {
			for _, c := range r.cells {
				asides, dashes = asides || c.aside != "", dashes || c.text == absent.text
			}
		}
	}
	columns := joinKnown(" ", mapped(t.columns, func(c column) string { return c.legend })...)
	return joinKnown(" ", t.legend.always, columns, when(asides, t.legend.aside), when(dashes, t.legend.dash))
}

type column struct {
	title string
	// legend explains the column, and is left out with it.
	legend string
	// words marks a column of text, which is aligned left and may wrap.
	words bool
	depth depth
	// spare ranks the columns that a narrow terminal can do without: the highest goes first, and zero stays.
	spare int
}

type row struct {
	// band is a heading that the row shares with its neighbours.
	band string
	// cells may stop early: the last one then stands for the remaining columns.
	cells []cell
	// parts break the row down, and stay with it when the table is sorted.
	parts []row
	depth depth
	// charts is called only for the page.
	charts func() []chart
}

type cell struct {
	text string
	// aside is a quieter addition, such as a deviation.
	aside string
	tone  tone
	// value orders the cell, if it is ranked.
	value  float64
	ranked bool
	// glyph is a small drawing of the value, for the page.
	glyph glyph
}

// The texts that stand where a figure cannot.
var (
	absent  = cell{text: "–", tone: muted}
	unknown = cell{text: "unknown", tone: muted}
)

func words(text string) cell { return cell{text: text} }

func figure(text string, value float64) cell { return cell{text: text, value: value, ranked: true} }

func (c cell) in(t tone) cell {
	c.tone = t
	return c
}

// spans reports whether cell i of the row stands for several of n columns.
func (r row) spans(i, n int) bool { return i == len(r.cells)-1 && len(r.cells) < n }

// at returns the table as shown at a depth, without the columns that are blank throughout.
func (t table) at(limit depth) table {
	if len(t.rows) == 0 {
		return t
	}
	t.rows = filtered(t.rows, func(r row) bool { return r.depth <= limit })
	filled := func(c cell) bool { return c.text != "" && c.text != absent.text || c.glyph != nil }
	return t.keep(func(i int) bool { return i == 0 || t.columns[i].depth <= limit && t.has(t.rows, i, filled) })
}

// has reports whether some cell of column i, in the rows or their parts, is wanted.
func (t table) has(rows []row, i int, wanted func(cell) bool) bool {
	return slices.ContainsFunc(rows, func(r row) bool {
		return len(r.cells) == len(t.columns) && (wanted(r.cells[i]) || t.has(r.parts, i, wanted))
	})
}

// keep returns the table with only the wanted columns.
func (t table) keep(wanted func(i int) bool) table {
	var kept []int
	for i := range t.columns {
		if wanted(i) {
			kept = append(kept, i)
		}
	}
	if len(kept) == len(t.columns) {
		return t
	}
	if len(kept) == 1 && slices.ContainsFunc(t.rows, func(r row) bool { return len(r.cells) > 1 && len(r.cells) < len(t.columns) }) {
		// Only spanning cells are left, and they need a column to stand in.
		return table{columns: []column{t.columns[0], {title: "status", words: true}}, rows: t.rows, legend: t.legend}
	}
	return table{columns: pick(t.columns, kept), rows: t.narrow(t.rows, kept), legend: t.legend}
}

func (t table) narrow(rows []row, kept []int) []row {
	rows = slices.Clone(rows)
	for i, r := range rows {
		if len(r.cells) == len(t.columns) {
			rows[i].cells = pick(r.cells, kept)
		}
		rows[i].parts = t.narrow(r.parts, kept)
	}
	return rows
}

func pick[T any](items []T, indexes []int) []T {
	return mapped(indexes, func(i int) T { return items[i] })
}

// banded gathers the rows of each band, in the order in which the bands first appear.
func banded(rows []row) []row {
	return slices.Concat(groupBy(rows, func(r row) string { return r.band })...)
}

// groupBy gathers the items that have the same key, in the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
