package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load/poolfile"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/querygen"
)

// An Entry is one logged query: a statement, or several in one transaction.
type Entry struct {
	Line int
	// At is its start, counted from that of the log's first query.
	At time.Duration
	// Session is empty for a query that need not wait for any other.
	Session    string
	Shape      *Shape
	Statements []querygen.Statement

	// start is the logged time in nanoseconds, if timed is set.
	start int64
	timed bool
}

// Size is about the memory that the entry takes.
func (e *Entry) Size() int {
	const ofEntry, ofStatement = 128, 64
	size := ofEntry + len(e.Session)
	for _, s := range e.Statements {
		size += ofStatement + len(s.Text) + len(s.Params)
	}
	return size
}

// A Reader gives a log's entries in the order of their starts.
type Reader struct {
	log   *Log
	file  io.Closer
	lines *textfile.Lines
	json  poolfile.LineReader
	neo4j neo4jReader
	// first is the first entry in the file, which says whether they all have times.
	first *Entry
	order order
	ended bool

	digest  hash.Hash
	scratch []byte
}

// Open starts another pass over the log.
func (l *Log) Open() (*Reader, error) {
	file, err := textfile.Open(l.Path)
	if err != nil {
		return nil, err
	}
	return l.newReader(file), nil
}

func (l *Log) newReader(file io.ReadCloser) *Reader {
	return &Reader{log: l, file: file, lines: textfile.NewLines(file, l.Path), digest: sha256.New(), order: order{sessions: map[string]sessionTail{}}}
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() }

// Next returns the next entry, or io.EOF. It fails if the file is no longer what was surveyed.
func (r *Reader) Next() (*Entry, error) {
	for !r.ended && !r.order.ready() {
		if err := r.readLine(); err != nil {
			return nil, err
		}
	}
	e := r.order.pop()
	switch {
	case e != nil:
		r.addToDigest(e)
		return e, nil
	case r.log.surveyed() && r.fingerprint() != r.log.Fingerprint:
		return nil, fault.Input("%s: %w", r.log.Path, errChanged)
	}
	return nil, io.EOF
}

var errChanged = errors.New("the log has changed since the run began")

func (r *Reader) readLine() error {
	if r.log.surveyed() && r.lines.Number == r.log.lines {
		r.ended = true
		return nil
	}
	line, err := r.lines.Next()
	if errors.Is(err, io.EOF) {
		r.ended = true
		return nil
	} else if err != nil {
		return err
	}
	e, err := r.parse(line)
	if err == nil && e != nil {
		err = r.admit(e)
	}
	if err != nil {
		return textfile.Errorf(r.log.Path, r.lines.Number, "%w", err)
	}
	return nil
}

// parse returns nil for a line that holds nothing to replay.
func (r *Reader) parse(line string) (*Entry, error) {
	// Files that were joined have a byte order mark at each seam.
	line = strings.TrimPrefix(line, "\ufeff")
	switch trimmed := strings.TrimSpace(line); {
	case trimmed == "":
		return nil, nil
	case trimmed[0] == '[':
		return r.parseClientLine(line)
	case trimmed[0] == '{':
		return r.neo4j.parse(line)
	}
	return nil, errors.New(`the line is not JSON: want ["statement", {parameters}], or an entry of Neo4j's query log in its JSON layout`)
}

func (r *Reader) admit(e *Entry) (err error) {
	e.Line = r.lines.Number
	if r.first == nil {
		r.first = e
	}
	if e.timed != r.first.timed {
		return fmt.Errorf("only one of this line and line %d has a time: give one to every line, or to none", r.first.Line)
	}
	if e.Shape, err = r.shapeOf(e); err != nil {
		return err
	}
	for i, s := range e.Statements {
		for _, name := range e.Shape.parameters[i] {
			if !bolt.HasKey(s.Params, name) {
				return fmt.Errorf("the line has no value for $%.60s: the log must hold the queries' parameters", name)
			}
		}
	}
	r.order.push(e)
	return nil
}

func (r *Reader) shapeOf(e *Entry) (_ *Shape, err error) {
	text := r.scratch[:0]
	for i, s := range e.Statements {
		if i > 0 {
			text = append(text, "; "...)
		}
		start := len(text)
		if text, err = cypher.AppendShape(text, s.Text); err != nil {
			return nil, err
		}
		if len(text) == start {
			return nil, errors.New("a statement is empty")
		}
		if hasRiskyEscape(s.Text) {
			text = append(text, ` /* with \u escapes */`...)
		}
	}
	r.scratch = text
	switch shape := r.log.byText[string(text)]; {
	case shape != nil && len(shape.Example) == len(e.Statements):
		return shape, nil
	case shape != nil:
		return nil, errors.New("a semicolon stands between two statements: give each its own brackets")
	case r.log.surveyed():
		return nil, errChanged
	}
	return r.log.addShape(string(text), e)
}

// riskyEscape matches the escapes of quotes, backslashes, line ends and the marks of a comment. Neo4j undoes them before it parses.
var riskyEscape = regexp.MustCompile(`(?i)\\u+00(22|27|60|5c|0a|0d|2a|2f)`)

func hasRiskyEscape(text string) bool {
	return strings.Contains(text, `\u`) && riskyEscape.MatchString(text)
}

func (r *Reader) addToDigest(e *Entry) {
	b := binary.AppendVarint(r.scratch[:0], int64(e.At))
	b = binary.AppendVarint(bolt.AppendString(b, e.Session), int64(len(e.Statements)))
	for _, s := range e.Statements {
		b = bolt.AppendBytes(bolt.AppendString(b, s.Text), s.Params)
	}
	_, _ = r.digest.Write(b)
	r.scratch = b
}

func (r *Reader) fingerprint() string { return hex.EncodeToString(r.digest.Sum(nil)[:8]) }
