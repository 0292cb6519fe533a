package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// OfVendors lays out several servers side by side, with a table for each metric.
func OfVendors(v *compare.VendorView) *Document {
	l := vendorLayout{VendorView: v, vendors: vendorNames(v.Vendors)}
	l.names = newSideNamer(mapped(v.Rows, func(r compare.VendorRow) results.Key { return r.Key }), v.Vendors...)
	d := &Document{title: "Vendor comparison", verdict: l.verdict()}
	d.context = slices.Concat(mapped(v.Vendors, func(s compare.Side) string { return s.Label }), l.names.shared)
	d.sections = []section{
		differenceSection(l.vendors, v.Differences),
		{title: "Geometric mean against " + l.vendors[0], table: l.overallTable()},
		sweepSection(l.measurements()),
	}
	for _, metric := range l.shownMetrics() {
		s := section{title: capitalised(metric.Label()), table: l.metricTable(metric)}
		if !slices.Contains([]results.Metric{results.QPS, results.MaxRate, results.P99, results.PeakRAM, results.ImportTime}, metric) {
			s.depth, s.folded = inDocuments, true
		}
		d.sections = append(d.sections, s)
	}
	d.sections = append(d.sections, section{title: "Not measured", notes: l.absenceNotes()}, caveatSection(l.caveats(), 0))
	d.sections = append(d.sections, sideEnvironments(l.vendors, v.Vendors)...)
	return d
}

type vendorLayout struct {
	*compare.VendorView
	vendors []string
	names   namer
}

// vendorNames are the vendors if those tell the sides apart, or else the versions, or else the whole labels.
func vendorNames(sides []compare.Side) []string {
	labels := mapped(sides, func(s compare.Side) string { return s.Label })
	for position := range 2 {
		short := mapped(labels, func(label string) string { return append(strings.Fields(label), "", "")[position] })
		if len(known(distinct(short)...)) == len(sides) {
			return short
		}
	}
	return labels
}

func (l vendorLayout) shownMetrics() []results.Metric {
	return filtered(l.Metrics, func(m results.Metric) bool { return slices.Contains(leadingMetrics(), m) && m != results.ErrorRate })
}

func (l vendorLayout) overall(vendor int, metric results.Metric) (compare.Overall, bool) {
	i := slices.IndexFunc(l.Overall[vendor], func(o compare.Overall) bool { return o.Metric == metric })
	if i < 0 {
		return compare.Overall{}, false
	}
	return l.Overall[vendor][i], true
}

func (l vendorLayout) verdict() verdict {
	var ratios, tallies []string
	var last compare.Overall
	proven := false
	for i := 1; i < len(l.vendors); i++ {
		if o, measured := l.overall(i, results.QPS); measured {
			ratios, last = append(ratios, l.vendors[i]+" has "+ratio(o.Change)), o
			verdicts := l.throughputVerdicts(i)
			tallies = append(tallies, fmt.Sprintf("%s against %s: %s.", l.vendors[i], l.vendors[0], tally(verdicts)))
			proven = proven || slices.ContainsFunc(verdicts, isDecided)
		}
	}
	v := verdict{tone: muted, headline: strings.Join(ratios, " and ") + " the throughput of " + l.vendors[0]}
	v.detail = "As a geometric mean over the measurements. " + strings.Join(tallies, " ")
	switch {
	case len(ratios) == 0:
		return verdict{tone: warning, headline: "No measurement has figures on both " + l.vendors[0] + " and another server"}
	case len(l.vendors) == 2 && last.Change < 0:
		v.headline = l.vendors[0] + " has " + ratio(1/(1+last.Change)-1) + " the throughput of " + l.vendors[1]
	}
	if !proven {
		v.tone, v.headline = warning, "Unproven: "+v.headline
	}
	return v
}

func (l vendorLayout) throughputVerdicts(vendor int) []compare.Verdict {
	var verdicts []compare.Verdict
	for _, r := range l.Rows {
		if d := r.Cells[vendor].Delta(results.QPS); d != nil && d.HasChange {
			verdicts = append(verdicts, d.Verdict)
		}
	}
	return verdicts
}

func tally(verdicts []compare.Verdict) string {
	return strings.Join(mapped(groupBy(verdicts, vendorWord), func(same []compare.Verdict) string {
		return phrase.Grouped(len(same)) + " " + vendorWord(same[0])
	}), ", ")
}

func vendorWord(v compare.Verdict) string {
	return cmp.Or(map[compare.Verdict]string{compare.NoChange: "alike", compare.NotEnoughData: "undecided"}[v], string(v))
}

func ratio(change float64) string { return results.FormatNumber(1+change) + "×" }

func (l vendorLayout) overallTable() table {
	t := table{columns: []column{{title: "server", words: true}}}
	metrics := l.shownMetrics()
	for _, metric := range metrics {
		t.columns = append(t.columns, column{title: metric.ShortLabel()})
	}
	for i := 1; i < len(l.vendors); i++ {
		cells := mapped(metrics, func(metric results.Metric) cell {
			if o, measured := l.overall(i, metric); measured {
				return figure(ratio(o.Change), o.Change)
			}
			return absent
		})
		t.rows = append(t.rows, row{cells: append([]cell{words(l.vendors[i])}, cells...)})
	}
	return t
}

func (l vendorLayout) metricTable(metric results.Metric) table {
	t := table{columns: []column{{title: "measurement", words: true}, {title: "", depth: onPage}, {title: l.vendors[0]}}}
	spare := min(1, len(l.vendors)-2) // with two vendors there is always room
	for _, vendor := range l.vendors[1:] {
		t.columns = append(t.columns, column{title: vendor}, column{title: "ratio", spare: spare},
			column{title: intervalTitle(l.Confidence), spare: 3}, column{title: "verdict", words: true, spare: 2 * spare})
	}
	for _, r := range l.Rows {
		if !slices.ContainsFunc(r.Cells, func(c compare.VendorCell) bool { return len(deltaOf(c, metric).Head.Values) > 0 }) {
			continue
		}
		bars := barsGlyph(mapped(r.Cells, func(c compare.VendorCell) float64 { return deltaOf(c, metric).Head.Centre }))
		cells := []cell{{glyph: bars}, sampleCell(metric, deltaOf(r.Cells[0], metric).Head)}
		for _, c := range r.Cells[1:] {
			cells = append(cells, vendorCells(deltaOf(c, metric))...)
		}
		line := l.names.row(r.Key, cells...)
		if metric == results.QPS {
			line.charts = func() []chart {
				return sideCharts(metric, l.vendors, func(side int, m results.Metric) compare.Sample { return deltaOf(r.Cells[side], m).Head })
			}
		}
		t.rows = append(t.rows, line)
	}
	t.rows = banded(t.rows)
	return t
}

// measurements are the cells as if one run had measured every vendor.
func (l vendorLayout) measurements() []*results.Measurement {
	var all []*results.Measurement
	for _, r := range l.Rows {
		for i, c := range r.Cells {
			m := &results.Measurement{Key: r.Key, Status: results.Done, Metrics: map[results.Metric]results.Spread{}}
			m.Target = l.vendors[i]
			for _, d := range c.Deltas {
				if len(d.Head.Values) > 0 {
					spread := results.NewSpread(d.Head.Values)
					spread.Mean = d.Head.Centre // as in the tables
					m.Metrics[d.Metric] = spread
				}
			}
			if _, measured := m.Metrics[results.QPS]; measured {
				all = append(all, m)
			}
		}
	}
	return all
}

func vendorCells(d compare.Delta) []cell {
	cells := []cell{sampleCell(d.Metric, d.Head), absent, absent, absent}
	if d.HasChange {
		// Neither vendor is the wrong one, so a proven difference has no colour.
		t := muted
		if hasMoved(d.Verdict) {
			t = neutral
		}
		cells[1], cells[3] = figure(ratio(d.Change), d.Change).in(t), words(vendorWord(compare.Verdict(directionWord(d.Metric, d.Verdict)))).in(t)
	}
	if d.HasInterval {
		cells[2] = figure(results.FormatNumber(1+d.Low)+" to "+ratio(d.High), d.High-d.Low).in(muted)
	}
	return cells
}

func (l vendorLayout) absenceNotes() []note {
	var remarks []remark
	for _, r := range l.Rows {
		for i, c := range r.Cells {
			if c.Absent != "" {
				remarks = append(remarks, remark{tone: warning, text: l.vendors[i] + ": " + c.Absent, subject: l.names.full(r.Key)})
			}
		}
	}
	return gather(remarks)
}

func (l vendorLayout) caveats() []remark {
	remarks := caveatRemarks("", l.Caveats)
	metrics := l.shownMetrics()
	for _, r := range l.Rows {
		for i, c := range r.Cells {
			subject := l.names.full(r.Key) + " on " + l.vendors[i]
			remarks = append(remarks, caveatRemarks(subject, c.Caveats)...)
			remarks = append(remarks, deltaRemarks(subject, c.Deltas, func(m results.Metric) bool { return slices.Contains(metrics, m) })...)
		}
	}
	return remarks
}
