package load

import (
	"math/rand/v2"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/querygen"
)

// A worker runs one entry at a time. It holds the rules that every client shares:
// which entry is next, when its clock starts, and whether a failure is tried again.
type worker struct {
	run      *run
	ledger   *ledger
	database string
	// seat is the worker's place among those of its database.
	seat int
	// router is nil for a direct connection.
	router *router
	// extras are the encoded settings of a read and of a write.
	readExtras, writeExtras []byte
	random                  *rand.Rand

	entry querygen.Entry
	// index is the entry's place in the run, and reached the place after the last one that was sent.
	index, reached int64
	writes         bool
	attempts       int
	// ready is when the worker had both the entry and a connection, due when the entry should start, and sent when it did.
	ready, due, sent instant
	// setback is why the last attempt failed, while another is to follow.
	setback   *failure
	lastReply instant

	// The rest belongs to a loop.
	links links
	// active is the link that has an attempt in flight.
	active *link
	// wake is when a waiting worker sends, or when an attempt in flight is out of time.
	wake instant
}

func newWorker(r *run, id int) *worker {
	o, routers := r.options, r.routers
	// Workers are numbered across the shards, so that together they cover every database and reader.
	shard, _ := stride(o.Shard)
	id += int(shard) * o.Workers
	w := &worker{run: r, database: r.target.Database, seat: id, random: rand.New(rand.NewPCG(o.Seed, uint64(id)))}
	if n := len(o.Databases); n > 0 {
		w.database, w.seat = o.Databases[id%n], id/n
	}
	routed := r.target.routing != nil
	if routed && !o.Driver {
		if routers[w.database] == nil {
			routers[w.database] = &router{target: r.target, database: w.database, patience: r.patience.connect}
		}
		w.router = routers[w.database]
	}
	// Only a cluster needs the mode, and Memgraph sets a session up again whenever its extras change.
	w.readExtras = bolt.Extras{Database: w.database, Timeout: o.QueryTimeout, ReadOnly: routed}.Encode()
	w.writeExtras = bolt.Extras{Database: w.database, Timeout: o.QueryTimeout}.Encode()
	return w
}

// take fetches the next entry, unless the run has no more.
func (w *worker) take(now instant) bool {
	index, due, ok := w.run.source.take(now)
	if !ok {
		return false
	}
	w.index = index
	w.run.pool.Entry(w.run.options.First+index, &w.entry)
	w.writes = w.run.kinds[w.entry.Kind].Writes
	w.ready, w.due, w.attempts, w.setback = now, due, 0, nil
	return true
}

func (w *worker) request() request {
	if w.writes {
		return request{statements: w.entry.Statements, extras: w.writeExtras, writes: true, rollback: w.run.options.Rehearse}
	}
	return request{statements: w.entry.Statements, extras: w.readExtras}
}

// attempt notes that the entry is being sent, and returns its deadline.
func (w *worker) attempt(now instant) instant {
	if w.attempts++; w.attempts == 1 {
		w.sent = now
		w.reached = w.index + 1
	}
	w.setback = nil
	return w.deadline()
}

func (w *worker) deadline() instant {
	if w.run.options.QueryTimeout == 0 {
		return never
	}
	return after(w.sent, w.run.options.QueryTimeout)
}

// withdrawn reports whether the entry is not to be sent after all, because the run has ended.
func (w *worker) withdrawn(now instant) bool {
	if w.attempts > 0 || w.run.source.open(now) {
		return false
	}
	if now-w.due > lateAfter {
		w.run.withdrawn.Add(1)
	}
	return true
}

func (w *worker) succeed(rows int64, changed bool, now instant) {
	w.lastReply = now
	o := w.outcome(rows, now)
	o.changed = changed
	w.ledger.add(o)
}

// fail takes a failed attempt. It says when to try again, or else records the entry as failed.
func (w *worker) fail(f *failure, now instant) (retryAt instant, retry bool) {
	w.lastReply, w.setback = now, f
	if w.writes && !w.run.options.Rehearse && commitsInParts(&w.entry) {
		f.remedy, f.unknown = noRemedy, true
	}
	if f.remedy != noRemedy && w.attempts < w.run.options.MaxAttempts {
		if retryAt = now + backOff(w.attempts, w.random); retryAt < w.deadline() {
			return retryAt, true
		}
	}
	w.giveUp()
	return 0, false
}

// giveUp records the entry as failed, if its last attempt did.
func (w *worker) giveUp() {
	if w.setback != nil {
		w.run.recordFailure(w.outcome(0, w.lastReply), w.setback)
		w.setback = nil
	}
}

func (w *worker) outcome(rows int64, now instant) outcome {
	o := outcome{index: w.index, kind: w.entry.Kind, retries: w.attempts - 1, rows: rows, due: w.sent, sent: w.sent, end: now}
	if w.run.source.schedule != nil {
		o.due, o.overslept = w.due, max(0, w.sent-max(w.due, w.ready))
	}
	return o
}
