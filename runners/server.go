package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/jvm"
)

const (
	stopTimeout = 10 * time.Minute
	// deathNotice is how long after a server's connections broke its end may become known.
	deathNotice = 3 * time.Second
	// sweepTimeout bounds the freeing of what a killed server leaves outside its home.
	sweepTimeout = 15 * time.Second
)

// A Server is a running database.
type Server struct {
	// Endpoint names the first of Databases.
	Endpoint database.Endpoint
	// Databases each hold the graph. It is empty when only the endpoint's database does.
	Databases []string
	// Startup is the time from the launch to the first answer, and Restore the time
	// to put the data in place before that. Both are zero for an external server.
	Startup, Restore time.Duration
	// Network is the Docker network of a server in a container, and NetworkURI its address there.
	Network, NetworkURI string
	// Home is the server's private directory. Like process and gauge, it is unset for an external server.
	Home string

	runner *Runner
	// conns has one for each database.
	conns   []database.Conn
	process process
	gauge   gauge
	jvmOnce sync.Once
	openJVM *jvm.JVM

	// stopped says that benchgraph ended the server, so that its end explains no error.
	stopped  atomic.Bool
	stopOnce sync.Once
	stopErr  error
}

func (r *Runner) newServer(home string) *Server {
	s := &Server{runner: r, Home: home, Databases: r.site.Databases}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[s] = true
	return s
}

// Conn runs untimed statements on the first database.
func (s *Server) Conn() database.Conn { return s.conns[0] }

// connect replaces the connections with new ones, by the endpoint's address and login.
func (s *Server) connect(ctx context.Context, endpoint database.Endpoint) error {
	names := s.Databases
	if len(names) == 0 {
		names = []string{endpoint.Database}
	}
	var conns []database.Conn
	for _, endpoint.Database = range names {
		conn, err := s.runner.vendor.Connect(ctx, endpoint)
		if err != nil {
			closeAll(conns)
			return err
		}
		conns = append(conns, conn)
	}
	closeAll(s.conns)
	s.conns, s.Endpoint = conns, conns[0].Endpoint()
	return nil
}

func closeAll(conns []database.Conn) {
	for _, conn := range conns {
		conn.Close()
	}
}

// OnEach does actions to every database.
func (s *Server) OnEach(ctx context.Context, actions ...Action) error {
	for _, conn := range s.conns {
		for _, action := range actions {
			if err := action(ctx, conn); err != nil {
				return err
			}
		}
	}
	return nil
}

// useDatabases makes sure that each database is the one that answers to its name, and returns them in words.
func (s *Server) useDatabases(ctx context.Context, createIfMissing bool) (string, error) {
	var names []string
	err := s.OnEach(ctx, func(ctx context.Context, conn database.Conn) error {
		name, err := conn.UseDatabase(ctx, createIfMissing)
		names = append(names, cmp.Or(name, "(default)"))
		return err
	})
	return "the database " + strings.Join(names, ", "), err
}

// Counts counts the graph as it is now, in all of the databases together.
func (s *Server) Counts(ctx context.Context) (total database.Counts, err error) {
	err = s.OnEach(ctx, func(ctx context.Context, conn database.Conn) error {
		counts, err := conn.Counts(ctx)
		total = total.Plus(counts)
		return err
	})
	return total, err
}

func (s *Server) schemas(ctx context.Context) (schemas []database.Schema, err error) {
	err = s.OnEach(ctx, func(ctx context.Context, conn database.Conn) error {
		schema, err := conn.Schema(ctx)
		schemas = append(schemas, schema)
		return err
	})
	return schemas, err
}

// RAM returns the server's resident memory in bytes.
func (s *Server) RAM() (bytes int64, known bool) {
	if s.gauge == nil {
		return 0, false
	}
	r, err := s.gauge.read()
	return r.ram, err == nil
}

// Meter opens a window. With track, the usage also has a sample for every 50 ms.
func (s *Server) Meter(track bool) *Meter { return startMeter(s.gauge, s.jvm(), track) }

// CompilerCPU returns the processor time that a JVM's compiler threads have taken so far, in steps of 10 ms.
func (s *Server) CompilerCPU() (cpu time.Duration, known bool) {
	if s.gauge == nil {
		return 0, false
	}
	return s.gauge.compilerCPU()
}

// Pause stops or continues the process of a server of ours, so that its background work waits with it.
func (s *Server) Pause(paused bool) {
	switch {
	case s.gauge == nil:
	case paused:
		s.gauge.signal(syscall.SIGSTOP)
	default:
		s.gauge.signal(syscall.SIGCONT)
	}
}

// Confine keeps a server of ours on some processors until release, where the system allows that.
func (s *Server) Confine(cpus []int) (release func()) {
	if s.gauge == nil || len(cpus) == 0 {
		return func() {}
	}
	return s.gauge.confine(cpus)
}

// Tidy frees the garbage of rolled-back transactions, if the vendor can: on a server of ours, or in the tables that this run made.
func (s *Server) Tidy(ctx context.Context) error {
	if tidier, ok := s.runner.installation.(Tidier); ok {
		return s.explain(ctx, s.OnEach(ctx, tidier.Tidy))
	}
	if loader, ok := s.runner.vendor.(Loader); ok && s.runner.external != nil {
		for i, made := range s.runner.external.schemas {
			if err := loader.TidyTables(ctx, s.conns[i], made); err != nil {
				return s.explain(ctx, err)
			}
		}
	}
	return nil
}

// Err says why the server is gone, with its log, or returns nil while it lives.
// It sends a query, so it does not belong inside a measured window.
func (s *Server) Err() error {
	ctx, cancel := context.WithTimeout(context.Background(), deathNotice)
	defer cancel()
	_, err := s.Conn().Run(ctx, s.runner.Traits().Language.Ping(), nil)
	if s.process == nil {
		if err != nil && database.Refused(err) == nil && ctx.Err() == nil {
			return fmt.Errorf("the server at %s no longer answers: %w", s.Endpoint.URI, err)
		}
		return nil
	}
	if err != nil {
		awaitEnd(ctx, s.process)
	}
	select {
	case <-s.process.ended():
		return s.WithLog(fmt.Errorf("%s died: %w", s.runner.info.Vendor, endOf(s.process)))
	default:
		return nil
	}
}

// explain replaces the broken connection that a dead server causes with the reason for its death.
func (s *Server) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || s.stopped.Load() {
		return err
	}
	return cmp.Or(s.Err(), err)
}

// Output is the end of what the server printed.
func (s *Server) Output() string { return s.process.output() }

// WithLog quotes the server's output and the errors that reached only its log files.
func (s *Server) WithLog(err error) error {
	return WithLog(err, loggedErrors(filepath.Join(s.Home, LogsFolder))+s.Output())
}

// withLogIfCited quotes the log to which a vague error points, since it is gone with the server.
func (s *Server) withLogIfCited(err error) error {
	if strings.Contains(err.Error(), "Check the server logs") {
		return s.WithLog(err)
	}
	return err
}

// Stop kills the server at once and throws its data away. An external server is only let go.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		err := s.Kill()
		s.sweep()
		s.stopErr = errors.Join(err, os.RemoveAll(s.Home))
		s.letGo()
	})
	return s.stopErr
}

func (s *Server) sweep() {
	sweeper, sweeps := s.runner.installation.(Sweeper)
	if p, native := s.process.(*nativeProcess); sweeps && native && errors.Is(p.outcome(), errKilled) {
		ctx, cancel := context.WithTimeout(context.Background(), sweepTimeout)
		defer cancel()
		sweeper.Sweep(ctx, s.Home)
	}
}

func (s *Server) letGo() {
	closeAll(s.conns)
	s.runner.mu.Lock()
	defer s.runner.mu.Unlock()
	delete(s.runner.running, s)
}

// Kill ends the server at once. Its home stays until Stop.
func (s *Server) Kill() error {
	s.stopped.Store(true)
	if s.process == nil {
		return nil
	}
	if j := s.jvm(); j != nil {
		j.RemoveFiles()
	}
	return s.process.kill()
}

// ShutDown lets the server write its files and end. Its home stays until Stop.
func (s *Server) ShutDown(ctx context.Context) error {
	s.stopped.Store(true)
	closeAll(s.conns)
	if err := s.process.interrupt(ctx); err != nil {
		return s.WithLog(fmt.Errorf("stop the server: %w", err))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, stopTimeout, fmt.Errorf("it did not end within %s", stopTimeout))
	defer cancel()
	if !awaitEnd(ctx, s.process) {
		return s.WithLog(fmt.Errorf("stop the server: %w", context.Cause(ctx)))
	}
	if err := s.process.outcome(); err != nil {
		return s.WithLog(fmt.Errorf("the server did not stop cleanly: %w", err))
	}
	return nil
}
