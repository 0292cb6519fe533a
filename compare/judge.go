package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A design says how the samples were taken and how often they are looked at.
type design struct {
	confidence float64
	// looks is how many times the same question may be asked. Each gets an equal share of the false alarms.
	looks int
	// interleaved says that the sides took turns, so that their samples form pairs.
	interleaved bool
}

func singleLook() design { return design{confidence: 0.95, looks: 1} }

// chances is how many tests of one figure could raise an alarm.
func (d design) chances() float64 {
	if d.interleaved {
		return 2 * float64(d.looks)
	}
	return float64(d.looks)
}

// A figure is a Delta on its way to a verdict.
type figure struct {
	*Delta
	// offset is added to the values before taking logarithms. It is zero unless a value is.
	offset float64
	// test decides. pairs, in a duel, replaces it if it is sharper.
	test  estimate
	pairs *estimate
	files *fileEffect
}

// newFigure fills in the samples and change of d from each side's values by file.
// It returns nil, with the verdict set, if there is nothing to test.
func newFigure(d *Delta, base, head [][]float64, interleaved bool) *figure {
	d.Base.Values, d.Head.Values, d.P = slices.Concat(base...), slices.Concat(head...), 1
	f := &figure{Delta: d}
	all := slices.Concat(d.Base.Values, d.Head.Values)
	allZero := slices.Max(all) == 0
	if slices.Min(all) == 0 {
		f.offset = max(results.NewSpread(all).Mean, 1e-300)
	}
	baseLogs, headLogs := f.logarithms(&d.Base, "base"), f.logarithms(&d.Head, "head")
	if len(base) == 0 || len(head) == 0 {
		d.Verdict = Missing
		return nil
	}
	if d.HasChange = d.Base.Centre > 0 || allZero; d.Base.Centre > 0 {
		d.Change = d.Head.Centre/d.Base.Centre - 1
	}
	switch {
	case len(baseLogs) < 2 || len(headLogs) < 2:
		d.Verdict = Unproven
		return nil
	case allZero:
		d.Verdict = NoChange
		return nil
	}
	step := stepOf(slices.Concat(baseLogs, headLogs))
	f.test = unpaired(baseLogs, headLogs)
	f.test.step = step
	if interleaved && len(baseLogs) == len(headLogs) {
		f.pairs = new(paired(baseLogs, headLogs))
		f.pairs.step = step
	}
	f.files = measureFileEffect(regroup(baseLogs, base), regroup(headLogs, head))
	return f
}

// logarithms returns the values of a sample as they are tested, and sets its centre.
func (f *figure) logarithms(s *Sample, side string) []float64 {
	if len(s.Values) == 0 {
		return nil
	}
	logs := make([]float64, len(s.Values))
	for i, v := range s.Values {
		logs[i] = math.Log(v + f.offset)
	}
	moved := 0
	if f.offset == 0 {
		moved = pullInOutliers(logs)
	}
	if moved > 0 {
		f.addNote(fmt.Sprintf("%s of the %s pulled in", phrase.Counted(moved, "outlier"), side))
	}
	spread := results.NewSpread(s.Values)
	if s.Centre = spread.Mean; f.offset == 0 && spread.Deviation > 0 {
		s.Centre = math.Exp(results.NewSpread(logs).Mean)
	}
	return logs
}

func (d *Delta) addNote(note string) {
	if d.Note != "" {
		d.Note += "; "
	}
	d.Note += note
}

// regroup cuts values into pieces as long as those of like.
func regroup(values []float64, like [][]float64) [][]float64 {
	groups := make([][]float64, len(like))
	for i, group := range like {
		groups[i], values = values[:len(group)], values[len(group):]
	}
	return groups
}

// judge gives each figure its interval and verdict. The gated figures and the others are corrected
// as two families, so that showing more metrics does not blunt the gate.
func judge(figures []*figure, options Options, how design) {
	byMetric, byGate := map[results.Metric][]*figure{}, map[bool][]*figure{}
	for _, f := range figures {
		byMetric[f.Metric] = append(byMetric[f.Metric], f)
		byGate[f.Gated] = append(byGate[f.Gated], f)
	}
	for _, alike := range byMetric {
		shareNoise(alike)
	}
	for _, family := range byGate {
		alpha := falseAlarms / how.chances() / float64(len(family))
		p := make([]float64, len(family))
		for i, f := range family {
			if f.pairs != nil && f.pairs.sharperThan(f.test, math.Log1p(options.marginOf(f.Metric))) {
				f.test = *f.pairs
			}
			p[i] = f.test.p() * how.chances()
		}
		for i, corrected := range holm(p) {
			family[i].P = corrected
			family[i].decide(options, how.confidence, alpha)
		}
	}
}

// shareNoise lets the figures of one metric learn from each other how noisy it is.
func shareNoise(figures []*figure) {
	allowForFiles(figures)
	var tests, pairs []*estimate
	for _, f := range figures {
		tests = append(tests, &f.test)
		if f.pairs != nil {
			pairs = append(pairs, f.pairs)
		}
	}
	moderate(tests)
	moderate(pairs)
}

func (f *figure) decide(options Options, confidence, alpha float64) {
	half := f.test.halfWidth(1 - confidence)
	if f.HasInterval = f.HasChange; f.HasInterval {
		f.Low, f.High = f.changeAt(-half), f.changeAt(half)
	}
	large := !f.HasChange || math.Abs(f.Change) > options.Threshold
	suspect := large && math.Abs(f.test.difference) > half
	switch {
	case large && f.P <= falseAlarms:
		f.Verdict = direction(f.Metric, f.Head.Centre > f.Base.Centre)
		f.Fails = f.Gated && f.Verdict == Slower
	case f.HasInterval && !suspect && -options.marginOf(f.Metric) < f.Low && f.High < options.marginOf(f.Metric):
		f.Verdict = NoChange
	default:
		f.Verdict, f.RunsNeeded = NotEnoughData, f.runsNeeded(options, confidence, alpha, suspect)
	}
}

// changeAt returns the change if the head's logarithm were off by so much.
func (f *figure) changeAt(off float64) float64 {
	const widest = 20 // keeps the bound from two wild samples finite
	return max((f.Head.Centre+f.offset)*math.Exp(min(off, widest))-f.offset, 0)/f.Base.Centre - 1
}

// runsNeeded is how many runs a side would confirm a change that looks real, or else rule out the margin.
func (f *figure) runsNeeded(options Options, confidence, alpha float64, suspect bool) int {
	const most = 9999
	width := math.Abs(f.test.difference)
	if !suspect {
		// More runs may well bring a difference that is within the noise back under the threshold.
		alpha, width = 1-confidence, math.Log1p(options.marginOf(f.Metric))-min(width, math.Log1p(options.Threshold))
	}
	have := min(len(f.Base.Values), len(f.Head.Values))
	return max(int(min(f.test.runsFor(alpha, width), most)), have+1)
}

func direction(metric results.Metric, rose bool) Verdict {
	if rose == metric.HigherIsBetter() {
		return Faster
	}
	return Slower
}
