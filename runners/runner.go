// Package runners starts, stops, snapshots, restores and meters a database.
//
// A Runner is a vendor in a place. The vendor, in a folder of its own, knows flags, readiness and
// what a snapshot is. The place (native, Docker or external) knows how to start, stop and meter.
package runners

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// The caveats that runners raise.
const (
	DebugBuild        results.CaveatCode = "debug-build"
	NotRestarted      results.CaveatCode = "not-restarted"
	UnexpectedData    results.CaveatCode = "unexpected-data"
	UnreliableStorage results.CaveatCode = "unreliable-storage"
	ForwardedPort     results.CaveatCode = "forwarded-port"
	OtherDurability   results.CaveatCode = "other-durability"
	ServerReplaced    results.CaveatCode = "server-replaced"
)

// A Dataset is a graph that can be put into a server.
type Dataset interface {
	Name() string
	// Fingerprint changes whenever the graph or its schema does, if the dataset is Cacheable.
	Fingerprint() string
	Cacheable() bool
	// ImportFiles are the paths of the files that the server reads, by their names in its import folder.
	ImportFiles() map[string]string
	// Prepare creates the indexes that Import needs, and waits for them.
	Prepare(context.Context, database.Conn) error
	Import(context.Context, database.Conn) error
	// Finish creates whatever schema is still missing, and waits for it.
	Finish(context.Context, database.Conn) error
	// Large says that the graph is tabular, and big enough to gain by a vendor's fast route.
	Large() bool
	// Tables writes a Large graph into dir.
	Tables(ctx context.Context, dir string) (*database.Tables, error)
	Verify(database.Counts) error
}

// Traits are the vendor's, and what the place adds to them.
type Traits struct {
	database.Traits
	// Restartable says that every Start gives a new process on restored data.
	Restartable bool
}

// A Runner provides servers of one vendor in one place. Its methods are for one goroutine at a time.
type Runner struct {
	site   Site
	vendor Vendor
	// installation is nil for an external server, and external is nil for any other.
	installation Installation
	external     *external
	info         results.Info
	facts        Facts

	mu      sync.Mutex
	running map[*Server]bool
}

// Open finds, installs or pulls the server, and removes what killed runs left behind.
func (v Vendors) Open(ctx context.Context, config Config) (*Runner, error) {
	config, err := v.Resolve(config)
	if err != nil {
		return nil, err
	}
	r := &Runner{site: Site{Config: config}, vendor: v.Named(config.Vendor), running: map[*Server]bool{}}
	if config.Place == results.External {
		err = r.openExternal(ctx, v)
	} else {
		err = r.install(ctx, r.vendor.(Installer))
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if r.Traits().LosesData {
		r.warn(results.NewCaveat(UnreliableStorage, "In %s mode, %s's indexes have been seen to miss nodes, and edges to vanish while the counts "+
			"look right. Queries may then do less work than in memory: check their answers with benchgraph validate.", r.info.StorageMode, r.vendor.Title()))
	}
	return r, nil
}

func (r *Runner) install(ctx context.Context, vendor Installer) (err error) {
	s := &r.site
	if s.Cache, err = cache.Open(s.CacheDir); err != nil {
		return err
	}
	workspace, err := s.Cache.NewWorkspace()
	if err != nil {
		return err
	}
	s.Scratch = workspace.Dir
	s.held = append(s.held, workspace.Close)
	if s.Contained() {
		err = s.openDocker(ctx, vendor)
	} else {
		s.place = nativePlace{cpus: s.CPUs}
		err = s.measureHost(ctx)
	}
	if err != nil {
		return err
	}
	if r.installation, err = vendor.Install(ctx, s); err != nil {
		return err
	}
	r.info = r.installation.Info()
	r.info.Vendor, r.info.Place, r.info.CPUs = vendor.Name(), s.Place, s.CPUs
	r.info.Settings = withoutSecrets(r.info.Settings)
	if s.Contained() {
		r.describeContainers()
	}
	return nil
}

// Dialect is that of the server. An external one has told it.
func (r *Runner) Dialect() database.Dialect { return r.vendor }

// Info describes the server. Its edition and build type are known after the first Prepare.
func (r *Runner) Info() results.Info {
	info := r.info
	info.Settings, info.Caveats = maps.Clone(info.Settings), slices.Clone(info.Caveats)
	return info
}

// Traits are known from Open on.
func (r *Runner) Traits() Traits {
	return Traits{Traits: r.vendor.Traits(r.info.StorageMode), Restartable: r.external == nil}
}

func (r *Runner) learn(f Facts) {
	r.facts = f
	r.info.Version = cmp.Or(r.info.Version, f.Version)
	r.info.Runtime = cmp.Or(r.info.Runtime, f.Runtime)
	r.info.Edition, r.info.BuildType = f.Edition, f.BuildType
	if f.BuildType != "" && !slices.Contains([]string{"release", "relwithdebinfo"}, strings.ToLower(f.BuildType)) {
		r.warn(results.NewCaveat(DebugBuild, "THIS SERVER IS A %s BUILD. Its figures say little about a Release build.", strings.ToUpper(f.BuildType)))
	}
}

// warn records a caveat on the server, and tells the user, once.
func (r *Runner) warn(c results.Caveat) {
	if !slices.Contains(r.info.Caveats, c) {
		r.info.Caveats = append(r.info.Caveats, c)
		r.site.Progress.Note("warning: %s", c.Message)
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
	if r.site.place != nil {
		errs = append(errs, r.site.place.close())
	}
	for _, release := range r.site.held {
		errs = append(errs, release())
	}
	r.site.place, r.site.held = nil, nil
	return errors.Join(errs...)
}
