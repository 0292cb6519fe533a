package report

import (
	"cmp"
	"slices"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// The terminal lists so many functions of so many profiles.
const listedFunctions, listedProfiles = 5, 3

// firstCause is the likely cause of the worst regression that has one.
func (l comparisonLayout) firstCause() string {
	for _, r := range l.Worst() {
		if len(r.Causes) > 0 {
			return "Likely cause" + when(len(l.Rows) > 1, " in "+l.names.full(r.Key)) + ": " + r.Causes[0] + "."
		}
	}
	return ""
}

// findingSections say why the head differs. What got worse comes first in each.
func (l comparisonLayout) findingSections() []section {
	worst := l.Worst()
	rows := slices.Concat(worst, filtered(l.Rows, func(r compare.Row) bool { return r.State == compare.Compared && r.Verdict() != compare.Slower }))
	profiled := filtered(rows, func(r compare.Row) bool { return r.Profile != nil })
	return []section{
		{title: "Likely causes", notes: l.causeNotes(worst)},
		{title: "Time in functions", table: l.functionChangeTable(profiled), panels: mapped(profiled, l.flamePanel)},
		l.planChangeSection(rows),
	}
}

func (l comparisonLayout) causeNotes(worst []compare.Row) []note {
	var remarks []remark
	for _, r := range worst {
		for _, cause := range r.Causes {
			remarks = append(remarks, remark{tone: bad, text: cause, subject: l.names.full(r.Key)})
		}
	}
	return gather(remarks)
}

// planChangeSection lists each change once. One that is given as a cause has only its trees here.
func (l comparisonLayout) planChangeSection(rows []compare.Row) section {
	s := section{title: "Changed plans"}
	var remarks []remark
	said := map[[2]string]bool{}
	for _, r := range rows {
		for _, change := range r.Plans {
			id := [2]string{r.Key.Dataset + "/" + r.Key.Variant + "/" + r.Key.Group + "/" + change.Head.Query, change.Summary}
			if said[id] {
				continue
			}
			said[id] = true
			if r.Verdict() != compare.Slower {
				remarks = append(remarks, remark{kind: change.Summary, text: change.Summary, subject: change.Head.Query})
			}
			s.panels = append(s.panels, panel{title: change.Head.Query + ": " + change.Summary, listings: []listing{
				planListing("base", change.Base), planListing("head", change.Head),
			}})
		}
	}
	s.notes = gather(remarks)
	return s
}

// functionChangeTable falls back on libraries where no function changed by more than chance.
func (l comparisonLayout) functionChangeTable(profiled []compare.Row) table {
	t := table{
		columns: []column{{title: "function", words: true}, {title: "base"}, {title: "head"}, {title: "change"}},
		legend:  legend{always: "CPU for each query, without what a function calls. Brackets mark a whole library, or its code without names."},
	}
	for i, r := range profiled {
		changes := r.Profile.Functions
		if len(changes) == 0 {
			changes = mapped(r.Profile.Libraries, func(c compare.TimeChange) compare.TimeChange { c.Name = "[" + c.Name + "]"; return c })
		}
		for rank, c := range changes[:min(len(changes), 4*listedFunctions)] {
			line := row{band: l.names.full(r.Key), cells: []cell{
				words(c.Name), metricCell(results.CPU, c.Base), metricCell(results.CPU, c.Head),
				figure(when(c.Rise() > 0, "+")+results.CPU.Format(c.Rise()), c.Rise()),
			}}
			if i >= listedProfiles || rank >= listedFunctions {
				line.depth = onPage
			}
			t.rows = append(t.rows, line)
		}
	}
	return t
}

func (l comparisonLayout) flamePanel(r compare.Row) panel {
	p := r.Profile
	return panel{
		title: "Flame graph of " + l.names.full(r.Key) + ": red takes longer in the head, and blue less long",
		flame: func() *flame { return newFlame(p.Head, p.HeadCPU).against(p.Base, p.BaseCPU).pruned() },
	}
}

// costChangeTable has the counters of the measurements that moved.
func (l comparisonLayout) costChangeTable() table {
	t := table{columns: []column{{title: "for each query", words: true}, {title: "base"}, {title: "head"}, {title: "change"}}}
	for _, r := range slices.Concat(l.Worst(), filtered(l.Rows, func(r compare.Row) bool { return r.Verdict() == compare.Faster })) {
		for _, c := range r.Costs {
			change := absent
			if c.Base.Mean > 0 {
				change = figure(signedPercent(c.Head.Mean/c.Base.Mean-1), c.Head.Mean/c.Base.Mean-1)
			}
			if cmp.Or(c.Base.Mean, c.Head.Mean) > 0 {
				t.rows = append(t.rows, row{band: l.names.full(r.Key), cells: []cell{words(c.Label), costCell(c.Cost, c.Base), costCell(c.Cost, c.Head), change}})
			}
		}
	}
	return t
}
