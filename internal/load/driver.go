package load

import (
	"context"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A driverLane runs one worker through a vendor's driver.
type driverLane struct {
	*worker
	driver protocols.Driver
}

func (r *run) openDrivers() error {
	lanes := make([]*driverLane, r.options.Workers)
	for id := range lanes {
		w := r.newWorker(id, r.recorder.newLedger())
		lanes[id] = &driverLane{worker: w, driver: r.target.scheme.driver(r.target.Endpoint, w.settings)}
		r.workers = append(r.workers, w)
		r.lanes = append(r.lanes, lanes[id])
	}
	return r.connectAll(func(ctx context.Context, id int) error { return lanes[id].connect(ctx) })
}

func (d *driverLane) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, d.run.timeouts.connect)
	defer cancel()
	return d.driver.Connect(ctx)
}

func (d *driverLane) work() {
	r := d.run
	for d.take(r.now()) {
		if err := d.driver.Prepare(d.request); err != nil {
			r.abort(r.unsendable(&d.entry, err))
			return
		}
		sleep(d.due-r.now(), r.stopped)
		if d.withdrawn(r.now()) {
			return
		}
		for !d.idle() && d.try() {
		}
		d.giveUp()
	}
}

// try makes one attempt, and reports whether another is to follow.
func (d *driverLane) try() bool {
	r := d.run
	deadline := d.attempt(r.now())
	// A driver may heed a cancelled context only if it also has a deadline, however distant.
	const century = 100 * 365 * 24 * time.Hour
	ctx, cancel := context.WithDeadline(r.ctx, r.started.Add(min(deadline, century)+r.grace()))
	defer cancel()
	outcome, broken := d.driver.Send(ctx)
	if broken != nil && r.aborted() {
		return false
	}
	now := r.now()
	d.timedOut = now > deadline
	retryAt, retry := d.conclude(&outcome, broken, now)
	if broken != nil || mustReconnect(&outcome) {
		if err := r.reconnect(func() error { return d.connect(r.ctx) }); err != nil {
			r.abort(err)
		}
	}
	sleep(retryAt-r.now(), r.ctx.Done())
	return retry && !r.aborted()
}

func (d *driverLane) wake() {}

func (d *driverLane) spun() time.Duration { return 0 }

func (d *driverLane) close() { d.driver.Close() }
