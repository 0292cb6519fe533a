package runners

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchgraph/benchgraph/internal/jvm"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/results"
)

// A PageCacher is an Installation on a JVM that keeps a cache of pages outside the heap.
type PageCacher interface {
	// PageCache returns the bytes in use, given the number of live objects of each class, or zero.
	PageCache(objects map[string]int64) int64
}

// pids are the server's processes, the main one first. There are none if this machine does not show them.
func (s *Server) pids() []int {
	if s.gauge == nil {
		return nil
	}
	return s.gauge.pids()
}

// jvm is nil for a server that runs on none, or on one that this user cannot look into.
func (s *Server) jvm() *jvm.JVM {
	if !s.runner.Traits().JIT || len(s.pids()) == 0 {
		return nil
	}
	s.jvmOnce.Do(func() { s.openJVM = jvm.Open(s.pids()[0]) })
	return s.openJVM
}

// LiveMemory stops a JVM for a full collection, and returns what it then holds. It is nil for any other server.
func (s *Server) LiveMemory(ctx context.Context) (*results.LiveMemory, error) {
	if s.jvm() == nil {
		return nil, nil
	}
	heap, err := s.jvm().LiveHeap(ctx)
	if err != nil {
		return nil, err
	}
	live := &results.LiveMemory{Heap: heap.Bytes}
	if cacher, ok := s.runner.installation.(PageCacher); ok {
		live.PageCache = cacher.PageCache(heap.Objects)
	}
	live.OutsideHeap, err = s.jvm().ResidentOutsideHeap(ctx)
	return live, err
}

// A flightRecorder profiles Java code with the JVM's own recorder. It turns on no event but
// the samples, since the usual ones hold the environment and every process's command line.
type flightRecorder struct {
	jvm       *jvm.JVM
	frequency int
	// file is the recording's path as the JVM sees it.
	file string
	err  error
}

func newFlightRecorder(ctx context.Context, s *Server, frequency int) (Profiler, error) {
	r := &flightRecorder{jvm: s.jvm(), frequency: frequency, file: filepath.Join(s.Home, TempFolder, "profile.jfr")}
	if s.runner.site.Contained() {
		r.file = "/tmp/profile.jfr"
	}
	// The first recording loads the recorder, which takes seconds.
	if err := r.Start(ctx); err != nil {
		return nil, err
	}
	return r, r.command(ctx, "JFR.stop name=benchgraph", "Stopped")
}

// command reads the answer, because the JVM reports the recorder's failures as success.
func (r *flightRecorder) command(ctx context.Context, command, success string) error {
	output, err := r.jvm.Command(ctx, command)
	if err == nil && !strings.Contains(output, success) {
		err = WithLog(errors.New("the JVM's flight recorder refused"), output)
	}
	return err
}

func (r *flightRecorder) Start(ctx context.Context) error {
	const event = "+jdk.ExecutionSample#"
	return r.command(ctx, fmt.Sprintf("JFR.start name=benchgraph settings=none %senabled=true %[1]speriod=%dms", event, max(1, 1000/r.frequency)), "Started")
}

func (r *flightRecorder) Stop(ctx context.Context) {
	r.err = r.command(ctx, `JFR.stop name=benchgraph filename="`+r.file+`"`, "Stopped")
}

func (r *flightRecorder) Collect(context.Context) (*results.Profile, error) {
	if r.err != nil {
		return nil, r.err
	}
	recording, err := os.ReadFile(r.jvm.Path(r.file))
	if err != nil {
		return nil, err
	}
	stacks, err := profile.FromJFR(recording)
	return &results.Profile{Tool: "JFR", Stacks: stacks}, err
}
