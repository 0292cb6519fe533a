package dataset

import (
	"context"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

const (
	// maxWorkers keeps the partitions, two for each worker, within a mask and their batches large.
	maxWorkers = 16
	// waveBytes bounds the rows that are collected while those before them are sent.
	waveBytes = 16 << 20
	// A batch is one transaction.
	batchRows  = 10_000
	batchBytes = 4 << 20
	// rowBytes is the memory of a row beyond its values.
	rowBytes = 96
)

// A batch is rows of one template.
type batch struct {
	template *cypher.Template
	rows     []any
	origins  []origin
	bytes    int
	// mask has a bit for each partition of the nodes that the rows touch.
	mask uint64
	// attempts counts how often it lost a conflict.
	attempts int
}

// An origin is what it takes to report a row, or to schedule it again.
type origin struct {
	at   place
	keys []uint64
}

// add returns the memory that the row takes.
func (b *batch) add(row cypher.Row, at place) int {
	values, size := row.Values, weigh(row.Values)+rowBytes
	if b.template.Links() {
		values = append(values, int64(len(b.rows)))
	} else {
		row.Keys = nil
	}
	b.rows, b.origins, b.bytes = append(b.rows, values), append(b.origins, origin{at, row.Keys}), b.bytes+size
	return size
}

func (b *batch) full() bool { return len(b.rows) >= batchRows || b.bytes >= batchBytes }

// A wave is rows that create nodes and edges, sorted into batches. Its nodes are
// sent before its edges, and both after all of the wave before it.
type wave struct {
	nodes, edges []*batch
	open         map[bucket]*batch
	bytes        int
	// sought has the keys by which its edges find nodes. Those in unsorted are not in it yet.
	sought   map[uint64]bool
	unsorted []uint64
}

type bucket struct {
	template *cypher.Template
	mask     uint64
}

// add puts an edge with others between the same partitions of the nodes, so that
// batches with no partition in common can run at once without meeting at a node.
func (w *wave) add(row cypher.Row, at place, partitions int) {
	key, batches := bucket{template: row.Template}, &w.nodes
	if row.Template.Links() {
		batches, w.unsorted = &w.edges, append(w.unsorted, row.Keys...)
		for _, k := range row.Keys {
			key.mask |= 1 << (k % uint64(partitions))
		}
	}
	b := w.open[key]
	if b == nil || b.full() {
		if w.open == nil {
			w.open = map[bucket]*batch{}
		}
		b = &batch{template: key.template, mask: key.mask}
		w.open[key], *batches = b, append(*batches, b)
		w.bytes += len(key.template.Match) + len(key.template.Write) + 4*rowBytes
	}
	w.bytes += b.add(row, at)
}

// seeks reports whether an edge of the wave could find a node with these keys.
func (w *wave) seeks(keys []uint64) bool {
	if len(w.edges) == 0 {
		return false
	}
	if w.sought == nil {
		w.sought = map[uint64]bool{}
	}
	for _, key := range w.unsorted {
		w.sought[key] = true
	}
	w.unsorted = w.unsorted[:0]
	return w.sought[cypher.AnyNode] || slices.ContainsFunc(keys, func(key uint64) bool { return w.sought[key] })
}

// runAll sends batches on up to workers connections, never two at once that share a partition.
// One that loses a conflict all the same, as Neo4j's locks on neighbouring edges allow, runs again alone.
func runAll(ctx context.Context, queue []*batch, workers int, send func(context.Context, *batch) (again bool, err error)) error {
	type outcome struct {
		batch *batch
		again bool
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome)
	var busy uint64
	var failure error
	var losers []*batch
	for running := 0; running > 0 || len(queue)+len(losers) > 0 && failure == nil; {
		if running == 0 && len(queue) == 0 {
			queue, losers, workers = losers, nil, 1
		}
		next := slices.IndexFunc(queue, func(b *batch) bool { return b.mask&busy == 0 })
		if next >= 0 && running < workers && failure == nil {
			b := queue[next]
			queue, busy, running = slices.Delete(queue, next, next+1), busy|b.mask, running+1
			go func() {
				again, err := send(ctx, b)
				outcomes <- outcome{b, again, err}
			}()
			continue
		}
		o := <-outcomes
		busy, running = busy&^o.batch.mask, running-1
		if o.err != nil && failure == nil {
			failure = o.err
			cancel()
		} else if o.again {
			losers = append(losers, o.batch)
		}
	}
	return failure
}
