package answers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// What a saved file says that it is.
const (
	fileFormat  = "benchgraph-answers"
	fileVersion = 1
)

// FileKind is that of a file of saved answers.
func FileKind() atomicfile.Kind {
	return atomicfile.Kind{Name: "a file of saved answers", Pattern: `^\s*\{\s*"format"\s*:\s*"` + fileFormat + `"`}
}

// fileLimits hold for saving too, so that every file that was saved can be loaded.
func fileLimits() textfile.Limits { return textfile.Limits{Bytes: 256 << 20, Values: 10_000_000} }

// maxBrackets bounds lists, and objects, which can nest without a comma for fileLimits to count.
const maxBrackets = 20_000_000

func checkBrackets(data []byte) error {
	if max(bytes.Count(data, []byte("[")), bytes.Count(data, []byte("{"))) > maxBrackets {
		return fmt.Errorf("more than the limit of %d lists or objects", maxBrackets)
	}
	return nil
}

// A Record is the answers of one target.
type Record struct {
	// Target names the server and its version.
	Target string `json:"target"`
	Seed   uint64 `json:"seed"`
	// Samples is the number of executions of each query that has parameters.
	Samples int      `json:"samples"`
	Queries []*Query `json:"-"`
}

// A Query is one query's part of a record. It was skipped, or failed, or has answers.
type Query struct {
	// Name is dataset/variant/group/query.
	Name string `json:"name"`
	// Data is the fingerprint of the dataset.
	Data    string `json:"data,omitempty"`
	Skipped string `json:"skipped,omitempty"`
	Error   string `json:"error,omitempty"`
	// Tolerance is nil for DefaultTolerance.
	Tolerance *float64 `json:"tolerance,omitempty"`
	Answers   []Answer `json:"answers,omitempty"`
	// Effect is what all the executions together did to the graph. It is nil for a read.
	Effect *Effect `json:"effect,omitempty"`
}

// Find returns the query with the given name, or nil.
func (r *Record) Find(name string) *Query {
	if i := slices.IndexFunc(r.Queries, func(q *Query) bool { return q.Name == name }); i >= 0 {
		return r.Queries[i]
	}
	return nil
}

// Names returns the names of the queries.
func (r *Record) Names() []string {
	names := make([]string, len(r.Queries))
	for i, q := range r.Queries {
		names[i] = q.Name
	}
	return names
}

// A header is the first JSON object of a file. One for each query follows, each on its own line.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	*Record
	// Count shows up a file that was cut short between two lines.
	Count int `json:"queries"`
}

// Save writes r to path, all of it or nothing.
func (r *Record) Save(path string) error {
	var file bytes.Buffer
	encoder := json.NewEncoder(io.MultiWriter(&textfile.Meter{Limits: fileLimits()}, &file))
	if err := encoder.Encode(header{fileFormat, fileVersion, r, len(r.Queries)}); err != nil {
		return err
	}
	for _, q := range r.Queries {
		err := encoder.Encode(q)
		if _, tooLarge := errors.AsType[textfile.LimitError](err); tooLarge {
			return fault.Input("%s: the answers up to %s are %w; select fewer queries or lower --samples", path, q.Name, err)
		}
		if err != nil {
			return err
		}
	}
	if err := checkBrackets(file.Bytes()); err != nil {
		return fault.Input("%s: the answers are %w; select fewer queries or lower --samples", path, err)
	}
	return atomicfile.Write(path, file.Bytes())
}

// Load reads a record that Save wrote.
func Load(path string) (*Record, error) {
	data, err := fileLimits().ReadAll(path)
	if err != nil {
		return nil, fault.Input("saved answers: %w", err)
	}
	if err := checkBrackets(data); err != nil {
		return nil, fault.Input("saved answers: %s: %w", path, err)
	}
	record, offset, err := parse(data)
	if err != nil {
		return nil, fault.Input("%s:%d: %w", path, lineAt(data, offset), err)
	}
	return record, nil
}

// lineAt returns the line on which the first object at or after offset begins.
func lineAt(data []byte, offset int64) int {
	rest := bytes.TrimLeft(data[offset:], " \t\r\n")
	return 1 + bytes.Count(data[:len(data)-len(rest)], []byte("\n"))
}

// parse returns, with an error, the offset of the object at fault.
func parse(data []byte) (*Record, int64, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	head := header{Record: &Record{}}
	if err := head.read(decoder); err != nil {
		return nil, 0, err
	}
	decoder.DisallowUnknownFields()
	seen := map[string]bool{}
	for {
		offset, q := decoder.InputOffset(), &Query{}
		err := decoder.Decode(q)
		switch {
		case errors.Is(err, io.EOF) && len(head.Queries) == head.Count:
			return head.Record, 0, nil
		case errors.Is(err, io.EOF):
			err = fmt.Errorf("the first line announces %d queries and the file holds %d", head.Count, len(head.Queries))
		case err == nil && seen[q.Name]:
			err = fmt.Errorf("%s is there twice", q.Name)
		case err == nil:
			err = q.check()
		}
		if err != nil {
			return nil, offset, err
		}
		seen[q.Name] = true
		head.Queries = append(head.Queries, q)
	}
}

func (h *header) read(decoder *json.Decoder) error {
	err := decoder.Decode(h)
	switch {
	case h.Format != fileFormat:
		return errors.New("this is not a file of answers from `benchgraph validate --save`")
	case h.Version != fileVersion && (err == nil || h.Version != 0):
		return fmt.Errorf("the file has version %d and this benchgraph reads version %d; save the answers again", h.Version, fileVersion)
	case err == nil && (h.Samples < 1 || h.Samples > MaxSamples):
		return fmt.Errorf("samples must be from 1 to %d", MaxSamples)
	case err == nil && h.Count < 1:
		return errors.New("the file holds no query")
	}
	return err
}

func (q *Query) check() error {
	var tables []*Table
	for _, answer := range q.Answers {
		tables = append(tables, answer.Tables...)
	}
	if q.Effect != nil {
		tables = append(tables, q.Effect.Counts)
	}
	switch {
	case q.Name == "":
		return errors.New("a query has no name")
	case q.Skipped == "" && q.Error == "" && len(q.Answers) == 0, slices.Contains(tables, nil):
		return fmt.Errorf("%s: an answer is missing", q.Name)
	case q.Effect != nil && q.Effect.Changes != nil:
		tables = append(tables, q.Effect.Changes)
	}
	for _, table := range tables {
		if err := table.check(); err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
	}
	return nil
}
