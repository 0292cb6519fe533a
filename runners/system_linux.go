package runners

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/affinity"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// startOn starts cmd on some processors from its first instruction, so that it sizes its pools for them.
func startOn(cpus []int, cmd *exec.Cmd) error {
	if len(cpus) == 0 {
		return cmd.Start()
	}
	// A child inherits the processors of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, got unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return err
	}
	defer func() { _ = unix.SchedSetaffinity(0, &before) }()
	// The kernel drops unknown processors silently.
	if unix.SchedSetaffinity(0, affinity.Set(cpus)) != nil || unix.SchedGetaffinity(0, &got) != nil || got.Count() != len(cpus) {
		return fault.Input("--server-cpus: this machine does not offer all of the processors %v", cpus)
	}
	return cmd.Start()
}

// A processGauge reads one process of this machine.
type processGauge struct {
	pid int
	mu  sync.Mutex
	// compilers remembers every compiler thread, because the JVM ends idle ones.
	compilers map[int]time.Duration
}

func newProcessGauge(pid int) gauge {
	return &processGauge{pid: pid, compilers: map[int]time.Duration{}}
}

func (g *processGauge) path(name string) string { return fmt.Sprintf("/proc/%d/%s", g.pid, name) }

func (g *processGauge) read() (reading, error) {
	// This is the clock of clock_getcpuclockid(3). It has nanoseconds where /proc has hundredths of a second.
	var cpu unix.Timespec
	if err := unix.ClockGettime(int32(^g.pid<<3|2), &cpu); err != nil {
		return reading{}, fmt.Errorf("read the processor time of process %d: %w", g.pid, err)
	}
	status, err := os.ReadFile(g.path("status"))
	if err != nil {
		return reading{}, err
	}
	r := reading{cpu: time.Duration(cpu.Nano()), ram: statusBytes(status, "VmRSS:"), peak: statusBytes(status, "VmHWM:")}
	if r.ram == 0 {
		return reading{}, fmt.Errorf("process %d has ended", g.pid)
	}
	return r, nil
}

func statusBytes(status []byte, field string) (size int64) {
	_, rest, _ := bytes.Cut(status, []byte(field))
	_, _ = fmt.Sscan(string(rest), &size)
	return size << 10
}

func (g *processGauge) pids() []int { return []int{g.pid} }

func (g *processGauge) signal(s unix.Signal) { _ = unix.Kill(g.pid, s) }

func (g *processGauge) confine(cpus []int) func() {
	release, _ := affinity.Confine(g.pid, cpus)
	return release
}

func (g *processGauge) resetPeak() bool {
	return os.WriteFile(g.path("clear_refs"), []byte("5"), 0) == nil
}

func (g *processGauge) compilerCPU() (total time.Duration, known bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, thread := range threadsOf(g.pid) {
		if name, fields := parseStat(readText(g.path(fmt.Sprintf("task/%d/stat", thread)))); strings.Contains(name, " Compiler") {
			g.compilers[thread] = cpuAt(fields, userField, systemField)
		}
	}
	for _, cpu := range g.compilers {
		total += cpu
	}
	return total, len(g.compilers) > 0
}
