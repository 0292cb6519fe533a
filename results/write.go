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

// Write saves a run atomically, creating the file's directory. To save a growing run often, use a Writer.
func Write(path string, run *Run) error {
	content, err := encode(run)
	if err == nil {
		err = atomicfile.Write(path, content)
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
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
