// Package cache is the folder where benchgraph keeps servers, downloads, snapshots and the data of running servers.
//
// Everything lies under one root that benchgraph made and tagged, and nothing outside it is ever removed.
// A folder that the user names only holds that root, so it may hold their own files too.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// Variable names the environment variable that moves the cache.
const Variable = "BENCHGRAPH_CACHE_DIR"

// The folders of the root. Any other holds the installed releases of the vendor that it is named after.
const (
	Snapshots = "snapshots"
	Datasets  = "datasets"
	Counts    = "counts"
	work      = "work"
	locks     = "locks"
)

const (
	rootName = "benchgraph-cache"
	// The tag also tells backup programs to leave the folder out.
	tagFile = "CACHEDIR.TAG"
	tag     = "Signature: 8a477f597d28d172789f06886806bc55\n# benchgraph made this folder, and may remove anything in it.\n"

	lockPoll = 50 * time.Millisecond
)

// A Root is the absolute path of a cache.
type Root string

// Find returns the root for a folder that the user named, or for none, and creates nothing. A root gives itself.
func Find(dir string) (Root, error) {
	if dir == "" {
		dir = os.Getenv(Variable)
	}
	userCache, err := os.UserCacheDir()
	standard := filepath.Join(userCache, "benchgraph")
	if dir == "" && err != nil {
		return "", fmt.Errorf("%w: set %s", err, Variable)
	} else if dir == "" {
		return Root(standard), nil
	}
	if dir, err = filepath.Abs(dir); err != nil || dir == standard || Root(dir).tagged() {
		return Root(dir), err
	}
	root := Root(filepath.Join(dir, rootName))
	if content, _ := os.ReadDir(string(root)); len(content) > 0 && !root.tagged() {
		return "", fault.Input("%s holds files, but benchgraph did not make it: name another folder for the cache", root)
	}
	return root, nil
}

// Open is Find and Create.
func Open(dir string) (Root, error) {
	root, err := Find(dir)
	if err == nil {
		err = root.Create()
	}
	return root, err
}

// Create makes and tags a root that Find returned, unless it is there.
func (r Root) Create() error {
	if r.tagged() {
		return nil
	}
	err := os.MkdirAll(string(r), 0o755)
	if err == nil {
		// The temporary file lies beside the root, where another run cannot take it for the user's.
		err = renameio.WriteFile(r.Path(tagFile), []byte(tag), 0o644, renameio.WithTempDir(filepath.Dir(string(r))))
	}
	if err != nil {
		return fmt.Errorf("%w (%s moves the cache)", err, Variable)
	}
	return nil
}

func (r Root) tagged() bool {
	text, _ := os.ReadFile(r.Path(tagFile))
	return string(text) == tag
}

// Path returns a path under the root.
func (r Root) Path(names ...string) string {
	return filepath.Join(string(r), filepath.Join(names...))
}

// Hold keeps the downloads and query counts from being removed until it is released.
func (r Root) Hold(ctx context.Context) (release func() error, err error) { return r.whole().Use(ctx) }

func (r Root) whole() Item { return r.Item("whole", "cache") }

// An Item is a folder of the cache that one process builds and many use.
// Its lock files are never removed, since a process may be waiting on them.
type Item struct {
	root         Root
	folder, name string
}

// Item returns an item, which need not exist.
func (r Root) Item(folder, name string) Item { return Item{r, folder, name} }

// Dir is the item's folder.
func (i Item) Dir() string { return i.root.Path(i.folder, i.name) }

func (i Item) lock(purpose string) (*flock.Flock, error) {
	return flock.New(i.root.Path(locks, i.folder+"-"+i.name+"."+purpose)), os.MkdirAll(i.root.Path(locks), 0o755)
}

// Use keeps the item from being cleared until it is released.
func (i Item) Use(ctx context.Context) (release func() error, err error) {
	lock, err := i.lock("use")
	if err == nil {
		_, err = lock.TryRLockContext(ctx, lockPoll)
	}
	return lock.Close, err
}

// Exclusively runs build while no other process builds the item, and calls waiting if one does.
func (i Item) Exclusively(ctx context.Context, waiting func(), build func() error) error {
	lock, err := i.lock("build")
	if err != nil {
		return err
	}
	defer lock.Close()
	if locked, _ := lock.TryLock(); !locked {
		waiting()
		if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
			return err
		}
	}
	return build()
}

// Publish makes a finished folder the item, in one step.
func (i Item) Publish(finished string) error {
	if err := errors.Join(os.MkdirAll(i.root.Path(i.folder), 0o755), os.RemoveAll(i.Dir())); err != nil {
		return err
	}
	return os.Rename(finished, i.Dir())
}

// Folders returns the paths of the directories in dir, which need not exist.
func Folders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// DiskUsage adds up the sizes of the files under path.
func DiskUsage(path string) (bytes int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
