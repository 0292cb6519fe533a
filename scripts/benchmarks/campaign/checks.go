//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/results"
)

var announced = regexp.MustCompile(`(?m)^\[\d+/\d+\] .*/s, mean`)

// savedRepetitions returns when each sound repetition in a result file started. All of them must be whole.
func (k kind) savedRepetitions(path string) (starts []time.Time, err error) {
	run, err := results.Read(path)
	if err != nil {
		return nil, err
	}
	for _, m := range run.Measurements {
		for _, r := range m.Repetitions {
			if r.Error != "" {
				continue
			}
			if starts = append(starts, r.Started); k.count > 0 && r.Load.Successes != k.count {
				return nil, fmt.Errorf("a repetition with %d of %d successes counts", r.Load.Successes, k.count)
			}
		}
	}
	return starts, nil
}

func (a *attempt) has(name string) bool {
	_, err := os.Stat(filepath.Join(a.disk, name))
	return err == nil
}

// checkSaved wants files that open, with every repetition that was announced or shown in the final table.
func (a *attempt) checkSaved() error {
	if a.isDuel() {
		return a.checkDuel()
	}
	var saved []time.Time
	var ended bool
	for _, name := range []string{"mgbench.json", "result.json"} {
		if !a.has(name) {
			continue
		}
		run, err := results.Read(filepath.Join(a.disk, name))
		if err != nil {
			return err
		}
		if name == "result.json" {
			ended = !run.Finished.IsZero()
			if saved, err = a.savedRepetitions(filepath.Join(a.disk, name)); err != nil {
				return err
			}
		}
	}
	switch shown := len(announced.FindAll(a.output.Bytes(), -1)); {
	case len(saved) < shown || a.cmd.ProcessState.Success() && len(saved) != a.repetitions:
		return fmt.Errorf("%d repetitions were announced and %d saved", shown, len(saved))
	case a.table.Len() > 0 && !ended:
		return errors.New("it printed more than it saved")
	case a.cmd.ProcessState.Exited() && !slices.Contains([]int{0, 3}, a.cmd.ProcessState.ExitCode()):
		return fmt.Errorf("it crashed or blamed the user, with %s", a.cmd.ProcessState)
	}
	return nil
}

// checkDuel wants sides that open, and no pass for a head that is far slower.
func (a *attempt) checkDuel() error {
	sides, _ := filepath.Glob(filepath.Join(a.disk, "sides/*.json"))
	if _, err := results.ReadAll(sides...); err != nil {
		return err
	}
	if state := a.cmd.ProcessState; state.Exited() && !slices.Contains([]int{1, 3, 4}, state.ExitCode()) {
		return fmt.Errorf("it passed, crashed or blamed the user, with %s", state)
	}
	return nil
}

// checkKept wants a resumed run to hold the repetitions from before.
func (a *attempt) checkKept(before []time.Time) error {
	after, err := a.savedRepetitions(filepath.Join(a.disk, "result.json"))
	for _, start := range before {
		if err == nil && !slices.ContainsFunc(after, start.Equal) {
			err = fmt.Errorf("it dropped the repetition of %s", start)
		}
	}
	return err
}

// checkNothingLeft gives the kernel and, after a kill, the watchdog some seconds.
func (a *attempt) checkNothingLeft() (err error) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = errors.Join(a.leftProcess(), a.leftFile(), a.leftContainer(), a.leftSharedMemory()); err == nil {
			break
		}
	}
	// The next run is not to answer for this one. The folder is the campaign's own.
	for _, segment := range sharedMemory() {
		if filepath.IsAbs(segment) {
			_ = os.Remove(segment)
		}
	}
	return err
}

func (a *attempt) leftProcess() error {
	all, err := process.Processes()
	for _, p := range all {
		if dir, _ := p.Cwd(); strings.HasPrefix(dir, a.disk) {
			return fmt.Errorf("process %d is still running", p.Pid)
		}
	}
	return err
}

func (a *attempt) leftFile() error {
	for _, pattern := range []string{"tmp/*", "cache/work/*", ".*"} {
		if left, _ := filepath.Glob(filepath.Join(a.disk, pattern)); len(left) > 0 {
			return fmt.Errorf("it left %s", left[0])
		}
	}
	return nil
}

// sharedMemory lists the segments of both kinds that PostgreSQL makes.
func sharedMemory() []string {
	segments, _ := filepath.Glob("/dev/shm/PostgreSQL.*")
	table, _ := os.ReadFile("/proc/sysvipc/shm")
	return append(segments, strings.Split(strings.TrimSpace(string(table)), "\n")[1:]...)
}

func (a *attempt) leftSharedMemory() error {
	if left := sharedMemory(); len(left) > 0 {
		return fmt.Errorf("it left the shared memory %s", left[0])
	}
	return nil
}

func (a *attempt) leftContainer() error {
	containers, err := a.docker("ps", "--all")
	networks, networksErr := a.docker("network", "ls")
	if len(containers)+len(networks) > 0 {
		return fmt.Errorf("it left the containers %v and the networks %v", containers, networks)
	}
	return errors.Join(err, networksErr)
}

// docker lists the ids of what benchgraph made in the campaign's private engine.
func (a *attempt) docker(listing ...string) ([]string, error) {
	if !a.inDocker {
		return nil, nil
	}
	ids, err := exec.Command("docker", append(listing, "--quiet", "--filter=label=benchgraph.workspace")...).Output()
	return strings.Fields(string(ids)), err
}
