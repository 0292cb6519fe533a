package compare

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A design says how the samples were taken and how often they are looked at.
type design struct {
	confidence float64
	// looks is how many times the same question may be asked. Each gets an equal share of the false alarms.
	looks int
	// paired says that the sides took turns, so that their samples form pairs and share the machine's drift.
	paired bool
}

func singleLook() design { return design{confidence: 0.95, looks: 1} }

// A figure is a Delta on its way to a verdict.
type figure struct {
	*Delta
	// offset is added to the values before taking logarithms. It is zero unless a value is.
	offset float64
	margin float64
	test   estimate
	files  *fileEffect
}

// newFigure fills in the samples and change of d from each side's values by file.
// It returns nil, with the verdict set, if there is nothing to test.
func newFigure(d *Delta, base, head [][]float64, inPairs bool) *figure {
	d.Base.Values, d.Head.Values, d.P = slices.Concat(base...), slices.Concat(head...), 1
	f := &figure{Delta: d}
	all := slices.Concat(d.Base.Values, d.Head.Values)
	allZero := slices.Max(all) == 0
	if slices.Min(all) == 0 {
		f.offset = max(results.NewSpread(all).Mean, 1e-300)
	}
	baseLogs, headLogs := f.logarithms(d.Base), f.logarithms(d.Head)
	inPairs = inPairs && len(baseLogs) == len(headLogs)
	if inPairs {
		f.pullInPairs(baseLogs, headLogs)
	} else {
		f.pullIn(baseLogs, "of the base")
		f.pullIn(headLogs, "of the head")
	}
	d.Base.Centre = f.centre(d.Base, baseLogs)
	d.Head.Centre = f.centre(d.Head, headLogs)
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
	f.test = unpaired(baseLogs, headLogs)
	if inPairs {
		f.test = paired(baseLogs, headLogs)
	}
	f.test.step = stepOf(slices.Concat(baseLogs, headLogs))
	f.files = measureFileEffect(regroup(baseLogs, base), regroup(headLogs, head))
	return f
}

// logarithms returns the values of a sample as they are tested.
func (f *figure) logarithms(s Sample) []float64 {
	logs := make([]float64, len(s.Values))
	for i, v := range s.Values {
		logs[i] = math.Log(v + f.offset)
	}
	return logs
}

func (f *figure) pullIn(logs []float64, whose string) {
	if f.offset != 0 {
		return
	}
	if moved := pullInOutliers(logs); moved > 0 {
		f.addNote(fmt.Sprintf("%s %s pulled in", phrase.Counted(moved, "outlier"), whose))
	}
}

// pullInPairs looks at the ratios, since a spell that slowed both sides of a pair is no outlier.
func (f *figure) pullInPairs(base, head []float64) {
	ratios := make([]float64, len(base))
	floats.SubTo(ratios, head, base)
	f.pullIn(ratios, "among the pairs")
	floats.AddTo(head, base, ratios)
}

// centre is the geometric mean, or the plain one of values that are all alike or include zero.
func (f *figure) centre(s Sample, logs []float64) float64 {
	if spread := results.NewSpread(s.Values); f.offset != 0 || spread.Deviation == 0 {
		return spread.Mean
	}
	return math.Exp(results.NewSpread(logs).Mean)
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
		alpha := falseAlarms / float64(how.looks) / float64(len(family))
		p := make([]float64, len(family))
		for i, f := range family {
			p[i] = f.test.p() * float64(how.looks)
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
	var tests []*estimate
	for _, f := range figures {
		tests = append(tests, &f.test)
	}
	moderate(tests)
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
	case f.HasInterval && !suspect && -f.margin < f.Low && f.High < f.margin:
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
		alpha, width = 1-confidence, math.Log1p(f.margin)-min(width, math.Log1p(options.Threshold))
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
