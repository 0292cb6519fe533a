package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// resourceUnits names one of each swept thing that throughput should grow with.
var resourceUnits = map[string]string{"workers": "worker", "server-cores": "server core", "database-workers": "server thread", "cpu-limit": "server CPU"}

// flatGain is the gain for each doubling below which a curve is flat.
const flatGain = 0.1

// A scaling is one target's throughput as it gets more of a resource. It has at least two points, in ascending order.
type scaling struct {
	key    results.Key
	unit   string
	points []scalingPoint
	// ofServer says that the resource is the server's, and not connections.
	ofServer bool
	// gaps are the measurements of the curve that have no result, and sweep is what they are missing from.
	gaps  []*results.Measurement
	sweep sweep
}

type scalingPoint struct {
	*results.Measurement
	amount float64
	metric results.Metric
}

func (p scalingPoint) throughput() float64 { return p.Metrics[p.metric].Mean }

// margin is two standard errors of the throughput, as a share of it.
func (p scalingPoint) margin() float64 {
	spread := p.Metrics[p.metric]
	return 2 * spread.Deviation / math.Sqrt(float64(max(len(spread.Values), 1))) / spread.Mean
}

// findScalings leaves out the loads whose throughput is set by a schedule.
func findScalings(measurements []*results.Measurement) (scalings []scaling) {
	free := filtered(measurements, func(m *results.Measurement) bool {
		return len(m.Streams) == 0 && (m.Rate.QPS == 0 || m.Capacity != nil)
	})
	for _, s := range findSweeps(free) {
		if resourceUnits[s.name] == "" || !s.numeric {
			continue
		}
		for _, measurements := range groupBy(s.points, s.lineOf) {
			if c := s.scalingOf(measurements); len(c.points) > 1 {
				scalings = append(scalings, c)
			}
		}
	}
	return scalings
}

func (s sweep) scalingOf(measurements []*results.Measurement) scaling {
	c := scaling{key: s.key, unit: resourceUnits[s.name], ofServer: s.name != "workers", sweep: s}
	c.key.Target = s.lineOf(measurements[0])
	c.gaps = filtered(s.gaps, func(m *results.Measurement) bool { return s.lineOf(m) == c.key.Target && c.amountOf(m) > 0 })
	for i, value := range s.values {
		at := slices.IndexFunc(measurements, func(m *results.Measurement) bool { return s.value(m.Key) == value })
		if at < 0 {
			continue
		}
		p := scalingPoint{measurements[at], s.positions[i], results.QPS}
		if p.Capacity != nil {
			p.metric = results.MaxRate
		}
		// An amount of zero stands for a default.
		if p.amount > 0 && p.throughput() > 0 {
			c.points = append(c.points, p)
		}
	}
	return c
}

func (c scaling) amountOf(m *results.Measurement) float64 {
	return c.sweep.positions[slices.Index(c.sweep.values, c.sweep.value(m.Key))]
}

func (c scaling) speedUp(p scalingPoint) float64 { return p.throughput() / c.points[0].throughput() }

func (c scaling) efficiency(p scalingPoint) float64 {
	return c.speedUp(p) / (p.amount / c.points[0].amount)
}

// flatFrom returns the first point on which no later one gains flatGain for each doubling, which
// is the last if the curve still rises. Each gain is taken so many of its margins higher.
func (c scaling) flatFrom(margins float64) int {
	for i, from := range c.points {
		gains := func(to scalingPoint) bool {
			gain := math.Log(to.throughput()/from.throughput()) + margins*math.Hypot(from.margin(), to.margin())
			return gain >= math.Log1p(flatGain)*math.Log2(to.amount/from.amount)
		}
		if !slices.ContainsFunc(c.points[i+1:], gains) {
			return i
		}
	}
	return len(c.points) - 1
}

func (c scaling) amountWords(amount float64) string {
	if amount == math.Trunc(amount) {
		return phrase.Counted(int64(amount), c.unit)
	}
	return fmt.Sprint(amount, " ", c.unit, "s")
}

// finding says where the curve flattens, as far as the spread of its repetitions allows.
func (c scaling) finding() string {
	last := len(c.points) - 1
	earliest, latest := c.flatFrom(-1), c.flatFrom(1)
	from := c.amountWords(c.points[earliest].amount)
	switch {
	case earliest == last:
		return "still rises at " + from
	case latest == last:
		return "may flatten from " + from + " on (undecided)"
	case earliest < latest:
		return fmt.Sprintf("flattens between %v and %s", c.points[earliest].amount, c.amountWords(c.points[latest].amount)) + c.otherLimit(latest)
	}
	return "flattens at " + from + c.otherLimit(latest)
}

// otherLimit names what, apart from the server, may have kept the curve flat from a point on.
func (c scaling) otherLimit(flat int) string {
	saturated := func(p scalingPoint) bool {
		return slices.ContainsFunc(p.Caveats, func(c results.Caveat) bool { return c.Code == "client-saturated" })
	}
	switch p := c.points[flat]; {
	case slices.ContainsFunc(c.points[flat:], saturated):
		return ", where the client may have been the limit"
	case c.ofServer && float64(p.Workers) <= p.amount:
		return ", under a load of only " + phrase.Counted(p.Workers, "worker")
	}
	return ""
}

func speedUpWords(factor float64) string { return fmt.Sprintf("%.2f×", factor) }

func wholePercent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }

// scalingHeadline is empty without a scaling.
func scalingHeadline(scalings []scaling) string {
	switch len(scalings) {
	case 0:
		return ""
	case 1:
		c := scalings[0]
		flat := c.flatFrom(-1)
		if flat == 0 || flat != c.flatFrom(1) {
			return "Throughput " + c.finding()
		}
		return fmt.Sprintf("Throughput %s: %s that of %s, at %s efficiency",
			c.finding(), speedUpWords(c.speedUp(c.points[flat])), c.amountWords(c.points[0].amount), wholePercent(c.efficiency(c.points[flat])))
	}
	alike := groupBy(scalings, scaling.finding)
	slices.SortStableFunc(alike, func(a, b []scaling) int { return len(b) - len(a) })
	const mostFindings = 3
	findings := mapped(alike[:min(len(alike), mostFindings)], func(same []scaling) string {
		return fmt.Sprintf("%s (%d of %d curves)", same[0].finding(), len(same), len(scalings))
	})
	return "Throughput " + strings.Join(findings, "; ") + when(len(alike) > mostFindings, "; the table has the rest")
}

func scalingSection(scalings []scaling, run *results.Run) section {
	t := table{
		columns: []column{{title: "measurement", words: true}, {title: "QPS"}, {title: "speed-up"}, {title: "efficiency"}, {title: "the curve", words: true}},
		legend: legend{always: "Speed-up is against the first point, and efficiency is its share of the ideal. " +
			"A curve flattens where no later point gains " + wholePercent(flatGain) + " for each doubling."},
	}
	names := newNamer(mapped(scalings, func(c scaling) results.Key { return c.key }), run)
	var single, shared bool
	for _, c := range scalings {
		whole := names.row(c.key, cell{}, cell{}, cell{}, words(c.finding()))
		for _, p := range c.points {
			whole.parts = append(whole.parts, row{cells: []cell{
				figure(c.amountWords(p.amount), p.amount), spreadCell(p.Measurement, p.metric),
				figure(speedUpWords(c.speedUp(p)), c.speedUp(p)), figure(wholePercent(c.efficiency(p)), c.efficiency(p)), {},
			}})
			single = single || len(p.Metrics[p.metric].Values) == 1
			shared = shared || c.ofServer && len(p.Settings.ClientCPUs) == 0 && p.Settings.LoadOn != "kubernetes"
		}
		for _, m := range c.gaps {
			whole.parts = append(whole.parts, row{cells: []cell{figure(c.amountWords(c.amountOf(m)), c.amountOf(m)), statusCell(m)}})
		}
		slices.SortStableFunc(whole.parts, func(a, b row) int { return cmp.Compare(a.cells[0].value, b.cells[0].value) })
		whole.charts = func() []chart { return c.charts(reasonsAnchor(run)) }
		t.rows = append(t.rows, whole)
	}
	t.rows = banded(t.rows)
	t.legend.always = joinKnown(" ", t.legend.always,
		when(single, "One repetition cannot show how much of a gain is chance."),
		when(shared, "The client had no processors of its own, so it took some of the server's time."))
	return section{title: "Scaling", table: t}
}

func (c scaling) charts(anchor string) []chart {
	measured, ideal := series{Name: "measured", Style: asCurve}, series{Name: "ideal", Style: asGuide, Tone: muted}
	speedUps := map[float64]float64{}
	for _, m := range c.gaps {
		speedUps[c.amountOf(m)] = math.NaN()
	}
	for _, p := range c.points {
		speedUps[p.amount] = c.speedUp(p)
	}
	for _, amount := range slices.Sorted(maps.Keys(speedUps)) {
		measured.add(amount, speedUps[amount])
		ideal.add(amount, amount/c.points[0].amount)
	}
	speedUp := chart{Title: "Speed-up by " + c.unit + "s", Series: []series{measured, ideal}}
	// Both axes are alike, so that the ideal is a straight line and does not flatten the curve.
	speedUp.X = axis{Label: c.unit + "s", Exact: true, Log: suitsLogAxis(ideal.X)}
	speedUp.Y = axis{Log: speedUp.X.Log}
	if flat := c.flatFrom(1); flat < len(c.points)-1 {
		speedUp.Marks = []mark{{X: c.points[flat].amount, Label: "flat from here"}}
	}
	return drawable(c.sweep.withGaps(speedUp, c.gaps, anchor))
}

// lineOf names the curve that a point lies on: its target, without the swept setting that a server has in its name.
func (s sweep) lineOf(m *results.Measurement) string {
	item := strings.TrimPrefix(s.name, "vendor-specific.") + "=" + s.value(m.Key)
	return strings.NewReplacer("["+item+"]", "", "["+item+" ", "[", " "+item+"]", "]", " "+item+" ", " ").Replace(m.Target)
}
