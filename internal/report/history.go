package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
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
		d.timelines = append(d.timelines, l.runNames)
		environments = append(environments, latestEnvironment("Environment"+on, machine.Runs))
		if len(h.Machines) == 1 {
			d.context = slices.Concat([]string{machine.Label}, l.names.shared, []string{phrase.Counted(len(machine.Runs), "run"), span(machine.Runs)})
		}
	}
	d.context = known(append(d.context, when(len(h.Machines) > 1, phrase.Counted(len(h.Machines), "machine")),
		"threshold "+phrase.Percent(h.Options.Threshold))...)
	d.sections = append(d.sections, caveatSection(caveatRemarks("", h.Caveats), 0))
	d.sections = append(d.sections, environments...)
	return d
}

func historyVerdict(h *compare.History) verdict {
	if failure := h.LatestFailure(); failure != "" {
		return verdict{tone: bad, headline: "A measurement failed in the latest result", detail: joinKnown(" ", phrase.OneLine(strings.TrimSuffix(failure, "."))+".", h.Headline())}
	}
	v := verdict{tone: muted, headline: strings.TrimSuffix(h.Headline(), ".")}
	shifts := h.Shifts()
	if len(shifts) == 0 {
		// Finding nothing is no comfort where a step was passed over, or could not have been found.
		doubts := filtered(h.Caveats, func(c results.Caveat) bool {
			return slices.Contains([]results.CaveatCode{compare.ShortHistory, compare.UnlikeCounts, compare.MachineDrift, compare.Spiky}, c.Code)
		})
		if len(doubts) > 0 {
			v.tone, v.detail = warning, doubts[0].Message
		}
		return v
	}
	first, others := shifts[0], shifts[1:]
	switch {
	case first.Verdict == compare.Faster:
		v.tone = good
	case first.Holds:
		v.tone = bad
	default:
		v.tone = warning
	}
	const mostTold = 2
	told := others[:min(len(others), mostTold)]
	differing := mapped(first.Differences, func(d compare.Difference) string { return d.Name })
	v.detail = joinKnown(" ", ifAny(len(differing), "The runs before and after it differ in "+some(differing)+"."),
		strings.Join(mapped(told, compare.Shift.Sentence), " "), ifAny(len(others)-len(told), "The table has "+phrase.Counted(len(others)-len(told), "more change")+"."))
	return v
}

// runNames each start with a word that can stand alone on an axis: the commit, or else the day if that tells the runs apart, or else a number.
func runNames(runs []*results.Run) []string {
	daily := len(distinct(known(mapped(runs, day)...))) == len(runs)
	names := make([]string, len(runs))
	for i, run := range runs {
		word := cmp.Or(run.Git.Short(), when(daily, day(run)), "#"+strconv.Itoa(i+1))
		names[i] = plain(word + " (" + joinKnown(", ", when(run.Git.Commit == "", run.ID), moment(run.Started)) + ")")
	}
	return mapped(names, func(name string) string { return strings.TrimSuffix(name, " ()") })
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
	runNames []string
	// firstRuns tell apart the series of one key that a new pool or new data has split.
	firstRuns map[string]string
}

func newMachineLayout(machine compare.Machine, timeline int) machineLayout {
	l := machineLayout{Machine: machine, timeline: timeline, runNames: runNames(machine.Runs), firstRuns: map[string]string{}}
	firsts := mapped(l.measurements(), func(series []compare.Series) compare.Series { return series[0] })
	l.names = newNamer(mapped(firsts, func(s compare.Series) results.Key { return s.Key }), machine.Runs...)
	for _, sameKey := range groupBy(firsts, func(s compare.Series) string { return l.names.full(s.Key) }) {
		for _, s := range sameKey {
			if len(sameKey) > 1 && len(s.Points) > 0 {
				l.firstRuns[s.Name], _, _ = strings.Cut(l.runNames[s.Points[0].Run], " ")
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

// changeTable gathers the change points by their commit range, the latest first, and within it the worst.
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
	type place struct {
		run  int
		name string
	}
	type found struct {
		row
		place
	}
	var changes []found
	// harm is how many times worse a measurement got in a run, in its worst figure. It is zero for a gain.
	harm := map[place]float64{}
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
			at := place{s.Points[c.Index].Run, s.Name}
			if c.Verdict == compare.Slower {
				harm[at] = max(harm[at], c.After/c.Before, c.Before/c.After)
			}
			changes = append(changes, found{line, at})
		}
	}
	slices.SortStableFunc(changes, func(a, b found) int { return cmp.Or(b.run-a.run, cmp.Compare(harm[b.place], harm[a.place])) })
	t.rows = banded(mapped(changes, func(f found) row { return f.row }))
	// Every series is under Trends too, so a long history need not hold each of them many times.
	for i := chartedChanges; i < len(t.rows); i++ {
		t.rows[i].charts = nil
	}
	return t
}

const chartedChanges = 100

func changeBand(c compare.ChangePoint) string {
	differences := mapped(c.Differences, func(d compare.Difference) string {
		return d.Name + " " + strings.Join(mapped(d.Values, shortHashes), " → ")
	})
	return joinKnown(separator, c.Range(), day(c.To), some(differences))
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
		first, _, _ := strings.Cut(l.runNames[s.Points[change.Index].Run], " ")
		c.Marks = append(c.Marks, mark{X: at, Label: joinKnown(" from ", ifAny(change.Before, signedPercent(change.Change)), first), Tone: verdictTone(change.Verdict)})
	}
	c.Series = []series{runs, level}
	return c
}
