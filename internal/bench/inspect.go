package bench

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// inspect holds the load, and the graph that it left, to the workload's expectations.
func (st *stage) inspect(ctx context.Context, m *measurement, s *results.Load) error {
	if m.log() != nil {
		m.inspectReplay(s)
	}
	for _, q := range m.queries() {
		t := load.TallyOf(q.Name, s)
		if t.Successes == 0 {
			continue
		}
		// An invariant sees the writes of every load since the graph was restored.
		runs := max(t.Successes, st.live.runsOf(m.pool, q.Name))
		checks, err := st.live.server.check(m.withQueryTimeout(ctx), st.gate(m), q,
			workloads.Outcome{Successes: runs, MinRows: t.MinRows, MaxRows: t.MaxRows, Changed: t.Changed})
		if err != nil {
			return err
		}
		for _, c := range checks {
			m.expect(results.Check{Condition: m.secrets.Hide(m.about(q, c.Condition)), Passed: c.Passed, Found: m.secrets.Hide(c.Found)})
		}
	}
	return st.checkNothingLost(ctx, m)
}

// checkNothingLost counts again on a server that can lose data without an error.
func (st *stage) checkNothingLost(ctx context.Context, m *measurement) error {
	deletes := slices.ContainsFunc(slices.Collect(maps.Values(queriesOf(m.pool))), func(q querygen.Query) bool {
		return strings.Contains(strings.ToUpper(strings.Join(q.Statements, " ")), "DELETE")
	})
	if !st.live.runner.Traits().LosesData || deletes || !st.live.restores(m.Method.Restart) {
		return nil
	}
	now, err := st.live.server.Conn().Counts(ctx)
	if imported := st.live.snapshot.Import.Counts; err == nil && (now.Nodes < imported.Nodes || now.Edges < imported.Edges) {
		err = fmt.Errorf("the server lost data: it had %s and now has %s, though no query deletes", imported, now)
	}
	return err
}

// emptyCaveats names the reads that never returned a row.
func emptyCaveats(m *measurement, s *results.Load) (caveats []results.Caveat) {
	var empty []string
	for _, q := range m.queries() {
		expectsNone := q.Expect.Rows != nil && q.Expect.Rows.Max != nil && *q.Expect.Rows.Max == 0
		if t := load.TallyOf(q.Name, s); !q.Writes && !expectsNone && t.Successes > 0 && t.Rows == 0 {
			empty = append(empty, q.Name)
		}
	}
	if len(empty) > 0 {
		caveats = append(caveats, results.NewCaveat("no-rows", "No row was ever returned by %s: check that it matches the data.", strings.Join(empty, ", ")))
	}
	return caveats
}

// longerWindowAdvice names the setting that decided how long a measurement took.
func longerWindowAdvice(method Method) string {
	switch {
	case method.Load.Log != nil:
		return "Replay a longer log, or lower --speed."
	case len(method.Objective) > 0:
		return "Raise --step-duration."
	case method.Load.Duration > 0:
		return "Raise --duration."
	}
	return "Raise the count."
}

// loadCaveats names what makes a load's figures less than they seem.
func loadCaveats(m *measurement, s *results.Load, compiled time.Duration) []results.Caveat {
	const shortWindow, busyCompiler = 0.5, 0.25
	caveats := emptyCaveats(m, s)
	if s.Seconds < shortWindow {
		caveats = append(caveats, results.NewCaveat("short-window", "The measurement took under half a second, so one pause can move its figures. %s", longerWindowAdvice(m.Method)))
	} else if compiled.Seconds() > busyCompiler*s.Seconds {
		caveats = append(caveats, results.NewCaveat("compiling", "The server's JIT compiler was busy during the measurement, so the settled speed is higher."))
	}
	if change, drifted := drift(s); drifted {
		caveats = append(caveats, results.NewCaveat("drift", "Throughput drifted by %+.0f%% from the first third of the measurement to the last.", 100*change))
	}
	return caveats
}

// drift compares the first third of a closed loop's whole intervals with the last.
// The final interval is left out: it is cut short, and its workers run out of work.
func drift(s *results.Load) (change float64, drifted bool) {
	const tolerance = 0.15
	third := (len(s.Intervals) - 1) / 3
	if third < 1 || s.OpenLoop != nil {
		return 0, false
	}
	whole := s.Intervals[:len(s.Intervals)-1]
	first, last := total(whole[:third]), total(whole[len(whole)-third:])
	if first.successes == 0 {
		return 0, false
	}
	change = float64(last.successes)/last.seconds/(float64(first.successes)/first.seconds) - 1
	// Few queries of uneven cost differ by chance.
	chance := 3 * math.Sqrt(2/float64(first.successes))
	return change, math.Abs(change) > max(tolerance, chance)
}

func total(intervals []results.Interval) (sum tick) {
	for _, i := range intervals {
		sum = sum.plus(tick{seconds: i.Seconds, successes: i.Successes})
	}
	return sum
}
