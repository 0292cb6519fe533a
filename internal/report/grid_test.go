package report

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func textAt(t *testing.T, d *Document, limit depth, width int) string {
	t.Helper()
	var out strings.Builder
	if err := d.text(&out, limit, width); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryDocumentFitsEveryTerminal(t *testing.T) {
	parted := regexp.MustCompile(`[ (][-+±]\n *\d|\w-\n|\d\n *(ms|µs|MiB)\b`)
	for name, d := range documents(t) {
		for _, width := range []int{45, 60, 80, 140} {
			text := textAt(t, d, inDocuments, width)
			for line := range strings.SplitSeq(text, "\n") {
				// A command stays whole, so that it can be pasted.
				isCommand := slices.ContainsFunc(d.sections, func(s section) bool { return line == "  "+plain(s.command) })
				if ansi.StringWidth(line) > width && !isCommand {
					t.Errorf("%s at %d columns: %q is too wide", name, width, line)
				}
			}
			if found := parted.FindString(text); found != "" && !strings.Contains(name, "hostile") {
				t.Errorf("%s at %d columns breaks a line at %q:\n%s", name, width, found, text)
			}
		}
	}
}

func TestANarrowTerminalLosesOnlySpareColumns(t *testing.T) {
	wide := table{columns: []column{{title: "name", words: true}, {title: "spare", spare: 1}}, rows: []row{
		{cells: []cell{words("query"), words("left-out")}}, {cells: []cell{words("broken"), words("failed")}},
	}}
	for _, title := range strings.Fields("a b c d e f") {
		wide.columns = append(wide.columns, column{title: title})
		wide.rows[0].cells = append(wide.rows[0].cells, words("123,456.7 "+title))
	}
	d := &Document{sections: []section{{table: wide}}}
	narrow := textAt(t, d, everywhere, 50)
	wantLines(t, narrow, `^query +123,456.7 a +123,456.7 b +123,456.7 c$`, `^query +123,456.7 d +123,456.7 e +123,456.7 f$`, `^broken +failed$`)
	if strings.Contains(narrow, "left-out") || strings.Count(narrow, "broken") != 1 {
		t.Error(narrow)
	}
	wantLines(t, textAt(t, d, everywhere, 140), `^query +left-out .* 123,456.7 f$`)
}

func TestALongFunctionNameKeepsItsEndsAndItsFigures(t *testing.T) {
	name := "memgraph::query::Start<" + strings.Repeat("std::vector<int>,", 100) + ">::End"
	d := &Document{sections: []section{{table: table{
		columns: []column{{title: "function", words: true}, {title: "change"}}, rows: []row{{cells: []cell{words(name), words("+5 µs")}}},
	}}}}
	text := textAt(t, d, everywhere, 80)
	wantLines(t, text, `^memgraph::query::Start<.* \+5 µs$`, `…`, `End$`)
	if strings.Count(text, "\n") > 8 {
		t.Error(text)
	}
}

func TestACaretStaysUnderItsPlace(t *testing.T) {
	quoted := strings.Repeat("x ", 50) + "HERE" + strings.Repeat(" y", 50)
	d := &Document{sections: []section{{notes: []note{{text: "refused\n" + quoted + "\n" + strings.Repeat(" ", 100) + "^"}}}}}
	lines := strings.Split(textAt(t, d, everywhere, 60), "\n")
	if before, _, found := strings.Cut(lines[1], "HERE"); !found || ansi.StringWidth(before) != strings.Index(lines[2], "^") {
		t.Error(strings.Join(lines, "\n"))
	}
}
