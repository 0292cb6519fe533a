package load

import (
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
func (r *run) open() error {
	for id := range r.options.Workers {
		r.workers = append(r.workers, newWorker(r, id))
	}
	if r.options.Driver {
		return r.openDrivers()
	}
	loops := make([]*loop, r.loopCount())
	for i := range loops {
		var share []*worker
		for id := i; id < len(r.workers); id += len(loops) {
			share = append(share, r.workers[id])
		}
		loops[i] = newLoop(r, share)
		if err := loops[i].openTransport(); err != nil {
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

func (l *loop) openTransport() (err error) {
	if l.run.options.usesEventLoop() {
		l.transport, err = newEventLoop(l)
	} else {
		l.transport = newPortable(l)
	}
	return err
}

// loopCount leaves half of the processors to a server on the same machine, unless the client has its own.
func (r *run) loopCount() int {
	o := r.options
	switch {
	case !o.usesEventLoop():
		return o.Workers
	case len(o.CPUs) > 0:
		return min(o.Workers, len(o.CPUs), runtime.GOMAXPROCS(0))
	}
	// A loop serves several connections for less than it costs to wake a thread for each.
	const workersPerLoop = 4
	return max(1, min(o.Workers/workersPerLoop, runtime.NumCPU()/2, runtime.GOMAXPROCS(0)))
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

// A crew is the goroutines of the lanes.
type crew struct {
	run      *run
	prepared chan error
	gate     chan struct{}
	working  sync.WaitGroup
	// cpu is each event loop's processor time.
	cpu        []time.Duration
	processCPU time.Duration
}

// usage is the processor time that the client used.
type usage struct {
	total time.Duration
	// busiest is the time for which the scarcest processor had work to do.
	busiest time.Duration
}

// hire starts the lanes' goroutines, which wait for start or dismiss.
func (r *run) hire() *crew {
	c := &crew{run: r, prepared: make(chan error, len(r.lanes)), gate: make(chan struct{}), cpu: make([]time.Duration, len(r.lanes))}
	for i := range r.lanes {
		c.working.Go(func() { c.serve(i) })
	}
	return c
}

func (c *crew) serve(i int) {
	o := c.run.options
	var err error
	if o.usesEventLoop() || len(o.CPUs) > 0 {
		var release func()
		if release, err = holdThread(o.CPUs); err == nil {
			defer release()
		}
	}
	c.prepared <- err
	<-c.gate
	before := threadCPU()
	c.run.lanes[i].work()
	c.cpu[i] = threadCPU() - before
}

func (c *crew) ready() error {
	for range c.run.lanes {
		if err := <-c.prepared; err != nil {
			return err
		}
	}
	return nil
}

func (c *crew) dismiss() {
	c.run.abort(context.Canceled)
	close(c.gate)
	c.working.Wait()
}

// start starts the clock.
func (c *crew) start() {
	c.processCPU = processCPU()
	c.run.started = time.Now()
	close(c.gate)
}

// wait returns when every lane is done, and meanwhile tells the lanes when the run stops.
func (c *crew) wait() usage {
	done := make(chan struct{})
	go func() {
		c.working.Wait()
		close(done)
	}()
	for _, event := range []<-chan struct{}{c.run.stopped, c.run.ctx.Done()} {
		select {
		case <-done:
		case <-event:
			for _, l := range c.run.lanes {
				l.wake()
			}
		}
	}
	<-done
	return c.usage()
}

// usage counts only the event loops' threads. Goroutines have none of their own, so for them it counts the process.
func (c *crew) usage() (u usage) {
	o := c.run.options
	if !o.usesEventLoop() {
		processors := min(runtime.NumCPU(), runtime.GOMAXPROCS(0), o.Workers)
		if len(o.CPUs) > 0 {
			processors = min(processors, len(o.CPUs))
		}
		u.total = processCPU() - c.processCPU
		u.busiest = u.total / time.Duration(processors)
		return u
	}
	for i, cpu := range c.cpu {
		u.total += cpu
		u.busiest = max(u.busiest, cpu-c.run.lanes[i].spun())
	}
	return u
}
