package results

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// The limits of a file, which docs/results.md states. All but its samples and repetitions must lie
// within maxHeadBytes, which spares reading a large file that is no result.
const (
	maxHeadBytes  = 64 << 20
	maxFileBytes  = 384 << 20
	maxTokenBytes = 8 << 20
	// An object, a list or a null takes up to 500 bytes of memory however short its text is, and another value up to 100.
	maxObjects, maxValues = 1_500_000, 8_000_000
	// maxItems bounds what a report gives a line or more.
	maxItems = 200_000
	// mgbench's form takes far more memory for a value, and mgbench has a few hundred queries.
	maxMgbenchValues, maxMgbenchMeasurements = 1_000_000, 20_000
)

// A boundedText is a file that is decoded within the limits. Until allow is called, those are mgbench's.
type boundedText struct {
	io.ReadCloser
	decoder *jsontext.Decoder
	meter   textfile.Meter
	ours    bool
	read    int64
	objects int
}

func openBounded(path string) (t *boundedText, err error) {
	t = &boundedText{meter: textfile.Meter{Limits: textfile.Limits{Bytes: maxHeadBytes, Values: maxMgbenchValues}}}
	t.ReadCloser, err = t.meter.Open(path)
	// These two checks cost time and protect nothing here.
	t.decoder = jsontext.NewDecoder(t, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return t, err
}

// allow sets the limits for a member of benchgraph's own form.
func (t *boundedText) allow(member string) {
	t.ours, t.meter.Values = true, maxValues
	if member == "samples" || member == "repetitions" {
		t.meter.Bytes = maxFileBytes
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
		t.objects += bytes.Count(p[:n], []byte(start))
	}
	if t.objects > maxObjects {
		return 0, textfile.LimitError(fmt.Sprintf("more than the limit of %d objects and lists", maxObjects))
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
		if m.Capacity != nil {
			items += len(m.Capacity.Steps)
		}
	}
	if items > maxItems {
		return fmt.Errorf("more than the limit of %d measurements, settings, checks and other items of a report", maxItems)
	}
	return nil
}
