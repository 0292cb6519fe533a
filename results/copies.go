package results

import (
	"cmp"
	"slices"
	"time"
	"unique"
)

// A found run is what was kept of a file, with what it takes to know the run again in another.
type found[T any] struct {
	identity
	kept T
}

type identity struct {
	id          string
	finished    time.Time
	fromMgbench bool
	// size counts measurements and samples.
	size        int
	throughputs []throughput
}

type throughput struct {
	path unique.Handle[string]
	mean float64
}

func identify(run *Run) identity {
	known := identity{id: run.ID, finished: run.Finished, fromMgbench: run.FromMgbench(), throughputs: make([]throughput, len(run.Measurements))}
	for i, m := range run.Measurements {
		known.size += 1 + len(m.Metrics[QPS].Values)
		known.throughputs[i] = throughput{unique.Make(m.Path()), m.Metrics[QPS].Mean}
	}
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

// withoutExports drops the mgbench files whose every throughput, to the last bit, is in a file of ours.
func withoutExports[T any](runs []*found[T]) []*found[T] {
	if !slices.ContainsFunc(runs, func(run *found[T]) bool { return run.fromMgbench }) {
		return runs
	}
	ours := map[throughput]bool{}
	for _, run := range runs {
		for _, t := range run.throughputs {
			if !run.fromMgbench {
				ours[t] = true
			}
		}
	}
	return slices.DeleteFunc(runs, func(run *found[T]) bool {
		return run.fromMgbench && len(run.throughputs) > 0 && !slices.ContainsFunc(run.throughputs, func(t throughput) bool { return !ours[t] })
	})
}
