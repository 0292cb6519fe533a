package runners

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A Watchdog is a shell that acts once a pipe from this process closes, which it does even after kill -9.
// Unlike a parent-death signal, that works on macOS and does not depend on the life of one thread.
// It leads a process group of its own, so a terminal's Ctrl-C does not reach it.
type Watchdog struct {
	shell *exec.Cmd
	// pipe is held so that the garbage collector does not close it.
	pipe io.Closer
	once sync.Once
}

// AfterKill runs a program if this process ends before it has dismissed the watchdog.
func AfterKill(program ...string) (*Watchdog, error) { return newWatchdog(`exec "$@"`, program...) }

// newGroup starts a process group that cannot outlive this process, not even the children of wrapper scripts.
func newGroup() (*Watchdog, error) { return newWatchdog("kill -KILL 0") }

// quitTimeout is how long a program that forks has for ending its children. PostgreSQL waits five seconds for one that is paused.
const quitTimeout = 8 * time.Second

// newQuittingGroup is newGroup for such a program.
func newQuittingGroup() (*Watchdog, error) {
	return newWatchdog(fmt.Sprintf("kill -QUIT 0; kill -CONT 0; sleep %.0f; kill -KILL 0", quitTimeout.Seconds()))
}

func newWatchdog(script string, args ...string) (*Watchdog, error) {
	// The kernel hangs up on a group that is orphaned while a member is paused, as a server in a duel is.
	// A tool's whole group is interrupted when its window ends.
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT QUIT; read _; " + script, "sh"}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return &Watchdog{shell: shell, pipe: pipe}, nil
}

func (w *Watchdog) pid() int { return w.shell.Process.Pid }

// Dismiss kills the watchdog and every process in its group.
func (w *Watchdog) Dismiss() {
	w.once.Do(func() {
		// The id cannot have been reused, since the shell has not been waited for.
		_ = syscall.Kill(-w.pid(), syscall.SIGKILL)
		_ = w.shell.Wait()
	})
}
