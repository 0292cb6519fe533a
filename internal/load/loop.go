package load

import (
	"container/heap"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A transport carries the bytes of one loop's links. Only wake is safe for concurrent use.
type transport interface {
	attach(*link) error
	// detach closes a link.
	detach(*link)
	// release undoes attach, and leaves the link open unless it fails.
	release(*link) error
	// send does not keep data, and does not block beyond the deadline.
	send(k *link, data []byte, deadline instant) error
	// wait gives the loop what arrives by until. It returns early once something has, or on wake.
	wait(until instant)
	wake()
	close()
}

// A loop drives some workers' links from one goroutine. With epoll it has many
// workers; with the portable transport each worker has a loop of its own.
type loop struct {
	run       *run
	transport transport
	workers   []*worker
	// working counts the workers that are not yet done.
	working int
	// waiting holds the workers that wait for their entry's time, or to try it again.
	waiting wakeQueue
	// expiry is at or before the first deadline of the attempts in flight. Deadlines
	// are looked at only then, so that a query costs no timer.
	expiry  instant
	spin    stopwatch
	out     []byte
	dialers sync.WaitGroup
	dialled chan dialResult
}

type dialResult struct {
	worker *worker
	links  links
	err    error
}

// newLoop makes the workers whose numbers are first, first+step and so on.
func (r *run) newLoop(first, step int) (l *loop, err error) {
	l = &loop{run: r, expiry: never}
	ledger := r.recorder.newLedger()
	for id := first; id < len(r.workers); id += step {
		r.workers[id] = r.newWorker(id, ledger)
		l.workers = append(l.workers, r.workers[id])
	}
	l.dialled = make(chan dialResult, len(l.workers))
	if r.options.usesEventLoop() {
		l.transport, err = newEventLoop(l)
	} else {
		l.transport = newPortable(l)
	}
	return l, err
}

// adopt gives a worker its links.
func (l *loop) adopt(w *worker, ls links) (err error) {
	w.links = ls
	for _, k := range ls.all() {
		k.owner = w
		err = errors.Join(err, l.transport.attach(k))
	}
	return err
}

// work runs until the workers are done or the run is aborted.
func (l *loop) work() {
	l.working = len(l.workers)
	for _, w := range l.workers {
		l.advance(w, l.run.now())
	}
	for closed := false; l.working > 0 && !l.run.aborted(); {
		if !closed && l.run.source.closed.Load() {
			closed = true
			l.withdrawWaiting()
			continue
		}
		l.transport.wait(min(l.expiry, l.waiting.first()))
		for len(l.dialled) > 0 {
			l.reconnected(<-l.dialled)
		}
		if len(l.waiting) > 0 || l.expiry != never {
			l.fireTimers(l.run.now())
		}
	}
	for _, w := range l.workers {
		w.giveUp()
	}
}

func (l *loop) fireTimers(now instant) {
	for l.waiting.first() <= now {
		l.spin.stop(now)
		l.send(heap.Pop(&l.waiting).(*worker), now)
	}
	if now < l.expiry {
		return
	}
	l.expiry = never
	for _, w := range l.workers {
		if w.active != nil && w.wake <= now {
			l.expire(w, now)
		}
		if w.active != nil {
			l.expiry = min(l.expiry, w.wake)
		}
	}
}

// withdrawWaiting ends the workers whose entries have not been sent.
func (l *loop) withdrawWaiting() {
	before, now := len(l.waiting), l.run.now()
	l.waiting = slices.DeleteFunc(l.waiting, func(w *worker) bool { return w.withdrawn(now) })
	l.working -= before - len(l.waiting)
	heap.Init(&l.waiting)
}

// advance moves a worker on to its next entry.
func (l *loop) advance(w *worker, now instant) {
	if w.take(now) {
		l.sendAt(w, w.due, now)
	} else {
		l.working--
	}
}

func (l *loop) sendAt(w *worker, at, now instant) {
	if at <= now {
		l.send(w, now)
		return
	}
	w.wake = at
	heap.Push(&l.waiting, w)
}

// send starts an attempt at the worker's entry.
func (l *loop) send(w *worker, now instant) {
	if w.withdrawn(now) {
		l.working--
		return
	}
	if w.idle() {
		l.advance(w, now)
		return
	}
	if w.router != nil && w.links.version != w.router.Version() {
		l.hangUp(w)
	}
	k := w.links.read
	if w.request.Writes {
		k = w.links.write
	}
	if k == nil {
		l.redial(w)
		return
	}
	var err error
	if l.out, err = k.codec.Start(l.out[:0], w.request); err != nil {
		l.run.abort(l.run.unsendable(&w.entry, err))
		return
	}
	w.active = k
	l.setDeadline(w, w.attempt(l.run.now()))
	l.flush(k)
}

func (l *loop) setDeadline(w *worker, deadline instant) {
	w.wake, l.expiry = deadline, min(l.expiry, deadline)
}

func (l *loop) flush(k *link) {
	if len(l.out) == 0 {
		return
	}
	if err := l.transport.send(k, l.out, k.owner.wake); err != nil {
		k.owner.timedOut = k.owner.timedOut || errors.Is(err, os.ErrDeadlineExceeded)
		l.lost(k, err)
	}
}

// received takes bytes that arrived on a link.
func (l *loop) received(k *link, data []byte) {
	var progress protocols.Progress
	var err error
	l.out, progress, err = k.codec.Receive(l.out[:0], data)
	switch w := k.owner; {
	case err != nil:
		l.lost(k, protocolError{err})
	case progress == protocols.Over:
		l.conclude(k, nil)
	case progress == protocols.Recovering && !w.recovering && !w.timedOut:
		now := l.run.now()
		w.fail(now)
		l.setDeadline(w, now+l.run.timeouts.recovery)
		l.flush(k)
	default:
		l.flush(k)
	}
}

// lost takes the end of a link.
func (l *loop) lost(k *link, err error) {
	switch w := k.owner; {
	case l.run.aborted():
	case w.active == k:
		l.disconnect(w)
		l.conclude(k, err)
	case w.active != nil:
		// The worker's other link is busy. This one is replaced after that attempt.
		l.drop(k)
		w.links.version = -1
	default:
		l.disconnect(w)
	}
}

// expire handles an attempt that is out of time. The server is first asked to stop it,
// and given a moment to say what became of it, before the connection is dropped.
func (l *loop) expire(w *worker, now instant) {
	k := w.active
	if w.timedOut || w.recovering {
		l.lost(k, os.ErrDeadlineExceeded)
		return
	}
	w.timedOut = true
	l.setDeadline(w, now+l.run.grace())
	l.out = k.codec.Interrupt(l.out[:0])
	l.flush(k)
}

// conclude ends the attempt on a link, which err broke unless it is nil.
func (l *loop) conclude(k *link, err error) {
	w, now := k.owner, l.run.now()
	outcome := k.codec.Finish()
	w.active = nil
	if outcome.Failure != nil && !w.recovering {
		w.fail(now)
	}
	if mustReconnect(&outcome) {
		l.hangUp(w)
	}
	if retryAt, retry := w.conclude(&outcome, err, now); retry {
		l.sendAt(w, retryAt, now)
	} else {
		l.advance(w, now)
	}
}

// redial opens new links for a worker in the background.
func (l *loop) redial(w *worker) {
	l.dialers.Go(func() {
		result := dialResult{worker: w}
		result.err = l.run.reconnect(func() (err error) {
			result.links, err = l.run.connect(l.run.ctx, w, true)
			return err
		})
		l.dialled <- result
		l.transport.wake()
	})
}

func (l *loop) reconnected(d dialResult) {
	if d.err == nil {
		d.err = l.adopt(d.worker, d.links)
	}
	if d.err != nil {
		l.run.abort(d.err)
		return
	}
	d.worker.ready = l.run.now()
	l.send(d.worker, d.worker.ready)
}

// hangUp says goodbye on a worker's links and closes them.
func (l *loop) hangUp(w *worker) {
	for _, k := range w.links.all() {
		if goodbye := k.codec.Goodbye(nil); !k.closed && k != w.active && len(goodbye) > 0 {
			_ = l.transport.send(k, goodbye, l.run.now()+time.Second)
		}
	}
	l.disconnect(w)
}

func (l *loop) disconnect(w *worker) {
	for _, k := range w.links.all() {
		l.drop(k)
	}
	w.links = links{}
}

func (l *loop) drop(k *link) {
	if !k.closed {
		k.closed = true
		l.transport.detach(k)
	}
}

func (l *loop) spun() time.Duration {
	l.spin.stop(l.run.now())
	return l.spin.total
}

func (l *loop) wake() { l.transport.wake() }

// close releases everything. The run's context must have ended, which stops the dialers.
func (l *loop) close() {
	l.dialers.Wait()
	for len(l.dialled) > 0 {
		for _, k := range (<-l.dialled).links.all() {
			k.hangUp()
		}
	}
	for _, w := range l.workers {
		l.leaveSpares(w)
		l.hangUp(w)
	}
	l.transport.close()
}

// A wakeQueue is a heap of workers by the time at which they wake.
type wakeQueue []*worker

func (q wakeQueue) Len() int           { return len(q) }
func (q wakeQueue) Less(i, j int) bool { return q[i].wake < q[j].wake }
func (q wakeQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *wakeQueue) Push(w any)        { *q = append(*q, w.(*worker)) }

func (q *wakeQueue) Pop() any {
	last := len(*q) - 1
	w := (*q)[last]
	*q = (*q)[:last]
	return w
}

func (q wakeQueue) first() instant {
	if len(q) == 0 {
		return never
	}
	return q[0].wake
}
