package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// Turn measures one target's steps once more, and returns a run of only those repetitions.
// ids, unless nil, chooses the steps by Key.ID. It lets a duel alternate between targets.
func (s *Session) Turn(ctx context.Context, target string, ids []string) (*results.Run, error) {
	stages := slices.DeleteFunc(slices.Clone(s.stages), func(st *stage) bool { return st.jobs[0].Key.Target != target })
	if len(stages) > 1 {
		// Each import would replace the graph that the other's next turn needs.
		if config := stages[0].jobs[0].Target.Config; config.Place == results.External && !config.NoImport {
			return nil, fault.Input("an external server holds one graph at a time: select one dataset for each duel")
		}
	}
	var measurements []*results.Measurement
	for _, st := range stages {
		if err := st.open(ctx); err != nil {
			return nil, err
		}
		for _, j := range st.jobs {
			if ids != nil && !slices.Contains(ids, j.result.ID()) {
				continue
			}
			before := len(j.result.Repetitions)
			if j.result.Status == results.Done {
				if err := s.repeat(ctx, st, j); err != nil {
					return nil, err
				}
			}
			latest := *j.result
			latest.Repetitions = latest.Repetitions[before:]
			latest.Summarise()
			measurements = append(measurements, &latest)
		}
	}
	s.turns++
	run := s.ResultOf(target)
	run.ID, run.Measurements = fmt.Sprintf("%s-%d", run.ID, s.turns), measurements
	return run, nil
}

// ResultOf returns what has been measured on one target, as a run of its own.
func (s *Session) ResultOf(target string) *results.Run {
	run := *s.run
	run.ID += "-" + target
	run.Git = s.commits[target]
	run.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(t results.Target) bool { return t.Name != target })
	run.Datasets = slices.DeleteFunc(slices.Clone(run.Datasets), func(d results.Dataset) bool { return d.Target != target })
	run.Measurements = slices.DeleteFunc(slices.Clone(run.Measurements), func(m *results.Measurement) bool { return m.Target != target })
	return &run
}
