package load

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// A lane is the work of one goroutine: a loop, or a worker on the official driver.
type lane interface {
	work()
	// wake makes work look at the run again. It is safe for concurrent use.
	wake()
	// spun returns the time that work spent polling with nothing to do.
	spun() time.Duration
	close()
}

// open makes the lanes and connects every worker.
func (r *run) open() (err error) {
	if r.options.Driver {
		return r.openDrivers()
	}
	r.workers = make([]*worker, r.options.Workers)
	loops := make([]*loop, r.loopCount())
	for i := range loops {
		if loops[i], err = r.newLoop(i, len(loops)); err != nil {
			return err
		}
		r.lanes = append(r.lanes, loops[i])
	}
	var adopting sync.Mutex
	return r.connectAll(func(ctx context.Context, id int) error {
		ls, err := r.connect(ctx, r.workers[id], false)
		if err != nil {
			return err
		}
		adopting.Lock()
		defer adopting.Unlock()
		return loops[id%len(loops)].adopt(r.workers[id], ls)
	})
}

func (r *run) loopCount() int {
	o := r.options
	switch {
	case !o.usesEventLoop():
		return o.Workers
	case len(o.CPUs) > 0:
		return min(o.Workers, mostLoops(o.CPUs))
	}
	// A loop serves several connections for less than it costs to wake a thread for each.
	const workersPerLoop = 4
	return max(1, min(o.Workers/workersPerLoop, mostLoops(nil)))
}

// mostLoops leaves half of the processors to a server on the same machine, unless the client has its own.
func mostLoops(cpus []int) int {
	return max(1, min(cmp.Or(len(cpus), runtime.NumCPU()/2), runtime.GOMAXPROCS(0)))
}

// connectAll connects the first worker alone, so that a wrong password is tried only once.
func (r *run) connectAll(connect func(ctx context.Context, id int) error) error {
	if err := connect(r.ctx, 0); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(connectionsAtOnce(len(r.workers), r.target.Password != ""))
	for id := 1; id < len(r.workers) && ctx.Err() == nil; id++ {
		group.Go(func() error { return connect(ctx, id) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.ctx.Err()
}

// connectionsAtOnce spares a server that hashes passwords. That takes Memgraph a tenth of a second or more for
// each, on the threads that serve queries, so a burst of logins would stall its other users.
func connectionsAtOnce(workers int, withPassword bool) int {
	const most, loginsInARow = 16, 32
	if withPassword {
		return min(most, max(1, workers/loginsInARow))
	}
	return most
}

// usage is the processor time that the client used.
type usage struct {
	total time.Duration
	// busiest is the time for which the scarcest processor had work to do.
	busiest time.Duration
}

// processorsFor is how many processors so many goroutines can keep busy now.
func processorsFor(goroutines int) time.Duration {
	return time.Duration(min(runtime.NumCPU(), runtime.GOMAXPROCS(0), goroutines))
}

// runLanes gives each lane a goroutine and then calls start. Unless that fails, the lanes work until they are done.
//
// An event loop holds a thread, which is pinned and timed. The other lanes are as many as the workers
// and share Go's threads, so for them the whole process is.
func (r *run) runLanes(start func() error) (u usage, err error) {
	o := r.options
	if !o.usesEventLoop() {
		release, err := Pin(o.CPUs)
		defer release()
		if err != nil {
			return u, err
		}
	}
	ready, gate := make(chan error), make(chan struct{})
	cpu := make([]time.Duration, len(r.lanes))
	var working sync.WaitGroup
	for i, l := range r.lanes {
		working.Go(func() {
			var err error
			if o.usesEventLoop() {
				var release func()
				release, err = holdThread(o.CPUs)
				defer release()
			}
			ready <- err
			<-gate
			before := threadCPU()
			l.work()
			cpu[i] = threadCPU() - before
			if shared, ok := l.(interface{ sharedCPU() time.Duration }); ok {
				// The work was done on another thread.
				cpu[i] = shared.sharedCPU()
			}
		})
	}
	for range r.lanes {
		err = cmp.Or(err, <-ready)
	}
	if err == nil {
		err = start()
	}
	if err != nil {
		r.abort(err)
	}
	before := processCPU()
	close(gate)
	r.awaitLanes(&working)
	if !o.usesEventLoop() {
		u.total = processCPU() - before
		u.busiest = u.total / processorsFor(o.Workers+o.otherWorkers)
		return u, err
	}
	for i, l := range r.lanes {
		u.total += cpu[i]
		u.busiest = max(u.busiest, cpu[i]-l.spun())
	}
	return u, err
}

// awaitLanes returns when every lane is done, and meanwhile tells the lanes when the run stops.
func (r *run) awaitLanes(working *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		working.Wait()
		close(done)
	}()
	for _, event := range []<-chan struct{}{r.stopped, r.ctx.Done()} {
		select {
		case <-done:
		case <-event:
			r.wakeLanes()
		}
	}
	<-done
}

func (r *run) wakeLanes() {
	for _, l := range r.lanes {
		l.wake()
	}
}
