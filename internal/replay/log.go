// Package replay reads logs of queries, to be sent again: boltclient's JSON lines and Neo4j's JSON query log.
//
// A log is never held whole. Survey reads it once, to check it and to find its shapes, and each load reads it again
// through a Reader. A log's values are its users' data, so no error or name from this package quotes one.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
)

// The limits of a log. The server plans each shape before the replay, and the first line of each stays in memory.
const (
	maxShapes     = 10_000
	maxShapeBytes = 32 << 20
)

// A Log is what a survey found in a file.
type Log struct {
	Path string
	// Fingerprint covers the queries with their values, times and sessions, and not the form of the file.
	Fingerprint string
	// Count is the number of queries, and Span the time from the first one's start to the last one's.
	Count int64
	Span  time.Duration
	// HasSessions says that some query names its session.
	HasSessions bool
	// Shapes has the most frequent first.
	Shapes []*Shape
	// Failed and Internal count the logged queries that are left out: those that had failed, and the server's own.
	Failed, Internal int64
	// Misplaced counts the queries that were logged so long after their start that they are replayed later than that.
	Misplaced int64

	byText     map[string]*Shape
	shapeBytes int
	// lines is the number that were surveyed, since a server may still be adding more.
	lines int
}

// A Shape is the queries that differ only in their values.
type Shape struct {
	// Index is its place in Log.Shapes.
	Index int
	// Text has ? for each literal.
	Text  string
	Count int64
	// Line is where it first occurs, and Example what stands there.
	Line    int
	Example []querygen.Statement
	// Escapes says that a \u escape may end a string or comment early on some server, so that Example proves nothing of the others.
	Escapes bool

	// parameters has those that each statement uses.
	parameters [][]string
}

// Survey reads a whole log. Its errors are the input's fault, unless the context has ended.
func Survey(ctx context.Context, path string) (*Log, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Input("%s is no plain file: a log is read more than once", path)
	}
	l := &Log{Path: path, byText: map[string]*Shape{}}
	r, err := l.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := l.survey(ctx, r); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Log) survey(ctx context.Context, r *Reader) error {
	for ctx.Err() == nil {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return l.complete(r)
		} else if err != nil {
			return err
		}
		l.Count++
		l.Span = e.At
		l.HasSessions = l.HasSessions || e.Session != ""
		e.Shape.Count++
	}
	return context.Cause(ctx)
}

func (l *Log) complete(r *Reader) error {
	l.Failed, l.Internal = r.neo4j.failed, r.neo4j.internal
	if l.Count == 0 {
		return fault.Input("%s holds no query to replay", l.Path)
	}
	l.Fingerprint = r.fingerprint()
	l.Misplaced = r.order.misplaced
	l.lines = r.lines.Number
	slices.SortStableFunc(l.Shapes, func(a, b *Shape) int { return cmp.Compare(b.Count, a.Count) })
	for i, s := range l.Shapes {
		s.Index = i
	}
	return nil
}

func (l *Log) surveyed() bool { return l.Fingerprint != "" }

func (l *Log) addShape(text string, e *Entry) (*Shape, error) {
	l.shapeBytes += len(text) + e.Size()
	if len(l.Shapes) == maxShapes || l.shapeBytes > maxShapeBytes {
		return nil, fmt.Errorf("the log has more shapes of query than the limit of %d, or their first lines take over %d MiB", maxShapes, maxShapeBytes>>20)
	}
	s := &Shape{Text: text, Line: e.Line, Example: e.Statements}
	for _, statement := range e.Statements {
		s.parameters = append(s.parameters, cypher.Parameters(statement.Text))
		s.Escapes = s.Escapes || hasRiskyEscape(statement.Text)
	}
	l.byText[text] = s
	l.Shapes = append(l.Shapes, s)
	return s, nil
}

// Rate is the mean number of queries a second, to four digits, when the log is replayed at a multiple of its own pace.
// It is zero for a log that has no pace. A rate stands for a pace exactly: that of the speed rate / Rate(1).
func (l *Log) Rate(speed float64) float64 {
	if l.Span == 0 {
		return 0
	}
	const noise = 12 // digits past this one come from binary fractions
	return rounded(rounded(float64(l.Count)/l.Span.Seconds(), 4)*speed, noise)
}

func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x
}

// Name is short and unique in its log: the shape's rank and the start of its text.
func (s *Shape) Name() string {
	const width = 40
	start := fmt.Sprintf("%.*s", width, s.Text)
	if start != s.Text {
		start += "…"
	}
	return fmt.Sprintf("#%d %s", s.Index+1, start)
}

// Shape returns the shape that has a text.
func (l *Log) Shape(text string) *Shape { return l.byText[text] }
