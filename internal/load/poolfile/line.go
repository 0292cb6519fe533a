package poolfile

import (
	"bytes"
	"strings"

	"github.com/benchgraph/benchgraph/querygen"
)

// A LineReader reads single lines of JSON, whose last item may be an object of notes, as in
// ["statement", {"name": value}, {"time": 1.5}]. Its zero value is ready for use.
type LineReader struct {
	json       transcoder
	statements []querygen.Statement
}

// Read returns a line's statements, of which [] has none, and its notes as a PackStream map that is valid until the next call.
func (r *LineReader) Read(line string) (statements []querygen.Statement, notes []byte, err error) {
	r.json.takesNotes = true
	r.json.notes = nil
	r.statements = nil
	_, err = r.json.entry(r, line)
	return r.statements, r.json.notes, err
}

func (r *LineReader) addStatement(text string, params []byte) {
	r.statements = append(r.statements, querygen.Statement{Text: strings.Clone(text), Params: bytes.Clone(params)})
}

func (r *LineReader) endEntry() {}
