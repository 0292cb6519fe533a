// Package runners starts, stops, snapshots, restores and meters a database.
// A runner is a vendor in a place: the vendor knows flags, readiness and what a
// snapshot is; the place knows how to start, stop and meter.
package runners

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// A Dataset is a graph that can be put into a server.
type Dataset interface {
	Name() string
	// Fingerprint changes whenever the graph or its schema does.
	Fingerprint() string
	// Prepare creates the indexes that Import needs, and waits for them.
	Prepare(context.Context, *database.Client) error
	Import(context.Context, *database.Client) error
	// Finish creates whatever schema is still missing, and waits for it.
	Finish(context.Context, *database.Client) error
	// Large says that the graph is tabular, and big enough to gain by a vendor's fast route.
	Large() bool
	// Tables writes a Large graph into dir.
	Tables(ctx context.Context, dir string) (*database.Tables, error)
	Verify(database.Counts) error
}

// Traits are the ways in which servers differ that a measurement must allow for.
type Traits struct {
	// Rollback says that a rolled-back transaction leaves no trace.
	Rollback bool
	// JIT says that the server gets faster as it compiles itself.
	JIT bool
	// Restartable says that every Start gives a new process on restored data.
	Restartable bool
}

// A Runner provides servers of one vendor in one place. Its methods are for one goroutine at a time.
type Runner struct {
	config Config
	// vendor, place and workspace are nil for an external server, and external is nil for any other.
	vendor    vendor
	place     place
	workspace *workspace
	external  *external
	info      results.Info
	facts     facts
	// held are the locks that keep `cache clear` away from what this runner uses.
	held []func() error

	mu      sync.Mutex
	running map[*Server]bool
}

// New finds, installs or pulls the server, and removes what killed runs left behind.
func New(ctx context.Context, config Config) (*Runner, error) {
	config, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	r := &Runner{config: config, running: map[*Server]bool{}}
	if config.Place == results.External {
		err = r.openExternal(ctx)
	} else {
		err = r.openOwned(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if r.info.StorageMode == results.OnDisk {
		r.warn(results.NewCaveat(UnreliableStorage, "In on-disk mode, Memgraph's indexes have been seen to miss nodes, and edges to vanish while the counts "+
			"look right. Queries may then do less work than in memory: check their answers with benchgraph validate."))
	}
	return r, nil
}

func (r *Runner) openOwned(ctx context.Context) (err error) {
	if r.config.CacheDir, err = absoluteCacheDir(r.config.CacheDir); err != nil {
		return err
	}
	if r.workspace, err = openWorkspace(r.config.CacheDir); err != nil {
		return err
	}
	site := site{Config: r.config, workspace: r.workspace, hold: r.hold}
	if r.config.Place == results.Docker {
		err = r.openDocker(ctx, &site)
	} else {
		r.place = nativePlace{cpus: r.config.CPUs}
		err = site.measureHost(ctx)
	}
	if err != nil {
		return err
	}
	site.place = r.place
	if r.config.Vendor == database.Memgraph {
		r.vendor, err = newMemgraph(ctx, site)
	} else {
		r.vendor, err = newNeo4j(ctx, site)
	}
	if err != nil {
		return err
	}
	r.info = r.vendor.info()
	r.info.Place, r.info.CPUs = r.config.Place, r.config.CPUs
	r.info.Settings = HideSecrets(r.info.Settings)
	if r.config.Place == results.Docker {
		r.describeContainers()
	}
	return nil
}

func (r *Runner) hold(release func() error) { r.held = append(r.held, release) }

// Info describes the server. Its edition and build type are known after the first Prepare.
func (r *Runner) Info() results.Info {
	info := r.info
	info.Settings, info.Caveats = maps.Clone(info.Settings), slices.Clone(info.Caveats)
	return info
}

// Traits are known from New on.
func (r *Runner) Traits() Traits {
	return Traits{
		Rollback:    r.info.StorageMode != results.Analytical,
		JIT:         r.info.Vendor == database.Neo4j,
		Restartable: r.external == nil,
	}
}

// warn records a caveat on the server, and tells the user, once.
func (r *Runner) warn(c results.Caveat) {
	if !slices.Contains(r.info.Caveats, c) {
		r.info.Caveats = append(r.info.Caveats, c)
		r.config.Progress.Note("warning: %s", c.Message)
	}
}

// Close stops the servers that still run and removes all but the cache's snapshots and installations.
func (r *Runner) Close() error {
	r.mu.Lock()
	servers := slices.Collect(maps.Keys(r.running))
	r.mu.Unlock()
	var errs []error
	for _, s := range servers {
		errs = append(errs, s.Stop())
	}
	if r.place != nil {
		errs = append(errs, r.place.close())
	}
	if r.workspace != nil {
		errs = append(errs, r.workspace.close())
	}
	for _, release := range r.held {
		errs = append(errs, release())
	}
	r.place, r.workspace, r.held = nil, nil, nil
	return errors.Join(errs...)
}
