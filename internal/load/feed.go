package load

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/replay"
)

const (
	// A log is read ahead in batches of so many bytes.
	feedBatch, feedBatches = 256 << 10, 4
	// maxQueued bounds the bytes of the entries that wait for their sessions.
	maxQueued = 4 << 20
	// queueRetry is how soon a worker looks again for room in the queues.
	queueRetry = time.Millisecond
)

// A feed hands out the entries of a log. A worker holds the session of its entry, and runs those that queue up
// behind it, so a session's entries never overlap or change places. Any worker can take a session that is not held.
type feed struct {
	// batches closes after the last, or once err is set.
	batches chan []*replay.Entry
	err     error
	done    chan struct{}
	reading sync.WaitGroup
	// stretch turns the log's times into the run's. It is zero in a closed loop.
	stretch float64

	mu    sync.Mutex
	batch []*replay.Entry
	// held has the queue of each session that a worker holds.
	held   map[string][]*replay.Entry
	queued int
	// starved is how long workers waited for the file.
	starved time.Duration
}

// newFeed starts to read the wanted entries, again and again if it repeats, and returns once the first are there.
func newFeed(log *replay.Log, wanted func(*replay.Entry) bool, qps float64, repeats bool) *feed {
	f := &feed{batches: make(chan []*replay.Entry, feedBatches), done: make(chan struct{}), held: map[string][]*replay.Entry{}}
	if qps > 0 {
		f.stretch = log.Rate(1) / qps
	}
	f.reading.Go(func() {
		defer close(f.batches)
		period := log.Span + log.Span/time.Duration(log.Count)
		for offset := time.Duration(0); f.readPass(log, wanted, offset) && repeats; {
			offset += period
		}
	})
	f.batch = <-f.batches
	return f
}

// readPass reports whether it reached the end of the log.
func (f *feed) readPass(log *replay.Log, wanted func(*replay.Entry) bool, offset time.Duration) bool {
	reader, err := log.Open()
	if err != nil {
		f.err = err
		return false
	}
	defer reader.Close()
	var batch []*replay.Entry
	for size := 0; ; {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return f.send(batch)
		} else if err != nil {
			f.err = err
			return false
		}
		size += e.Size()
		if wanted(e) {
			e.At += offset
			batch = append(batch, e)
		}
		if size < feedBatch {
			continue
		}
		if !f.send(batch) {
			return false
		}
		batch, size = make([]*replay.Entry, 0, len(batch)), 0
	}
}

func (f *feed) send(batch []*replay.Entry) bool {
	select {
	case f.batches <- batch:
		return true
	case <-f.done:
		return false
	}
}

func (f *feed) close() {
	close(f.done)
	f.reading.Wait()
}

// take returns a worker's next entry, after the one that it finished, and when it is due. Without an entry,
// due is when to ask again, or never. The caller holds mu.
func (f *feed) take(finished *replay.Entry, now instant) (e *replay.Entry, due instant) {
	if finished != nil && finished.Session != "" {
		if queue := f.held[finished.Session]; len(queue) > 0 {
			e, queue[0] = queue[0], nil
			f.held[e.Session] = queue[1:]
			f.queued -= e.Size()
			return e, f.due(e, now)
		}
		delete(f.held, finished.Session)
	}
	for f.fill() {
		e = f.batch[0]
		queue, isHeld := f.held[e.Session]
		if isHeld && f.queued > maxQueued {
			// No entry after this one is due before it.
			return nil, max(f.due(e, now), now+queueRetry)
		}
		f.batch = f.batch[1:]
		if !isHeld {
			if e.Session != "" {
				f.held[e.Session] = nil
			}
			return e, f.due(e, now)
		}
		f.held[e.Session] = append(queue, e)
		f.queued += e.Size()
	}
	return nil, never
}

// fill reports whether the log has another entry.
func (f *feed) fill() bool {
	for open := true; open && len(f.batch) == 0; {
		began := time.Now()
		f.batch, open = <-f.batches
		f.starved += time.Since(began)
	}
	return len(f.batch) > 0
}

func (f *feed) due(e *replay.Entry, now instant) instant {
	if f.stretch == 0 {
		return now
	}
	return instant(float64(e.At) * f.stretch)
}
