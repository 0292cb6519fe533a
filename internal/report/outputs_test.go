package report

import (
	"io"
	"os"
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

func TestARunReplacesOnlyItsOwnFinishedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	run := eventfulRun()
	check(t, results.Write("old/done.json", run))
	run.Interrupted = true
	check(t, results.Write("cut.json", run))
	check(t, Runs(run).Write(io.Discard, []Output{{AsCSV, "old.csv"}}))
	for _, name := range []string{"package.json", "ids.csv", "README.md", "node.prom"} {
		check(t, os.WriteFile(name, []byte("{\"name\": \"mine\"}\n"), 0o644))
	}
	export := func(path string) map[results.StorageMode]string {
		return map[results.StorageMode]string{results.Transactional: path}
	}
	for i, c := range []struct {
		to   Destinations
		want string
	}{
		{Destinations{Result: "old/done.json", Reports: []string{"old.csv"}, MetricsFile: os.DevNull}, ""},
		{Destinations{Result: "cut.json", Resumed: "cut.json"}, ""},
		{Destinations{Result: "cut.json"}, "add --resume cut.json"},
		{Destinations{Result: "package.json"}, "not a result of benchgraph"},
		{Destinations{Result: "old/done.json", Inputs: []string{"old"}}, "reads it"},
		{Destinations{Mgbench: export("old/done.json")}, "not a result in mgbench's form"},
		{Destinations{Reports: []string{"ids.csv"}}, "not a CSV report"},
		{Destinations{Reports: []string{"README.md"}}, "not a Markdown report"},
		{Destinations{MetricsFile: "node.prom"}, "not a metrics file"},
	} {
		r, err := NewRecorder(c.to, []results.Key{run.Measurements[0].Key})
		if err == nil {
			err = r.Check()
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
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
