package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// The terminal and Markdown keep notes short. The page has all of each.
const (
	namedSubjects  = 3
	noteLines      = 12
	noteLineLength = 600
)

// A remark is one statement about one subject, before repeats are gathered into notes.
type remark struct {
	tone  tone
	label string
	// kind gathers remarks that differ only in detail. Without one, only their figures may differ.
	kind    string
	text    string
	subject string
}

func caveatRemarks(subject string, caveats []results.Caveat) []remark {
	return mapped(caveats, func(c results.Caveat) remark {
		return remark{tone: warning, kind: string(c.Code) + " " + withoutFigures(c.Message), text: c.Message, subject: subject}
	})
}

// caveatSection gathers remarks about some of so many measurements. Zero leaves that number open.
func caveatSection(remarks []remark, measurements int) section {
	notes := mapped(gather(remarks), func(n note) note { n.among = measurements; return n })
	return section{title: "Caveats", caveats: true, notes: notes}
}

// gather says each thing once, with everything that it applies to.
func gather(remarks []remark) []note {
	var notes []note
	for _, alike := range groupBy(remarks, func(r remark) [2]string {
		if r.kind == "" {
			return [2]string{r.label, withoutFigures(r.text)}
		}
		return [2]string{r.label, r.kind}
	}) {
		var variants []note
		for _, same := range groupBy(alike, func(r remark) string { return r.text }) {
			n := note{tone: same[0].tone, label: same[0].label, text: same[0].text}
			n.subjects = known(distinct(mapped(same, func(r remark) string { return r.subject }))...)
			variants = append(variants, n)
		}
		n := variants[0]
		if n.similar = variants[1:]; len(n.similar) == 0 && len(n.subjects) == 1 {
			n.text, n.subjects = joinKnown(": ", n.subjects[0], n.text), nil
		}
		notes = append(notes, n)
	}
	return notes
}

// withoutFigures drops numbers and the short units that follow them.
func withoutFigures(text string) string {
	var kept []string
	afterFigure := false
	for word := range strings.FieldsSeq(text) {
		isFigure := unicode.IsDigit([]rune(strings.TrimLeft(word, "(+-±") + " ")[0])
		isUnit := afterFigure && slices.Contains([]string{"ns", "µs", "ms", "s", "B", "KiB", "MiB", "GiB"}, strings.TrimRight(word, ".,;:)"))
		if !isFigure && !isUnit {
			kept = append(kept, word)
		}
		afterFigure = isFigure
	}
	return strings.Join(kept, " ")
}

// scope says in one line what a note applies to.
func (n note) scope() string {
	all := slices.Clone(n.subjects)
	for _, s := range n.similar {
		all = append(all, s.subjects...)
	}
	all = distinct(all)
	others := all[len(n.subjects):]
	first, rest := some(n.subjects), some(others)
	if len(n.subjects) == n.among {
		first = "every measurement"
	} else if len(all) == n.among && len(others) > 1 {
		rest = "all the others"
	}
	return joinKnown("; ",
		ifAny(len(n.subjects), "in "+first),
		ifAny(len(others), "likewise in "+rest),
		when(len(others) == 0 && len(n.similar) > 0, phrase.Grouped(len(n.similar))+" more like this"))
}

// noteText splits a note into its sentence and the end of whatever it quotes, both made plain.
func noteText(n note) (first string, quoted []string) {
	lines := mapped(plainLines(n.text), func(line string) string { return ansi.Truncate(line, noteLineLength, "…") })
	first, quoted = lines[0], lines[1:]
	if cut := len(quoted) - noteLines; cut > 1 {
		quoted = append([]string{fmt.Sprintf("(%d earlier lines are in the result file)", cut)}, quoted[cut:]...)
	}
	return first, quoted
}
