package querygen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// textSource encodes text in place: its header can only be written once its length is known.
func textSource(text appender, limit, size int64) *Source {
	return &Source{text: text, limit: limit, size: size, encode: func(dst []byte, i uint64) []byte {
		start := len(dst)
		dst = text(dst, i)
		var header [5]byte
		return slices.Insert(dst, start, bolt.AppendStringHeader(header[:0], len(dst)-start)...)
	}}
}

// lengths returns the shortest and the longest length of a string or list.
func lengths(ends []int64) (shortest, longest uint64, err error) {
	first, last, err := bounds(ends)
	if err == nil && (first < 0 || last > maxValueSize) {
		err = fmt.Errorf("a length is between 0 and %d", maxValueSize)
	}
	return uint64(first), uint64(last), err
}

func (g *Generator) letters(key uint64) (*Source, error) {
	shortest, longest, err := lengths(g.String)
	if err != nil {
		return nil, err
	}
	alphabet := []rune(cmp.Or(g.Alphabet, "abcdefghijklmnopqrstuvwxyz"))
	return textSource(func(dst []byte, i uint64) []byte {
		s := streamAt(key, i)
		for range shortest + s.below(longest-shortest+1) {
			dst = utf8.AppendRune(dst, alphabet[s.below(uint64(len(alphabet)))])
		}
		return dst
	}, Unlimited, int64(longest)), nil
}

func (g *Generator) concat(key uint64) (*Source, error) {
	if len(g.Concat) == 0 {
		return nil, errors.New("there is nothing to join")
	}
	parts := make([]appender, len(g.Concat))
	limit, size := int64(Unlimited), int64(len(g.Separator)*(len(parts)-1))
	for i := range g.Concat {
		part, err := g.Concat[i].Compile(key, strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		if part.text == nil {
			return nil, fmt.Errorf("part %d gives neither strings nor integers", i+1)
		}
		parts[i], limit, size = part.text, min(limit, part.limit), size+part.size
	}
	separator := g.Separator
	return textSource(func(dst []byte, i uint64) []byte {
		dst = parts[0](dst, i)
		for _, part := range parts[1:] {
			dst = part(append(dst, separator...), i)
		}
		return dst
	}, limit, size), nil
}
