package terminal

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

const (
	// PageWidth is the width of text that goes to a file or a pipe.
	PageWidth = 100
	// leastWidth is the width below which nothing could be laid out.
	leastWidth = 30
)

// Width returns the columns that w has: a terminal's own, or else $COLUMNS for a stream, or else PageWidth.
func Width(w io.Writer) int { return cmp.Or(limit(w), PageWidth) }

// limit is Width, but zero where nothing says how wide w is.
func limit(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(file.Fd())
	if width <= 0 {
		width, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	}
	if width <= 0 {
		return 0
	}
	return max(width, leastWidth)
}

var (
	// A short remark in brackets, such as an interval, counts as one word.
	spacedWord     = regexp.MustCompile(` *(\([^()]{1,20}\)[^ ]*|[^ ]+)`)
	startsNumber   = regexp.MustCompile(`^ [0-9]`)
	endsSignOrFlag = regexp.MustCompile(`(±|--[a-z-]+)$`)
	endsNumber     = regexp.MustCompile(`[0-9]$`)
	startsUnit     = regexp.MustCompile(`^ (ns|µs|ms|s|min|h|B|[KMGT]iB|QPS|times|(quer(y|ies)|workers?|cores?|threads?|runs?|rounds?|pairs?|nodes?|edges?|rows?|seconds?))(/\w+)?[.,;:)]*$`)
)

// belongTogether is true of a number and its sign, unit or flag, and of a word and the separator after it.
func belongTogether(before, word string) bool {
	if startsNumber.MatchString(word) {
		return endsSignOrFlag.MatchString(before)
	}
	return word == " ·" || startsUnit.MatchString(word) && endsNumber.MatchString(before)
}

// units cuts text where a line may end. Each piece keeps the spaces before it.
func units(text string) (pieces []string) {
	for _, word := range spacedWord.FindAllString(text, -1) {
		last := len(pieces) - 1
		if last >= 0 && belongTogether(pieces[last], word) {
			pieces[last] += word
		} else {
			pieces = append(pieces, word)
		}
	}
	return pieces
}

// Wrap breaks one line of plain text into lines of at most first columns for the first, and rest for the others.
// Only a word that no line could hold is cut.
func Wrap(text string, first, rest int) []string { return wrap(text, first, rest, true) }

func wrap(text string, first, rest int, cuts bool) (lines []string) {
	line, used, width := "", 0, first
	end := func() {
		lines = append(lines, line)
		line, used, width = "", 0, rest
	}
	for _, piece := range units(text) {
		left := ansi.StringWidth(piece)
		// What is too long for this line and would fit the next one moves there whole.
		if used+left > width && (used > 0 || width < rest && left <= rest) {
			end()
			piece = strings.TrimLeft(piece, " ")
			left = ansi.StringWidth(piece)
		}
		for cuts && left > width {
			start := startOfWord(piece, width)
			if start == piece {
				break
			}
			line, piece = start, piece[len(start):]
			left -= ansi.StringWidth(start)
			end()
		}
		line += piece
		used += left
	}
	return append(lines, line)
}

// startOfWord returns as much of a long word as fits, up to a joint of a path or a name if it has one.
func startOfWord(word string, width int) string {
	end, used := 0, 0
	for end < len(word) {
		cluster, columns := ansi.FirstGraphemeCluster(word[end:], ansi.GraphemeWidth)
		if used += columns; used > width && end > 0 {
			break
		}
		end += len(cluster)
	}
	if joint := strings.LastIndexAny(word[:end], " /_,:;=(<-"); joint >= 0 && joint >= end/3 {
		return word[:joint+1]
	}
	return word[:end]
}

// Paragraph writes text after a lead, with later lines indented by hang, and ends in a newline.
func Paragraph(lead, text string, hang, width int) string {
	lines := Wrap(text, width-ansi.StringWidth(lead), width-hang)
	return lead + strings.Join(lines, "\n"+strings.Repeat(" ", hang)) + "\n"
}

// Fitted wraps a message if w is a terminal. A log keeps each message on its line, where it can be searched for.
func Fitted(w io.Writer, message string) string {
	if !isTerminal(w) {
		return message
	}
	return fitted(message, Width(w))
}

// fitted cuts no path, which may be copied, and leaves the lines after the first as they are, since they quote something.
func fitted(message string, width int) string {
	first, quoted, _ := strings.Cut(message, "\n")
	return strings.TrimRight(strings.Join(wrap(first, width, width-2, false), "\n  ")+"\n"+quoted, "\n")
}
