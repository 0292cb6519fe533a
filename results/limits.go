package results

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime/debug"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// The limits of a file, which docs/limits.md states. All but its samples and repetitions must lie
// within maxHeadBytes, which spares reading a large file that is no result.
const (
	maxHeadBytes  = 64 << 20
	maxTokenBytes = 8 << 20
	// The limits from here to maxItems are for each GiB of memory. An object, a list or a null
	// takes up to 500 bytes however short its text is, and those before the repetitions take the most.
	maxFileBytes                = 128 << 20
	maxEarlyValues, maxValues   = 3_000_000, 4_000_000
	maxEarlyObjects, maxObjects = 500_000, 900_000
	// maxItems bounds what a report gives a line or more.
	maxItems = 40_000
	// mgbench's form takes far more memory for a value, and mgbench has a few hundred queries.
	maxMgbenchValues, maxMgbenchMeasurements = 1_000_000, 20_000
)

// gibibytes is the memory that a reader may count on: one, or more if GOMEMLIMIT says so.
func gibibytes() int64 {
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		return max(1, limit>>30)
	}
	return 1
}

// A boundedText is a file that is decoded within the limits. Until allow is called, those are mgbench's.
type boundedText struct {
	io.ReadCloser
	decoder                        *jsontext.Decoder
	meter                          textfile.Meter
	ours                           bool
	read                           int64
	objects, maxObjects, gibibytes int64
}

func openBounded(path string) (t *boundedText, err error) {
	t = &boundedText{gibibytes: gibibytes(), maxObjects: maxEarlyObjects * gibibytes(), meter: textfile.Meter{Limits: textfile.Limits{Bytes: maxHeadBytes, Values: maxMgbenchValues}}}
	t.ReadCloser, err = t.meter.Open(path)
	// These two checks cost time and protect nothing here.
	t.decoder = jsontext.NewDecoder(t, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return t, err
}

// allow sets the limits for a member of benchgraph's own form.
func (t *boundedText) allow(member string) {
	t.ours, t.meter.Values = true, max(t.meter.Values, maxEarlyValues*t.gibibytes)
	if member == "samples" || member == "repetitions" {
		t.meter.Bytes = maxFileBytes * t.gibibytes
	}
	if member == "repetitions" {
		t.meter.Values = maxValues * t.gibibytes
		t.maxObjects = maxObjects * t.gibibytes
	}
}

// Read also bounds what the decoder holds at once, which is a value with the space before it.
func (t *boundedText) Read(p []byte) (int, error) {
	if t.ours && t.read-t.decoder.InputOffset() > maxTokenBytes {
		return 0, textfile.LimitError(fmt.Sprintf("one value or space is longer than the limit of %d bytes", maxTokenBytes))
	}
	n, err := t.ReadCloser.Read(p)
	t.read += int64(n)
	for _, start := range []string{"{", "[", "null"} {
		t.objects += int64(bytes.Count(p[:n], []byte(start)))
	}
	if t.objects > t.maxObjects {
		return 0, textfile.LimitError(fmt.Sprintf("more than the limit of %d objects and lists", t.maxObjects))
	}
	return n, err
}

func checkItems(run *Run) error {
	items := len(run.Targets) + len(run.Datasets) + len(run.Measurements) + len(run.Caveats) + len(run.Command)
	for _, t := range run.Targets {
		items += len(t.Settings) + len(t.Caveats)
	}
	for _, m := range run.Measurements {
		items += len(m.Variables) + len(m.Checks) + len(m.Caveats)
		samples := 0
		for _, spread := range m.Metrics {
			samples = max(samples, len(spread.Values))
		}
		items += samples / 10
		if m.Capacity != nil {
			items += len(m.Capacity.Steps)
		}
		names := map[string]bool{}
		for _, r := range m.Repetitions {
			names[r.Error] = true
			for _, q := range cmp.Or(r.Load, &Load{}).Queries {
				names[q.Name] = true
			}
			for _, e := range cmp.Or(r.Load, &Load{}).Errors {
				names[e.Code] = true
			}
		}
		delete(names, "")
		items += len(names)
	}
	if limit := maxItems * gibibytes(); int64(items) > limit {
		return textfile.LimitError(fmt.Sprintf("more than the limit of %d measurements, settings, checks and other items of a report", limit))
	}
	return nil
}
