package querygen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// maxValueSize bounds the items and characters in one generated value.
const maxValueSize = 1 << 24

// An appender appends the value at an index.
type appender func(dst []byte, index uint64) []byte

// A Source is a compiled generator: a pure function from an index to a value.
// It is safe for concurrent use.
type Source struct {
	encode appender
	// text appends the bare value, for concat. It is nil unless the values are strings or integers.
	text  appender
	limit int64
	// size is the most items and characters that a generated value holds.
	size int64
}

// Append appends value i as PackStream.
func (s *Source) Append(dst []byte, i int64) []byte { return s.encode(dst, uint64(i)) }

// Value returns value i in the official driver's types.
func (s *Source) Value(i int64) any {
	// Whatever package bolt has encoded, it decodes.
	v, _ := Literal(s.Append(nil, i)).Value()
	return v
}

// Limit is how many values there are before a sequence or a draw without replacement starts again.
func (s *Source) Limit() int64 { return s.limit }

func integerSource(limit int64, at func(index uint64) int64) *Source {
	return &Source{
		encode: func(dst []byte, i uint64) []byte { return bolt.AppendInt(dst, at(i)) },
		text:   func(dst []byte, i uint64) []byte { return strconv.AppendInt(dst, at(i), 10) },
		limit:  limit,
		size:   1,
	}
}

// bounds returns the ends of a range.
func bounds[T cmp.Ordered](ends []T) (first, last T, err error) {
	if len(ends) != 1 && len(ends) != 2 {
		return first, last, fmt.Errorf("a range is [min, max], but this has %d values", len(ends))
	}
	if first, last = ends[0], ends[len(ends)-1]; first > last {
		return first, last, fmt.Errorf("the range from %v to %v is empty", first, last)
	}
	return first, last, nil
}

// span returns the start and the size of a range of integers.
func span(ends []int64) (first int64, n uint64, err error) {
	first, last, err := bounds(ends)
	if err == nil && uint64(last-first) >= math.MaxInt64 {
		err = errors.New("a range holds fewer than 2^63 values")
	}
	return first, uint64(last-first) + 1, err
}

// pair is span for a range in which a lone number would be mistaken for "up to".
func pair(ends []int64) (first int64, n uint64, err error) {
	if len(ends) == 1 {
		return 0, 0, fmt.Errorf("give both ends, such as [1, %d]", ends[0])
	}
	return span(ends)
}

func (g *Generator) integers(key uint64, pick Pick, ends []int64) (*Source, error) {
	first, n, err := pair(ends)
	if err != nil {
		return nil, err
	}
	p, err := g.picker(pick, key, n)
	if err != nil {
		return nil, err
	}
	return integerSource(p.limit, func(i uint64) int64 { return first + int64(p.at(i)) }), nil
}

func (g *Generator) sequence(uint64) (*Source, error) {
	first, last, err := bounds(g.Sequence)
	step := valueOr(g.Step, 1)
	switch {
	case err != nil:
		return nil, err
	case step < 0:
		return nil, errors.New("step cannot be negative")
	case len(g.Sequence) == 1 || step == 0:
		return integerSource(Unlimited, func(i uint64) int64 { return first + int64(i)*step }), nil
	}
	n := min(uint64(last-first)/uint64(step), Unlimited-1) + 1
	return integerSource(int64(n), func(i uint64) int64 { return first + int64(i%n)*step }), nil
}

// maxDistinct bounds the names of one draw, so that it fits on the stack.
const maxDistinct = 16

func (g *Generator) distinct(key uint64, width int) ([]*Source, error) {
	first, n, err := pair(g.Distinct)
	switch {
	case err != nil:
		return nil, fmt.Errorf("distinct: %w", err)
	case width < 2 || width > maxDistinct:
		return nil, fmt.Errorf(`distinct needs 2 to %d names in its key, such as "from, to"`, maxDistinct)
	case n < uint64(width):
		return nil, fmt.Errorf("distinct: the range holds fewer than %d values", width)
	}
	sources := make([]*Source, width)
	for column := range sources {
		sources[column] = integerSource(Unlimited, func(i uint64) int64 {
			return first + int64(drawDistinct(streamAt(key, i), n, column))
		})
	}
	return sources, nil
}

// drawDistinct skips so many different numbers below n and returns the next one.
func drawDistinct(s stream, n uint64, skip int) uint64 {
	var seen [maxDistinct]uint64
	for count := 0; count <= skip; {
		if v := s.below(n); !slices.Contains(seen[:count], v) {
			seen[count] = v
			count++
		}
	}
	return seen[skip]
}

func (g *Generator) float(key uint64) (*Source, error) {
	first, last, err := bounds(g.Float)
	if err != nil {
		return nil, err
	}
	width := last - first
	if len(g.Float) != 2 || math.IsNaN(width) || math.IsInf(width, 0) {
		return nil, errors.New("give two finite ends, such as [0, 1]")
	}
	return &Source{limit: Unlimited, size: 1, encode: func(dst []byte, i uint64) []byte {
		s := streamAt(key, i)
		// The conversion forbids a fused multiply-add, which would round differently on some processors.
		return bolt.AppendFloat(dst, first+float64(s.fraction()*width))
	}}, nil
}

func (g *Generator) constant(uint64) (*Source, error) {
	return choiceSource([]Literal{g.Value}, picker{limit: Unlimited, at: func(uint64) uint64 { return 0 }})
}

func (g *Generator) choice(key uint64) (*Source, error) {
	if len(g.Choice) == 0 {
		return nil, errors.New("there is nothing to choose from")
	}
	p, err := g.picker(cmp.Or(g.Pick, PickUniform), key, uint64(len(g.Choice)))
	if err != nil {
		return nil, err
	}
	return choiceSource(g.Choice, p)
}

func (g *Generator) rows(key uint64, width int) ([]*Source, error) {
	rows := g.Rows
	if len(rows) == 0 {
		return nil, errors.New("there is no row to choose from")
	}
	p, err := g.picker(cmp.Or(g.Pick, PickUniform), key, uint64(len(rows)))
	if err != nil {
		return nil, err
	}
	sources := make([]*Source, width)
	for column := range sources {
		values := make([]Literal, len(rows))
		for i, row := range rows {
			if len(row) != width {
				return nil, fmt.Errorf("row %d has %d values for %d names", i+1, len(row), width)
			}
			values[i] = row[column]
		}
		sources[column] = literalSource(values, p)
	}
	return sources, nil
}

func literalSource(values []Literal, p picker) *Source {
	longest := slices.MaxFunc(values, func(a, b Literal) int { return len(a) - len(b) })
	return &Source{limit: p.limit, size: int64(len(longest)), encode: func(dst []byte, i uint64) []byte {
		return append(dst, values[p.at(i)]...)
	}}
}

// choiceSource is a literalSource that concat can use too.
func choiceSource(values []Literal, p picker) (*Source, error) {
	source := literalSource(values, p)
	var texts []string
	for _, literal := range values {
		v, err := literal.Value()
		if err != nil {
			return nil, err
		}
		switch v.(type) {
		case string, int64:
			texts = append(texts, fmt.Sprint(v))
		}
	}
	if len(texts) == len(values) {
		source.text = func(dst []byte, i uint64) []byte { return append(dst, texts[p.at(i)]...) }
	}
	return source, nil
}
