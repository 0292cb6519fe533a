package load

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/querygen"
)

// A worker runs one entry at a time. It holds the rules that every client shares:
// which entry is next, when its clock starts, and whether a failure is tried again.
type worker struct {
	run      *run
	ledger   *ledger
	settings protocols.Settings
	// seat is the worker's place among those of its database.
	seat int
	// router is nil for a direct connection.
	router protocols.Router
	random *rand.Rand

	entry   querygen.Entry
	request protocols.Request
	// logged is the entry of a replay.
	logged *replay.Entry
	// index is the entry's place in the run, and reached the place after the last one that was sent.
	index, reached int64
	attempts       int
	// ready is when the worker had both the entry and a connection, due when the entry should start, and sent when it did.
	ready, due, sent instant
	// lastFailure is why the last attempt failed, until another starts or the entry is recorded.
	lastFailure      *protocols.Failure
	mayHaveCommitted bool
	// timedOut says that the attempt outlasted the entry's time.
	timedOut  bool
	lastReply instant
	// pause is the time to think before the next entry.
	pause time.Duration

	// The rest belongs to a loop.
	links links
	// active is the link that has an attempt in flight.
	active *link
	// recovering says that the attempt has failed, and only its connection is waited for.
	recovering bool
	// wake is when a waiting worker sends, or when an attempt in flight is out of time.
	wake instant
}

func (r *run) newWorker(id int, ledger *ledger) *worker {
	o := r.options
	// Workers are numbered across the shards, so that together they cover every database and reader.
	shard, shards := stride(o.Shard)
	id += int(shard) * o.Workers
	w := &worker{run: r, ledger: ledger, seat: id, random: rand.New(rand.NewPCG(o.Seed, uint64(id)))}
	// Workers that think start spread over that time, or they would send in bursts.
	w.pause = o.Think / time.Duration(shards*int64(o.Workers)) * time.Duration(id)
	w.settings = protocols.Settings{Database: r.target.Database, Timeout: o.QueryTimeout, Numbers: &ledger.metadata, KeepRows: r.keepRows}
	if n := len(o.Databases); n > 0 {
		w.settings.Database, w.seat = o.Databases[id%n], id/n
	}
	if cluster, ok := r.target.protocol.(protocols.Cluster); ok && !o.Driver {
		name := w.settings.Database
		if r.routers[name] == nil {
			r.routers[name] = cluster.Router(name, r.visit)
		}
		w.router = r.routers[name]
	}
	return w
}

// take fetches the next entry, unless the run has no more.
func (w *worker) take(now instant) bool {
	if w.run.replay != nil {
		return w.takeLogged(now)
	}
	index, due, ok := w.run.source.take(after(w.askedAt(now), w.pause))
	w.pause = w.run.options.Think
	if !ok {
		return false
	}
	w.index = index
	w.run.pool.Entry(w.run.options.First+index, &w.entry)
	w.request = w.run.request(&w.entry)
	w.ready, w.due, w.attempts = now, due, 0
	return true
}

// askedAt is the time by which the source judges the worker. For its first entry that is the start, so that
// a client that gets a processor only after a short run's end still measures something.
func (w *worker) askedAt(now instant) instant {
	if w.reached == 0 {
		return 0
	}
	return now
}

func (r *run) request(e *querygen.Entry) protocols.Request {
	writes := r.kinds[e.Kind].Writes
	return protocols.Request{Statements: e.Statements, Writes: writes, Rollback: writes && r.options.Rehearse}
}

// unsendable describes an entry that the protocol refused.
func (r *run) unsendable(e *querygen.Entry, err error) error {
	return fmt.Errorf("query %s: %w", r.kinds[e.Kind].Name, err)
}

// attempt notes that the entry is being sent, and returns its deadline.
func (w *worker) attempt(now instant) instant {
	w.attempts++
	if w.attempts == 1 {
		w.sent = now
		w.reached = w.index + 1
	}
	w.lastFailure, w.timedOut, w.recovering = nil, false, false
	return w.deadline()
}

func (w *worker) deadline() instant {
	if w.run.options.QueryTimeout == 0 {
		return never
	}
	return after(w.sent, w.run.options.QueryTimeout)
}

// fail notes that the server has refused the attempt. Past the deadline that is a time-out: the server has
// the same one, and a busy loop reads its refusal before it looks at the clock.
func (w *worker) fail(now instant) {
	w.recovering = true
	w.timedOut = w.timedOut || now > w.deadline()
}

// withdrawn reports whether the entry is not to be sent after all, because the run has ended.
func (w *worker) withdrawn(now instant) bool {
	if w.attempts > 0 || w.run.source.open(w.askedAt(now)) {
		return false
	}
	if now-w.due > lateAfter && !w.idle() {
		w.run.withdrawn.Add(1)
	}
	return true
}

// conclude takes the end of an attempt, whose connection ended with broken unless that is nil.
// It says when to try again, or else records the entry.
func (w *worker) conclude(o *protocols.Outcome, broken error, now instant) (retryAt instant, retry bool) {
	w.lastReply, w.mayHaveCommitted = now, o.MayHaveCommitted
	switch {
	case w.timedOut:
		w.lastFailure = &protocols.Failure{Code: CodeTimeout, Message: fmt.Sprintf("no result within %v", w.run.options.QueryTimeout)}
	case o.Failure != nil:
		w.lastFailure = o.Failure
	case broken != nil:
		w.lastFailure = connectionFailure(broken, o.MayHaveCommitted)
	default:
		success := w.outcome(now)
		success.rows, success.changed, success.growth = o.Rows, o.Changed, o.Growth
		w.ledger.add(success)
		if w.run.keepRows {
			w.run.rows = o.Records
		}
		return 0, false
	}
	if w.request.Writes && !w.request.Rollback && commitsInParts(&w.entry) {
		w.mayHaveCommitted = true
	}
	if w.lastFailure.Remedy != protocols.NoRemedy && !w.mayHaveCommitted && w.attempts < w.run.options.MaxAttempts {
		if retryAt = now + backOff(w.attempts, w.random); retryAt < w.deadline() {
			return retryAt, true
		}
	}
	w.giveUp()
	return 0, false
}

// giveUp records the entry as failed, if its last attempt did.
func (w *worker) giveUp() {
	if w.lastFailure != nil {
		failure := w.outcome(w.lastReply)
		failure.unknown = w.mayHaveCommitted
		w.run.recordFailure(failure, w.shownFailure())
		w.lastFailure = nil
	}
}

// mustReconnect reports whether an outcome asks for new connections.
func mustReconnect(o *protocols.Outcome) bool {
	return o.Failure != nil && o.Failure.Remedy == protocols.Reconnect
}

func (w *worker) outcome(now instant) outcome {
	o := outcome{index: w.index, kind: w.entry.Kind, retries: w.attempts - 1, due: w.sent, sent: w.sent, end: now}
	if w.run.source.schedule != nil {
		o.due, o.overslept = w.due, max(0, w.sent-max(w.due, w.ready))
	}
	return o
}
