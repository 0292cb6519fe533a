package bench

import (
	"testing"

	"pgregory.net/rapid"
)

func TestSearchFindsTheLimitFromAnyGuess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Float64Range(10, 1e6).Draw(t, "limit")
		guess := limit * rapid.Float64Range(0.05, 200).Draw(t, "error of the guess")
		steps, confirmed := 0, 0.0
		got, err := searchRate(guess, func(rate float64, confirming bool) (bool, error) {
			if steps++; confirming {
				confirmed = rate
			}
			return rate <= limit, nil
		})
		if err != nil || got > limit || got*(1+searchPrecision) < limit || got != confirmed || steps > 20 {
			t.Fatalf("found %v in %d steps and confirmed %v, %v", got, steps, confirmed, err)
		}
	})
}

func TestSearchLowersARateThatFailsTheLongerStep(t *testing.T) {
	got, _ := searchRate(700, func(rate float64, confirming bool) (bool, error) {
		return rate <= 800 || !confirming && rate <= 1000, nil
	})
	if got > 800 || got < 650 {
		t.Errorf("found %v, want a little under 800", got)
	}
}

func TestSearchEndsWhenNoRateHolds(t *testing.T) {
	steps := 0
	got, err := searchRate(50_000, func(float64, bool) (bool, error) { steps++; return false, nil })
	if got != 0 || err != nil || steps > 12 {
		t.Errorf("found %v in %d steps, %v", got, steps, err)
	}
}
