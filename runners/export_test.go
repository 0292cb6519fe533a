package runners

import (
	"context"
	"syscall"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
)

// Crash kills the server behind the runner's back.
func (s *Server) Crash(ctx context.Context) error {
	if c, ok := s.process.(*container); ok {
		return c.engine.ContainerKill(ctx, c.id, "SIGKILL")
	}
	return syscall.Kill(s.PID(), syscall.SIGKILL)
}

// PID is that of a native server.
func (s *Server) PID() int { return s.process.(*nativeProcess).server }

// Home is the server's private directory.
func (s *Server) Home() string { return s.home }

// AsOnDockerDesktop makes a runner do without this machine's view of containers: their bridge and their processes.
func (r *Runner) AsOnDockerDesktop() { r.place.(*dockerPlace).direct = false }

// MeterThroughEngine meters a container as it is done where its processes cannot be seen.
func (s *Server) MeterThroughEngine(track bool) *Meter {
	return startMeter(engineGauge{container: s.process.(*container)}, track)
}

// Dir is the snapshot's folder in the cache.
func (s *Snapshot) Dir() string { return s.item.dir() }

// HideSystemJava leaves only JAVA_HOME and PATH to find Java by, until the test ends.
func HideSystemJava(t *testing.T) {
	folders := javaFolders
	javaFolders = nil
	t.Cleanup(func() { javaFolders = folders })
}

// FindListener returns the descendant of pid that listens on a port.
var FindListener = findListener

// KeptSnapshots is how many snapshots of a dataset stay in the cache.
const KeptSnapshots = keptSnapshots

// Counts counts the graph as it is now, in all of the databases together.
func (s *Server) Counts(ctx context.Context) (total database.Counts, err error) {
	for _, client := range s.clients() {
		counts, err := client.Counts(ctx)
		if err != nil {
			return total, err
		}
		total.Nodes += counts.Nodes
		total.Edges += counts.Edges
	}
	return total, nil
}

// Died is closed when the server's process ends. For an external server it is nil.
func (s *Server) Died() <-chan struct{} {
	if s.process == nil {
		return nil
	}
	return s.process.ended()
}

// Validate finds the mistakes that can be found without starting anything.
func (c Config) Validate() error {
	_, err := c.Resolve()
	return err
}
