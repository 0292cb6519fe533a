package cache

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// A Workspace is a folder that lasts as long as its owner. It lies in the cache, so that
// snapshots can be renamed and linked, and beside it lies a lock that tells that its owner lives.
type Workspace struct {
	ID, Dir string
	lock    *flock.Flock
}

// NewWorkspace also removes the workspaces of killed runs.
func (r Root) NewWorkspace() (*Workspace, error) {
	if err := os.MkdirAll(r.Path(work), 0o755); err != nil {
		return nil, fmt.Errorf("%w (%s moves the cache)", err, Variable)
	}
	r.RemoveAbandoned()
	w := &Workspace{ID: strings.ToLower(rand.Text()[:12])}
	w.Dir = r.Path(work, "run-"+w.ID)
	// The lock comes first, so that no other run finds the folder without it.
	w.lock = flock.New(w.Dir + ".lock")
	if err := w.lock.Lock(); err != nil {
		return nil, err
	}
	if err := os.Mkdir(w.Dir, 0o700); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close removes the workspace.
func (w *Workspace) Close() error {
	return errors.Join(removeWorkspace(w.Dir), w.lock.Close())
}

func removeWorkspace(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir + ".lock")
}

// Abandoned says that the owner of a workspace is gone. In doubt it is not.
func Abandoned(dir string) bool {
	lock := flock.New(dir+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return free || errors.Is(err, fs.ErrNotExist)
}

// RemoveAbandoned removes the workspaces of killed runs, as far as it may.
func (r Root) RemoveAbandoned() {
	for _, dir := range Folders(r.Path(work)) {
		if Abandoned(dir) {
			_ = removeWorkspace(dir)
		}
	}
}
