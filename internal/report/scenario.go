package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// withStreams follows each scenario with its streams.
func withStreams(measurements []*results.Measurement) (all []*results.Measurement) {
	for _, m := range measurements {
		all = append(all, m)
		if hasFigures(m) {
			all = append(all, m.ByStream()...)
		}
	}
	return all
}

// isInCosts is true of a run of only some of a scenario's streams, whose figures the table of costs has instead.
func (r runLayout) isInCosts(m *results.Measurement) bool {
	return m.Only != nil && slices.ContainsFunc(r.costs, func(costs []cost) bool {
		return slices.ContainsFunc(costs, func(c cost) bool { return slices.Contains(c.runs[:], m) })
	})
}

// scenarioName is that of a scenario or one of its streams.
func scenarioName(k results.Key) string {
	if len(k.Only) == 1 && k.Stream != "" {
		return k.Query + ": " + k.Stream + " alone"
	}
	return k.Query + ifAny(len(k.Only), " with only "+strings.Join(k.Only, " and ")) + when(k.Stream != "", ": "+k.Stream)
}

// streamWords stand where a table for programs has a mix's numbers.
func streamWords(k results.Key) string {
	return joinKnown(" ", ifAny(len(k.Only), "only="+strings.Join(k.Only, ",")), when(k.Stream != "", "stream="+k.Stream))
}

func (r runLayout) wholeScenarios() []*results.Measurement {
	return filtered(r.Measurements, func(m *results.Measurement) bool { return m.Streams != nil && m.Only == nil && hasFigures(m) })
}

// streamsHeadline gives the figures of each stream.
func streamsHeadline(m *results.Measurement) string {
	return strings.Join(mapped(m.ByStream(), func(s *results.Measurement) string { return s.Stream + ": " + speedWords(s) }), "; ")
}

// A timeline is one repetition of a scenario, with the intervals of all streams on the scenario's clock.
type timeline []*results.Load

func timelineOf(m *results.Measurement) (t timeline) {
	counted := m.Counted()
	if len(counted) == 0 {
		return nil
	}
	whole := counted[0].Load
	for _, stream := range filtered(whole.Streams, func(l *results.Load) bool { return l != nil }) {
		shifted := *stream
		shifted.Intervals = mapped(stream.Intervals, func(in results.Interval) results.Interval {
			in.Offset += stream.Started.Sub(whole.Started).Seconds()
			return in
		})
		t = append(t, &shifted)
	}
	return t
}

// shareOf returns the i-th query's part of an interval, or all of it for a negative i.
func shareOf(in results.Interval, i int) results.QueryInterval {
	switch {
	case i < 0:
		return results.QueryInterval{Successes: in.Successes, Mean: in.Latency.Mean, Max: in.Latency.Max}
	case i < len(in.Queries):
		return in.Queries[i]
	}
	return results.QueryInterval{}
}

// splitQueries are those of a stream that has several.
func splitQueries(stream *results.Load) []results.QueryTally {
	if len(stream.Queries) < 2 {
		return nil
	}
	return stream.Queries
}

// timeSections show for each scenario how its streams ran, in a few equal spans of time.
func (r runLayout) timeSections() []section {
	return mapped(r.wholeScenarios(), func(m *results.Measurement) section {
		spans := timelineOf(m).table()
		title := joinKnown(" of ", "Streams", r.subject(m)) + ifAny(len(spans.rows), " over time"+when(len(m.Counted()) > 1, ", repetition 1"))
		return section{title: title, table: spans, facts: mapped(m.Streams, func(s results.Stream) fact {
			if m.Capacity != nil && m.Capacity.Stream == s.Name {
				return fact{s.Name, s.Pace() + ", at the search's rate"}
			}
			return fact{s.Name, s.Pace()}
		})}
	})
}

func (t timeline) table() table {
	const mostSpans = 6
	middle := func(in results.Interval) float64 { return in.Offset + min(in.Seconds, 1)/2 }
	var end float64
	for _, stream := range t {
		for _, in := range stream.Intervals {
			end = max(end, middle(in))
		}
	}
	// Whatever comes in a last, partial span is mostly the replies that were still owed.
	width := math.Max(1, math.Round(end/mostSpans))
	spans := int(min(math.Round(end/width+0.01), 2*mostSpans))
	if spans < 2 {
		return table{}
	}
	out := table{columns: []column{{title: "stream", words: true}}, legend: legend{always: "A query counts where its reply came.", dash: "A dash means no reply."}}
	for span := range spans {
		title := fmt.Sprintf("%.0f–%.0f s", float64(span)*width, float64(span+1)*width)
		if span == spans-1 {
			title = fmt.Sprintf("%.0f s on", float64(span)*width)
		}
		out.columns = append(out.columns, column{title: title})
	}
	for _, stream := range t {
		bySpan := make([][]results.Interval, spans)
		for _, in := range stream.Intervals {
			span := min(max(int(middle(in)/width), 0), spans-1)
			bySpan[span] = append(bySpan[span], in)
		}
		rowOf := func(name string, query int, metric results.Metric) row {
			return row{cells: append([]cell{words(name)}, mapped(bySpan, func(span []results.Interval) cell { return spanCell(span, query, metric) })...)}
		}
		latency := rowOf(stream.Stream+", mean latency", -1, results.Mean)
		for i, query := range splitQueries(stream) {
			latency.parts = append(latency.parts, rowOf(query.Name, i, results.Mean))
		}
		out.rows = append(out.rows, rowOf(stream.Stream+", QPS", -1, results.QPS), latency)
	}
	return out
}

// spanCell is the throughput or the mean latency in some intervals, and blank where the stream was not running.
func spanCell(span []results.Interval, query int, metric results.Metric) cell {
	var sum results.QueryInterval
	var seconds float64
	for _, in := range span {
		sum = sum.Plus(shareOf(in, query))
		seconds += in.Seconds
	}
	switch {
	case len(span) == 0:
		return cell{}
	case metric == results.QPS:
		return metricCell(metric, float64(sum.Successes)/seconds)
	case sum.Successes == 0:
		return absent
	}
	return metricCell(metric, sum.Mean)
}

// scenarioCharts have a line for each stream or query, and mark where a stream starts.
func scenarioCharts(m *results.Measurement) []chart {
	// chartedQueries bounds the lines of a chart.
	const chartedQueries = 12
	var starts []mark
	for _, s := range filtered(m.Streams, func(s results.Stream) bool { return s.Start > 0 }) {
		starts = append(starts, mark{X: s.Start, Label: s.Name + " starts"})
	}
	newChart := func(title string, y axis) chart {
		return chart{Title: title + when(len(m.Counted()) > 1, ", repetition 1"), X: axis{Label: "seconds"}, Y: y, Marks: starts}
	}
	latency := axis{Unit: results.Seconds, Log: true}
	throughput, slowest := newChart("Throughput of each stream", axis{Label: "QPS"}), newChart("Highest latency of each stream", latency)
	mean, byQuery := newChart("Mean latency of each stream", latency), newChart("Mean latency of each query", latency)
	meanOf := func(query int) func(results.Interval) float64 {
		return func(in results.Interval) float64 { return cmp.Or(shareOf(in, query).Mean, math.NaN()) }
	}
	for _, stream := range timelineOf(m) {
		throughput.Series = append(throughput.Series, overTime(stream.Stream, stream, func(in results.Interval) float64 { return float64(in.Successes) / in.Seconds }))
		mean.Series = append(mean.Series, overTime(stream.Stream, stream, meanOf(-1)))
		slowest.Series = append(slowest.Series, overTime(stream.Stream, stream, func(in results.Interval) float64 { return cmp.Or(in.Latency.Max, math.NaN()) }))
		for i, query := range splitQueries(stream) {
			byQuery.Series = append(byQuery.Series, overTime(stream.Stream+": "+query.Name, stream, meanOf(i)))
		}
	}
	if len(byQuery.Series) > chartedQueries {
		byQuery.Title += fmt.Sprintf(", first %d queries", chartedQueries)
		byQuery.Series = byQuery.Series[:chartedQueries]
	}
	ram := newChart("Server RAM", axis{Unit: results.Bytes})
	if counted := m.Counted(); len(counted) > 0 {
		ram.Series = []series{ramOverTime("RAM", counted[0])}
	}
	return drawable(throughput, mean, slowest, byQuery, ram)
}

// A cost is a stream beside some others, and alone.
type cost struct {
	alone, shared *results.Measurement
	beside        string
	// runs are the measurements that have the two.
	runs [2]*results.Measurement
}

// costsOf returns those of each stream that ran alone: beside each other stream, and beside all.
func costsOf(measurements []*results.Measurement) (byStream [][]cost) {
	scenario := func(m *results.Measurement) [2]string {
		key := m.Key
		key.Only = nil
		return [2]string{key.Target, key.ID()}
	}
	done := filtered(measurements, func(m *results.Measurement) bool { return m.Streams != nil && m.Status == results.Done })
	for _, runs := range groupBy(done, scenario) {
		slices.SortStableFunc(runs, func(a, b *results.Measurement) int { return cmp.Compare(len(a.Streams), len(b.Streams)) })
		for _, lone := range filtered(runs, func(m *results.Measurement) bool { return len(m.Only) == 1 }) {
			alone := lone.ByStream()[0]
			var costs []cost
			for _, run := range runs {
				names := mapped(run.Streams, func(s results.Stream) string { return s.Name })
				if i := slices.Index(names, alone.Stream); i >= 0 && len(names) > 1 {
					costs = append(costs, cost{alone, run.ByStream()[i], strings.Join(slices.Delete(names, i, i+1), " and "), [2]*results.Measurement{lone, run}})
				}
			}
			if len(costs) > 0 {
				byStream = append(byStream, costs)
			}
		}
	}
	return byStream
}

func (r runLayout) costTable() table {
	t := table{
		columns: []column{{title: "stream", words: true}, {title: "QPS"}, {title: "mean", spare: 2}, {title: "p50", spare: 1}, {title: "p99"}, {title: "max", spare: 3}},
		legend:  legend{aside: "A figure beside other streams is followed by its multiple of that alone.", dash: "A dash means too few samples."},
	}
	nothing := &results.Measurement{}
	for _, costs := range r.costs {
		key := costs[0].alone.Key
		key.Only = nil
		add := func(company string, stream, alone *results.Measurement) {
			whole := r.names.row(key, costCells(stream, alone)...)
			whole.cells[0].text += " " + company
			aloneQueries := map[string]*results.Measurement{}
			for _, q := range queriesOf(alone) {
				aloneQueries[q.Query] = q
			}
			for _, q := range queriesOf(stream) {
				whole.parts = append(whole.parts, row{cells: append([]cell{words(q.Query)}, costCells(q, cmp.Or(aloneQueries[q.Query], nothing))...)})
			}
			t.rows = append(t.rows, whole)
		}
		add("alone", costs[0].alone, nothing)
		for _, c := range costs {
			add("beside "+c.beside, c.shared, c.alone)
		}
	}
	t.rows = banded(t.rows)
	return t
}

// costCells give each figure with its multiple of the one alone, where that is known.
func costCells(m, alone *results.Measurement) []cell {
	return mapped([]results.Metric{results.QPS, results.Mean, results.P50, results.P99, results.Max}, func(metric results.Metric) cell {
		c := meanCell(m, metric, absent)
		if ratio, known := ratioOf(m, alone, metric); known {
			c.aside = "×" + ratioWords(ratio)
		}
		return c
	})
}

func ratioOf(m, alone *results.Measurement, metric results.Metric) (ratio float64, known bool) {
	shared, known := m.Metrics[metric]
	return shared.Mean / alone.Metrics[metric].Mean, known && alone.Metrics[metric].Mean > 0
}

func ratioWords(ratio float64) string {
	if ratio >= 10 {
		return phrase.Grouped(int64(math.Round(ratio)))
	}
	return strconv.FormatFloat(ratio, 'f', 2, 64)
}

// costHeadline names the stream whose latency rises most beside others, or is empty.
func (r runLayout) costHeadline() (headline string) {
	var worst float64
	for _, c := range slices.Concat(r.costs...) {
		for _, metric := range []results.Metric{results.P99, results.P95, results.Mean} {
			ratio, known := ratioOf(c.shared, c.alone, metric)
			if !known {
				continue
			}
			if ratio > worst {
				worst = ratio
				headline = fmt.Sprintf("The %s of %s is %s alone and %s beside %s", metric, c.alone.Stream,
					metric.Format(c.alone.Metrics[metric].Mean), metric.Format(c.shared.Metrics[metric].Mean), c.beside)
			}
			break
		}
	}
	return headline
}
