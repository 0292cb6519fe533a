package report

import (
	"cmp"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/benchgraph/benchgraph/results"
)

// A dimension is a setting that a run may have swept.
type dimension struct {
	name string
	// value is the key's setting, and without is the key with that setting removed.
	value   func(results.Key) string
	without func(results.Key) results.Key
	// ofRate leaves out searches, whose rate is only where they began.
	ofRate bool
}

func dimensions(keys []results.Key) []dimension {
	all := []dimension{
		{
			name:    "workers",
			value:   func(k results.Key) string { return strconv.Itoa(k.Workers) },
			without: func(k results.Key) results.Key { k.Workers = 0; return k },
		},
		{
			name: "rate", ofRate: true,
			value: func(k results.Key) string {
				return when(k.Rate.QPS > 0 && k.Rate.RampTo == 0 && !k.Rate.Poisson, strconv.FormatFloat(k.Rate.QPS, 'f', -1, 64))
			},
			without: func(k results.Key) results.Key { k.Rate = results.Rate{}; return k },
		},
		{
			name: "Poisson rate", ofRate: true,
			value: func(k results.Key) string {
				return when(k.Rate.RampTo == 0 && k.Rate.Poisson, strconv.FormatFloat(k.Rate.QPS, 'f', -1, 64))
			},
			without: func(k results.Key) results.Key { k.Rate = results.Rate{}; return k },
		},
		{
			name:    "variant",
			value:   func(k results.Key) string { return k.Variant },
			without: func(k results.Key) results.Key { k.Variant = ""; return k },
		},
	}
	for _, name := range variableNames(keys) {
		all = append(all, dimension{
			name:  results.SettingName(name),
			value: func(k results.Key) string { return k.Variables[name] },
			without: func(k results.Key) results.Key {
				k.Variables = maps.Clone(k.Variables)
				delete(k.Variables, name)
				return k
			},
		})
	}
	return all
}

// A sweep is the measurements that differ only in one dimension and in their target.
type sweep struct {
	dimension
	key    results.Key
	points []*results.Measurement
	// gaps are the measurements without a result, on the lines that have a point.
	gaps []*results.Measurement
	// values are the settings in the order of the axis, and positions where they stand on it.
	values    []string
	positions []float64
	numeric   bool
}

func findSweeps(measurements []*results.Measurement) []sweep {
	var sweeps []sweep
	for _, d := range dimensions(keysOf(measurements)) {
		swept := filtered(measurements, func(m *results.Measurement) bool { return d.value(m.Key) != "" && (!isSearch(m) || !d.ofRate) })
		for _, alike := range groupBy(swept, func(m *results.Measurement) string { return d.without(m.Key).ID() }) {
			if s := newSweep(d, alike); len(s.values) > 1 {
				sweeps = append(sweeps, s)
			}
		}
	}
	return sweeps
}

func isSearch(m *results.Measurement) bool {
	_, searched := m.Metrics[results.MaxRate]
	return searched || m.Capacity != nil
}

func newSweep(d dimension, alike []*results.Measurement) sweep {
	isPoint := func(m *results.Measurement) bool { return m.Status == results.Done && !m.HeldNoRate() }
	s := sweep{dimension: d, key: d.without(alike[0].Key), points: filtered(alike, isPoint)}
	s.key.Target = ""
	if len(alike) == 1 {
		return s
	}
	lines := distinct(mapped(s.points, s.lineOf))
	alike = filtered(alike, func(m *results.Measurement) bool { return slices.Contains(lines, s.lineOf(m)) })
	s.gaps = filtered(alike, func(m *results.Measurement) bool { return !isPoint(m) })
	s.values = distinct(mapped(alike, func(m *results.Measurement) string { return d.value(m.Key) }))
	number := func(value string) float64 {
		n, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsInf(n, 0) {
			return math.NaN()
		}
		return n
	}
	if s.numeric = !slices.ContainsFunc(mapped(s.values, number), math.IsNaN); s.numeric {
		slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
		s.positions = mapped(s.values, number)
		return s
	}
	for i := range s.values {
		s.positions = append(s.positions, float64(i))
	}
	return s
}

// sweepSection draws curves through the measurements that differ in one setting.
func sweepSection(measurements []*results.Measurement, runs ...*results.Run) section {
	t := table{
		columns: []column{
			{title: "measurement", words: true},
			{title: "swept", words: true},
			{title: "lowest QPS"},
			{title: "highest QPS"},
			{title: "highest at", words: true},
			{title: "no result at", words: true},
		},
		legend: legend{aside: "Error bars are one standard deviation between repetitions."},
	}
	sweeps := findSweeps(measurements)
	names := newNamer(mapped(sweeps, func(s sweep) results.Key { return s.key }), runs...)
	for _, s := range sweeps {
		speed := s.speed()
		byThroughput := func(a, b *results.Measurement) int {
			return cmp.Compare(a.Metrics[speed].Mean, b.Metrics[speed].Mean)
		}
		lowest, highest := slices.MinFunc(s.points, byThroughput), slices.MaxFunc(s.points, byThroughput)
		line := names.row(s.key,
			words(s.name+" "+strings.Join(s.values, ", ")),
			spreadCell(lowest, speed), spreadCell(highest, speed),
			words(s.pointName(highest)), words(some(mapped(s.gaps, s.pointName))).in(bad))
		line.charts = func() []chart { return s.charts(reasonsAnchor(runs...)) }
		t.rows = append(t.rows, line)
	}
	t.rows = banded(t.rows)
	return section{title: "Sweeps", depth: onPage, table: t}
}

// speed is what the sweep is read by. That of a search is the rate which it found.
func (s sweep) speed() results.Metric {
	if isSearch(s.points[0]) {
		return results.MaxRate
	}
	return results.QPS
}

func (s sweep) pointName(m *results.Measurement) string {
	several := slices.ContainsFunc(s.points, func(p *results.Measurement) bool { return s.lineOf(p) != s.lineOf(m) })
	return joinKnown(separator, s.name+" "+s.value(m.Key), when(several, s.lineOf(m)))
}

// reasonsAnchor names the section that says why measurements have no result. A page may have one for each run.
func reasonsAnchor(runs ...*results.Run) string {
	return "reasons" + strings.Join(mapped(runs, func(run *results.Run) string { return "-" + hex.EncodeToString([]byte(run.ID)) }), "")
}

// withGaps marks the missing points of a chart, and says under it why each is missing.
func (s sweep) withGaps(c chart, gaps []*results.Measurement, anchor string) chart {
	const longestReason = 120
	for _, m := range gaps {
		status, _, _ := strings.Cut(statusCell(m).text, ":")
		c.Marks = append(c.Marks, mark{X: s.positions[slices.Index(s.values, s.value(m.Key))], Label: status, Tone: statusCell(m).tone})
		reason := ansi.Truncate(strings.Join(plainLines(m.Reason), " "), longestReason, "…")
		c.Gaps = append(c.Gaps, gap{Text: joinKnown(": ", status+" at "+s.pointName(m), reason), Anchor: when(!m.HeldNoRate(), anchor)})
	}
	c.Marks = distinct(c.Marks)
	return c
}

func (s sweep) charts(anchor string) []chart {
	x := axis{Label: s.name, Exact: true}
	if !s.numeric {
		x = axis{Label: s.name, Names: s.values}
	}
	x.Log = s.numeric && suitsLogAxis(s.positions)
	return drawable(mapped([]results.Metric{s.speed(), results.P99}, func(metric results.Metric) chart {
		return s.withGaps(chart{Title: capitalised(metric.Label()) + " by " + s.name, X: x, Y: metricAxis(metric), Series: s.curves(metric)}, s.gaps, anchor)
	})...)
}

// curves has a line for each target, which breaks where a figure is missing.
func (s sweep) curves(metric results.Metric) []series {
	return mapped(groupBy(s.points, s.lineOf), func(points []*results.Measurement) series {
		curve := series{Name: s.lineOf(points[0]), Style: asCurve}
		byValue := map[string]*results.Measurement{}
		for _, m := range points {
			byValue[s.value(m.Key)] = m
		}
		for i, value := range s.values {
			if m := byValue[value]; m != nil && len(m.Metrics[metric].Values) > 0 {
				curve.addSpread(s.positions[i], m.Metrics[metric])
			} else {
				curve.addRange(s.positions[i], math.NaN(), math.NaN(), math.NaN())
			}
		}
		return curve
	})
}
