package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// commits has 24 runs within a minute, each of its own commit and build. From the ninth, two of three queries are slower.
func commits(t testing.TB, edit func(i int, run *results.Run)) *compare.History {
	var runs []*results.Run
	for i := range 24 {
		run := suiteRun(uint64(i), 3, 2, func(query int) float64 {
			if query > 0 && i >= 8 {
				return 1 - 0.2*float64(query)
			}
			return 1
		})
		run.Started = time.Date(2026, 3, 1, 11, 31, i, 0, time.UTC)
		run.Git.Commit = fmt.Sprintf("c0ffee%04d%030d", i, 0)
		run.Targets[0].Build = fmt.Sprintf("sha256:%02d%062d", i, 0)
		edit(i, run)
		runs = append(runs, run)
	}
	h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
	check(t, err)
	return h
}

func asMade(int, *results.Run) {}

func TestAHistoryNamesItsCause(t *testing.T) {
	from := func(first int, metric results.Metric, factor float64, queries ...int) func(int, *results.Run) {
		return func(i int, run *results.Run) {
			for _, query := range queries {
				if i >= first {
					scale(run.Measurements[query], metric, factor)
				}
			}
		}
	}
	for want, edit := range map[string]func(int, *results.Run){
		`^Commit c0ffee0008 made 2 queries slower\n`:                  asMade,
		`^A change in c0ffee0007\.\.c0ffee0008 made 2 queries slower`: func(i int, run *results.Run) { run.Git.Depth = 1 + 3*i },
		`^A change in c0ffee0007\.\.c0ffee0008 made`:                  func(i int, run *results.Run) { run.Git.Branch = fmt.Sprint(i < 8) },
		`^A change before run run-8 made 2 queries slower`:            func(_ int, run *results.Run) { run.Git = results.Git{} },
		`^Commit c0ffee0016 made 1 query use more RAM\n`:              from(16, results.PeakRAM, 2, 0),
		`slower\n.* Commit c0ffee0016 made 1 query faster\.$`:         from(16, results.QPS, 2, 0),
		`made 2 queries slower and start-up slower\n`:                 from(8, results.Startup, 2, 0, 1, 2),
		`slower, which has since been undone\n`: func(i int, run *results.Run) {
			if i >= 16 {
				run.Measurements = suiteRun(uint64(i), 3, 2, usual).Measurements
			}
		},
	} {
		v := OfHistory(commits(t, edit)).verdict
		wantLines(t, v.headline+"\n"+v.detail, want)
	}
}

func TestAHistoryOpensWithAFailureOfItsLatestResult(t *testing.T) {
	v := historyVerdict(commits(t, func(i int, run *results.Run) {
		if i == 23 {
			run.Measurements[0].Status, run.Measurements[0].Reason = results.Failed, "it crashed"
		}
	}))
	if v.tone != bad || !strings.Contains(v.headline, "failed") || !strings.Contains(v.detail, "query_0: it crashed. ") {
		t.Errorf("%+v", v)
	}
}

func TestAHistoryThatCouldFindNothingSaysSo(t *testing.T) {
	if v := OfHistory(nightly(t, 4, 1)).verdict; v.tone != warning || !strings.HasPrefix(v.detail, "A change point needs at least") {
		t.Errorf("%+v", v)
	}
}

func TestRunsOfOneMinuteAreToldApart(t *testing.T) {
	d := OfHistory(commits(t, func(_ int, run *results.Run) { run.Git = results.Git{} }))
	wantLines(t, rendered(t, d.Text), `^run run-7 to run run-8 .* sha256:070000000000… → sha256:080000000000…\n  query_2 +throughput `)
	if !strings.HasPrefix(d.timelines[0][8], "#9 (run-8, ") {
		t.Errorf("the axis has %q", d.timelines[0][8])
	}
}
