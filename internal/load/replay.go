package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A shapePool stands for a log where a run needs a pool. Its entries are the first examples of the shapes that run.
type shapePool struct {
	kinds  []querygen.Kind
	shapes []*replay.Shape
	// places has each shape's place in shapes, and kindOf the kind at each place.
	places map[*replay.Shape]int
	kindOf []int
	count  int64
}

// newShapePool makes a kind of each query of a spec, whose statements are the texts of the log's shapes.
func newShapePool(log *replay.Log, spec querygen.Spec) *shapePool {
	p := &shapePool{places: map[*replay.Shape]int{}}
	for _, part := range spec.Parts {
		for _, q := range part.Queries {
			for _, text := range q.Statements {
				shape := log.Shape(text)
				p.places[shape] = len(p.shapes)
				p.shapes = append(p.shapes, shape)
				p.kindOf = append(p.kindOf, len(p.kinds))
				p.count += shape.Count
			}
			p.kinds = append(p.kinds, querygen.Kind{Name: q.Name, Writes: q.Writes})
		}
	}
	return p
}

func (p *shapePool) Len() int64 { return p.count }

func (p *shapePool) Kinds() []querygen.Kind { return p.kinds }

func (p *shapePool) Entry(i int64, e *querygen.Entry) {
	place := i % int64(len(p.shapes))
	e.Kind = p.kindOf[place]
	e.Statements = append(e.Statements[:0], p.shapes[place].Example...)
}

func (p *shapePool) has(e *replay.Entry) bool {
	_, found := p.places[e.Shape]
	return found
}

// A replaying is what a run needs to send a log.
type replaying struct {
	*feed
	pool *shapePool
}

// replay sends the job's log from its start: once or, for a set time, again and again.
func (j Job) replay(ctx context.Context, hooks Hooks) (*results.Load, error) {
	o := j.Options
	o.First = 0
	pool := newShapePool(o.Log, j.Pool)
	r, err := newRun(j.Endpoint, pool, o)
	if err != nil {
		return nil, err
	}
	r.replay = &replaying{newFeed(o.Log, pool.has, o.Rate.QPS, o.Duration > 0), pool}
	defer r.replay.close()
	s, err := r.execute(ctx, hooks)
	if s == nil {
		return nil, err
	}
	s.Entries = s.Successes + s.Failures
	const noticeable = 0.1
	if starved := r.replay.starved; starved > judgedFrom && starved.Seconds() > noticeable*s.Seconds {
		warn(s, CaveatClientSaturated, "The client waited for the log to be read for %.0f%% of the run, so the server could be faster than this.", 100*starved.Seconds()/s.Seconds)
	}
	return s, err
}

// takeLogged is take for a replay. It leaves a worker idle until due, if all that it could take must wait for other workers.
func (w *worker) takeLogged(now instant) bool {
	f, source := w.run.replay, w.run.source
	if !source.open(now) {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	w.logged, w.due = f.take(w.logged, now)
	w.ready = now
	w.attempts = 0
	if w.due == never {
		// Asking past the end is how a source knows that it is exhausted.
		source.taken.Add(1)
		if f.err != nil {
			w.run.abort(f.err)
		}
	}
	if w.due >= source.end || w.logged == nil {
		return w.due < source.end
	}
	taken := source.taken.Add(1)
	if source.schedule != nil {
		source.schedule.position = float64(taken)
	}
	place := f.pool.places[w.logged.Shape]
	w.index = int64(place)
	w.entry.Kind = f.pool.kindOf[place]
	w.entry.Statements = w.logged.Statements
	w.request = w.run.request(&w.entry)
	return true
}

// idle says that the worker of a replay has no entry, and is to ask again.
func (w *worker) idle() bool { return w.run.replay != nil && w.logged == nil }

// shownFailure is the worker's last failure. In a replay it has a line's number in place of a message that might quote that line.
func (w *worker) shownFailure() *protocols.Failure {
	f := w.lastFailure
	if w.logged == nil {
		return f
	}
	message := "the server's message is left out, since it may quote logged values"
	if slices.Contains([]string{CodeTimeout, CodeConnectionLost, CodeUnknownOutcome}, f.Code) {
		message = f.Message
	}
	return &protocols.Failure{Code: f.Code, Message: fmt.Sprintf("line %d of the log: %s", w.logged.Line, message)}
}
