package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// CheckMgbench says whether mgbench's form can hold the keys, with one file for each target and storage mode.
// That form names a measurement by its query and mix alone, so a sweep does not fit.
func CheckMgbench(keys []Key) error {
	type file struct {
		target string
		mode   StorageMode
	}
	type slot struct {
		file
		dataset, variant, group, name string
		authorized                    bool
	}
	const advice = "export from a run without the sweep; benchgraph's own result file holds them all"
	firsts, taken := map[file]Key{}, map[slot]Key{}
	for _, k := range keys {
		if k.Dataset == mgbenchConfigKey || slices.Contains([]string{mgbenchImportKey, mgbenchEmptyKey, mgbenchLoadedKey}, k.Group) {
			return fault.Input("%s cannot be exported: mgbench's form reserves that dataset or group name", k.Name())
		}
		if k.Mode == Scenario {
			return fault.Input("%s cannot be exported: mgbench's form has no scenarios", k.Name())
		}
		f := file{k.Target, k.StorageModeOrDefault()}
		s := slot{f, k.Dataset, k.Variant, k.Group, k.mgbenchName(), k.Authorized}
		if other, ok := taken[s]; ok {
			names := Names([]Key{other, k})
			return fault.Input("mgbench's form has one place for both %q and %q: %s", names[0], names[1], advice)
		}
		if first, ok := firsts[f]; ok && first.WarmUp != k.WarmUp {
			return fault.Input("mgbench's form has one warm-up for a file, not both %s and %s: %s", first.WarmUp, k.WarmUp, advice)
		}
		firsts[f], taken[s] = k, k
	}
	return nil
}

// An mgbenchFile has its configuration first, as mgbench's do, so that even a truncated one is recognised.
type mgbenchFile struct {
	Config   mgbenchConfig `json:"__run_configuration__"`
	Datasets object        `json:",embed"` //nolint:staticcheck // The library has this option.
}

// An object is a level of mgbench's file, whose members have several types.
type object map[string]any

func (o object) child(names ...string) object {
	for _, name := range names {
		if o[name] == nil {
			o[name] = object{}
		}
		o = o[name].(object)
	}
	return o
}

// WriteMgbench saves what succeeded on one target in one storage mode as mgbench's --export-results does.
// An empty mode is the transactional one. Each figure is the mean of the repetitions.
func WriteMgbench(path string, run *Run, target string, mode StorageMode) error {
	selected := Key{Target: target, StorageMode: mode}
	var measurements []*Measurement
	var keys []Key
	for _, m := range run.Measurements {
		if m.Target == target && m.StorageModeOrDefault() == selected.StorageModeOrDefault() {
			measurements, keys = append(measurements, m), append(keys, m.Key)
		}
	}
	if err := CheckMgbench(keys); err != nil {
		return err
	}
	root := object{}
	for _, m := range measurements {
		exportMeasurement(root, m, run.DatasetOf(m.Key))
	}
	content, err := json.Marshal(mgbenchFile{exportConfig(run, selected, measurements), root}, json.Deterministic(true),
		json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = atomicfile.Write(path, append(content, '\n'))
	}
	if err != nil {
		return fmt.Errorf("exporting to %s: %w", path, err)
	}
	return nil
}

func exportConfig(run *Run, selected Key, measurements []*Measurement) mgbenchConfig {
	platform := slices.DeleteFunc([]string{run.Host.OS, run.Host.Kernel, run.Host.Arch}, func(s string) bool { return s == "" })
	config := mgbenchConfig{
		Run: run.ID, Vendor: selected.Target, Mode: "Isolated", Platform: strings.Join(platform, "-"), StorageMode: selected.StorageModeOrDefault(),
	}
	if t := run.TargetOf(selected); t != nil {
		config.Vendor = t.Vendor
	}
	for _, m := range measurements {
		config.Condition = m.WarmUp
		config.Workers = cmp.Or(config.Workers, m.Workers)
		config.SingleThreadedSeconds = cmp.Or(config.SingleThreadedSeconds, m.Settings.SingleThreadedSeconds)
		if config.Mix == nil && len(m.Mix) > 0 {
			config.Mode, config.Mix = map[Mode]string{Mixed: "Mixed", Realistic: "Realistic"}[m.Mode], m.Mix
		}
	}
	return config
}

func exportMeasurement(root object, m *Measurement, d *Dataset) {
	counted := m.Counted()
	if m.Status != Done || len(counted) == 0 {
		return
	}
	variant := root.child(m.Dataset, m.Variant)
	variant[mgbenchImportKey] = exportImport(d)
	// Without both baselines memory is absolute, as in mgbench before it had them.
	var baseline int64
	if d != nil && d.EmptyRAM > 0 && d.LoadedRAM > 0 {
		baseline = d.LoadedRAM
		variant[mgbenchEmptyKey] = mgbenchBaseline{&mgbenchUsage{Memory: new(d.EmptyRAM)}}
		variant[mgbenchLoadedKey] = mgbenchBaseline{&mgbenchUsage{Memory: new(d.LoadedRAM - d.EmptyRAM)}}
	}
	authorization := mgbenchPlainKey
	if m.Authorized {
		authorization = mgbenchAuthKey
	}
	variant.child(m.Group, m.mgbenchName())[authorization] = exportLeaf(m, counted, baseline)
}

func exportImport(d *Dataset) any {
	if d == nil || d.ImportSeconds() == 0 {
		return object{"client": mgbenchCustomLoad, "database": mgbenchCustomLoad}
	}
	count := d.Nodes + d.Edges
	imported := mgbenchImport{Client: []mgbenchBatch{{count, d.Seconds, d.Seconds, float64(count) / d.Seconds}}}
	if d.Usage != nil && d.Usage.PeakRAM > 0 {
		imported.Database = &mgbenchUsage{CPU: &d.Usage.CPUSeconds, Memory: &d.Usage.PeakRAM}
	}
	return imported
}

func exportLeaf(m *Measurement, counted []Repetition, baseline int64) mgbenchLeaf {
	successes := round(meanOf(counted, func(r Repetition) float64 { return float64(r.Load.Successes) }))
	leaf := mgbenchLeaf{
		Count:      cmp.Or(m.Count, successes),
		Duration:   meanOf(counted, func(r Repetition) float64 { return r.Load.BusySeconds }),
		Throughput: new(meanOf(counted, func(r Repetition) float64 { return r.Load.Throughput })),
		Retries:    round(meanOf(counted, func(r Repetition) float64 { return float64(r.Load.Retries) })),
		Workers:    m.Workers,
		Database:   exportUsage(counted, baseline),
	}
	if m.Mode == Realistic {
		return leaf
	}
	leaf.Latency, leaf.Metadata = exportLatency(counted), exportMetadata(counted)
	if m.Settings.TimeLimit > 0 {
		leaf.Executed, leaf.TimeLimit, leaf.RawThroughput = successes, m.Settings.TimeLimit, *leaf.Throughput
	} else {
		leaf.TotalTime = meanOf(counted, func(r Repetition) float64 { return r.Load.Seconds })
	}
	return leaf
}

func exportUsage(counted []Repetition, baseline int64) *mgbenchUsage {
	metered := slices.DeleteFunc(slices.Clone(counted), func(r Repetition) bool { return r.Usage == nil || r.Usage.PeakRAM == 0 })
	if len(metered) == 0 {
		return nil
	}
	return &mgbenchUsage{
		CPU:    new(meanOf(metered, func(r Repetition) float64 { return r.Usage.CPUSeconds })),
		Memory: new(round(meanOf(metered, func(r Repetition) float64 { return float64(r.Usage.PeakRAM) })) - baseline),
	}
}

// exportLatency fills every percentile once there are more than 10 samples, because mgbench's readers count on that.
func exportLatency(counted []Repetition) *mgbenchLatency {
	stats := &mgbenchLatency{Iterations: round(meanOf(counted, func(r Repetition) float64 { return float64(r.Load.Latency.Count) }))}
	if stats.Iterations <= mgbenchFewSamples {
		return stats
	}
	stats.Min = new(meanOf(counted, func(r Repetition) float64 { return r.Load.Latency.Min }))
	stats.Max = new(meanOf(counted, func(r Repetition) float64 { return r.Load.Latency.Max }))
	stats.Mean = new(meanOf(counted, func(r Repetition) float64 { return r.Load.Latency.Mean }))
	percentile := func(metric Metric, percent int64) *float64 {
		mean := meanOf(counted, func(r Repetition) float64 {
			if supported := percentiles(r.Load.Latency)[metric]; supported != nil {
				return *supported
			}
			// A sample too small for a percentile has its maximum at that rank.
			if n := r.Load.Latency.Count; n*percent/100 >= n-1 {
				return r.Load.Latency.Max
			}
			return math.NaN()
		})
		if math.IsNaN(mean) {
			return nil
		}
		return &mean
	}
	stats.P50, stats.P75, stats.P90 = percentile(P50, 50), percentile(P75, 75), percentile(P90, 90)
	stats.P95, stats.P99 = percentile(P95, 95), percentile(P99, 99)
	return stats
}

func exportMetadata(counted []Repetition) map[string]mgbenchRange {
	metadata, seen := map[string]mgbenchRange{}, map[string]float64{}
	for _, r := range counted {
		for name, next := range r.Load.Metadata {
			seen[name]++
			all, ok := metadata[name]
			if !ok {
				all = mgbenchRange{Minimum: next.Minimum, Maximum: next.Maximum}
			}
			all.Average += (next.Average - all.Average) / seen[name]
			metadata[name] = mgbenchRange{all.Average, min(all.Minimum, next.Minimum), max(all.Maximum, next.Maximum)}
		}
	}
	return metadata
}

func meanOf(repetitions []Repetition, figure func(Repetition) float64) float64 {
	values := make([]float64, len(repetitions))
	for i, r := range repetitions {
		values[i] = figure(r)
	}
	return NewSpread(values).Mean
}

func round(x float64) int64 { return int64(math.Round(x)) }
