package saving

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/results"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallRun() *results.Run {
	key := results.Key{Target: "server", Dataset: "d", Variant: "v", Group: "g", Query: "q", Mode: results.Isolated}
	m := &results.Measurement{Key: key, Status: results.Done, Repetitions: []results.Repetition{{Load: &results.Load{Throughput: 1}}}}
	m.Summarise()
	return &results.Run{ID: "run", Started: time.Now(), Finished: time.Now(), Measurements: []*results.Measurement{m}}
}

func TestARunReplacesOnlyItsOwnFinishedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	run := smallRun()
	check(t, results.Write("old/done.json", run))
	run.Interrupted = true
	check(t, results.Write("cut.json", run))
	check(t, report.Runs(run).Write(io.Discard, []report.Output{{Format: report.AsCSV, Path: "old.csv"}}))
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
		r, err := New(c.to, []results.Key{run.Measurements[0].Key})
		if err == nil {
			err = r.Check()
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

func TestBytesWrittenGrowLinearly(t *testing.T) {
	t.Chdir(t.TempDir())
	const measurements = 400
	padding := strings.Repeat("x", 10_000)
	key := results.Key{Target: "server", Dataset: "d", Variant: "v", Group: "g", Mode: results.Isolated}
	saver, err := New(Destinations{Result: "result.json", Mgbench: map[results.StorageMode]string{results.Transactional: "export.json"}}, []results.Key{key})
	if err != nil {
		t.Fatal(err)
	}
	defer saver.Close()
	run := &results.Run{ID: "run", Started: time.Now()}
	written, latest := map[string]int64{}, map[string]os.FileInfo{}
	for i := range measurements {
		key.Query = fmt.Sprint("q", i)
		m := &results.Measurement{Key: key, Status: results.Done, Reason: padding, Repetitions: []results.Repetition{{Load: &results.Load{Throughput: 1}}}}
		m.Summarise()
		run.Measurements = append(run.Measurements, m)
		if i == measurements-1 {
			run.Finished = time.Now()
		}
		if err := saver.Save(run); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{"result.json", "export.json"} {
			info, err := os.Stat(path)
			if err != nil {
				t.Fatal(err)
			}
			written[path] += info.Size()
			if before := latest[path]; before != nil && os.SameFile(before, info) {
				written[path] -= before.Size()
			}
			latest[path] = info
		}
	}
	// Replacing a file each time would write 200 times its size. The result is replaced for the first 64 MiB.
	written["result.json"] -= 64 << 20
	for path, most := range map[string]int64{"result.json": 3, "export.json": 20} {
		saved, err := results.Read(path)
		if err != nil || len(saved.Measurements) != measurements || written[path] > most*latest[path].Size() {
			t.Errorf("%s: %d bytes were written for %d (%v)", path, written[path], latest[path].Size(), err)
		}
	}
}
