package load

import (
	"math"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// An outcome is the end of one entry. In a closed loop it is due when it is sent.
type outcome struct {
	kind, retries int
	index, rows   int64
	// changed is said of a success, and unknown of a failure that may have committed.
	changed, unknown bool
	growth           results.Counts
	due, sent, end   instant
	// overslept is the part of the lag for which a worker was free.
	overslept time.Duration
}

// A ledger gathers one loop's successes and hands them to the recorder in batches.
// So loops rarely meet at a lock, and there is one set of histograms however many they are.
type ledger struct {
	recorder *recorder
	mu       sync.Mutex
	batch    []outcome
	// metadata belongs to the loop until the run is over.
	metadata metadata
}

const batchSize = 64

func (l *ledger) add(o outcome) {
	if !l.recorder.anySuccess.Load() {
		l.recorder.anySuccess.Store(true)
	}
	l.mu.Lock()
	if l.batch = append(l.batch, o); len(l.batch) == batchSize {
		l.recorder.addSuccesses(l.batch)
		l.batch = l.batch[:0]
	}
	l.mu.Unlock()
}

func (l *ledger) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recorder.addSuccesses(l.batch)
	l.batch = l.batch[:0]
}

// metadata sums the numbers that a server sends. There are few keys, so a search beats a map.
type metadata []metadataSum

type metadataSum struct {
	key           string
	count         int64
	sum, min, max float64
}

const maxMetadataKeys = 32

// Number implements protocols.NumberSink.
func (m *metadata) Number(key []byte, value float64) {
	// JSON cannot hold these, nor a sum that overflows.
	if math.IsNaN(value) || math.Abs(value) > 1e200 {
		return
	}
	for i := range *m {
		if s := &(*m)[i]; s.key == string(key) {
			s.count, s.sum, s.min, s.max = s.count+1, s.sum+value, min(s.min, value), max(s.max, value)
			return
		}
	}
	if len(*m) < maxMetadataKeys {
		*m = append(*m, metadataSum{key: string(key), count: 1, sum: value, min: value, max: value})
	}
}

func (m metadata) addTo(ranges map[string]results.Range) {
	for _, s := range m {
		ranges[s.key] = addRanges(ranges[s.key], results.Range{Count: s.count, Average: s.sum / float64(s.count), Minimum: s.min, Maximum: s.max})
	}
}

func addRanges(r results.Range, other results.Range) results.Range {
	if r.Count == 0 {
		return other
	}
	count := r.Count + other.Count
	return results.Range{
		Count:   count,
		Average: r.Average + (other.Average-r.Average)*float64(other.Count)/float64(count),
		Minimum: min(r.Minimum, other.Minimum), Maximum: max(r.Maximum, other.Maximum),
	}
}
