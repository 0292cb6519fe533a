package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// OfComparison lays out a head held against a base.
func OfComparison(c *compare.Comparison) *Document {
	l := comparisonLayout{Comparison: c, names: newSideNamer(mapped(c.Rows, func(r compare.Row) results.Key { return r.Key }), c.Base, c.Head)}
	l.ranked = c.WorstFirst()
	sides, measurements := []string{"base", "head"}, l.measurementTable()
	d := &Document{title: "Comparison", verdict: l.verdict(), context: l.context()}
	d.sections = slices.Concat([]section{
		differenceSection(sides, c.Differences),
		{title: "Changes", table: l.changeTable()},
	}, l.findingSections(), []section{
		{title: "Not compared", notes: l.stateNotes()},
		{title: "Measurements", folded: len(c.Rows) > unfoldedRows, table: measurements},
		{title: "The server's counters", depth: inDocuments, folded: true, longTable: l.costChangeTable},
		{title: "Import", table: l.importTable()},
		caveatSection(l.caveats(), len(measurements.rows)),
	}, sideEnvironments(sides, []compare.Side{c.Base, c.Head}), []section{
		{title: "Every figure", depth: inDocuments, folded: true, longTable: l.everyFigureTable},
	})
	return d
}

type comparisonLayout struct {
	*compare.Comparison
	names namer
	// ranked are the rows, the worst first.
	ranked []compare.Row
}

func (l comparisonLayout) verdict() verdict {
	v := verdict{tone: warning, headline: strings.TrimSuffix(l.Headline(), ".")}
	if !l.Passed() {
		v.tone = bad
	} else if isDecided(l.Verdict()) {
		v.tone = good
	}
	var tally string
	findings := l.worstFindings()
	if len(findings) > 0 && !l.Passed() {
		opening, counts, _ := strings.Cut(v.headline, ": ")
		v.headline = opening + ": " + findings[0]
		findings, tally = findings[1:], when(len(l.Rows) > 1, "In all: "+counts+".")
	}
	v.detail = joinKnown(" ", strings.Join(mapped(findings, sentence), " "), l.firstCause(), tally)
	return v
}

func (l comparisonLayout) geometricMeans() string {
	var means []string
	for _, o := range l.Overall {
		if l.leading(o.Metric) && o.Rows > 1 {
			means = append(means, o.Metric.Label()+" "+signedPercent(o.Change))
		}
	}
	return ifAny(len(means), "Geometric mean: "+strings.Join(means, ", ")+".")
}

func (l comparisonLayout) gated(metric results.Metric) bool {
	return slices.Contains(l.Options.Gate, metric)
}

// leading metrics are shown first. The others mostly repeat them, and stand under "Every figure".
func (l comparisonLayout) leading(metric results.Metric) bool {
	return l.gated(metric) || slices.Contains(leadingMetrics(), metric)
}

func leadingMetrics() []results.Metric {
	return []results.Metric{
		results.QPS, results.Typical, results.MaxRate, results.P50, results.P99, results.ErrorRate,
		results.PeakRAM, results.LiveHeap, results.CPU, results.Startup, results.ImportTime,
	}
}

func (l comparisonLayout) context() []string {
	gate := strings.Join(mapped(l.Options.Gate, results.Metric.Label), ", ")
	return known(slices.Concat([]string{sideWords(compare.Base, l.Base), sideWords(compare.Head, l.Head)}, l.names.shared, []string{
		l.samples(), ifAny(l.Rounds, "duel of "+phrase.Counted(l.Rounds, "round")),
		when(gate != "", "gate: "+gate), "threshold " + phrase.Percent(l.Options.Threshold),
	})...)
}

func (l comparisonLayout) samples() string {
	var counts []int
	for _, r := range l.Rows {
		if d := cmp.Or(r.Delta(results.MaxRate), r.Delta(results.QPS)); d != nil && r.State == compare.Compared {
			counts = append(counts, len(d.Base.Values), len(d.Head.Values))
		}
	}
	return ifAny(len(counts), countRange(counts, "run")+" a side")
}

// changeTable has the figures that moved or may have: those that fail the gate, the other losses, and then the gains.
func (l comparisonLayout) changeTable() table {
	t := l.figureTable()
	t.columns = slices.Insert(t.columns, 1, column{title: "metric", words: true})
	var failing, worse, others []row
	for _, r := range l.ranked {
		for _, d := range r.Deltas {
			proven := hasMoved(d.Verdict) || d.Fails
			// With one run a side nearly everything differs, which would flood a terminal.
			suspected := d.Verdict == compare.Unproven && d.Gated && d.HasChange && math.Abs(d.Change) >= l.Options.Threshold
			if r.State != compare.Compared || !l.leading(d.Metric) && !d.Gated || !proven && !suspected && !d.Suspect() {
				continue
			}
			line := l.names.row(r.Key, l.figureCells(d.Metric.Label(), d)...)
			if !proven && (d.Verdict == compare.Unproven || r.Deciding().Metric != d.Metric) {
				line.depth = onPage
			}
			line.charts = func() []chart { return deltaCharts(r, d.Metric) }
			switch {
			case d.Fails:
				failing = append(failing, line)
			case d.Verdict == compare.Slower || d.Suspect():
				worse = append(worse, line)
			default:
				others = append(others, line)
			}
		}
	}
	t.rows = slices.Concat(banded(failing), banded(worse), banded(others))
	return t
}

// figureTable is an empty table whose rows are figureCells.
func (l comparisonLayout) figureTable() table {
	return table{columns: []column{
		{title: "measurement", words: true},
		{title: "base", spare: 1},
		{title: "head", spare: 1},
		{title: "change"},
		{title: intervalTitle(l.Confidence)},
		{title: "", depth: onPage},
		{title: "verdict", words: true},
	}}
}

const tooFewRuns = "too few runs"

func intervalTitle(confidence float64) string {
	return phrase.Percent(confidence) + " interval"
}

func (l comparisonLayout) figureCells(name string, d compare.Delta) []cell {
	outcome := words(verdictWords(d)).in(deltaTone(d))
	if d.Fails {
		outcome.tone = bad
	} else if !d.Gated && d.Verdict == compare.Slower {
		outcome.tone, outcome.aside = warning, "(not gated)"
	}
	return []cell{words(name), sampleCell(d.Metric, d.Base), sampleCell(d.Metric, d.Head), changeCell(d), deltaInterval(d), l.glyphCell(d), outcome}
}

func deltaInterval(d compare.Delta) cell {
	if !d.HasInterval {
		return absent
	}
	return intervalCell(d.Low, d.High)
}

// widestInterval is the factor between the ends of an interval beyond which the far end says nothing.
const widestInterval = 10

func intervalCell(low, high float64) cell {
	text := signedPercent(low) + " to " + signedPercent(high)
	switch {
	case 1+high <= widestInterval*(1+low) || high < 0:
	case low > 0:
		text = signedPercent(low) + " or more"
	default:
		text = tooFewRuns
	}
	return figure(text, high-low).in(muted)
}

func (l comparisonLayout) glyphCell(d compare.Delta) cell {
	if !d.HasChange {
		return cell{}
	}
	g := intervalGlyph{change: d.Change, low: d.Change, high: d.Change, threshold: l.Options.Threshold}
	if d.HasInterval {
		g.low, g.high = d.Low, d.High
	}
	return cell{glyph: g, tone: changeCell(d).tone, value: d.Change, ranked: true}
}

func sampleCell(metric results.Metric, s compare.Sample) cell {
	if len(s.Values) == 0 {
		return absent
	}
	return metricCell(metric, s.Centre)
}

func changeCell(d compare.Delta) cell {
	if !d.HasChange {
		return absent
	}
	c := figure(signedPercent(d.Change), d.Change).in(deltaTone(d))
	if c.tone == bad && !d.Gated {
		c.tone = warning
	}
	return c
}

func hasMoved(v compare.Verdict) bool { return v == compare.Slower || v == compare.Faster }

func isDecided(v compare.Verdict) bool { return hasMoved(v) || v == compare.NoChange }

func deltaTone(d compare.Delta) tone {
	if d.Suspect() {
		return warning
	}
	return verdictTone(d.Verdict)
}

func verdictTone(v compare.Verdict) tone {
	switch v {
	case compare.Slower:
		return bad
	case compare.Faster:
		return good
	case compare.Unproven, compare.NotEnoughData:
		return neutral
	}
	return muted
}

// directionWord says "higher" and "lower" of a figure that is not a speed.
func directionWord(metric results.Metric, v compare.Verdict) string {
	if unit := metric.Unit(); unit == results.Bytes || unit == results.Fraction || metric == results.CPU {
		switch v {
		case compare.Slower:
			return "higher"
		case compare.Faster:
			return "lower"
		}
	}
	return v.Words()
}

func verdictWords(d compare.Delta) string {
	return directionWord(d.Metric, d.Verdict) + runsNeeded(d)
}

func runsNeeded(d compare.Delta) string {
	// Beyond this the estimate says only that the machine is too noisy.
	const mostRuns = 100
	runs := when(d.RunsNeeded > mostRuns, "over ") + phrase.Counted(min(d.RunsNeeded, mostRuns), "run")
	return when(d.Verdict == compare.NotEnoughData && d.RunsNeeded > 0, " (needs "+runs+")")
}

// measurementTable has a row for each measurement and a column for the change of each leading metric.
func (l comparisonLayout) measurementTable() table {
	t := table{columns: []column{
		{title: "measurement", words: true},
		{title: "base QPS", spare: 4},
		{title: "head QPS", spare: 3},
		{title: "QPS"},
	}}
	metrics := filtered(l.Metrics, func(m results.Metric) bool {
		return l.leading(m) && m != results.QPS && (m != results.ErrorRate || l.gated(m))
	})
	for _, metric := range metrics {
		spare := cmp.Or(map[results.Metric]int{results.MaxRate: 1, results.P50: 5, results.CPU: 6}[metric], 7)
		if l.gated(metric) {
			spare = 0
		}
		t.columns = append(t.columns, column{title: metric.ShortLabel(), spare: spare})
	}
	t.columns = append(t.columns, column{title: intervalTitle(l.Confidence), spare: 2, legend: "The interval is that of the figure which decides the verdict."}, column{title: "verdict", words: true})
	for _, r := range l.ranked {
		if !isDataset(r.Key) {
			t.rows = append(t.rows, l.measurementRow(r, metrics))
		}
	}
	t.rows = banded(t.rows)
	t.legend = legend{always: joinKnown(" ", "Changes from base to head.", l.geometricMeans())}
	return t
}

func (l comparisonLayout) measurementRow(r compare.Row, metrics []results.Metric) row {
	qps := deltaOf(r, results.QPS)
	cells := []cell{sampleCell(results.QPS, qps.Base), sampleCell(results.QPS, qps.Head), changeCell(qps)}
	for _, metric := range metrics {
		cells = append(cells, changeCell(deltaOf(r, metric)))
	}
	deciding := qps
	if d := r.Deciding(); d != nil && r.State == compare.Compared {
		deciding = *d
	}
	interval := deltaInterval(deciding)
	if deciding.HasInterval && interval.text != tooFewRuns {
		interval.text = cmp.Or(when(deciding.Metric == results.QPS, "QPS"), deciding.Metric.ShortLabel()) + " " + interval.text
	}
	line := l.names.row(r.Key, append(cells, interval, rowVerdictCell(r))...)
	line.charts = func() []chart { return deltaCharts(r, deciding.Metric) }
	return line
}

func rowVerdictCell(r compare.Row) cell {
	c := words(string(r.State))
	if r.State == compare.Compared {
		c = cell{}
		if d := r.Deciding(); d != nil {
			c = words(rowVerdictWords(*d)).in(deltaTone(*d))
		}
	}
	if r.Fails() {
		c.tone = bad
	}
	return c
}

// rowVerdictWords names the metric unless it is throughput, so that more RAM is not read as less speed.
func rowVerdictWords(d compare.Delta) string {
	switch {
	case d.Metric == results.QPS || d.Metric == results.Typical || d.Verdict == compare.NoChange:
		return verdictWords(d)
	case hasMoved(d.Verdict) || d.Verdict == compare.Missing:
		return d.Metric.ShortLabel() + " " + verdictWords(d)
	}
	return d.Metric.ShortLabel() + ": " + verdictWords(d)
}

func (l comparisonLayout) importTable() table {
	t := l.figureTable()
	t.columns[0].title = "dataset"
	for _, r := range l.Rows {
		if d := r.Delta(results.ImportTime); d != nil {
			t.rows = append(t.rows, row{cells: l.figureCells(r.Name, *d)})
		}
	}
	return t
}

func (l comparisonLayout) everyFigureTable() table {
	t := l.figureTable()
	t.columns[0].title, t.rows = "metric", make([]row, 0, len(l.Rows)*len(l.Metrics))
	for _, r := range l.Rows {
		band := l.names.full(r.Key)
		for _, d := range r.Deltas {
			t.rows = append(t.rows, row{band: band, cells: l.figureCells(d.Metric.Label(), d)})
		}
	}
	return t
}

func (l comparisonLayout) stateNotes() []note {
	var failing, others []remark
	for _, r := range l.Rows {
		if r.State == compare.Compared {
			continue
		}
		text := cmp.Or(r.Reason, map[compare.State]string{
			compare.New:       "Only the head has figures.",
			compare.Vanished:  "Only the base has figures.",
			compare.Failed:    "The measurement failed in the head.",
			compare.Skipped:   "Neither side has figures.",
			compare.Unreached: "It did not fit into the budget.",
		}[r.State])
		if r.State == compare.Failed && r.Reason != "" {
			text = "in the head: " + text
		}
		said := remark{tone: muted, label: string(r.State), text: text, subject: l.names.full(r.Key)}
		if r.Fails() {
			said.tone = bad
			failing = append(failing, said)
		} else {
			others = append(others, said)
		}
	}
	return gather(append(failing, others...))
}

func (l comparisonLayout) caveats() []remark {
	remarks := caveatRemarks("", l.Caveats)
	for _, r := range l.Rows {
		subject := when(len(l.Rows) > 1, l.names.full(r.Key))
		remarks = append(remarks, caveatRemarks(subject, r.Caveats)...)
		remarks = append(remarks, deltaRemarks(subject, r.Deltas, l.leading)...)
	}
	return remarks
}

// deltaRemarks are the notes on single figures, such as why one was not judged.
func deltaRemarks(subject string, deltas []compare.Delta, wanted func(results.Metric) bool) []remark {
	var remarks []remark
	for _, d := range deltas {
		// The comparison has its own caveat for the gated figures that it could not judge.
		saidElsewhere := d.Verdict == compare.Missing && !d.Fails || d.Verdict == compare.NotJudged && d.Gated
		if d.Note != "" && !saidElsewhere && wanted(d.Metric) {
			remarks = append(remarks, remark{tone: warning, text: d.Metric.Label() + ": " + d.Note, subject: subject})
		}
	}
	return remarks
}

func deltaCharts(r compare.Row, metric results.Metric) []chart {
	return sideCharts(metric, []string{"base", "head"}, func(side int, m results.Metric) compare.Sample {
		d := deltaOf(r, m)
		return [...]compare.Sample{d.Base, d.Head}[side]
	})
}

// deltaOf returns the figure of a row or a vendor's cell, which is empty if there is none.
func deltaOf(of interface {
	Delta(results.Metric) *compare.Delta
}, metric results.Metric) compare.Delta {
	return *cmp.Or(of.Delta(metric), &compare.Delta{Metric: metric})
}
