package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

func TestLongListsShowOnlyTheWordsThatDiffer(t *testing.T) {
	const flags = "-XX:+UseG1GC -XX:-OmitStackTraceInFastThrow\n-XX:+AlwaysPreTouch,-Dlog4j2.disable.jmx=true"
	for _, c := range [][2][]string{
		{{flags + " -Xss1m", "-Xss2m " + flags}, {"with -Xss1m", "with -Xss2m"}},
		{{flags, flags + " -Xint"}, {"without", "with -Xint"}},
		{{flags, "not set"}, {flags, "not set"}},
		{{flags + " a b", flags + " b a"}, {flags + " a b", flags + " b a"}},
		{{"a b c 1", "a b c 2"}, {"a b c 1", "a b c 2"}},
	} {
		cells := differenceSection([]string{"base", "head"}, []compare.Difference{{Name: "jvm", Values: c[0]}}).table.rows[0].cells
		if got := mapped(cells[1:], cell.whole); !slices.Equal(got, c[1]) {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}

func TestAComparisonSaysNothingTwice(t *testing.T) {
	base, head := suiteRun(1, 2, 1, usual), suiteRun(2, 2, 1, usual)
	c := compared(t, base, head)
	c.Base.Label, c.Head.Label = "base 2.14.1", "head 3.12.0 at abc"
	text := rendered(t, OfComparison(c).Text)
	wantLines(t, text, `^base: memgraph 2.14.1 · head: memgraph 3.12.0 at abc`)
	if strings.Count(text, "Geometric") != 1 || strings.Contains(text, "The interval is") || strings.Contains(strings.ToLower(text), "unproven") {
		t.Error(text)
	}
	wantLines(t, rendered(t, OfComparison(compared(t, base, base)).Text), `^Undecided: a slowdown of query_\d is not ruled out$`)
	// Programs keep the value that says why.
	wantLines(t, rendered(t, Comparison(c).others[AsCSV]), `,unproven,`)
}

func TestMixesAreNamedInWords(t *testing.T) {
	alone := results.Key{Mode: results.Isolated, Query: "q"}
	reads, both := results.Key{Mode: results.Realistic, Mix: []int{20000, 0, 100, 0, 0}}, results.Key{Mode: results.Realistic, Mix: []int{50, 30, 70, 0, 0}}
	if n := newNamer([]results.Key{reads, alone}); n.full(reads) != "realistic mix" || !slices.Equal(n.shared, []string{"mix of 20,000 queries: 100% read"}) {
		t.Errorf("got %q among %q", n.full(reads), n.shared)
	}
	if n := newNamer([]results.Key{reads, both, alone}); n.full(both) != "realistic mix · 50 queries: 30% write, 70% read" || n.full(alone) != "q" {
		t.Errorf("got %q and %q", n.full(both), n.full(alone))
	}
	if got, want := both.StableName(), " realistic 50 30 70 0 0"; got != want {
		t.Errorf("programs get %q, want %q", got, want)
	}
}
