package compare_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// An arena plays the servers of a duel. Each pair of samples takes two seconds.
type arena struct {
	queries []string
	// qps gives a query's throughput in a round, counted from 1. Zero fails the measurement.
	qps func(name string, head bool, round int) float64
	// change, if set, edits a measurement of the head.
	change func(m *results.Measurement, round int)
	rounds []string
}

func (a *arena) measure(_ context.Context, ids []string) (compare.Round, error) {
	var sides [2][]*results.Measurement
	var names []string
	costs, round := map[string]time.Duration{}, len(a.rounds)+1
	for _, name := range a.queries {
		if id := query(name, nil).ID(); ids != nil && !slices.Contains(ids, id) {
			continue
		}
		for i := range sides {
			qps := a.qps(name, i == 1, round)
			m := query(name, samples{results.QPS: {qps}, results.Mean: {1}, results.P99: {1}, results.PeakRAM: {1}, results.CPU: {1}})
			costs[m.ID()] = 2 * time.Second
			if qps == 0 {
				m.Status, m.Metrics = results.Failed, nil
			}
			if i == 1 && a.change != nil {
				a.change(m, round)
			}
			sides[i] = append(sides[i], m)
		}
		time.Sleep(2 * time.Second)
		names = append(names, name)
	}
	a.rounds = append(a.rounds, strings.Join(names, " "))
	return compare.Round{Base: side(sides[0]...)[0], Head: side(sides[1]...)[0], Costs: costs}, nil
}

func (a *arena) duel(t *testing.T, budget time.Duration) (c *compare.Comparison, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		duel := compare.Duel{Options: compare.DefaultOptions(), Measure: a.measure}
		if budget > 0 {
			duel.Deadline = time.Now().Add(budget)
		}
		if c, err = duel.Run(t.Context()); budget > 0 && time.Now().After(duel.Deadline) {
			t.Errorf("it ran %s over", time.Since(duel.Deadline))
		}
	})
	return c, err
}

func mixedField(queries ...string) *arena {
	return &arena{queries: queries, qps: func(name string, head bool, round int) float64 {
		qps := around(1000, 50)[round]
		switch {
		case name == "halved" && head:
			return qps / 2
		case name == "broken" && head:
			return 0
		case name == "noisy" && head == (round%2 == 0):
			return 3 * qps
		}
		return qps
	}}
}

func TestDuelSpendsItsBudgetOnTheDoubtful(t *testing.T) {
	a := mixedField("same", "halved", "broken", "noisy")
	c, err := a.duel(t, time.Minute)
	must(t, err)
	if want := []string{"same halved broken noisy", "same halved noisy", "same halved noisy"}; !slices.Equal(a.rounds[:3], want) || a.rounds[len(a.rounds)-1] != "noisy" || c.Rounds < 15 {
		t.Errorf("the rounds were %q", a.rounds)
	}
	wantError(t, c.Err(), fault.ExitGate, "1 slower, 1 failed, 1 undecided, 1 unchanged")
	wantCaveat(t, c.Caveats, compare.Undecided, "1 measurement stayed")
}

func TestADuelThatCannotTellDoesNotPass(t *testing.T) {
	c, err := mixedField("same", "noisy").duel(t, 0)
	must(t, err)
	wantError(t, c.Err(), fault.ExitNoVerdict, "noisy is undecided: its throughput may be 20% worse; raise --budget")
	if c.Rounds != 45 {
		t.Errorf("it took %d rounds", c.Rounds)
	}
}

func TestAPassSaysWhatWasRuledOut(t *testing.T) {
	c, err := mixedField("same").duel(t, 0)
	must(t, err)
	if got := c.Headline(); got != "No query is more than 2% slower: 1 unchanged." || c.Rounds > 7 {
		t.Errorf("after %d rounds: %s", c.Rounds, got)
	}
}

func TestDuelSeesThroughDrift(t *testing.T) {
	a := &arena{queries: []string{"q"}, qps: func(_ string, head bool, round int) float64 {
		return map[bool]float64{false: 1000, true: 950}[head] / float64(round*round)
	}}
	c, err := a.duel(t, 0)
	must(t, err)
	if d := c.Rows[0].Delta(results.QPS); d.Verdict != compare.Slower || !near(d.Change, -0.05) {
		t.Errorf("after %d rounds: %+v", c.Rounds, d)
	}
}

func TestDuelCutShortKeepsWholeRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, broke := mixedField("same"), errors.New("no space left")
		duel := compare.Duel{Options: compare.DefaultOptions(), Measure: func(ctx context.Context, ids []string) (compare.Round, error) {
			if len(a.rounds) == 2 {
				return compare.Round{}, broke
			}
			return a.measure(ctx, ids)
		}}
		if c, err := duel.Run(t.Context()); !errors.Is(err, broke) || c.Rounds != 2 || len(c.Base.Runs) != 2 || c.Passed() {
			t.Errorf("got %v after %d rounds", err, c.Rounds)
		}
	})
}

func TestDuelRefusesUnlikePoolsAfterOneRound(t *testing.T) {
	a := mixedField("same")
	a.change = func(m *results.Measurement, _ int) { m.Pool = "another" }
	_, err := a.duel(t, 0)
	wantError(t, err, fault.ExitInput, "different pools")
	if len(a.rounds) != 1 {
		t.Errorf("it took %d rounds", len(a.rounds))
	}
}

func TestAWrongAnswerEndsADuel(t *testing.T) {
	a := mixedField("same")
	a.change = func(m *results.Measurement, round int) {
		if round == 2 {
			missing("rows of q: 1")(m)
		}
	}
	c, err := a.duel(t, 0)
	must(t, err)
	wantError(t, c.Err(), fault.ExitGate, "1 failed")
	if c.Rounds != 2 {
		t.Errorf("it took %d rounds", c.Rounds)
	}
}
