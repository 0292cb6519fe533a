package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// openLoopTable shows the measurements that ran on a schedule.
func (r runLayout) openLoopTable() table {
	t := table{
		columns: []column{
			{title: "measurement", words: true},
			{title: "asked"},
			{title: "reached"},
			{title: "p99"},
			{title: "service p99", spare: 1},
			{title: "lag p99", spare: 2},
			{title: "rate held", words: true},
		},
		legend: legend{always: "Latency counts from the scheduled start: lag until the query is sent, then service until its reply."},
	}
	for _, m := range withStreams(filtered(r.Measurements, func(m *results.Measurement) bool { return m.Capacity == nil && !r.isInCosts(m) })) {
		loops := openLoops(m)
		if len(loops) == 0 {
			continue
		}
		t.rows = append(t.rows, r.names.row(m.Key,
			figure(rateWords(loops[0].Rate), loops[0].Rate.QPS),
			meanCell(m, results.QPS, absent),
			meanCell(m, results.P99, absent),
			meanP99(mapped(loops, func(o *results.OpenLoop) latency.Summary { return o.Service })),
			meanP99(mapped(loops, func(o *results.OpenLoop) latency.Summary { return o.Lag })),
			heldCell(loops)))
	}
	t.rows = banded(t.rows)
	return t
}

func openLoops(m *results.Measurement) []*results.OpenLoop {
	loops := mapped(m.Counted(), func(r results.Repetition) *results.OpenLoop { return r.Load.OpenLoop })
	return filtered(loops, func(o *results.OpenLoop) bool { return o != nil })
}

func meanP99(summaries []latency.Summary) cell {
	var sum float64
	for _, s := range summaries {
		if s.P99 == nil {
			return absent
		}
		sum += *s.P99
	}
	return metricCell(results.P99, sum/float64(len(summaries)))
}

func heldCell(loops []*results.OpenLoop) cell {
	missed := filtered(loops, func(o *results.OpenLoop) bool { return !o.Held })
	if len(missed) == 0 {
		return words("yes").in(good)
	}
	answer := "no"
	if len(missed) < len(loops) {
		answer = fmt.Sprintf("%d of %d times", len(loops)-len(missed), len(loops))
	}
	limits := joinKnown(" and ", distinct(mapped(missed, func(o *results.OpenLoop) string { return o.Limit }))...)
	return words(answer + when(limits != "", ": "+limits+" too slow")).in(bad)
}

// capacityTable shows each search for the highest rate, with its steps from the lowest rate up.
func (r runLayout) capacityTable() table {
	t := table{columns: []column{
		{title: "measurement", words: true},
		{title: "rate"},
		{title: "reached", spare: 2},
		{title: "p50", spare: 1},
		{title: "p99"},
		{title: "outcome", words: true},
	}}
	for _, m := range r.Measurements {
		if m.Capacity == nil {
			continue
		}
		rate, paint := metricCell(results.MaxRate, m.Capacity.MaxRate), good
		outcome := capacityWords(m.Capacity)
		switch {
		case m.Status != results.Done:
			rate, paint, outcome = absent, warning, "the search did not finish"
		case m.Unsettled():
			rate.text, paint = m.Capacity.Range()+"/s", warning
		case m.Capacity.MaxRate == 0:
			rate, paint = words("none").in(bad), bad
		}
		search := r.names.row(m.Key, rate, cell{}, cell{}, cell{}, words(outcome).in(paint))
		search.parts = stepRows(m.Capacity.Steps)
		search.charts = func() []chart { return capacityCharts(m.Capacity) }
		t.rows = append(t.rows, search)
	}
	t.rows = banded(t.rows)
	return t
}

func capacitySentence(c *results.Capacity) string {
	return c.Range() + " queries a second is the " + capacityWords(c)
}

func capacityWords(c *results.Capacity) string {
	objective := strings.Join(c.Objective, " and ")
	if c.MaxRate == 0 && c.UpTo == 0 {
		return joinKnown(" ", "no rate held", objective)
	}
	return "highest rate" + when(c.Stream != "", " of "+c.Stream) + when(objective != "", " with "+objective) + ifAny(c.UpTo, "; the search did not settle")
}

func stepRows(steps []results.CapacityStep) []row {
	var rows []row
	for i, step := range steps {
		cells := []cell{words(fmt.Sprintf("step %d%s", i+1, when(step.Confirming, ", confirming"))), metricCell(results.QPS, step.Rate)}
		for _, metric := range []results.Metric{results.QPS, results.P50, results.P99} {
			c := absent
			if value, measured := step.Metrics[metric]; measured {
				c = metricCell(metric, value)
			}
			cells = append(cells, c)
		}
		outcome := words("held")
		if !step.Passed {
			outcome = words(joinKnown(": ", "missed", strings.TrimPrefix(step.Reason, "missed "))).in(warning)
		}
		rows = append(rows, row{cells: append(cells, outcome)})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.cells[1].value, b.cells[1].value) })
	return rows
}
