package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// chartedRepetitions bounds the lines of a chart over time, and with them the size of the page.
const chartedRepetitions = 3

func measurementCharts(m *results.Measurement) []chart {
	repetitions := filtered(m.Repetitions, func(r results.Repetition) bool { return r.Load != nil })
	title := func(what string) string {
		return what + " over time" + when(len(repetitions) > chartedRepetitions, fmt.Sprintf(", first %d repetitions", chartedRepetitions))
	}
	seconds := axis{Label: "seconds"}
	throughput := chart{Title: title("Throughput"), X: seconds, Y: axis{Label: "QPS"}}
	ram := chart{Title: title("Server RAM"), X: seconds, Y: axis{Unit: results.Bytes}}
	latency := chart{Title: "Latency over time" + when(len(repetitions) > 1, ", repetition 1"), X: seconds, Y: axis{Unit: results.Seconds, Log: true}}
	for i, r := range repetitions[:min(len(repetitions), chartedRepetitions)] {
		name := fmt.Sprintf("repetition %d", i+1) + when(r.Error != "", " (left out)")
		throughput.Series = append(throughput.Series, overTime(name, r.Load, func(in results.Interval) float64 { return float64(in.Successes) / in.Seconds }))
		ram.Series = append(ram.Series, ramOverTime(name, r))
		if i == 0 {
			latency.Series = latencyOverTime(r.Load)
			latency.Marks = pauseMarks(r)
			latency.Title += ifAny(len(latency.Marks), ", with the longest GC pauses")
		}
	}
	name := "latency" + when(len(repetitions) > 1, ": the mean and range of the repetitions")
	return drawable(percentileChart(percentileSeries(name, m.Metrics)), throughput, latency, ram)
}

// percentileSteps are the points of the chart of latency by percentile.
func percentileSteps() []results.Metric {
	return []results.Metric{results.Min, results.P50, results.P75, results.P90, results.P95, results.P99, results.P999, results.Max}
}

func percentileChart(lines ...series) chart {
	names := mapped(percentileSteps(), func(m results.Metric) string { return string(m) })
	return chart{Title: "Latency by percentile", X: axis{Names: names}, Y: axis{Unit: results.Seconds, Log: true}, Series: lines}
}

// percentileSeries has error bars from the lowest to the highest repetition, which suit a logarithmic axis.
func percentileSeries(name string, metrics map[results.Metric]results.Spread) series {
	s := series{Name: name, Style: asCurve}
	for i, metric := range percentileSteps() {
		// A percentile that only the longer repetitions support could lie below the one before it.
		if spread := metrics[metric]; len(spread.Values) > 0 && len(spread.Values) >= len(metrics[results.Max].Values) {
			s.addRange(float64(i), spread.Mean, slices.Min(spread.Values), slices.Max(spread.Values))
		}
	}
	return s
}

// overTime plots each interval at its end. One interval makes no line, and a sliver at the end is only noise.
func overTime(name string, summary *results.Load, value func(results.Interval) float64) series {
	s := series{Name: name, Style: asLine}
	intervals := summary.Intervals
	if last := len(intervals) - 1; last > 0 && intervals[last].Seconds < intervals[0].Seconds/4 {
		intervals = intervals[:last]
	}
	if len(intervals) < 2 {
		return s
	}
	for _, in := range intervals {
		s.add(math.Round((in.Offset+in.Seconds)*100)/100, value(in))
	}
	return s
}

func latencyOverTime(summary *results.Load) []series {
	orGap := func(value *float64) float64 {
		if value == nil {
			return math.NaN()
		}
		return *value
	}
	return []series{
		overTime("p50", summary, func(in results.Interval) float64 { return orGap(in.Latency.P50) }),
		overTime("p99", summary, func(in results.Interval) float64 { return orGap(in.Latency.P99) }),
		overTime("max", summary, func(in results.Interval) float64 { return cmp.Or(in.Latency.Max, math.NaN()) }),
	}
}

func ramOverTime(name string, r results.Repetition) series {
	s := series{Name: name, Style: asLine}
	if r.Usage != nil && len(r.Usage.Track) > 1 {
		for _, sample := range r.Usage.Track {
			s.add(math.Round(sample.Offset*100)/100, float64(sample.RAM))
		}
	}
	return s
}
