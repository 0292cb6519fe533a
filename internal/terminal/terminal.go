// Package terminal shows progress: live bars on a terminal, plain lines anywhere else.
package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/term"

	"github.com/benchgraph/benchgraph/internal/progress"
)

// A Display is a progress reporter that must be closed before anything else is printed.
type Display interface {
	progress.Reporter
	Close()
}

// New returns the display that suits w. All text goes through hide.
func New(w io.Writer, hide func(string) string) Display {
	if isTerminal(w) && os.Getenv("TERM") != "dumb" {
		return newBars(w, hide)
	}
	return newLines(w, hide)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// printable keeps a name or a server's message from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
