package report

import (
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// threeVendors has two servers that are alike and a third that is 29 times slower, each on one query and within a mix.
func threeVendors() *results.Run {
	run := &results.Run{ID: "run", Command: []string{"benchgraph", "run", "--vendor-name=a,b,c"}}
	for vendor, slowness := range []float64{1, 1.01, 29} {
		name := string(rune('a' + vendor))
		run.Targets = append(run.Targets, results.Target{Name: name, Title: strings.ToUpper(name), Info: results.Info{Vendor: name, Version: "1.0"}})
		key := results.Key{Target: name, Dataset: "shop", Variant: "small", Group: "main", Workers: 1, Mode: results.Realistic, Mix: []int{100, 0, 100, 0, 0}}
		m := &results.Measurement{Key: key, Status: results.Done, Count: 100, Answers: []results.AnswerCheck{
			{Query: "find", Class: "read", Agreement: results.SameAnswers},
			{Query: "sum", Class: "analytical", Agreement: results.AnswersDiffer, Detail: "a and b against c"},
		}}
		for _, noise := range []float64{0.98, 1, 1.02} {
			tally := results.Tally{Successes: 50}
			tally.Latency.Count, tally.Latency.Mean, tally.Latency.Max = 50, 0.001*slowness*noise, 1
			m.Repetitions = append(m.Repetitions, results.Repetition{Load: &results.Load{
				Throughput: 1 / tally.Latency.Mean, Tally: tally, Queries: []results.QueryTally{{Name: "find", Tally: tally}, {Name: "sum", Tally: tally}},
			}})
		}
		m.Summarise()
		run.Measurements = append(run.Measurements, m)
	}
	return run
}

func TestVendorsPageSaysWhoIsFasterInWords(t *testing.T) {
	text := rendered(t, Finished(threeVendors()).document().Text)
	wantLines(t, text,
		`^A 1\.0 · B 1\.0 · C 1\.0 · shop/small/main`, `^  - Reads: undecided between A and B\. Against A, B may be 1\.01 times slower \(0\.\d+ to 1\.\d+\)`,
		`^  - Analytical queries: no ratio`, `^  - Whole mixes: no ratio`,
		`^realistic mix$`, `^  all queries +no ratio: answers differ$`, `^  sum +no ratio: answers differ$`,
		`^  find +fastest: A or B$`, `^    C +29 times slower \(2\d to 3\d\) `,
		`^  no ratio: the answers to sum differ: a and b against c$`, `^  benchgraph run --vendor-name=a,b,c$`,
		`^A or B is the fastest at reads$`)
	if count := strings.Count(text, "29 times"); count != 2 {
		t.Errorf("the ratio is there %d times, but only the reads and the query find may have it:\n%s", count, text)
	}
}

func TestAnswersThatDifferFailEveryReportOfTheRun(t *testing.T) {
	run := threeVendors()
	run.Targets[0].Caveats = []results.Caveat{{Code: "debug-build"}}
	if suite, _ := junitOutcomes(t, written(t, Runs(run), AsJUnit)); suite.Failures != 3 {
		t.Errorf("%d failures", suite.Failures)
	}
	wantFields(t, records(t, written(t, Runs(run), AsCSV))[0], map[string]string{"failed checks": "the same answers to sum"})
	wantLines(t, written(t, Runs(run), AsPrometheus), `^benchgraph_failed_checks.* 1$`, `^benchgraph_caveat.*code="debug-build"`)
	wantLines(t, written(t, Runs(run), AsText), `3 of 3 checks failed`)
}

func TestARunWithOneVendorLeftHasItsOwnReport(t *testing.T) {
	run := threeVendors()
	run.Measurements = run.Measurements[:1]
	if _, err := compare.Vendors([][]*results.Run{{run}}, compare.DefaultOptions()); err == nil {
		t.Fatal("one vendor was set beside itself")
	}
	if title := Finished(run).document().title; title != "Benchmark run" {
		t.Error(title)
	}
}

func TestFactorsHaveTheDigitsThatMatter(t *testing.T) {
	for factor, want := range map[float64]string{0.00412: "0.00412", 0.914: "0.91", 1.037: "1.04", 1.996: "2.0", 2.74: "2.7", 9.96: "10", 28.7: "29", 1234.5: "1,235"} {
		if got := factorFigure(factor); got != want {
			t.Errorf("%v is %s, want %s", factor, got, want)
		}
	}
}

func TestAServerThatHadNotWarmedUpIsNamedBeforeAnyRatio(t *testing.T) {
	run := threeVendors()
	if v := Finished(run).document().verdict; v.tone == warning {
		t.Errorf("%+v", v)
	}
	run.Measurements[2].Caveats = []results.Caveat{{Code: "not-settled"}}
	if v := Finished(run).document().verdict; v.tone != warning || !strings.HasPrefix(v.detail, "C had not warmed up") {
		t.Errorf("%+v", v)
	}
}

func TestASlowServerIsNotCalledTheFastestForItsNoise(t *testing.T) {
	run := threeVendors()
	for vendor, means := range map[int][]float64{1: {2.9, 3, 3.1}, 2: {0.1, 8, 640}} {
		for i, r := range run.Measurements[vendor].Repetitions {
			r.Load.Queries[0].Latency.Mean = means[i] / 1000
		}
	}
	wantLines(t, rendered(t, Finished(run).document().Text), `^  find +undecided$`, `^    B +3\.0 times slower`, `^Undecided: no server`)
}

func TestAServerThatFailedIsNamedBeforeAnyRatio(t *testing.T) {
	run := threeVendors()
	run.Measurements[0].Status = results.Failed
	if v := Finished(run).document().verdict; v.tone != warning || !strings.HasPrefix(v.detail, "A failed in 1 measurement.") {
		t.Errorf("%+v", v)
	}
}

func TestTheUsualStorageModeOfOneVendorIsNoPartOfAName(t *testing.T) {
	keys := keysOf(threeVendors().Measurements)
	keys[0].StorageMode = results.Transactional
	if band := newNamer(keys).band(keys[0]); band != "a" {
		t.Error(band)
	}
}
