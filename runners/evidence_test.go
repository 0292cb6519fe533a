package runners_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// checkPlans has the server explain a write and, if it can undo one, profile it.
func checkPlans(t *testing.T, runner *runners.Runner, server *runners.Server, write string) {
	t.Helper()
	before, err := server.Counts(t.Context())
	check(t, err)
	planner := server.Conn().(database.Planner)
	if plan, err := planner.Operators(t.Context(), database.Statement{Text: write}); len(plan) == 0 || plan[0].Name == "" {
		t.Errorf("the plan is %+v (%v)", plan, err)
	}
	if runner.Traits().Rollback {
		profiled, err := planner.Profile(t.Context(), database.Statement{Text: write})
		if !slices.ContainsFunc(profiled, func(o results.Operator) bool { return o.Rows != nil || o.Hits != nil }) {
			t.Errorf("the profile is %+v (%v)", profiled, err)
		}
	}
	wantCounts(t, server, before)
}

// checkProfile records a busy server, in whichever place it runs.
func checkProfile(t *testing.T, runner *runners.Runner, server *runners.Server, busy string) {
	if runtime.GOOS != "linux" {
		return
	}
	t.Run("profile", func(t *testing.T) {
		testbed.Perf(t)
		profiler, err := server.Profiler(t.Context(), time.Second)
		check(t, err)
		check(t, profiler.Start(t.Context()))
		cpu := func() time.Duration {
			cpu, err := server.CPU()
			check(t, err)
			return cpu
		}
		before := cpu()
		meter := server.Meter(false)
		// Samples and the kernel's ticks come with work, of which a second on a busy machine holds little.
		for began, from := time.Now(), cpu(); time.Since(began) < time.Second || cpu()-from < 200*time.Millisecond; {
			run(t, server.Conn(), busy)
		}
		usage, err := meter.Stop()
		check(t, err)
		around := cpu() - before
		profiler.Stop(t.Context())
		profile, err := profiler.Collect(t.Context())
		check(t, err)
		if !slices.ContainsFunc(profile.Stacks, func(s results.Stack) bool {
			return slices.ContainsFunc(s.Frames[:len(s.Frames)-1], func(f results.Frame) bool { return f.Function != "" && f.Library != "kernel" })
		}) {
			t.Errorf("no caller has a name in %d samples", profile.Samples())
		}
		if c := usage.Counters; c.Switches == 0 || c.UserSeconds+c.SystemSeconds < usage.CPUSeconds/2 || c.UserSeconds > around.Seconds()+0.2 {
			t.Errorf("counters %+v for %v s", c, usage.CPUSeconds)
		}
		live, err := server.LiveMemory(t.Context())
		check(t, err)
		if onJVM := runner.Traits().JIT; (live != nil) != onJVM || (usage.JVM != nil) != onJVM || onJVM && (live.Heap < 10<<20 || live.PageCache == 0 || live.OutsideHeap < 50<<20 || live.OutsideHeap > usage.PeakRAM) {
			t.Errorf("live memory %+v and JVM %+v", live, usage.JVM)
		}
	})
}
