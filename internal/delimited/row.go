package delimited

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
)

// A row is one of the first rows of a file, whose looks show what it is.
type row struct {
	cells []string
	// start and end are its first and last lines. afterGap says that an empty row stands above it.
	start, end int
	afterGap   bool
}

func (r row) width() int { return used(r.cells) }

func (r row) fits(columns int) bool { return len(r.cells) >= columns && r.width() <= columns }

// isComment is false of a hashtag, a colour and a header such as #id,name.
func (r row) isComment() bool {
	rest, ok := strings.CutPrefix(r.cells[0], "#")
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '#' || len(r.cells) == 1 && strings.Contains(rest, " "))
}

// isLoneText reports whether only one cell is filled, as in a title.
func (r row) isLoneText() bool {
	last := r.width() - 1
	return used(r.cells[:last]) == 0 && !isValue(r.cells[last])
}

// holdsCode reports whether a cell is one word with a digit, such as p1.
func (r row) holdsCode() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return hasDigit(cell) && !strings.Contains(cell, " ") })
}

// allSpaced reports whether some cells follow a separator, and all of them begin with a space.
func allSpaced(rows []row) (spaced bool) {
	for _, r := range rows {
		for _, cell := range r.cells[1:] {
			if cell != "" && cell[0] != ' ' {
				return false
			}
			spaced = spaced || cell != ""
		}
	}
	return spaced
}

// isTotal reports whether a row has the word that spreadsheets put before sums, and otherwise at most numbers.
func isTotal(cells []string) bool {
	first := strings.TrimSuffix(strings.TrimSpace(cells[0]), ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total"}, func(word string) bool { return strings.EqualFold(first, word) }) &&
		!slices.ContainsFunc(cells[1:], func(cell string) bool { return strings.TrimSpace(cell) != "" && !isNumber(cell) })
}

func (r row) holdsText() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return !isNumber(cell) })
}

func (r row) isAnnotated() bool {
	return slices.ContainsFunc(ParseHeader(r.cells), func(c Column) bool { return c.Role != "" || c.Type != "" })
}

// isMarked reports whether a row has a cell that headers have and data hardly ever.
func (r row) isMarked() bool { return r.usualNames() > 0 || r.isAnnotated() }

func (r row) usualNames() (count int) {
	for _, cell := range r.cells {
		if slices.Contains([]string{"id", "name", "from", "to", "src", "dst"}, Fold(cell)) || strings.HasSuffix(strings.ToLower(cell), "_id") {
			count++
		}
	}
	return count
}

// setOff reports whether an empty row stands above the rows, and not between all of them.
func setOff(rows []row) bool {
	return rows[0].afterGap && (len(rows) == 1 || !rows[1].afterGap)
}

// allBelow reports whether a column has some filled cells in the rows, and all of them pass.
func allBelow(rows []row, column int, pass func(cell string) bool) bool {
	found := false
	for _, r := range rows {
		if column < len(r.cells) && strings.TrimSpace(r.cells[column]) != "" {
			if found = pass(r.cells[column]); !found {
				return false
			}
		}
	}
	return found
}

// contrasts reports whether a row has a word above a column whose cells all hold digits.
func (r row) contrasts(below []row) bool {
	for i, cell := range r.cells[:r.width()] {
		if cell != "" && !isValue(cell) && allBelow(below, i, isValue) || cell != "" && !hasDigit(cell) && allBelow(below, i, hasDigit) {
			return true
		}
	}
	return false
}

var digitRun = regexp.MustCompile(`\d+`)

// resembles reports whether a row looks like data: it holds a number or a time, or p1 above p2 and p3.
func (r row) resembles(below []row) bool {
	for i, cell := range r.cells {
		pattern := digitRun.ReplaceAllString(cell, "0")
		samePattern := func(other string) bool { return digitRun.ReplaceAllString(other, "0") == pattern }
		if isValue(cell) || hasDigit(cell) && allBelow(below, i, samePattern) {
			return true
		}
	}
	return false
}

// readsAsNames reports whether something suggests that a row is a header of other names than the given ones.
func (r row) readsAsNames(given Columns, below []row) bool {
	if r.width() != len(given) || r.resembles(below) {
		return false
	}
	general := 0
	for i, c := range given {
		words := Words(r.cells[i])
		if slices.ContainsFunc(Words(c.Name), func(w string) bool { return len(w) > 1 && slices.Contains(words, w) }) && len(words) <= 3 {
			return true
		}
		if len(words) > 0 && len(words) <= 3 && slices.Contains(headerWords(), words[len(words)-1]) {
			general++
		}
	}
	// With few rows, one name among codes is chance.
	return 2*general > len(given) || r.isMarked() || r.contrasts(below) && (general > 0 || !hasDigit(strings.Join(r.cells, "")))
}

func headerWords() []string {
	return strings.Fields("id key code no number name title label type kind value date time description from to source target start end")
}

func hasDigit(cell string) bool { return strings.ContainsAny(cell, "0123456789") }

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return err == nil && hasDigit(cell)
}

// isValue reports whether a cell is a number or a time.
func isValue(cell string) bool {
	at, _ := celltype.Parser{Type: celltype.DateTime}.Parse(cell)
	return at != nil || isNumber(cell)
}
