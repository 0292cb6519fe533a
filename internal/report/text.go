package report

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

const (
	textWidth = 100
	columnGap = 2
	// narrowestWords is the width below which a column of text is not wrapped.
	narrowestWords = 16
)

// Text writes the document for a terminal of 100 columns. It uses colour only
// if w is a terminal and NO_COLOR is not set.
func (d *Document) Text(w io.Writer) error { return d.text(w, everywhere) }

// Details is Text with the sections that it leaves out for brevity, such as every figure of a comparison.
func (d *Document) Details(w io.Writer) error { return d.text(w, inDocuments) }

func (d *Document) text(w io.Writer, limit depth) error {
	var out terminal
	out.context(d.context)
	for _, s := range d.sectionsAt(limit) {
		out.section(s)
	}
	// The verdict comes last, because that is where a terminal leaves the eye.
	out.WriteByte('\n')
	out.wrapped(0, "", bold(painted(plain(d.verdict.headline), d.verdict.tone)), neutral)
	out.wrapped(0, "", plain(d.verdict.detail), neutral)
	coloured := colorprofile.NewWriter(w, os.Environ())
	if os.Getenv("NO_COLOR") != "" { // the library honours only values that read as true
		coloured.Profile = colorprofile.NoTTY
	}
	_, err := io.WriteString(coloured, strings.TrimLeft(out.String(), "\n"))
	return err
}

type terminal struct{ strings.Builder }

// context breaks its lines between phrases.
func (t *terminal) context(phrases []string) {
	line := ""
	for _, phrase := range mapped(phrases, plain) {
		if ansi.StringWidth(line+separator+phrase) > textWidth {
			t.wrapped(0, "", line, neutral)
			line = ""
		}
		line = joinKnown(separator, line, phrase)
	}
	t.wrapped(0, "", line, neutral)
}

func (t *terminal) section(s section) {
	t.WriteByte('\n')
	t.wrapped(0, "", bold(plain(s.title)), neutral)
	if len(s.table.rows) > 0 {
		t.table(s.table)
	}
	for _, f := range s.facts {
		t.wrapped(2, plain(f.name)+": ", plain(f.value), neutral)
	}
	for _, n := range s.notes {
		t.note(n)
	}
	if s.command != "" {
		// A wrapped command could not be pasted.
		t.line("  " + plain(s.command))
	}
}

func (t *terminal) note(n note) {
	bullet := "- "
	if n.label != "" {
		bullet = painted(n.label, n.tone) + ": "
	}
	first, quoted := noteText(n)
	t.wrapped(2, bullet, first, neutral)
	for _, line := range quoted {
		t.wrapped(4, "| ", line, muted)
	}
	t.wrapped(4, "", plain(n.scope()), muted)
}

// wrapped writes a paragraph whose later lines hang under the first. It writes nothing for no text.
func (t *terminal) wrapped(indent int, lead, text string, paint tone) {
	if text == "" {
		return
	}
	hang := indent
	if lead != "" {
		hang += 2
	}
	for i, line := range strings.Split(ansi.Wrap(lead+text, textWidth-hang, ""), "\n") {
		if i > 0 {
			indent = hang
		}
		t.line(strings.Repeat(" ", indent) + painted(line, paint))
	}
}

func (t *terminal) line(text string) {
	t.WriteString(strings.TrimRight(text, " "))
	t.WriteByte('\n')
}

func (t *terminal) table(shown table) {
	g := fit(shown)
	header := mapped(g.columns, func(c column) cell { return words(c.title).in(muted) })
	t.row(g, row{cells: header}, 0, true)
	t.line(painted(strings.Repeat("─", g.width()), muted))
	band := ""
	for _, r := range g.rows {
		if r.band != band {
			band = r.band
			t.wrapped(0, "", bold(plain(band)), neutral)
		}
		t.row(g, r, r.indent(), false)
		for _, part := range r.parts {
			t.row(g, part, r.indent()+2, false)
		}
	}
	t.wrapped(0, "", plain(g.explanation()), muted)
}

func (r row) indent() int {
	if r.band == "" {
		return 0
	}
	return 2
}

// row writes as many lines as the row's longest wrapped cell needs.
func (t *terminal) row(g grid, r row, indent int, header bool) {
	blocks := make([][]string, len(r.cells))
	height := 1
	for i, c := range r.cells {
		width := g.widths[i]
		switch {
		case r.spans(i, len(g.columns)):
			blocks[i] = wrapCell(c, 0, max(narrowestWords, textWidth-g.offset(i)))
		case i == 0:
			blocks[i] = wrapCell(c, indent, width)
		case g.columns[i].words:
			blocks[i] = wrapCell(c, 0, width)
		case header:
			blocks[i] = []string{padLeft(painted(plain(c.text), c.tone), width-g.asides[i])}
		default:
			blocks[i] = []string{padLeft(painted(plain(c.text), c.tone), width-g.asides[i]) + padLeft(painted(plain(c.aside), muted), g.asides[i])}
		}
		height = max(height, len(blocks[i]))
	}
	for n := range height {
		var line strings.Builder
		for i, block := range blocks {
			text := ""
			if n < len(block) {
				text = block[n]
			}
			line.WriteString(text + padding(text, g.widths[i]+columnGap))
		}
		t.line(line.String())
	}
}

func wrapCell(c cell, indent, width int) []string {
	text := plain(c.whole())
	lines := []string{text}
	if ansi.StringWidth(text) > width-indent {
		lines = strings.Split(ansi.Wrap(text, width-indent-1, "/_"), "\n")
	}
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", indent+min(i, 1)) + painted(line, c.tone)
	}
	return lines
}

func (c cell) whole() string { return joinKnown(" ", c.text, c.aside) }

// A grid is a table with the widths that it takes in a terminal.
type grid struct {
	table
	// widths include asides, which are aligned on their own.
	widths, asides []int
}

// fit drops spare columns, and then wraps text, until the table fits the terminal.
func fit(t table) grid {
	g := measure(t)
	for g.width()-max(0, g.widths[0]-widestName) > textWidth {
		sparest := slices.MaxFunc(g.columns, func(a, b column) int { return a.spare - b.spare })
		if sparest.spare == 0 {
			break
		}
		g = measure(g.keep(func(i int) bool { return g.columns[i].spare != sparest.spare }))
	}
	for g.width() > textWidth {
		widest := 0
		for i, c := range g.columns {
			if c.words && g.widths[i] > g.widths[widest] {
				widest = i
			}
		}
		if g.widths[widest] <= narrowestWords {
			break
		}
		g.widths[widest]--
	}
	return g
}

func measure(t table) grid {
	g := grid{table: t, widths: make([]int, len(t.columns)), asides: make([]int, len(t.columns))}
	for i, c := range t.columns {
		g.widths[i] = ansi.StringWidth(plain(c.title))
	}
	for _, r := range t.rows {
		g.widen(r, r.indent())
		for _, part := range r.parts {
			g.widen(part, r.indent()+2)
		}
	}
	for i, aside := range g.asides {
		g.widths[i] += aside
	}
	return g
}

// widestName is how wide a name may grow at the cost of spare columns. Longer ones wrap if they must.
const widestName = 44

func (g grid) widen(r row, indent int) {
	for i, c := range r.cells {
		switch {
		case r.spans(i, len(g.columns)):
		case i == 0:
			g.widths[i] = max(g.widths[i], min(indent+ansi.StringWidth(plain(c.whole())), textWidth))
		case g.columns[i].words:
			g.widths[i] = max(g.widths[i], min(ansi.StringWidth(plain(c.whole())), textWidth))
		default:
			g.widths[i] = max(g.widths[i], ansi.StringWidth(plain(c.text)))
			if c.aside != "" {
				g.asides[i] = max(g.asides[i], 1+ansi.StringWidth(plain(c.aside)))
			}
		}
	}
}

// offset is where column i starts.
func (g grid) offset(i int) int {
	offset := 0
	for _, width := range g.widths[:i] {
		offset += width + columnGap
	}
	return offset
}

func (g grid) width() int { return g.offset(len(g.widths)) - columnGap }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

func padLeft(text string, width int) string { return padding(text, width) + text }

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
