package runners

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// nativePlace runs commands as child processes.
type nativePlace struct{ cpus []int }

func (nativePlace) close() error { return nil }

func (n nativePlace) start(_ context.Context, c Command) (process, error) {
	startGroup := newGroup
	if c.Forks {
		startGroup = newQuittingGroup
	}
	group, err := startGroup()
	if err != nil {
		return nil, err
	}
	p := &nativeProcess{group: group, port: c.port, forks: c.Forks, done: make(chan struct{})}
	p.cmd = exec.Command(c.Args[0], c.Args[1:]...)
	p.cmd.Dir = cmp.Or(c.Dir, c.Home)
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), c.scrubs), c.Env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.tail, &p.tail
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.pid()}
	// A child of the process may keep its output open.
	p.cmd.WaitDelay = time.Second
	if c.asNobody {
		err = startAsNobody(n.cpus, p.cmd, c.Home)
	} else {
		err = startOn(n.cpus, p.cmd)
	}
	if err != nil {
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

type nativeProcess struct {
	tail
	cmd   *exec.Cmd
	group *Watchdog
	port  int
	forks bool
	// server is the process that listens: the command itself, or the child of a wrapper.
	server atomic.Int64
	done   chan struct{}
	result error
}

func (p *nativeProcess) ended() <-chan struct{} { return p.done }
func (p *nativeProcess) outcome() error         { return p.result }

func (p *nativeProcess) gauge(ctx context.Context) gauge {
	if p.server.Load() == 0 {
		p.server.CompareAndSwap(0, int64(findListener(ctx, p.cmd.Process.Pid, p.port)))
	}
	if pid := p.server.Load(); pid != 0 {
		return gaugeOf(int(pid), p.forks)
	}
	return nil
}

func (p *nativeProcess) address() string { return loopbackAddress(p.port) }

func (p *nativeProcess) interrupt(context.Context) error {
	return syscall.Kill(int(p.server.Load()), syscall.SIGTERM)
}

func (p *nativeProcess) kill() error {
	if p.forks {
		p.quit()
	}
	p.group.Dismiss()
	_ = p.cmd.Process.Kill() // in case it left the group
	<-p.done
	return nil
}

// quit lets a program end its children, which no signal to the group reaches.
func (p *nativeProcess) quit() {
	select {
	case <-p.done:
		return
	default:
	}
	_ = syscall.Kill(-p.group.pid(), syscall.SIGQUIT)
	newTreeGauge(cmp.Or(int(p.server.Load()), p.cmd.Process.Pid)).signal(syscall.SIGCONT)
	ctx, cancel := context.WithTimeout(context.Background(), quitTimeout)
	defer cancel()
	awaitEnd(ctx, p)
}
