// Package affinity moves all the threads of a process to some processors.
package affinity

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Set returns processors as the kernel takes them.
func Set(cpus []int) *unix.CPUSet {
	var set unix.CPUSet
	for _, cpu := range cpus {
		if cpu >= 0 {
			set.Set(cpu)
		}
	}
	return &set
}

// Confine keeps a process on some processors until release, which is due even after an error.
func Confine(pid int, cpus []int) (release func(), err error) {
	var before unix.CPUSet
	if err := unix.SchedGetaffinity(pid, &before); err != nil {
		return func() {}, err
	}
	return func() { _ = setAllThreads(pid, &before) }, setAllThreads(pid, Set(cpus))
}

// setAllThreads looks again until it finds no new thread, since one may start from another that is not yet set.
func setAllThreads(pid int, set *unix.CPUSet) error {
	done := map[int]bool{}
	for before := -1; before < len(done); {
		before = len(done)
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if err := unix.SchedSetaffinity(id, set); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
			done[id] = true
		}
	}
	return nil
}
