package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/benchgraph/benchgraph/results"
)

// falseAlarms is the chance that is allowed for any wrong verdict of slower or faster among a family of figures.
const falseAlarms = 0.01

// An estimate is a difference of mean logarithms with its uncertainty.
type estimate struct {
	difference float64
	// variance is that of one sample, known with df degrees of freedom. Times scale, it is that of the difference.
	variance, df, scale float64
	// step is the size of the steps that the values come in, or zero.
	step float64
	// drift is how much of the difference may be the machine's. No number of samples lessens it.
	drift float64
}

// standardError takes the samples to have varied at least as if one had been 2% off,
// because a few equal values do not prove that there is no noise.
func (e estimate) standardError() float64 {
	const leastWobble = 0.02
	return math.Sqrt(max(e.variance, leastWobble*leastWobble/e.df) * e.scale)
}

// stepError is the standard error if each sample fell on one of two steps by the toss of a coin.
func (e estimate) stepError() float64 { return e.step / 2 * math.Sqrt(e.scale) }

// p is the two-sided p-value of the difference.
func (e estimate) p() float64 {
	size := max(0, math.Abs(e.difference)-e.drift)
	p := studentTail(size/e.standardError(), e.df)
	if e.step > 0 {
		p = max(p, math.Erfc(size/e.stepError()/math.Sqrt2))
	}
	return p
}

// halfWidth is half of the interval that misses the true difference with chance alpha.
func (e estimate) halfWidth(alpha float64) float64 {
	return e.drift + max(studentQuantile(alpha, e.df)*e.standardError(), normalQuantile(alpha)*e.stepError())
}

// runsFor returns the samples a side that bring halfWidth(alpha) down to width, by Guenther's approximation.
func (e estimate) runsFor(alpha, width float64) float64 {
	width -= e.drift
	if width <= 0 {
		return math.Inf(1)
	}
	z, deviation := normalQuantile(alpha), max(e.standardError(), e.stepError())/math.Sqrt(e.scale)
	return math.Ceil(2*square(z*deviation/width) + z*z/4)
}

// normalQuantile returns the z that a standard normal value exceeds in size with chance alpha.
func normalQuantile(alpha float64) float64 { return -mathext.NormalQuantile(alpha / 2) }

// studentTail is the chance that Student's t exceeds t in size.
func studentTail(t, df float64) float64 { return mathext.RegIncBeta(df/2, 0.5, df/(df+t*t)) }

// studentQuantile inverts studentTail by Newton's method, since gonum's inverse bisects and would take a third
// of a comparison's time. The tail is convex, so the steps rise steadily from a start that is too low.
func studentQuantile(alpha, df float64) float64 {
	z, peak := normalQuantile(alpha), 2*math.Exp(-mathext.Lbeta(df/2, 0.5))/math.Sqrt(df)
	t := z + (z*z*z+z)/(4*df) // Fisher's expansion to its first term
	for {
		step := (studentTail(t, df) - alpha) / (peak * math.Pow(1+t*t/df, -(df+1)/2))
		if t += step; !(step > 1e-6*t) { // the error that is left is the square of this
			return t
		}
	}
}

// unpaired estimates the difference between two independent samples, each of two values or more.
// It takes the more cautious of Student's and Welch's variance, and Welch's degrees of freedom.
func unpaired(base, head []float64) estimate {
	nb, nh := float64(len(base)), float64(len(head))
	meanB, varB := meanAndVariance(base)
	meanH, varH := meanAndVariance(head)
	e := estimate{difference: meanH - meanB, df: nb + nh - 2, scale: 1/nb + 1/nh}
	e.variance = max(((nb-1)*varB+(nh-1)*varH)/e.df, (varB/nb+varH/nh)/e.scale)
	if e.variance > 0 {
		e.df = satterthwaite(varB/nb, nb-1, varH/nh, nh-1)
	}
	return e
}

// paired estimates the difference from samples that were taken in pairs, which cancels drift.
func paired(base, head []float64) estimate {
	differences := make([]float64, len(base))
	for i := range base {
		differences[i] = head[i] - base[i]
	}
	mean, variance := meanAndVariance(differences)
	n := float64(len(base))
	return estimate{difference: mean, variance: variance / 2, df: n - 1, scale: 2 / n}
}

// satterthwaite returns the degrees of freedom of the sum of two variances.
func satterthwaite(a, dfA, b, dfB float64) float64 {
	return square(a+b) / (a*a/dfA + b*b/dfB)
}

// moderate steadies the variances of one metric with those of the other measurements, after Smyth's
// empirical Bayes t-test. The more alike the measurements are in noise, the more degrees of freedom each
// borrows. No variance is lowered, so that a noisy query in a quiet suite keeps its own wide interval.
func moderate(estimates []*estimate) {
	const fewest, mostBorrowed = 4, 2.0
	if len(estimates) < fewest {
		return
	}
	n := float64(len(estimates))
	logs := make([]float64, len(estimates))
	var byChance float64
	for i, e := range estimates {
		half := e.df / 2
		logs[i] = math.Log(square(e.standardError())/e.scale) - mathext.Digamma(half) + math.Log(half)
		byChance += mathext.Zeta(2, half) / n // the trigamma function
	}
	centre, spread := meanAndVariance(logs)
	// The spread is raised by its standard error, so that a small suite borrows little.
	unlikeness := max(spread*(1+math.Sqrt(2/(n-1)))-byChance, 1e-9)
	for _, e := range estimates {
		borrowed := min(2/unlikeness, mostBorrowed*e.df)
		e.variance = max(e.variance, (borrowed*math.Exp(centre)+e.df*e.variance)/(borrowed+e.df))
		e.df += borrowed
	}
}

// holm corrects p-values for their number, keeping the chance of any false alarm.
func holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected := make([]float64, len(p))
	var highest float64
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(p)-rank)))
		corrected[i] = highest
	}
	return corrected
}

// stepOf returns the size of the steps in logarithms that are mostly ties, as RAM often is, and otherwise zero.
func stepOf(logs []float64) float64 {
	const largest = 0.1 // a wider gap is taken for a change, not for a step
	distinct := slices.Compact(inAscendingOrder(logs))
	if len(distinct) < 2 || 2*len(distinct) > len(logs)+1 {
		return 0
	}
	step := largest
	for i := 1; i < len(distinct); i++ {
		step = min(step, distinct[i]-distinct[i-1])
	}
	return step
}

// pullInOutliers gives at most one value in ten, if it lies far from the rest, the nearest other value.
// Pulling in more would make noise with two modes look like a change. It returns how many it moved.
func pullInOutliers(logs []float64) int {
	const deviations, leastDistance = 5, 0.05
	most := len(logs) / 10
	if most == 0 {
		return 0
	}
	sorted := inAscendingOrder(logs)
	centre := sorted[len(sorted)/2]
	rest, kept := sorted, sorted
	// Running sums of the distances from the centre keep this linear.
	var sum, squares float64
	for _, v := range sorted {
		sum += v - centre
		squares += square(v - centre)
	}
	for range most { // on to the end, since one outlier hides behind another
		farthest := rest[0]
		if last := rest[len(rest)-1]; last-centre > centre-farthest {
			farthest, rest = last, rest[:len(rest)-1]
		} else {
			rest = rest[1:]
		}
		sum -= farthest - centre
		squares -= square(farthest - centre)
		n := float64(len(rest))
		if variance := max(squares-sum*sum/n, 0) / (n - 1); math.Abs(farthest-centre) > max(deviations*math.Sqrt(variance), leastDistance) {
			kept = rest
		}
	}
	for i, v := range logs {
		logs[i] = min(max(v, kept[0]), kept[len(kept)-1])
	}
	return len(logs) - len(kept)
}

// rankP bounds the two-sided p-value of the Mann-Whitney test, which holds for noise of any shape.
// It is Chernoff's bound on the exact distribution, since the normal approximation is useless this far out.
func rankP(a, b []float64) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	sorted := inAscendingOrder(b)
	var u float64
	for _, v := range a {
		below, _ := slices.BinarySearch(sorted, v)
		upTo, _ := slices.BinarySearch(sorted, math.Nextafter(v, math.Inf(1)))
		u += float64(below+upTo) / 2
	}
	m, n := float64(len(a)), float64(len(b))
	u = min(u, m*n-u)
	best := 0.0
	for theta := 8.0; theta*m*n > 1; theta /= 1.25 {
		bound := theta * u // plus the logarithm of the moment generating function
		for i := 1.0; i <= m; i++ {
			bound += math.Log(math.Expm1(-theta*(n+i)) / math.Expm1(-theta*i) * i / (n + i))
		}
		if bound > best && best < 0 {
			break
		}
		best = min(best, bound)
	}
	return min(1, 2*math.Exp(best))
}

func meanAndVariance(values []float64) (mean, variance float64) {
	spread := results.NewSpread(values)
	return spread.Mean, square(spread.Deviation)
}

// inAscendingOrder allocates once, where slices.Sorted grows its result.
func inAscendingOrder(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Sort(values)
	return values
}

// median reorders values.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func square(x float64) float64 { return x * x }
