package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/benchgraph/benchgraph/internal/phrase"
)

// markdownBudget keeps a report within the 65,536 characters of a comment on GitHub.
// Tables and lists stop when it is spent, and say how much they left out.
// Past markdownLimit, whole sections are left out.
const markdownBudget, markdownLimit = 48_000, 64_000

// Markdown writes the document as GitHub's Markdown, for a pull request or a job summary.
func (d *Document) Markdown(w io.Writer) error {
	var out markdown
	out.paragraph("## ", d.verdict.headline)
	out.paragraph("", d.verdict.detail)
	out.paragraph("", strings.Join(d.context, separator))
	sections := d.sectionsAt(inDocuments)
	for i, s := range sections {
		// A long section leaves some room for each that follows.
		out.limit = max(out.Len(), markdownBudget-2000*(len(sections)-i)) + 2000
		before := out.Len()
		if out.section(s); out.Len() > markdownLimit {
			out.Truncate(before)
			out.paragraph("", "The HTML report has "+phrase.Counted(len(sections)-i, "more section")+".")
			break
		}
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

type markdown struct {
	bytes.Buffer
	limit int
}

func (m *markdown) paragraph(lead, text string) {
	if text != "" {
		m.WriteString(lead + escapeMarkdown(text) + "\n\n")
	}
}

func (m *markdown) section(s section) {
	if s.folded {
		m.WriteString("<details><summary>" + escapeHTML(s.title) + "</summary>\n\n")
		defer m.WriteString("</details>\n\n")
	} else {
		m.paragraph("### ", s.title)
	}
	if len(s.table.rows) > 0 {
		m.table(s.table)
	}
	m.within(len(s.facts), "facts", func(i int) {
		fmt.Fprintf(m, "- %s: %s\n", strong(escapeMarkdown(s.facts[i].name)), escapeMarkdown(s.facts[i].value))
	})
	m.within(len(s.notes), "notes", func(i int) { m.note(s.notes[i]) })
	if s.command != "" {
		m.code("", "sh", plainLines(s.command))
		m.WriteByte('\n')
	}
}

// within writes n items as a block, or as many as the budget allows.
func (m *markdown) within(n int, items string, write func(i int)) {
	for i := range n {
		if m.Len() > m.limit {
			fmt.Fprintf(m, "\n%s more %s are in the HTML report.\n", phrase.Grouped(n-i), items)
			break
		}
		write(i)
	}
	if n > 0 {
		m.WriteByte('\n')
	}
}

func (m *markdown) table(t table) {
	m.line(mapped(t.columns, func(c column) string { return escapeMarkdown(c.title) }))
	m.line(mapped(t.columns, func(c column) string { return cmp.Or(when(c.words, ":--"), "--:") }))
	band := ""
	m.within(len(t.rows), "rows", func(i int) {
		r := t.rows[i]
		if r.band != band {
			band = r.band
			m.line([]string{strong(escapeMarkdown(band))})
		}
		m.line(mapped(r.cells, markdownCell))
		for _, part := range r.parts {
			cells := mapped(part.cells, markdownCell)
			cells[0] = "&emsp;" + cells[0]
			m.line(cells)
		}
	})
	m.paragraph("", t.explanation())
}

func (m *markdown) line(cells []string) {
	m.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

func markdownCell(c cell) string {
	text := escapeMarkdown(c.text)
	if c.tone == bad {
		text = strong(text)
	}
	return joinKnown(" ", text, escapeMarkdown(c.aside))
}

func (m *markdown) note(n note) {
	first, quoted := noteText(n)
	m.WriteString("- " + joinKnown(": ", strong(n.label), escapeMarkdown(first)))
	if scope := n.scope(); scope != "" {
		m.WriteString("<br>" + escapeMarkdown(scope))
	}
	m.WriteByte('\n')
	if len(quoted) > 0 {
		m.code("  ", "text", quoted)
	}
}

// code fences lines with more backticks than they hold in a row.
func (m *markdown) code(indent, language string, lines []string) {
	fence := "```"
	for slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, fence) }) {
		fence += fence
	}
	for _, line := range slices.Concat([]string{fence + language}, lines, []string{fence}) {
		m.WriteString(indent + line + "\n")
	}
}

func strong(text string) string { return when(text != "", "**"+text+"**") }

// escapeMarkdown keeps text from becoming markup, a link, an emoji or a mention of somebody.
func escapeMarkdown(text string) string {
	runes := []rune(strings.TrimSpace(plain(text)))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	spaceAt := func(i int) bool { return i >= len(runes) || runes[i] == ' ' }
	leadingDigits := len(runes) - len([]rune(strings.TrimLeft(string(runes), "0123456789")))
	var b strings.Builder
	for i, r := range runes {
		opensList := i == 0 && (r == '-' || r == '+') && !inWord(1) || i > 0 && i == leadingDigits && (r == '.' || r == ')') && spaceAt(i+1)
		if strings.ContainsRune("\\`*[]<>|~&#$", r) || r == '_' && (!inWord(i-1) || !inWord(i+1)) || opensList {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		// GitHub finds these in the finished text, where a backslash is gone. An invisible word joiner stops it.
		if !spaceAt(i+1) && (r == '@' || r == '#' || r == ':' && !unicode.IsDigit(runes[i+1]) || r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www")) {
			b.WriteString("&#8288;")
		}
	}
	return b.String()
}
