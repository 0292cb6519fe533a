// Package atomicfile saves the files that users name.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// Write saves content, creating the directory. A reader, or a crash, finds the old file or the whole new one.
func Write(path string, content []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A link, a pipe or /dev/stdout must be written to, not replaced.
		return os.WriteFile(path, content, 0o644)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(dir))
}

// Check finds out ahead of long work that path is, or can become, a regular file in a writable directory.
func Check(path string) error {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return fault.Input("cannot write %s: name a file", path)
	}
	if err := CheckDir(filepath.Dir(path)); err != nil {
		return fault.Input("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckDir finds out that files can be made in dir, once it exists.
func CheckDir(dir string) error {
	probe, err := namelessFile(dir)
	if err != nil {
		return err
	}
	return probe.Close()
}

// namelessFile uses the nearest directory that exists, so that work that never starts leaves nothing.
func namelessFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".benchgraph-*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return namelessFile(parent)
	}
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
