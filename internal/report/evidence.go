package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// evidenceSections show what a run recorded of its server beside the figures.
func (r runLayout) evidenceSections() []section {
	profiled := filtered(r.Measurements, func(m *results.Measurement) bool { return m.Profile.Samples() > 0 })
	flames := mapped(profiled, func(m *results.Measurement) panel {
		return panel{title: "Flame graph of " + r.names.full(m.Key), flame: func() *flame { return newFlame(m.Profile, m.Metrics[results.CPU].Mean).pruned() }}
	})
	return []section{
		{title: "Time in functions", table: r.functionTable(profiled), panels: flames},
		{title: "The server, for each query", depth: inDocuments, folded: true, longTable: r.counterTable},
		{title: "Plans", depth: onPage, panels: r.planPanels()},
	}
}

// functionTable has each profile's libraries, and then its busiest functions.
func (r runLayout) functionTable(profiled []*results.Measurement) table {
	t := table{
		columns: []column{{title: "function", words: true}, {title: "share"}, {title: "CPU/query"}},
		legend:  legend{always: "Without what a function calls. Brackets mark code without names."},
	}
	for _, m := range profiled {
		libraries := m.Profile.Shares(func(f results.Frame) string { return f.Library })
		band := r.names.full(m.Key) + ": " + strings.Join(mapped(largest(libraries, 3), func(name string) string {
			return name + " " + phrase.Percent(libraries[name])
		}), ", ")
		shares := m.Profile.Shares(results.Frame.Name)
		for rank, name := range largest(shares, 4*listedFunctions) {
			line := row{band: band, cells: []cell{
				words(name), figure(phrase.Percent(shares[name]), shares[name]), metricCell(results.CPU, shares[name]*m.Metrics[results.CPU].Mean),
			}}
			if rank >= listedFunctions {
				line.depth = onPage
			}
			t.rows = append(t.rows, line)
		}
	}
	return t
}

func largest(shares map[string]float64, n int) []string {
	names := slices.SortedFunc(maps.Keys(shares), func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) })
	return names[:min(len(names), n)]
}

func (r runLayout) counterTable() table {
	costs := results.Costs()
	t := table{columns: []column{{title: "measurement", words: true}}}
	for i, cost := range costs {
		t.columns = append(t.columns, column{title: cost.Label, spare: i})
	}
	for _, m := range r.Measurements {
		cells := mapped(costs, func(cost results.Cost) cell { return costCell(cost, cost.PerQuery(m)) })
		if slices.ContainsFunc(cells, func(c cell) bool { return c.ranked }) {
			t.rows = append(t.rows, r.names.row(m.Key, cells...))
		}
	}
	t.rows = banded(t.rows)
	return t
}

func costCell(cost results.Cost, perQuery results.Spread) cell {
	if len(perQuery.Values) == 0 {
		return absent
	}
	return figure(cost.Unit.Format(perQuery.Mean), perQuery.Mean)
}

// planPanels shows a plan once, however many measurements have it.
func (r runLayout) planPanels() (panels []panel) {
	shown := map[[2]string]bool{}
	for _, m := range r.Measurements {
		for _, plan := range m.Plans {
			title := joinKnown(" on ", m.Group+"/"+plan.Query, when(severalTargets(r.Measurements), m.Target))
			listed := planListing("", plan)
			if id := [2]string{title, strings.Join(listed.lines, "\n")}; !shown[id] {
				shown[id] = true
				panels = append(panels, panel{title: title, listings: []listing{listed}})
			}
		}
	}
	return panels
}

func planListing(side string, plan results.Plan) listing {
	const deepest = 40
	count := func(n *int64, noun string) string {
		if n == nil {
			return ""
		}
		return phrase.Counted(*n, noun)
	}
	return listing{
		title: joinKnown(": ", side, ifAny(plan.Executions, "counts of "+phrase.Counted(plan.Executions, "execution"))),
		lines: mapped(plan.Operators, func(o results.Operator) string {
			counts := joinKnown(", ", count(o.Rows, "row"), count(o.Hits, "hit"))
			return strings.Repeat("│ ", min(max(o.Depth, 0), deepest)) + joinKnown(" ", o.Name, o.Detail) + when(counts != "", "  ("+counts+")")
		}),
	}
}

// pauseMarks are the longest pauses for garbage collection. Only the longest has a label, since more would cover the chart.
func pauseMarks(r results.Repetition) []mark {
	const most = 8
	if r.Usage == nil || r.Usage.JVM == nil {
		return nil
	}
	pauses := slices.SortedStableFunc(slices.Values(r.Usage.JVM.Pauses), func(a, b results.Pause) int { return cmp.Compare(b.Seconds, a.Seconds) })
	marks := mapped(pauses[:min(len(pauses), most)], func(p results.Pause) mark {
		return mark{X: p.Offset, Label: when(p == pauses[0], "GC "+results.Seconds.Format(p.Seconds)), Tone: warning}
	})
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.X, b.X) })
	return marks
}
