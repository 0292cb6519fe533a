package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// An item is one measurement, or one dataset's import, gathered from all the runs of a side.
type item struct {
	key results.Key
	// values holds each metric's samples by file. Only measurements that succeeded add to it.
	values map[results.Metric][][]float64
	done   []origin
	// failure and skip are the first reasons given, if any.
	failure, skip string
	caveats       []results.Caveat
}

// An origin is a measurement with the run that it came from.
type origin struct {
	*results.Measurement
	run *results.Run
}

func (it *item) isImport() bool { return it.key.Mode == "" }

func (it *item) measured() bool { return it != nil && len(it.values) > 0 }

// gather returns the items of a side in the order of their first appearance, imports last.
func gather(runs []*results.Run, exclude []string) []*item {
	var items []*item
	index := map[[2]string]*item{}
	itemOf := func(key results.Key) *item {
		id := [2]string{key.Target, key.ID()}
		if index[id] == nil {
			index[id] = &item{key: key, values: map[results.Metric][][]float64{}}
			items = append(items, index[id])
		}
		return index[id]
	}
	for _, run := range runs {
		for _, m := range run.Measurements {
			if m.Query == "" || !slices.Contains(exclude, m.Query) {
				itemOf(m.Key).add(origin{m, run})
				for _, part := range partsOf(m, exclude) {
					itemOf(part.Key).add(origin{part, run})
				}
			}
		}
	}
	for _, run := range runs {
		for _, d := range run.Datasets {
			itemOf(d.Key()).addImport(d.ImportSeconds())
		}
	}
	for _, it := range items {
		// As within a file, the runs that support a percentile which others lack are the fastest ones.
		timed := len(it.values[results.Max])
		maps.DeleteFunc(it.values, func(metric results.Metric, files [][]float64) bool {
			return metric.NeedsEverySample() && len(files) < timed
		})
	}
	return items
}

// partsOf returns the queries of a mix, or the streams of a scenario, each followed by its queries.
// It leaves out those of a search, whose latencies are taken at unlike rates.
func partsOf(m *results.Measurement, exclude []string) []*results.Measurement {
	if m.Capacity != nil || failureOf(m) != "" {
		return nil
	}
	parts := m.Parts()
	for _, stream := range m.ByStream() {
		parts = append(append(parts, stream), stream.Parts()...)
	}
	return slices.DeleteFunc(parts, func(part *results.Measurement) bool {
		return part.Part != "" && slices.Contains(exclude, part.Part) || part.Stream != "" && slices.Contains(exclude, part.Stream)
	})
}

func (it *item) add(m origin) {
	results.AddCaveats(&it.caveats, m.Caveats...)
	if m.Unsettled() {
		results.AddCaveats(&it.caveats, unsettledCaveat(m.Measurement))
	}
	switch failure := failureOf(m.Measurement); {
	case failure != "":
		it.failure = cmp.Or(it.failure, failure)
	case m.Status == results.Skipped:
		it.skip = cmp.Or(it.skip, m.Reason, noReason)
	default:
		it.done = append(it.done, m)
		for metric, spread := range m.Metrics {
			if values := usable(spread.Values); len(values) > 0 {
				it.values[metric] = append(it.values[metric], values)
			}
		}
	}
}

const noReason = "no reason was given"

// failureOf says why a measurement's figures do not count, or nothing. A wrong answer is a failure, however fast.
func failureOf(m *results.Measurement) string {
	if m.Status != results.Done && m.Status != results.Skipped {
		return cmp.Or(m.Reason, noReason)
	}
	for _, check := range m.FailedChecks() {
		if m.IsExpectation(check) {
			return fmt.Sprintf("it missed the expectation %s (%s)", check.Condition, check.Found)
		}
	}
	return ""
}

func unsettledCaveat(m *results.Measurement) results.Caveat {
	return results.NewCaveat(Unsettled, "A search of %s did not settle: its highest rate is %s queries a second, and the lower figure is used.", m.Name(), m.Capacity.Range())
}

// addImport counts an import once, though every turn of a duel, and an older export, repeats its time.
func (it *item) addImport(seconds float64) {
	known := it.values[results.ImportTime]
	if seconds > 0 && isUsable(seconds) && !slices.ContainsFunc(known, func(file []float64) bool { return file[0] == seconds }) {
		it.values[results.ImportTime] = append(known, []float64{seconds})
	}
}

// isUsable is false for what no run measures but an edited file may hold, and the arithmetic could not bear.
func isUsable(value float64) bool { return value == 0 || 1e-30 < value && value < 1e30 }

func usable(values []float64) []float64 {
	unusable := func(v float64) bool { return !isUsable(v) }
	if slices.ContainsFunc(values, unusable) {
		return slices.DeleteFunc(slices.Clone(values), unusable)
	}
	return values
}

func targetNames(runs []*results.Run) (names []string) {
	for _, run := range runs {
		for _, m := range run.Measurements {
			if !slices.Contains(names, m.Target) {
				names = append(names, m.Target)
			}
		}
	}
	return names
}
