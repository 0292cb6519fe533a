package runners

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/results"
)

// A Profiler records a server's stacks during one window.
type Profiler interface {
	// Start returns once it is recording, and Stop ends that at once.
	Start(context.Context) error
	Stop(context.Context)
	// Collect frees all that Start took. It needs the server to be running still.
	Collect(context.Context) (*results.Profile, error)
}

// Profiler prepares a profile of a window in which the server will use about that much processor time.
// Call it before the warm-up, because it makes a JVM discard compiled code.
func (s *Server) Profiler(ctx context.Context, cpu time.Duration) (Profiler, error) {
	// That many samples show a function that takes 1%, and take perf a second or two to unwind.
	const samples, fewestEachSecond, mostEachSecond = 5000, 19, 2999
	frequency := min(max(int(samples/max(cpu.Seconds(), 1)), fewestEachSecond), mostEachSecond)
	switch {
	case len(s.pids()) == 0:
		return nil, errors.New("this machine does not show the server's process")
	case s.jvm() != nil:
		return newFlightRecorder(ctx, s, frequency)
	}
	return newPerf(s, frequency)
}

// WithKernel adds the kernel's share to a profile whose tool saw only the server's own code.
func WithKernel(p *results.Profile, c *results.Counters) {
	if c == nil || c.UserSeconds == 0 || slices.ContainsFunc(p.Stacks, func(s results.Stack) bool { return s.Leaf().Library == profile.Kernel }) {
		return
	}
	if samples := int64(float64(p.Samples()) * c.SystemSeconds / c.UserSeconds); samples > 0 {
		p.Stacks = append(p.Stacks, results.Stack{Frames: []results.Frame{{Library: profile.Kernel}}, Samples: samples})
	}
}
