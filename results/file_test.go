package results_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/benchgraph/benchgraph/results"
)

const golden = "testdata/version1.json"

func wantRun(t *testing.T, path string, want *results.Run) {
	t.Helper()
	got, err := results.Read(path)
	must(t, err)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(results.Run{}, "Path"), cmpopts.EquateApprox(1e-12, 0), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestRoundTrip(t *testing.T) {
	for _, run := range []*results.Run{goldenRun(), runOf()} {
		path := saved(t, run)
		wantRun(t, path, run)
		if !json.Valid([]byte(contentOf(t, path))) {
			t.Error("the file is not one JSON document")
		}
	}
}

func TestVersion1OpensForEver(t *testing.T) { wantRun(t, golden, goldenRun()) }

// The first release wrote this file on Memgraph 3.12, with two mixes, a fixed rate, a search for the highest
// rate, thresholds, a failure and a skipped query. Only the server's path was edited. It may never change.
const realRun = "testdata/version1-memgraph.json"

func TestARealRunOfVersion1LosesNothing(t *testing.T) {
	run, err := results.Read(realRun)
	must(t, err)
	var want, got any
	must(t, json.Unmarshal([]byte(contentOf(t, realRun)), &want))
	must(t, json.Unmarshal([]byte(contentOf(t, saved(t, run))), &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("read and written again (-want +got):\n%s", diff)
	}
	for _, m := range run.Measurements {
		stored := m.Metrics
		m.Summarise()
		if diff := cmp.Diff(stored, m.Metrics, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("%s from its repetitions (-stored +derived):\n%s", m.Name(), diff)
		}
	}
}

func TestTheDocumentedJQFilter(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	_, rest, _ := strings.Cut(contentOf(t, "../docs/results.md"), "$ jq -r '")
	filter, _, _ := strings.Cut(rest, "'")
	out, err := exec.CommandContext(t.Context(), "jq", "-r", filter, golden).Output()
	if err != nil || !strings.HasPrefix(string(out), "read\t3000\t0.005") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	text := contentOf(t, golden)
	var members map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(text), &members))
	sorted, err := json.MarshalIndent(members, "", "  ")
	must(t, err)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"sorted": string(sorted), "bom": "\ufeff" + text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "utf16": string(wide),
		"reversed":     fmt.Sprintf(`{"repetitions":%s,"samples":%s,"run":%s,"version":1,"format":%s}`, members["repetitions"], members["samples"], members["run"], members["format"]),
		"later-member": strings.Replace(text, `"samples"`, `"novel":{"a":[1]},"samples"`, 1),
		"later-field":  strings.Replace(text, `"tool"`, `"novel":[1],"tool"`, 1),
	} {
		wantRun(t, fileWith(t, t.TempDir(), name, content), goldenRun())
	}
}

func TestReadMetricsStopsBeforeRepetitions(t *testing.T) {
	head, _, _ := strings.Cut(contentOf(t, saved(t, goldenRun())), `"repetitions":[`)
	path := fileWith(t, t.TempDir(), "cut.json", head+`"repetitions":[ nonsense`)
	run, err := results.ReadMetrics(path)
	must(t, err)
	if m := run.Measurements[0]; len(m.Metrics[results.QPS].Values) != 2 || m.Repetitions != nil {
		t.Errorf("got %+v, want metrics and no repetitions", m)
	}
	_, err = results.Read(path)
	wantInputError(t, err, "cut.json:4: bad JSON")
}

func TestReadAllMeansStopsBeforeSamples(t *testing.T) {
	head, _, _ := strings.Cut(contentOf(t, saved(t, goldenRun())), `"samples":[`)
	runs, err := results.ReadAllMeans([]string{fileWith(t, t.TempDir(), "cut.json", head+`"samples":[ nonsense`)}, func(run *results.Run) results.Spread {
		return run.Measurements[0].Metrics[results.QPS]
	})
	must(t, err)
	if qps := runs[0]; qps.Mean != 3000 || qps.Values != nil {
		t.Errorf("got %+v, want a mean and no values", qps)
	}
}

func TestBadFiles(t *testing.T) {
	const ours = `{"format":"benchgraph-results","version":1,`
	text := contentOf(t, golden)
	for _, c := range []struct{ content, want string }{
		{strings.Replace(text, `"version":1`, `"version":2`, 1), "a newer benchgraph wrote this file: it has format version 2"},
		{`{"format":"benchgraph-results","version":2,"run":"of another shape"}`, "a newer benchgraph"},
		{`{"format":"benchgraph-results","run":{}}`, "no format version"},
		{`{"format":"benchgraph-results","version":1}`, "holds no run"},
		{`{"format":"benchgraph-results","version":1,"run":{"measurements":[null]},"repetitions":[[]]}`, "measurement 1 is null"},
		{`{"format":"benchgraph-results","version":1,"run":{"measurements":[{}]},"samples":[{}]}`, "1 measurements but repetitions for 0"},
		{`{"format":"benchgraph-results","version":1,"run":{"measurements":[{}]}}`, "1 measurements but samples for 0"},
		{strings.Replace(text, `"workers":4`, `"workers":"four"`, 1), "/run/measurements/0/workers"},
		{text[:500], "bad.json:2: the file is cut short"},
		{text + text, "keep one run in a file"},
		{"", "the file is empty"},
		{`{"name":"package"}`, "not a result file"},
		{"[1, 2]", "not a result file"},
		{`{"a":` + strings.Repeat("[", 100_000), "not a result file"},
		{ours + `"run":{"caveats":[` + strings.Repeat("{},", 40_000) + "{}]}}", "more than the limit of 40000 measurements, settings"},
		{ours + `"repetitions":[` + strings.Repeat(`[],null,`, 460_000), "more than the limit of 900000 objects"},
		{ours + `"novel":[` + strings.Repeat("0,", 3_100_000), "more than the limit of 3000000 values"},
		{ours + `"journal":true}` + "\n" + `{"run":{},"changes":[{"index":1,"measurement":{}}]}`, "bad.json:2: this line of the journal does not follow"},
		{ours + `"journal":true}` + "\n{\"run\":{}}\n{]\n{}", "bad.json:3: bad JSON"},
		{ours + `"samples":[` + strings.Repeat(" ", 17<<20), "one value or space is longer than the limit"},
		{ours + `"novel":` + strings.Repeat("[", 100_000), "exceeded max depth"},
		{`{"__run_configuration__":{},"d":[` + strings.Repeat("1234567890,", 1_100_000), "more than the limit of 1000000 values"},
		{`{"a":"` + strings.Repeat("a", 65<<20), "not a result file of benchgraph or mgbench: longer than the limit"},
		{`{"__run_configuration__":{},"d":{"v":{"g":{"q":{"without_fine_grained_authorization":{"count":3}}}}}}`, "d/v/g/q has no throughput"},
	} {
		_, err := results.Read(fileWith(t, t.TempDir(), "bad.json", c.content))
		wantInputError(t, err, c.want)
	}
	_, err := results.Read("testdata/absent.json")
	wantInputError(t, err, "absent.json")
}

func TestAMemoryLimitRaisesTheLimits(t *testing.T) {
	run := runOf()
	run.Caveats = make([]results.Caveat, 50_000)
	path := saved(t, run)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	_, err := results.Read(path)
	wantInputError(t, err, "GOMEMLIMIT")
	debug.SetMemoryLimit(2 << 30)
	_, err = results.Read(path)
	must(t, err)
}

func TestWriterFollowsAGrowingRun(t *testing.T) {
	t.Run("whole", func(t *testing.T) { followGrowingRun(t, results.NewWriter) })
	t.Run("journal", func(t *testing.T) { followGrowingRun(t, results.NewJournalWriter) })
}

func followGrowingRun(t *testing.T, newWriter func(path string) *results.Writer) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	path, run := filepath.Join(dir, "result.json"), runOf(measurement(key("a"), 1000))
	run.Finished = time.Time{}
	w := newWriter(path)
	must(t, w.Write(run))
	a := run.Measurements[0]
	a.Repetitions[0].Error = "the server died afterwards"
	a.Repetitions = append(a.Repetitions, repetition(2000))
	a.Summarise()
	run.Measurements = append(run.Measurements, measurement(key("b"), 3000))
	must(t, w.Write(run))
	wantRun(t, path, run)

	a.Caveats = append(a.Caveats, results.NewCaveat("late", "Only this has changed."))
	must(t, w.Write(run))
	wantRun(t, path, run)
	a.Caveats[len(a.Caveats)-1].Message, run.Finished = "It has changed in place.", run.Started
	must(t, w.Write(run))
	wantRun(t, path, run)

	// A write that fails leaves the last file whole, and nothing beside it.
	before := contentOf(t, path)
	zero := 0.0
	run.Measurements[1].Repetitions[0].WarmUpSeconds = 1 / zero
	if err := w.Write(run); err == nil || contentOf(t, path) != before {
		t.Errorf("a failed write returned %v or changed the file", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
	if err := results.Write(dir, runOf()); err == nil || !strings.Contains(err.Error(), "is a directory") {
		t.Errorf("writing over a directory: %v", err)
	}
}

func TestReadAll(t *testing.T) {
	dir := t.TempDir()
	first, second, partial := runOf(measurement(key("a"), 1000, 1100)), runOf(measurement(key("a"), 1200)), runOf(measurement(key("a"), 1000))
	second.ID = "run-2"
	must(t, results.Write(filepath.Join(dir, "0-copy-while-running.json"), partial))
	must(t, results.Write(filepath.Join(dir, "1.json"), first))
	must(t, results.Write(filepath.Join(dir, "artifact", "2.JSON"), second))
	must(t, results.WriteMgbench(filepath.Join(dir, "export.json"), first, "memgraph", ""))
	fileWith(t, dir, "older-export.json", strings.NewReplacer(`,"benchgraph_run":"run-1"`, "", "linux-", "linux (debian 12)-", "memgraph", "neo4j").Replace(contentOf(t, filepath.Join(dir, "export.json"))))
	fileWith(t, dir, "mgbench.json", contentOf(t, realMgbench))
	fileWith(t, dir, "mgbench-copy.json", contentOf(t, realMgbench)+"\n")
	for name, content := range map[string]string{
		"package.json": `{"version":"1.0","format":7}`, "list.json": "[]", "lines.json": "{}\n{}\n", "empty.json": "",
		"notes.txt": "hello", ".git/broken.json": `{"format":"benchgraph-results"`,
	} {
		fileWith(t, dir, name, content)
	}
	runs, err := results.ReadAll(dir, filepath.Join(dir, "1.json"))
	must(t, err)
	var names []string
	for _, run := range runs {
		names = append(names, filepath.Base(run.Path))
	}
	if diff := cmp.Diff([]string{"1.json", "2.JSON", "mgbench-copy.json"}, names); diff != "" {
		t.Error(diff)
	}

	for _, damaged := range []string{contentOf(t, golden)[:300], contentOf(t, realMgbench)[:400], contentOf(t, realMgbench)[:60]} {
		fileWith(t, dir, "damaged.json", damaged)
		_, err = results.ReadAllMetrics(dir)
		wantInputError(t, err, "damaged.json")
	}
	_, err = results.ReadAll(t.TempDir())
	wantInputError(t, err, "holds no result file")
}

func FuzzRead(f *testing.F) {
	f.Add(contentOf(f, golden))
	f.Add(contentOf(f, realMgbench))
	f.Add(`{"format":"benchgraph-results","version":1,"journal":true}{"run":{},"changes":[{"index":0,"measurement":{},"repetitions":[{}]},{"index":0}]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		run, err := results.Read(fileWith(t, dir, "fuzz.json", content))
		if err != nil {
			wantInputError(t, err, "fuzz.json")
			return
		}
		for _, m := range run.Measurements {
			if m.ID() == "" {
				t.Errorf("%s has no id", m.Name())
			}
		}
	})
}
