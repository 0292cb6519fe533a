package delimited

import (
	"errors"
	"io"
	"strings"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

const quoteHint = `double a quote inside a quoted cell, or give quote_escape: backslash if the file writes it as \"`

// A cellReader cuts lines into cells. Unlike encoding/csv it takes a quote inside a bare cell
// as text, as LDBC's files need, and still refuses one that is left open, within a size limit.
type cellReader struct {
	name      string
	next      func() (string, error)
	layout    *Layout
	separator string
	// padded says that spaces around cells are layout.
	padded bool
	// line is the last line read and start is where the last row began.
	line, start int
	cells       []string
	// inQuotes says which of the cells stood in quotes.
	inQuotes []bool
}

// row returns the next row that is not empty. The slice is reused.
func (r *cellReader) row() ([]string, error) {
	for {
		text, err := r.nextLine()
		if err != nil {
			return nil, err
		}
		if r.layout.Comment != "" && strings.HasPrefix(text, r.layout.Comment) {
			continue
		}
		r.start = r.line
		if err := r.cut(text); err != nil {
			return nil, err
		}
		if used(r.cells) > 0 {
			return r.cells, nil
		}
	}
}

func (r *cellReader) nextLine() (string, error) {
	r.line++
	return r.next()
}

func (r *cellReader) cut(text string) (err error) {
	r.cells, r.inQuotes = r.cells[:0], r.inQuotes[:0]
	if r.separator == Blanks {
		for cell := range strings.FieldsSeq(text) {
			r.cells, r.inQuotes = append(r.cells, cell), append(r.inQuotes, false)
		}
		return nil
	}
	for more := true; more; {
		var cell string
		if r.padded {
			text = strings.TrimLeft(text, " ")
		}
		inQuotes := !r.layout.NoQuotes && strings.HasPrefix(text, `"`)
		if !inQuotes {
			if cell, text, more = strings.Cut(text, r.separator); !more {
				cell = strings.TrimRight(cell, "\r\n")
			}
			if r.padded {
				cell = strings.TrimRight(cell, " ")
			}
		} else {
			if cell, text, err = r.quoted(text[1:]); err != nil {
				return err
			}
			if text, more = strings.CutPrefix(strings.TrimLeft(text, " "), r.separator); !more && strings.TrimSpace(text) != "" {
				return textfile.Errorf(r.name, r.start, "text follows the closing quote of cell %d; %s", len(r.cells)+1, quoteHint)
			}
		}
		r.cells, r.inQuotes = append(r.cells, cell), append(r.inQuotes, inQuotes)
	}
	return nil
}

// quoted reads up to the closing quote, over as many lines as it takes.
func (r *cellReader) quoted(text string) (cell, rest string, err error) {
	var b strings.Builder
	for b.Len() <= textfile.MaxLine {
		if r.layout.QuoteEscape == Backslash {
			text = unescape(&b, text)
		}
		before, after, closed := strings.Cut(text, `"`)
		switch {
		case closed && strings.HasPrefix(after, `"`):
			b.WriteString(text[:len(before)+1])
			text = after[1:]
		case closed && b.Len() == 0:
			return before, after, nil
		case closed:
			return b.String() + before, after, nil
		default:
			if !r.layout.Importer {
				text = strings.TrimRight(text, "\r\n") + "\n"
			}
			b.WriteString(text)
			if text, err = r.nextLine(); errors.Is(err, io.EOF) {
				return "", "", textfile.Errorf(r.name, r.start, "the quote that opens cell %d is never closed; %s", len(r.cells)+1, quoteHint)
			} else if err != nil {
				return "", "", err
			}
		}
	}
	return "", "", textfile.Errorf(r.name, r.start, "the quote that opens cell %d is not closed within %d MiB", len(r.cells)+1, textfile.MaxLine>>20)
}

// unescape moves text to b up to its last backslash before a bare quote, and returns the rest.
// A backslash escapes only a quote or another backslash.
func unescape(b *strings.Builder, text string) (rest string) {
	for {
		at := strings.IndexAny(text, `"\`)
		if at < 0 || text[at] == '"' {
			return text
		}
		b.WriteString(text[:at])
		if strings.HasPrefix(text[at:], `\"`) || strings.HasPrefix(text[at:], `\\`) {
			at++
		}
		b.WriteByte(text[at])
		text = text[at+1:]
	}
}

// used returns the number of cells up to the last that is not blank.
func used(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}
