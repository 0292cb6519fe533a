package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A stage is one graph on one target, with the measurements that run there.
type stage struct {
	session      *session
	target       Target
	data         *dataset.Dataset
	measurements []*measurement
	// live is nil where every measurement was skipped from the start.
	live   *liveServer
	opened bool
	// loadedRAM is what a server holds after a start, or zero.
	loadedRAM int64
}

// key names the stage's target, storage mode and dataset.
func (st *stage) key() results.Key { return st.measurements[0].result.Key }

func (st *stage) pending() []*measurement {
	return slices.DeleteFunc(slices.Clone(st.measurements), func(m *measurement) bool { return !m.pending() })
}

// gate is the way of a measurement's own statements to the running server.
func (st *stage) gate(m *measurement) workloads.Gate {
	return workloads.Gate{Conn: st.live.server.Conn(), Writable: st.live.snapshot.Imported || m.Target.AllowWrites}
}

// open imports the graph, and binds, explains and sizes every pool before anything is timed.
func (st *stage) open(ctx context.Context) error {
	return st.openWith(ctx, func() error { return st.sizePools(ctx, st.pending()...) })
}

// openUnsized is open for a duel, which sizes its pools by its budget.
func (st *stage) openUnsized(ctx context.Context) error {
	return st.openWith(ctx, func() error { return nil })
}

// openWith fails the stage's measurements on a fault of the server; only a mistake of the user's ends the run,
// or a fault that would replace figures that a resumed run already has.
func (st *stage) openWith(ctx context.Context, size func() error) error {
	if st.opened {
		return nil
	}
	st.opened = true
	err := st.prepare(ctx)
	if err == nil {
		err = cmp.Or(size(), st.lostFigures())
	}
	if err != nil && (ctx.Err() != nil || fault.ExitCode(err) == fault.ExitInput || slices.ContainsFunc(st.measurements, (*measurement).wasFinished)) {
		return orInterrupted(ctx, err)
	}
	for _, m := range st.measurements {
		if err != nil && m.pending() {
			m.fail(err)
		}
		if m.result.Status != results.Done {
			st.session.record(m)
		}
		st.session.forecast.update(m)
	}
	if err != nil {
		return st.live.stop()
	}
	return nil
}

// statusAfter skips what a server cannot do, and fails all else.
func statusAfter(err error) results.Status {
	if _, unsupported := errors.AsType[*database.UnsupportedError](err); unsupported {
		return results.Skipped
	}
	return results.Failed
}

func (st *stage) prepare(ctx context.Context) error {
	if st.live == nil || !st.skipUnsupported() && !st.mayOweAuthorization() {
		return nil
	}
	if err := st.session.activate(st); err != nil {
		return err
	}
	err := st.live.prepare(ctx)
	st.recordTarget()
	if err == nil {
		err = st.addAuthorizationPass()
	}
	// The server's version is sure only now.
	if err != nil || !st.skipUnsupported() {
		return err
	}
	if err := st.live.acquire(ctx, Each); err != nil {
		return err
	}
	// Only a running server tells its durability.
	st.recordTarget()
	if err := st.recordDataset(); err != nil {
		return err
	}
	if err := st.bindPools(ctx); err != nil || !st.session.recordsPlans {
		return err
	}
	return st.recordPlans(ctx)
}

// skipUnsupported reports whether any measurement is left.
func (st *stage) skipUnsupported() bool {
	runner := st.live.runner
	version := runner.Info().Version
	for _, m := range st.pending() {
		if reason := m.unsupported(runner.Dialect(), version); reason != "" {
			m.end(results.Skipped, reason)
		}
	}
	return len(st.pending()) > 0
}

// mayOweAuthorization says that a resumed run may have ended in the authorization pass, which comes last.
func (st *stage) mayOweAuthorization() bool {
	return st.live.runner.Traits().Restartable &&
		slices.ContainsFunc(st.measurements, func(m *measurement) bool { return m.recorded && m.Method.Authorization })
}

func (st *stage) addAuthorizationPass() error {
	for _, m := range st.measurements {
		if !m.Method.Authorization || m.Skip != "" {
			continue
		}
		if reason := st.live.runner.WhyNoAuthorization(); reason != "" {
			if m.Method.AuthorizationAsked || m.Target.licensed() {
				results.AddCaveats(&st.session.run.Caveats, results.NewCaveat("no-authorization", "The authorization pass was skipped: %s.", reason))
			}
			return nil
		}
		again := newMeasurement(m.authorized(), st.data.Fingerprint())
		again.clients = m.clients
		if err := st.session.resumeMeasurement(again); err != nil {
			return err
		}
		st.measurements = append(st.measurements, again)
	}
	return nil
}

// adoptStorageMode files the measurements under whatever mode the owner of an external server chose.
func (st *stage) adoptStorageMode() {
	if mode := st.live.runner.Info().StorageMode; mode != "" && mode != st.key().StorageModeOrDefault() {
		for _, m := range st.measurements {
			m.result.StorageMode = mode
		}
	}
}

func (st *stage) recordTarget() {
	run := st.session.run
	target := results.Target{Name: st.target.Name, Title: st.live.runner.Dialect().Title(), Info: st.live.runner.Info()}
	if known := run.TargetOf(st.key()); known != nil && known.StorageMode == target.StorageMode {
		*known = target
	} else {
		run.Targets = append(run.Targets, target)
	}
}

func (st *stage) recordDataset() error {
	run, key, snapshot := st.session.run, st.key(), st.live.snapshot
	d := results.Dataset{
		Target: key.Target, StorageMode: key.StorageMode, Name: key.Dataset, Variant: key.Variant,
		Fingerprint: st.data.Fingerprint(), Content: st.data.Content(), Schema: st.data.DeclaredSchema(), Import: snapshot.Import,
	}
	if st.live.runner.Traits().Language == database.SQL {
		// The fingerprint is the same on every vendor, and so leaves this out.
		for _, statement := range st.data.SQL() {
			d.Schema = append(slices.Clip(d.Schema), st.measurements[0].secrets.Hide(statement))
		}
	}
	if !snapshot.Imported {
		// The definition says nothing about data that was already there.
		d.Fingerprint = fmt.Sprint("existing ", d.Counts)
		d.Content, d.Schema = "", nil
	}
	st.loadedRAM, _ = st.live.server.RAM()
	d.LoadedRAM = st.loadedRAM
	at := slices.IndexFunc(run.Datasets, func(old results.Dataset) bool {
		return old.Fingerprint == d.Fingerprint && old.Target == d.Target && old.Key().ID() == d.Key().ID()
	})
	// Results from before there was a Content have no Schema.
	otherSchema := at >= 0 && run.Datasets[at].Content != "" && !slices.Equal(run.Datasets[at].Schema, d.Schema)
	for _, m := range st.measurements {
		// Writes that the user allowed change the data, and their own caveat says so.
		if m.recorded && (otherSchema || m.result.Data != d.Fingerprint && !m.Target.AllowWrites) {
			return cannotResume("the data of %s has changed", m.Key.Name())
		}
		if m.wasFinished() && !snapshot.Imported && m.earlier.Data != d.Fingerprint {
			if !m.Target.AllowWrites {
				return cannotResume("the data of %s has changed", m.Key.Name())
			}
			m.earlier.Data = d.Fingerprint
		}
		if otherSchema && m.earlier != nil {
			m.earlier.Data = "" // so that it is not salvaged
		}
		m.result.Data = d.Fingerprint
		results.AddCaveats(&m.result.Caveats, snapshot.Caveats...)
	}
	if at < 0 {
		run.Datasets = append(run.Datasets, d)
	} else if otherSchema {
		run.Datasets[at] = d
	}
	st.session.options.Progress.Note("%s/%s on %s: %s", d.Name, d.Variant, d.Target, d.Counts)
	return nil
}
