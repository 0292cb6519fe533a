package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// marks has two writes whose invariant holds only on a graph that nothing else has written to.
const marks = `
name: marks
data:
  nodes: [{labels: Item, count: 50, properties: {id: {sequence: 1}}}]
queries:
  write:
    first: &mark
      class: write
      cypher: CREATE (:Mark)
      expect: {invariants: ["MATCH (m:Mark) RETURN count(m) = $runs"]}
    second: *mark
  read:
    quick: MATCH (i:Item) RETURN count(i)
    slow: UNWIND range(1, 2000) AS a UNWIND range(1, 500) AS b RETURN sum(a * b)
`

// A trial runs the real program on a server that it starts itself.
type trial struct {
	*testing.T
	dir, cache string
	server     []string
}

func eachVendor(t *testing.T, test func(trial)) {
	t.Run("neo4j", func(t *testing.T) {
		server := []string{"--vendor-name=neo4j"}
		for key, value := range testbed.Neo4jSettings() {
			server = append(server, "--vendor-specific="+key+"="+value)
		}
		test(newTrial(t, testbed.CacheDir(t), server))
	})
	t.Run("memgraph", func(t *testing.T) {
		test(newTrial(t, t.TempDir(), []string{"--vendor-binary", testbed.MemgraphBinary(t)}))
	})
	t.Run("falkordb", func(t *testing.T) { test(onFalkorDB(t)) })
}

func onFalkorDB(t *testing.T) trial {
	return newTrial(t, t.TempDir(), []string{"--vendor-binary", testbed.FalkorDBModule(t)})
}

func newTrial(t *testing.T, cache string, server []string) trial {
	created := trial{t, t.TempDir(), cache, server}
	created.write("marks.yaml", marks)
	return created
}

func (t trial) write(name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(t.dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (t trial) command(args ...string) *exec.Cmd {
	// An interrupted run's result is not replaced.
	_ = os.Remove(filepath.Join(t.dir, "result.json"))
	cmd := exec.Command("benchgraph", slices.Concat(
		[]string{"run", "--customer-workloads=marks.yaml", "--output=result.json", "--cache-dir", t.cache}, t.server, args)...)
	cmd.Dir = t.dir
	return cmd
}

func (t trial) run(exit int, args ...string) *results.Run {
	t.Helper()
	cmd := t.command(args...)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exit {
		t.Fatalf("exit code %d, want %d:\n%s", cmd.ProcessState.ExitCode(), exit, output)
	}
	return t.result()
}

func (t trial) result() *results.Run {
	t.Helper()
	run, err := results.Read(filepath.Join(t.dir, "result.json"))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// disturb starts a run, calls act once the quick query has been measured, and returns the exit code and the rest of the output.
func (t trial) disturb(act func(benchgraph *os.Process, server *process.Process) error, args ...string) (int, string) {
	t.Helper()
	const text = "] marks/default/read/quick"
	cmd := t.command(args...)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var server *process.Process
	var home string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if output.WriteString(lines.Text() + "\n"); server != nil || !strings.Contains(lines.Text(), text) {
			continue
		}
		children, err := (&process.Process{Pid: int32(cmd.Process.Pid)}).Children()
		children = slices.DeleteFunc(children, func(p *process.Process) bool {
			name, _ := p.Name()
			return name != "java" && name != "redis-server" && !strings.HasPrefix(name, "memgraph")
		})
		if err != nil || len(children) != 1 {
			_ = cmd.Process.Kill()
			t.Fatalf("benchgraph has the children %v: %v", children, err)
		}
		server = children[0]
		if home, err = server.Cwd(); err != nil {
			t.Error(err)
		}
		if act(cmd.Process, server) != nil {
			t.Error("the signal was not sent")
		}
	}
	_ = cmd.Wait()
	if server == nil {
		t.Fatalf("no line had %q:\n%s", text, &output)
	}
	if !soon(func() bool { return !alive(server) }) {
		_ = server.Kill()
		t.Fatal("the server outlived benchgraph")
	}
	if !soon(func() bool { _, err := os.Stat(filepath.Dir(home)); return err != nil }) {
		t.Errorf("%s outlived benchgraph", filepath.Dir(home))
	}
	return cmd.ProcessState.ExitCode(), output.String()
}

func soon(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func alive(p *process.Process) bool {
	status, err := p.Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}

// The parts share one import, because each start of Neo4j is dear.
func TestOwnedServer(t *testing.T) {
	eachVendor(t, func(t trial) {
		writesReachNoLaterMeasurement(t)
		withoutRestartsTheyDo(t)
		aDyingServerFailsOneMeasurement(t)
		interruptSavesAndStops(t)
		killLeavesNoServer(t)
	})
}

func writesReachNoLaterMeasurement(t trial) {
	run := t.run(0, "marks/default/write", "--single-threaded-runtime-sec=0.2", "--warm-up-limit=1s", "--num-workers-for-benchmark=2")
	if d := run.Datasets[0]; d.Cached || d.Nodes != 50 || d.EmptyRAM == 0 || d.LoadedRAM == 0 {
		t.Errorf("the dataset is %+v", d)
	}
	if len(run.Measurements) != 2 || run.Targets[0].Version == "" {
		t.Fatalf("%d measurements on %+v", len(run.Measurements), run.Targets)
	}
	for _, m := range run.Measurements {
		r := m.Repetitions[0]
		if len(m.Checks) != 1 || !m.Checks[0].Passed {
			t.Errorf("%s saw other writes than its own: %+v", m.Query, m.Checks)
		}
		// Only a server that can roll writes back is warmed up with them.
		rollsBack := vendors.All().Named(run.Targets[0].Vendor).Traits(run.Targets[0].StorageMode).Rollback
		if m.Count < 30 || r.Load.Successes != m.Count || rollsBack && r.WarmUpSeconds < 1 || r.StartupSeconds == 0 || r.Usage.PeakRAM == 0 {
			t.Errorf("%s: a count of %d gave %+v", m.Query, m.Count, r)
		}
	}
}

func withoutRestartsTheyDo(t trial) {
	run := t.run(1, "marks/default/write", "--query-count=10", "--warm-up=cold", "--restart=never")
	if !run.Datasets[0].Cached {
		t.Error("the second run imported again")
	}
	if first, second := run.Measurements[0].Checks[0], run.Measurements[1].Checks[0]; !first.Passed || second.Passed {
		t.Errorf("the checks are %+v and %+v", first, second)
	}
}

// slowAfterQuick keeps the server busy for long after the first measurement's line of progress.
func slowAfterQuick(more ...string) []string {
	return append([]string{"marks/default/read", "--query-count=300", "--warm-up=cold", "--restart=never"}, more...)
}

func aDyingServerFailsOneMeasurement(t trial) {
	exit, output := t.disturb(func(_ *os.Process, server *process.Process) error { return server.Kill() }, slowAfterQuick("--repeat=2")...)
	m := t.result().Measurements
	if exit != 3 || m[1].Status != results.Failed || !strings.Contains(m[1].Reason, "died") || len(m[0].Metrics[results.QPS].Values) != 2 {
		t.Errorf("exit code %d:\n%s", exit, output)
	}
}

func interruptSavesAndStops(t trial) {
	exit, output := t.disturb(func(benchgraph *os.Process, _ *process.Process) error { return benchgraph.Signal(os.Interrupt) }, slowAfterQuick()...)
	run := t.result()
	if exit != 3 || !run.Interrupted || len(run.Measurements) != 1 || !strings.Contains(output, "--resume result.json") {
		t.Errorf("exit code %d and %d measurements:\n%s", exit, len(run.Measurements), output)
	}
}

func killLeavesNoServer(t trial) {
	t.disturb(func(benchgraph *os.Process, _ *process.Process) error { return benchgraph.Kill() }, slowAfterQuick()...)
	if run := t.result(); len(run.Measurements) != 1 || !run.Finished.IsZero() {
		t.Errorf("the killed run saved %+v", run)
	}
}

func TestResumeAfterASignal(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(test *testing.T) {
			t := onFalkorDB(test)
			// The schedule makes each measurement last for a second, however fast the server is.
			args := []string{"marks/default/read", "--query-count=5", "--rate=4", "--warm-up=cold", "--restart=never"}
			t.disturb(func(benchgraph *os.Process, _ *process.Process) error { return benchgraph.Signal(signal) }, args...)
			before := t.result()
			if err := os.Rename(filepath.Join(t.dir, "result.json"), filepath.Join(t.dir, "part.json")); err != nil {
				t.Fatal(err)
			}
			if output, err := t.command(append(args, "--resume=part.json")...).CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			after, err := results.Read(filepath.Join(t.dir, "part.json"))
			if err != nil {
				t.Fatal(err)
			}
			if len(before.Measurements) != 1 || len(after.Measurements) != 2 || after.Interrupted || after.Finished.IsZero() {
				t.Fatalf("%+v was resumed as %+v", before, after)
			}
			if !reflect.DeepEqual(before.Measurements[0].Repetitions, after.Measurements[0].Repetitions) || after.Measurements[1].Repetitions[0].Load.Successes != 5 {
				t.Errorf("%+v was resumed as %+v", before.Measurements, after.Measurements)
			}
		})
	}
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "password")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := commandIn(t, dir, "benchgraph", "run", "demo", "--uri=bolt://127.0.0.1:1", "--password-file=password")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// Opening returns once benchgraph has the other end, where it then waits.
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	kill := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	if !kill.Stop() {
		t.Error("benchgraph went on waiting")
	}
}
