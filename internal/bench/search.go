package bench

import "math"

const (
	// searchPrecision is how close the search brings a rate that held and one that did not.
	searchPrecision = 0.04
	// searchRange bounds the search to this factor above and below its first guess.
	searchRange = 1024
	// searchRounds bounds how often the search takes up a rate that it had thought too high.
	searchRounds = 6
	// contradiction is how far above the answer a rate must have held to cast doubt on it.
	contradiction = 1.1
)

// A rateSearch looks for the highest rate that holds. A pause of the machine can fail any step, so a failure
// is believed only if it comes again after a lower rate has held in a longer, confirming step.
type rateSearch struct {
	try            func(rate float64, confirming bool) (bool, error)
	floor, ceiling float64
	// confirmed is the highest rate that held in a confirming step, and highest the highest that held in any.
	confirmed, highest float64
	failures           map[float64]failure
	// err ends the search: every later step fails without being run.
	err error
}

type failure struct{ confirming, believed bool }

// searchRate returns the highest rate that held in a confirming step, or zero.
// If the steps contradict each other to the end, upTo is the top of the range in which the limit lies.
func searchRate(guess float64, try func(rate float64, confirming bool) (bool, error)) (rate, upTo float64, err error) {
	s := rateSearch{try: try, floor: max(1, guess/searchRange), ceiling: max(1, guess) * searchRange, failures: map[float64]failure{}}
	held := max(guess, s.floor)
	for !s.holds(held, false) {
		if held == s.floor {
			return 0, 0, s.err
		}
		held = max(held/2, s.floor)
	}
	for range searchRounds {
		s.confirm(s.narrow(held))
		if s.confirmed == 0 {
			break
		}
		held = s.retryFailures()
		if held > s.confirmed || !s.closeToLimit(held) {
			continue
		}
		if s.highest <= contradiction*held {
			return held, 0, s.err
		}
		if !s.holds(s.highest, true) {
			break
		}
		held = s.highest
	}
	if broke := s.lowestFailureAbove(s.highest); s.highest <= contradiction*s.confirmed && !math.IsInf(broke, 1) {
		return s.confirmed, broke, s.err
	}
	return s.confirmed, s.highest, s.err
}

func (s *rateSearch) holds(rate float64, confirming bool) (held bool) {
	if s.err == nil {
		held, s.err = s.try(rate, confirming)
	}
	if !held {
		s.failures[rate] = failure{confirming: confirming}
		return false
	}
	delete(s.failures, rate)
	s.highest = max(s.highest, rate)
	if confirming {
		s.confirmed = max(s.confirmed, rate)
	}
	return true
}

func (s *rateSearch) lowestFailureAbove(rate float64) float64 {
	lowest := math.Inf(1)
	for failed := range s.failures {
		if failed > rate {
			lowest = min(lowest, failed)
		}
	}
	return lowest
}

func (s *rateSearch) closeToLimit(held float64) bool {
	// The margin takes in a rate that confirm lowered by one searchPrecision.
	return s.lowestFailureAbove(held)*(1-searchPrecision) <= held*(1+1e-9) || held >= s.ceiling
}

// narrow rises from a rate that held by at most a quarter at a time, until it is close to one that failed.
func (s *rateSearch) narrow(held float64) float64 {
	for !s.closeToLimit(held) {
		if rate := min(held*1.25, math.Sqrt(held*s.lowestFailureAbove(held))); s.holds(rate, false) {
			held = rate
		}
	}
	return held
}

// confirm lowers a rate, by more each time, until it holds in a longer step or has come down to one that did, or to the floor.
func (s *rateSearch) confirm(rate float64) {
	for drop := searchPrecision; rate > s.confirmed && !s.holds(rate, true) && rate > s.floor; drop = min(2*drop, 0.5) {
		rate = max(rate*(1-drop), s.floor)
	}
}

// retryFailures goes up through the failures above the confirmed rate until one fails again, and returns the last rate that held.
func (s *rateSearch) retryFailures() float64 {
	for held := s.confirmed; ; {
		rate := s.lowestFailureAbove(held)
		f, failed := s.failures[rate]
		if !failed || f.believed {
			return held
		}
		if !s.holds(rate, f.confirming) {
			s.failures[rate] = failure{believed: true}
			return held
		}
		held = rate
	}
}
