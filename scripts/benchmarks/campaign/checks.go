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
func savedRepetitions(path string) (starts []time.Time, err error) {
	run, err := results.Read(path)
	if err != nil {
		return nil, err
	}
	for _, m := range run.Measurements {
		for _, r := range m.Repetitions {
			if r.Error != "" {
				continue
			}
			if starts = append(starts, r.Started); r.Load.Successes != count {
				return nil, fmt.Errorf("a repetition with %d of %d successes counts", r.Load.Successes, count)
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
			if saved, err = savedRepetitions(filepath.Join(a.disk, name)); err != nil {
				return err
			}
		}
	}
	switch shown := len(announced.FindAll(a.output.Bytes(), -1)); {
	case len(saved) < shown || a.cmd.ProcessState.Success() && len(saved) != repetitions:
		return fmt.Errorf("%d repetitions were announced and %d saved", shown, len(saved))
	case a.table.Len() > 0 && !ended:
		return errors.New("it printed more than it saved")
	case a.cmd.ProcessState.Exited() && !slices.Contains([]int{0, 3}, a.cmd.ProcessState.ExitCode()):
		return fmt.Errorf("it crashed or blamed the user, with %s", a.cmd.ProcessState)
	}
	return nil
}

// checkKept wants a resumed run to hold the repetitions from before.
func (a *attempt) checkKept(before []time.Time) error {
	after, err := savedRepetitions(filepath.Join(a.disk, "result.json"))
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
		if err = errors.Join(a.leftProcess(), a.leftFile(), a.leftContainer()); err == nil {
			break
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
