package runners

import (
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestTheRoundedTimeOfAnEndedChildTakesNothingFromTheLiving(t *testing.T) {
	const ms = time.Millisecond
	type times = map[int]time.Duration
	before := treeTimes{living: times{1: 5 * ms, 2: 19 * ms}, ended: 100 * ms}
	for want, after := range map[time.Duration]treeTimes{
		3 * ms:  {living: times{1: 6 * ms, 3: 2 * ms}, ended: 110 * ms},
		32 * ms: {living: times{1: 6 * ms}, ended: 150 * ms},
	} {
		if got := after.since(before); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestQuickPausesStopOnlyTheProcessesThatWork(t *testing.T) {
	cmd := exec.Command("/bin/sh", "-c", "while :; do :; done & wait")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	g, now := &treeGauge{pid: cmd.Process.Pid}, time.Now()
	for deadline := now.Add(time.Minute); len(g.paused) != 1 || g.paused[0] == g.pid; g.pause(now) {
		if time.Now().After(deadline) {
			t.Fatalf("stopped %v of %v", g.paused, g.pids())
		}
		g.signal(syscall.SIGCONT)
		time.Sleep(5 * time.Millisecond)
	}
	g.signal(syscall.SIGCONT)
	if g.pause(now.Add(quickTurn)); len(g.paused) != 2 {
		t.Errorf("after a long turn, stopped %v of %v", g.paused, g.pids())
	}
}
