package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// A busy backend is in a session of its own, and does not notice that its parent is gone.
func TestKillLeavesNoBackendOrSharedMemory(test *testing.T) {
	test.Parallel()
	t := newTrial(test, test.TempDir(), []string{"--vendor-binary", testbed.PostgreSQLBinary(test)})
	t.write("marks.yaml", `
name: marks
queries:
  read:
    endless: {sql: "SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b"}
`)
	cmd := t.command("marks", "--query-count=1", "--warm-up=cold", "--vendor-specific=max_parallel_workers_per_gather=0")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var tree []*process.Process
	busy := soon(func() bool {
		children, _ := (&process.Process{Pid: int32(cmd.Process.Pid)}).Children()
		for _, server := range children {
			backends, _ := server.Children()
			tree = append([]*process.Process{server}, backends...)
			if slices.ContainsFunc(backends, isInLongSelect) {
				return true
			}
		}
		return false
	})
	defer cmd.Wait()         //nolint:errcheck // It is killed.
	defer cmd.Process.Kill() //nolint:errcheck // It may be dead.
	if !busy {
		t.Fatal("the query did not start")
	}
	shared := testbed.SharedMemory(t, int(tree[0].Pid))
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if !soon(func() bool { return !slices.ContainsFunc(tree, alive) && len(shared()) == 0 }) {
		t.Errorf("left: %v and %q", slices.DeleteFunc(tree, func(p *process.Process) bool { return !alive(p) }), shared())
	}
}

func isInLongSelect(p *process.Process) bool {
	title, _ := p.Cmdline()
	times, err := p.Times()
	return err == nil && strings.Contains(title, "SELECT") && times.User > 0.2
}
