package answers

import (
	"fmt"
	"io"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/terminal"
)

// shownWidth is how many bytes of a row a report shows.
const shownWidth = 240

// Write prints one line for each query, the first differing rows under it, and the totals.
func (r *Report) Write(w io.Writer) error { return terminal.WriteTable(w, r.Table()) }

// Table is what Write prints, with tabs between the cells.
func (r *Report) Table() string {
	var out strings.Builder
	if r.Want != "" {
		fmt.Fprintf(&out, "%s against ", phrase.OneLine(r.Want))
	}
	fmt.Fprintf(&out, "%s\n\n", phrase.OneLine(r.Got))
	for _, o := range r.Outcomes {
		fmt.Fprintf(&out, "%-8s\t%s\t%s\n", o.Verdict.words(), phrase.OneLine(o.Name), phrase.OneLine(o.Detail))
		if o.Difference != nil {
			r.writeDifference(&out, o.Difference)
		}
	}
	var totals []string
	for _, verdict := range verdicts {
		if n := r.Count(verdict); n > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", n, verdict.words()))
		}
	}
	fmt.Fprintf(&out, "\n%s\n", strings.Join(totals, ", "))
	return out.String()
}

// words is the verdict for people, in the word that comparisons have for the same.
func (v Verdict) words() string {
	if v == Unproven {
		return "undecided"
	}
	return string(v)
}

func (r *Report) writeDifference(out *strings.Builder, d *Difference) {
	const indent = "    "
	fmt.Fprintf(out, "%s%s\n", indent, phrase.OneLine(d.Problem))
	if d.Want == nil && d.Got == nil {
		return
	}
	if len(d.Columns) > 0 {
		fmt.Fprintf(out, "%scolumns\t%s\n", indent, phrase.OneLine(shorten(strings.Join(d.Columns, ", "), 0)))
	}
	want, got := d.ShownRows()
	fmt.Fprintf(out, "%s%s\t%s\n", indent, phrase.OneLine(r.Want), want)
	fmt.Fprintf(out, "%s%s\t%s\n", indent, phrase.OneLine(r.Got), got)
}

// ShownRows returns the rows at fault, cut down to where they begin to differ.
func (d *Difference) ShownRows() (want, got string) {
	want, got = d.Want.shown(), d.Got.shown()
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	return shorten(want, at), shorten(got, at)
}

func (r Row) shown() string {
	if r == nil {
		return "(no such row)"
	}
	return r.String()
}

// shorten cuts a long text down to the part around the byte at.
func shorten(s string, at int) string {
	if len(s) <= shownWidth {
		return s
	}
	start := max(0, min(at-shownWidth/2, len(s)-shownWidth))
	part := strings.ToValidUTF8(s[start:start+shownWidth], "")
	if start > 0 {
		part = "…" + part
	}
	if start+shownWidth < len(s) {
		part += "…"
	}
	return part
}

// Explained is Err with the report in its text, for a caller that prints no report.
func (r *Report) Explained() error {
	err := r.Err()
	if err == nil {
		return nil
	}
	var text strings.Builder
	_ = r.Write(&text)
	return fmt.Errorf("%w\n%s", err, strings.TrimSpace(text.String()))
}
