package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/results"
)

func TestARoundSaysWhatIsLeftToDecide(t *testing.T) {
	for want, got := range map[string]string{
		"After round 3: 2 measurements undecided, with 43s of the budget left": describeRound(3, 2, 43200*time.Millisecond),
		"After round 4: all decided, with 0s of the budget left":               describeRound(4, 0, -time.Second),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyThoseWhoAskAreToldOfASkippedAuthorizationPass(t *testing.T) {
	for _, asked := range []bool{false, true} {
		f := newFake(results.Native)
		b := f.benchmark(t, "main/find")
		b.Method.Authorization = true
		b.Method.AuthorizationAsked = asked
		caveats := measured(t, f.options(t), b).Caveats
		if told := slices.ContainsFunc(caveats, func(c results.Caveat) bool { return c.Code == "no-authorization" }); told != asked {
			t.Errorf("asked: %v, and got %v", asked, caveats)
		}
	}
}

// notes keeps what a run says of its progress.
type notes struct {
	progress.Discard
	lines []string
}

func (n *notes) Note(format string, args ...any) {
	n.lines = append(n.lines, fmt.Sprintf(format, args...))
}

func TestASweepNamesItsWorkersAndAShortWindowItsOwnSetting(t *testing.T) {
	f := newFake(results.Native)
	one, two := f.benchmark(t, "main/find"), f.benchmark(t, "main/find")
	one.Method.Load.Workers = 1
	two.Method.Load.Workers = 2
	said := &notes{}
	options := f.options(t)
	options.Progress = said
	measured(t, options, one, two)
	if text := strings.Join(said.lines, "\n"); !strings.Contains(text, "find workers=1: ") || !strings.Contains(text, "find workers=2: ") {
		t.Error(text)
	}
	timed := newMeasurement(casesOf(t, one)[0], "")
	timed.Method.Load.Duration = time.Second / 10
	if caveats := loadCaveats(timed, &results.Load{Seconds: 0.1}, 0); len(caveats) == 0 || !strings.HasSuffix(caveats[len(caveats)-1].Message, "Raise --duration.") {
		t.Errorf("got %v", caveats)
	}
}
