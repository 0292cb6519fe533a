package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A stage is one graph on one target, with the jobs that run there.
type stage struct {
	session  *Session
	runner   *runners.Runner
	data     *dataset.Dataset
	jobs     []*job
	opened   bool
	snapshot *runners.Snapshot

	// server is nil between measurements, unless the restart policy keeps it.
	server *runners.Server
	// used says that the server is no longer as it started, and written that its graph is not either.
	used, written, authorized bool
}

func (st *stage) add(step *Step) {
	st.jobs = append(st.jobs, newJob(step, st.data.Fingerprint()))
}

// open imports the graph, and binds, explains and sizes every pool before anything is timed.
// A fault of the server fails the stage's jobs; only a mistake of the user's ends the run.
func (st *stage) open(ctx context.Context) error {
	if st.opened {
		return nil
	}
	st.opened = true
	expected := map[*job]int{}
	for _, j := range st.jobs {
		expected[j] = j.left()
	}
	err := st.prepare(ctx)
	switch {
	case ctx.Err() != nil:
		return ErrInterrupted
	case fault.ExitCode(err) == fault.ExitInput:
		return err
	}
	s := st.session
	for _, j := range st.jobs {
		if err != nil && j.pending() {
			j.end(results.Failed, err.Error())
		}
		if j.result.Status != results.Done {
			s.record(j)
		}
		if s.forecast.total > 0 {
			s.forecast.expect(j.Step, j.left()-expected[j])
		}
	}
	if err != nil {
		return errors.Join(s.stopLive(), s.save())
	}
	return nil
}

func (st *stage) prepare(ctx context.Context) (err error) {
	if st.runner == nil {
		return nil
	}
	if st.skipUnsupported(); !slices.ContainsFunc(st.jobs, (*job).pending) && !st.mayOweAuthorization() {
		return nil
	}
	if err := st.session.stopLive(); err != nil {
		return err
	}
	st.snapshot, err = st.runner.Prepare(ctx, st.data)
	st.recordTarget()
	if err != nil {
		return err
	}
	st.addAuthorizationPass()
	if st.skipUnsupported(); !slices.ContainsFunc(st.jobs, (*job).pending) {
		return nil
	}
	if err := st.start(ctx); err != nil {
		return err
	}
	if err := st.recordDataset(); err != nil {
		return err
	}
	if err := st.bindPools(ctx); err != nil {
		return err
	}
	return st.sizePools(ctx)
}

func (st *stage) skipUnsupported() {
	info := st.runner.Info()
	for _, j := range st.jobs {
		if reason := j.unsupported(info.Vendor, info.Version); reason != "" && j.pending() {
			j.end(results.Skipped, reason)
		}
	}
}

// mayOweAuthorization says that a resumed run may have ended in the authorization pass, whose jobs come last.
func (st *stage) mayOweAuthorization() bool {
	return st.runner.Traits().Restartable && slices.ContainsFunc(st.jobs, func(j *job) bool { return j.recorded && j.Method.Authorization })
}

func (st *stage) addAuthorizationPass() {
	for _, j := range st.jobs {
		if !j.Method.Authorization || j.Key.Authorized || j.Skip != "" {
			continue
		}
		if reason := st.runner.WhyNoAuthorization(); reason != "" {
			results.AddCaveats(&st.session.run.Caveats, results.NewCaveat("no-authorization", "The authorization pass was skipped: %s.", reason))
			return
		}
		st.add(j.authorized())
		st.session.resumeJob(st.jobs[len(st.jobs)-1])
	}
}

// adoptStorageMode files the jobs under whatever mode the owner of an external server chose.
func (st *stage) adoptStorageMode() {
	if mode := st.runner.Info().StorageMode; mode != "" && mode != st.jobs[0].Key.StorageModeOrDefault() {
		for _, j := range st.jobs {
			j.result.StorageMode = mode
		}
	}
}

func (st *stage) recordTarget() {
	run, key := st.session.run, st.jobs[0].Key
	target := results.Target{Name: key.Target, Info: st.runner.Info()}
	if known := run.TargetOf(st.jobs[0].result.Key); known != nil {
		*known = target
	} else {
		run.Targets = append(run.Targets, target)
	}
}

func (st *stage) recordDataset() error {
	run, key := st.session.run, st.jobs[0].result.Key
	d := results.Dataset{
		Target: key.Target, StorageMode: key.StorageMode, Name: key.Dataset, Variant: key.Variant,
		Fingerprint: st.data.Fingerprint(), Import: st.snapshot.Import,
	}
	if !st.snapshot.Imported {
		// The definition says nothing about data that was already there.
		d.Fingerprint = fmt.Sprint("existing ", d.Counts)
	}
	d.LoadedRAM, _ = st.server.RAM()
	for _, j := range st.jobs {
		// Writes that the user allowed change the data, and their own caveat says so.
		if j.recorded && j.result.Data != d.Fingerprint && !j.Target.AllowWrites {
			return cannotResume("the data of %s has changed", j.Key.Name())
		}
		j.result.Data = d.Fingerprint
		results.AddCaveats(&j.result.Caveats, st.snapshot.Caveats...)
	}
	if !slices.ContainsFunc(run.Datasets, func(old results.Dataset) bool {
		return old.Key().ID() == d.Key().ID() && old.Target == d.Target && old.Fingerprint == d.Fingerprint
	}) {
		run.Datasets = append(run.Datasets, d)
	}
	st.session.options.Progress.Note("%s/%s on %s: %s", d.Name, d.Variant, d.Target, d.Counts)
	return nil
}

// start replaces whichever server runs with one on this stage's graph.
func (st *stage) start(ctx context.Context) error {
	if err := st.session.stopLive(); err != nil {
		return err
	}
	task := st.session.options.Progress.Begin("starting "+st.jobs[0].Key.Target, 0, "")
	defer task.End()
	server, err := st.runner.Start(ctx, st.snapshot)
	if err != nil {
		return err
	}
	st.session.live, st.server, st.authorized = st, server, false
	if st.runner.Traits().Restartable {
		st.used, st.written = false, false
	}
	return nil
}

// acquire provides the server that a job's restart policy calls for.
func (st *stage) acquire(ctx context.Context, j *job) (err error) {
	if st.server == nil || st.stale(j.Method.Restart) {
		if err := st.start(ctx); err != nil {
			return err
		}
	}
	switch {
	case j.Key.Authorized && !st.authorized:
		_, err = st.server.Authorize(ctx)
	case !j.Key.Authorized && st.authorized:
		err = st.server.Deauthorize(ctx)
	}
	st.authorized = j.Key.Authorized
	return err
}

func (st *stage) stale(policy Restart) bool {
	return st.runner.Traits().Restartable && (policy == Each && st.used || policy == OnWrite && st.written)
}

// release stops the server unless the next measurement may use it. After a
// failure it may be dead, or still busy with a query that timed out.
func (st *stage) release(j *job) error {
	st.session.dismiss()
	if st.stale(j.Method.Restart) || j.result.Status == results.Failed {
		return st.session.stopLive()
	}
	return nil
}
