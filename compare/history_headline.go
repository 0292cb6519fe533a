package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// Range names what lies between the two levels: as git log takes it where the runs are of two commits, and else by the runs.
func (c ChangePoint) Range() string {
	if c.betweenCommits() {
		return c.From.Git.Short() + ".." + c.To.Git.Short()
	}
	runs := runName(c.From) + " to " + runName(c.To)
	if c.To.Git.Commit != "" && c.From.Git.Commit == c.To.Git.Commit {
		return runs + ", both at " + shortCommit(c.To)
	}
	return runs
}

func (c ChangePoint) betweenCommits() bool {
	return c.From.Git.Commit != "" && c.To.Git.Commit != "" && c.From.Git.Commit != c.To.Git.Commit
}

// cause begins a sentence. It blames one commit only where the depths show that no other lies between the runs.
func (c ChangePoint) cause() string {
	from, to := c.From.Git, c.To.Git
	switch {
	case !c.betweenCommits():
		return "A change before " + runName(c.To)
	case from.Depth > 0 && to.Depth == from.Depth+1 && from.Branch == to.Branch && !from.Dirty && !to.Dirty:
		return "Commit " + to.Short()
	}
	return "A change in " + c.Range()
}

// runName uses the file of a result that has no time, such as mgbench's, whose ID says nothing.
func runName(run *results.Run) string {
	if run.Started.IsZero() && run.Path != "" {
		return run.Path
	}
	return "run " + cmp.Or(run.ID, run.Started.UTC().Format("2006-01-02 15:04:05"))
}

// A Shift is the change points of one machine that go the same way between the same two runs.
type Shift struct {
	// ChangePoint is the first of them.
	ChangePoint
	Series []Series
	// Holds says that at least one of the series has not stepped back since.
	Holds bool
}

// Shifts returns those for the worse that still hold, then those that were undone, and then the gains. Of each kind the latest is first.
func (h *History) Shifts() []Shift {
	type identity struct {
		to      *results.Run
		verdict Verdict
	}
	var shifts []Shift
	index := map[identity]int{}
	for _, m := range h.Machines {
		for _, s := range m.Series {
			for i, c := range s.Changes {
				id := identity{c.To, c.Verdict}
				if _, seen := index[id]; !seen {
					index[id] = len(shifts)
					shifts = append(shifts, Shift{ChangePoint: c})
				}
				shift := &shifts[index[id]]
				shift.Series = append(shift.Series, s)
				shift.Holds = shift.Holds || !undone(s.Changes[i:], h.Options.Threshold)
			}
		}
	}
	slices.SortStableFunc(shifts, func(a, b Shift) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), commitTime(b.To).Compare(commitTime(a.To)), cmp.Compare(b.Index, a.Index))
	})
	return shifts
}

// undone says that the series ends at, or beyond, the level that it left with the first of the changes.
func undone(changes []ChangePoint, threshold float64) bool {
	first, now := changes[0], changes[len(changes)-1].After
	if first.After > first.Before {
		return len(changes) > 1 && now <= first.Before*(1+threshold)
	}
	return len(changes) > 1 && now >= first.Before*(1-threshold)
}

func (s Shift) rank() int {
	switch {
	case s.Verdict == Faster:
		return 2
	case !s.Holds:
		return 1
	}
	return 0
}

// Sentence says what the shift did, as in "Commit 1a2b3c4d5e made 2 queries slower."
func (s Shift) Sentence() string {
	var effects []string
	counted := map[string]bool{}
	for _, e := range shiftEffects() {
		var n int
		for _, series := range s.Series {
			// Every measurement starts the server, so a slower start is no fault of a query's.
			if e.covers(series.Metric) && (!counted[series.Name] || e.whole != "") {
				counted[series.Name] = true
				n++
			}
		}
		if n > 0 {
			effects = append(effects, cmp.Or(e.whole, phrase.Counted(n, "query"))+" "+map[Verdict]string{Slower: e.worse, Faster: e.better}[s.Verdict])
		}
	}
	if !s.Holds {
		return fmt.Sprintf("%s made %s, which has since been undone.", s.cause(), phrase.Listed(effects))
	}
	return fmt.Sprintf("%s made %s.", s.cause(), phrase.Listed(effects))
}

// A shiftEffect words a change in some metrics. A query counts under the first effect that it has.
type shiftEffect struct {
	covers func(results.Metric) bool
	// whole, if set, stands instead of a count of queries.
	whole, worse, better string
}

func shiftEffects() []shiftEffect {
	is := func(metric results.Metric) func(results.Metric) bool {
		return func(m results.Metric) bool { return m == metric }
	}
	isMemory := func(m results.Metric) bool { return m.Unit() == results.Bytes }
	isSpeed := func(m results.Metric) bool {
		return !isMemory(m) && !slices.Contains([]results.Metric{results.ErrorRate, results.CPU, results.Startup, results.ImportTime}, m)
	}
	return []shiftEffect{
		{covers: isSpeed, worse: "slower", better: "faster"},
		{covers: is(results.ErrorRate), worse: "fail more often", better: "fail less often"},
		{covers: is(results.CPU), worse: "use more CPU", better: "use less CPU"},
		{covers: isMemory, worse: "use more RAM", better: "use less RAM"},
		{covers: is(results.Startup), whole: "start-up", worse: "slower", better: "faster"},
		{covers: is(results.ImportTime), whole: "the import", worse: "slower", better: "faster"},
	}
}

// Headline sums up the history in one sentence, which is that of the first of Shifts.
func (h *History) Headline() string {
	if shifts := h.Shifts(); len(shifts) > 0 {
		return shifts[0].Sentence()
	}
	var runs int
	for _, m := range h.Machines {
		runs += len(m.Runs)
	}
	return "No change point in " + phrase.Counted(runs, "run") + "."
}
