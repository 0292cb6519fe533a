package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// ErrInterrupted ends a run whose context was cancelled. What was measured has been saved.
var ErrInterrupted = errors.New("interrupted")

// Run measures every step. A step that fails is recorded and the others go on,
// so the error is nil unless the run could not continue. See Outcome.
func Run(ctx context.Context, steps []*Step, options Options) (*results.Run, error) {
	s, err := Open(ctx, steps, options)
	if ctx.Err() != nil && err != nil {
		return nil, ErrInterrupted
	} else if err != nil {
		return nil, err
	}
	err = s.runStages(ctx)
	if options.Resume != nil && s.forecast.done == 0 && fault.ExitCode(err) == fault.ExitInput {
		// The file of a run that cannot go on stays as it was.
		return nil, errors.Join(err, s.Close())
	}
	s.run.Interrupted, s.run.Finished = err != nil, time.Now().UTC()
	return s.run, errors.Join(err, s.stopLive(), s.save(), s.Close())
}

// CheckData finds the mistakes in the steps' data files that show without a server or a download.
func CheckData(ctx context.Context, steps []*Step, options Options) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.selection.Data.Downloads() })
	return (&Session{options: options}).openStages(ctx, steps)
}

func (s *Session) runStages(ctx context.Context) error {
	for _, st := range s.stages {
		for _, j := range st.jobs {
			s.forecast.expect(j.Step, j.left())
		}
	}
	var err error
	for _, stages := range s.rivals() {
		if err = s.runRounds(ctx, stages); err != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

// rivals groups the stages that take turns: those of one graph on different targets, where each
// measurement has a new server anyway.
func (s *Session) rivals() (groups [][]*stage) {
	takesTurns := func(st *stage) bool {
		return !slices.ContainsFunc(st.jobs, func(j *job) bool { return j.Method.Restart != Each || j.Target.Config.Place == results.External })
	}
	for _, st := range s.stages {
		i := slices.IndexFunc(groups, func(group []*stage) bool {
			return group[0].data.Fingerprint() == st.data.Fingerprint() && takesTurns(group[0]) && takesTurns(st)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], st)
	}
	return groups
}

// runRounds goes through the steps of all the stages once for each repetition, so that
// a slow spell of the machine widens many spreads instead of shifting one mean.
func (s *Session) runRounds(ctx context.Context, stages []*stage) error {
	for more := true; more; {
		more = false
		for _, st := range stages {
			if err := st.open(ctx); err != nil {
				return err
			}
			for _, j := range st.jobs {
				if !j.pending() {
					continue
				}
				if err := s.repeat(ctx, st, j); err != nil {
					return err
				}
				more = true
			}
		}
	}
	return nil
}

// repeat adds one repetition to a job's measurement and saves the run.
func (s *Session) repeat(ctx context.Context, st *stage, j *job) error {
	began := time.Now()
	err := st.measure(ctx, j)
	if ctx.Err() != nil && err != nil {
		// The steps of a search say something even without its end.
		if c := j.result.Capacity; c != nil && len(c.Steps) > 0 && len(j.result.Repetitions) == 0 {
			j.end(results.Failed, "the search was interrupted")
			s.record(j)
		}
		return ErrInterrupted
	}
	if err != nil {
		j.end(results.Failed, err.Error())
	}
	s.forecast.finish(j.Step, time.Since(began))
	if err != nil {
		s.forecast.expect(j.Step, -max(0, j.Method.Repeat-max(1, len(j.result.Repetitions))))
	}
	s.record(j)
	// The server's files go first: they may be what filled the disk.
	if err := errors.Join(st.release(j), s.save()); err != nil {
		return err
	}
	s.announce(j)
	return nil
}

// record puts a job's measurement into the run.
func (s *Session) record(j *job) {
	j.summarise()
	if !j.recorded {
		j.recorded = true
		s.run.Measurements = append(slices.DeleteFunc(s.run.Measurements, func(m *results.Measurement) bool { return m == j.failed }), j.result)
	}
}

func (s *Session) announce(j *job) {
	outcome, _, _ := strings.Cut("failed: "+j.result.Reason, "\n")
	if m := j.result; m.Status == results.Done {
		metrics := results.Measure(m.Repetitions[len(m.Repetitions)-1])
		outcome = results.QPS.Format(metrics[results.QPS]) + ", mean " + results.Mean.Format(metrics[results.Mean])
		outcome += skewWords(m.Repetitions[len(m.Repetitions)-1].Load)
	}
	line, f := j.Key.Name(), s.forecast
	if len(s.commits) > 1 {
		line += " on " + j.Key.Target
	}
	line += ": " + outcome
	if f.total > 0 {
		line = fmt.Sprintf("[%d/%d] %s", f.done, f.total, line)
	}
	if f.done < f.total {
		line += fmt.Sprintf(" (about %s left)", f.left())
	}
	s.options.Progress.Note("%s", line)
}

// Outcome returns the error of a run in which a measurement failed or a check was missed.
func Outcome(run *results.Run) error {
	var failed, missed []string
	measured := false
	for _, m := range run.Measurements {
		measured = measured || m.Status != results.Skipped
		if m.Status == results.Failed {
			failed = append(failed, m.Name()+": "+m.Reason)
		}
		for _, check := range m.Checks {
			if !check.Passed {
				missed = append(missed, fmt.Sprintf("%s: %s (%s)", m.Name(), check.Condition, check.Found))
			}
		}
	}
	switch {
	case len(failed) > 0:
		return fmt.Errorf("%d of %d measurements failed, the first being %s", len(failed), len(run.Measurements), failed[0])
	case len(missed) > 0:
		return fault.Gate("checks failed: %d, the first being %s", len(missed), missed[0])
	case !measured:
		return fault.Input("nothing was measured: the server can run none of the selected queries")
	}
	return nil
}
