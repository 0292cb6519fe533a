package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// Findings are what the sides recorded beside their figures, held against each other.
type Findings struct {
	// Causes are phrases, the likeliest first. Only a row that got worse has any.
	Causes []string
	Plans  []PlanChange
	// Costs has those that both sides know.
	Costs   []CostChange
	Profile *ProfileChange
}

// A CostChange is what one query costs on each side.
type CostChange struct {
	results.Cost
	Base, Head results.Spread
}

// rise is that of the median. It is zero unless the middle half of the head's repetitions lies above that of the base's.
func (c CostChange) rise() float64 {
	base, head := inAscendingOrder(c.Base.Values), inAscendingOrder(c.Head.Values)
	if len(base) == 0 || len(head) == 0 || head[len(head)/4] <= base[len(base)-1-len(base)/4] {
		return 0
	}
	return median(head) - median(base)
}

func (c CostChange) String() string {
	return fmt.Sprintf("%s a query, against %s", c.Unit.Format(c.Head.Mean), c.Unit.Format(c.Base.Mean))
}

func (p pair) cost(cost results.Cost) CostChange {
	of := func(it *item) results.Spread {
		measurements := make([]*results.Measurement, len(it.done))
		for i, m := range it.done {
			measurements[i] = m.Measurement
		}
		return cost.PerQuery(measurements...)
	}
	return CostChange{cost, of(p.base), of(p.head)}
}

// addFindings gives each compared measurement its findings.
func (c *Comparison) addFindings(pairs []pair) {
	for i, p := range pairs {
		row := &c.Rows[i]
		if row.State != Compared || row.Key.Mode == "" {
			continue
		}
		row.Findings = Findings{Plans: p.planChanges(), Profile: p.profileChange(row.Delta(results.CPU))}
		for _, cost := range results.Costs() {
			if change := p.cost(cost); len(change.Base.Values) > 0 && len(change.Head.Values) > 0 {
				row.Costs = append(row.Costs, change)
			}
		}
		if row.Verdict() != Slower {
			continue
		}
		for _, change := range row.Plans {
			of := ""
			if row.Key.Mode != results.Isolated && row.Key.Part == "" {
				of = " of " + change.Head.Query
			}
			row.Causes = append(row.Causes, "the plan"+of+" changed: "+change.Summary)
		}
		// The server's figures of a stream are those of its scenario, whose row comes first.
		whole := i
		if row.Key.Stream != "" && row.Key.Part == "" {
			whole = slices.IndexFunc(c.Rows, func(r Row) bool { return r.Key.Target == row.Key.Target && r.Key.ID() == row.Key.Whole().ID() })
		}
		if whole < 0 {
			continue
		}
		if cause := pairs[whole].whereTheTimeWent(*row, c.Rows[whole]); cause != "" {
			row.Causes = append(row.Causes, cause)
		}
	}
}

func (r Row) isSlower(metric results.Metric) bool {
	d := r.Delta(metric)
	return d != nil && d.Verdict == Slower && d.HasChange
}

// delay is how much longer a query is proven to take, in seconds and as a fraction.
func (r Row) delay() (seconds, fraction float64) {
	mean := r.Delta(results.Mean)
	switch {
	case r.isSlower(results.Typical):
		// Unlike the mean, this leaves out the machine's stalls.
		d := r.Delta(results.Typical)
		return float64(max(1, r.Key.Workers)) * (1/d.Head.Centre - 1/d.Base.Centre), d.Base.Centre/d.Head.Centre - 1
	case mean != nil && mean.Change > 0 && (r.isSlower(results.Mean) || r.isSlower(results.QPS)):
		return mean.Head.Centre - mean.Base.Centre, mean.Change
	}
	return 0, 0
}

// whereTheTimeWent tells collections, work and waiting apart, by how much of the delay each accounts for.
func (p pair) whereTheTimeWent(r, server Row) string {
	cpu, mean := server.Delta(results.CPU), cmp.Or(r.Delta(results.Mean), &Delta{})
	if cpu == nil || !cpu.HasChange {
		return ""
	}
	delay, slowdown := r.delay()
	work := cpu.Head.Centre - cpu.Base.Centre
	pauses, queued := p.cost(results.PauseTime), p.cost(results.QueuedTime)
	// A pause holds up every worker. Workers that queue for the server each feel the others' work, hence the fractions.
	switch worked := work >= delay/2 || cpu.Change >= slowdown/2; {
	case pauses.rise()*float64(r.Key.Workers) > max(delay/4, mean.Base.Centre/100):
		return "garbage collection: it pauses the server for " + pauses.String()
	case delay == 0 && !server.isSlower(results.CPU):
		return ""
	case worked:
		return server.moreWork(*cpu)
	case speedIsLatency(r.Key) && server.isSlower(results.CPU):
		// On a schedule, a little more work can make a long queue.
		return fmt.Sprintf("a queue or a wait: a query takes %s longer, with %s", results.Seconds.Format(delay), server.moreWork(*cpu))
	case queued.rise() >= delay/2:
		return "waiting for a processor, not CPU: " + queued.String()
	}
	return fmt.Sprintf("waiting, not CPU: a query takes %s longer, of which the server works for %s", results.Seconds.Format(delay), results.Seconds.Format(max(0, work)))
}

func (r Row) moreWork(cpu Delta) string {
	rise := fmt.Sprintf("%s more CPU a query (+%s)", results.Seconds.Format(cpu.Head.Centre-cpu.Base.Centre), phrase.Percent(cpu.Change))
	if r.Profile == nil {
		return rise
	}
	if f, found := r.Profile.culprit(); found {
		return fmt.Sprintf("%s takes %s a query, against %s before, while all CPU rose by %s",
			f.Name, results.Seconds.Format(f.Head), results.Seconds.Format(f.Base), phrase.Percent(cpu.Change))
	}
	return rise + ", in no one function that has a name"
}
