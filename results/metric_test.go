package results_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/results"
)

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		metric results.Metric
		value  float64
		want   string
	}{
		{results.QPS, 1234567.8, "1,234,568/s"}, {results.QPS, 99.96, "100/s"}, {results.QPS, 9.996, "10.0/s"},
		{results.QPS, 0.01234, "0.0123/s"}, {results.QPS, 0, "0/s"},
		{results.P99, 0.001234, "1.23 ms"}, {results.P99, 0.0009996, "1.00 ms"}, {results.P99, 45e-6, "45.0 µs"}, {results.ImportTime, 4321, "4,321 s"},
		{results.PeakRAM, 512 << 20, "512 MiB"}, {results.PeakRAM, 1536 << 20, "1.50 GiB"},
		{results.ErrorRate, 0.001, "0.1%"}, {results.ErrorRate, 0, "0%"}, {results.ErrorRate, 1e-7, "0.00001%"},
	} {
		if got := c.metric.Format(c.value); got != c.want {
			t.Errorf("%s of %v is %q, want %q", c.metric, c.value, got, c.want)
		}
	}
}

func TestParseMetrics(t *testing.T) {
	got, err := results.ParseMetrics("Throughput, p99", "memory qps")
	must(t, err)
	if diff := cmp.Diff([]results.Metric{results.QPS, results.P99, results.PeakRAM}, got); diff != "" {
		t.Error(diff)
	}
	_, err = results.ParseMetrics("qsp")
	wantInputError(t, err, "did you mean qps?")
	_, err = results.ParseMetrics("")
	wantInputError(t, err, "name a metric")
}

func TestSummarise(t *testing.T) {
	m := measurement(key("read"), 1000, 2000, 3000, 5)
	m.Repetitions[3].Error = "the server died"
	m.Repetitions[1].Usage, m.Repetitions[1].StartupSeconds = nil, 0
	m.Repetitions[2].Load.Latency.P999 = new(0.001)
	m.Summarise()
	for metric, want := range map[results.Metric]results.Spread{
		results.QPS:       {Values: []float64{1000, 2000, 3000}, Mean: 2000, Deviation: 1000},
		results.CPU:       {Values: []float64{0.0005, 0.0005}, Mean: 0.0005},
		results.Startup:   {Values: []float64{0.25, 0.25}, Mean: 0.25},
		results.ErrorRate: {Values: []float64{0, 0, 0}},
		results.P999:      {},
	} {
		if diff := cmp.Diff(want, m.Metrics[metric]); diff != "" {
			t.Errorf("%s: %s", metric, diff)
		}
	}
}

func TestMeasureWithoutSuccesses(t *testing.T) {
	got := results.Measure(results.Repetition{Load: &results.Load{Tally: results.Tally{Failures: 5}}, Usage: &results.Usage{CPUSeconds: 1}})
	if diff := cmp.Diff(map[results.Metric]float64{results.QPS: 0, results.ErrorRate: 1}, got); diff != "" {
		t.Error(diff)
	}
}

func TestIDTellsKeysApart(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "a/", "/a", "1:a", "="})
	keys := rapid.Custom(func(t *rapid.T) results.Key {
		return results.Key{
			Target: word.Draw(t, "target"), Group: word.Draw(t, "group"), Query: word.Draw(t, "query"),
			Mix:       rapid.SliceOfN(rapid.SampledFrom([]int{1, 11}), 0, 2).Draw(t, "mix"),
			Variables: rapid.MapOfN(word, word, 0, 1).Draw(t, "variables"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]results.Key{}
		for _, k := range rapid.SliceOfN(keys, 30, 30).Draw(t, "keys") {
			if other, ok := seen[k.ID()]; ok && !cmp.Equal(k, other, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(k, "Target")) {
				t.Fatalf("%+v and %+v have one id", k, other)
			}
			seen[k.ID()] = k
		}
	})
}

func ExampleNames() {
	mix := mixKey("", results.Realistic, 500, 30, 40, 10, 20)
	mix.Workers, mix.Rate.QPS = 8, 2000
	for _, name := range results.Names([]results.Key{key("read"), mix}) {
		fmt.Println(name)
	}
	// Output:
	// social/small/basic/read workers=4
	// social/small/basic realistic (500 queries: 30% write, 40% read, 10% update, 20% analytical) rate=2000 workers=8
}

func TestThresholds(t *testing.T) {
	metrics := map[results.Metric]float64{results.QPS: 12000, results.Mean: 0.001, results.P99: 0.005, results.ErrorRate: 0.0007, results.PeakRAM: 2e9}
	for text, want := range map[string]bool{
		"p99<5ms": false, "p99<=5ms": true, "p99 <= 5000 µs": true, "P99<0.006s": true, "p99<4999us": false, "p99>=5ms": true, "p99>5ms": false,
		"qps>10000": true, "throughput>12.5k": false, "qps>=12,000": true, "qps>1e5": false, "qps>10_000/s": true,
		"errors<0.1%": true, "errors<=0.07%": true, "errors<=0": false,
		"ram<2GiB": true, "ram<2GB": false, "ram<1900mib": false,
		"p99.9<1m": false, "cpu<1s": false, "max-rate>0": false, // unknown
	} {
		threshold, err := results.ParseThreshold(text)
		must(t, err)
		if check := threshold.Check(metrics); check.Passed != want || check.Condition != text {
			t.Errorf("%s gave %+v", text, check)
		}
	}
	for text, want := range map[string]string{
		"p99": "in quotes", "p99<5": "needs a unit", "errors<1": "needs a unit", "ram<2G": "needs a unit", "p99<5GiB": "needs a unit",
		"p99<1,5ms": "not a limit", "p99<-1ms": "not a limit", "qps>": "not a limit", "qps>NaN": "not a limit", "ram<1e308TiB": "too large",
		"p98<1ms": "unknown metric", "errors<0%": "can never hold", "import<5s": "--gate import",
	} {
		_, err := results.ParseThreshold(text)
		wantInputError(t, err, want)
	}
}

func ExampleThreshold_Check() {
	threshold, _ := results.ParseThreshold("p99<5ms")
	fmt.Printf("%+v\n", threshold.Check(map[results.Metric]float64{results.P99: 0.0061}))
	fmt.Printf("%+v\n", threshold.Check(map[results.Metric]float64{results.Mean: 0.001}))
	// Output:
	// {Condition:p99<5ms Passed:false Found:p99 is 6.10 ms}
	// {Condition:p99<5ms Passed:false Found:p99 is unknown: too few queries were run to support it}
}

func FuzzParseThreshold(f *testing.F) {
	f.Add("p99<=5.5ms")
	f.Add("qps > 10,000")
	f.Fuzz(func(t *testing.T, text string) {
		threshold, err := results.ParseThreshold(text)
		if err == nil && (!(threshold.Limit >= 0) || math.IsInf(threshold.Limit, 0) || threshold.Check(nil).Passed) {
			t.Errorf("%q gave %+v", text, threshold)
		}
	})
}

func TestAnUnknownMetricIsNotTakenForSeconds(t *testing.T) {
	if novel := results.Metric("page-faults"); novel.Unit() != "" || novel.Format(1500) != "1,500" {
		t.Errorf("it is in %q and written as %s", novel.Unit(), novel.Format(1500))
	}
	for _, m := range results.Metrics() {
		if m.Unit() == "" || m.Margin() <= 0 {
			t.Errorf("%s lacks a unit or a margin", m)
		}
	}
}
