package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// Duel lets the targets named base and head take turns until the verdicts are in.
// If it is cut short after a whole round, the comparison so far comes with the error.
func Duel(ctx context.Context, cases []*Case, options Options, verdicts compare.Options) (*compare.Comparison, error) {
	for _, c := range cases {
		if name := c.Key.Target; name != compare.Base.String() && name != compare.Head.String() {
			return nil, fault.Input("a duel has one server on each side, so it cannot sweep %s", name[len("base"):])
		}
	}
	s, err := open(ctx, cases, options)
	if err != nil {
		return nil, err
	}
	verdicts.Round = func(round, undecided int) { s.options.Progress.Note("Round %d leaves %d undecided", round, undecided) }
	turns := 0
	comparison, err := compare.Duel(ctx, func(ctx context.Context, side compare.Contender, ids []string) (*results.Run, error) {
		latest, err := s.turn(ctx, side.String(), ids)
		all := s.resultOf(side.String())
		turns++
		turn := *all
		turn.ID = fmt.Sprintf("%s-%d", all.ID, turns)
		turn.Measurements = latest
		all.Finished = time.Now().UTC()
		return &turn, errors.Join(err, s.save(all))
	}, verdicts)
	return comparison, errors.Join(orInterrupted(ctx, err), s.close())
}

// turn measures one target once more, and returns only those repetitions. ids, unless nil, chooses by Key.ID.
func (s *session) turn(ctx context.Context, target string, ids []string) (latest []*results.Measurement, err error) {
	chosen := map[string]bool{}
	for _, id := range ids {
		chosen[id] = true
	}
	for _, st := range s.stages {
		if st.target.Name != target {
			continue
		}
		if err := st.open(ctx); err != nil {
			return nil, err
		}
		for _, m := range st.measurements {
			if ids != nil && !chosen[m.result.ID()] {
				continue
			}
			before := len(m.result.Repetitions)
			if m.result.Status == results.Done {
				if err := s.repeat(ctx, st, m); err != nil {
					return nil, err
				}
				s.announce(m, false)
			}
			result := *m.result
			result.Repetitions = result.Repetitions[before:]
			result.Summarise()
			latest = append(latest, &result)
		}
	}
	return latest, nil
}

// resultOf returns what has been measured on one target, as a run of its own.
func (s *session) resultOf(target string) *results.Run {
	run := *s.run
	run.ID += "-" + target
	run.Git = s.commits[target]
	run.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(t results.Target) bool { return t.Name != target })
	run.Datasets = slices.DeleteFunc(slices.Clone(run.Datasets), func(d results.Dataset) bool { return d.Target != target })
	run.Measurements = slices.DeleteFunc(slices.Clone(run.Measurements), func(m *results.Measurement) bool { return m.Target != target })
	return &run
}
