package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

var noRateHeld = cell{text: "no rate held", tone: bad}

// capacitySection shows each search for the highest rate, with its steps from the lowest rate up.
func (r runLayout) capacitySection() section {
	t := table{
		columns: []column{{title: "measurement", words: true}, {title: "rate"}, {title: "reached", spare: 2}},
		legend:  legend{always: "A rate counts only once it has held in a long step."},
	}
	searches := filtered(r.Measurements, func(m *results.Measurement) bool { return m.Capacity != nil })
	// A narrow terminal keeps the latencies that the objectives limit.
	spare := map[results.Metric]int{results.P50: 1, results.P99: 1}
	for _, m := range searches {
		for _, text := range m.Capacity.Objective {
			if limit, err := results.ParseThreshold(text); err == nil && limit.Metric.Unit() == results.Seconds {
				spare[limit.Metric] = 0
			}
		}
	}
	latencies := filtered(results.Metrics(), func(metric results.Metric) bool { _, shown := spare[metric]; return shown })
	for _, metric := range latencies {
		t.columns = append(t.columns, column{title: metric.ShortLabel(), spare: spare[metric]})
	}
	t.columns = append(t.columns, column{title: "outcome", words: true})
	var reasons []note
	for _, m := range searches {
		rate, outcome := metricCell(results.MaxRate, m.Capacity.MaxRate), words(capacityWords(m.Capacity)).in(capacityTone(m))
		switch {
		case m.Status != results.Done:
			rate, outcome.text = absent, "the search did not finish"
		case m.HeldNoRate():
			rate = words("none").in(bad)
		}
		// The reason of a sole search is in the verdict.
		if m.Status == results.Done && len(r.Measurements) > 1 {
			reasons = append(reasons, note{tone: outcome.tone, text: r.subject(m) + ": " + capacityReason(m)})
		}
		search := r.names.row(m.Key, slices.Concat([]cell{rate, {}}, make([]cell, len(latencies)), []cell{outcome})...)
		search.parts = stepRows(m, latencies)
		search.charts = func() []chart { return capacityCharts(m) }
		t.rows = append(t.rows, search)
	}
	t.rows = banded(t.rows)
	return section{title: "Capacity", table: t, notes: reasons}
}

func capacityTone(m *results.Measurement) tone {
	switch {
	case m.HeldNoRate():
		return bad
	case m.Status != results.Done || m.Unsettled():
		return warning
	}
	return good
}

// capacitySentence gives the answer of a search, or its range, for the formats that have no room for a reason.
func capacitySentence(c *results.Capacity) string {
	if c.UpTo > 0 && c.MaxRate > 0 {
		return c.Range() + " queries a second is the " + highestRateWords(c) + "; the search did not settle"
	}
	return capacityHeadline(c)
}

func capacityHeadline(c *results.Capacity) string {
	if c.MaxRate == 0 {
		return "N" + capacityWords(c)[1:]
	}
	return bareFigure(results.MaxRate, c.MaxRate) + " queries a second is the " + capacityWords(c)
}

func capacityWords(c *results.Capacity) string {
	if c.MaxRate > 0 {
		return highestRateWords(c)
	}
	return joinKnown(" ", "no rate", when(c.Stream != "", "of "+c.Stream), "held", strings.Join(c.Objective, " and "), when(slices.ContainsFunc(c.Steps, stepHeld), "for long"))
}

func highestRateWords(c *results.Capacity) string {
	return "highest rate" + when(c.Stream != "", " of "+c.Stream) + ifAny(len(c.Objective), " with "+strings.Join(c.Objective, " and "))
}

func stepHeld(s results.CapacityStep) bool { return s.Passed }

// capacityReason says why a finished search has no higher answer.
func capacityReason(m *results.Measurement) string {
	c, rates := m.Capacity, m.Metrics[results.MaxRate].Values
	var several, doubt string
	if len(rates) > 1 && slices.Max(rates) > c.MaxRate {
		several = fmt.Sprintf("This is the lowest of %d searches, of which the best found %s.", len(rates), results.MaxRate.Format(slices.Max(rates)))
	}
	held := filtered(c.Steps, stepHeld)
	if c.MaxRate == 0 && len(held) > 0 && several == "" {
		doubt = fmt.Sprintf("%s held, up to %s, but no long one did.", phrase.Counted(len(held), "short step"), results.QPS.Format(slices.MaxFunc(held, byRate).Rate))
	} else if c.MaxRate > 0 && m.Unsettled() {
		doubt = "The search did not settle, and the limit may be as high as " + results.MaxRate.Format(c.UpTo) + "."
	}
	missed := filtered(c.Steps, func(s results.CapacityStep) bool { return !s.Passed && s.Rate > c.MaxRate })
	if len(missed) == 0 {
		return joinKnown(" ", "No step at a higher rate missed.", several, doubt)
	}
	// A long step is better evidence than a short one.
	if long := filtered(missed, func(s results.CapacityStep) bool { return s.Confirming }); len(long) > 0 {
		missed = long
	}
	next := slices.MinFunc(missed, byRate)
	return joinKnown(" ", several, doubt, "The step at "+results.QPS.Format(next.Rate)+" "+missWords(next)+".")
}

func byRate(a, b results.CapacityStep) int { return cmp.Compare(a.Rate, b.Rate) }

func missWords(step results.CapacityStep) string {
	return joinKnown(": ", "missed", strings.TrimPrefix(step.Reason, "missed "))
}

// stepOutcomes are the ways in which a step can end, as the table says and the charts draw them.
var stepOutcomes = [...]series{
	{Name: "held", Style: asDots, Tone: good},
	{Name: "held briefly", Style: asRings, Tone: good},
	{Name: "missed", Style: asCrosses, Tone: bad},
}

// outcomeOf indexes stepOutcomes.
func outcomeOf(step results.CapacityStep) int {
	switch {
	case !step.Passed:
		return 2
	case !step.Confirming:
		return 1
	}
	return 0
}

func stepRows(m *results.Measurement, latencies []results.Metric) []row {
	var rows []row
	for i, step := range m.Capacity.Steps {
		cells := []cell{words(fmt.Sprintf("step %d%s", i+1, when(step.Confirming, ", long"))), metricCell(results.QPS, step.Rate)}
		for _, metric := range append([]results.Metric{results.QPS}, latencies...) {
			c := absent
			if value, measured := step.Metrics[metric]; measured {
				c = metricCell(metric, value)
			}
			cells = append(cells, c)
		}
		outcome := words(stepOutcomes[outcomeOf(step)].Name)
		if !step.Passed {
			outcome = words(missWords(step)).in(warning)
		} else if step.Confirming && step.Rate == m.Capacity.MaxRate && m.Status == results.Done {
			outcome = words("held: the result").in(good)
		}
		rows = append(rows, row{cells: append(cells, outcome)})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.cells[1].value, b.cells[1].value) })
	return rows
}

// capacityCharts plot every step against the rate asked for: in each figure that the objective limits, and in throughput.
func capacityCharts(m *results.Measurement) []chart {
	c := m.Capacity
	steps := slices.SortedStableFunc(slices.Values(c.Steps), byRate)
	rates := distinct(mapped(steps, func(s results.CapacityStep) float64 { return s.Rate }))
	var metrics []results.Metric
	limits := map[results.Metric][]limit{}
	for _, text := range c.Objective {
		if t, err := results.ParseThreshold(text); err == nil {
			metrics = append(metrics, t.Metric)
			limits[t.Metric] = append(limits[t.Metric], limit{Y: t.Limit, Label: text})
		}
	}
	if !slices.ContainsFunc(metrics, func(m results.Metric) bool { return m.Unit() == results.Seconds }) {
		metrics = append(metrics, results.P99)
	}
	return drawable(mapped(distinct(append(metrics, results.QPS)), func(metric results.Metric) chart {
		drawn := chart{
			Title: capitalised(metric.Label()) + " by rate", X: axis{Label: "rate asked, QPS", Log: suitsLogAxis(rates)}, Y: metricAxis(metric),
			Series: stepSeries(steps, metric), Limits: limits[metric],
		}
		drawn.Y.Log = metric.Unit() == results.Seconds
		if metric == results.QPS {
			drawn.Y.Log, drawn.Y.Floating = drawn.X.Log, true
			drawn.Series = append(drawn.Series, series{Name: "asked", Style: asGuide, Tone: muted, X: rates, Y: rates})
		}
		if c.MaxRate > 0 && m.Status == results.Done {
			drawn.Marks = []mark{{X: c.MaxRate, Label: "highest rate " + bareFigure(results.QPS, c.MaxRate), Tone: good}}
		}
		return drawn
	})...)
}

// stepSeries has a series for each outcome, and in it a point for each step.
func stepSeries(steps []results.CapacityStep, metric results.Metric) []series {
	byOutcome := stepOutcomes
	for _, step := range steps {
		if value, measured := step.Metrics[metric]; measured {
			byOutcome[outcomeOf(step)].add(step.Rate, value)
		}
	}
	return byOutcome[:]
}
