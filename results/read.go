package results

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// ErrNotResults marks a file that is neither benchgraph's nor mgbench's.
var ErrNotResults = errors.New("not a result file of benchgraph or mgbench")

// A depth is how far into a file a reader goes. Each part is several times as long as the one before.
type depth int

const (
	toMeans depth = iota
	toSamples
	toRepetitions
)

// Read opens a result file, benchgraph's or mgbench's.
func Read(path string) (*Run, error) { return read(path, toRepetitions) }

// ReadMetrics is Read without the repetitions, which are most of a file and which it does not read.
func ReadMetrics(path string) (*Run, error) { return read(path, toSamples) }

func read(path string, wanted depth) (*Run, error) {
	text, err := openBounded(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	defer text.Close()
	run, err := decode(text, wanted)
	if _, tooLarge := errors.AsType[textfile.LimitError](err); tooLarge && text.ours {
		err = fmt.Errorf("%w; GOMEMLIMIT=8GiB allows a file eight times as large", err)
	}
	if err != nil {
		return nil, fault.Input("%s%s: %w", path, lineOf(path, err), err)
	}
	run.Path = path
	return run, nil
}

// A document collects the top-level members of a file, which a tool such as jq may have reordered.
type document struct {
	wanted      depth
	text        *boundedText
	format      string
	version     int
	journal     bool
	run         *Run
	samples     []map[Metric][]float64
	repetitions [][]Repetition
	// others holds the members of a file that may be mgbench's.
	others members
}

func decode(text *boundedText, wanted depth) (*Run, error) {
	doc := document{wanted: wanted, text: text, others: members{}}
	err := doc.scan(text.decoder)
	switch {
	case doc.format != Format && !doc.isMgbench() && err != nil:
		return nil, fmt.Errorf("%w: %w", ErrNotResults, explain(err))
	case doc.format != Format && !doc.isMgbench():
		return nil, ErrNotResults
	case err != nil:
		return nil, explain(err)
	case doc.isMgbench():
		return decodeMgbench(doc.others, wanted == toRepetitions)
	}
	return doc.finish()
}

func (doc *document) isMgbench() bool { return doc.others[mgbenchConfigKey] != nil }

// hasEnough says that the rest of the file is not wanted.
func (doc *document) hasEnough() bool {
	return doc.format == Format && doc.version == Version && doc.run != nil &&
		(doc.wanted == toMeans || doc.wanted == toSamples && doc.samples != nil)
}

func (doc *document) scan(d *jsontext.Decoder) error {
	if token, err := d.ReadToken(); err != nil || token.Kind() != '{' {
		return err
	}
	for d.PeekKind() != '}' {
		if doc.hasEnough() {
			return nil
		}
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		if err := doc.member(d, name.String()); err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	if doc.journal && doc.format == Format && doc.version <= Version {
		doc.text.allow("repetitions")
		var err error
		doc.run, err = replay(d)
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the result: keep one run in a file")
	}
	return nil
}

func (doc *document) member(d *jsontext.Decoder, name string) error {
	if doc.format == Format {
		doc.text.allow(name)
	}
	// A version that comes after the members is taken on trust until then.
	readable := doc.version <= Version && !doc.isMgbench()
	switch {
	case name == "format" && d.PeekKind() == '"':
		return json.UnmarshalDecode(d, &doc.format)
	case name == "version" && d.PeekKind() == '0':
		return json.UnmarshalDecode(d, &doc.version)
	case name == "journal" && d.PeekKind() == 't':
		return json.UnmarshalDecode(d, &doc.journal)
	case name == "run" && readable:
		return json.UnmarshalDecode(d, &doc.run)
	case name == "samples" && readable:
		return json.UnmarshalDecode(d, &doc.samples)
	case name == "repetitions" && readable:
		return json.UnmarshalDecode(d, &doc.repetitions)
	case doc.format == Format:
		return d.SkipValue()
	}
	value, err := d.ReadValue()
	doc.others[name] = append(jsontext.Value{}, value...)
	return err
}

func (doc *document) finish() (*Run, error) {
	switch {
	case doc.version > Version:
		return nil, fmt.Errorf("a newer benchgraph wrote this file: it has format version %d and this one reads up to %d; upgrade benchgraph", doc.version, Version)
	case doc.version < 1:
		return nil, errors.New("the file has no format version")
	case doc.run == nil:
		return nil, errors.New("the file holds no run")
	case slices.Contains(doc.run.Measurements, nil):
		return nil, fmt.Errorf("measurement %d is null", slices.Index(doc.run.Measurements, nil)+1)
	}
	for i := range doc.run.Targets {
		// Older files have the heap only among the settings, and only of Neo4j.
		t := &doc.run.Targets[i]
		t.Heap = cmp.Or(t.Heap, t.Settings["server.memory.heap.max_size"])
	}
	for _, m := range doc.run.Measurements {
		// Older files have the figures of that step.
		m.dropMissedStep()
	}
	return doc.run, cmp.Or(doc.attach(doc.run.Measurements), checkItems(doc.run))
}

// attach gives each measurement its part of the later members.
func (doc *document) attach(measurements []*Measurement) error {
	switch n := len(measurements); {
	case doc.journal:
		for _, m := range measurements {
			m.Summarise()
			if doc.wanted != toRepetitions {
				m.Repetitions = nil
			}
		}
		return nil
	case doc.wanted == toMeans:
		return nil
	case len(doc.samples) != n:
		return fmt.Errorf("the file has %d measurements but samples for %d", n, len(doc.samples))
	case doc.wanted == toRepetitions && len(doc.repetitions) != n:
		return fmt.Errorf("the file has %d measurements but repetitions for %d", n, len(doc.repetitions))
	}
	for i, m := range measurements {
		for metric, spread := range m.Metrics {
			spread.Values = doc.samples[i][metric]
			m.Metrics[metric] = spread
		}
		if doc.wanted == toRepetitions && len(doc.repetitions[i]) > 0 {
			m.Repetitions = doc.repetitions[i]
		}
	}
	return nil
}

// A positionError is a fault of the JSON text, in the user's words.
type positionError struct {
	offset int64
	cause  string
}

func (e positionError) Error() string { return e.cause }

func explain(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	if limit, ok := errors.AsType[textfile.LimitError](err); ok {
		return limit
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return positionError{syntax.ByteOffset, "the file is cut short"}
		}
		return positionError{syntax.ByteOffset, "bad JSON: " + syntax.Err.Error()}
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %s is not a valid %v", semantic.JSONPointer, semantic.GoType)
	}
	return err
}

// lineOf returns ":line" for an error that has a position. Only then is the file read again.
func lineOf(path string, err error) string {
	position, ok := errors.AsType[positionError](err)
	if !ok {
		return ""
	}
	file, err := textfile.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var breaks lineBreaks
	_, _ = io.CopyN(&breaks, file, position.offset) // the line of what could be read is the best there is
	return fmt.Sprintf(":%d", 1+breaks)
}

// lineBreaks counts those that are written to it.
type lineBreaks int

func (n *lineBreaks) Write(p []byte) (int, error) {
	*n += lineBreaks(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}
