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
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

const (
	stopTimeout = 10 * time.Minute
	// deathNotice is how long after a server's connections broke its end may become known.
	deathNotice = 3 * time.Second
)

// A Server is a running database.
type Server struct {
	// Endpoint names the first of Databases.
	Endpoint database.Endpoint
	// Databases each hold the graph. It is empty when only the default database does.
	Databases []string
	// Startup is the time from the launch to the first answer, and Restore the time
	// to put the data in place before that. Both are zero for an external server.
	Startup, Restore time.Duration
	// Network is the Docker network of a server in a container, and NetworkURI its address there.
	Network, NetworkURI string

	runner *Runner
	client *database.Client
	// home, process and gauge are unset for an external server.
	home    string
	process process
	gauge   gauge

	stopped  atomic.Bool
	stopOnce sync.Once
	stopErr  error
}

// Client runs untimed statements on the first database.
func (s *Server) Client() *database.Client { return s.client }

// clients returns a client for each database that holds the graph.
func (s *Server) clients() []*database.Client {
	if len(s.Databases) == 0 {
		return []*database.Client{s.client}
	}
	clients := make([]*database.Client, len(s.Databases))
	for i, name := range s.Databases {
		clients[i] = s.client.On(name)
	}
	return clients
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
func (s *Server) Meter(track bool) *Meter { return startMeter(s.gauge, track) }

// CompilerCPU returns the processor time that a JVM's compiler threads have taken so far, in steps of 10 ms.
func (s *Server) CompilerCPU() (cpu time.Duration, known bool) {
	if s.gauge == nil {
		return 0, false
	}
	return s.gauge.compilerCPU()
}

// Tidy makes a Memgraph of ours free the garbage of rolled-back transactions, which would count as its peak RAM.
func (s *Server) Tidy(ctx context.Context) error {
	if info := s.runner.info; s.process == nil || info.Vendor != database.Memgraph || info.StorageMode == results.OnDisk {
		return nil
	}
	return s.explain(ctx, s.onEach(ctx, statement("FREE MEMORY")))
}

// Err says why the server is gone, with its log, or returns nil while it lives.
// It sends a query, so it does not belong inside a measured window.
func (s *Server) Err() error {
	ctx, cancel := context.WithTimeout(context.Background(), deathNotice)
	defer cancel()
	_, err := s.client.Run(ctx, "RETURN 1", nil)
	if s.process == nil {
		if neo4j.IsConnectivityError(err) && ctx.Err() == nil {
			return fmt.Errorf("the server at %s no longer answers: %w", s.Endpoint.URI, err)
		}
		return nil
	}
	if err != nil {
		awaitEnd(ctx, s.process)
	}
	select {
	case <-s.process.ended():
		return s.withLog(fmt.Errorf("%s died: %w", s.runner.info.Vendor, endOf(s.process)))
	default:
		return nil
	}
}

// awaitEnd says whether p has ended by the time that ctx does.
func awaitEnd(ctx context.Context, p process) bool {
	select {
	case <-p.ended():
		return true
	case <-ctx.Done():
		return false
	}
}

func endOf(p process) error { return cmp.Or(p.outcome(), errors.New("exit status 0")) }

// explain replaces the broken connection that a dead server causes with the reason for its death.
func (s *Server) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || s.stopped.Load() {
		return err
	}
	return cmp.Or(s.Err(), err)
}

// withLog quotes the server's output and the errors that reached only its log files.
func (s *Server) withLog(err error) error {
	return withLog(err, loggedErrors(filepath.Join(s.home, logsFolder))+s.process.output())
}

// withLogIfCited quotes the log to which Memgraph's vaguest error points, since it is gone with the server.
func (s *Server) withLogIfCited(err error) error {
	if strings.Contains(err.Error(), "Check the server logs") {
		return s.withLog(err)
	}
	return err
}

// Stop kills the server at once and throws its data away. An external server is only let go.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		s.stopped.Store(true)
		if s.process != nil {
			s.stopErr = errors.Join(s.process.kill(), os.RemoveAll(s.home))
		}
		s.letGo()
	})
	return s.stopErr
}

func (s *Server) letGo() {
	if s.client != nil {
		s.client.Close()
	}
	s.runner.mu.Lock()
	defer s.runner.mu.Unlock()
	delete(s.runner.running, s)
}

// shutDown lets the server write its files and end. Its home stays until Stop.
func (s *Server) shutDown(ctx context.Context) error {
	s.client.Close()
	if err := s.process.interrupt(ctx); err != nil {
		return s.withLog(fmt.Errorf("stop the server: %w", err))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, stopTimeout, fmt.Errorf("it did not end within %s", stopTimeout))
	defer cancel()
	if !awaitEnd(ctx, s.process) {
		return s.withLog(fmt.Errorf("stop the server: %w", context.Cause(ctx)))
	}
	if err := s.process.outcome(); err != nil {
		return s.withLog(fmt.Errorf("the server did not stop cleanly: %w", err))
	}
	return nil
}

func (r *Runner) newServer(home string) *Server {
	s := &Server{runner: r, home: home, Databases: r.config.Databases}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[s] = true
	return s
}
