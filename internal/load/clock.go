package load

import (
	"math"
	"time"
)

// An instant is a time on a run's clock, which starts at zero.
type instant = time.Duration

const never = instant(math.MaxInt64)

// after returns the instant d after t, or never if that is beyond the clock.
func after(t instant, d time.Duration) instant {
	if d > never-t {
		return never
	}
	return t + d
}

// sleep waits for d, or until interrupt is ready.
func sleep(d time.Duration, interrupt <-chan struct{}) {
	if d <= 0 {
		return
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-interrupt:
	}
}

// A stopwatch adds up spans of time. Starting or stopping it twice does nothing.
type stopwatch struct {
	total   time.Duration
	since   instant
	running bool
}

func (s *stopwatch) start(now instant) {
	if !s.running {
		s.since, s.running = now, true
	}
}

func (s *stopwatch) stop(now instant) {
	if s.running {
		s.total, s.running = s.total+now-s.since, false
	}
}
