package runners

import (
	"context"
	"syscall"
	"time"
)

// Crash kills the server behind the runner's back.
func (s *Server) Crash(ctx context.Context) error {
	if c, ok := s.process.(*container); ok {
		return c.engine.ContainerKill(ctx, c.id, "SIGKILL")
	}
	return syscall.Kill(s.PID(), syscall.SIGKILL)
}

// PID is that of a native server.
func (s *Server) PID() int { return int(s.process.(*nativeProcess).server.Load()) }

// AsOnDockerDesktop makes a runner do without this machine's view of containers: their bridge and their processes.
func (r *Runner) AsOnDockerDesktop() { r.site.place.(*dockerPlace).direct = false }

// MeterThroughEngine meters a container as it is done where its processes cannot be seen.
func (s *Server) MeterThroughEngine(track bool) *Meter {
	return startMeter(engineGauge{container: s.process.(*container)}, nil, track)
}

// Dir is the snapshot's folder in the cache.
func (s *Snapshot) Dir() string { return s.dir }

// FindListener returns the descendant of pid that listens on a port.
var FindListener = findListener

// Died is closed when the server's process ends. For an external server it is nil.
func (s *Server) Died() <-chan struct{} {
	if s.process == nil {
		return nil
	}
	return s.process.ended()
}

// Installation is that of the vendor.
func (r *Runner) Installation() Installation { return r.installation }

// CPU is the processor time that the server has taken so far.
func (s *Server) CPU() (time.Duration, error) {
	r, err := s.gauge.read()
	return r.cpu, err
}
