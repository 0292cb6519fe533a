package results

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"
)

// A found run is what was kept of a file, with what it takes to know the run again in another.
type found[T any] struct {
	kept              T
	id, exportOf, dir string
	finished          time.Time
	fromMgbench       bool
	// size counts measurements and samples.
	size int
}

func identify[T any](run *Run, reduce func(*Run) T) *found[T] {
	known := &found[T]{id: run.ID, exportOf: run.ExportOf, dir: filepath.Dir(run.Path), finished: run.Finished, fromMgbench: run.FromMgbench()}
	for _, m := range run.Measurements {
		known.size += 1 + len(m.Metrics[QPS].Values)
	}
	known.kept = reduce(run)
	return known
}

// withoutCopies keeps the fullest file of each run: counted twice, a run would pass for two that agree.
func withoutCopies[T any](runs []*found[T]) (kept []*found[T]) {
	index := map[string]int{}
	for _, run := range runs {
		i, seen := index[run.id]
		switch {
		case !seen || run.id == "":
			index[run.id] = len(kept)
			kept = append(kept, run)
		case cmp.Or(run.finished.Compare(kept[i].finished), cmp.Compare(run.size, kept[i].size)) > 0:
			kept[i] = run // the other was copied while the run went on
		}
	}
	return kept
}

// withoutExports drops the exports of runs whose own result is there. An export
// that does not name its run is taken for that of any result in its directory.
func withoutExports[T any](runs []*found[T]) []*found[T] {
	ids, dirs := map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		if !run.fromMgbench {
			ids[run.id], dirs[run.dir] = true, true
		}
	}
	return slices.DeleteFunc(runs, func(run *found[T]) bool {
		return run.exportOf != "" && ids[run.exportOf] || run.exportOf == unnamedRun && dirs[run.dir]
	})
}
