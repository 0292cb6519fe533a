package runners

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// nativePlace runs commands as child processes.
type nativePlace struct{ cpus []int }

func (nativePlace) close() error { return nil }

func (n nativePlace) start(_ context.Context, c command) (process, error) {
	group, err := newGroup()
	if err != nil {
		return nil, err
	}
	p := &nativeProcess{group: group, port: c.port, done: make(chan struct{})}
	p.cmd = exec.Command(c.args[0], c.args[1:]...)
	p.cmd.Dir = c.home
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), c.scrubs), c.env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.tail, &p.tail
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.pid()}
	// A child of the process may keep its output open.
	p.cmd.WaitDelay = time.Second
	if err := startOn(n.cpus, p.cmd); err != nil {
		group.Dismiss()
		return nil, err
	}
	go func() {
		p.result = p.cmd.Wait()
		if state := p.cmd.ProcessState; state != nil && state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
			p.result = errKilled
		}
		close(p.done)
	}()
	return p, nil
}

func (c command) scrubs(variable string) bool {
	return slices.ContainsFunc(c.scrub, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

type nativeProcess struct {
	tail
	cmd   *exec.Cmd
	group *Watchdog
	port  int
	// server is the process that listens: the command itself, or the child of a wrapper.
	server int
	done   chan struct{}
	result error
}

func (p *nativeProcess) ended() <-chan struct{} { return p.done }
func (p *nativeProcess) outcome() error         { return p.result }

func (p *nativeProcess) gauge(context.Context) gauge { return newProcessGauge(p.server) }

func (p *nativeProcess) listening(ctx context.Context) (string, bool, error) {
	address := loopbackAddress(p.port)
	if p.server != 0 {
		return address, true, nil
	}
	if !accepts(ctx, address) {
		return "", false, nil
	}
	// Memgraph lives on without its port, so an answer there proves nothing.
	if p.server = findListener(ctx, p.cmd.Process.Pid, p.port); p.server != 0 {
		return address, true, nil
	}
	if accepts(ctx, address) {
		return "", false, fmt.Errorf("port %d %w", p.port, errPortTaken)
	}
	return "", false, nil
}

func (p *nativeProcess) interrupt(context.Context) error {
	return syscall.Kill(p.server, syscall.SIGTERM)
}

func (p *nativeProcess) kill() error {
	p.group.Dismiss()
	_ = p.cmd.Process.Kill() // in case it left the group
	<-p.done
	return nil
}
