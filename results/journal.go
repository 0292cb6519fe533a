package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"unsafe"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
)

// An entry is one save in a journal, which is what a result file is until its run has ended.
type entry struct {
	// Run has no measurements, and is nil if the rest of it has not changed.
	Run     *Run     `json:"run,omitempty"`
	Changes []change `json:"changes,omitempty"`
}

// A change adds or replaces the measurement at an index or, without one, removes it.
type change struct {
	Index int `json:"index"`
	// Measurement has no metrics, since they follow from the repetitions.
	Measurement *Measurement `json:"measurement,omitempty"`
	// Kept counts the earlier repetitions that still hold. Repetitions come after them.
	Kept        int          `json:"kept,omitempty"`
	Repetitions []Repetition `json:"repetitions,omitempty"`
}

// A Writer saves a growing run after each change, by adding only that change to the file.
// It notices a change to a measurement's status, reason, count or capacity, a further repetition,
// check or caveat, and any change that Summarise has followed. The rest is saved when the run has finished.
type Writer struct {
	path string
	// size is that of the journal as this Writer left it, or zero if the next Write starts a new one.
	size  int64
	head  []byte
	saved []savedMeasurement
}

type savedMeasurement struct {
	*Measurement
	revision    *Revision
	repetitions []Repetition
}

// A Revision differs from a measurement's earlier one if it has changed in a way that a Writer notices.
// Comparing two takes nanoseconds, whatever the measurement holds.
type Revision struct {
	status                              Status
	reason                              string
	count                               int64
	repetitions, checks, caveats, steps int
	capacity                            *Capacity
	// metrics is the identity of the map, which Summarise replaces.
	metrics unsafe.Pointer
}

// Revision returns the present revision.
func (m *Measurement) Revision() Revision {
	r := Revision{m.Status, m.Reason, m.Count, len(m.Repetitions), len(m.Checks), len(m.Caveats), 0, m.Capacity, reflect.ValueOf(m.Metrics).UnsafePointer()}
	if m.Capacity != nil {
		r.steps = len(m.Capacity.Steps)
	}
	return r
}

// NewWriter returns a Writer to the file at path.
func NewWriter(path string) *Writer { return &Writer{path: path} }

// Write saves the run so that a reader, or a crash, finds all that earlier calls saved.
// Once the run has finished, it replaces the journal with one JSON document.
func (w *Writer) Write(run *Run) error {
	if info, err := os.Stat(w.path); err != nil || info.Size() != w.size || !run.Finished.IsZero() {
		*w = Writer{path: w.path}
	}
	if !run.Finished.IsZero() {
		return Write(w.path, run)
	}
	lines, err := w.nextEntry(run)
	switch {
	case err != nil:
	case w.size == 0:
		lines = slices.Concat([]byte(opening+`,"journal":true}`+"\n"), lines)
		err = atomicfile.Write(w.path, lines)
	default:
		err = atomicfile.Append(w.path, lines)
	}
	if err != nil {
		*w = Writer{path: w.path}
		return fmt.Errorf("saving %s: %w", w.path, err)
	}
	w.size += int64(len(lines))
	return nil
}

// nextEntry returns the line that brings the journal up to the run.
func (w *Writer) nextEntry(run *Run) ([]byte, error) {
	var e entry
	bare := *run
	bare.Measurements = nil
	if head, err := json.Marshal(bare); err != nil || !bytes.Equal(head, w.head) {
		w.head, e.Run = head, &bare
	}
	for i := 0; i < max(len(run.Measurements), len(w.saved)); {
		if i == len(w.saved) {
			w.saved = append(w.saved, savedMeasurement{Measurement: run.Measurements[i]})
		}
		saved := &w.saved[i]
		if i == len(run.Measurements) || saved.Measurement != run.Measurements[i] {
			w.saved = slices.Delete(w.saved, i, i+1)
			e.Changes = append(e.Changes, change{Index: i})
			continue
		}
		if saved.revision == nil || *saved.revision != saved.Revision() {
			e.Changes = append(e.Changes, saved.update(i))
		}
		i++
	}
	line, err := json.Marshal(e)
	return append(line, '\n'), err
}

func (s *savedMeasurement) update(index int) change {
	kept := 0
	for kept < min(len(s.repetitions), len(s.Repetitions)) && s.repetitions[kept] == s.Repetitions[kept] {
		kept++
	}
	s.revision = new(s.Revision())
	s.repetitions = append(s.repetitions[:kept], s.Repetitions[kept:]...)
	bare := *s.Measurement
	bare.Metrics = nil
	return change{index, &bare, kept, s.Repetitions[kept:]}
}

// replay reads the entries of a journal. A last one that is cut short is a save that a crash, or this reader, overtook.
func replay(d *jsontext.Decoder) (run *Run, err error) {
	var measurements []*Measurement
	for {
		var e entry
		if err = jsonv2.UnmarshalDecode(d, &e); err != nil {
			break
		}
		run = cmp.Or(e.Run, run)
		for _, c := range e.Changes {
			if measurements, err = c.apply(measurements); err != nil {
				return nil, positionError{d.InputOffset(), err.Error()}
			}
		}
	}
	if run == nil || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, explain(err)
	}
	run.Measurements = measurements
	return run, nil
}

func (c change) apply(measurements []*Measurement) ([]*Measurement, error) {
	if c.Index == len(measurements) {
		measurements = append(measurements, &Measurement{})
	}
	if c.Index < 0 || c.Index >= len(measurements) || c.Kept < 0 || c.Kept > len(measurements[c.Index].Repetitions) {
		return nil, errors.New("this line of the journal does not follow from those before it")
	}
	if c.Measurement == nil {
		return slices.Delete(measurements, c.Index, c.Index+1), nil
	}
	c.Measurement.Repetitions = append(measurements[c.Index].Repetitions[:c.Kept], c.Repetitions...)
	measurements[c.Index] = c.Measurement
	return measurements, nil
}
