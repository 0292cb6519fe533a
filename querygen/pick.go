package querygen

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// Unlimited is the limit of something that never runs out of values.
const Unlimited = math.MaxInt64

// A Pick is a way to choose among numbers, choices or rows.
type Pick string

// The ways to choose.
const (
	PickUniform  Pick = "uniform"
	PickZipf     Pick = "zipf"
	PickHotspot  Pick = "hotspot"
	PickSequence Pick = "sequence"
	PickUnique   Pick = "unique"
)

// Choices lists the valid values.
func (Pick) Choices() []string {
	return []string{string(PickUniform), string(PickZipf), string(PickHotspot), string(PickSequence), string(PickUnique)}
}

// A picker chooses one of n items for each index, and repeats itself after limit indexes.
type picker struct {
	at    func(index uint64) uint64
	limit int64
}

func (g *Generator) picker(pick Pick, key, n uint64) (picker, error) {
	if err := g.checkPickOptions(pick, n); err != nil {
		return picker{}, err
	}
	switch pick {
	case PickUniform:
		if g.Weights != nil {
			return weightedPicker(key, g.Weights)
		}
		return picker{limit: Unlimited, at: func(i uint64) uint64 {
			s := streamAt(key, i)
			return s.below(n)
		}}, nil
	case PickZipf:
		return g.scattered(n, zipfPicker(key, n, valueOr(g.Skew, defaultSkew))), nil
	case PickHotspot:
		return g.scattered(n, hotspotPicker(key, n, valueOr(g.Hot, defaultHot), valueOr(g.Traffic, defaultTraffic))), nil
	case PickSequence:
		return picker{limit: int64(n), at: func(i uint64) uint64 { return i % n }}, nil
	case PickUnique:
		order := NewPermutation(key, n)
		return picker{limit: int64(n), at: func(i uint64) uint64 { return order.At(i % n) }}, nil
	}
	return picker{}, fmt.Errorf("unknown pick %q: %s", pick, suggest.Hint(string(pick), pick.Choices()))
}

const (
	defaultSkew    = 0.99
	defaultHot     = 0.2
	defaultTraffic = 0.8
	maxSkew        = 10
)

func (g *Generator) checkPickOptions(pick Pick, n uint64) error {
	skew, hot, traffic := valueOr(g.Skew, 0), valueOr(g.Hot, 0), valueOr(g.Traffic, 0)
	switch {
	case skew != 0 && pick != PickZipf:
		return errors.New("skew goes only with zipf")
	case (hot != 0 || traffic != 0) && pick != PickHotspot:
		return errors.New("hot and traffic go only with hotspot")
	case g.Scatter && pick != PickZipf && pick != PickHotspot:
		return errors.New("scatter goes only with zipf and hotspot")
	case g.Weights != nil && pick != PickUniform:
		return fmt.Errorf("weights cannot be combined with pick: %s", pick)
	case g.Weights != nil && uint64(len(g.Weights)) != n:
		return fmt.Errorf("%d weights for %d choices", len(g.Weights), n)
	case !(skew >= 0 && skew <= maxSkew):
		return fmt.Errorf("skew is %v: use a number from 0 to %d", skew, maxSkew)
	case !(hot >= 0 && hot < 1 && traffic >= 0 && traffic <= 1):
		return errors.New("hot and traffic are fractions between 0 and 1, such as 0.2 and 0.8")
	}
	return nil
}

// scattered spreads the popular items over the range. The shuffle ignores the
// seed, so every query and the warm-up agree on which items are popular.
func (g *Generator) scattered(n uint64, p picker) picker {
	if !g.Scatter {
		return p
	}
	order := NewPermutation(golden, n)
	return picker{limit: p.limit, at: func(i uint64) uint64 { return order.At(p.at(i)) }}
}

func weightedPicker(key uint64, weights []float64) (picker, error) {
	ends := make([]float64, len(weights))
	total := 0.0
	for i, w := range weights {
		if total += w; !(w > 0) || math.IsInf(total, 0) {
			return picker{}, fmt.Errorf("weight %v: use a number above 0", w)
		}
		ends[i] = total
	}
	return picker{limit: Unlimited, at: func(i uint64) uint64 {
		s := streamAt(key, i)
		found, _ := slices.BinarySearch(ends, s.fraction()*total)
		return uint64(found)
	}}, nil
}

func hotspotPicker(key, n uint64, hot, traffic float64) picker {
	size := min(max(uint64(math.Round(hot*float64(n))), 1), n)
	return picker{limit: Unlimited, at: func(i uint64) uint64 {
		s := streamAt(key, i)
		if s.fraction() < traffic || size == n {
			return s.below(size)
		}
		return size + s.below(n-size)
	}}
}

// zipfPicker draws rank k with a probability proportional to k^-skew, by
// rejection-inversion (Hörmann and Derflinger, 1996). Unlike the standard
// library's it takes a skew of 1 and below, and keeps no state.
func zipfPicker(key, n uint64, skew float64) picker {
	// area is the integral of x^-skew, and point its inverse.
	area, point := math.Log, math.Exp
	if q := 1 - skew; q != 0 {
		area = func(x float64) float64 { return math.Expm1(q*math.Log(x)) / q }
		point = func(a float64) float64 { return math.Exp(math.Log1p(max(q*a, -1)) / q) }
	}
	first, last := area(1.5)-1, area(float64(n)+0.5)
	return picker{limit: Unlimited, at: func(i uint64) uint64 {
		for s := streamAt(key, i); ; {
			a := first + float64(s.fraction()*(last-first))
			x := point(a)
			rank := min(max(math.Round(x), 1), float64(n))
			if rank <= x || a >= area(rank+0.5)-math.Pow(rank, -skew) {
				return min(uint64(rank), n) - 1
			}
		}
	}}
}
