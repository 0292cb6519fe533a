package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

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
			name:  name,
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
	// values are the settings in the order of the axis, and positions where they stand on it.
	values    []string
	positions []float64
	numeric   bool
}

func findSweeps(measurements []*results.Measurement) []sweep {
	var sweeps []sweep
	for _, d := range dimensions(keysOf(measurements)) {
		measured := filtered(measurements, func(m *results.Measurement) bool {
			_, searched := m.Metrics[results.MaxRate]
			return m.Status == results.Done && d.value(m.Key) != "" && (!searched || !d.ofRate)
		})
		for _, points := range groupBy(measured, func(m *results.Measurement) string { return d.without(m.Key).ID() }) {
			if s := newSweep(d, points); len(s.values) > 1 {
				sweeps = append(sweeps, s)
			}
		}
	}
	return sweeps
}

func newSweep(d dimension, points []*results.Measurement) sweep {
	s := sweep{dimension: d, key: d.without(points[0].Key), points: points}
	s.key.Target = ""
	s.values = distinct(mapped(points, func(m *results.Measurement) string { return d.value(m.Key) }))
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
		},
		legend: legend{aside: "Error bars are one standard deviation between repetitions."},
	}
	sweeps := findSweeps(measurements)
	names := newNamer(mapped(sweeps, func(s sweep) results.Key { return s.key }), runs...)
	for _, s := range sweeps {
		byThroughput := func(a, b *results.Measurement) int {
			return cmp.Compare(a.Metrics[results.QPS].Mean, b.Metrics[results.QPS].Mean)
		}
		lowest, highest := slices.MinFunc(s.points, byThroughput), slices.MaxFunc(s.points, byThroughput)
		line := names.row(s.key,
			words(s.name+" "+strings.Join(s.values, ", ")),
			spreadCell(lowest, results.QPS), spreadCell(highest, results.QPS),
			words(joinKnown(separator, s.name+" "+s.value(highest.Key), when(severalTargets(s.points), highest.Target))))
		line.charts = s.charts
		t.rows = append(t.rows, line)
	}
	t.rows = banded(t.rows)
	return section{title: "Sweeps", depth: onPage, table: t}
}

func (s sweep) charts() []chart {
	x := axis{Label: s.name, Exact: true}
	if !s.numeric {
		x = axis{Label: s.name, Names: s.values}
	}
	x.Log = s.numeric && suitsLogAxis(s.positions)
	return drawable(
		chart{Title: "Throughput by " + s.name, X: x, Y: axis{Label: "QPS"}, Series: s.curves(results.QPS)},
		chart{Title: "p99 latency by " + s.name, X: x, Y: axis{Unit: results.Seconds}, Series: s.curves(results.P99)},
	)
}

// curves has a line for each target.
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
			}
		}
		return curve
	})
}
