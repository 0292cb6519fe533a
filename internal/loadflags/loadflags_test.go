package loadflags

import (
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

func TestRates(t *testing.T) {
	for text, want := range map[string]results.Rate{"": {}, "0.5": {QPS: 0.5}, "2e3": {QPS: 2000}, "900..100": {QPS: 900, RampTo: 100}} {
		if got, err := ParseRate(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"0", "-1", "Inf", "NaN", "1e-9", "1,000", "5..", "0..5", "5..0", "1..2..3"} {
		if got, err := ParseRate(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "1.5": 1500 * time.Millisecond, "250ms": 250 * time.Millisecond, "1m30s": 90 * time.Second} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "NaN", "99999999999999", "5 minutes"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
