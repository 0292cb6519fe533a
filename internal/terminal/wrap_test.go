package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestWrapKeepsSignsFlagsAndUnitsWhole(t *testing.T) {
	const text = "throughput -0.13%, raise --budget or --repeat 10 to 1.5 ms or 400 MiB (1.2 to 2.7) · done"
	for width := 14; width < len(text); width++ {
		joined := strings.Join(Wrap(text, width, width), "\n")
		for _, whole := range []string{"-0.13%,", "--budget", "--repeat 10", "1.5 ms", "400 MiB", "(1.2 to 2.7) ·"} {
			if !strings.Contains(joined, whole) {
				t.Errorf("at %d columns %q is broken:\n%s", width, whole, joined)
			}
		}
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([a-z1/_漢é()-]{1,30}| {1,3}| ms){0,20}`).Draw(t, "text")
		first, rest := rapid.IntRange(2, 40).Draw(t, "first"), rapid.IntRange(2, 40).Draw(t, "rest")
		lines := Wrap(text, first, rest)
		tooWide := func(line string) bool { return ansi.StringWidth(line) > rest }
		if ansi.StringWidth(lines[0]) > first || slices.ContainsFunc(lines[1:], tooWide) || tooWide(Elided(text, rest)) && rest > 4 {
			t.Fatalf("%q and %q are too wide", lines, Elided(text, rest))
		}
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q lost text", lines)
		}
	})
}

func TestAMessageKeepsItsPathAndWhatItQuotes(t *testing.T) {
	path := strings.Repeat("/folder", 10)
	if got, want := fitted("it failed in "+path+" again\n a   b\n ^", 30), "it failed in\n  "+path+"\n  again\n a   b\n ^"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesFitATerminalAndKeepTheirLinesElsewhere(t *testing.T) {
	const table = "NAME\tNOTE\nsocial/small/basic/expansion_1\tthe friends of one user, by their id\n"
	for width, want := range map[int]string{
		0:  "NAME                            NOTE\nsocial/small/basic/expansion_1  the friends of one user, by their id\n",
		64: "NAME                            NOTE\nsocial/small/basic/expansion_1  the friends of one user, by\n                                 their id\n",
		45: "NAME                            NOTE\nsocial/small/basic/expansion_1\n    the friends of one user, by their id\n",
	} {
		if got := aligned(table, width); got != want {
			t.Errorf("at %d columns got\n%swant\n%s", width, got, want)
		}
	}
}

func TestALongLineWithoutCellsFitsTheNarrowestTerminal(t *testing.T) {
	if got := aligned(strings.Repeat("word ", 8)+"\n", leastWidth); strings.Count(got, "word") != 8 || strings.Count(got, "\n") != 2 {
		t.Errorf("got %q", got)
	}
}
