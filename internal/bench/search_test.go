package bench

import (
	"testing"

	"pgregory.net/rapid"
)

// searchWith searches a server whose limit may depend on the number of the step and on its length.
func searchWith(guess float64, limit func(step int, confirming bool) float64) (rate, upTo float64, steps int) {
	rate, upTo, _ = searchRate(guess, func(rate float64, confirming bool) (bool, error) {
		steps++
		return rate <= limit(steps, confirming), nil
	})
	return rate, upTo, steps
}

func TestSearchFindsTheLimitFromAnyGuessDespiteAPause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Float64Range(100, 1e6).Draw(t, "limit")
		guess := limit * rapid.Float64Range(0.05, 200).Draw(t, "error of the guess")
		pause := rapid.IntRange(0, 20).Draw(t, "the step that a pause fails")
		got, upTo, steps := searchWith(guess, func(step int, _ bool) float64 {
			if step == pause {
				return 0
			}
			return limit
		})
		if got > limit || got < limit*(1-searchPrecision)*0.999 || upTo != 0 || steps > 35 {
			t.Fatalf("found %v up to %v in %d steps", got, upTo, steps)
		}
	})
}

func TestANoisySpellGivesTheLimitOrARangeThatReachesWhatHeld(t *testing.T) {
	const limit = 8000
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(4, 12).Draw(t, "start of the spell")
		length := rapid.IntRange(1, 40).Draw(t, "length")
		share := rapid.Float64Range(0.1, 0.9).Draw(t, "speed during the spell")
		got, upTo, steps := searchWith(0.7*limit, func(step int, _ bool) float64 {
			if step >= from && step < from+length {
				return share * limit
			}
			return limit
		})
		// 7,826 held in the fourth step, or 7,000 in the second.
		if got > limit || max(got*contradiction, upTo) < 7000 || upTo != 0 && upTo <= got || steps > 100 {
			t.Fatalf("found %v up to %v in %d steps", got, upTo, steps)
		}
	})
}

func TestSearchReturnsToARateThatHeldBeforeASpell(t *testing.T) {
	confirming := 0
	got, upTo, _ := searchWith(5600, func(_ int, long bool) float64 {
		if long {
			confirming++
		}
		if long && confirming <= 4 {
			return 4000
		}
		return 8000
	})
	if got < 7700 || upTo != 0 {
		t.Errorf("found %v up to %v", got, upTo)
	}
}

func TestARateThatHoldsOnlyBrieflyIsTheTopOfARange(t *testing.T) {
	got, upTo, _ := searchWith(700, func(_ int, confirming bool) float64 {
		if confirming {
			return 800
		}
		return 1000
	})
	if got > 800 || got < 760 || upTo < 960 || upTo > 1000 {
		t.Errorf("found %v up to %v", got, upTo)
	}
}

func TestSearchEndsWhenNoRateHolds(t *testing.T) {
	if got, upTo, steps := searchWith(50_000, func(int, bool) float64 { return 0 }); got != 0 || upTo != 0 || steps > 12 {
		t.Errorf("found %v up to %v in %d steps", got, upTo, steps)
	}
}

func TestSearchFindsALastingLimitFarBelowTheBriefOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lasting := rapid.SampledFrom([]float64{0, 300, 1000, 5000, 9000}).Draw(t, "lasting limit")
		got, _, steps := searchWith(rapid.Float64Range(1000, 20_000).Draw(t, "guess"), func(_ int, confirming bool) float64 {
			if confirming {
				return lasting
			}
			return 19_000
		})
		if got > lasting || got < 0.8*lasting || steps > 70 {
			t.Fatalf("found %v in %d steps", got, steps)
		}
	})
}
