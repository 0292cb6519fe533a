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

// OfHistory lays out the course of every figure, with its change points, for each kind of machine.
func OfHistory(h *compare.History) *Document {
	d := &Document{title: "History", verdict: historyVerdict(h)}
	var environments []section
	for i, machine := range h.Machines {
		l := newMachineLayout(machine, i+1)
		on := when(len(h.Machines) > 1, " on "+machine.Label)
		changes := section{title: "Change points" + on, table: l.changeTable()}
		trends := section{title: "Trends" + on, table: l.trendTable()}
		if !changes.empty() {
			trends.depth, trends.folded = inDocuments, true
		}
		d.sections = append(d.sections, changes, trends)
		d.timelines = append(d.timelines, mapped(machine.Runs, runName))
		environments = append(environments, latestEnvironment("Environment"+on, machine.Runs))
		if len(h.Machines) == 1 {
			d.context = slices.Concat([]string{machine.Label}, l.names.shared, []string{span(machine.Runs)})
		}
	}
	d.context = known(append(d.context, when(len(h.Machines) > 1, phrase.Counted(len(h.Machines), "machine")),
		"threshold "+phrase.Percent(h.Options.Threshold))...)
	d.sections = append(d.sections, caveatSection(caveatRemarks("", h.Caveats), 0))
	d.sections = append(d.sections, environments...)
	return d
}

func historyVerdict(h *compare.History) verdict {
	v := verdict{tone: muted, headline: strings.TrimSuffix(h.Headline(), ".")}
	var worse []compare.ChangePoint
	for _, machine := range h.Machines {
		for _, s := range machine.Series {
			if len(s.Changes) > 0 {
				v.tone = good
			}
			worse = append(worse, filtered(s.Changes, func(c compare.ChangePoint) bool { return c.Verdict == compare.Slower })...)
		}
	}
	if len(worse) > 0 {
		latest := slices.MaxFunc(worse, func(a, b compare.ChangePoint) int { return a.To.Started.Compare(b.To.Started) })
		v.tone, v.detail = bad, "The latest change for the worse: "+latest.Range()+"."
	}
	return v
}

// runName starts with a word that can stand alone on an axis.
func runName(run *results.Run) string {
	return joinKnown(" ", plain(cmp.Or(run.Git.Short(), day(run), run.ID)), when(!run.Started.IsZero(), "("+moment(run.Started)+")"))
}

func day(run *results.Run) string {
	return when(!run.Started.IsZero(), run.Started.UTC().Format("2006-01-02"))
}

func span(runs []*results.Run) string {
	days := known(mapped(runs, day)...)
	if len(days) == 0 {
		return ""
	}
	return strings.Join(distinct([]string{slices.Min(days), slices.Max(days)}), " to ")
}

type machineLayout struct {
	compare.Machine
	names    namer
	timeline int
	// firstRuns tell apart the series of one key that a new pool or new data has split.
	firstRuns map[string]string
}

func newMachineLayout(machine compare.Machine, timeline int) machineLayout {
	l := machineLayout{Machine: machine, timeline: timeline, firstRuns: map[string]string{}}
	firsts := mapped(l.measurements(), func(series []compare.Series) compare.Series { return series[0] })
	l.names = newNamer(mapped(firsts, func(s compare.Series) results.Key { return s.Key }), machine.Runs...)
	for _, sameKey := range groupBy(firsts, func(s compare.Series) string { return l.names.full(s.Key) }) {
		for _, s := range sameKey {
			if len(sameKey) > 1 && len(s.Points) > 0 {
				l.firstRuns[s.Name], _, _ = strings.Cut(runName(l.Runs[s.Points[0].Run]), " ")
			}
		}
	}
	return l
}

// measurements gathers the series of each measurement.
func (l machineLayout) measurements() [][]compare.Series {
	return groupBy(l.Series, func(s compare.Series) string { return s.Name })
}

func (l machineLayout) since(s compare.Series) string {
	return when(l.firstRuns[s.Name] != "", separator+"since "+l.firstRuns[s.Name])
}

// changeTable gathers the change points by their commit range, the latest first.
func (l machineLayout) changeTable() table {
	t := table{columns: []column{
		{title: "measurement", words: true},
		{title: "metric", words: true},
		{title: "before", spare: 2},
		{title: "after", spare: 2},
		{title: "change"},
		{title: "95% interval", spare: 1},
		{title: "verdict", words: true},
	}}
	type found struct {
		row
		run int
	}
	var changes []found
	for _, s := range l.Series {
		for _, c := range s.Changes {
			t := verdictTone(c.Verdict)
			line := row{band: changeBand(c), cells: []cell{
				words(l.names.full(s.Key) + l.since(s)), words(s.Metric.Label()), metricCell(s.Metric, c.Before), metricCell(s.Metric, c.After),
				figure(signedPercent(c.Change), c.Change).in(t), intervalCell(c.Low, c.High), words(directionWord(s.Metric, c.Verdict)).in(t),
			}}
			if c.Before == 0 { // a rise from nothing has no percentage
				line.cells[4], line.cells[5] = absent, absent
			}
			line.charts = func() []chart { return drawable(l.trendChart(s, true)) }
			changes = append(changes, found{line, s.Points[c.Index].Run})
		}
	}
	slices.SortStableFunc(changes, func(a, b found) int { return b.run - a.run })
	t.rows = banded(mapped(changes, func(f found) row { return f.row }))
	// Every series is under Trends too, so a long history need not hold each of them many times.
	for i := chartedChanges; i < len(t.rows); i++ {
		t.rows[i].charts = nil
	}
	return t
}

const chartedChanges = 100

func changeBand(c compare.ChangePoint) string {
	differences := mapped(c.Differences, func(d compare.Difference) string { return d.Name + " " + strings.Join(d.Values, " → ") })
	return joinKnown(separator, c.Range(), day(c.To), some(differences, namedSubjects))
}

func (l machineLayout) trendTable() table {
	t := table{columns: []column{{title: "measurement", words: true}, {title: "results"}, {title: "", depth: onPage}}}
	metrics := filtered(results.Metrics(), func(m results.Metric) bool {
		return slices.ContainsFunc(l.Series, func(s compare.Series) bool { return s.Metric == m })
	})
	for i, metric := range metrics {
		t.columns = append(t.columns, column{title: metric.ShortLabel(), spare: i})
	}
	for _, all := range l.measurements() {
		first := all[0]
		cells := []cell{figure(phrase.Grouped(len(first.Points)), float64(len(first.Points))), {glyph: sparkline(first.Points)}}
		for _, metric := range metrics {
			c := absent
			if i := slices.IndexFunc(all, func(s compare.Series) bool { return s.Metric == metric }); i >= 0 {
				c = latestCell(all[i])
			}
			cells = append(cells, c)
		}
		line := l.names.row(first.Key, cells...)
		line.cells[0].text += l.since(first)
		line.charts = func() []chart {
			return drawable(mapped(all, func(s compare.Series) chart { return l.trendChart(s, s.Metric == first.Metric && len(all)%2 == 1) })...)
		}
		t.rows = append(t.rows, line)
	}
	t.rows = banded(t.rows)
	t.legend = legend{always: "The latest figures.", aside: "A percentage is the change from the first level to the last."}
	return t
}

func latestCell(s compare.Series) cell {
	if len(s.Points) == 0 {
		return absent
	}
	c := metricCell(s.Metric, s.Points[len(s.Points)-1].Value)
	if n := len(s.Changes); n > 0 && s.Changes[0].Before > 0 {
		c.aside = signedPercent(s.Changes[n-1].After/s.Changes[0].Before - 1)
	}
	return c
}

// barredPoints is the most points that have room for error bars.
const barredPoints = 60

func (l machineLayout) trendChart(s compare.Series, wide bool) chart {
	y := metricAxis(s.Metric)
	y.Floating = true
	c := chart{Title: capitalised(s.Metric.Label()), X: axis{Timeline: l.timeline}, Y: y, Wide: wide}
	// Without X, a series takes half the room; a run that lacks the figure is a gap.
	runs := series{Name: "each result", Style: asPoints, Y: slices.Repeat([]float64{math.NaN()}, len(l.Runs))}
	if len(s.Points) <= barredPoints {
		runs.Y = nil
	}
	for _, p := range s.Points {
		if len(s.Points) <= barredPoints {
			runs.addSpread(float64(p.Run), results.Spread{Mean: p.Value, Deviation: p.Deviation})
		} else {
			runs.Y[p.Run] = p.Value
		}
	}
	level := series{Name: "level", Style: asLevel, Tone: muted}
	for i, change := range s.Changes {
		at := float64(s.Points[change.Index].Run)
		if i == 0 {
			level.add(float64(s.Points[0].Run), change.Before)
		}
		level.add(at, change.After)
		if last := float64(s.Points[len(s.Points)-1].Run); i == len(s.Changes)-1 && last > at {
			level.add(last, change.After)
		}
		c.Marks = append(c.Marks, mark{X: at, Label: joinKnown(" from ", ifAny(change.Before, signedPercent(change.Change)), change.To.Git.Short()), Tone: verdictTone(change.Verdict)})
	}
	c.Series = []series{runs, level}
	return c
}
