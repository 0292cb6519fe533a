//go:build !linux

package runners

import (
	"os/exec"
	"syscall"
	"time"

	psprocess "github.com/shirou/gopsutil/v4/process"
)

// startOn has no processors to honour here: Resolve refuses them.
func startOn(_ []int, cmd *exec.Cmd) error { return cmd.Start() }

// A processGauge reads one process of this machine.
type processGauge struct {
	sampledOnly
	process *psprocess.Process
}

func newProcessGauge(pid int) gauge {
	return processGauge{process: &psprocess.Process{Pid: int32(pid)}}
}

func (g processGauge) read() (reading, error) {
	times, err := g.process.Times()
	if err != nil {
		return reading{}, err
	}
	memory, err := g.process.MemoryInfo()
	if err != nil {
		return reading{}, err
	}
	return reading{cpu: time.Duration((times.User + times.System) * float64(time.Second)), ram: int64(memory.RSS)}, nil
}

func (g processGauge) signal(s syscall.Signal) { _ = g.process.SendSignal(s) }

func (g processGauge) pids() []int { return []int{int(g.process.Pid)} }
