// Package saving keeps a run's result file and mgbench exports up to date while the run goes on.
package saving

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// ErrFullDisk ends a run whose next repetition could not be saved.
var ErrFullDisk = errors.New("the disk of the results is full, but all that was measured is saved")

// A Saver saves one run.
type Saver struct {
	// The result goes to path or, until the run's ID is known, into dir.
	dir, path string
	resumed   bool
	writer    *results.Writer
	exports   *exports
	reserve   atomicfile.Reserve
	// full says that the reserve has been spent.
	full bool
}

// New checks the exports, a file for each storage mode, against the measurements to come. It touches no file.
// The result is a .json file or a directory, unless the file of a resumed run takes its place.
func New(result, resumed string, mgbench map[results.StorageMode]string, keys []results.Key) (s *Saver, err error) {
	s = &Saver{dir: result, path: resumed, resumed: resumed != ""}
	if !s.resumed && strings.EqualFold(filepath.Ext(result), ".json") {
		s.path = result
	}
	s.exports, err = planExports(mgbench, keys)
	return s, err
}

// Check makes sure that the result, the exports and the run's other outputs can be written
// and replace nothing of the user's. It leaves nothing behind.
func (s *Saver) Check(inputs []string, others []atomicfile.Output) (err error) {
	own := append([]atomicfile.Output{ResultOutput(s.path)}, s.exports.outputs()...)
	if s.resumed {
		own[0].Kind.Pattern = "" // reading it tells what it is
	}
	for _, o := range own {
		// These are written again and again, which a device cannot take.
		if err := atomicfile.Check(o.Path); o.Path != "" && err != nil {
			return err
		}
	}
	if err := atomicfile.CheckOutputs(append(own, others...), results.Files(inputs...)); err != nil {
		return err
	}
	switch {
	case s.path == "":
		s.dir, err = ResultDir(s.dir)
	case !s.resumed:
		err = CheckFinished(s.path)
	}
	return err
}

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

// Path is the result file. It is known after the first Save.
func (s *Saver) Path() string { return s.path }

// Save brings the files up to the run so far.
// On a full disk it uses the room that it held back, and fails so that the run ends while it can be saved.
func (s *Saver) Save(run *results.Run) error {
	if s.writer == nil {
		s.path = cmp.Or(s.path, ResultPath(s.dir, run))
		s.writer = results.NewWriter(s.path)
	}
	write := func() error { return errors.Join(s.writer.Write(run), s.exports.write(run)) }
	err := write()
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		s.reserve.Release()
		s.full = true
		return cmp.Or(write(), ErrFullDisk)
	}
	s.Reserve()
	return err
}

// Reserve holds room on the disk for a longer result beside the old one.
func (s *Saver) Reserve() {
	dir, size := s.dir, int64(4<<20)
	if s.path != "" {
		dir = filepath.Dir(s.path)
	}
	if info, err := os.Stat(s.path); err == nil {
		size += info.Size()
	}
	if !s.full {
		s.reserve.Hold(dir, size)
	}
}

// Finish gives the room back, and says which exports stayed empty.
func (s *Saver) Finish(run *results.Run) error {
	s.Close()
	return s.exports.checkWritten(run)
}

// Close gives the room back.
func (s *Saver) Close() { s.reserve.Release() }
