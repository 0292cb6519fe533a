package results

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// The limits of a file, which docs/results.md states. All but its samples and repetitions must lie
// within maxHeadBytes, which spares reading a large file that is no result.
const (
	maxHeadBytes  = 64 << 20
	maxFileBytes  = 2 << 30
	maxTokenBytes = 8 << 20
	// A value takes some 25 bytes in the files that tools write.
	freeValues, bytesPerValue = 100_000, 8
	// The objects of those files take about as much memory as text, but a bare {} takes hundreds of bytes.
	freeMemory, memoryPerByte = 16 << 20, 4
	// mgbench's form takes far more memory for a value, and mgbench has a few hundred queries.
	maxMgbenchValues, maxMgbenchMeasurements = 1_000_000, 20_000
)

// A boundedText is a file that is decoded within the limits. Until allow is called, those are mgbench's.
type boundedText struct {
	io.ReadCloser
	decoder      *jsontext.Decoder
	meter        textfile.Meter
	ours         bool
	read, memory int64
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
	t.ours, t.meter.Values, t.meter.BytesPerValue = true, freeValues, bytesPerValue
	if member == "samples" || member == "repetitions" {
		t.meter.Bytes = maxFileBytes
	}
}

// Read bounds what the decoder holds at once, which is a value with the space before it.
func (t *boundedText) Read(p []byte) (int, error) {
	if t.ours && t.read-t.decoder.InputOffset() > maxTokenBytes {
		return 0, textfile.LimitError(fmt.Sprintf("one value or space is longer than the limit of %d bytes", maxTokenBytes))
	}
	n, err := t.ReadCloser.Read(p)
	t.read += int64(n)
	return n, err
}

// weighed makes decoding fail when its objects outgrow their text. It names the large
// kinds that a file can hold in any number, since weighing every value would take a third longer.
func (t *boundedText) weighed() json.Options {
	return json.WithUnmarshalers(json.JoinUnmarshalers(
		weigh[Measurement](t), weigh[Spread](t), weigh[Target](t), weigh[Dataset](t), weigh[Check](t), weigh[CapacityStep](t), weigh[Repetition](t),
		weigh[Load](t), weigh[Interval](t), weigh[QueryTally](t), weigh[ErrorGroup](t), weigh[Range](t), weigh[Caveat](t),
		weigh[map[Metric][]float64](t), weigh[[]float64](t),
	))
}

func weigh[T any](t *boundedText) *json.Unmarshalers {
	const smallestMap = 384
	size := int64(reflect.TypeFor[T]().Size())
	if reflect.TypeFor[T]().Kind() == reflect.Map {
		size = smallestMap
	}
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *T) error {
		if t.memory += size; t.memory > freeMemory+memoryPerByte*d.InputOffset() {
			return textfile.LimitError(fmt.Sprintf("its objects are so empty that they pass the limit of %d bytes of memory for each of text", memoryPerByte))
		}
		return errors.ErrUnsupported // decode it as usual
	})
}
