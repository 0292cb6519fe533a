package results

import (
	"maps"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/latency"
)

// Summarise derives Metrics from the repetitions that count, and from Capacity.
func (m *Measurement) Summarise() {
	var samples []map[Metric]float64
	for _, r := range m.sound() {
		samples = append(samples, Measure(r))
	}
	m.summarise(samples)
	m.summariseStreams()
	m.dropMissedStep()
}

// dropMissedStep leaves a search that found no rate with that finding alone.
func (m *Measurement) dropMissedStep() {
	if !m.HeldNoRate() {
		return
	}
	maps.DeleteFunc(m.Metrics, func(metric Metric, _ Spread) bool { return metric != MaxRate && metric != MachineSpeed })
	m.summariseStreams()
}

func (m *Measurement) summarise(samples []map[Metric]float64) {
	values := map[Metric][]float64{}
	for _, sample := range samples {
		for metric, value := range sample {
			values[metric] = append(values[metric], value)
		}
	}
	// The repetitions that support a percentile which others lack are the fastest ones, so their mean would flatter.
	maps.DeleteFunc(values, func(metric Metric, v []float64) bool { return metric.NeedsEverySample() && len(v) < len(values[Max]) })
	if m.Capacity != nil && values[MaxRate] == nil && m.Status == Done {
		values[MaxRate] = []float64{m.Capacity.MaxRate}
	}
	m.Metrics = nil
	if len(values) > 0 {
		m.Metrics = make(map[Metric]Spread, len(values))
	}
	for metric, v := range values {
		m.Metrics[metric] = NewSpread(v)
	}
}

// Parts returns a measurement for each query of a mix, with its latencies as Metrics. It needs the repetitions.
func (m *Measurement) Parts() (parts []*Measurement) {
	samples := map[string][]map[Metric]float64{}
	for _, r := range m.Counted() {
		for _, q := range r.Load.Queries {
			if q.Successes+q.Failures == 0 {
				continue
			}
			sample := MeasureTally(q.Tally, 0)
			if r.MachineSpeed > 0 {
				sample[MachineSpeed] = r.MachineSpeed
			}
			samples[q.Name] = append(samples[q.Name], sample)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		part := *m
		part.Part = name
		part.Repetitions = nil
		part.Caveats = nil
		part.summarise(samples[name])
		parts = append(parts, &part)
	}
	return parts
}

// Counted returns the repetitions that the metrics come from.
func (m *Measurement) Counted() []Repetition {
	if m.HeldNoRate() {
		return nil
	}
	return m.sound()
}

func (m *Measurement) sound() []Repetition {
	return slices.DeleteFunc(slices.Clone(m.Repetitions), func(r Repetition) bool { return r.Error != "" || r.Load == nil })
}

// Means returns the mean of each metric, which is what thresholds are checked against.
func (m *Measurement) Means() map[Metric]float64 {
	means := make(map[Metric]float64, len(m.Metrics))
	for metric, spread := range m.Metrics {
		means[metric] = spread.Mean
	}
	return means
}

// NewSpread returns values with their mean and sample deviation.
func NewSpread(values []float64) Spread {
	s := Spread{Values: values}
	var squares float64
	for i, v := range values { // Welford's update leaves equal values a deviation of exactly zero
		step := v - s.Mean
		s.Mean += step / float64(i+1)
		squares += step * (v - s.Mean)
	}
	if len(values) > 1 {
		s.Deviation = math.Sqrt(squares / float64(len(values)-1))
	}
	return s
}

// Measure returns the metrics of one repetition. One that is unknown is absent, never zero.
func Measure(r Repetition) map[Metric]float64 {
	if r.Load == nil {
		return map[Metric]float64{}
	}
	metrics := MeasureTally(r.Load.Tally, 0)
	metrics[QPS] = r.Load.Throughput
	known := func(metric Metric, value float64) {
		if value > 0 {
			metrics[metric] = value
		}
	}
	if r.MaxRate != nil {
		metrics[MaxRate] = *r.MaxRate
	}
	known(Typical, r.Typical)
	known(MachineSpeed, r.MachineSpeed)
	known(Startup, r.StartupSeconds)
	known(Duration, r.Load.BusySeconds)
	known(Parsing, r.Load.Metadata["parsing_time"].Average)
	known(Planning, r.Load.Metadata["planning_time"].Average)
	known(Execution, r.Load.Metadata["plan_execution_time"].Average)
	known(Execution, r.Load.Metadata["internal_execution_time"].Average)
	if r.Usage != nil {
		known(PeakRAM, float64(r.Usage.PeakRAM))
		if live := r.Usage.Live; live != nil {
			if live.OutsideHeap > 0 {
				known(LiveRAM, float64(live.Heap+live.OutsideHeap))
			}
			known(LiveHeap, float64(live.Heap))
			known(PageCache, float64(live.PageCache))
		}
		if r.Load.Successes > 0 {
			known(CPU, r.Usage.CPUSeconds/float64(r.Load.Successes))
		}
	}
	return metrics
}

// MeasureTally returns the metrics of a tally, such as one query's in a mix, over a window of that many seconds.
func MeasureTally(t Tally, seconds float64) map[Metric]float64 {
	metrics := map[Metric]float64{}
	if seconds > 0 {
		metrics[QPS] = float64(t.Successes) / seconds
	}
	if t.Successes+t.Failures > 0 {
		metrics[ErrorRate] = t.ErrorRate()
	}
	if t.Latency.Count == 0 {
		return metrics
	}
	metrics[Min], metrics[Mean], metrics[Max] = t.Latency.Min, t.Latency.Mean, t.Latency.Max
	for metric, value := range percentiles(t.Latency) {
		if value != nil {
			metrics[metric] = *value
		}
	}
	return metrics
}

func percentiles(s latency.Summary) map[Metric]*float64 {
	return map[Metric]*float64{P50: s.P50, P75: s.P75, P90: s.P90, P95: s.P95, P99: s.P99, P999: s.P999}
}
