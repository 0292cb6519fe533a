package bench

import (
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
)

// FirstCores returns the processors of the first n physical cores among some processors, or for nil among all.
func FirstCores(n int, among []int) ([]int, error) { return firstCores(usableCores(), n, among) }

func firstCores(cores [][]int, n int, among []int) (cpus []int, err error) {
	if len(cores) == 0 {
		return nil, fault.Input("--server-cores needs Linux; in Docker elsewhere, sweep --cpu-limit")
	}
	found := 0
	for _, core := range cores {
		threads := slices.DeleteFunc(slices.Clone(core), func(cpu int) bool { return among != nil && !slices.Contains(among, cpu) })
		if len(threads) > 0 && found < n {
			cpus = append(cpus, threads...)
			found++
		}
	}
	switch {
	case found < n && found < len(cores):
		return nil, fault.Input("--server-cores %d: the server can have %s, of the %d here. --server-cpus all shares the others with it",
			n, phrase.Counted(found, "core"), len(cores))
	case found < n:
		return nil, fault.Input("--server-cores %d: there are only %d physical cores here", n, found)
	}
	slices.Sort(cpus)
	return cpus, nil
}
