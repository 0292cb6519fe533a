package load

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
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
	// schedule is nil in a closed loop.
	schedule *schedule
}

type schedule struct {
	sync.Mutex
	pace pace
	// position is the next entry's place among the arrivals of all shards.
	position float64
	// random is nil for even spacing.
	random *rand.Rand
}

func newSource(pool Pool, o Options) *source {
	s := &source{count: share(o.Shard, pool.Len()), end: never, cutoff: never}
	s.first, s.step = stride(o.Shard)
	if o.Duration > 0 && pool.Len() > 0 {
		s.count, s.end, s.cutoff = share(o.Shard, math.MaxInt64), o.Duration, o.Duration
		if limited, ok := pool.(LimitedPool); ok {
			s.count = share(o.Shard, limited.Limit())
		}
	}
	if o.Rate.QPS == 0 {
		return s
	}
	// Entries that are due just before the end, and only a little late, are still sent.
	s.cutoff = after(s.end, min(max(o.Duration/10, lateAfter), time.Second))
	s.schedule = &schedule{pace: newPace(o.Rate, o.Duration, pool.Len()), position: float64(s.first)}
	if o.Rate.Poisson {
		s.schedule.random = rand.New(rand.NewPCG(o.Seed, uint64(s.first)))
		s.schedule.position = s.gap()
	}
	return s
}

// take returns the next entry, unless the run has no more.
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
