package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// ErrInterrupted ends a run whose context was cancelled. What was measured has been saved.
var ErrInterrupted = errors.New("interrupted")

// orInterrupted replaces the error that a cancelled context caused.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

// Run measures every case. One that fails is recorded and the others go on,
// so the error is nil unless the run could not continue. See Outcome.
func Run(ctx context.Context, cases []*Case, options Options) (*results.Run, error) {
	s, err := open(ctx, cases, options)
	if err != nil {
		return nil, err
	}
	s.recordsPlans = true
	for _, st := range s.stages {
		for _, m := range st.measurements {
			s.forecast.update(m)
		}
	}
	err = s.runStages(ctx)
	if options.Resume != nil && s.forecast.done == 0 && fault.ExitCode(err) == fault.ExitInput {
		// The file of a run that cannot go on stays as it was.
		return nil, errors.Join(err, s.close())
	}
	s.run.Interrupted = err != nil
	s.run.Finished = time.Now().UTC()
	return s.run, errors.Join(err, s.activate(nil), s.save(s.run), s.close())
}

func (s *session) runStages(ctx context.Context) error {
	if s.options.DifferentVendors {
		if err := s.checkAnswers(ctx); err != nil {
			return err
		}
		s.findPeers()
		s.stages = jitFirst(s.stages)
	}
	for _, stages := range s.interleavedStages() {
		if err := s.runRounds(ctx, stages); err != nil {
			return err
		}
	}
	return nil
}

// CheckData finds the mistakes in the cases' data files that show without a server or a download, and says how each table is read.
func CheckData(ctx context.Context, cases []*Case, options Options) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return c.selection.Data.Downloads() })
	s := &session{options: options.withDefaults()}
	err := cache.Root(options.CacheDir).Create()
	if err == nil {
		err = s.openStages(ctx, cases)
	}
	shown := map[string]bool{}
	for _, st := range s.stages {
		for _, reading := range st.data.Readings() {
			if !shown[reading] {
				s.options.Progress.Note("%s", reading)
			}
			shown[reading] = true
		}
	}
	return err
}

// interleavedStages groups the stages that take turns: those of one graph on different targets,
// where each repetition has a new server anyway. Different vendors take turns even if that costs a start.
func (s *session) interleavedStages() (groups [][]*stage) {
	keepsServer := func(m *measurement) bool {
		if s.options.DifferentVendors {
			return m.Method.Restart == Never
		}
		return m.Method.Restart != Each || m.Target.Config.Place == results.External
	}
	groupOf := map[string]int{}
	for _, st := range s.stages {
		graph := st.data.Fingerprint()
		switch i, known := groupOf[graph]; {
		case slices.ContainsFunc(st.measurements, keepsServer):
			groups = append(groups, []*stage{st})
		case known:
			groups[i] = append(groups[i], st)
		default:
			groupOf[graph] = len(groups)
			groups = append(groups, []*stage{st})
		}
	}
	return groups
}

// runRounds goes through the measurements of all the stages once for each repetition, so that
// a slow spell of the machine widens many spreads instead of shifting one mean.
func (s *session) runRounds(ctx context.Context, stages []*stage) error {
	for more := true; more; {
		more = false
		for _, st := range stages {
			if err := st.open(ctx); err != nil {
				return err
			}
			for _, m := range st.pending() {
				if err := s.repeat(ctx, st, m); err != nil {
					return err
				}
				if err := s.save(s.run); err != nil {
					return err
				}
				s.announce(m)
				m.unobserved = true
				more = true
				// An observation ends its server, on which the later samples of --restart never have to go on.
				if m.Method.Restart == Never {
					continue
				}
				if err := s.observeIfDone(ctx, st, m); err != nil {
					return err
				}
			}
		}
	}
	for _, st := range stages {
		for _, m := range st.measurements {
			if err := s.observeIfDone(ctx, st, m); err != nil {
				return err
			}
		}
	}
	return nil
}

// repeat adds one repetition to a measurement. A failure is the measurement's own, and an error ends the run.
func (s *session) repeat(ctx context.Context, st *stage, m *measurement) error {
	began := time.Now()
	if err := s.activate(st); err != nil {
		return err
	}
	err := st.measure(ctx, m)
	// A start may have added a caveat to the target.
	st.recordTarget()
	if err != nil && ctx.Err() != nil {
		// The steps of a search say something even without its end.
		if c := m.result.Capacity; c != nil && len(c.Steps) > 0 && len(m.result.Repetitions) == 0 {
			m.end(results.Failed, "the search was interrupted")
			s.record(m)
		}
		return ErrInterrupted
	}
	s.forecast.finish(m, time.Since(began))
	if err != nil {
		m.fail(err)
		s.record(m)
		// The server may be dead, or still busy with a query that timed out.
		return st.live.stop()
	}
	s.record(m)
	// The server's files go before the run is saved, as they may be what filled the disk.
	return st.live.release(ctx, m.Method.Restart)
}

// record puts a measurement's result into the run.
func (s *session) record(m *measurement) {
	m.summarise()
	s.forecast.update(m)
	switch {
	case m.recorded:
	case m.earlier != nil:
		*m.earlier = *m.result
		m.result = m.earlier
	default:
		s.run.Measurements = append(s.run.Measurements, m.result)
	}
	m.recorded = true
}

// announce says how a measurement's latest repetition went and how far the run is.
func (s *session) announce(m *measurement) {
	line := m.Key.Name()
	if s.sweepsWorkers && m.Key.Workers > 0 {
		line += " workers=" + strconv.Itoa(m.Key.Workers)
	}
	if len(s.commits) > 1 {
		line += " on " + m.Key.Target
	}
	if m.result.Status == results.Done {
		latest := m.result.Repetitions[len(m.result.Repetitions)-1]
		l := latest.Load
		line += ": " + describeRepetition(latest)
		if l.StartSkewError != 0 {
			line += fmt.Sprintf(", start skew %s ± %s", results.Mean.Format(l.StartSkew), results.Mean.Format(l.StartSkewError))
		}
	} else {
		line, _, _ = strings.Cut(line+": failed: "+m.result.Reason, "\n")
	}
	f := s.forecast
	line = fmt.Sprintf("[%d/%d] %s", f.done, f.done+f.left, line)
	if f.left > 0 {
		line += fmt.Sprintf(" (about %s left)", f.timeLeft())
	}
	s.options.Progress.Note("%s", line)
}

// Outcome returns the error of a run in which a measurement failed or a check was missed.
func Outcome(run *results.Run) error {
	var failed, missed []string
	measured := false
	var keys []results.Key
	for _, m := range run.Measurements {
		keys = append(keys, m.Key)
	}
	for i, name := range results.Names(keys) {
		m := run.Measurements[i]
		measured = measured || m.Status != results.Skipped
		if m.Status == results.Failed {
			failed = append(failed, name)
		}
		for _, check := range m.Checks {
			if !check.Passed {
				missed = append(missed, fmt.Sprintf("%s: %s (%s)", name, check.Condition, check.Found))
			}
		}
	}
	switch differing := differingAnswers(run); {
	case len(failed) > 0:
		return fmt.Errorf("%d of %s failed, the first being %s", len(failed), phrase.Counted(len(run.Measurements), "measurement"), failed[0])
	case len(differing) > 0:
		return fault.Gate("the answers differ for %s, the first being %s", phrase.Counted(len(differing), "query"), differing[0])
	case len(missed) > 0:
		return fault.Gate("checks failed: %d, the first being %s", len(missed), missed[0])
	case !measured:
		return fault.Input("nothing was measured: the server can run none of the selected queries")
	}
	return nil
}
