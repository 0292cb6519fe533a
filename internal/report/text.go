package report

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/benchgraph/benchgraph/internal/terminal"
)

// textWidth is the most that a sentence takes.
const textWidth = terminal.PageWidth

// Text writes the document at the width of w. It uses colour only if w is a terminal and NO_COLOR is not set.
func (d *Document) Text(w io.Writer) error { return d.text(w, everywhere, terminal.Width(w)) }

// Details is Text with the sections that it leaves out for brevity, such as every figure of a comparison.
func (d *Document) Details(w io.Writer) error { return d.text(w, inDocuments, terminal.Width(w)) }

func (d *Document) text(w io.Writer, limit depth, width int) error {
	out := screen{width: width, brief: limit == everywhere}
	out.context(d.context)
	for _, s := range d.sectionsAt(limit) {
		out.section(s)
	}
	// The verdict comes last, because that is where a terminal leaves the eye.
	out.WriteByte('\n')
	out.heading(d.verdict.headline, d.verdict.tone)
	out.wrapped(0, "", plain(d.verdict.detail), neutral)
	coloured := colorprofile.NewWriter(w, os.Environ())
	if os.Getenv("NO_COLOR") != "" { // the library honours only values that read as true
		coloured.Profile = colorprofile.NoTTY
	}
	_, err := io.WriteString(coloured, strings.TrimLeft(out.String(), "\n"))
	return err
}

// A screen is text that is being laid out for a terminal.
type screen struct {
	strings.Builder
	width int
	// brief cuts the middle out of cells that would take many lines.
	brief bool
}

// proseWidth keeps sentences readable on a wide terminal, where tables use all the room.
func (t *screen) proseWidth() int { return min(t.width, textWidth) }

// context breaks its lines between phrases.
func (t *screen) context(phrases []string) {
	line := ""
	for _, phrase := range mapped(phrases, plain) {
		if ansi.StringWidth(line+separator+phrase) > t.proseWidth() {
			t.wrapped(0, "", line, neutral)
			line = ""
		}
		line = joinKnown(separator, line, phrase)
	}
	t.wrapped(0, "", line, neutral)
}

func (t *screen) section(s section) {
	t.WriteByte('\n')
	t.heading(s.title, neutral)
	if len(s.table.rows) > 0 {
		t.table(s.table)
	}
	for _, f := range s.facts {
		t.wrapped(2, "", plain(f.name+": "+f.value), neutral)
	}
	for _, n := range s.notes {
		t.note(n)
	}
	if s.command != "" {
		// A wrapped command could not be pasted.
		t.line("  " + plain(s.command))
	}
}

func (t *screen) note(n note) {
	bullet := "- "
	if n.label != "" {
		bullet = painted(n.label, n.tone) + ": "
	}
	first, quoted := noteText(n)
	t.wrapped(2, bullet, first, neutral)
	const indent, bar = 4, "| "
	for _, line := range aroundCarets(quoted, t.proseWidth()-indent-len(bar)) {
		t.wrapped(indent, painted(bar, muted), line, muted)
	}
	t.wrapped(indent, "", plain(n.scope()), muted)
}

// aroundCarets cuts a line that a caret points into down to a width, since wrapping would part the two.
func aroundCarets(lines []string, width int) []string {
	for i := 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) != "^" || max(ansi.StringWidth(lines[i-1]), len(lines[i])) <= width {
			continue
		}
		if hidden := len(lines[i]) - width*2/3; hidden > 0 {
			lines[i-1] = ansi.TruncateLeft(lines[i-1], hidden+1, "…")
			lines[i] = lines[i][hidden:]
		}
		lines[i-1] = ansi.Truncate(lines[i-1], width, "…")
	}
	return lines
}

func (t *screen) heading(text string, paint tone) {
	if text == "" {
		return
	}
	for _, line := range terminal.Wrap(plain(text), t.proseWidth(), t.proseWidth()) {
		t.line(bold(painted(line, paint)))
	}
}

// wrapped writes a paragraph. If it is indented, later lines hang under the first. It writes nothing for no text.
func (t *screen) wrapped(indent int, lead, text string, paint tone) {
	if text == "" {
		return
	}
	hang := indent + min(indent, 2)
	lead = strings.Repeat(" ", indent) + lead
	for _, line := range terminal.Wrap(text, t.proseWidth()-ansi.StringWidth(lead), t.proseWidth()-hang) {
		t.line(lead + painted(line, paint))
		lead = strings.Repeat(" ", hang)
	}
}

func (t *screen) line(text string) {
	t.WriteString(strings.TrimRight(text, " "))
	t.WriteByte('\n')
}

func (t *screen) table(whole table) {
	var shown []int
	for i, g := range fit(whole, t.width) {
		if i > 0 {
			t.WriteByte('\n')
		}
		t.grid(g)
		shown = append(shown, g.shown...)
	}
	t.wrapped(0, "", plain(whole.keep(func(i int) bool { return slices.Contains(shown, i) }).explanation()), muted)
}

func (t *screen) grid(g grid) {
	t.row(g, row{cells: mapped(g.columns, func(c column) cell { return words(c.title).in(muted) })}, 0, true)
	t.line(painted(strings.Repeat("─", g.width()), muted))
	band := ""
	for _, r := range g.rows {
		if r.band != band {
			band = r.band
			t.heading(band, neutral)
		}
		t.row(g, r, r.indent(), false)
		for _, part := range r.parts {
			t.row(g, part, r.indent()+2, false)
		}
	}
}

// row writes as many lines as the row's longest wrapped cell needs.
func (t *screen) row(g grid, r row, indent int, header bool) {
	var blocks [][]string
	var widths []int
	for _, i := range g.shown {
		if i > 0 && i >= len(r.cells)-1 && len(r.cells) < len(g.columns) {
			break
		}
		c, width := r.cells[i], g.widths[i]
		var lines []string
		switch {
		case i == 0:
			lines = t.wrapCell(c, indent, width)
		case g.columns[i].words:
			lines = t.wrapCell(c, 0, width)
		case header:
			lines = mapped(terminal.Wrap(plain(c.text), width, width), func(line string) string { return padLeft(painted(line, c.tone), width-g.asides[i]) })
		default:
			lines = []string{padLeft(painted(plain(c.text), c.tone), width-g.asides[i]) + padLeft(painted(plain(c.aside), muted), g.asides[i])}
		}
		blocks = append(blocks, lines)
		widths = append(widths, width)
	}
	if last := len(r.cells) - 1; last > 0 && r.spans(last, len(g.columns)) {
		widths = append(widths, 0)
		blocks = append(blocks, t.wrapCell(r.cells[last], 0, t.width-terminal.TotalWidth(widths)))
	}
	t.WriteString(terminal.SideBySide(blocks, widths))
}

func (t *screen) wrapCell(c cell, indent, width int) []string {
	const mostLines = 3
	text := plain(c.whole())
	if t.brief {
		text = terminal.Elided(text, max(textWidth, mostLines*(width-indent-1)))
	}
	lines := []string{text}
	if ansi.StringWidth(text) > width-indent {
		lines = terminal.Wrap(text, width-indent, width-indent-1)
	}
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", indent+min(i, 1)) + painted(line, c.tone)
	}
	return lines
}

func (c cell) whole() string { return joinKnown(" ", c.text, c.aside) }

func padLeft(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text))) + text
}

var toneStyles = map[tone]ansi.Style{
	good:    ansi.Style{}.ForegroundColor(ansi.Green),
	bad:     ansi.Style{}.ForegroundColor(ansi.Red),
	warning: ansi.Style{}.ForegroundColor(ansi.Yellow),
	muted:   ansi.Style{}.Faint(),
}

func painted(text string, t tone) string { return styled(text, toneStyles[t]) }

func bold(text string) string { return styled(text, ansi.Style{}.Bold()) }

func styled(text string, style ansi.Style) string {
	if text == "" || len(style) == 0 {
		return text
	}
	return style.Styled(text)
}
