package load

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Sliced is a closed loop that runs a few entries at a time. Its connections stay open
// and its clock stands still between the slices, so that another load can have the machine.
type Sliced struct {
	run     *run
	began   time.Time
	elapsed time.Duration
	usage   usage
	// spun is the part of the usage in which the lanes polled with nothing to do.
	spun time.Duration
	// disconnect is due once.
	disconnect func()
}

// Slice connects the job's workers. The options of time and rate do not apply.
func (j Job) Slice(ctx context.Context, spares *Spares) (*Sliced, error) {
	pool, err := querygen.New(j.Pool)
	if err != nil {
		return nil, err
	}
	o := j.Options
	o.Duration = 0
	o.Rate = results.Rate{}
	r, err := newRun(j.Endpoint, pool, o)
	if err != nil {
		return nil, err
	}
	r.source.count = 0
	disconnect, err := r.connectWorkers(ctx, spares)
	if err != nil {
		disconnect()
		return nil, err
	}
	var waking sync.WaitGroup
	waking.Go(func() {
		<-r.ctx.Done()
		r.wakeLanes()
	})
	return &Sliced{run: r, began: time.Now(), disconnect: func() {
		r.cancel(nil)
		waking.Wait()
		disconnect()
	}}, nil
}

// Next runs so many further entries, and returns the time to the last reply.
func (s *Sliced) Next(entries int64) (time.Duration, error) {
	r := s.run
	// Each worker has asked once past the end of the slice before.
	r.source.taken.Store(r.source.count)
	r.source.count += entries
	before := processCPU()
	r.started = time.Now().Add(-s.elapsed)
	var others sync.WaitGroup
	for _, l := range r.lanes[1:] {
		others.Go(l.work)
	}
	r.lanes[0].work()
	others.Wait()
	took := r.now() - s.elapsed
	s.elapsed += took
	used := processCPU() - before
	var spun time.Duration
	for _, l := range r.lanes {
		spun += l.spun()
	}
	s.usage.total += used
	// The process may be pinned only while slices run.
	s.usage.busiest += (used - (spun - s.spun)) / processorsFor(len(r.lanes))
	s.spun = spun
	return took, s.err()
}

func (s *Sliced) err() error {
	select {
	case <-s.run.stopped:
		return cmp.Or(s.run.cause, context.Cause(s.run.ctx), context.Canceled)
	default:
		return nil
	}
}

// Close hangs up, and returns what the slices measured together.
func (s *Sliced) Close() *results.Load {
	r := s.run
	r.recorder.flush()
	r.started = s.began
	summary := r.summarise(s.elapsed, s.usage, r.recorder.series.rest(s.elapsed), s.err())
	s.disconnect()
	return summary
}
