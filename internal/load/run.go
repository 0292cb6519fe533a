package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// ErrAllFailed says that a run was stopped early because none of its queries succeeded.
var ErrAllFailed = errors.New("every query failed")

// Run connects the workers, runs the pool and returns what it measured. Failed queries are in the
// summary. An error means that the run could not start or go on: once the clock has started, the
// summary of what was done comes with it. A cancelled context ends the run at once, without
// counting the queries in flight.
func Run(ctx context.Context, e database.Endpoint, pool Pool, o Options, hooks Hooks) (*results.Load, error) {
	r, err := newRun(e, pool, o)
	if err != nil {
		return nil, err
	}
	return r.execute(ctx, hooks)
}

// Inspect runs a pool on one connection, and also returns the rows of its last success.
func Inspect(ctx context.Context, e database.Endpoint, pool Pool, o Options) (*results.Load, [][]any, error) {
	r, err := newRun(e, pool, Options{Workers: 1, MaxAttempts: o.MaxAttempts, QueryTimeout: o.QueryTimeout, Databases: o.Databases, Rehearse: o.Rehearse})
	if err != nil {
		return nil, nil, err
	}
	r.keepRows = true
	summary, err := r.execute(ctx, Hooks{})
	return summary, r.rows, err
}

// timeouts hold how long a run waits for a server.
type timeouts struct {
	// connect bounds each step of opening a connection, and reconnect the attempts to replace one.
	connect, reconnect time.Duration
	// recovery bounds the wait for a connection whose attempt has failed.
	recovery time.Duration
}

// A run is one execution of a pool.
type run struct {
	target *target
	pool   Pool
	kinds  []querygen.Kind
	// writes says that some kind does.
	writes   bool
	options  Options
	timeouts timeouts
	source   *source
	// replay is nil unless the entries come from a log.
	replay   *replaying
	recorder *recorder
	workers  []*worker
	routers  map[string]protocols.Router
	lanes    []lane
	spares   *Spares

	started time.Time
	// ctx ends when the run is aborted or over.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// fatal is why the run was aborted.
	fatal atomic.Pointer[error]
	// stopped closes when no further entry is to be sent, and cause says why if that is a fault.
	stopped  chan struct{}
	stopOnce sync.Once
	cause    error
	stopTime time.Time
	// withdrawn counts the entries that were taken and overdue, but never sent.
	withdrawn atomic.Int64

	keepRows bool
	rows     [][]any
}

func newRun(e database.Endpoint, pool Pool, o Options) (*run, error) {
	t, err := parseTarget(e)
	if err != nil {
		return nil, err
	}
	if len(o.Streams) > 0 {
		return nil, fault.Input("only benchgraph runs the streams of a scenario")
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	count, err := entries(pool, o)
	if err != nil {
		return nil, err
	}
	r := &run{
		target: t, pool: pool, kinds: pool.Kinds(), options: o, source: newSource(count, o),
		timeouts: timeouts{connect: 10 * time.Second, reconnect: 3 * time.Second, recovery: maxGrace},
		routers:  map[string]protocols.Router{}, stopped: make(chan struct{}), started: time.Now(),
	}
	r.writes = slices.ContainsFunc(r.kinds, func(k querygen.Kind) bool { return k.Writes })
	if _, ok := t.protocol.(protocols.Cluster); ok {
		r.timeouts.reconnect = 30 * time.Second // it may hold an election
	}
	r.recorder = newRecorder(len(r.kinds), o)
	return r, r.checkProtocol()
}

// checkProtocol refuses what the protocol cannot do, before anything is sent. It looks at the
// first entries only, so a rare one that cannot be sent still ends the run when its turn comes.
func (r *run) checkProtocol() error {
	if err := r.target.checkClient(r.options); err != nil {
		return err
	}
	checker, ok := r.target.protocol.(protocols.Checker)
	if !ok {
		return nil
	}
	const checked = 1000
	var entry querygen.Entry
	for i := range min(r.pool.Len(), checked) {
		r.pool.Entry(r.options.First+i, &entry)
		if err := checker.Check(r.request(&entry)); err != nil {
			return r.unsendable(&entry, err)
		}
	}
	return nil
}

func (r *run) now() instant { return time.Since(r.started) }

// maxGrace is the longest that a connection is waited for once its attempt has failed.
const maxGrace = 2 * time.Second

// grace is how long a server has to say what became of a query that is out of time.
func (r *run) grace() time.Duration {
	return min(max(r.options.QueryTimeout, 250*time.Millisecond), maxGrace)
}

func (r *run) execute(parent context.Context, hooks Hooks) (*results.Load, error) {
	disconnect, err := r.connectWorkers(parent, hooks.Spares)
	defer disconnect()
	if err != nil {
		return nil, err
	}
	return r.measure(parent, hooks)
}

// connectWorkers ties the run to a context and opens its connections. Disconnect is due even after an error.
func (r *run) connectWorkers(parent context.Context, spares *Spares) (disconnect func(), err error) {
	r.spares = spares
	// The run's context ends only through abort, so that the run knows it by then.
	r.ctx, r.cancel = context.WithCancelCause(context.WithoutCancel(parent))
	untie := context.AfterFunc(parent, func() { r.abort(context.Cause(parent)) })
	var background sync.WaitGroup
	disconnect = func() {
		r.cancel(nil)
		background.Wait()
		for _, l := range r.lanes {
			l.close()
		}
		untie()
	}
	if err := r.open(); err != nil || parent.Err() != nil {
		return disconnect, cmp.Or(context.Cause(parent), fmt.Errorf("connect to %s: %w", r.target.URI, err))
	}
	for _, router := range r.routers {
		background.Go(func() { router.Renew(r.ctx) })
	}
	return disconnect, nil
}

func awaitStart(ctx context.Context, hooks Hooks, at time.Time) error {
	if hooks.Connected != nil {
		if err := hooks.Connected(ctx); err != nil {
			return err
		}
	}
	if !at.IsZero() {
		sleep(time.Until(at), ctx.Done())
	}
	return context.Cause(ctx)
}

func (r *run) measure(ctx context.Context, hooks Hooks) (*results.Load, error) {
	watcher := watcher{run: r, hook: hooks.Interval, over: make(chan struct{})}
	var watching sync.WaitGroup
	usage, err := r.runLanes(func() error {
		if err := awaitStart(ctx, hooks, r.options.StartAt); err != nil {
			return err
		}
		r.started = time.Now()
		watching.Go(watcher.watch)
		return nil
	})
	if err != nil {
		return nil, err
	}
	end := r.awaitEnd()
	var fatal error
	if r.aborted() {
		fatal = *r.fatal.Load()
	}
	close(watcher.over)
	if hooks.Finished != nil {
		hooks.Finished()
	}
	watching.Wait()
	r.recorder.flush()
	for _, interval := range r.recorder.series.rest(end) {
		watcher.report(interval)
	}
	r.stop(nil)
	err = cmp.Or(r.cause, fatal)
	return r.summarise(end, usage, watcher.intervals, err), err
}

// awaitEnd returns the end of the run, which lasts as long as its schedule, however sparse that is.
func (r *run) awaitEnd() instant {
	end := r.source.scheduleEnd()
	sleep(end-r.now(), r.stopped)
	end = min(r.now(), end)
	if r.aborted() {
		return r.now()
	}
	for _, w := range r.workers {
		end = max(end, w.lastReply)
	}
	return end
}

// stop ends the run in good order. Only the first call's cause counts.
func (r *run) stop(cause error) {
	r.stopOnce.Do(func() {
		r.cause, r.stopTime = cause, time.Now()
		r.source.closed.Store(true)
		close(r.stopped)
	})
}

// abort ends the run at once.
func (r *run) abort(cause error) {
	r.fatal.CompareAndSwap(nil, &cause)
	r.stop(nil)
	r.cancel(cause)
}

func (r *run) aborted() bool { return r.fatal.Load() != nil }

// recordFailure counts a failed entry, and stops a run in which nothing else happens.
func (r *run) recordFailure(o outcome, f *protocols.Failure) {
	failures := r.recorder.addFailure(o, f)
	if r.recorder.anySuccess.Load() || failures >= r.source.count {
		return
	}
	workers := int64(len(r.workers))
	// Quick failures can outrun the first slow success of a mix, so more of them are needed.
	hopeless := failures >= 100+10*workers || failures >= max(5, 2*workers) && o.end > 5*time.Second
	tolerable := r.options.MaxErrorRate >= 1 || r.source.end == never && float64(failures) <= r.options.MaxErrorRate*float64(r.source.count)
	if hopeless && !tolerable {
		r.stop(fmt.Errorf("%w, so the run was stopped early: %s: %s", ErrAllFailed, shorten(f.Code), shorten(f.Message)))
	}
}

// A watcher closes the intervals as the run goes, and shows them to the caller.
type watcher struct {
	run       *run
	hook      func(results.Interval) bool
	over      chan struct{}
	intervals []results.Interval
}

func (w *watcher) watch() {
	series := &w.run.recorder.series
	timer := time.NewTimer(never)
	defer timer.Stop()
	for next := after(series.tick, series.sliver()); ; next = after(next, series.tick) {
		timer.Reset(next - w.run.now())
		select {
		case <-w.over:
			return
		case <-timer.C:
			w.report(w.run.recorder.nextInterval())
		}
	}
}

func (w *watcher) report(interval results.Interval) {
	w.intervals = append(w.intervals, interval)
	if w.hook != nil && !w.hook(interval) {
		w.hook = nil
		w.run.stop(nil)
	}
}
