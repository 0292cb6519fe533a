package results

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
)

// Format and Version open every result file. Version rises only when an older reader would misread a file.
const (
	Format  = "benchgraph-results"
	Version = 1
)

// Write saves a run atomically, creating the file's directory. To save a growing run often, use a Writer.
func Write(path string, run *Run) error { return NewWriter(path).Write(run) }

// A Writer saves one run again and again, and encodes only what has changed.
// The load summary of a repetition must not change after it was written.
type Writer struct {
	path         string
	measurements map[*Measurement]*encoding
	repetitions  map[Repetition][]byte
	out          bytes.Buffer
}

// An encoding has a measurement's part of the run and of the samples, as of a shallow copy.
type encoding struct {
	of            Measurement
	head, samples []byte
}

// NewWriter returns a Writer to the file at path.
func NewWriter(path string) *Writer {
	return &Writer{path: path, measurements: map[*Measurement]*encoding{}, repetitions: map[Repetition][]byte{}}
}

// Write replaces the file atomically: a reader, or a crash, finds the old run or the new one.
func (w *Writer) Write(run *Run) error {
	if !run.Finished.IsZero() {
		// A shallow copy does not show a change in place, such as a further step of a search that was interrupted.
		clear(w.measurements)
	}
	err := w.encode(run)
	if err == nil {
		err = atomicfile.Write(w.path, w.out.Bytes())
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", w.path, err)
	}
	return nil
}

func (w *Writer) encode(run *Run) error {
	for _, m := range run.Measurements {
		if err := w.refresh(m); err != nil {
			return fmt.Errorf("%s: %w", m.Name(), err)
		}
	}
	bare := *run
	bare.Measurements = nil
	head, err := json.Marshal(bare)
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(head, []byte(`"measurements":null`))
	w.out.Reset()
	fmt.Fprintf(&w.out, "{\"format\":%q,\"version\":%d,\n\"run\":%s\"measurements\":[", Format, Version, before)
	join(&w.out, run.Measurements, ",", func(m *Measurement) { w.out.Write(w.measurements[m].head) })
	fmt.Fprintf(&w.out, "]%s,\n\"samples\":[", after)
	join(&w.out, run.Measurements, ",", func(m *Measurement) { w.out.Write(w.measurements[m].samples) })
	w.out.WriteString("],\n\"repetitions\":[")
	join(&w.out, run.Measurements, ",", func(m *Measurement) {
		w.out.WriteString("\n[")
		join(&w.out, m.Repetitions, ",\n", func(r Repetition) { w.out.Write(w.repetitions[r]) })
		w.out.WriteByte(']')
	})
	w.out.WriteString("\n]}\n")
	return nil
}

func join[T any](out *bytes.Buffer, items []T, separator string, write func(T)) {
	for i, item := range items {
		if i > 0 {
			out.WriteString(separator)
		}
		write(item)
	}
}

func (w *Writer) refresh(m *Measurement) (err error) {
	for _, r := range m.Repetitions {
		if w.repetitions[r] == nil {
			if w.repetitions[r], err = json.Marshal(r); err != nil {
				return err
			}
		}
	}
	if known := w.measurements[m]; known != nil && reflect.DeepEqual(&known.of, m) {
		return nil
	}
	samples := make(map[Metric][]float64, len(m.Metrics))
	for metric, spread := range m.Metrics {
		samples[metric] = spread.Values
	}
	e := &encoding{of: *m}
	if e.head, err = json.Marshal(m); err != nil {
		return err
	}
	if e.samples, err = json.Marshal(samples); err == nil {
		w.measurements[m] = e
	}
	return err
}
