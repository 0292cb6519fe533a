package compare

import (
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A PlanChange is a query that the head plans otherwise than the base.
type PlanChange struct {
	Base, Head results.Plan
	// Summary is a phrase such as "ScanAllByLabelProperties became ScanAll and Filter".
	Summary string
}

// planChanges holds the latest plans of the sides against each other. Those of two vendors have nothing in common.
func (p pair) planChanges() (changes []PlanChange) {
	if _, _, mixed := firstUnlike(p.done(), origin.vendor); mixed {
		return nil
	}
	base, head := p.base.latest(), p.head.latest()
	for _, after := range head.Plans {
		before := base.PlanOf(after.Query)
		if before == nil || head.Part != "" && head.Part != after.Query {
			continue
		}
		if summary := summarisePlanChange(before.Operators, after.Operators); summary != "" {
			changes = append(changes, PlanChange{Base: *before, Head: after, Summary: summary})
		}
	}
	return changes
}

func (it *item) latest() origin { return it.done[len(it.done)-1] }

// summarisePlanChange names the operators that went and came or, if there are none, those that work on something else.
func summarisePlanChange(base, head []results.Operator) string {
	name := func(o results.Operator) string { return o.Name }
	whole := func(o results.Operator) string { return strings.TrimSpace(o.Name + " " + o.Detail) }
	for _, describe := range []func(results.Operator) string{name, whole} {
		switch went, came := onlyIn(base, head, describe), onlyIn(head, base, describe); {
		case len(went) > 0 && len(came) > 0:
			return listOf(went) + " became " + listOf(came)
		case len(went) > 0:
			return listOf(went) + " went"
		case len(came) > 0:
			return listOf(came) + " came"
		}
	}
	if !slices.EqualFunc(base, head, func(a, b results.Operator) bool { return whole(a) == whole(b) && a.Depth == b.Depth }) {
		return "its operators changed their order"
	}
	return ""
}

// onlyIn returns the operators that one plan has more often than the other, in the order in which they run.
func onlyIn(plan, other []results.Operator, describe func(results.Operator) string) (extra []string) {
	left := map[string]int{}
	for _, o := range other {
		left[describe(o)]++
	}
	for _, o := range slices.Backward(plan) {
		text := describe(o)
		left[text]--
		if left[text] < 0 && !slices.Contains(extra, text) {
			extra = append(extra, text)
		}
	}
	return extra
}

func listOf(items []string) string {
	const most = 4
	if len(items) > most {
		items = append(items[:most-1:most-1], "others")
	}
	return phrase.Listed(items)
}
