package report

import (
	"math"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// worstFindings names the worst row of each kind of trouble, the gravest kind first.
func (l comparisonLayout) worstFindings() []string {
	var worse, broken, suspected, unstarted, lacking string
	keepFirst := func(kept *string, finding string) {
		if *kept == "" {
			*kept = finding
		}
	}
	for _, r := range l.ranked {
		name, d := l.names.full(r.Key), r.Deciding()
		if r.LacksEvidence() {
			keepFirst(&lacking, "a slowdown of "+name+" is not ruled out")
		}
		switch {
		case r.State == compare.Failed:
			keepFirst(&broken, name+" failed in the head")
		case r.State == compare.Vanished:
			keepFirst(&broken, "the head lacks "+name)
		case r.State == compare.NotStarted:
			failedIn, _, _ := strings.Cut(r.Reason, ": ")
			keepFirst(&unstarted, name+" "+failedIn+", which did not start")
		case r.State != compare.Compared || d == nil:
		case d.Verdict == compare.Slower:
			keepFirst(&worse, l.figureName(r, *d)+" is "+changeWords(*d)+" in the head")
		case d.Fails:
			keepFirst(&broken, "the head lacks "+l.figureName(r, *d))
		case d.Suspect():
			keepFirst(&suspected, l.figureName(r, *d)+" may be "+changeWords(*d)+" in the head")
		}
	}
	if findings := known(worse, broken, suspected, unstarted); len(findings) > 0 {
		return findings
	}
	return known(lacking)
}

func (l comparisonLayout) figureName(r compare.Row, d compare.Delta) string {
	name := l.names.full(r.Key)
	if isDataset(r.Key) {
		name = r.Key.Path()
	}
	return "the " + d.Metric.Label() + when(d.Metric == results.Mean, " latency") + " of " + name
}

func changeWords(d compare.Delta) string {
	if d.Head.Centre < d.Base.Centre {
		return phrase.Percent(math.Abs(d.Change)) + " lower"
	}
	return joinKnown(" ", when(d.HasChange, phrase.Percent(d.Change)), "higher")
}

// sentence takes a phrase that begins with a name as it is, since a name keeps its case.
func sentence(phrase string) string {
	if rest, found := strings.CutPrefix(phrase, "the "); found {
		phrase = "The " + rest
	}
	return phrase + "."
}
