package delimited

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// A reading is how the start of a file reads with one separator.
type reading struct {
	separator string
	columns   Columns
	// header is the zero row if the file has none. skipped counts the lines above the data.
	header  row
	skipped int
	data    []row
	// padded says that spaces stand around the cells, and inherited that the columns are those of the file before.
	padded, inherited bool
	// named says that the header has the names that the caller knows.
	named bool
	// misfits counts the rows below the header that cannot be data.
	misfits int
	doubt   *doubt
}

// A doubt is why a line can be read in two ways.
type doubt struct {
	line int
	text string
}

func doubtAt(r row, format string, args ...any) *doubt {
	return &doubt{r.start, fmt.Sprintf(format, args...)}
}

// interpret returns the reading of a file's first lines, which may continue the file before.
func (l Layout) interpret(head []string) reading {
	own, before := l.choose(head), l.After
	if before == nil || l.Header != nil || len(own.columns) == 0 && !l.Importer {
		return own
	}
	// A file that holds only a header is there to name the columns of those after it.
	continues := before.rows == 0 || before.inherited
	sharesName := slices.ContainsFunc(own.columns, func(c Column) bool { return len(before.Columns.named(c.String())) > 0 })
	stands := own.named || sharesName || own.header.isAnnotated() || l.HeaderLine != nil ||
		!continues && (len(own.columns) != len(before.Columns) || own.header.contrasts(own.data))
	if stands && !l.Importer {
		return own
	}
	l.Header, l.Separator = before.header, before.reader.separator
	if l.Importer {
		l.HeaderLine = new(uint)
		if slices.Equal(own.header.cells, before.header) {
			l.HeaderLine = new(uint(own.header.start))
		} else if slices.ContainsFunc(own.columns, func(c Column) bool { return c.Role == ID || c.Role == StartID }) {
			own.doubt = doubtAt(own.header, "this is another header, but only the first of a table's files has one; list that first, and other tables on their own")
			return own
		}
	}
	part := l.choose(head)
	part.inherited, part.padded = true, before.reader.padded
	if !continues && !l.Importer && part.doubt == nil && !own.header.resembles(own.data) {
		part.doubt = doubtAt(own.header, "this line has no name of the header before it, so it could be a header or data; "+
			"give header_line: 1 if every file has a header, or else name the columns with header")
	}
	return part
}

// choose returns the reading with the separator that fits best.
func (l Layout) choose(head []string) reading {
	if l.Separator != "" {
		return l.try(head, l.Separator)
	}
	readings := []reading{l.try(head, ","), l.try(head, "\t"), l.try(head, "|"), l.try(head, ";")}
	ranked := slices.Clone(readings)
	slices.SortStableFunc(ranked, func(a, b reading) int { return cmp.Or(a.compare(b), len(b.columns)-len(a.columns)) })
	best, second := ranked[0], ranked[1]
	switch {
	case len(best.columns) == 1 && !best.named && l.Header == nil:
		return oneColumn(readings)
	case len(best.columns) < 2 || best.doubt != nil:
	case best.misfits > 0 && l.Header != nil:
		// Spaces are part of most texts, so they separate only numbers.
		spaced := l.try(head, Blanks)
		if spaced.misfits == 0 && !slices.ContainsFunc(spaced.data, row.holdsText) {
			return spaced
		}
	case best.misfits == 0 && len(best.data) > 0 && best.compare(second) == 0 && !l.listsExplain(best, second):
		best.doubt = doubtAt(best.data[0], "both %s and %s cut the rows evenly; give separator", separatorName(best.separator), separatorName(second.separator))
	}
	return best
}

// compare is negative if more speaks for r than for other.
func (r reading) compare(other reading) int {
	prefer := func(mine, theirs bool) int {
		switch {
		case mine == theirs:
			return 0
		case mine:
			return -1
		}
		return 1
	}
	return cmp.Or(prefer(r.named, other.named), prefer(len(r.columns) > 1, len(other.columns) > 1),
		r.misfits-other.misfits, prefer(r.header.isMarked(), other.header.isMarked()), r.header.start-other.header.start)
}

// listsExplain reports whether the semicolons of the second reading are those of lists in the first.
// Unlike commas, tabs and bars are not in every row by chance.
func (l Layout) listsExplain(first, second reading) bool {
	return second.separator == ";" && (first.separator != "," || slices.ContainsFunc(l.typed(first.columns), func(c Column) bool {
		_, list := c.Type.Item()
		return list
	}))
}

// oneColumn returns the reading of a file in whose header no separator stands. Semicolons and bars
// below it are those of lists. Commas and tabs would be in quotes, so their rows are too wide.
func oneColumn(readings []reading) reading {
	chosen := readings[0]
	if chosen.misfits == 0 && readings[1].misfits > 0 {
		chosen = readings[1]
	}
	if padded := slices.IndexFunc(readings, func(r reading) bool { return len(r.header.cells) > 1 }); padded >= 0 {
		return readings[padded]
	}
	if chosen.doubt != nil || len(chosen.data) < 2 || chosen.header.isMarked() {
		return chosen
	}
	isTable := func(r reading) bool {
		return len(r.data) > 1 && r.data[0].width() > 1 && !slices.ContainsFunc(r.data, func(below row) bool { return !below.fits(r.data[0].width()) })
	}
	text, next := chosen.header.cells[0], chosen.data[0]
	isProse := strings.Contains(text, " ") || strings.IndexFunc(text, unicode.IsUpper) == 0
	nextIsHeader := setOff(chosen.data) || next.contrasts(chosen.data[1:]) || isProse && (next.isMarked() || slices.ContainsFunc(readings, isTable))
	if nextIsHeader || chosen.header.isComment() || strings.HasPrefix(text, "```") {
		chosen.doubt = doubtAt(chosen.header, "this line could be a title or the header of one column; give header_line: %d or %d",
			next.start, chosen.header.start)
	}
	return chosen
}

// sample cuts the first lines into rows. It counts those that the separator cannot cut.
func (l Layout) sample(head []string, separator string) (rows []row, uncut []int) {
	reader := cellReader{next: textfile.Replay(head, nil), layout: &l, separator: separator}
	for end := 0; reader.line < len(head); end = reader.line {
		if cells, err := reader.row(); err == nil {
			rows = append(rows, row{slices.Clone(cells), reader.start, reader.line, reader.start > end+1})
		} else if reader.line <= len(head) {
			uncut = append(uncut, reader.start)
		}
	}
	return rows, uncut
}

func (l Layout) try(head []string, separator string) reading {
	rows, uncut := l.sample(head, separator)
	r := reading{separator: separator}
	var at int
	switch {
	case l.HeaderLine != nil:
		at, r.doubt = l.statedHeader(rows)
	case l.Header != nil:
		at, r.doubt = l.replacedHeader(rows)
	default:
		at, r.doubt = l.ownHeader(rows)
	}
	r.data = rows[at+1:]
	if at >= 0 {
		r.header, r.skipped = rows[at], rows[at].end
		r.padded = !l.Importer && slices.ContainsFunc(r.header.cells, func(c string) bool { return strings.Trim(c, " ") != c })
	}
	if r.padded {
		reader := cellReader{next: textfile.Replay(head[r.header.start-1:], nil), layout: &l, separator: separator, padded: true}
		r.header.cells, _ = reader.row()
	}
	r.columns = ParseHeader(r.header.cells)
	r.named = l.findsNames(r.columns)
	if l.Header != nil {
		r.columns, r.named = ParseHeader(l.Header), at >= 0 && r.header.width() == len(l.Header)
	}
	typed := l.typed(r.columns)
	for at < 0 && len(r.data) > 0 && r.data[0].isComment() && !l.couldBeData(r.data[0], typed) {
		r.skipped, r.data = r.data[0].end, r.data[1:]
	}
	for _, below := range r.data {
		if !below.fits(len(typed)) || l.Header != nil && !l.couldBeData(below, typed) {
			r.misfits++
		}
	}
	for _, line := range uncut {
		if line > r.skipped {
			r.misfits++
		} else if r.doubt == nil && at >= 0 && strings.Count(head[line-1], separator) >= max(len(typed)-1, 1) {
			// It has enough cells for a header or a row, so the reader is to say what is wrong with it.
			r.doubt = &doubt{line, "text follows a closing quote; " + quoteHint + "; if the line is a title, give header_line"}
		}
	}
	return r
}
