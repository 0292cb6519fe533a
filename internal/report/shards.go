package report

import "github.com/benchgraph/benchgraph/results"

// shardTable shows how closely the clients of a distributed measurement started.
func (r runLayout) shardTable() table {
	t := table{
		columns: []column{
			{title: "measurement", words: true},
			{title: "clients"},
			{title: "start skew"},
			{title: "clock error"},
		},
		legend: legend{always: "From the first client's start to the last one's, in the worst repetition."},
	}
	for _, m := range r.Measurements {
		repetitions := m.Counted()
		if m.Settings.Replicas < 2 || len(repetitions) == 0 {
			continue
		}
		var skew, clockError float64
		for _, repetition := range repetitions {
			skew, clockError = max(skew, repetition.Load.StartSkew), max(clockError, repetition.Load.StartSkewError)
		}
		clocks := unknown
		if clockError > 0 {
			clocks = metricCell(results.Max, clockError)
		}
		t.rows = append(t.rows, r.names.row(m.Key,
			countCell(int64(m.Settings.Replicas), true, neutral), metricCell(results.Max, skew), clocks))
	}
	t.rows = banded(t.rows)
	return t
}
