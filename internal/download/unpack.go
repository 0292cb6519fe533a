package download

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

const (
	// maxEntries bounds the files, links and folders of an archive.
	maxEntries = 1_000_000
	// maxName is the longest path that Linux takes.
	maxName = 4096
)

var errTooManyEntries = fmt.Errorf("it has more than %d entries", maxEntries)

// Unpack extracts a zip, tar, tar.gz or tar.zst archive into dir, which must be absent or empty.
// Before it writes anything, it refuses an archive that is past a limit or has an entry that
// leads outside dir. It leaves links and devices out, so no later entry can follow one.
func Unpack(ctx context.Context, archive, dir string) error {
	info, err := os.Stat(archive)
	if err != nil {
		return fault.Input("%w", err)
	}
	check := &inspection{room: textfile.MaxInflated(info.Size()), seed: maphash.MakeSeed(), folders: map[uint64]bool{}}
	if err = walk(ctx, archive, info.Size(), check.add); err == nil {
		err = extract(ctx, archive, info.Size(), dir)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	// A full disk is not the archive's fault.
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "write" {
		return fmt.Errorf("unpack %s: %w", archive, err)
	}
	return fault.Input("unpack %s: %w", archive, err)
}

// An inspection holds the headers of an archive against the limits. The readers
// of both formats fail on content that is longer than its header says.
type inspection struct {
	room    int64
	entries int
	// folders has a hash of each folder so far. One name can ask for thousands.
	folders map[uint64]bool
	seed    maphash.Seed
}

func (c *inspection) add(e entry) error {
	switch {
	case len(e.name) > maxName:
		return fmt.Errorf("the name of the entry %.60q is longer than %d bytes", e.name, maxName)
	case !filepath.IsLocal(e.name):
		return fmt.Errorf("the entry %q leads outside the archive", e.name)
	case e.size < 0 || e.size > c.room:
		return textfile.ErrInflated
	}
	c.room -= e.size
	path := filepath.Clean(e.name)
	if e.mode.IsDir() {
		// So that the entry counts once, and not again as the folder of a later one.
		c.folders[maphash.String(c.seed, path)] = true
	}
	for c.entries++; strings.Contains(path, "/"); c.entries++ {
		path = path[:strings.LastIndexByte(path, '/')]
		hash := maphash.String(c.seed, path)
		if c.folders[hash] {
			break
		}
		c.folders[hash] = true
	}
	if c.entries > maxEntries {
		return errTooManyEntries
	}
	return nil
}

func extract(ctx context.Context, archive string, size int64, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), ".unpack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	// The root holds even if the archive has changed since its inspection.
	root, err := os.OpenRoot(partial)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := walk(ctx, archive, size, func(e entry) error { return write(ctx, root, e) }); err != nil {
		return err
	}
	if err := os.Chmod(partial, 0o755); err != nil {
		return err
	}
	_ = os.Remove(dir)
	return os.Rename(partial, dir)
}

func write(ctx context.Context, root *os.Root, e entry) error {
	path := filepath.Clean(e.name)
	if e.mode.IsDir() {
		return root.MkdirAll(path, 0o755)
	}
	if !e.mode.IsRegular() {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	content, err := e.open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|e.mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, watch(content, func(int) error { return ctx.Err() }))
	return errors.Join(err, file.Close())
}
