package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func cannotResume(format string, args ...any) error {
	return fault.Input("--resume: "+format+", so the run cannot go on: start a new one", args...)
}

// resume takes over an earlier run, provided that it measured the same things in the same way.
func (s *Session) resume(old *results.Run) error {
	if old.Host != s.run.Host {
		return cannotResume("the machine has changed")
	}
	planned := map[*results.Measurement]bool{}
	for _, st := range s.stages {
		if err := st.checkUnchanged(old); err != nil {
			return err
		}
		for _, j := range st.jobs {
			planned[earlier(old, j)] = true
		}
	}
	for _, m := range old.Measurements {
		if !planned[m] && !m.Authorized {
			return cannotResume("the file holds %s on %s with %s and the warm-up %s, which these flags do not ask for",
				m.Name(), m.Target, phrase.Counted(m.Workers, "worker"), m.WarmUp)
		}
	}
	run := *old
	run.Interrupted, run.Finished = false, time.Time{}
	// What failed or was skipped is tried again. A failure with sound repetitions stays in the file until then.
	run.Measurements = slices.DeleteFunc(slices.Clone(old.Measurements), func(m *results.Measurement) bool {
		return m.Status != results.Done && !slices.ContainsFunc(m.Repetitions, isSound)
	})
	results.AddCaveats(&run.Caveats, results.NewCaveat("resumed", "The run was interrupted and went on at %s.", s.run.Started.Format(time.DateTime+" MST")))
	s.run = &run
	for _, st := range s.stages {
		for _, j := range st.jobs {
			s.resumeJob(j)
		}
	}
	return nil
}

func (st *stage) checkUnchanged(old *results.Run) error {
	if st.runner == nil {
		return nil
	}
	if target := old.TargetOf(st.jobs[0].result.Key); target != nil && !sameServer(target.Info, st.runner.Info()) {
		return cannotResume("the server %s or its settings have changed", target.Name)
	}
	for _, j := range st.jobs {
		m := earlier(old, j)
		switch {
		case m == nil || m.Status != results.Done:
		case m.Data != j.result.Data && !j.Target.Config.NoImport:
			return cannotResume("the data of %s has changed", j.Key.Name())
		case !j.measuresLike(m):
			return cannotResume("the settings of %s have changed", j.Key.Name())
		}
	}
	return nil
}

func sameServer(a, b results.Info) bool {
	identity := func(i results.Info) string {
		// Only an external server has no build to know it by.
		if i.Place == results.External {
			i.Build = i.Source + " " + i.Version
		}
		return fmt.Sprint(i.Place, i.Build, i.Settings, i.CPUs, i.CPULimit, i.MemoryLimit)
	}
	return identity(a) == identity(b)
}

// measuresLike reports whether the job's repetitions can stand beside those of m.
func (j *job) measuresLike(m *results.Measurement) bool {
	var objective []string
	if m.Capacity != nil {
		objective = m.Capacity.Objective
	}
	return querygen.Digest(m.Settings) == querygen.Digest(j.result.Settings) &&
		(j.Method.Count == 0 || j.Method.Count == m.Count) &&
		slices.EqualFunc(j.Method.Objective, objective, func(t results.Threshold, text string) bool { return t.String() == text })
}

// resumeJob gives a job the repetitions that the session's run already holds.
func (s *Session) resumeJob(j *job) {
	if s.options.Resume == nil {
		return
	}
	switch m := earlier(s.run, j); {
	case m == nil:
	case m.Status == results.Done:
		j.adopt(m)
	default:
		j.failed = m
	}
}

func isSound(r results.Repetition) bool { return r.Error == "" }

// salvage gives a job the repetitions from before its failure, unless the failure was mended by changing the work.
func (j *job) salvage() {
	m := j.failed
	if m == nil || !j.pending() || m.Pool != j.result.Pool || m.Data != j.result.Data || !j.measuresLike(m) {
		return
	}
	m.Status, m.Reason = results.Done, ""
	m.Repetitions = slices.DeleteFunc(m.Repetitions, func(r results.Repetition) bool { return !isSound(r) })
	j.adopt(m)
}

func (j *job) adopt(m *results.Measurement) {
	j.result, j.recorded = m, true
	for _, check := range m.Checks {
		// The thresholds are those of this command line. A search's objective only looks like one.
		if m.IsExpectation(check) || m.Capacity != nil && check.Condition == strings.Join(m.Capacity.Objective, ", ") {
			j.expect(check)
		}
	}
	j.summarise()
}

func earlier(run *results.Run, j *job) *results.Measurement {
	id := j.result.ID()
	for _, m := range run.Measurements {
		if m.Target == j.Key.Target && m.Query == j.Key.Query && m.ID() == id {
			return m
		}
	}
	return nil
}
