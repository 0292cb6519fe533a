package load

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// A source hands out each entry of a run once, in order, with the time at which it is due.
// A free worker takes the next entry and waits for that time, so the workers serve one queue.
type source struct {
	first, step int64
	// count is the number of entries that may be handed out.
	count int64
	// No entry is due at or after end, and none is sent at or after cutoff.
	end, cutoff instant
	taken       atomic.Int64
	closed      atomic.Bool
	// thinks says that workers pause between entries, so that the last reply may come well before the end.
	thinks bool
	// schedule is nil in a closed loop.
	schedule *schedule
}

type schedule struct {
	sync.Mutex
	pace pace
	// entries is the number that all shards may take together.
	entries int64
	// position is the next entry's place among the arrivals of all shards.
	position float64
	// random is nil for even spacing.
	random *rand.Rand
}

// ErrPoolExhausted says that a run was refused because its pool has too few fresh entries left.
var ErrPoolExhausted = errors.New("the pool has too few parameter values left that do not repeat")

// entries returns how many entries all the shards of a run may take together.
func entries(pool Pool, o Options) (int64, error) {
	left := math.MaxInt64 - o.First
	if limited, ok := pool.(LimitedPool); ok {
		left = max(0, limited.Limit()-o.First)
	}
	switch {
	case pool.Len() == 0:
		return 0, nil
	case left == 0 || o.Duration == 0 && left < pool.Len():
		return 0, fault.Input("%w: %d after the %d that were used", ErrPoolExhausted, left, o.First)
	case o.Duration > 0:
		return left, nil
	}
	return pool.Len(), nil
}

func newSource(entries int64, o Options) *source {
	s := &source{count: share(o.Shard, entries), end: never, cutoff: never, thinks: o.Think > 0}
	s.first, s.step = stride(o.Shard)
	if o.Duration > 0 && entries > 0 {
		s.end, s.cutoff = o.Duration, o.Duration
	}
	if o.Rate.QPS == 0 {
		return s
	}
	// Entries that are due just before the end, and only a little late, are still sent.
	s.cutoff = after(s.end, min(max(o.Duration/10, lateAfter), time.Second))
	s.schedule = &schedule{pace: newPace(o.Rate, o.Duration, entries), entries: entries, position: float64(s.first)}
	if o.Rate.Poisson {
		s.schedule.random = rand.New(rand.NewPCG(o.Seed, uint64(s.first)))
		s.schedule.position = s.gap()
	}
	return s
}

// take returns the next entry, counted from Options.First, unless the run has no more.
func (s *source) take(now instant) (index int64, due instant, ok bool) {
	if !s.open(now) {
		return 0, 0, false
	}
	if s.schedule == nil {
		n := s.taken.Add(1) - 1
		return s.first + n*s.step, now, n < s.count
	}
	s.schedule.Lock()
	defer s.schedule.Unlock()
	if due = s.schedule.pace.time(s.schedule.position); due >= s.end {
		return 0, 0, false
	}
	s.schedule.position += s.gap()
	n := s.taken.Add(1) - 1
	return s.first + n*s.step, due, n < s.count
}

// open reports whether a new entry may be sent.
func (s *source) open(now instant) bool { return now < s.cutoff && !s.closed.Load() }

func (s *source) gap() float64 {
	if s.schedule.random == nil {
		return float64(s.step)
	}
	return float64(s.step) * s.schedule.random.ExpFloat64()
}

// scheduleEnd returns how long the schedule lasts, once the workers are done. Each entry has its share of
// the time, the last one too: ten entries at ten a second last a second, though the last starts at 0.9.
func (s *source) scheduleEnd() instant {
	switch {
	case s.thinks && s.end != never && !s.exhausted():
		return s.end
	case s.schedule == nil:
		return 0
	case !s.exhausted():
		return s.end
	case s.schedule.random != nil:
		// A random gap comes before each entry, so none is owed after the last.
		return 0
	}
	return min(s.end, s.schedule.pace.time(float64(s.schedule.entries)))
}

// exhausted reports whether a worker found no entry left.
func (s *source) exhausted() bool { return s.taken.Load() > s.count }

// untaken returns how many entries were due before t and never handed out.
// For Poisson arrivals it is the expected number.
func (s *source) untaken(t instant) int64 {
	t = min(t, s.end)
	if s.schedule.pace.time(s.schedule.position) >= t {
		return 0
	}
	const slack = 1e-6 // for rounding errors
	behind := math.Ceil((s.schedule.pace.arrivals(t)-s.schedule.position)/float64(s.step) - slack)
	return max(0, min(int64(behind), s.count-s.taken.Load()))
}
