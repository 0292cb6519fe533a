package results

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// A Metric names a figure of a measurement.
type Metric string

// The metrics, as flags and files spell them.
const (
	QPS       Metric = "qps"
	Min       Metric = "min"
	Mean      Metric = "mean"
	P50       Metric = "p50"
	P75       Metric = "p75"
	P90       Metric = "p90"
	P95       Metric = "p95"
	P99       Metric = "p99"
	P999      Metric = "p99.9"
	Max       Metric = "max"
	ErrorRate Metric = "errors"
	PeakRAM   Metric = "ram"
	// LiveRAM is the resident memory with LiveHeap in place of the whole heap. Only a server with LiveMemory has the three.
	LiveRAM   Metric = "live-ram"
	LiveHeap  Metric = "heap"
	PageCache Metric = "page-cache"
	// CPU is the server's processor time for each success, which does not depend on the count.
	CPU     Metric = "cpu"
	Startup Metric = "startup"
	MaxRate Metric = "max-rate"
	// Duration is the mean time that a worker was busy. It grows with the count.
	Duration Metric = "duration"
	// Parsing, Planning and Execution are the mean times that Memgraph reports for a query. FalkorDB's Execution covers all three.
	Parsing   Metric = "parsing"
	Planning  Metric = "planning"
	Execution Metric = "execution"
	// Typical is the throughput in the middle half of a duel's slices, which leaves out the machine's and the server's stalls.
	Typical Metric = "typical"
	// MachineSpeed is a figure of the machine, by which other figures are judged. It is not among Metrics.
	MachineSpeed Metric = "machine"
	// ImportTime belongs to a dataset, not to a measurement.
	ImportTime Metric = "import"
)

// A metricInfo declares a metric.
type metricInfo struct {
	metric Metric
	// label is for a sentence, short for a narrow column, and alias is another name that flags take.
	label, short, alias string
	unit                Unit
	higherIsBetter      bool
	margin              float64
}

// metricTable is in the order that reports show.
var metricTable = []metricInfo{
	{metric: QPS, label: "throughput", alias: "throughput", unit: PerSecond, higherIsBetter: true, margin: 0.05},
	{metric: Typical, label: "typical throughput", short: "typical", unit: PerSecond, higherIsBetter: true, margin: 0.05},
	{metric: MaxRate, label: "highest rate", unit: PerSecond, higherIsBetter: true, margin: 0.05},
	{metric: Min, unit: Seconds, margin: 0.1},
	{metric: Mean, unit: Seconds, margin: 0.1},
	{metric: P50, alias: "median", unit: Seconds, margin: 0.1},
	{metric: P75, unit: Seconds, margin: 0.1},
	{metric: P90, unit: Seconds, margin: 0.15},
	{metric: P95, unit: Seconds, margin: 0.25},
	{metric: P99, unit: Seconds, margin: 0.5},
	{metric: P999, alias: "p999", unit: Seconds, margin: 1},
	{metric: Max, unit: Seconds, margin: 1},
	{metric: ErrorRate, unit: Fraction, margin: 0.25},
	{metric: PeakRAM, label: "peak RAM", short: "RAM", alias: "memory", unit: Bytes, margin: 0.1},
	{metric: LiveRAM, label: "live RAM", unit: Bytes, margin: 0.25},
	{metric: LiveHeap, label: "live heap", short: "heap", unit: Bytes, margin: 0.25},
	{metric: PageCache, label: "page cache in use", short: "page cache", unit: Bytes, margin: 0.25},
	{metric: CPU, label: "CPU per query", short: "CPU", unit: Seconds, margin: 0.1},
	{metric: Startup, label: "start-up time", short: "start-up", unit: Seconds, margin: 0.25},
	{metric: ImportTime, label: "import time", short: "import", unit: Seconds, margin: 0.25},
	{metric: Duration, unit: Seconds, margin: 0.05},
	{metric: Parsing, label: "parsing time", unit: Seconds, margin: 0.1},
	{metric: Planning, label: "planning time", unit: Seconds, margin: 0.1},
	{metric: Execution, label: "execution time", unit: Seconds, margin: 0.1},
}

// info is empty for a metric that this release does not know, such as one in a newer file.
func (m Metric) info() *metricInfo {
	for i := range metricTable {
		if metricTable[i].metric == m {
			return &metricTable[i]
		}
	}
	return &metricInfo{}
}

// Metrics returns every metric, in the order that reports show them.
func Metrics() []Metric {
	metrics := make([]Metric, len(metricTable))
	for i, info := range metricTable {
		metrics[i] = info.metric
	}
	return metrics
}

// ParseMetric returns the metric that a user named.
func ParseMetric(name string) (Metric, error) {
	spelt := strings.ToLower(strings.TrimSpace(name))
	var known []string
	for _, info := range metricTable {
		if spelt == string(info.metric) || spelt == info.alias && spelt != "" {
			return info.metric, nil
		}
		known = append(known, string(info.metric))
	}
	return "", fault.Input("unknown metric %q: %s", name, suggest.Hint(spelt, known))
}

// ParseMetrics reads lists of metrics, separated by commas or spaces. The word all stands for every metric.
func ParseMetrics(lists ...string) (metrics []Metric, err error) {
	for _, list := range lists {
		names := strings.Fields(strings.ReplaceAll(list, ",", " "))
		if len(names) == 0 {
			return nil, fault.Input("name a metric, such as qps or p99")
		}
		for _, name := range names {
			if strings.EqualFold(name, "all") {
				return Metrics(), nil
			}
			metric, err := ParseMetric(name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(metrics, metric) {
				metrics = append(metrics, metric)
			}
		}
	}
	return metrics, nil
}

// Label is the metric's name in a heading or a sentence.
func (m Metric) Label() string { return cmp.Or(m.info().label, string(m)) }

// ShortLabel is Label for a narrow column.
func (m Metric) ShortLabel() string { return cmp.Or(m.info().short, m.Label()) }

// HigherIsBetter says which way an improvement goes.
func (m Metric) HigherIsBetter() bool { return m.info().higherIsBetter }

// Margin is the change, as a fraction, that "no change" rules out unless the user chooses another.
func (m Metric) Margin() float64 { return m.info().margin }

// IsPercentile says whether a small sample may leave the metric unknown.
func (m Metric) IsPercentile() bool {
	return slices.Contains([]Metric{P50, P75, P90, P95, P99, P999}, m)
}

// IsLive says that the metric is one of those that stand in for a configured size of RAM.
func (m Metric) IsLive() bool { return m == LiveRAM || m == LiveHeap || m == PageCache }

// NeedsEverySample says that a metric is withheld unless every repetition has it.
func (m Metric) NeedsEverySample() bool { return m.IsPercentile() || m.IsLive() }

// A Unit is what a metric's stored values count.
type Unit string

// The units.
const (
	PerSecond Unit = "queries/s"
	Seconds   Unit = "s"
	Bytes     Unit = "bytes"
	// Fraction is a share between 0 and 1.
	Fraction Unit = "fraction"
)

// Unit returns the unit of the metric's stored values. An unknown metric has none.
func (m Metric) Unit() Unit { return m.info().unit }

// Format writes a value of the metric for people, such as 12,345/s, 1.23 ms, 512 MiB or 0.1%.
func (m Metric) Format(value float64) string { return m.Unit().Format(value) }

// Format writes a value for people.
func (u Unit) Format(value float64) string {
	switch u {
	case PerSecond:
		return FormatNumber(value) + "/s"
	case Bytes:
		return scaled(value, 1024, "B", "KiB", "MiB", "GiB", "TiB")
	case Fraction:
		return phrase.Percent(value)
	case Seconds:
		if value == 0 {
			return "0 s"
		}
		return scaled(value*1e9, 1000, "ns", "µs", "ms", "s")
	}
	return FormatNumber(value)
}

func scaled(value, step float64, units ...string) string {
	for len(units) > 1 && math.Round(math.Abs(value)) >= step {
		value, units = value/step, units[1:]
	}
	return FormatNumber(value) + " " + units[0]
}

// FormatNumber writes a number with thousands separators and at least three significant digits.
func FormatNumber(value float64) string {
	if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	if value < 0 {
		return "-" + FormatNumber(-value)
	}
	if rounded := roundDigits(value); rounded < 100 {
		return strconv.FormatFloat(rounded, 'f', 2-int(math.Floor(math.Log10(rounded)+1e-9)), 64)
	}
	digits := strconv.FormatFloat(value, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// roundDigits rounds to three significant digits.
func roundDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 2, 64), 64)
	return rounded
}
