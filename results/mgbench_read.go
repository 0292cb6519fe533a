package results

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/latency"
)

// The caveats of what was read from mgbench's form: every run has the first, and a short measurement the second.
const (
	MgbenchForm     CaveatCode = "mgbench-form"
	MgbenchThinTail CaveatCode = "mgbench-thin-tail"
)

type members = map[string]jsontext.Value

func decodeMgbench(root members, withRepetitions bool) (*Run, error) {
	var config mgbenchConfig
	if err := json.Unmarshal(root[mgbenchConfigKey], &config); err != nil {
		return nil, fmt.Errorf("%s: %w", mgbenchConfigKey, explain(err))
	}
	run := newMgbenchRun(config)
	for _, name := range slices.Sorted(maps.Keys(root)) {
		if name == mgbenchConfigKey {
			continue
		}
		var variants map[string]members
		if err := json.Unmarshal(root[name], &variants); err != nil {
			return nil, fmt.Errorf("dataset %s: %w", name, explain(err))
		}
		for _, variant := range slices.Sorted(maps.Keys(variants)) {
			d := Dataset{Target: run.Targets[0].Name, StorageMode: run.Targets[0].StorageMode, Name: name, Variant: variant}
			if err := run.addMgbenchVariant(config, d, variants[variant]); err != nil {
				return nil, err
			}
		}
	}
	// The file has no id. Its figures serve as one, so that a copy is known however it is laid out.
	figures := sha256.New()
	for _, m := range run.Measurements {
		fmt.Fprintln(figures, m.Target, m.ID(), m.Metrics)
		if !withRepetitions {
			m.Repetitions = nil
		}
	}
	run.ID = fmt.Sprintf("mgbench-%x", figures.Sum(nil)[:6])
	return run, nil
}

func newMgbenchRun(config mgbenchConfig) *Run {
	info := Info{Vendor: strings.TrimSuffix(cmp.Or(config.Vendor, "unknown"), "-docker")}
	// The form has a storage mode for every vendor, but it is Memgraph's setting.
	if info.Vendor == "memgraph" {
		info.StorageMode = cmp.Or(config.StorageMode, Transactional)
	}
	// mgbench spells the system "Linux" or "macOS", and benchgraph as Go does.
	if config.Run == "" && (strings.HasPrefix(config.Platform, "linux") || strings.HasPrefix(config.Platform, "darwin")) {
		config.Run = unnamedRun
	}
	return &Run{
		Tool:     mgbenchTool,
		ExportOf: config.Run,
		Host:     Host{OS: config.Platform},
		Targets:  []Target{{Name: info.Vendor, Info: info}},
		Caveats: []Caveat{NewCaveat(MgbenchForm,
			"A file in mgbench's form records no seed, data fingerprint, server version or hardware, so those cannot be checked. "+
				"mgbench itself divides throughput by the workers' mean busy time, and counts start-up in CPU and peak RAM.")},
	}
}

func (r *Run) addMgbenchVariant(config mgbenchConfig, d Dataset, groups members) error {
	if err := d.takeMgbenchFigures(groups); err != nil {
		return fmt.Errorf("%s: %w", d.Key().Path(), err)
	}
	r.Datasets = append(r.Datasets, d)
	if len(r.Datasets) > maxMgbenchMeasurements {
		return fmt.Errorf("more than the limit of %d datasets", maxMgbenchMeasurements)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		key := d.Key()
		key.Group, key.WarmUp = group, config.Condition
		var queries map[string]map[string]*mgbenchLeaf
		if err := json.Unmarshal(groups[group], &queries); err != nil {
			return fmt.Errorf("%s: %w", key.Path(), explain(err))
		}
		for _, name := range slices.Sorted(maps.Keys(queries)) {
			key.Mode, key.Query, key.Mix = parseMgbenchName(name, config)
			for _, authorization := range []string{mgbenchPlainKey, mgbenchAuthKey} {
				leaf := queries[name][authorization]
				if leaf == nil {
					continue
				}
				if leaf.Throughput == nil {
					return fmt.Errorf("%s has no throughput", key.Name())
				}
				if len(r.Measurements) == maxMgbenchMeasurements {
					return fmt.Errorf("more than the limit of %d measurements", maxMgbenchMeasurements)
				}
				key.Authorized, key.Workers = authorization == mgbenchAuthKey, cmp.Or(leaf.Workers, config.Workers)
				r.Measurements = append(r.Measurements, leaf.measurement(key, config, d.LoadedRAM))
			}
		}
	}
	return nil
}

// takeMgbenchFigures reads the members of a variant that are not groups, and removes them.
func (d *Dataset) takeMgbenchFigures(groups members) error {
	var empty, loaded mgbenchBaseline
	var imported mgbenchImport
	take := func(name string, into any) error {
		value, ok := groups[name]
		delete(groups, name)
		if !ok || strings.Contains(string(value), strconv.Quote(mgbenchCustomLoad)) {
			return nil
		}
		if err := json.Unmarshal(value, into); err != nil {
			return fmt.Errorf("%s: %w", name, explain(err))
		}
		return nil
	}
	err := errors.Join(take(mgbenchEmptyKey, &empty), take(mgbenchLoadedKey, &loaded), take(mgbenchImportKey, &imported))
	d.EmptyRAM = empty.Database.memory()
	d.LoadedRAM = d.EmptyRAM + loaded.Database.memory()
	d.Route, d.Usage = "none", imported.Database.usage(0)
	for _, batch := range imported.Client {
		d.Route, d.Seconds = "cypher", d.Seconds+cmp.Or(batch.TotalTime, batch.Duration)
	}
	return err
}

// parseMgbenchName undoes Key.mgbenchName.
func parseMgbenchName(name string, config mgbenchConfig) (mode Mode, query string, mix []int) {
	const realisticNumbers, mixedNumbers = 5, 6
	words := strings.Split(name, "_")
	for _, word := range words[max(0, len(words)-mixedNumbers):] {
		n, err := strconv.Atoi(word)
		if err != nil {
			return Isolated, name, nil
		}
		mix = append(mix, n)
	}
	switch {
	case len(config.Mix) > 0 && len(words) == realisticNumbers:
		return Realistic, "", mix
	case len(config.Mix) > 0 && len(words) > mixedNumbers:
		return Mixed, strings.Join(words[:len(words)-mixedNumbers], "_"), mix
	}
	return Isolated, name, nil
}

var mgbenchWriteWords = regexp.MustCompile(`write|update|create|delete|merge|insert`)

// mgbenchWrites goes by names and by a mix's shares of writes and updates, as mgbench does: the form does not say.
func (k Key) mgbenchWrites() bool {
	if len(k.Mix) > 0 && k.Mix[1]+k.Mix[3] > 0 {
		return true
	}
	return mgbenchWriteWords.MatchString(k.Group + "/" + k.Query)
}

func (leaf *mgbenchLeaf) measurement(key Key, config mgbenchConfig, baseline int64) *Measurement {
	summary := &Load{
		Seconds:     cmp.Or(leaf.TotalTime, leaf.Duration),
		BusySeconds: leaf.Duration,
		Workers:     key.Workers,
		// A time-dependent run's "throughput" is scaled by the time limit once too often.
		Throughput: cmp.Or(leaf.RawThroughput, *leaf.Throughput),
		Tally:      Tally{Successes: cmp.Or(leaf.Executed, leaf.Count), Retries: leaf.Retries, Latency: leaf.Latency.summary()},
		Metadata:   map[string]Range{},
	}
	for name, r := range leaf.Metadata {
		summary.Metadata[name] = Range{Count: summary.Successes, Average: r.Average, Minimum: r.Minimum, Maximum: r.Maximum}
	}
	m := &Measurement{
		Key: key, Status: Done, Count: leaf.Count, Writes: key.mgbenchWrites(),
		Settings:    Settings{SingleThreadedSeconds: config.SingleThreadedSeconds, TimeLimit: leaf.TimeLimit},
		Repetitions: []Repetition{{Load: summary, Usage: leaf.Database.usage(baseline)}},
	}
	if l := summary.Latency; l.P99 != nil && l.Count < 100 {
		m.Caveats = []Caveat{NewCaveat(MgbenchThinTail, "The file's p99 rests on %d queries, so it is only the slowest of them.", l.Count)}
	}
	m.Summarise()
	delete(m.Metrics, ErrorRate) // the form does not count failures
	return m
}

// summary keeps every percentile that the file has: its readers expect to see them again.
func (l *mgbenchLatency) summary() latency.Summary {
	if l == nil || l.Min == nil || l.Mean == nil || l.Max == nil {
		return latency.Summary{}
	}
	return latency.Summary{
		Count: l.Iterations, Min: *l.Min, Mean: *l.Mean, Max: *l.Max,
		P50: l.P50, P75: l.P75, P90: l.P90, P95: l.P95, P99: l.P99,
	}
}

func (u *mgbenchUsage) memory() int64 {
	if u == nil || u.Memory == nil {
		return 0
	}
	return *u.Memory
}

// usage adds the baseline back, so that the peak is absolute like ours.
func (u *mgbenchUsage) usage(baseline int64) *Usage {
	if u == nil || u.Memory == nil || *u.Memory+baseline <= 0 {
		return nil
	}
	usage := &Usage{PeakRAM: *u.Memory + baseline}
	if u.CPU != nil {
		usage.CPUSeconds = *u.CPU
	}
	return usage
}
