package runners

import (
	"os"
	"os/exec"
	"testing"
)

func TestAChildThatEndsWithinTheWindowIsCounted(t *testing.T) {
	pids := []int{os.Getpid()}
	watch := watchCounters(pids)
	child := exec.Command("sh", "-c", "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	if got, want := watch.stop(pids).UserSeconds, child.ProcessState.UserTime().Seconds(); got < want-0.03 {
		t.Errorf("counted %v s of the child's %v s", got, want)
	}
}
