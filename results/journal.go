package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"unsafe"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
)

// An entry is one save in a journal, which is what the file of a very long run is until that has ended.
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

// A journal saves a growing run by adding only what has changed to its file.
// It notices a change to a measurement's status, reason, count or capacity, a further repetition,
// check or caveat, and any change that Summarise has followed. The rest is saved when the run has finished.
type journal struct {
	// size is that of the file as the last save left it, or zero if the next one starts a new file.
	size  int64
	head  []byte
	saved []savedMeasurement
}

type savedMeasurement struct {
	*Measurement
	revision    *Revision
	repetitions []Repetition
}

// A Revision differs from a measurement's earlier one if it has changed in a way that a journal notices.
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

// save starts the file again if something else has changed it, or if the last save failed.
func (j *journal) save(path string, run *Run) error {
	if info, err := os.Stat(path); err != nil || info.Size() != j.size {
		*j = journal{}
	}
	lines, err := j.nextEntry(run)
	switch {
	case err != nil:
	case j.size == 0:
		lines = slices.Concat([]byte(opening+`,"journal":true}`+"\n"), lines)
		err = atomicfile.Write(path, lines)
	default:
		err = atomicfile.Append(path, lines)
	}
	if err != nil {
		*j = journal{}
		return err
	}
	j.size += int64(len(lines))
	return nil
}

// nextEntry returns the line that brings the journal up to the run.
func (j *journal) nextEntry(run *Run) ([]byte, error) {
	var e entry
	bare := *run
	bare.Measurements = nil
	if head, err := json.Marshal(bare); err != nil || !bytes.Equal(head, j.head) {
		j.head, e.Run = head, &bare
	}
	for i := 0; i < max(len(run.Measurements), len(j.saved)); {
		if i == len(j.saved) {
			j.saved = append(j.saved, savedMeasurement{Measurement: run.Measurements[i]})
		}
		saved := &j.saved[i]
		if i == len(run.Measurements) || saved.Measurement != run.Measurements[i] {
			j.saved = slices.Delete(j.saved, i, i+1)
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
	c.Measurement.Repetitions = measurements[c.Index].Repetitions[:c.Kept]
	c.Measurement.Repetitions = append(c.Measurement.Repetitions, c.Repetitions...)
	measurements[c.Index] = c.Measurement
	return measurements, nil
}
