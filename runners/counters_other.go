//go:build !linux

package runners

import "github.com/benchgraph/benchgraph/results"

// Only Linux shows another process's counters.
type counterWatch struct{}

func watchCounters([]int) *counterWatch { return nil }

func (*counterWatch) stop([]int) *results.Counters { return nil }
