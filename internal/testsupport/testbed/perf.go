package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// Perf skips a test where Linux's perf is missing or may not watch a process. CI must have it.
func Perf(t testing.TB) {
	needsServer(t)
	if err := exec.Command("perf", "stat", "--event", "cpu-clock:u", "true").Run(); err != nil && os.Getenv("CI") != "" {
		t.Fatal("perf does not work:", err)
	} else if err != nil {
		t.Skip("install perf to test profiles")
	}
}
