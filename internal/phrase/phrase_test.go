package phrase

import "testing"

func TestCounted(t *testing.T) {
	for n, want := range map[int]string{0: "0 queries", 1: "1 query", 999: "999 queries", 1000: "1,000 queries", 12_003_045: "12,003,045 queries"} {
		if got := Counted(n, "query"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := Counted(2, "row"); got != "2 rows" {
		t.Errorf("got %s, want 2 rows", got)
	}
}

func TestPercent(t *testing.T) {
	for fraction, want := range map[float64]string{
		0: "0%", -1e-17: "0%", 0.02: "2%", 0.0025: "0.25%", -0.12345: "-12.3%", 0.0527: "5.3%", 1.504: "150%", 1.23e-6: "0.00012%",
	} {
		if got := Percent(fraction); got != want {
			t.Errorf("%v is %s, want %s", fraction, got, want)
		}
	}
}
