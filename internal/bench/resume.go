package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

func cannotResume(format string, args ...any) error {
	return fault.Input("--resume: "+format+", so the run cannot go on: start a new one", args...)
}

// changedSetting names a setting that keeps a run from going on, or returns nothing.
func changedSetting(old, now results.SettingList) string {
	return old.Affecting(results.AffectsResume).Changed(now.Affecting(results.AffectsResume))
}

// resume takes over an earlier run, provided that it measured the same things in the same way.
func (s *session) resume(old *results.Run) error {
	if name := changedSetting(old.Host.List(), s.run.Host.List()); name != "" {
		return cannotResume("the machine has changed (%s)", name)
	}
	run := *old
	run.Interrupted = false
	run.Finished = time.Time{}
	// What failed or was skipped is tried again. A failure with sound repetitions stays in the file until then.
	run.Measurements = slices.DeleteFunc(slices.Clone(old.Measurements), func(m *results.Measurement) bool {
		return m.Status != results.Done && !slices.ContainsFunc(m.Repetitions, isSound)
	})
	results.AddCaveats(&run.Caveats, results.NewCaveat(results.Resumed, "The run was resumed at %s.", s.run.Started.Format(time.DateTime+" MST")))
	s.run = &run
	s.resumed = byID(run.Measurements)
	unplanned := byID(old.Measurements)
	for _, st := range s.stages {
		if target := old.TargetOf(st.key()); target != nil && st.live != nil {
			info := st.live.runner.Info()
			if name := changedSetting(target.List(), info.List()); name != "" && target.StorageMode == info.StorageMode {
				return cannotResume("the server %s or its settings have changed (%s)", target.Name, name)
			}
		}
		for _, m := range st.measurements {
			delete(unplanned, idOf(m.result.Key))
			if err := s.resumeMeasurement(m); err != nil {
				return err
			}
		}
	}
	for m := range maps.Values(unplanned) {
		if !m.Authorized {
			return cannotResume("the file holds %s on %s with %s and the warm-up %s, which these flags do not ask for",
				m.Name(), m.Target, cmp.Or(m.Paces(), phrase.Counted(m.Workers, "worker")), m.WarmUp)
		}
	}
	return nil
}

func byID(measurements []*results.Measurement) map[[2]string]*results.Measurement {
	index := map[[2]string]*results.Measurement{}
	for _, m := range measurements {
		index[idOf(m.Key)] = m
	}
	return index
}

// resumeMeasurement gives a measurement the repetitions that the earlier run holds of it, if any.
func (s *session) resumeMeasurement(m *measurement) error {
	old := s.resumed[idOf(m.result.Key)]
	m.unobserved = s.options.Profile && old != nil && old.Profile == nil
	switch {
	case old == nil:
	case old.Status != results.Done:
		m.earlier = old
	case old.Data != m.result.Data && !m.Target.Config.NoImport:
		return cannotResume("the data of %s has changed", m.Key.Name())
	case m.differsFrom(old) != "":
		return cannotResume("the settings of %s have changed (%s)", m.Key.Name(), m.differsFrom(old))
	case s.options.DifferentVendors:
		// Every server is asked for its answers again, which also shows whose text was mended.
		m.earlier = old
	case m.unobserved:
		// Its pool has to be bound for the profile.
		m.earlier = old
	default:
		m.adopt(old)
	}
	return nil
}

// differsFrom names what keeps the measurement's repetitions from standing beside earlier ones, or returns nothing.
func (m *measurement) differsFrom(old *results.Measurement) string {
	search := cmp.Or(old.Capacity, &results.Capacity{})
	switch {
	case m.Method.Count > 0 && m.Method.Count != old.Count:
		return "count"
	case !slices.Equal(search.Objective, m.Method.objective()):
		return "objective"
	case old.Paces() != m.result.Paces() || search.Stream != m.Method.RaisedStream:
		return "streams"
	}
	return changedSetting(old.Settings.List(), m.result.Settings.List())
}

func isSound(r results.Repetition) bool { return r.Error == "" }

// sameWork says that a server ran what it would run now. The text of another vendor may have changed, and with it the pool's fingerprint.
func sameWork(old, now *results.Measurement) bool {
	return cmp.Or(old.Text, now.Text) == now.Text && (cmp.Or(old.Pool, now.Pool) == now.Pool || now.Draws != "" && old.Draws == now.Draws)
}

// wasFinished says that an earlier run has figures that this measurement takes over or replaces.
func (m *measurement) wasFinished() bool { return m.earlier != nil && m.earlier.Status == results.Done }

// lostFigures returns the failure of a measurement that would replace such figures, or nil.
func (st *stage) lostFigures() error {
	for _, m := range st.measurements {
		if m.wasFinished() && m.result.Status == results.Failed {
			return fmt.Errorf("%s on %s: %s", m.Key.Name(), m.Key.Target, m.result.Reason)
		}
	}
	return nil
}

// salvage gives a measurement its sound earlier repetitions, unless it was mended by changing the work.
func (m *measurement) salvage() {
	old := m.earlier
	if old == nil || !m.pending() || !sameWork(old, m.result) || old.Data != m.result.Data || m.differsFrom(old) != "" {
		return
	}
	old.Repetitions = slices.DeleteFunc(old.Repetitions, func(r results.Repetition) bool { return !isSound(r) })
	old.Pool = m.result.Pool
	old.Status = results.Done
	old.Reason = ""
	old.Caveats = slices.DeleteFunc(old.Caveats, func(c results.Caveat) bool { return c.Code == results.NotStarted })
	m.adopt(old)
}

func (m *measurement) adopt(old *results.Measurement) {
	m.result = old
	m.recorded = true
	for _, check := range old.Checks {
		// The thresholds are those of this command line. A search's objective only looks like one.
		if old.IsExpectation(check) || check.Condition == strings.Join(m.Method.objective(), ", ") {
			m.expect(check)
		}
	}
	m.summarise()
}
