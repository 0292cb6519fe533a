package bench

import (
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// Different vendors run one count of a pool. It is what the slowest of them does in the time that was
// asked for, since a count that suits the fastest can keep another busy for hours.

// findPeers introduces the measurements that must run one count to each other. Their pools have been bound.
func (s *session) findPeers() {
	type load struct {
		pool, graph string
		time        time.Duration
		workers     int
		rate        results.Rate
	}
	groups := map[load][]*measurement{}
	for _, st := range s.stages {
		for _, m := range st.measurements {
			if m.Key.Mode == results.Isolated && m.Method.Count == 0 {
				id := load{m.result.Pool, st.data.Fingerprint(), m.Method.SingleThreaded, m.Key.Workers, m.Key.Rate}
				groups[id] = append(groups[id], m)
			}
		}
	}
	for _, peers := range groups {
		for _, m := range peers {
			m.peers = peers
		}
	}
}

// peerCount is the count that a peer has run already, or zero.
func (m *measurement) peerCount() int64 {
	for _, peer := range m.peers {
		if len(peer.result.Counted()) > 0 {
			return peer.result.Count
		}
	}
	return 0
}

// slowestCount is the least of the calibrated counts so far.
func (m *measurement) slowestCount() int64 {
	count := m.calibrated
	for _, peer := range m.peers {
		if peer.calibrated > 0 {
			count = min(count, peer.calibrated)
		}
	}
	return count
}

// jitFirst gives the first turn to the servers that are calibrated only after their own warm-up,
// so that their speed is known before a count is fixed.
func jitFirst(stages []*stage) []*stage {
	hasJIT := func(st *stage) bool { return st.live != nil && st.live.runner.Traits().JIT }
	others := slices.DeleteFunc(slices.Clone(stages), hasJIT)
	return append(slices.DeleteFunc(slices.Clone(stages), func(st *stage) bool { return !hasJIT(st) }), others...)
}
