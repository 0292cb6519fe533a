package results

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// ReadAll opens result files, and those in and below directories, in the order of their names.
// It passes over a directory's other files, but not over a damaged result. A run that is
// there twice, as a copy or as its own mgbench export, is returned once.
func ReadAll(paths ...string) ([]*Run, error) { return readAll(paths, toRepetitions, whole) }

// ReadAllMetrics is ReadAll without the repetitions. It is all that a comparison needs.
func ReadAllMetrics(paths ...string) ([]*Run, error) { return readAll(paths, toSamples, whole) }

// ReadAllMeans is ReadAllMetrics without the Values of each Spread, and keeps of each run only what
// reduce makes of it, so that years of results fit in memory. It calls reduce concurrently.
func ReadAllMeans[T any](paths []string, reduce func(*Run) T) ([]T, error) {
	return readAll(paths, toMeans, reduce)
}

// ReadSides is ReadAllMetrics with the runs of each path kept apart. A side is read whole if it has Parts,
// or plans and so the counters that came with them.
func ReadSides(paths ...string) ([][]*Run, error) {
	hasMore := func(run *Run) bool {
		return slices.ContainsFunc(run.Measurements, func(m *Measurement) bool {
			return m.Mix != nil || m.Mode == Scenario || m.Mode == Replayed || m.Plans != nil
		})
	}
	return inParallel(paths, func(path string) ([]*Run, error) {
		runs, err := ReadAllMetrics(path)
		if slices.ContainsFunc(runs, hasMore) {
			return ReadAll(path)
		}
		return runs, err
	})
}

// Files returns the paths with each directory replaced by the files in it that ReadAll would open.
func Files(paths ...string) (files []string) {
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			found, _ = jsonFiles(path) // reading them will report the error
		}
		files = append(files, found...)
	}
	return files
}

func whole(run *Run) *Run { return run }

func readAll[T any](paths []string, wanted depth, reduce func(*Run) T) ([]T, error) {
	open := func(path string) (*found[T], error) {
		run, err := read(path, wanted)
		if err != nil {
			return nil, err
		}
		return identify(run, reduce), nil
	}
	byPath, err := inParallel(paths, func(path string) ([]*found[T], error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return readDirectory(path, open)
		}
		run, err := open(path)
		return []*found[T]{run}, err
	})
	if err != nil {
		return nil, err
	}
	var kept []T
	for _, run := range withoutExports(withoutCopies(slices.Concat(byPath...))) {
		kept = append(kept, run.kept)
	}
	return kept, nil
}

func readDirectory[T any](dir string, open func(path string) (*T, error)) ([]*T, error) {
	files, err := jsonFiles(dir)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	runs, err := inParallel(files, func(path string) (*T, error) {
		run, err := open(path)
		if errors.Is(err, ErrNotResults) {
			return nil, nil
		}
		return run, err
	})
	if runs = slices.DeleteFunc(runs, func(run *T) bool { return run == nil }); err == nil && len(runs) == 0 {
		return nil, fault.Input("%s holds no result file (*.json) of benchgraph or mgbench", dir)
	}
	return runs, err
}

// inParallel returns the error of the first path that has one, which is the same every time.
func inParallel[T any](paths []string, open func(path string) (T, error)) ([]T, error) {
	opened, errs := make([]T, len(paths)), make([]error, len(paths))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		readers.Go(func() error {
			opened[i], errs[i] = open(path)
			return nil
		})
	}
	_ = readers.Wait() // they return no error
	return opened, cmp.Or(errs...)
}

// jsonFiles leaves out hidden files and directories, such as .git and a write in progress.
func jsonFiles(dir string) (files []string, err error) {
	root := dir + string(filepath.Separator) // follows a link to the directory
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.ToLower(entry.Name())
		hidden := strings.HasPrefix(name, ".")
		if hidden && entry.IsDir() {
			return filepath.SkipDir
		}
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
		if !hidden && !entry.IsDir() && strings.HasSuffix(name, ".json") {
			files = append(files, path)
		}
		return nil
	})
	return files, err
}
