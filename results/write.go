package results

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
)

// Format and Version open every result file. Version rises only when an older reader would misread a file.
const (
	Format  = "benchgraph-results"
	Version = 1
)

// maxRewrittenBytes is how much a Writer spends on replacing the whole file, which takes
// time quadratic in the length of a run. From then on it keeps a journal.
const maxRewrittenBytes = 64 << 20

// Write saves a run atomically, creating the file's directory. To save a growing run often, use a Writer.
func Write(path string, run *Run) error { return NewWriter(path).Write(run) }

// A Writer saves one run again and again. The file is one JSON document after each save,
// except that of a very long run, which is a journal until the run has finished.
type Writer struct {
	path      string
	rewritten int64
	journal   journal
}

// NewWriter returns a Writer to the file at path.
func NewWriter(path string) *Writer { return &Writer{path: path} }

// Write saves the run so that a reader, or a crash, finds all that earlier calls saved.
func (w *Writer) Write(run *Run) error {
	save := w.rewrite
	if run.Finished.IsZero() && w.rewritten >= maxRewrittenBytes {
		save = w.journal.save
	}
	if err := save(w.path, run); err != nil {
		return fmt.Errorf("saving %s: %w", w.path, err)
	}
	return nil
}

func (w *Writer) rewrite(path string, run *Run) error {
	content, err := encode(run)
	if err != nil {
		return err
	}
	w.rewritten += int64(len(content))
	return atomicfile.Write(path, content)
}

// encode gives each member a line, in the order of their length.
func encode(run *Run) ([]byte, error) {
	samples := make([]map[Metric][]float64, len(run.Measurements))
	repetitions := make([][]Repetition, len(run.Measurements))
	for i, m := range run.Measurements {
		samples[i] = map[Metric][]float64{}
		for metric, spread := range m.Metrics {
			samples[i][metric] = spread.Values
		}
		repetitions[i] = append([]Repetition{}, m.Repetitions...)
	}
	head := *run
	head.Measurements = append([]*Measurement{}, run.Measurements...)
	out := bytes.NewBufferString(opening)
	for _, member := range []struct {
		name  string
		value any
	}{{"run", head}, {"samples", samples}, {"repetitions", repetitions}} {
		fmt.Fprintf(out, ",\n%q:", member.name)
		if err := json.NewEncoder(out).Encode(member.value); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("}\n")
	return out.Bytes(), nil
}

var opening = fmt.Sprintf(`{"format":%q,"version":%d`, Format, Version)
