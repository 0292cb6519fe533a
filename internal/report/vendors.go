package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// OfVendors lays out several servers side by side, as a page to publish: the answer, the figures behind it, and how they came about.
func OfVendors(v *compare.VendorView) *Document {
	l := vendorLayout{VendorView: v}
	l.names = newSideNamer(mapped(v.Rows, func(r compare.VendorRow) results.Key { return r.Key }), v.Vendors...)
	d := &Document{title: "Vendor comparison", verdict: l.verdict(), context: l.context()}
	d.sections = slices.Concat([]section{
		{title: "Who is faster at what", notes: mapped(v.Standings, l.standingNote)},
		{title: "Every query", table: l.queryTable()},
		sweepSection(l.measurements()),
		{title: "Memory, disk, import and start-up", table: l.resourceTable()},
		{title: "What was and was not equal", notes: mapped(v.Conditions, conditionNote)},
		{title: "Skipped, failed or without a ratio", anchor: reasonsAnchor(), notes: l.absenceNotes()},
		{title: "Checks", notes: l.failedChecks()},
		caveatSection(l.caveats(), 0),
	}, l.origins())
	return d
}

type vendorLayout struct {
	*compare.VendorView
	names namer
}

// context leaves the commit, which is seldom that of a server here, to the environment.
func (l vendorLayout) context() []string {
	servers := mapped(l.Vendors, func(s compare.Side) string {
		server, _, _ := strings.Cut(s.Label, " at ")
		return server
	})
	if len(distinct(servers)) < len(servers) {
		servers = mapped(l.Vendors, func(s compare.Side) string { return s.Label })
	}
	var counts []int
	for _, r := range l.Rows {
		for _, c := range r.Cells {
			if n := max(len(c.Samples[results.QPS].Values), len(c.Samples[results.MaxRate].Values)); n > 0 {
				counts = append(counts, n)
			}
		}
	}
	return known(slices.Concat(servers, l.names.shared, []string{countRange(counts, "repetition")})...)
}

func (l vendorLayout) queryTable() table {
	metrics := []results.Metric{results.MaxRate, results.QPS, results.Mean, results.P99, results.CPU, compare.MemoryMetric}
	t := table{
		columns: []column{
			{title: "query and server", words: true},
			{title: "speed (" + intervalTitle(l.Confidence) + ")", words: true},
			{depth: onPage},
			{title: "highest rate"}, {title: "QPS"}, {title: "mean"}, {title: "p99", spare: 1}, {title: "CPU", spare: 2}, {title: "memory", spare: 3},
		},
		legend: legend{
			always: "Speed is throughput, but mean latency within a mix or at a fixed rate. CPU is the server's, for each query. " +
				"Figures are geometric means of the repetitions. The intervals of one query hold together.",
			dash: "A dash is a figure that was not measured, or a percentile of too few queries.",
		},
	}
	for _, r := range l.Rows {
		line := l.queryRow(r.Key)
		line.cells = slices.Concat(line.cells, []cell{l.outcomeCell(r)}, make([]cell, len(t.columns)-2))
		speed := r.SpeedMetric()
		for _, vendor := range fastestFirst(r) {
			part := row{cells: []cell{words(l.Names[vendor]), gapCell(r, vendor), {glyph: speedBar(r, vendor)}}}
			for _, metric := range metrics {
				part.cells = append(part.cells, sampleCell(metric, r.Cells[vendor].Samples[metric]))
			}
			if heldNoRateIn(r.Cells[vendor].Samples) {
				part.cells = []cell{part.cells[0], noRateHeld}
			}
			if reason := r.Cells[vendor].Absent; reason != "" {
				word, _, _ := strings.Cut(reason, ":")
				part.cells = []cell{part.cells[0], words(word).in(absenceTone(word))}
			}
			line.parts = append(line.parts, part)
		}
		line.charts = func() []chart {
			return sideCharts(speed, l.Names, func(side int, m results.Metric) compare.Sample { return r.Cells[side].Samples[m] })
		}
		t.rows = append(t.rows, line)
	}
	t.rows = banded(t.rows)
	return t
}

func heldNoRateIn(samples map[results.Metric]compare.Sample) bool {
	rates := samples[results.MaxRate].Values
	return len(rates) > 0 && slices.Min(rates) == 0
}

// queryRow puts a mix or scenario into the band, since its name would stand before that of each of its queries.
func (l vendorLayout) queryRow(k results.Key) row {
	if k.Mode == results.Isolated {
		return l.names.row(k)
	}
	return row{
		band:  joinKnown(separator, l.names.band(k), l.names.name(k.Whole())),
		cells: []cell{words(cmp.Or(joinKnown(": ", k.Stream, k.Part), "all queries"))},
	}
}

// fastestFirst keeps the user's order where there is no ratio, so that the order claims none.
func fastestFirst(r compare.VendorRow) (vendors []int) {
	if r.Speed != nil {
		vendors = append([]int{r.Speed.Best}, mapped(r.Speed.Gaps, func(g compare.Gap) int { return g.Vendor })...)
	}
	for vendor := range r.Cells {
		if !slices.Contains(vendors, vendor) {
			vendors = append(vendors, vendor)
		}
	}
	return vendors
}

func (l vendorLayout) outcomeCell(r compare.VendorRow) cell {
	switch {
	case r.NoRatio != nil:
		return words("no ratio: " + r.NoRatio.Cause).in(warning)
	case !r.HasSpeed():
		return cell{}
	case r.Speed == nil:
		return words("no ratio").in(warning)
	case !r.Speed.Separates():
		return words(compare.Unproven.Words()).in(muted)
	}
	return words("fastest: " + l.leaders(r.Speed))
}

func gapOf(r compare.VendorRow, vendor int) (compare.Gap, bool) {
	if r.Speed == nil {
		return compare.Gap{}, false
	}
	if i := slices.IndexFunc(r.Speed.Gaps, func(g compare.Gap) bool { return g.Vendor == vendor }); i >= 0 {
		return r.Speed.Gaps[i], true
	}
	return compare.Gap{Vendor: vendor, Factor: 1}, vendor == r.Speed.Best
}

func gapCell(r compare.VendorRow, vendor int) cell {
	gap, ranked := gapOf(r, vendor)
	switch {
	case !ranked:
		return cell{}
	case vendor == r.Speed.Best:
		return figure(when(len(r.Speed.Leaders()) == 1, "fastest"), 1)
	}
	c := figure(times(gap.Factor)+" slower", gap.Factor)
	if !gap.Clear() {
		c.text, c.tone = "maybe "+c.text, muted
	}
	c.aside = bounds(gap)
	return c
}

func speedBar(r compare.VendorRow, vendor int) glyph {
	if gap, ranked := gapOf(r, vendor); ranked {
		return barGlyph{side: vendor, share: 1 / gap.Factor}
	}
	return nil
}

// measurements are the cells as if one run had measured every vendor.
func (l vendorLayout) measurements() []*results.Measurement {
	var all []*results.Measurement
	for _, r := range l.Rows {
		for i, c := range r.Cells {
			m := &results.Measurement{Key: r.Key, Status: results.Done, Metrics: map[results.Metric]results.Spread{}}
			m.Target = l.Names[i]
			for metric, sample := range c.Samples {
				spread := results.NewSpread(sample.Values)
				spread.Mean = sample.Centre // as in the tables
				m.Metrics[metric] = spread
			}
			if heldNoRateIn(c.Samples) {
				m.Capacity = &results.Capacity{}
			}
			if status, reason, _ := strings.Cut(c.Absent, ": "); status == string(results.Failed) || status == string(results.Skipped) {
				m.Status, m.Reason = results.Status(status), reason
			}
			if repetitionsOf(m) > 0 || m.Status != results.Done {
				all = append(all, m)
			}
		}
	}
	return all
}

// resourceTable has a row for each graph on each vendor.
func (l vendorLayout) resourceTable() table {
	t := table{
		columns: []column{
			{title: "server", words: true}, {title: "memory"}, {title: "on disk"}, {title: "import"}, {title: "route", words: true, spare: 1}, {title: "start-up"},
		},
		legend: legend{always: "Memory is the most that a measurement needed. On disk is the data folder after the import, with indexes and all that an empty server has. " +
			"An import is timed once, by the server's fastest route and whatever the durability. Start-up is the median time to the first answer on that graph."},
	}
	for vendor, side := range l.Vendors {
		var datasets []results.Dataset
		for _, run := range side.Runs {
			datasets = append(datasets, run.Datasets...)
		}
		for _, same := range groupBy(datasets, func(d results.Dataset) string { return d.Key().Path() + d.Fingerprint }) {
			t.rows = append(t.rows, l.resourceRow(vendor, same[len(same)-1]))
		}
	}
	if t.rows = banded(t.rows); len(t.rows) > 0 && t.rows[0].band == t.rows[len(t.rows)-1].band {
		t.rows = mapped(t.rows, func(r row) row { r.band = ""; return r })
	}
	return t
}

func (l vendorLayout) resourceRow(vendor int, d results.Dataset) row {
	var memory float64
	var starts []float64
	for _, r := range l.Rows {
		if samples := r.Cells[vendor].Samples; r.Key.Dataset == d.Name && r.Key.Variant == d.Variant {
			memory = max(memory, samples[compare.MemoryMetric].Centre)
			starts = append(starts, samples[results.Startup].Values...)
		}
	}
	took, start := absent, absent
	if d.Seconds > 0 {
		took = metricCell(results.ImportTime, d.Seconds)
	}
	if slices.Sort(starts); len(starts) > 0 {
		start = metricCell(results.Startup, (starts[len(starts)/2]+starts[(len(starts)-1)/2])/2)
	}
	return row{band: d.Key().Path(), cells: []cell{
		words(l.Names[vendor]), sizeCell(int64(memory)), sizeCell(d.DiskBytes), took, words(routeWords(d)), start,
	}}
}

func conditionNote(c compare.Condition) note {
	return note{tone: cmp.Or(map[compare.Equality]tone{compare.Equal: good}[c.Equality], warning), label: string(c.Equality), text: c.Name + ": " + c.Detail + "."}
}

func (l vendorLayout) absenceNotes() []note {
	var remarks []remark
	for _, r := range l.Rows {
		subject := l.names.full(r.Key)
		if r.NoRatio != nil {
			remarks = append(remarks, remark{tone: warning, label: "no ratio", kind: r.NoRatio.Detail, text: r.NoRatio.Detail, subject: subject})
		}
		for i, c := range r.Cells {
			// A mix answers for the queries within it.
			if label, reason, _ := strings.Cut(c.Absent, ": "); label != "" && !r.Key.IsPart() {
				text := joinKnown(": ", when(!strings.HasPrefix(reason, l.Names[i]+" "), l.Names[i]), reason)
				remarks = append(remarks, remark{tone: absenceTone(label), label: label, text: text, subject: subject})
			}
		}
	}
	return gather(remarks)
}

func absenceTone(label string) tone {
	if label == string(results.Failed) {
		return bad
	}
	return warning
}

func (l vendorLayout) failedChecks() (notes []note) {
	for _, run := range l.Runs {
		checks := runLayout{Run: run, names: newNamer(keysOf(run.Measurements), run)}.checkNotes()
		notes = append(notes, filtered(checks, func(n note) bool { return n.tone == bad })...)
	}
	return notes
}

func (l vendorLayout) caveats() []remark {
	remarks := caveatRemarks("", l.Caveats)
	for _, r := range l.Rows {
		for i, c := range r.Cells {
			remarks = append(remarks, caveatRemarks(l.names.full(r.Key)+" on "+l.Names[i], c.Caveats)...)
		}
	}
	return remarks
}

// origins give the commands that made the runs, and where they ran.
func (l vendorLayout) origins() []section {
	commands := known(distinct(mapped(l.Runs, func(run *results.Run) string { return shellCommand(run.Command) }))...)
	var sections []section
	for i, command := range commands {
		sections = append(sections, section{title: "Reproduce" + when(len(commands) > 1, ", command "+phrase.Grouped(i+1)), command: command})
	}
	if len(l.Runs) == 1 {
		return append(sections, section{title: "Environment", depth: inDocuments, folded: true, facts: runFacts(l.Runs[0])})
	}
	return append(sections, mapped(sideEnvironments(l.Names, l.Vendors), func(s section) section { s.command = ""; return s })...)
}
