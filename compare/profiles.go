package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// A ProfileChange holds the profiles of both sides against each other. A function's time is its share of a profile times
// the CPU for each query in the samples, so that neither the profiler nor a slow spell during the profile counts.
type ProfileChange struct {
	Base, Head *results.Profile
	// BaseCPU and HeadCPU are the seconds of a whole query.
	BaseCPU, HeadCPU float64
	// Functions has those whose own share changed by more than chance and by a fiftieth of a query, and Libraries has all. The largest change is first.
	Functions, Libraries []TimeChange
}

// A TimeChange is the processor time, in seconds, that each query spends in a function or library.
type TimeChange struct {
	Name       string
	Base, Head float64
	// score is the change in its share, in standard errors.
	score float64
}

// Rise is negative for a fall.
func (t TimeChange) Rise() float64 { return t.Head - t.Base }

// beyondChance is a score that one of a thousand functions reaches by chance in one comparison of 16.
const beyondChance = 4

func (it *item) profile() *results.Profile {
	for _, m := range slices.Backward(it.done) {
		if m.Profile.Samples() > 0 {
			return m.Profile
		}
	}
	return nil
}

func (p pair) profileChange(cpu *Delta) *ProfileChange {
	c := &ProfileChange{Base: p.base.profile(), Head: p.head.profile()}
	if c.Base == nil || c.Head == nil || cpu == nil || !cpu.HasChange {
		return nil
	}
	c.BaseCPU, c.HeadCPU = cpu.Base.Centre, cpu.Head.Centre
	c.Libraries = c.times(func(s results.Stack) []string { return []string{s.Leaf().Library} })
	c.Functions = slices.DeleteFunc(c.ownTimes(), func(t TimeChange) bool {
		// A function whose share fell only because another's rose takes as long as before.
		return math.Abs(t.score) < beyondChance || t.score*t.Rise() <= 0 || math.Abs(t.Rise()) < max(t.Base/10, t.Head/10, c.BaseCPU/50)
	})
	return c
}

func (c *ProfileChange) ownTimes() []TimeChange {
	return c.times(func(s results.Stack) []string { return []string{s.Leaf().Name()} })
}

// times charges each stack to the names that are given for it.
func (c *ProfileChange) times(namesOf func(results.Stack) []string) (changes []TimeChange) {
	samples := map[string][2]float64{}
	for side, p := range []*results.Profile{c.Base, c.Head} {
		for _, s := range p.Stacks {
			for _, name := range namesOf(s) {
				counts := samples[name]
				counts[side] += float64(s.Samples)
				samples[name] = counts
			}
		}
	}
	base, head := float64(c.Base.Samples()), float64(c.Head.Samples())
	for name, counts := range samples {
		t := TimeChange{Name: name, Base: c.BaseCPU * counts[0] / base, Head: c.HeadCPU * counts[1] / head}
		if share := (counts[0] + counts[1]) / (base + head); share < 1 {
			t.score = (counts[1]/head - counts[0]/base) / math.Sqrt(share*(1-share)*(1/base+1/head))
		}
		changes = append(changes, t)
	}
	slices.SortFunc(changes, func(a, b TimeChange) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Rise()), math.Abs(a.Rise())), cmp.Compare(a.Name, b.Name))
	})
	return changes
}

// culprit is the function, with those that it calls, whose share rose most clearly, if that is a good part of the whole rise.
// Its callers rose as much, so of those that are nearly as clear it is the one that spent the time itself.
func (c *ProfileChange) culprit() (found TimeChange, ok bool) {
	suspects := slices.DeleteFunc(c.times(functionsOf), func(t TimeChange) bool {
		return t.score < beyondChance || t.Rise() < (c.HeadCPU-c.BaseCPU)/3
	})
	if len(suspects) == 0 {
		return found, false
	}
	byScore := func(a, b TimeChange) int { return cmp.Compare(a.score, b.score) }
	clearest := slices.MaxFunc(suspects, byScore).score
	suspects = slices.DeleteFunc(suspects, func(t TimeChange) bool { return t.score < 0.9*clearest })
	own := map[string]float64{}
	for _, t := range c.ownTimes() {
		own[t.Name] = t.Rise()
	}
	return slices.MaxFunc(suspects, func(a, b TimeChange) int { return cmp.Or(cmp.Compare(own[a.Name], own[b.Name]), byScore(a, b)) }), true
}

// functionsOf names each function of a stack once, however deep it recurses.
func functionsOf(s results.Stack) (names []string) {
	for _, f := range s.Frames {
		if f.Function != "" {
			names = append(names, f.Function)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
