package bench

import "math"

const (
	// searchPrecision is how close the search brings a rate that held and one that did not.
	searchPrecision = 0.04
	// searchRange bounds the search to this factor above and below its first guess.
	searchRange = 1024
	// confirmations bounds the longer steps. Each one that fails lowers the rate more than the last.
	confirmations = 5
)

// searchRate finds the highest rate at which try holds, starting from a guess.
// The answer has held in a confirming step; it is zero if no rate did.
func searchRate(guess float64, try func(rate float64, confirming bool) (bool, error)) (float64, error) {
	floor, ceiling := max(1, guess/searchRange), max(1, guess)*searchRange
	held, broke := 0.0, math.Inf(1)
	for rate := max(guess, floor); ; {
		ok, err := try(rate, false)
		if err != nil {
			return 0, err
		}
		if ok {
			held = rate
		} else {
			broke = rate
		}
		switch {
		case broke <= floor:
			return 0, nil
		case broke <= held*(1+searchPrecision) || held >= ceiling:
			return confirmRate(held, try)
		case held == 0:
			rate = max(broke/2, floor)
		case math.IsInf(broke, 1):
			rate = held * 1.25
		default:
			rate = math.Sqrt(held * broke)
		}
	}
}

func confirmRate(rate float64, try func(rate float64, confirming bool) (bool, error)) (float64, error) {
	for attempt := range confirmations {
		ok, err := try(rate, true)
		if err != nil {
			return 0, err
		}
		if ok {
			return rate, nil
		}
		rate *= 1 - searchPrecision*float64(int(1)<<attempt)
	}
	return 0, nil
}
