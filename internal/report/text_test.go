package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// documents has one of each kind.
func documents(t testing.TB) map[string]*Document {
	return map[string]*Document{
		"run":        OfRun(eventfulRun()),
		"sweep":      OfRun(sweptRun()),
		"hostile":    OfRun(hostileRun(1)),
		"scenario":   OfRun(scenarioRun(newMaker(1), hostile, 100)),
		"empty":      OfRun(&results.Run{}),
		"comparison": OfComparison(regression(t)),
		"vendors":    OfVendors(vendorView(t)),
		"history":    OfHistory(nightly(t, 30, 3)),
		"long":       OfHistory(nightly(t, 80, 2)),
		"several":    Runs(eventfulRun(), hostileRun(1)).document(),

		"hostile comparison": OfComparison(compared(t, hostileRun(1), hostileRun(2))),
	}
}

// wantLines fails unless each pattern matches within one line.
func wantLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no line matches %s in:\n%s", pattern, text)
		}
	}
}

func exactMaker() *maker {
	m := newMaker(1)
	m.noise = 0
	return m
}

func TestRunShowsItsFigures(t *testing.T) {
	m := exactMaker()
	m.repetitions = 0
	made := m.measure("expansion_1", 0)
	for _, qps := range []float64{900, 1000, 1100} {
		r := m.repetition(made.Key, 1000)
		r.Load.Throughput, r.Load.Failures, r.Load.Retries = qps, 1, 2
		made.Repetitions = append(made.Repetitions, r)
	}
	made.Summarise()
	wantLines(t, rendered(t, OfRun(m.run).Text),
		`^memgraph 3.1.0 · social/small/basic · 4 workers · steady warm-up · 3 repetitions`,
		`^measurement +queries +QPS +p50 +p95 +p99 +max +failed +retries +peak RAM$`,
		`^expansion_1 +30,000 +1,000 ±10% +3.20 ms +8.00 ms +14.0 ms +\S+ ms +3 +6 +400 MiB$`,
		`^social/small +10,000 +121,716 `,
		`^1,000 queries a second, p99 14.0 ms$`,
		`^30,000 queries succeeded and 3 failed, with 6 retries.$`)
}

func TestRunShowsTheStartSkew(t *testing.T) {
	m := exactMaker()
	pods, launched := m.measure("pods", 1000), m.measure("launched", 1000)
	m.measure("local", 1000)
	pods.Settings.Replicas, launched.Settings.Replicas = 3, 2
	pods.Repetitions[0].Load.StartSkew, pods.Repetitions[0].Load.StartSkewError = 0.002, 0.0005
	pods.Repetitions[1].Load.StartSkew, launched.Repetitions[0].Load.StartSkew = 0.012, 0.25
	_, section, _ := strings.Cut(rendered(t, OfRun(m.run).Text), "Distributed load")
	wantLines(t, section, `^pods +3 +12.0 ms +500 µs$`, `^launched +2 +250 ms +unknown$`)
	if strings.Contains(section, "local") {
		t.Errorf("a measurement of one client has a skew:\n%s", section)
	}
}

func TestMixHasARowForEachQuery(t *testing.T) {
	m := exactMaker()
	m.mix(1000, "read", "write")
	wantLines(t, rendered(t, OfRun(m.run).Text),
		`5,000 queries: 30% write, 40% read, 10% update, 20% analytical · `, `^realistic mix +30,000 +1,000 ±0% +3.20 ms `,
		`^  read +15,000 +500 ±0% +1.60 ms `,
		`^  write +7,500 +250 ±0% +3.20 ms `)
}

func TestRunShowsWhatWentWrong(t *testing.T) {
	wantLines(t, rendered(t, OfRun(eventfulRun()).Text),
		`^single_vertex_write .* 12 +unknown$`,
		`^neighbours_2_with_data_and_filter +[\d.]+ \S+ +\d+ ms +– `,
		`A dash means too few samples`,
		`^aggregate +failed$`,
		`failed: aggregate: the server died; its log ends:\n +\| out of memory$`,
		`skipped: needs Memgraph 3.2\n +in vector_search, text_search$`,
		`failed: neighbours_2_with_data_and_filter: qps>100 \(throughput is 8.00/s\)`,
		`^expansion_3 · 5000/s +5000/s .* no: server too slow$`,
		`^pattern_short · search +6,000 +highest rate with p99<5ms$`,
		`^  step 4 +8,000 +7,600 .* missed: p99 was`,
		`^1 of 9 measurements failed, and 1 of 2 checks failed$`)
}

func TestLeftOutRepetitionCountsItsFailuresButNotItsSpeed(t *testing.T) {
	m := exactMaker()
	made := m.mix(1000, "read", "write")
	broken := &made.Repetitions[2]
	broken.Error, broken.Load.Throughput, broken.Load.Seconds, broken.Load.Failures = "the connection broke", 1, 1e6, 7
	broken.Load.Errors = []results.ErrorGroup{{Code: "Io", Count: 7, Sample: "reset by peer"}}
	made.Summarise()
	wantLines(t, rendered(t, OfRun(m.run).Text),
		`^realistic.* 1,000 ±0% .* 7 +0 +400 MiB$`, `^  read .* 500 ±0% `, `A repetition was left out: the connection broke`, `7 × Io: reset by peer`)
}

func TestRunWithOnlyFailures(t *testing.T) {
	m := newMaker(1)
	m.end("broken", results.Failed, "syntax error")
	m.run.Interrupted = true
	wantLines(t, rendered(t, OfRun(m.run).Text), `^broken +failed$`, `failed: syntax error`, `^1 of 1 measurement failed$`, `interrupted`)
}

func TestCaveatsAreSaidOnce(t *testing.T) {
	m := newMaker(1)
	m.repetitions = 1
	for i := range 20 {
		m.measure(fmt.Sprint("q", i), 100).Caveats = []results.Caveat{
			results.NewCaveat("client", "The client was the limit."),
			results.NewCaveat("short", "The window lasted only %s.", results.Seconds.Format(0.1*float64(i+1))),
		}
	}
	for _, made := range m.run.Measurements[10:] {
		made.Caveats = append(made.Caveats, results.NewCaveat("empty", "No row came back."))
	}
	m.run.Measurements[5].Caveats = append(m.run.Measurements[5].Caveats, results.NewCaveat("short", "Something else is short."))
	text := rendered(t, OfRun(m.run).Text)
	for _, once := range []string{"The client was the limit", "The window lasted", "Something else is short"} {
		if n := strings.Count(text, once); n != 1 {
			t.Errorf("%q appears %d times in:\n%s", once, n, text)
		}
	}
	wantLines(t, text, `limit.\n +in every measurement$`, `in q0; likewise in all the others$`, `in q10, q11, q12 and 7 more$`, `q5: Something else`)
	wantLines(t, rendered(t, OfRun(m.run).HTML), `The window lasted only 2.00 s`)
}

func TestComparisonText(t *testing.T) {
	d := OfComparison(regression(t))
	text := rendered(t, d.Text)
	wantLines(t, text,
		`^version +3.1.0 +3.2.0$`,
		`^query_1 +throughput +5,\d+ +5,\d+ +-(9|10)\.\d% +-\S+% to -\S+% +slower$`,
		`^query_2 +CPU per query .* lower$`,
		`^query_0 .* no change$`,
		`vanished: query_7`,
		`^Regression: `)
	if strings.Index(text, "What differs") > strings.Index(text, "query_1") {
		t.Error("the differences do not come before the figures")
	}
	wantLines(t, rendered(t, d.Details), `^query_0\n  throughput .*% to .*% +no change$`, `^  peak RAM .*% to .*% +no change$`, `benchgraph run 'social/small/\*/\*' --repeat 3$`)
	wantLines(t, rendered(t, OfComparison(compared(t, suiteRun(1, 2, 1, usual), suiteRun(2, 2, 1, usual))).Text), `^query_0 .*% +undecided$`)
	wantLines(t, rendered(t, OfComparison(compared(t, suiteRun(1, 4, 2, usual), suiteRun(2, 4, 2, usual))).Text), `undecided \(needs \d+ runs\)$`)
}

func TestAStartingRateIsNotShownAsTheRate(t *testing.T) {
	searched := func() *results.Run {
		m := newMaker(1)
		search := m.capacity("lookup")
		search.Rate.QPS, search.Capacity.Steps[3].Reason = 500, "missed p99<5ms"
		return m.run
	}
	history, err := compare.NewHistory([]*results.Run{searched()}, compare.DefaultHistoryOptions())
	check(t, err)
	for _, d := range []*Document{OfRun(searched()), OfComparison(compared(t, searched(), searched())), OfHistory(history)} {
		if !slices.Contains(d.context, "search from 500/s") || slices.Contains(d.context, "500/s") {
			t.Errorf("%s: %q", d.title, d.context)
		}
	}
	wantLines(t, rendered(t, OfRun(searched()).Text), `step 4 .* missed: p99<5ms$`)
}

func TestARiseFromNothingHasNoPercentage(t *testing.T) {
	var runs []*results.Run
	for night := range 20 {
		run := suiteRun(uint64(night), 1, 1, usual)
		run.Measurements[0].Metrics[results.ErrorRate] = results.Spread{Mean: float64(night/10) / 20}
		runs = append(runs, run)
	}
	h, err := compare.NewHistory(runs, compare.HistoryOptions{Metrics: []results.Metric{results.ErrorRate}})
	check(t, err)
	wantLines(t, rendered(t, OfHistory(h).Text), `^  query_0 +errors +0% +5% +higher$`)
}

func TestAnOutlierThatTheGateForgaveIsNoted(t *testing.T) {
	head := suiteRun(2, 1, 10, usual)
	head.Measurements[0].Metrics[results.QPS].Values[3] /= 2
	wantLines(t, rendered(t, OfComparison(compared(t, suiteRun(1, 1, 10, usual), head)).Text), `throughput: 1 outlier of the head pulled in`, `^No query is more than`)
}

func TestMoreRAMIsNotCalledSlower(t *testing.T) {
	head := suiteRun(2, 3, 8, usual)
	for _, r := range head.Measurements[1].Repetitions {
		r.Usage.PeakRAM *= 2
	}
	head.Measurements[1].Summarise()
	wantLines(t, rendered(t, OfComparison(compared(t, suiteRun(1, 3, 8, usual), head)).Text), `^query_1 +peak RAM .* higher$`, `^query_1 .* RAM higher$`)
}

func TestVendorAndHistoryText(t *testing.T) {
	wantLines(t, rendered(t, OfVendors(vendorView(t)).Text),
		`^expansion_1 · 8 workers +fastest: memgraph$`, `^  neo4j +\d\.\d+ times slower \(\d\.\d+ to \d\.\d+\) +\d,\d+ `,
		`^memgraph is 1\.[56]\d times as fast as neo4j at reads$`)
	h := nightly(t, 30, 3)
	runs := h.Machines[0].Runs
	wantLines(t, rendered(t, OfHistory(h).Text),
		"^"+runs[14].Git.Commit[:10]+`\.\.`+runs[15].Git.Commit[:10], `^  query_1 +throughput .* -(19|20)\.\d% .* slower$`)
	wantLines(t, rendered(t, OfHistory(nightly(t, 4, 1)).Text), `^query_0 +4 `, `^No change point`)
}

func checkTerminalSafe(t interface{ Errorf(string, ...any) }, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if width := ansi.StringWidth(line); width > textWidth {
			t.Errorf("%d columns: %s", width, line)
		}
		if strings.ContainsAny(line, "\x00\a\b\t\r\x1b\x7f\u009b\u202e\u2028") {
			t.Errorf("a control character in %q", line)
		}
	}
}

func TestTextFitsAndIsHarmless(t *testing.T) {
	for name, d := range documents(t) {
		t.Run(name, func(t *testing.T) { checkTerminalSafe(t, rendered(t, d.Text)) })
	}
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab_-/ 世\n\r\t\x1b\u009b\u202e[1m")), 0, 130, -1)
		m := newMaker(1)
		m.repetitions, m.seconds = 2, 1
		made := m.mix(rapid.Float64Range(1, 5e6).Draw(rt, "qps"), text.Draw(rt, "part"), "b")
		made.Repetitions[0].Load.Failures = rapid.Int64Range(0, 1e7).Draw(rt, "failures")
		made.Repetitions[0].Load.Retries = rapid.Int64Range(0, 1e7).Draw(rt, "retries")
		m.end(text.Draw(rt, "name"), results.Failed, text.Draw(rt, "reason"))
		checkTerminalSafe(rt, rendered(t, OfRun(m.run).Text))
	})
}

func TestColour(t *testing.T) {
	const red = "\x1b[31m"
	d := OfRun(eventfulRun())
	for _, name := range []string{"NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "TMUX"} {
		t.Setenv(name, "")
	}
	t.Setenv("TERM", "xterm-256color")
	piped := rendered(t, d.Text)
	if strings.Contains(piped, "\x1b") {
		t.Error("escape sequences were written to a pipe")
	}
	t.Setenv("TTY_FORCE", "1")
	if coloured := rendered(t, d.Text); !strings.Contains(coloured, red) || ansi.Strip(coloured) != piped {
		t.Errorf("a terminal should get the same text with colour:\n%q", coloured)
	}
	t.Setenv("NO_COLOR", "please")
	if strings.Contains(rendered(t, d.Text), red) {
		t.Error("NO_COLOR was not honoured")
	}
}

func TestReportsKeepTheMachineToThemselves(t *testing.T) {
	for name, d := range documents(t) {
		for _, text := range []string{rendered(t, d.Markdown), rendered(t, d.HTML)} {
			if strings.Contains(text, "secret-host") || strings.Contains(text, "/home/somebody") {
				t.Errorf("the %s report names the host or the server's path", name)
			}
		}
	}
}
