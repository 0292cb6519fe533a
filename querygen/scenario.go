package querygen

import (
	"cmp"
	"math"
	"slices"
)

// A Stride is every Step-th set of a query's parameter values, from set First on. The streams of a scenario
// that share a query each have their own, so that no two send the same entry. The zero Stride is all of them.
type Stride struct {
	First int64 `json:"first"`
	Step  int64 `json:"step"`
}

// at returns the set of values for an occurrence of the query.
func (s Stride) at(occurrence int64) int64 { return s.First + occurrence*max(s.Step, 1) }

// within returns how many of the first n sets are the stride's.
func (s Stride) within(n int64) int64 {
	switch {
	case n == Unlimited:
		return n
	case n <= s.First:
		return 0
	}
	return (n-s.First-1)/max(s.Step, 1) + 1
}

// Stream returns the pool of one stream of a scenario, and whether s has any query for it.
func (s Spec) Stream(name string) (Spec, bool) {
	i := slices.IndexFunc(s.Parts, func(p Part) bool { return p.Stream == name })
	if i < 0 {
		return Spec{}, false
	}
	queries := s.Parts[i].Queries
	s.Parts = []Part{{Percent: 100, Queries: queries}}
	s.Count = passLength(queries)
	return s, true
}

// streamFingerprints is empty unless s is a scenario.
func (s Spec) streamFingerprints() (all []any) {
	for _, part := range s.Parts {
		if part.Stream != "" {
			pool, _ := s.Stream(part.Stream)
			all = append(all, part.Stream, pool.Fingerprint())
		}
	}
	return all
}

// passLength is a short count that gives each query its share to a thousandth. A pool runs whole
// passes before its values run out, so a long one would waste those that cannot repeat.
func passLength(queries []Query) int64 {
	// A shorter pass would space a rare query more evenly than chance does.
	const shortest, tolerance = 100, 0.001
	if len(queries) < 2 {
		return 1
	}
	var weights []float64
	var sum float64
	for _, q := range queries {
		weights = append(weights, cmp.Or(q.Weight, 1))
		sum += cmp.Or(q.Weight, 1)
	}
	rarest := slices.Min(weights)
	if !(rarest > 0 && sum/rarest < math.MaxInt32) {
		return 0
	}
	// Once the rarest query occurs 1/tolerance times, every share is close enough.
	for times := 1.0; ; times++ {
		length := math.Round(times * sum / rarest)
		isOff := func(weight float64) bool {
			exact := length * weight / sum
			return math.Abs(math.Round(exact)-exact) > tolerance*exact
		}
		if length >= shortest && !slices.ContainsFunc(weights, isOff) {
			return int64(length)
		}
	}
}
