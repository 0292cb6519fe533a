package report

import (
	"fmt"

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
