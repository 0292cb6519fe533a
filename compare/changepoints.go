package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// A level must hold for at least minLevelRuns runs. On a machine that often spikes it must hold
// longer, up to maxLevelRuns.
const minLevelRuns, maxLevelRuns = 3, 15

// A logSeries is the logarithms of a series, in which steps are sought.
type logSeries struct {
	// logs may have its spikes flattened, and raw never.
	logs, raw []float64
	// offset was added to the values before taking logarithms. It is zero unless a value is.
	offset float64
	// noise is a deviation that neither steps nor spikes inflate, and grain the size of the steps that values come in.
	noise, grain float64
	// jump is the mean distance from one point to the next, and usualJump the median of that over the metric's series.
	jump, usualJump float64
	// shortest is the least number of points in a level.
	shortest int
	// sums and squares are running totals, so that any stretch is summarised in constant time.
	sums, squares []float64
}

func newLogSeries(points []Point) logSeries {
	c := logSeries{logs: make([]float64, len(points))}
	if slices.ContainsFunc(points, func(p Point) bool { return p.Value == 0 }) {
		c.offset = 1e-300
		for _, p := range points {
			c.offset += p.Value / float64(len(points))
		}
	}
	for i, p := range points {
		c.logs[i] = math.Log(p.Value + c.offset)
	}
	c.raw = c.logs
	if len(points) < 2*minLevelRuns {
		return c
	}
	jumps := make([]float64, len(points)-1)
	for i := range jumps {
		jumps[i] = math.Abs(c.logs[i+1] - c.logs[i])
		c.jump += jumps[i] / float64(len(jumps))
	}
	const medianJump, leastNoise = 0.9539, 0.002 // the median size of the difference of two standard normal values
	typical := median(jumps)
	if jumps[0] == 0 { // without ties there is no grain, and no need to sort again
		c.grain = stepOf(c.logs)
	}
	c.noise = max(typical/medianJump, c.grain/2, leastNoise)
	return c
}

// spikes calls found for each point that lies far from the median of the window around it.
// A level that holds for more than half of the window is no spike.
func (c *logSeries) spikes(window int, deviations float64, found func(i int, centre float64)) {
	if len(c.logs) <= window {
		return
	}
	limit, scratch := deviations*c.noise, make([]float64, window)
	for i, v := range c.logs {
		start := min(max(i-window/2, 0), len(c.logs)-window)
		near := 0
		for _, other := range c.logs[start : start+window] {
			if math.Abs(other-v) <= limit {
				near++
			}
		}
		if 2*near > window { // then the median is near too
			continue
		}
		copy(scratch, c.logs[start:])
		if centre := median(scratch); math.Abs(v-centre) > limit {
			found(i, centre)
		}
	}
}

// shortestLevel returns how long a level must hold before it cannot be a cluster of spikes,
// given how often the series of one metric spike.
func shortestLevel(all []*logSeries, alpha float64) int {
	var points, up, down float64
	for _, c := range all {
		if len(c.logs) < 2*minLevelRuns {
			continue
		}
		points += float64(len(c.logs))
		c.spikes(2*minLevelRuns-1, 4.5, func(i int, centre float64) {
			if c.logs[i] > centre {
				up++
			} else {
				down++
			}
		})
	}
	length := minLevelRuns
	// This is the binomial chance that spikes are the majority of a window of 2*length-1 points.
	for up+down > 0 && length < maxLevelRuns && mathext.RegIncBeta(float64(length), float64(length), max(up, down)/points) > alpha {
		length++
	}
	return length
}

// usualJump returns how far the series of one metric move from run to run, second modes and all.
func usualJump(all []*logSeries) float64 {
	var jumps []float64
	for _, c := range all {
		if len(c.logs) >= 2*minLevelRuns {
			jumps = append(jumps, c.jump)
		}
	}
	if len(jumps) == 0 {
		return 0
	}
	return median(jumps)
}

// flattenSpikes pulls rare spikes in. Frequent ones are left: they are a second mode, and part of the noise.
func (c *logSeries) flattenSpikes() {
	const rare = 0.15
	flattened, count := slices.Clone(c.logs), 0
	c.spikes(2*c.shortest-1, 3.5, func(i int, centre float64) {
		flattened[i] = centre + math.Copysign(2*c.noise, c.logs[i]-centre)
		count++
	})
	if float64(count) <= max(1, rare*float64(len(c.logs))) {
		c.logs = flattened
	}
}

// A step lies between the levels of the points from..at-1 and at..to-1.
type step struct {
	from, at, to int
	// before is the first level's mean logarithm.
	before float64
	test   estimate
}

// steps proposes cuts generously, then drops the weakest until each one left is significant and large enough.
func (c *logSeries) steps(alpha, threshold float64) []step {
	if len(c.logs) < 2*c.shortest {
		return nil
	}
	c.flattenSpikes()
	c.accumulate()
	bounds := append(c.propose([]int{0}, 0, len(c.logs)), len(c.logs))
	for len(bounds) > 2 {
		for i := 1; i < len(bounds)-1; i++ {
			bounds[i], _ = c.bestCut(bounds[i-1], bounds[i+1])
		}
		steps := c.test(bounds)
		weakest, highest := -1, alpha
		for i, s := range steps {
			if p := c.stepP(s, alpha, threshold); p > highest {
				weakest, highest = i, p
			}
		}
		if weakest < 0 {
			return steps
		}
		bounds = slices.Delete(bounds, weakest+1, weakest+2)
	}
	return nil
}

// withGaps moves steps to where a wide gap parts all values before from all after, and adds one where a level has such a gap.
// The tests above miss or misplace such a step in a short series if one stretch is very noisy, as after a bad regression.
func (c *logSeries) withGaps(steps []step, threshold float64) []step {
	bounds := []int{0}
	for _, s := range steps {
		bounds = append(bounds, s.at)
	}
	bounds = append(bounds, len(c.raw))
	tested := slices.Clone(bounds)
	for i := range steps {
		if at := gapIn(c.raw[bounds[i]:bounds[i+2]], threshold); at > 0 {
			bounds[i+1] = bounds[i] + at
		}
	}
	for i := range len(steps) + 1 {
		if at := gapIn(c.raw[bounds[i]:bounds[i+1]], threshold); at > 0 {
			bounds = append(bounds, bounds[i]+at)
		}
	}
	if slices.Equal(bounds, tested) {
		return steps
	}
	slices.Sort(bounds)
	c.logs = c.raw
	c.accumulate()
	return c.test(bounds)
}

// gapIn returns the place from which on all logarithms lie well above or well below all earlier ones, or zero.
func gapIn(logs []float64, threshold float64) int {
	const shortest, leastGap = 5, 0.2
	if len(logs) < 2*shortest {
		return 0
	}
	lows, highs := slices.Clone(logs), slices.Clone(logs)
	for i := len(logs) - 2; i >= 0; i-- {
		lows[i] = min(lows[i], lows[i+1])
		highs[i] = max(highs[i], highs[i+1])
	}
	low, high := logs[0], logs[0]
	for at := 1; at <= len(logs)-shortest; at++ {
		if at >= shortest && max(lows[at]-high, low-highs[at]) > math.Log1p(max(leastGap, threshold)) {
			return at
		}
		low = min(low, logs[at])
		high = max(high, logs[at])
	}
	return 0
}

// stepP is the p-value of a step, or above 1 if it is too small to count. This far out in the tail a t-test
// is misled by skewed noise, so a step that does not tower over the noise must also pass a test on ranks.
// The other series count too: in a short one, a second mode can by chance fall together at one end.
func (c *logSeries) stepP(s step, alpha, threshold float64) float64 {
	// rankSlack gives back part of what is lost by rankP being a bound, and by neighbouring cuts being nearly the same test.
	const deviations, jumps, rankSlack = 6, 3, 5
	p := s.test.p()
	towers := math.Abs(s.test.difference) > max(deviations*math.Sqrt(s.test.variance), jumps*c.usualJump)
	switch {
	case math.Abs(math.Expm1(s.test.difference)) <= threshold:
		return 1 + p
	case p > alpha || towers:
		return p
	}
	return max(p, rankP(c.raw[s.from:s.at], c.raw[s.at:s.to])/rankSlack)
}

// accumulate counts from the first value, which keeps the rounding of the squares small.
func (c *logSeries) accumulate() {
	c.sums, c.squares = make([]float64, len(c.logs)+1), make([]float64, len(c.logs)+1)
	for i, v := range c.logs {
		c.sums[i+1], c.squares[i+1] = c.sums[i]+v-c.logs[0], c.squares[i]+square(v-c.logs[0])
	}
}

// propose appends, in order, the cuts within from..to. This is seeded binary segmentation: it tries
// overlapping windows of every scale, so that a regression which was soon reverted shows in a long series.
func (c *logSeries) propose(cuts []int, from, to int) []int {
	const deviations = 3.5
	best, bestGain := -1, square(deviations*c.noise)
	for width := to - from; width >= 2*c.shortest; width /= 2 {
		for start := from; start < to-width+width/2; start += width / 2 {
			start := min(start, to-width)
			if at, gain := c.bestCut(start, start+width); gain > bestGain {
				best, bestGain = at, gain
			}
		}
	}
	if best < 0 {
		return cuts
	}
	return c.propose(append(c.propose(cuts, from, best), best), best, to)
}

// bestCut returns the cut that lowers the stretch's sum of squares most, and by how much.
func (c *logSeries) bestCut(from, to int) (best int, gain float64) {
	n, total := float64(to-from), c.sums[to]-c.sums[from]
	best = from + c.shortest
	for at := best; at <= to-c.shortest; at++ {
		left := float64(at - from)
		if g := square((c.sums[at]-c.sums[from])*n-total*left) / (n * left * (n - left)); g > gain {
			best, gain = at, g
		}
	}
	return best, gain
}

// stretch returns the mean of the points from..to-1 and their sum of squares around it.
func (c *logSeries) stretch(from, to int) (mean, squares float64) {
	n, sum := float64(to-from), c.sums[to]-c.sums[from]
	return c.logs[0] + sum/n, max(c.squares[to]-c.squares[from]-sum*sum/n, 0)
}

// test estimates the step at each inner bound, with the larger of the noise next to it and that of the whole series.
func (c *logSeries) test(bounds []int) []step {
	var residual float64
	for i := range len(bounds) - 1 {
		_, squares := c.stretch(bounds[i], bounds[i+1])
		residual += squares
	}
	df := float64(len(c.logs) - (len(bounds) - 1))
	steps := make([]step, len(bounds)-2)
	for i := range steps {
		from, at, to := bounds[i], bounds[i+1], bounds[i+2]
		before, squaresBefore := c.stretch(from, at)
		after, squaresAfter := c.stretch(at, to)
		steps[i] = step{from, at, to, before, estimate{
			difference: after - before,
			variance:   max(residual/df, (squaresBefore+squaresAfter)/float64(to-from-2)),
			df:         df,
			scale:      1/float64(at-from) + 1/float64(to-at),
			step:       c.grain,
		}}
	}
	return steps
}
