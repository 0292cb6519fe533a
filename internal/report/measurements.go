package report

import (
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// outcomes counts the queries of some repetitions, including repetitions that failed.
type outcomes struct {
	successes, failures, unknown, retries int64
	// known is false without repetitions, and failuresKnown also where they did not count failures.
	known, failuresKnown bool
}

func outcomesOf(measurements ...*results.Measurement) outcomes {
	var o outcomes
	for _, m := range measurements {
		for _, r := range m.Repetitions {
			if r.Load != nil && !m.HeldNoRate() {
				o.known = true
				o.successes += r.Load.Successes
				o.failures += r.Load.Failures
				o.unknown += r.Load.Unknown
				o.retries += r.Load.Retries
			}
		}
		_, counted := m.Metrics[results.ErrorRate]
		o.failuresKnown = o.failuresKnown || o.known && (counted || o.failures > 0 || o.successes == 0)
	}
	return o
}

// countCell shows a count, in a tone if it is not zero.
func countCell(n int64, isKnown bool, t tone) cell {
	if !isKnown {
		return unknown
	}
	if n == 0 {
		t = muted
	}
	return figure(phrase.Grouped(n), float64(n)).in(t)
}

// measurementSection needs a title only where another table comes before it.
func (r runLayout) measurementSection() section {
	searched := slices.ContainsFunc(r.Measurements, func(m *results.Measurement) bool { return m.Capacity != nil })
	s := section{title: when(searched || len(r.scalings) > 0, "Results"), table: r.measurementTable()}
	s.table.legend.always = when(slices.ContainsFunc(r.Measurements, func(m *results.Measurement) bool { return m.Capacity != nil && m.Capacity.MaxRate > 0 }),
		"The figures of a search are those of the long step at its highest rate.")
	return s
}

func (r runLayout) measurementTable() table {
	all := outcomesOf(r.Measurements...)
	spareIfNone := func(n int64, rank int) int {
		if n > 0 {
			return 0
		}
		return rank
	}
	t := table{columns: []column{
		{title: "measurement", words: true},
		{title: "queries", spare: 3},
		{title: "QPS"},
		{title: "mean", depth: onPage},
		{title: "p50"},
		{title: "p95", spare: 2},
		{title: "p99"},
		{title: "p99.9", spare: 6},
		{title: "max", spare: 1},
		{title: "failed", spare: spareIfNone(all.failures, 4)},
		{title: "retries", spare: spareIfNone(all.retries, 5)},
		{title: "CPU/query", depth: onPage},
		{title: "peak RAM"},
		{title: "live heap"},
		{title: "page cache"},
	}}
	for _, m := range withStreams(filtered(r.Measurements, func(m *results.Measurement) bool { return !r.isInCosts(m) })) {
		t.rows = append(t.rows, r.measurementRow(m))
	}
	t.rows = banded(t.rows)
	t.legend = legend{aside: "Means of the repetitions and their deviation; counts are totals.", dash: "A dash means too few samples."}
	return t
}

func (r runLayout) measurementRow(m *results.Measurement) row {
	if m.Status == results.Skipped || !hasFigures(m) {
		return r.names.row(m.Key, statusCell(m))
	}
	whole := r.names.row(m.Key, append(loadCells(m), serverCells(m)...)...)
	if m.Stream != "" {
		// The server's figures are in the scenario's row.
		clear(whole.cells[len(whole.cells)-len(serverCells(m)):])
	}
	if m.Status == results.Failed {
		whole.cells[0] = words(whole.cells[0].text + " (failed)").in(bad)
	}
	queries := queriesOf(m)
	for _, q := range queries {
		whole.parts = append(whole.parts, row{cells: slices.Concat([]cell{words(q.Query)}, loadCells(q), make([]cell, len(serverCells(m))))})
	}
	whole.charts = func() []chart { return measurementCharts(m) }
	if m.Streams != nil {
		whole.charts = func() []chart { return scenarioCharts(m) }
	}
	return whole
}

// serverCells leave out a peak RAM that is only the configured size of a heap, where what is live of it is known.
func serverCells(m *results.Measurement) []cell {
	ram := meanCell(m, results.PeakRAM, unknown)
	if _, live := m.Metrics[results.LiveHeap]; live {
		ram = cell{}
	}
	return []cell{meanCell(m, results.CPU, unknown), ram, meanCell(m, results.LiveHeap, cell{}), meanCell(m, results.PageCache, cell{})}
}

func hasFigures(m *results.Measurement) bool { return len(m.Metrics) > 0 && !m.HeldNoRate() }

// statusCell stands for the figures of a measurement that has none.
func statusCell(m *results.Measurement) cell {
	if m.Status == results.Skipped {
		return words("skipped").in(warning)
	}
	if m.HeldNoRate() {
		return noRateHeld
	}
	if m.Status != results.Failed {
		return words("no figures").in(muted)
	}
	o := outcomesOf(m)
	return words("failed" + ifAny(o.failures, ": "+phrase.Grouped(o.failures)+" of "+phrase.Counted(o.failures+o.successes, "query"))).in(bad)
}

// loadCells are the figures that the client takes, from the count to the retries.
func loadCells(m *results.Measurement) []cell {
	o := outcomesOf(m)
	cells := []cell{countCell(o.successes, o.known, neutral), spreadCell(m, results.QPS)}
	for _, metric := range []results.Metric{results.Mean, results.P50, results.P95, results.P99, results.P999, results.Max} {
		if m.Streams != nil {
			// Each stream has its own latency.
			cells = append(cells, cell{})
		} else {
			cells = append(cells, meanCell(m, metric, absent))
		}
	}
	return append(cells, countCell(o.failures, o.failuresKnown, bad), countCell(o.retries, o.known, warning))
}

// queriesOf splits a mix into a measurement for each query, so that each is summarised like the whole.
func queriesOf(m *results.Measurement) []*results.Measurement {
	var queries []*results.Measurement
	byName := map[string]*results.Measurement{}
	for _, repetition := range m.Repetitions {
		if repetition.Load == nil || m.HeldNoRate() {
			continue
		}
		for _, tally := range repetition.Load.Queries {
			q := byName[tally.Name]
			if q == nil {
				q = &results.Measurement{Key: results.Key{Query: tally.Name}}
				byName[tally.Name], queries = q, append(queries, q)
			}
			share := &results.Load{Seconds: repetition.Load.Seconds, Tally: tally.Tally}
			if share.Seconds > 0 {
				share.Throughput = float64(tally.Successes) / share.Seconds
			}
			q.Repetitions = append(q.Repetitions, results.Repetition{Load: share, Error: repetition.Error})
		}
	}
	for _, q := range queries {
		q.Summarise()
	}
	return queries
}

func metricCell(metric results.Metric, value float64) cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return absent
	}
	return figure(bareFigure(metric, value), value)
}

func meanCell(m *results.Measurement, metric results.Metric, otherwise cell) cell {
	spread, measured := m.Metrics[metric]
	if !measured {
		return otherwise
	}
	return metricCell(metric, spread.Mean)
}

// spreadCell is the mean with the deviation between repetitions.
func spreadCell(m *results.Measurement, metric results.Metric) cell {
	c := meanCell(m, metric, absent)
	if spread := m.Metrics[metric]; len(spread.Values) > 1 && spread.Mean > 0 {
		c.aside = "±" + phrase.Percent(spread.Deviation/spread.Mean)
	}
	return c
}
