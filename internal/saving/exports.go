package saving

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// exports are a run's files in mgbench's form.
type exports struct {
	files []export
	// exported is the number of repetitions that they hold.
	exported int
}

type export struct {
	path, target string
	mode         results.StorageMode
}

func (e export) takesSome(run *results.Run) bool {
	return slices.ContainsFunc(run.Measurements, func(m *results.Measurement) bool {
		return m.Target == e.target && m.StorageModeOrDefault() == e.mode
	})
}

var unsafeInName = regexp.MustCompile(`[^\w.=-]+`)

// planExports gives each target a file of its own, since mgbench's form holds one.
func planExports(paths map[results.StorageMode]string, keys []results.Key) (*exports, error) {
	several := slices.ContainsFunc(keys, func(k results.Key) bool { return k.Target != keys[0].Target })
	var planned exports
	var exported []results.Key
	for _, key := range keys {
		e := export{paths[key.StorageModeOrDefault()], key.Target, key.StorageModeOrDefault()}
		if e.path == "" {
			continue
		}
		if extension := filepath.Ext(e.path); several {
			e.path = strings.TrimSuffix(e.path, extension) + "." + unsafeInName.ReplaceAllString(key.Target, "_") + extension
		}
		exported = append(exported, key)
		if !slices.Contains(planned.files, e) {
			planned.files = append(planned.files, e)
		}
	}
	for mode, path := range paths {
		if path != "" && len(exported) == 0 {
			return nil, fault.Input("%s would be empty: it takes the measurements in %s mode, and there are none", path, mode)
		}
	}
	return &planned, results.CheckMgbench(exported)
}

func (x *exports) outputs() (outputs []atomicfile.Output) {
	kind := atomicfile.Kind{Name: "a result in mgbench's form", Pattern: `^\s*\{\s*"__run_configuration__"`}
	for _, e := range x.files {
		outputs = append(outputs, atomicfile.Output{Path: e.path, Kind: kind})
	}
	return outputs
}

// write replaces the files after each of the first hundred repetitions, then whenever those have grown by
// a quarter, and at the end. mgbench's form cannot be added to, and this keeps the cost of a run linear.
func (x *exports) write(run *results.Run) error {
	if len(x.files) == 0 {
		return nil
	}
	repetitions := 0
	for _, m := range run.Measurements {
		repetitions += max(1, len(m.Repetitions))
	}
	if run.Finished.IsZero() && repetitions > 100 && 4*repetitions < 5*x.exported {
		return nil
	}
	var err error
	for _, e := range x.files {
		if e.takesSome(run) {
			err = errors.Join(err, results.WriteMgbench(e.path, run, e.target, e.mode))
		}
	}
	if err == nil {
		x.exported = repetitions
	}
	return err
}

// checkWritten is needed because an external server's mode is not known when the exports are planned.
func (x *exports) checkWritten(run *results.Run) (err error) {
	for _, e := range x.files {
		if !run.Interrupted && !e.takesSome(run) {
			err = errors.Join(err, fault.Input("%s was not written: it takes the measurements in %s mode, and %s is in another", e.path, e.mode, e.target))
		}
	}
	return err
}
