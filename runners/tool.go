package runners

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// toolTimeout is how long a tool may take to write its files after the window.
const toolTimeout = 5 * time.Minute

// A Tool is a program that watches a server during a window. Neither it nor its children can outlive this process.
type Tool struct {
	tail
	group *Watchdog
	// done is closed when the program and all its children have ended.
	done   chan struct{}
	result error
}

// startTool runs a command, whose ExtraFiles it closes here.
func startTool(cmd *exec.Cmd) (*Tool, error) {
	// Every child inherits this pipe, so it closes when the last one ends.
	living, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, held)
	for _, file := range cmd.ExtraFiles {
		defer file.Close()
	}
	t := &Tool{done: make(chan struct{})}
	if t.group, err = newGroup(); err != nil {
		return nil, errors.Join(err, living.Close())
	}
	cmd.Stdout, cmd.Stderr = &t.tail, &t.tail
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.group.pid()}
	if err := cmd.Start(); err != nil {
		t.group.Dismiss()
		return nil, errors.Join(err, living.Close())
	}
	go func() {
		defer close(t.done)
		defer living.Close()
		t.result = cmd.Wait()
		_, _ = io.Copy(io.Discard, living)
	}()
	return t, nil
}

// StartTool runs a user's command line in a shell. It has the server's process id, if this machine shows one, as $BENCHGRAPH_PID.
func (s *Server) StartTool(command string, env ...string) (*Tool, error) {
	// With the trap, the shell goes on to the commands after the one that is interrupted.
	cmd := exec.Command("/bin/sh", "-c", "trap : INT\n"+command)
	cmd.Env = append(os.Environ(), env...)
	if pids := s.pids(); len(pids) > 0 {
		cmd.Env = append(cmd.Env, "BENCHGRAPH_PID="+strconv.Itoa(pids[0]))
	}
	return startTool(cmd)
}

// Interrupt tells the tool that the window has ended, as Ctrl-C would.
func (t *Tool) Interrupt() { _ = syscall.Kill(-t.group.pid(), syscall.SIGINT) }

// Wait lets the tool finish, and returns what it printed. An end by the interrupt is no failure.
func (t *Tool) Wait(ctx context.Context) (output string, err error) {
	defer t.group.Dismiss()
	ctx, cancel := context.WithTimeoutCause(ctx, toolTimeout, fmt.Errorf("it did not end within %s of an interrupt", toolTimeout))
	defer cancel()
	select {
	case <-t.done:
	case <-ctx.Done():
		return t.output(), context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](t.result); ok {
		if status := exit.Sys().(syscall.WaitStatus); status.Signal() == syscall.SIGINT || status.ExitStatus() == 128+int(syscall.SIGINT) {
			return t.output(), nil
		}
	}
	return t.output(), t.result
}
