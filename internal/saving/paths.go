package saving

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// ResultOutput is a result file at a path.
func ResultOutput(path string) atomicfile.Output {
	return atomicfile.Output{Path: path, Kind: atomicfile.Kind{Name: "a result of benchgraph", Pattern: `^\s*\{\s*"format"\s*:\s*"` + results.Format + `"`}}
}

// CheckFinished refuses to replace a result whose run has repetitions and could still go on.
func CheckFinished(path string) error {
	earlier, err := results.ReadMetrics(path)
	if err == nil && earlier.Unfinished() && slices.ContainsFunc(earlier.Measurements, func(m *results.Measurement) bool { return len(m.Metrics) > 0 }) {
		return fault.Input("will not write over %s: its run has not finished; add --resume %[1]s to go on with it, or remove it to start again", path)
	}
	return nil
}

// ResultDir returns a directory that results can be saved in. The default is in the
// working directory or, where that is read-only, in the home directory.
func ResultDir(chosen string) (string, error) {
	const name = "benchgraph-results"
	dir := cmp.Or(chosen, name)
	err := atomicfile.CheckDir(dir)
	if home, unknown := os.UserHomeDir(); chosen == "" && unknown == nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		dir = filepath.Join(home, name)
		err = atomicfile.CheckDir(dir)
	}
	if err != nil {
		return "", fault.Input("cannot save results in %s: %w", dir, err)
	}
	return dir, nil
}

// ResultPath is where a run is saved within a directory of results.
func ResultPath(dir string, run *results.Run) string { return filepath.Join(dir, run.ID+".json") }
