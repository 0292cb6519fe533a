package cache

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func write(t *testing.T, parts ...string) string {
	t.Helper()
	path := filepath.Join(parts...)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("content"), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyItsOwnFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	names := []string{
		"work/run-2026-report/a.txt", "datasets/mine/2026/a.csv", "counts/a.json",
		"neo4j/5.26.30/lib/a.jar", "snapshots/0123456789abcdef01234567/manifest.json",
	}
	users := []string{write(t, dir, names[0])}
	root, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	var ours []string
	for _, name := range names {
		users = append(users, write(t, dir, name))
		ours = append(ours, write(t, root.Path(name)))
	}
	if again, err := Find(string(root)); again != root || err != nil {
		t.Errorf("the root %s leads to %s (%v)", root, again, err)
	}
	root.RemoveAbandoned()
	for _, entry := range root.List() {
		if err := entry.Remove(); err != nil {
			t.Error(err)
		}
	}
	for _, path := range users {
		if _, err := os.Stat(path); err != nil {
			t.Errorf("the user's file is gone: %v", err)
		}
	}
	for _, path := range ours {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}

func TestAFolderOfTheSameNameIsNotAdopted(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, rootName, "work", "notes.txt")
	if _, err := Open(dir); fault.ExitCode(err) != fault.ExitInput {
		t.Errorf("got %v", err)
	}
}
