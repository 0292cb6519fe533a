package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// Perf skips a test where Linux's perf is missing or may not watch a process. CI must have the program.
func Perf(t testing.TB) {
	needsServer(t)
	if _, err := exec.LookPath("perf"); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	if exec.Command("perf", "stat", "--event", "cpu-clock:u", "true").Run() != nil {
		t.Skip("perf is missing, or the kernel does not allow it")
	}
}
