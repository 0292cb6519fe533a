package textfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A guess is how the start of a file reads with one separator.
type guess struct {
	separator string
	// header is nil if the file has none; start and end are its first and last lines.
	header     []string
	start, end int
	// titled says that other rows stand above the header.
	padded, titled bool
	// named says that the header has the wanted names; fitting counts the rows of its width.
	named          bool
	fitting, width int
}

func (g guess) better(than guess) bool {
	if than.separator == "" || g.named != than.named {
		return than.separator == "" || g.named
	}
	if (g.width > 1) != (than.width > 1) {
		return g.width > 1
	}
	return cmp.Or(cmp.Compare(g.fitting, than.fitting), cmp.Compare(g.width, than.width)) > 0
}

func (l Layout) separators() []string {
	if l.Separator != "" {
		return []string{l.Separator}
	}
	return []string{",", "\t", "|", ";"}
}

type sampledRow struct {
	cells      []string
	start, end int
}

func (l Layout) sample(head []string, separator string) []sampledRow {
	reader := cellReader{next: Replay(head, nil), separator: separator, noQuotes: l.NoQuotes}
	var rows []sampledRow
	for reader.line < len(head) {
		// A row that this separator cannot cut does not speak for it.
		if cells, err := reader.row(); err == nil {
			rows = append(rows, sampledRow{slices.Clone(cells), reader.start, reader.line})
		}
	}
	return rows
}

func (l Layout) try(head []string, separator string) guess {
	rows := l.sample(head, separator)
	g := guess{separator: separator, width: len(l.Header)}
	at := l.headerRow(rows)
	if at >= 0 {
		row := rows[at]
		g.header, g.start, g.end, g.titled = row.cells, row.start, row.end, at > 0
		g.width, g.named = used(row.cells), l.Header != nil || l.findsNames(ParseHeader(row.cells))
		g.padded = slices.ContainsFunc(row.cells, func(c string) bool { return strings.Trim(c, " ") != c })
		if g.padded {
			reader := cellReader{next: Replay(head[g.start-1:], nil), separator: separator, noQuotes: l.NoQuotes, padded: true}
			g.header, _ = reader.row()
		}
	}
	for _, row := range rows[at+1:] {
		if len(row.cells) >= g.width && used(row.cells) <= g.width {
			g.fitting++
		}
	}
	return g
}

// headerRow returns the index of the header, or -1.
func (l Layout) headerRow(rows []sampledRow) int {
	width := 0
	for _, row := range rows {
		width = max(width, used(row.cells))
	}
	if l.Header != nil {
		// Only titles may stand above the header, never data.
		at := slices.IndexFunc(rows, func(row sampledRow) bool {
			return len(row.cells) >= len(l.Header) && used(row.cells) > 1 || len(l.Header) == 1
		})
		if at >= 0 && l.restates(rows[at].cells) && !slices.ContainsFunc(rows[:at], holdsNumber) {
			return at
		}
		return -1
	}
	if at := slices.IndexFunc(rows, func(row sampledRow) bool { return l.findsNames(ParseHeader(row.cells)) }); at >= 0 {
		return at
	}
	// Without names to look for, a title is a row that is narrower than the table and holds no number.
	at := slices.IndexFunc(rows, func(row sampledRow) bool { return used(row.cells) == width || holdsNumber(row) })
	if at > 0 && holdsNumber(rows[at]) && used(rows[at-1].cells) > 1 {
		return at - 1
	}
	return at
}

func holdsNumber(row sampledRow) bool { return slices.ContainsFunc(row.cells, isNumber) }

// findsNames reports whether columns are wanted by name, and all of them are there.
func (l Layout) findsNames(columns Columns) bool {
	byName := false
	for _, name := range l.Want {
		if _, err := columns.Index(name); err != nil && len(columns.named(name)) == 0 {
			return false
		}
		byName = byName || !strings.HasPrefix(name, "#")
	}
	return byName
}

// restates reports whether a row is a header for the columns that the caller named:
// it has mostly their names, or words wherever they have numbers and times.
func (l Layout) restates(cells []string) bool {
	given, found := ParseHeader(l.Header), ParseHeader(cells)
	if len(found) != len(given) || slices.ContainsFunc(cells, isNumber) {
		return false
	}
	alike, typed, worded := 0, 0, 0
	for i, c := range found {
		if as := given[i].Type; as != "" && as != String && as != String+"[]" {
			typed++
			if _, err := as.Parse(cells[i], ""); err != nil && strings.IndexFunc(cells[i], unicode.IsLetter) == 0 {
				worded++
			}
		}
		if c.Role != "" || c.Type != "" || Fold(c.Name) == Fold(given[i].Name) {
			alike++
		}
	}
	return 2*alike > len(given) || typed > 1 && worded == typed || typed == 1 && worded == 1 && alike > 0
}
