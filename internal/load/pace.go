package load

import (
	"math"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// A pace turns a number of arrivals into a time. Its rate changes evenly from one
// value to another over a span, and stays there. Rates are per second, the span in seconds.
type pace struct {
	from, to, span float64
}

// newPace spreads a ramp over the duration of the run or, without one, over the entries of its pool.
func newPace(rate results.Rate, duration time.Duration, entries int64) pace {
	p := pace{from: rate.QPS, to: rate.RampTo, span: duration.Seconds()}
	if rate.RampTo == 0 {
		return pace{from: rate.QPS, to: rate.QPS}
	}
	if duration == 0 {
		p.span = 2 * float64(entries) / (p.from + p.to)
	}
	return p
}

// arrivals returns how many arrivals are expected before t.
func (p pace) arrivals(t instant) float64 {
	s := t.Seconds()
	if s >= p.span {
		return p.inRamp() + p.to*(s-p.span)
	}
	return p.from*s + (p.to-p.from)*s*s/(2*p.span)
}

// time is the inverse of arrivals.
func (p pace) time(arrivals float64) instant {
	s := p.span + (arrivals-p.inRamp())/p.to
	if arrivals < p.inRamp() {
		// This form of the quadratic's root stays accurate when the ramp is nearly flat.
		s = 2 * arrivals / (p.from + math.Sqrt(max(0, p.from*p.from+2*arrivals*(p.to-p.from)/p.span)))
	}
	if s >= never.Seconds()-1 {
		return never
	}
	return instant(math.Round(s * float64(time.Second)))
}

func (p pace) inRamp() float64 { return (p.from + p.to) / 2 * p.span }
