package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// Compare holds the runs of a head against those of a base. It needs their Metrics, and the repetitions of mixes and scenarios.
// Its error, a fault of the input, says why the sides cannot be compared; a failed gate is Comparison.Err.
func Compare(base, head []*results.Run, options Options) (*Comparison, error) {
	how := singleLook()
	if areSidesOfOneDuel(base, head) {
		how = duelDesign()
	}
	c, pairs, err := compareRuns(base, head, options, how)
	if err != nil {
		return nil, err
	}
	c.addFindings(pairs)
	c.sumUp()
	return c, nil
}

// compareRuns returns a comparison that is yet to be summed up, and the pair behind each of its rows.
func compareRuns(base, head []*results.Run, options Options, how design) (*Comparison, []pair, error) {
	options, err := options.complete()
	if err != nil {
		return nil, nil, err
	}
	// One target a side is the same thing under test, whatever it is called.
	byTarget := len(targetNames(base)) > 1 || len(targetNames(head)) > 1
	pairs, err := match(gather(base, options.Exclude), gather(head, options.Exclude), byTarget)
	if err != nil {
		return nil, nil, err
	}
	pairs = slices.DeleteFunc(pairs, pair.hasNoImport)
	// A duel whose base came from the cache has nothing to say about imports.
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return how.paired && p.key().Mode == "" && !p.bothHave(results.ImportTime) })
	// A measurement answers for a stream or query that one side lacks.
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.key().IsPart() && (p.base == nil || p.head == nil) })
	if err := checkOverlap(pairs, byTarget); err != nil {
		return nil, nil, err
	}
	options.Gate = withStandIns(options.Gate, pairs)
	c := &Comparison{
		Base: newSide(base), Head: newSide(head), Options: options, Confidence: how.confidence,
		Differences: slices.Concat(differences(base, head), schemaDifferences(pairs), countDifference(pairs)),
		Rows:        judgeRows(pairs, options, how),
	}
	keys := make([]results.Key, len(pairs))
	for i, p := range pairs {
		if keys[i] = p.key(); !byTarget {
			keys[i].Target = ""
		}
	}
	for i, name := range results.Names(keys) {
		c.Rows[i].Name = name
	}
	return c, pairs, c.checkGate()
}

// withStandIns gates, with throughput, what a search found and what is typical of a duel's slices, and with RAM, what of it is live.
func withStandIns(gate []results.Metric, pairs []pair) []results.Metric {
	for _, standIn := range [][2]results.Metric{
		{results.QPS, results.MaxRate}, {results.QPS, results.Typical}, {results.PeakRAM, results.PageCache}, {results.PeakRAM, results.LiveHeap},
	} {
		at, metric := slices.Index(gate, standIn[0]), standIn[1]
		if at >= 0 && !slices.Contains(gate, metric) && slices.ContainsFunc(pairs, func(p pair) bool { return p.bothHave(metric) }) {
			gate = slices.Insert(slices.Clone(gate), at+1, metric)
		}
	}
	return gate
}

// shows says whether the row has a figure for a metric that some side has.
func (p pair) shows(metric results.Metric) bool {
	switch {
	case metric == results.Typical || metric.IsLive():
		// A side that lacks it, such as an older result, has lost nothing.
		return p.bothHave(metric)
	case metric == results.PeakRAM:
		return !p.bothHave(results.LiveHeap)
	}
	return true
}

func (p pair) bothHave(metric results.Metric) bool {
	return p.base != nil && p.head != nil && p.base.values[metric] != nil && p.head.values[metric] != nil
}

// gates says whether a metric of the pair is gated.
func (p pair) gates(metric results.Metric, gate []results.Metric) bool {
	// The cache grows in blocks, and below this size one more is a change of several percent.
	const smallPageCache = 16 << 20
	if metric == results.PageCache && p.bothHave(metric) && slices.Max(slices.Concat(p.head.values[metric]...)) < smallPageCache {
		return false
	}
	standsIn := speedIsLatency(p.key()) && !p.head.isSearch() && (metric == results.Mean || metric == results.P50)
	return slices.Contains(gate, metric) || standsIn && slices.Contains(gate, results.QPS)
}

// margin is the change that NoChange rules out.
func (p pair) margin(metric results.Metric, options Options, how design) float64 {
	margin := cmp.Or(options.Margin, max(metric.Margin(), 2*options.Threshold)+p.driftFloor(how))
	if metric == results.QPS && p.bothHave(results.Typical) {
		// The typical throughput is the sharp figure. This one has every stall of the machine, and looks for those of the server.
		return max(margin, DefaultOptions().RuleOut)
	}
	return margin
}

// hasNoImport is true for a dataset that one side lacks, or that neither imported.
func (p pair) hasNoImport() bool {
	return cmp.Or(p.base, p.head).isImport() && (p.base == nil || p.head == nil || !p.base.measured() && !p.head.measured())
}

// checkOverlap refuses sides that have nothing to say about each other. A head that is empty is not refused: it fails the gate.
func checkOverlap(pairs []pair, byTarget bool) error {
	var base, head []string
	for _, p := range pairs {
		name := p.key().Name()
		if byTarget {
			name += " on " + p.key().Target
		}
		switch {
		case p.key().Mode == "":
		case p.base != nil && p.head != nil:
			return nil
		case p.base != nil:
			base = append(base, name)
		default:
			head = append(head, name)
		}
	}
	switch {
	case len(base) == 0:
		return fault.Input("the base has no measurement to compare with")
	case len(head) == 0:
		return nil
	}
	return fault.Input("the sides have no measurement in common: one begins with %q and the other with %q", base[0], head[0])
}

// checkGate refuses a gate that would pass because it has nothing to look at.
func (c *Comparison) checkGate() error {
	gated := func(d Delta) bool { return d.Gated && d.Verdict != Missing && (d.Verdict != NotJudged || d.Lack != "") }
	if slices.ContainsFunc(c.Rows, func(r Row) bool {
		return r.Fails() || r.State == Unreached || r.State == NotStarted || slices.ContainsFunc(r.Deltas, gated)
	}) {
		return nil
	}
	if !slices.ContainsFunc(c.Rows, func(r Row) bool { return r.State == Compared && r.Key.Mode != "" }) {
		return fault.Input("the base has no successful measurement to compare with")
	}
	for _, r := range c.Rows {
		if i := slices.IndexFunc(r.Deltas, func(d Delta) bool { return d.Gated && d.Verdict == NotJudged }); i >= 0 {
			return fault.Input("nothing to gate on: the %s of %s is not judged, because %s", r.Deltas[i].Metric.Label(), r.Name, r.Deltas[i].Note)
		}
	}
	return fault.Input("nothing to gate on: no measurement has %s on both sides", labels(c.Options.Gate, " or "))
}

func labels(metrics []results.Metric, separator string) string {
	names := make([]string, len(metrics))
	for i, m := range metrics {
		names[i] = m.Label()
	}
	return strings.Join(names, separator)
}

func judgeRows(pairs []pair, options Options, how design) []Row {
	rows := make([]Row, len(pairs))
	var figures []*figure
	for i, p := range pairs {
		rows[i] = p.row()
		figures = append(figures, p.addDeltas(&rows[i], options, how)...)
	}
	judge(figures, options, how)
	for i, p := range pairs {
		p.noteLacks(&rows[i], options, how)
	}
	return rows
}

func (p pair) row() Row {
	row := Row{Key: p.key(), State: Compared}
	base, head := cmp.Or(p.base, &item{}), cmp.Or(p.head, &item{})
	row.Caveats = slices.Clone(head.caveats)
	results.AddCaveats(&row.Caveats, base.caveats...)
	switch {
	case row.Key.Mode == "":
	case slices.ContainsFunc(row.Caveats, func(c results.Caveat) bool { return c.Code == results.NotStarted }):
		row.State, row.Reason = NotStarted, cmp.Or(head.absence("head"), base.absence("base"))
	case !base.measured() && !head.measured() && len(base.done) > 0 && len(head.done) > 0:
		row.State = Unreached
	case head.failure != "":
		row.State, row.Reason = Failed, head.failure
	case base.measured() && !head.measured():
		row.State, row.Reason = Vanished, head.absence("head")
	case head.measured() && !base.measured():
		row.State, row.Reason = New, base.absence("base")
	case !head.measured():
		row.State, row.Reason = Skipped, cmp.Or(head.absence("head"), base.absence("base"))
	case base.failure != "":
		row.Caveats = append(row.Caveats, results.NewCaveat(BaseFailed, "A run of the base is left out, because it failed: %s", base.failure))
	}
	return row
}

// absence explains why an item has no figures, if its side said why.
func (it *item) absence(side string) string {
	switch {
	case it.failure != "":
		return "failed in the " + side + ": " + it.failure
	case it.skip != "":
		return "skipped in the " + side + ": " + it.skip
	}
	return ""
}

// addDeltas gives the row a Delta for each metric, and returns those that are to be tested.
func (p pair) addDeltas(row *Row, options Options, how design) (figures []*figure) {
	var base, head map[results.Metric][][]float64
	if p.base != nil {
		base = p.base.values
	}
	if p.head != nil && row.State != Failed {
		head = p.head.values
	}
	row.Deltas = slices.Grow(row.Deltas, max(len(base), len(head)))
	for _, metric := range results.Metrics() {
		if (base[metric] != nil || head[metric] != nil) && p.shows(metric) {
			row.Deltas = append(row.Deltas, Delta{Metric: metric, Gated: p.gates(metric, options.Gate)})
		}
	}
	unlikeWrites := p.unlikeWrites()
	if how.paired && p.bothHave(results.Typical) {
		// Slices give both sides of a pair the same writes, however many another pair had.
		unlikeWrites = ""
	}
	for i := range row.Deltas {
		d := &row.Deltas[i]
		f := newFigure(d, base[d.Metric], head[d.Metric], how.paired)
		switch {
		case row.State != Compared:
		case d.Verdict == Missing:
			p.explainMissing(d)
		case d.Metric == results.MaxRate && d.Base.Centre == 0 && d.Head.Centre == 0:
			d.Verdict = NotJudged
			if d.Gated {
				d.Lack = "neither side held any rate; measure again with an --slo that the base holds"
			}
			d.addNote(noRateHeld)
		case unlikeWrites != "" && d.Metric != results.Startup:
			d.Verdict = NotJudged
			if d.Gated {
				d.Lack = "writes are judged only at one count; measure again with --counts-from"
			}
			d.addNote(unlikeWrites)
		case p.unlike(d.Metric, options.Threshold) != "":
			d.Verdict = NotJudged
			d.addNote(p.unlike(d.Metric, options.Threshold))
		case f != nil:
			f.margin = p.margin(d.Metric, options, how)
			f.test.drift = p.drift(d.Metric, how)
			figures = append(figures, f)
		}
	}
	return figures
}

// explainMissing fails a gated metric that the head has lost. A percentile that was withheld for
// want of queries is let off, since a count on the edge would fail identical builds; it is a caveat.
func (p pair) explainMissing(d *Delta) {
	side, lacking := "head", p.head
	if len(d.Base.Values) == 0 {
		side, lacking = "base", p.base
	}
	if slices.ContainsFunc(lacking.done, origin.HeldNoRate) {
		// The highest rate has the verdict.
		d.addNote(noRateHeld)
		return
	}
	if d.Metric.IsPercentile() && lacking.values[results.Mean] != nil {
		d.addNote("too few queries in the " + side + " to support it")
		return
	}
	d.addNote("not measured in the " + side)
	if d.Metric == results.ImportTime {
		d.addNote("a cached snapshot is no import")
	}
	d.Fails = d.Gated && lacking == p.head
}
