package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

func written(t *testing.T, s Subject, format Format) string {
	t.Helper()
	return rendered(t, func(w io.Writer) error { return s.Write(w, []Output{{Format: format}}) })
}

// records returns the rows of a CSV by their headings.
func records(t *testing.T, text string) []map[string]string {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	check(t, err)
	return mapped(lines[1:], func(line []string) map[string]string {
		record := map[string]string{}
		for i, heading := range lines[0] {
			record[heading] = line[i]
		}
		return record
	})
}

func wantFields(t *testing.T, record, want map[string]string) {
	t.Helper()
	for heading, value := range want {
		if got, present := record[heading]; !present || got != value {
			t.Errorf("%s is %q, want %q", heading, got, value)
		}
	}
}

func TestCSVMergesRuns(t *testing.T) {
	first := exactMaker()
	first.mix(1000, "read", "write")
	second := newMaker(2)
	second.end("broken", results.Failed, "syntax error")
	rows := records(t, written(t, Runs(first.run, second.run), AsCSV))
	if len(rows) != 4 {
		t.Fatalf("%d rows", len(rows))
	}
	wantFields(t, rows[0], map[string]string{
		"run": "run-1", "version": "3.1.0", "mix": "5000 30 40 10 20", "query in mix": "", "successes": "30000",
		"throughput (queries/s)": "1000", "throughput deviation (queries/s)": "0", "p99 (ms)": "14", "peak RAM (MiB)": "400", "start-up time (s)": "0.4",
	})
	wantFields(t, rows[1], map[string]string{"query in mix": "read", "throughput (queries/s)": "500", "peak RAM (MiB)": ""})
	wantFields(t, rows[3], map[string]string{"run": "run-2", "status": "failed", "reason": "syntax error", "throughput (queries/s)": "", "failures": ""})
}

func TestCSVOfAComparison(t *testing.T) {
	rows := records(t, written(t, Comparison(regression(t)), AsCSV))
	failing := filtered(rows, func(r map[string]string) bool { return r["fails gate"] == "true" && r["metric"] == "qps" })
	if len(failing) != 2 {
		t.Fatalf("failing throughputs: %v", failing)
	}
	wantFields(t, failing[0], map[string]string{"query": "query_1", "verdict": "slower", "unit": "queries/s", "base runs": "8"})
	wantFields(t, failing[1], map[string]string{"query": "query_7", "state": "vanished", "head": ""})
	if change, err := strconv.ParseFloat(failing[0]["change (%)"], 64); err != nil || math.Abs(change+10) > 1 {
		t.Errorf("a change of -10%% is written as %q", failing[0]["change (%)"])
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	run := hostileRun(1)
	for _, name := range []string{"+1", "-1", "@SUM(1)", "\t=1", " =1", "a;=1"} {
		run.Measurements = append(run.Measurements, &results.Measurement{Key: results.Key{Query: name}})
	}
	for _, record := range records(t, written(t, Runs(run), AsCSV)) {
		for heading, value := range record {
			for cell := range strings.SplitSeq(value, ";") {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Errorf("%s could be run as a formula: %q", heading, value)
				}
			}
		}
	}
}

func junitOutcomes(t *testing.T, text string) (junitSuite, map[string]string) {
	t.Helper()
	var parsed junitReport
	check(t, xml.Unmarshal([]byte(text), &parsed))
	outcomes := map[string]string{}
	for _, c := range parsed.Suites[0].Cases {
		name := strings.TrimPrefix(strings.Fields(c.Name)[0], "social/small/basic/")
		for kind, o := range map[string]*junitOutcome{"failure": c.Failure, "error": c.Error, "skipped": c.Skipped} {
			if o != nil {
				outcomes[name] += kind + ": " + o.Message
			}
		}
	}
	return parsed.Suites[0], outcomes
}

func TestJUnitOfARun(t *testing.T) {
	run := eventfulRun()
	run.Interrupted = true
	suite, outcomes := junitOutcomes(t, written(t, Runs(run), AsJUnit))
	if got := []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped}; !slices.Equal(got, []int{10, 1, 2, 2}) {
		t.Errorf("tests, failures, errors and skipped are %v", got)
	}
	if diff := cmp.Diff(map[string]string{
		"neighbours_2_with_data_and_filter": "failure: qps>100 (throughput is 8.00/s)",
		"aggregate":                         "error: the server died; its log ends:",
		"vector_search":                     "skipped: needs Memgraph 3.2",
		"text_search":                       "skipped: needs Memgraph 3.2",
		"the":                               "error: The run did not finish.",
	}, outcomes); diff != "" {
		t.Error(diff)
	}
	wantLines(t, suite.Cases[1].Output, `^throughput: 2\d,\d+/s ±`, `^caveat: Throughput drifted`)

	suite, _ = junitOutcomes(t, written(t, Runs(hostileRun(1)), AsJUnit))
	if !strings.Contains(suite.Cases[0].Name, plain(hostile)) {
		t.Errorf("a hostile name came back as %q", suite.Cases[0].Name)
	}
}

func TestJUnitFailsExactlyWhatFailsTheGate(t *testing.T) {
	suite, outcomes := junitOutcomes(t, written(t, Comparison(regression(t)), AsJUnit))
	if suite.Failures != 2 || !strings.HasPrefix(outcomes["query_1"], "failure: throughput") || !strings.HasPrefix(outcomes["query_7"], "failure: vanished") || outcomes["query_2"] != "" {
		t.Errorf("%d failures: %v", suite.Failures, outcomes)
	}
}

func TestJUnitDoesNotPassWithoutEvidence(t *testing.T) {
	m := newMaker(1)
	m.end("q", results.Skipped, "it has no text")
	m.run.Finished = m.run.Started.Add(time.Second)
	if _, outcomes := junitOutcomes(t, written(t, Runs(m.run), AsJUnit)); outcomes["the"] != "error: Nothing was measured." {
		t.Error(outcomes)
	}
	c := compared(t, suiteRun(1, 2, 10, usual), suiteRun(2, 2, 10, usual))
	c.BrokeOff = true
	if _, outcomes := junitOutcomes(t, written(t, Comparison(c), AsJUnit)); outcomes["the"] != "error: The duel did not finish." {
		t.Error(outcomes)
	}
	wantLines(t, written(t, Comparison(c), AsText), `^Unfinished: `)
}

func TestBenchstatsReaderTakesEveryRepetition(t *testing.T) {
	for _, run := range []*results.Run{eventfulRun(), sweptRun(), hostileRun(1)} {
		var want, got []float64
		done := filtered(run.Measurements, func(m *results.Measurement) bool { return m.Status == results.Done })
		for _, m := range done {
			want = append(want, m.Metrics[results.QPS].Values...)
		}
		names := map[string]bool{}
		reader := benchfmt.NewReader(strings.NewReader(written(t, Runs(run), AsGoBench)), "report")
		for reader.Scan() {
			switch record := reader.Result().(type) {
			case *benchfmt.SyntaxError:
				t.Error(record)
			case *benchfmt.Result:
				qps, _ := record.Value("queries/s")
				got, names[record.Name.String()] = append(got, qps), true
				if mean, _ := record.Value("sec/op"); mean <= 0 || record.GetConfig("goarch") != "amd64" {
					t.Errorf("%s lacks its mean latency or its configuration", record.Name)
				}
			}
		}
		check(t, reader.Err())
		if !slices.Equal(got, want) || len(names) != len(done) {
			t.Errorf("read %d names with %v, want %d with %v", len(names), got, len(done), want)
		}
		if better := reader.Units().GetBetter("queries/s"); better != 1 {
			t.Errorf("higher throughput is not marked as better: %d", better)
		}
	}
}

func TestOutputs(t *testing.T) {
	for _, c := range []struct {
		format string
		paths  []string
		want   []Output
	}{
		{"", nil, []Output{{AsText, ""}}},
		{"MD", nil, []Output{{AsMarkdown, ""}}},
		{"", []string{"a.HTML", "-", "b.xml"}, []Output{{AsHTML, "a.HTML"}, {AsText, ""}, {AsJUnit, "b.xml"}}},
		{"gobench", []string{"old.txt"}, []Output{{AsGoBench, "old.txt"}}},
		{"markdown", []string{"summary", "a.html"}, []Output{{AsMarkdown, "summary"}, {AsHTML, "a.html"}}},
		{"pdf", nil, nil},
		{"", []string{"summary"}, nil},
		{"html", []string{"result.json"}, nil},
	} {
		got, err := Outputs(c.format, c.paths)
		if !slices.Equal(got, c.want) || (c.want == nil) != (fault.ExitCode(err) == fault.ExitInput) {
			t.Errorf("Outputs(%q, %q) = %v, %v", c.format, c.paths, got, err)
		}
	}
}

func TestNothingIsWrittenIfAFormatDoesNotFit(t *testing.T) {
	var stdout bytes.Buffer
	err := Comparison(regression(t)).Write(&stdout, []Output{{Format: AsText}, {Format: AsGoBench}})
	if fault.ExitCode(err) != fault.ExitInput || stdout.Len() > 0 {
		t.Errorf("got %v after %d bytes", err, stdout.Len())
	}
}

func TestWritingKeepsTheOldFileAndALink(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "new", "page"), filepath.Join(t.TempDir(), "link")
	writing := func(text string, err error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, _ = io.WriteString(w, text)
			return err
		}
	}
	check(t, Output{Path: path}.write(nil, writing("first", nil)))
	check(t, os.Symlink(path, link))
	check(t, Output{Path: link}.write(nil, writing("second", nil)))
	if (Output{Path: path}).write(nil, writing("half", io.ErrUnexpectedEOF)) == nil {
		t.Error("a failed rendering was not reported")
	}
	if content, err := os.ReadFile(path); err != nil || string(content) != "second" {
		t.Errorf("the file holds %q, %v", content, err)
	}
}

func TestCommandSurvivesTheShell(t *testing.T) {
	args := []string{"social/*/*", "p99<5ms", "it's", "$HOME `id`", "", "a=b"}
	out, err := exec.Command("sh", "-c", `printf '%s\n' `+shellCommand(args)).Output()
	check(t, err)
	if got := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n"); !slices.Equal(got, args) {
		t.Errorf("the shell saw %q", got)
	}
}

// The target is a page of 1,000 measurements in under a second.
func BenchmarkHTML(b *testing.B) {
	m := newMaker(1)
	m.repetitions, m.seconds = 5, 10
	for i := range 1000 {
		m.measure("query_"+strconv.Itoa(i), 1000)
	}
	for name, subject := range map[string]Subject{
		"run":        Runs(m.run),
		"comparison": Comparison(compared(b, suiteRun(1, 1000, 10, usual), suiteRun(2, 1000, 10, usual))),
		"history":    History(nightly(b, 1000, 100)),
	} {
		b.Run(name, func(b *testing.B) {
			var page bytes.Buffer
			for b.Loop() {
				page.Reset()
				check(b, subject.Write(&page, []Output{{Format: AsHTML}}))
			}
			b.ReportMetric(float64(page.Len())/1e6, "MB/page")
		})
	}
}
