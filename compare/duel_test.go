package compare_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// An arena plays the servers of a duel. Each measurement takes a second.
type arena struct {
	queries []string
	// qps gives a query's throughput in a round, counted from 1. Zero fails the measurement.
	qps    func(name string, side compare.Contender, round int) float64
	rounds [2]int
	turns  []string
}

func (a *arena) measure(_ context.Context, s compare.Contender, ids []string) (*results.Run, error) {
	a.rounds[s]++
	turn := s.String()
	var measurements []*results.Measurement
	for _, name := range a.queries {
		qps := a.qps(name, s, a.rounds[s])
		m := query(name, samples{results.QPS: {qps}, results.Mean: {1}, results.P99: {1}, results.PeakRAM: {1}})
		if qps == 0 {
			m.Status, m.Metrics = results.Failed, nil
		}
		if ids == nil || slices.Contains(ids, m.ID()) {
			time.Sleep(time.Second)
			measurements, turn = append(measurements, m), turn+" "+name
		}
	}
	a.turns = append(a.turns, turn)
	return side(measurements...)[0], nil
}

func mixedField() *arena {
	return &arena{queries: []string{"same", "halved", "broken", "noisy"}, qps: func(name string, s compare.Contender, round int) float64 {
		qps := around(1000, 40)[round]
		switch {
		case name == "halved" && s == compare.Head:
			return qps / 2
		case name == "broken" && s == compare.Head:
			return 0
		case name == "noisy":
			return qps + 400*float64((round+int(s))%2)
		}
		return qps
	}}
}

func TestDuelRepeatsOnlyTheUndecidedWithinItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, options, started := mixedField(), compare.DefaultOptions(), time.Now()
		var undecided []int
		options.Budget, options.Round = 35*time.Second, func(_, n int) { undecided = append(undecided, n) }
		c, err := compare.Duel(t.Context(), a.measure, options)
		must(t, err)
		want := []string{
			"base same halved broken noisy", "head same halved broken noisy", "head same halved noisy", "base same halved noisy",
			"base same halved noisy", "head same halved noisy", "head noisy", "base noisy", "base noisy", "head noisy",
		}
		if diff := cmp.Diff(want, a.turns[:10]) + cmp.Diff([]int{3, 3, 1, 1, 1, 1, 1, 1, 1, 1}, undecided); diff != "" {
			t.Error(diff)
		}
		if took := time.Since(started); took != 34*time.Second || c.Rounds != 10 || c.Undecided() != 1 {
			t.Errorf("%d rounds took %s and left %d undecided", c.Rounds, took, c.Undecided())
		}
		wantError(t, c.Err(), fault.ExitGate, "1 slower, 1 failed, 1 unchanged, 1 without enough data")
		wantCaveat(t, c.Caveats, compare.Undecided, "budget of 35s")
	})
}

func TestDuelEndsWithoutABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for queries, rounds := range map[string]int{"same": 3, "noisy": 30} {
			a := mixedField()
			a.queries = []string{queries}
			c, err := compare.Duel(t.Context(), a.measure, compare.DefaultOptions())
			must(t, err)
			if c.Rounds != rounds || !c.Passed() || (c.Verdict() == compare.NoChange) != (queries == "same") {
				t.Errorf("%s: after %d rounds, %s", queries, c.Rounds, c.Headline())
			}
		}
	})
}

func TestDuelSeesThroughDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := &arena{queries: []string{"q"}, qps: func(_ string, s compare.Contender, round int) float64 {
			return 1000 / float64(round) * (1 - 0.05*float64(s))
		}}
		c, err := compare.Duel(t.Context(), a.measure, compare.DefaultOptions())
		must(t, err)
		if d := c.Rows[0].Delta(results.QPS); d.Verdict != compare.Slower || !near(d.Change, -0.05) {
			t.Errorf("after %d rounds: %+v", c.Rounds, d)
		}
	})
}

func TestDuelCutShortKeepsWholeRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, broke := mixedField(), errors.New("no space left")
		c, err := compare.Duel(t.Context(), func(ctx context.Context, s compare.Contender, ids []string) (*results.Run, error) {
			if len(a.turns) == 5 {
				return nil, broke
			}
			return a.measure(ctx, s, ids)
		}, compare.DefaultOptions())
		if !errors.Is(err, broke) || c.Rounds != 2 || len(c.Base.Runs) != 2 {
			t.Errorf("got %v after %d rounds", err, c.Rounds)
		}
	})
}

func TestDuelRefusesUnlikePoolsAfterOneRound(t *testing.T) {
	turns := 0
	_, err := compare.Duel(t.Context(), func(_ context.Context, s compare.Contender, _ []string) (*results.Run, error) {
		turns++
		return side(with(query("q", nil), func(m *results.Measurement) { m.Pool = fmt.Sprint(s) }))[0], nil
	}, compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "different pools")
	if turns != 2 {
		t.Errorf("it took %d turns", turns)
	}
}

func TestAWrongAnswerEndsADuel(t *testing.T) {
	rounds := 0
	c, err := compare.Duel(t.Context(), func(_ context.Context, s compare.Contender, _ []string) (*results.Run, error) {
		m := query("q", samples{results.QPS: {1000}, results.Mean: {1}, results.P99: {1}, results.PeakRAM: {1}})
		if s == compare.Head {
			if rounds++; rounds == 2 {
				missing("rows of q: 1")(m)
			}
		}
		return side(m)[0], nil
	}, compare.DefaultOptions())
	must(t, err)
	wantError(t, c.Err(), fault.ExitGate, "1 failed")
	if c.Rounds != 2 {
		t.Errorf("it took %d rounds", c.Rounds)
	}
}
