//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	diskBytes = 2 << 30
	patience  = 5 * time.Minute
)

type trial struct {
	kind
	dir, benchgraph string
	server          []string
	inDocker        bool
}

// An attempt is one benchgraph process, whose cache, results and temporary files are all on one small disk.
type attempt struct {
	trial
	disk string
	cmd  *exec.Cmd
	// table is the standard output, and output the rest.
	table, output bytes.Buffer
}

type outcome struct {
	hit  bool
	exit int
	took time.Duration
}

func (t trial) start(disk string, more ...string) (*attempt, error) {
	a := &attempt{trial: t, disk: disk, cmd: exec.Command(t.benchgraph, slices.Concat(t.args, []string{"--cache-dir=cache"}, t.server, more)...)}
	a.cmd.Dir, a.cmd.Env = disk, append(os.Environ(), "TMPDIR="+filepath.Join(disk, "tmp"))
	a.cmd.Stdout, a.cmd.Stderr = &a.table, &a.output
	return a, a.cmd.Start()
}

// wait injects the fault at its moment, unless the process has ended by then.
func (a *attempt) wait(f fault, at time.Duration) (hit bool, err error) {
	ended := make(chan struct{})
	go func() { _ = a.cmd.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(at):
		if hit, err = f.inject(a); errors.Is(err, os.ErrProcessDone) {
			hit, err = false, nil
		}
	}
	select {
	case <-ended:
		return hit, err
	case <-time.After(patience):
		_ = a.cmd.Process.Kill()
		<-ended
		return hit, errors.New("it hung")
	}
}

// run breaks one run and resumes it. The error says what was unsound.
func (t trial) run(f fault, at time.Duration) (o outcome, err error) {
	disk := filepath.Join(t.dir, "disk")
	if err := os.MkdirAll(disk, 0o755); err != nil {
		return o, err
	}
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		return o, fmt.Errorf("mount a small disk: %w", err)
	}
	defer func() { err = errors.Join(err, unix.Unmount(disk, unix.MNT_DETACH)) }()
	if err := os.Mkdir(filepath.Join(disk, "tmp"), 0o755); err != nil {
		return o, err
	}
	began := time.Now()
	a, err := t.start(disk)
	if err != nil {
		return o, err
	}
	hit, err := a.wait(f, at)
	o = outcome{hit, a.cmd.ProcessState.ExitCode(), time.Since(began)}
	if err = errors.Join(err, a.checkSaved(), a.checkNothingLeft()); err != nil {
		return o, fmt.Errorf("%w\n%s", err, &a.output)
	}
	if o.exit == 0 || t.isDuel() {
		return o, nil
	}
	return o, t.resume(disk)
}

func (t trial) resume(disk string) error {
	if err := resize(disk, diskBytes); err != nil {
		return err
	}
	var more []string
	before, err := t.savedRepetitions(filepath.Join(disk, "result.json"))
	if err == nil {
		more = []string{"--resume=result.json"}
	}
	a, err := t.start(disk, more...)
	if err != nil {
		return err
	}
	if _, err = a.wait(fault{}, 0); !a.cmd.ProcessState.Success() {
		err = errors.New("it failed")
	}
	if err = errors.Join(err, a.checkSaved(), a.checkKept(before), a.checkNothingLeft()); err != nil {
		return fmt.Errorf("resumed: %w\n%s", err, &a.output)
	}
	return nil
}
