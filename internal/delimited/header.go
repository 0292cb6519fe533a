package delimited

import (
	"slices"
	"strings"
	"unicode"

	"github.com/benchgraph/benchgraph/internal/celltype"
)

// Each of the three ways to find a header returns its index among the rows, or -1.

// statedHeader finds the header on the line that the caller gave.
func (l Layout) statedHeader(rows []row) (int, *doubt) {
	line := int(*l.HeaderLine)
	at := slices.IndexFunc(rows, func(r row) bool { return r.start == line })
	switch {
	case line == 0 && l.Header == nil:
		return -1, &doubt{1, "header_line: 0 says that there is no header, so name the columns with header"}
	case line > 0 && at < 0 && len(rows) > 0:
		return -1, &doubt{line, "header_line names this line, but no row begins on it"}
	}
	return at, nil
}

// ownHeader finds the row that names the columns. That is the first, unless it is shown to be a title.
func (l Layout) ownHeader(rows []row) (int, *doubt) {
	if at := slices.IndexFunc(rows, func(r row) bool { return l.findsNames(ParseHeader(r.cells)) }); at >= 0 {
		return at, l.dataAbove(rows, at, ParseHeader(rows[at].cells))
	}
	if len(rows) == 0 {
		return -1, nil
	}
	for at := 1; at < len(rows) && !rows[at-1].isMarked(); at++ {
		if standsUnderTitles(rows[:at], rows[at:]) {
			return at, nil
		}
	}
	first := rows[0]
	switch {
	case first.resembles(rows[1:]):
		return 0, doubtAt(first, "this row holds data, but the first row must name the columns; "+
			"name them with header, or give header_line: %d if it does", first.start)
	case len(rows) > 1 && !first.isMarked() && rows[1].isMarked() && (rows[1].usualNames() > 1 || rows[1].contrasts(rows[2:])):
		return 0, doubtAt(first, "this line or the next could be the header; give header_line: %d or %d", first.start, rows[1].start)
	}
	return 0, nil
}

// standsUnderTitles reports whether the first row of table is its header, with no names to know it by.
// Being wider than the rows above is not enough: so is a row with a stray separator.
func standsUnderTitles(above, table []row) bool {
	header, data := table[0], table[1:]
	all := func(is func(row) bool) bool { return !slices.ContainsFunc(above, func(r row) bool { return !is(r) }) }
	marked, apart, width := header.isMarked(), setOff(table), header.width()
	switch {
	case header.resembles(data) || header.isComment():
		return false
	case all(row.isComment):
		return marked || all(func(r row) bool { return r.width() < width })
	case width == 1:
		return marked && apart && len(above) == 1
	case !all(func(r row) bool { return r.width() < width }):
		return false
	case all(row.isLoneText):
		// One word above an empty line may be the header of a column of lists.
		isPhrase := func(r row) bool { return len(r.cells) > 1 || strings.Contains(r.cells[0], " ") }
		// A header may lack the name of its last column, but hardly those of several.
		filledUp := len(above) == 1 && width > 2 && len(above[0].cells) == width
		return marked || header.contrasts(data) || len(data) > 0 && (filledUp || apart && all(isPhrase))
	}
	return marked && (apart || all(func(r row) bool { return len(r.cells) < width })) || apart && header.contrasts(data)
}

// dataAbove doubts a header that is known by its names if a row above it could be data.
func (l Layout) dataAbove(rows []row, at int, columns Columns) *doubt {
	typed, apart := l.typed(columns), setOff(rows[at:]) || at == 1 && rows[at].afterGap
	for _, r := range rows[:at] {
		// A spreadsheet fills a title up with empty cells.
		title := r.isComment() || apart && (r.isLoneText() || r.width() < len(columns)) || len(columns) > 1 && r.isLoneText() && !r.holdsCode()
		if len(columns) == 1 && r.isLoneText() && allBelow(rows[at+1:], 0, isValue) {
			title = true
		}
		if !title && l.couldBeData(r, typed) {
			return doubtAt(r, "this line could be data, but line %d names the columns; if it is a title, give header_line: %[1]d", rows[at].start)
		}
	}
	return nil
}

// replacedHeader finds the header of a file whose columns the caller named. Most such files have none.
func (l Layout) replacedHeader(rows []row) (int, *doubt) {
	given := l.typed(ParseHeader(l.Header))
	top := slices.IndexFunc(rows, func(r row) bool {
		return r.fits(len(given)) && r.width() >= min(2, len(given)) && (!r.isComment() || l.couldBeData(r, given))
	})
	if top < 0 {
		return -1, nil
	}
	if l.restates(rows[top], given) {
		return top, l.dataAbove(rows, top, given)
	}
	if next := top + 1; next < len(rows) && alike(rows[next], given) == len(given) {
		return next, l.dataAbove(rows, next, given)
	}
	first := rows[top]
	if first.isComment() || first.readsAsNames(given, rows[top+1:]) {
		return -1, doubtAt(first, "is this line a header or data? Give header_line: %d to skip it, or header_line: 0 to import it", first.start)
	}
	if top > 0 && rows[0].fits(len(given)) && !rows[0].isComment() && rows[0].isLoneText() && setOff(rows[1:]) {
		return -1, doubtAt(rows[0], "is this line a title or data? Give header_line: %d to skip it, or header_line: 0 to import it", rows[0].start)
	}
	return -1, nil
}

// alike counts the cells of a row that have the name of their column, a type or a role.
func alike(r row, given Columns) (count int) {
	for i, c := range ParseHeader(r.cells) {
		if i < len(given) && (c.Role != "" || c.Type != "" || Fold(c.Name) == Fold(given[i].Name)) {
			count++
		}
	}
	return count
}

// restates reports whether a row is certainly a header for the columns that the caller named:
// it has mostly their names, or words wherever they have numbers and times.
func (l Layout) restates(r row, given Columns) bool {
	if r.width() != len(given) || slices.ContainsFunc(r.cells, isNumber) {
		return false
	}
	typed, worded, alike := 0, 0, alike(r, given)
	for i, c := range given {
		if item, _ := c.Type.Item(); item != "" && item != celltype.String {
			typed++
			if _, err := c.Parse(r.cells[i]); err != nil && strings.IndexFunc(r.cells[i], unicode.IsLetter) == 0 && !slices.Contains(l.NullMarkers, r.cells[i]) {
				worded++
			}
		}
	}
	return 2*alike > len(given) || typed > 0 && worded == typed && (typed > 1 || alike > 0)
}

// findsNames reports whether columns are wanted by name, and all of them are there.
func (l Layout) findsNames(columns Columns) bool {
	byName := false
	for _, name := range l.wanted(columns) {
		if _, err := columns.Index(name); err != nil && len(columns.named(name)) == 0 {
			return false
		}
		byName = byName || !strings.HasPrefix(name, "#")
	}
	return byName
}

// typed returns the columns with the types that the caller knows.
func (l Layout) typed(columns Columns) Columns {
	columns = slices.Clone(columns)
	for name, t := range l.Types {
		if i, err := columns.Index(name); err == nil {
			columns[i].Type = t
		}
	}
	return columns
}

// couldBeData reports whether a row has a fitting cell for each column.
func (l Layout) couldBeData(r row, columns Columns) bool {
	if !r.fits(len(columns)) {
		return false
	}
	for i, c := range columns {
		// The units of times and the separators of lists are not known here.
		if _, list := c.Type.Item(); list || slices.Contains(l.NullMarkers, r.cells[i]) {
			continue
		}
		c.Unit = celltype.Milliseconds
		if _, err := c.Parse(r.cells[i]); err != nil {
			return false
		}
	}
	return true
}
