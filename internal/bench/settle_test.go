package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func recorded(t *testing.T, name string) (ticks []tick) {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	_, rows, _ := strings.Cut(string(content), "\n")
	for line := range strings.Lines(rows) {
		var k tick
		if _, err := fmt.Sscan(line, &k.seconds, &k.successes, &k.latencySum, &k.compilerSeconds); err != nil {
			t.Fatal(err)
		}
		ticks = append(ticks, k)
	}
	return ticks
}

// settledAt returns the number of ticks after which the server counts as settled, or zero.
func settledAt(c compiler, ticks []tick) int {
	watch := settling{compiler: c}
	for i, k := range ticks {
		if watch.add(k) {
			return i + 1
		}
	}
	return 0
}

func speedOf(ticks []tick) float64 {
	var sum tick
	for _, k := range ticks {
		sum = sum.plus(k)
	}
	return sum.speed()
}

func TestARealJVMSettlesNearItsFinalSpeed(t *testing.T) {
	const tenSeconds = 80
	for _, name := range []string{"neo4j-point-reads.txt", "neo4j-expansions.txt"} {
		ticks := recorded(t, name)
		final := speedOf(ticks[len(ticks)-2*tenSeconds:])
		for _, c := range []compiler{watchedCompiler, hiddenCompiler} {
			at := settledAt(c, ticks)
			if ratio := speedOf(ticks[at:min(at+tenSeconds, len(ticks))]) / final; at == 0 || ratio < 0.85 || ratio > 1.15 {
				t.Errorf("%s, compiler %d: settled after %d ticks at %.2f of the final speed", name, c, at, ratio)
			}
		}
	}
}

func TestSpeedAloneIsFooledByAJVM(t *testing.T) {
	ticks := recorded(t, "neo4j-expansions.txt")
	if alone, watched := settledAt(noCompiler, ticks), settledAt(watchedCompiler, ticks); alone == 0 || 2*alone > watched {
		t.Errorf("speed alone settled after %d ticks, and with the compiler after %d", alone, watched)
	}
}

func steadily(qps, noise float64, random *rand.Rand) []tick {
	ticks := make([]tick, 800)
	for i := range ticks {
		seconds := warmUpTick.Seconds()
		ticks[i] = tick{seconds: seconds, successes: int64(qps*seconds*(1+noise*random.NormFloat64()) + random.Float64()), latencySum: seconds}
	}
	return ticks
}

func TestASettledServerCostsTwoSecondsAtMost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []compiler{noCompiler, watchedCompiler, hiddenCompiler} {
		for _, qps := range []float64{20, 300, 50_000} {
			for range 100 {
				if at := settledAt(c, steadily(qps, 0.05, random)); at == 0 || float64(at)*warmUpTick.Seconds() > 2 {
					t.Fatalf("compiler %d at %v a second: settled after %d ticks", c, qps, at)
				}
			}
		}
	}
}

func TestAServerThatKeepsGettingFasterNeverSettles(t *testing.T) {
	ticks := make([]tick, 400)
	for i := range ticks {
		ticks[i] = tick{seconds: warmUpTick.Seconds(), successes: int64(100 * (i + 1)), latencySum: warmUpTick.Seconds()}
	}
	if at := settledAt(noCompiler, ticks); at != 0 {
		t.Errorf("settled after %d ticks", at)
	}
}
