package runners

import (
	"testing"
	"time"
)

func TestTheRoundedTimeOfAnEndedChildTakesNothingFromTheLiving(t *testing.T) {
	const ms = time.Millisecond
	type times = map[int]time.Duration
	before := treeTimes{living: times{1: 5 * ms, 2: 19 * ms}, ended: 100 * ms}
	for want, after := range map[time.Duration]treeTimes{
		3 * ms:  {living: times{1: 6 * ms, 3: 2 * ms}, ended: 110 * ms},
		32 * ms: {living: times{1: 6 * ms}, ended: 150 * ms},
	} {
		if got := after.since(before); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
