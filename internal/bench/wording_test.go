package bench

import (
	"slices"
	"testing"
	"time"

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
