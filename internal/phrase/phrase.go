// Package phrase writes counts and texts as messages and reports show them.
package phrase

import (
	"fmt"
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
