// Package atomicfile saves the files that users name, and refuses to replace what is not an earlier output.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// Write saves content, creating the directory. A reader, or a crash, finds the old file or the whole new one.
func Write(path string, content []byte) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() || isStream(path) {
		return Append(path, content)
	}
	target := resolve(path)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return replace(target, content)
}

// Append adds to a file that exists. A crash may leave any start of the content there.
func Append(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && !isStream(path) {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// isStream is true of what is written to and not replaced: a device, a pipe, or /dev/stdout even if it leads to a file.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() || descriptorPath.MatchString(path))
}

var descriptorPath = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/self)/fd/\d+)$`)

// resolve returns the absolute path without links, also of a file that does not exist yet.
func resolve(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(dir + "."); err == nil {
			dir = real
		} else if parent := filepath.Clean(dir); parent != path {
			dir = resolve(parent)
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Check finds out ahead of long work that path is, or can become, a regular file in a writable directory.
func Check(path string) error {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return fault.Input("cannot write %s: name a file", path)
	}
	if err := CheckDir(filepath.Dir(resolve(path))); err != nil {
		return fault.Input("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckDir finds out that files can be made in dir, once it exists.
func CheckDir(dir string) error {
	probe, err := tempFile(dir)
	if err != nil {
		return err
	}
	// Windows removes only a file that is closed.
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// tempFile uses the nearest directory that exists, so that work that never starts leaves nothing.
func tempFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".benchgraph-*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tempFile(parent)
	}
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return file, nil
}

func namelessFile(dir string) (*os.File, error) {
	file, err := tempFile(dir)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
