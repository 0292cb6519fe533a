package testbed

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/postgresql"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// PostgreSQLConfig is that of the server that POSTGRES_BINARY names, or else of the installed one, with little memory.
func PostgreSQLConfig() runners.Config {
	return runners.Config{Vendor: postgresql.Name, Binary: os.Getenv("POSTGRES_BINARY"), Settings: map[string]string{"shared_buffers": "64MB"}}
}

// PostgreSQLBinary returns that server's program, and skips the test without one.
func PostgreSQLBinary(t testing.TB) string {
	t.Helper()
	needsServer(t)
	config, err := vendors.All().Resolve(PostgreSQLConfig())
	if err != nil && config.Binary == "" && os.Getenv("POSTGRES_BINARY") == "" {
		t.Skip("install PostgreSQL or set POSTGRES_BINARY to test on a real one")
	}
	must(t, err)
	return config.Binary
}

// PostgreSQL returns an empty PostgreSQL that is started for the test. A setting is KEY=VALUE.
func PostgreSQL(t testing.TB, settings ...string) database.Endpoint {
	t.Helper()
	config := PostgreSQLConfig()
	config.Binary, config.CacheDir = PostgreSQLBinary(t), t.TempDir()
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		config.Settings[key] = value
	}
	return start(t, config)
}

// PostgreSQLImage returns the image that BENCHGRAPH_TEST_POSTGRESQL_IMAGE names, or else one built around PostgreSQLBinary.
func PostgreSQLImage(t testing.TB) string {
	t.Helper()
	return image(t, postgresql.Name, PostgreSQLBinary)
}

var sharedMapping = regexp.MustCompile(`(?m)(\d+) +(/SYSV\w+|/dev/shm/\S+)`)

// SharedMemory notes the named shared memory that a process has on Linux, and returns a function that lists what is left of it.
func SharedMemory(t testing.TB, pid int) (left func() []string) {
	t.Helper()
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if os.IsPermission(err) {
		t.Skip("needs to see the memory of another user's process")
	}
	mappings := sharedMapping.FindAllStringSubmatch(string(maps), -1)
	if len(mappings) < 2 {
		t.Fatalf("process %d shares only %q (%v)", pid, mappings, err)
	}
	return func() (names []string) {
		segments, _ := os.ReadFile("/proc/sysvipc/shm")
		for _, m := range mappings {
			// A segment has its id in place of an inode.
			isSegment := strings.HasPrefix(m[2], "/SYSV") && regexp.MustCompile(`(?m)^ *\S+ +`+m[1]+` `).Match(segments)
			if _, err := os.Stat(m[2]); err == nil || isSegment {
				names = append(names, m[2])
			}
		}
		return names
	}
}
