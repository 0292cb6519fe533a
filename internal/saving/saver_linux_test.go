package saving

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/results"
)

func TestARunIsSavedOnAFullDisk(t *testing.T) {
	const size = 8 << 20
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip("a small disk needs root:", err)
	}
	defer func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) }()
	path, run := filepath.Join(disk, "new", "result.json"), smallRun()
	saver, err := New(Destinations{Result: path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer saver.Close()
	if err := saver.Open(progress.Discard{}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(disk, "ballast"), make([]byte, size), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal("the disk did not fill up:", err)
	}
	if err := saver.Save(run); !errors.Is(err, ErrFullDisk) {
		t.Errorf("the first save gave %v", err)
	}
	run.Interrupted = true
	if err := saver.Save(run); err != nil {
		t.Errorf("the last save gave %v", err)
	}
	if saved, err := results.Read(path); err != nil || !saved.Interrupted || len(saved.Measurements) != len(run.Measurements) {
		t.Errorf("saved %+v: %v", saved, err)
	}
}
