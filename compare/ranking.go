package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// A Ranking holds vendors against the best of them.
type Ranking struct {
	Best int
	// Gaps are those of the other vendors, the smallest first.
	Gaps []Gap
}

// A Gap says how many times worse a vendor is than the best.
type Gap struct {
	Vendor int
	// Factor is at least 1. Low and High bound it, and are zero where a side has a single sample.
	Factor, Low, High float64
}

// Clear says that the interval leaves no doubt which is the better.
func (g Gap) Clear() bool { return g.Low > 1 }

// HasIntervals says that no vendor has a single sample.
func (r *Ranking) HasIntervals() bool {
	return !slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.High == 0 })
}

// Separates says that some vendor is clearly worse than the best, and so is every one that is further behind.
// Otherwise Leaders would hold a vendor for its noise alone.
func (r *Ranking) Separates() bool {
	first := slices.IndexFunc(r.Gaps, Gap.Clear)
	return first >= 0 && !slices.ContainsFunc(r.Gaps[first:], func(g Gap) bool { return !g.Clear() })
}

// Leaders returns the best vendor, and those that are not clearly worse.
func (r *Ranking) Leaders() []int {
	leaders := []int{r.Best}
	for _, gap := range r.Gaps {
		if !gap.Clear() {
			leaders = append(leaders, gap.Vendor)
		}
	}
	return leaders
}

// A Standing sums up the rows of one kind of work, as the geometric mean over those that all its vendors have a ratio in.
type Standing struct {
	// Kind is a plural such as "reads". It is empty for memory, which covers every kind.
	Kind string
	// Ranking is nil if no row is left.
	*Ranking
	// Rows counts those in the mean, of so many in All.
	Rows, All int
	// Wins has, for each vendor, the number of those rows in which it alone is the best.
	Wins []int
}

// MemoryMetric holds, in a VendorView, the memory that each server needs, whichever of its metrics says that.
const MemoryMetric = results.LiveRAM

// The kinds of work, in the order of the standings.
var kinds = []string{mixes, streams, withinMixes, "reads", "analytical queries", "writes", "updates"}

const (
	mixes       = "whole mixes"
	streams     = "streams"
	withinMixes = "queries within mixes"
)

// kind goes by the query's class where the run recorded that, and else by whether it writes.
func (r *VendorRow) kind() string {
	switch {
	case r.Key.Mode == results.Isolated || r.Key.Part != "":
	case r.Key.Mode == results.Scenario:
		return streams
	default:
		return mixes
	}
	byClass := map[string]string{"read": "reads", "analytical": "analytical queries", "write": "writes", "update": "updates"}
	writes := false
	for _, m := range r.done() {
		if checks := m.answers(); len(checks) > 0 && byClass[checks[0].Class] != "" {
			return byClass[checks[0].Class]
		}
		writes = writes || m.Writes
	}
	switch {
	case r.Key.Part != "":
		// Only the whole mix says whether it writes.
		return withinMixes
	case writes:
		return "writes"
	}
	return "reads"
}

func (v *VendorView) standings() (standings []Standing) {
	byKind := map[string][]*VendorRow{}
	var wholes []*VendorRow
	for i := range v.Rows {
		r := &v.Rows[i]
		if len(r.present()) == 0 {
			continue
		}
		if r.HasSpeed() {
			byKind[r.kind()] = append(byKind[r.kind()], r)
		}
		if !r.Key.IsPart() {
			wholes = append(wholes, r)
		}
	}
	for _, kind := range kinds {
		if rows := byKind[kind]; len(rows) > 0 {
			standings = append(standings, v.standing(kind, rows, (*VendorRow).SpeedMetric))
		}
	}
	if memory := v.standing("", wholes, func(*VendorRow) results.Metric { return MemoryMetric }); memory.Ranking != nil {
		standings = append(standings, memory)
	}
	return standings
}

// standing leaves out a row that one of the vendors lacks, since none may gain by not running what it is bad at.
func (v *VendorView) standing(kind string, rows []*VendorRow, metricOf func(*VendorRow) results.Metric) Standing {
	s := Standing{Kind: kind, All: len(rows), Wins: make([]int, len(v.Vendors))}
	var vendors []int
	for vendor := range v.Vendors {
		if slices.ContainsFunc(rows, func(r *VendorRow) bool { return r.Cells[vendor].Samples[metricOf(r)].Centre > 0 }) {
			vendors = append(vendors, vendor)
		}
	}
	var shared []*VendorRow
	for _, r := range rows {
		if alone := rank([]*VendorRow{r}, vendors, metricOf); alone != nil && r.NoRatio == nil {
			shared = append(shared, r)
			if len(alone.Leaders()) == 1 {
				s.Wins[alone.Best]++
			}
		}
	}
	s.Rows = len(shared)
	s.Ranking = rank(shared, vendors, metricOf)
	return s
}

// rank returns nil unless every two of the vendors have a ratio in every row.
func rank(rows []*VendorRow, vendors []int, metricOf func(*VendorRow) results.Metric) *Ranking {
	if len(rows) == 0 || len(vendors) < 2 {
		return nil
	}
	var best *Ranking
	for _, candidate := range vendors {
		ranking := &Ranking{Best: candidate}
		for _, other := range vendors {
			if other == candidate {
				continue
			}
			gap, known := meanGap(rows, candidate, other, metricOf)
			if !known {
				return nil
			}
			ranking.Gaps = append(ranking.Gaps, gap)
		}
		slices.SortStableFunc(ranking.Gaps, func(a, b Gap) int { return cmp.Compare(a.Factor, b.Factor) })
		if best == nil || ranking.Gaps[0].Factor > best.Gaps[0].Factor {
			best = ranking
		}
	}
	return best
}

// meanGap takes the geometric mean of the bounds too. The rows' errors may all point one way, as
// when the machine is slow for one vendor's turn, so more rows do not make the interval narrower.
func meanGap(rows []*VendorRow, best, other int, metricOf func(*VendorRow) results.Metric) (_ Gap, known bool) {
	var factor, low, high float64
	bounded := true
	for _, r := range rows {
		d := r.deltas[[2]int{min(best, other), max(best, other)}].Delta(metricOf(r))
		if d == nil || d.Verdict == NotJudged || d.Base.Centre <= 0 || d.Head.Centre <= 0 {
			return Gap{}, false
		}
		bounded = bounded && d.HasInterval && d.Low > -1
		change, from, to := math.Log(d.Head.Centre/d.Base.Centre), math.Log1p(d.Low), math.Log1p(d.High)
		if otherIsHead := other > best; otherIsHead == d.Metric.HigherIsBetter() {
			change, from, to = -change, -to, -from
		}
		factor += change
		low += from
		high += to
	}
	mean := func(sum float64) float64 { return math.Exp(sum / float64(len(rows))) }
	if !bounded {
		return Gap{Vendor: other, Factor: mean(factor)}, true
	}
	return Gap{Vendor: other, Factor: mean(factor), Low: mean(low), High: mean(high)}, true
}
