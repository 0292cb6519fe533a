package runners_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

func startPostgreSQL(t *testing.T, durability results.Durability) (*runners.Runner, *runners.Server) {
	config := testbed.PostgreSQLConfig()
	config.Binary, config.CacheDir, config.Durability = testbed.PostgreSQLBinary(t), t.TempDir(), durability
	config.Settings["shared_buffers"] = "256MB"
	runner := newRunner(t, config)
	return runner, start(t, runner, prepare(t, runner, &ring{size: 1}))
}

func stateOf(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	return rest[:min(1, len(rest))]
}

func TestAServerOfManyProcesses(t *testing.T) {
	runner, server := startPostgreSQL(t, results.NotDurable)
	if info := runner.Info(); info.Durability != results.NotDurable || info.DurabilityBasis != "fsync=off, synchronous_commit=off" {
		t.Errorf("durability is %s (%s)", info.Durability, info.DurabilityBasis)
	}
	const tableSize = 40 << 20
	run(t, server.Conn(), "CREATE TABLE big (filler text)", fmt.Sprintf("INSERT INTO big SELECT repeat('x', 1000) FROM generate_series(1, %d)", tableSize/1000))
	before, _ := server.RAM()
	var backends []int
	for range 6 {
		conn := testbed.Connect(t, server.Endpoint)
		pid, err := database.Value[int64](t.Context(), conn, "SELECT pg_backend_pid() FROM (SELECT count(*) FROM big) scan")
		check(t, err)
		backends = append(backends, int(pid))
	}
	if after, _ := server.RAM(); before < tableSize || after > before+tableSize {
		t.Errorf("six readers of one table took the memory from %d to %d bytes", before, after)
	}

	meter := server.Meter(false)
	brief := testbed.Connect(t, server.Endpoint)
	pid, err := database.Value[int64](t.Context(), brief, "SELECT pg_backend_pid() FROM (SELECT sum(i) FROM generate_series(1, 2000000) i) work")
	check(t, err)
	var spent unix.Timespec
	check(t, unix.ClockGettime(int32(^pid<<3|2), &spent))
	brief.Close()
	eventually(t, "the backend has ended", func() bool { return stateOf(int(pid)) == "" })
	usage, err := meter.Stop()
	if check(t, err); usage.CPUSeconds < time.Duration(spent.Nano()).Seconds()-0.02 {
		t.Errorf("the server took %.3f s, though one backend that has ended took %v", usage.CPUSeconds, time.Duration(spent.Nano()))
	}

	var own, set unix.CPUSet
	check(t, unix.SchedGetaffinity(0, &own))
	first := 0
	for !own.IsSet(first) {
		first++
	}
	release := server.Confine([]int{first})
	late, err := database.Value[int64](t.Context(), testbed.Connect(t, server.Endpoint), "SELECT pg_backend_pid()")
	check(t, err)
	for _, want := range []int{1, own.Count()} {
		for _, pid := range []int{server.PID(), backends[0], int(late)} {
			if check(t, unix.SchedGetaffinity(pid, &set)); set.Count() != want {
				t.Errorf("process %d may use %d processors, want %d", pid, set.Count(), want)
			}
		}
		release()
	}

	for _, paused := range []bool{true, false, true} {
		// After so long a turn, even idle processes are stopped.
		time.Sleep(60 * time.Millisecond)
		server.Pause(paused)
		for _, pid := range append(backends, server.PID()) {
			eventually(t, fmt.Sprint("paused is ", paused), func() bool { return (stateOf(pid) == "T") == paused })
		}
	}
	shared := testbed.SharedMemory(t, server.PID())
	check(t, server.Stop())
	if left := shared(); len(left) > 0 || stateOf(backends[0]) != "" {
		t.Errorf("a paused server left %q, and a backend in the state %q", left, stateOf(backends[0]))
	}
}

func TestSharedMemoryIsFreedAfterACrash(t *testing.T) {
	runner, server := startPostgreSQL(t, "")
	if got := runner.Info().Durability; got != results.Durable {
		t.Errorf("durability is %q", got)
	}
	shared := testbed.SharedMemory(t, server.PID())
	// One backend notices the crash late, as on a busy machine.
	backend, err := database.Value[int64](t.Context(), server.Conn(), "SELECT pg_backend_pid()")
	check(t, err)
	late, err := os.FindProcess(int(backend))
	check(t, err)
	check(t, late.Signal(unix.SIGSTOP))
	check(t, server.Crash(t.Context()))
	<-server.Died()
	time.AfterFunc(200*time.Millisecond, func() { _ = late.Signal(unix.SIGCONT) })
	check(t, server.Stop())
	if left := shared(); len(left) > 0 {
		t.Errorf("left: %q", left)
	}
}
