package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// verdict names who is the fastest at each kind of work. It names nobody where the intervals leave a doubt.
func (l vendorLayout) verdict() verdict {
	speeds := filtered(l.Standings, func(s compare.Standing) bool { return s.Kind != "" && s.Ranking != nil })
	if len(speeds) == 0 {
		return verdict{tone: warning, headline: "No measurement has a ratio between two servers", detail: l.reservations()}
	}
	v := verdict{tone: muted, detail: joinKnown(" ", l.reservations(), "Each ratio is a geometric mean over the queries that all these servers ran, "+
		"with its "+intervalTitle(l.Confidence)+" in brackets.")}
	if slices.ContainsFunc(l.Conditions, func(c compare.Condition) bool { return c.Understates }) || l.failures() != "" {
		v.tone = warning
	}
	proven := filtered(speeds, func(s compare.Standing) bool { return s.Separates() })
	alone := filtered(proven, func(s compare.Standing) bool { return len(s.Leaders()) == 1 })
	switch {
	case len(alone) > 0:
		v.headline = l.fastestAt(alone, l.leaders) + when(len(alone) < len(speeds), "; the rest is undecided")
	case len(proven) > 0:
		v.headline = l.fastestAt(proven, l.leaders)
	case slices.ContainsFunc(speeds, func(s compare.Standing) bool { return s.HasIntervals() }):
		v.headline = "Undecided: no server is clearly the fastest"
	default:
		v.tone, v.headline = warning, "Undecided, but in a single repetition "+l.fastestAt(speeds, func(r *compare.Ranking) string { return l.Names[r.Best] })
	}
	return v
}

// fastestAt gives the size of the lead too, if there is only one to give.
func (l vendorLayout) fastestAt(standings []compare.Standing, who func(*compare.Ranking) string) string {
	if s := standings[0]; len(standings) == 1 && len(s.Gaps) == 1 {
		return fmt.Sprintf("%s is %s as fast as %s at %s", l.Names[s.Best], times(s.Gaps[0].Factor), l.Names[s.Gaps[0].Vendor], s.Kind)
	}
	var claims []string
	for i, won := range groupBy(standings, func(s compare.Standing) string { return who(s.Ranking) }) {
		kinds := mapped(won, func(s compare.Standing) string { return s.Kind })
		claims = append(claims, who(won[0].Ranking)+when(i == 0, " is the fastest")+" at "+phrase.Listed(kinds))
	}
	return strings.Join(claims, "; ")
}

// leaders names those that may be the best, in the user's order.
func (l vendorLayout) leaders(r *compare.Ranking) string {
	names := pick(l.Names, slices.Sorted(slices.Values(r.Leaders())))
	return joinKnown(" or ", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
}

// reservations says at the top what a reader must know before trusting the rest.
func (l vendorLayout) reservations() string {
	withheld := len(filtered(l.Rows, func(r compare.VendorRow) bool { return r.NoRatio != nil }))
	named := func(equality compare.Equality) string {
		found := filtered(l.Conditions, func(c compare.Condition) bool { return c.Equality == equality && !c.Understates })
		names := mapped(found, func(c compare.Condition) string { return strings.ToLower(c.Name[:1]) + c.Name[1:] })
		return ifAny(len(names), strings.ToUpper(string(equality[:1]))+string(equality[1:])+": "+some(names)+".")
	}
	understated := mapped(filtered(l.Conditions, func(c compare.Condition) bool { return c.Understates }), func(c compare.Condition) string { return c.Detail + "." })
	return joinKnown(" ", l.failures(), strings.Join(understated, " "), ifAny(withheld, fmt.Sprintf("No ratio for %s of %s.", phrase.Grouped(withheld), phrase.Counted(len(l.Rows), "row"))),
		named(compare.NotEqual), named(compare.NotKnown))
}

// failures names the servers that a ranking may lack, because they failed.
func (l vendorLayout) failures() string {
	var sentences []string
	for vendor, name := range l.Names {
		failed := filtered(l.Rows, func(r compare.VendorRow) bool {
			return strings.HasPrefix(r.Cells[vendor].Absent, string(results.Failed))
		})
		sentences = append(sentences, ifAny(len(failed), name+" failed in "+phrase.Counted(len(failed), "measurement")+"."))
	}
	return joinKnown(" ", sentences...)
}

func (l vendorLayout) standingNote(s compare.Standing) note {
	subject, best, worse, noun := "Memory", "needs the least", "%s as much", "measurement"
	verbs := map[bool]string{true: "needs", false: "may need"}
	if s.Kind != "" {
		verbs = map[bool]string{true: "is", false: "may be"}
		subject, best, worse = capitalised(s.Kind), "is the fastest", "%s slower"
	}
	if s.Ranking == nil {
		return note{tone: warning, text: fmt.Sprintf("%s: no ratio that holds for all the servers, in %s.", subject, phrase.Counted(s.All, noun))}
	}
	name := func(vendor int) string { return l.Names[vendor] }
	n := note{text: subject + ": " + name(s.Best) + " " + best + "."}
	if leaders := s.Leaders(); !s.HasIntervals() {
		n = note{tone: warning, text: subject + ": undecided, but " + name(s.Best) + " " + best + " in a single repetition."}
	} else if len(leaders) > 1 {
		n = note{tone: muted, text: subject + ": undecided between " + phrase.Listed(mapped(leaders, name)) + ". Against " + name(s.Best) + ","}
	}
	gaps := mapped(s.Gaps, func(g compare.Gap) string {
		return joinKnown(" ", name(g.Vendor), verbs[g.Clear()], fmt.Sprintf(worse, times(g.Factor)), bounds(g))
	})
	n.text += " " + phrase.Listed(gaps) + "."
	if others := l.unranked(s.Ranking); len(others) > 0 {
		n.text += " There is no figure for " + phrase.Listed(others) + "."
	}
	for _, c := range l.Conditions {
		if s.Kind == "" && c.Name == compare.MemoryMeasure && c.Equality == compare.NotEqual {
			n.text += " The measure differs: " + c.Detail + "."
		}
	}
	n.subjects = []string{joinKnown("; ", when(s.Rows < s.All, phrase.Grouped(s.Rows)+" of ")+phrase.Counted(s.All, noun), l.wins(s))}
	return n
}

func (l vendorLayout) unranked(r *compare.Ranking) (names []string) {
	for vendor, name := range l.Names {
		if vendor != r.Best && !slices.ContainsFunc(r.Gaps, func(g compare.Gap) bool { return g.Vendor == vendor }) {
			names = append(names, name)
		}
	}
	return names
}

// wins shows what a mean can hide: that another server is ahead in some of its rows.
func (l vendorLayout) wins(s compare.Standing) string {
	var counts []string
	for vendor, wins := range s.Wins {
		if wins > 0 && s.Rows > 1 {
			counts = append(counts, l.Names[vendor]+when(len(counts) == 0, " is clearly ahead")+" in "+phrase.Grouped(wins))
		}
	}
	return phrase.Listed(counts)
}

func times(factor float64) string { return factorFigure(factor) + " times" }

func bounds(g compare.Gap) string {
	// A ratio between servers can be large and still be well known, so its interval may be wider than that of a change.
	if g.Low < 1 && g.High > widestInterval*widestInterval*g.Low {
		return "(" + tooFewRuns + ")"
	}
	return ifAny(g.High, "("+factorFigure(g.Low)+" to "+factorFigure(g.High)+")")
}

// factorFigure has as many digits as tell a factor from 1 and from its neighbours: 1.04, 2.7, 29 or 1,200.
func factorFigure(factor float64) string {
	switch {
	case factor >= 9.95:
		return phrase.Grouped(int64(math.Round(min(factor, 1e15))))
	case factor >= 1.995:
		return strconv.FormatFloat(factor, 'f', 1, 64)
	case factor < 0.1:
		return results.FormatNumber(factor)
	}
	return strconv.FormatFloat(factor, 'f', 2, 64)
}
