package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap = 2
	// leastRoom is the width below which a last column of sentences reads better under its row than beside it.
	leastRoom = 32
)

// WriteTable aligns the lines of text that have tabs between their cells, and fits all lines to the width of a terminal.
// Elsewhere each row stays on its line, for scripts.
func WriteTable(w io.Writer, text string) error {
	_, err := io.WriteString(w, aligned(text, limit(w)))
	return err
}

// aligned gives the same columns to all rows that have the same number of cells. A width of zero is no limit.
func aligned(text string, width int) string {
	var rows [][]string
	natural := map[int][]int{}
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		rows = append(rows, cells)
		if natural[len(cells)] == nil {
			natural[len(cells)] = make([]int, len(cells))
		}
		for i, cell := range cells {
			natural[len(cells)][i] = max(natural[len(cells)][i], ansi.StringWidth(cell))
		}
	}
	layouts := map[int][]int{}
	for n, widths := range natural {
		layouts[n] = shrunk(widths, width)
	}
	var out strings.Builder
	for _, cells := range rows {
		widths := layouts[len(cells)]
		blocks := make([][]string, len(widths))
		for i := range widths {
			blocks[i] = hanging(cells[i], widths[i])
		}
		last, room := cells[len(cells)-1], width-TotalWidth(widths)-columnGap
		// A column's sentences go under their rows, but its single words stay beside them.
		if len(widths) < len(cells) && !strings.Contains(last, " ") && ansi.StringWidth(last) <= room {
			blocks = append(blocks, []string{last})
			widths = append(slices.Clip(widths), room)
		}
		out.WriteString(SideBySide(blocks, widths))
		if len(widths) < len(cells) && last != "" {
			indent := indentOf(cells[0]) + 2*columnGap
			out.WriteString(Paragraph(strings.Repeat(" ", indent), last, indent, width))
		}
	}
	return out.String()
}

// shrunk returns the widths at which columns fit. It leaves out a wide last column that has no room beside the others.
func shrunk(widths []int, width int) []int {
	last := len(widths) - 1
	if width == 0 || TotalWidth(widths) <= width {
		return widths
	}
	if room := width - TotalWidth(widths) + widths[last]; room >= leastRoom || last == 0 {
		widths[last] = room
	} else if widths[last] > leastRoom {
		widths = widths[:last]
	}
	for TotalWidth(widths) > width && slices.Max(widths) > 2*columnGap {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// hanging wraps a cell, and indents its later lines a little further than its first.
func hanging(cell string, width int) []string {
	if ansi.StringWidth(cell) <= width {
		return []string{cell}
	}
	hang := min(indentOf(cell)+1, width/2)
	return strings.Split(strings.TrimSuffix(Paragraph("", cell, hang, width), "\n"), "\n")
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// TotalWidth is the width of columns with the gaps between them.
func TotalWidth(widths []int) int {
	total := -columnGap
	for _, width := range widths {
		total += width + columnGap
	}
	return total
}

// SideBySide writes one row of a table from the lines of each of its cells.
func SideBySide(blocks [][]string, widths []int) string {
	var out strings.Builder
	height := len(slices.MaxFunc(blocks, func(a, b []string) int { return len(a) - len(b) }))
	for n := range height {
		var line strings.Builder
		for i, block := range blocks {
			text := ""
			if n < len(block) {
				text = block[n]
			}
			line.WriteString(text + strings.Repeat(" ", max(0, widths[i]+columnGap-ansi.StringWidth(text))))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}

// Elided cuts the middle out of a text that is wider than width, since names differ most at their ends.
func Elided(text string, width int) string {
	whole := ansi.StringWidth(text)
	if whole <= width {
		return text
	}
	start := ansi.Truncate(text, width/2, "")
	// A wide character that straddles the cut stays, so one more column is given up.
	return start + "…" + ansi.TruncateLeft(text, whole-(width-width/2-2), "")
}
