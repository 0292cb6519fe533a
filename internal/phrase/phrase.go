// Package phrase writes counts and texts as messages and reports show them.
package phrase

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Grouped writes a count with commas between the thousands.
func Grouped[N int | int64](n N) string {
	if n < 1000 {
		return strconv.FormatInt(int64(n), 10)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Counted writes "1 query" or "2 queries".
func Counted[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// OneLine keeps a user's or a server's text from breaking a layout or steering the terminal.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Plain makes one harmless line of text. What could move a cursor, change a
// terminal or reorder a line is written as an escape, so that it stays visible.
func Plain(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case !isControl(r):
			b.WriteRune(r)
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	if r < unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// Percent writes a fraction with one decimal, or two digits if it is smaller, and no trailing zero: 2%, 12.3%, 0.025%, 150%.
func Percent(fraction float64) string {
	const mostDecimals = 6
	size, decimals := math.Abs(100*fraction), 0
	if size < 100 {
		decimals = int(min(max(1, 1-math.Floor(math.Log10(size))), mostDecimals))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*fraction, 'f', decimals, 64), 64)
	return strconv.FormatFloat(rounded+0, 'f', -1, 64) + "%" // adding zero drops the sign of -0
}

// Listed joins items as a sentence does: "a, b and c".
func Listed(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
