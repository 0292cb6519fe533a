package bench

import (
	"context"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/workloads"
)

// A runner provides the servers of one target. The exported methods are those of runners.Runner.
type runner interface {
	Info() results.Info
	Dialect() database.Dialect
	Traits() runners.Traits
	WhyNoAuthorization() string
	Prepare(context.Context, runners.Dataset) (*runners.Snapshot, error)
	Close() error

	start(context.Context, *runners.Snapshot) (server, error)
}

// A server is a running database. The exported methods are those of runners.Server.
type server interface {
	Conn() database.Conn
	Authorize(context.Context) error
	Deauthorize(context.Context) error
	RAM() (bytes int64, known bool)
	Meter(track bool) *runners.Meter
	CompilerCPU() (cpu time.Duration, known bool)
	LiveMemory(context.Context) (*results.LiveMemory, error)
	Profiler(ctx context.Context, cpu time.Duration) (runners.Profiler, error)
	StartTool(command string, env ...string) (*runners.Tool, error)
	Tidy(context.Context) error
	Pause(bool)
	Confine(cpus []int) (release func())
	Grew(database.Counts)
	Err() error
	Stop() error

	startup() time.Duration
	// bind returns a query as this server runs it, and check holds it to its expectations afterwards.
	bind(context.Context, workloads.Gate, *workloads.Query, workloads.Files) (querygen.Query, error)
	check(context.Context, workloads.Gate, *workloads.Query, workloads.Outcome) ([]workloads.Check, error)
	// useClients has later loads sent by a launcher's clients or, given nil, by this process.
	useClients(context.Context, *remote.Launcher) error
	load(context.Context, querygen.Spec, load.Options, load.Hooks) (*results.Load, error)
	slice(context.Context, querygen.Spec, load.Options) (slicedLoad, error)
}

// A slicedLoad is a load.Sliced.
type slicedLoad interface {
	Next(entries int64) (time.Duration, error)
	Close() *results.Load
}

type realRunner struct {
	*runners.Runner
	progress progress.Reporter
}

func newRealRunner(ctx context.Context, config runners.Config) (runner, error) {
	r, err := vendors.All().Open(ctx, config)
	return realRunner{r, config.Progress}, err
}

func (r realRunner) start(ctx context.Context, snapshot *runners.Snapshot) (server, error) {
	s, err := r.Start(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	return &realServer{Server: s, runner: r}, nil
}

type realServer struct {
	*runners.Server
	runner realRunner
	// fleet is nil while the load comes from this process.
	fleet  *remote.Fleet
	spares load.Spares
}

func (s *realServer) startup() time.Duration { return s.Startup }

func (*realServer) bind(ctx context.Context, gate workloads.Gate, q *workloads.Query, files workloads.Files) (querygen.Query, error) {
	return q.Bind(ctx, gate, files)
}

func (*realServer) check(ctx context.Context, gate workloads.Gate, q *workloads.Query, outcome workloads.Outcome) ([]workloads.Check, error) {
	return q.Check(ctx, gate, outcome)
}

func (s *realServer) useClients(ctx context.Context, launcher *remote.Launcher) (err error) {
	s.stopClients()
	if launcher != nil {
		s.fleet, err = launcher.Start(ctx, remote.Server{Endpoint: s.Endpoint, Engine: s.runner.Engine(), Network: s.Network, NetworkURI: s.NetworkURI})
	}
	return err
}

// stopClients does not fail a run: clients that cannot be removed have ended all the same.
func (s *realServer) stopClients() {
	if s.fleet == nil {
		return
	}
	if err := s.fleet.Close(); err != nil {
		s.runner.progress.Note("%v", err)
	}
	s.fleet = nil
}

func (s *realServer) load(ctx context.Context, pool querygen.Spec, options load.Options, hooks load.Hooks) (*results.Load, error) {
	hooks.Spares = s.sparesIfCostly()
	if s.fleet != nil {
		return s.fleet.Run(ctx, s.job(pool, options), hooks)
	}
	return s.job(pool, options).Run(ctx, hooks)
}

func (s *realServer) slice(ctx context.Context, pool querygen.Spec, options load.Options) (slicedLoad, error) {
	sliced, err := s.job(pool, options).Slice(ctx, s.sparesIfCostly())
	if err != nil {
		return nil, err
	}
	return sliced, nil
}

func (s *realServer) job(pool querygen.Spec, options load.Options) load.Job {
	if len(s.Databases) > 1 {
		options.Databases = s.Databases
	}
	return load.Job{Endpoint: s.Endpoint, Pool: pool, Options: options}
}

// sparesIfCostly keeps connections where hashing a password for every worker of every load would stall the server for its other users.
func (s *realServer) sparesIfCostly() *load.Spares {
	if s.runner.Traits().Restartable || s.Endpoint.Password == "" {
		return nil
	}
	return &s.spares
}

func (s *realServer) Stop() error {
	s.stopClients()
	s.spares.Close()
	return s.Server.Stop()
}
