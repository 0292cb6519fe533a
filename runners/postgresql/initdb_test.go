package postgresql_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func TestOnlyInitdbKeepsItsSharedMemoryInFiles(t *testing.T) {
	server, err := filepath.EvalSymlinks(testbed.PostgreSQLBinary(t))
	// The wrapper notes the setting as initdb leaves it. Under root, another user must reach it.
	dir := t.TempDir()
	initdb := fmt.Sprintf("#!/bin/sh\n'%s/initdb' \"$@\" && { [ \"$1\" = --show ] || '%s' -C dynamic_shared_memory_type >\"$PGDATA/used\"; }\n", filepath.Dir(server), server)
	err = errors.Join(err, os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "initdb"), []byte(initdb), 0o755),
		os.WriteFile(filepath.Join(dir, "postgres"), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", server), 0o755))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("POSTGRES_BINARY", filepath.Join(dir, "postgres"))
	const both = "SELECT pg_read_file('used') || current_setting('dynamic_shared_memory_type')"
	if got, err := database.Value[string](t.Context(), testbed.Connect(t, testbed.PostgreSQL(t)), both); got != "mmap\nposix" {
		t.Errorf("initdb and the server use %q (%v)", got, err)
	}
}
