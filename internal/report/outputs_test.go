package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func TestAReportIsKnownAsItsOwnKindOnly(t *testing.T) {
	failed := newMaker(1)
	failed.end("q", results.Failed, "no server")
	for _, s := range []Subject{
		Runs(eventfulRun()), Runs(failed.run), Runs(hostileRun(1)), Runs(eventfulRun(), sweptRun()),
		Comparison(regression(t)), Vendors(vendorView(t)), History(nightly(t, 12, 2)), History(nightly(t, 1, 1)),
	} {
		for format, own := range kinds() {
			var text strings.Builder
			if s.Write(&text, []Output{{Format: format}}) != nil {
				continue // the subject has no such report
			}
			for _, kind := range kinds() {
				if got := regexp.MustCompile(kind.Pattern).MatchString(text.String()); got != (kind == own) {
					t.Errorf("the %s report of %s is %s: %t", format, s.kind, kind.Name, got)
				}
			}
		}
	}
}

func TestEveryReportShowsTheRangeOfASearch(t *testing.T) {
	m := newMaker(1)
	m.capacity("q").Capacity.UpTo = 987654
	for format := range kinds() {
		if text := written(t, Runs(m.run), format); !regexp.MustCompile(`987,?654`).MatchString(text) {
			t.Errorf("the %s report lacks the top of the range", format)
		}
	}
}
