//go:build !linux

package runners

import (
	"syscall"

	psprocess "github.com/shirou/gopsutil/v4/process"
)

// A treeGauge reads a process of this machine together with its children.
type treeGauge struct {
	sampledOnly
	parent *psprocess.Process
}

func newTreeGauge(pid int) gauge { return treeGauge{parent: &psprocess.Process{Pid: int32(pid)}} }

// read misses the children that have ended. The system does not say which pages are shared, so the memory is the largest process's.
func (g treeGauge) read() (reading, error) {
	total, err := processGauge{process: g.parent}.read()
	children, _ := g.parent.Children()
	for _, child := range children {
		r, _ := processGauge{process: child}.read()
		total.cpu += r.cpu
		total.ram = max(total.ram, r.ram)
	}
	return total, err
}

func (g treeGauge) signal(s syscall.Signal) {
	_ = g.parent.SendSignal(s)
	children, _ := g.parent.Children()
	for _, child := range children {
		_ = child.SendSignal(s)
	}
}

func asOwnerOf(_ int, look func()) { look() }
