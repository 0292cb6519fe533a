package bench

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/pause"
	"github.com/benchgraph/benchgraph/results"
)

// addLiveMemory finds out, after a window, what a JVM really holds. What a query holds is live only
// while it runs, so the pool is rehearsed again with full collections at several points of a query.
func (st *stage) addLiveMemory(ctx context.Context, m *measurement, r *results.Repetition) {
	if r.Usage == nil || st.live.server == nil {
		return
	}
	live, err := st.live.server.LiveMemory(ctx)
	if live != nil && mayHoldMuch(*r, live.Heap) {
		live.Heap, err = st.heapUnderLoad(ctx, m, seconds(slowestMean(r.Load)), live.Heap)
	}
	if err == nil {
		r.Usage.Live = live
	} else if ctx.Err() == nil {
		m.warn("no-live-memory", "The live heap is unknown: %v.", m.storable(err))
	}
}

// mayHoldMuch is false for quick queries that allocate under a twentieth of the idle heap, all workers together.
func mayHoldMuch(r results.Repetition, idleHeap int64) bool {
	const quick = 0.01
	jvm := r.Usage.JVM
	return jvm == nil || slowestMean(r.Load) > quick || jvm.AllocatedBytes/max(1, r.Load.Successes)*int64(r.Load.Workers) > idleHeap/20
}

func (st *stage) heapUnderLoad(ctx context.Context, m *measurement, latency time.Duration, idle int64) (most int64, err error) {
	pool, _, some := st.live.rehearsal(m.pool)
	if !some {
		return 0, errors.New("the query cannot run again without changing the graph")
	}
	options := st.untimedOptions(m)
	options.Duration = time.Hour
	options.Tick = warmUpTick
	server := st.live.server
	var sampler sync.WaitGroup
	var done atomic.Bool
	_, loadErr := st.run(ctx, m, pool, options, load.Hooks{
		Connected: func(context.Context) error {
			sampler.Go(func() {
				defer done.Store(true)
				most, err = mostLiveHeap(ctx, server, latency, idle)
			})
			return nil
		},
		Interval: func(results.Interval) bool { return !done.Load() },
	})
	sampler.Wait()
	return most, cmp.Or(loadErr, err)
}

// mostLiveHeap looks at four points of a query, and at a dozen closer ones if those show that it holds much.
func mostLiveHeap(ctx context.Context, s server, latency time.Duration, idle int64) (int64, error) {
	const firstLooks, allLooks, shortestStep = 4, 16, 2 * time.Millisecond
	most, step := idle, latency/firstLooks
	for look := 0; look < firstLooks || look < allLooks && most > idle+idle/10; look++ {
		if look == firstLooks {
			step = latency / (allLooks - firstLooks)
		}
		if err := pause.For(ctx, max(step, shortestStep)); err != nil {
			return 0, err
		}
		live, err := s.LiveMemory(ctx)
		if err != nil {
			return 0, err
		}
		most = max(most, live.Heap)
	}
	return most, nil
}
