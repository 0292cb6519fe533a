// Package resp speaks to FalkorDB in RESP, the protocol of Redis, as bytes in and bytes out.
package resp

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// AppendParameters appends a PackStream map as the prefix in which FalkorDB takes parameters,
// such as `CYPHER id=1 name="x" `. A map that is empty or absent gives no prefix.
func AppendParameters(dst, packstreamMap []byte) ([]byte, error) {
	if len(packstreamMap) == 0 {
		return dst, nil
	}
	c := bolt.NewCursor(packstreamMap)
	parameters := c.Next()
	if parameters.Kind != bolt.KindMap {
		return dst, errors.New("the parameters are not a map")
	}
	if parameters.N > 0 {
		dst = append(dst, "CYPHER "...)
	}
	for range parameters.N {
		name := c.Key()
		var err error
		if dst, err = appendName(dst, name); err == nil {
			dst, err = appendValue(append(dst, '='), &c, 1)
		}
		if err != nil {
			return dst, fault.Input("FalkorDB cannot take the parameter %q: %w", name, err)
		}
		dst = append(dst, ' ')
	}
	return dst, c.End()
}

func appendValue(dst []byte, c *bolt.Cursor, depth int) ([]byte, error) {
	if depth > bolt.MaxDepth {
		return dst, bolt.ErrTooDeep
	}
	switch t := c.Next(); t.Kind {
	case bolt.KindNull:
		return append(dst, "null"...), nil
	case bolt.KindBool:
		return strconv.AppendBool(dst, t.N == 1), nil
	case bolt.KindInt:
		return strconv.AppendInt(dst, t.N, 10), nil
	case bolt.KindFloat:
		return appendFloat(dst, t.Float())
	case bolt.KindString:
		return appendString(dst, c.Take(t))
	case bolt.KindList:
		dst, err := appendItems(append(dst, '['), c, t, depth)
		return append(dst, ']'), err
	case bolt.KindMap:
		dst, err := appendItems(append(dst, '{'), c, t, depth)
		return append(dst, '}'), err
	case bolt.KindBytes:
		return dst, errors.New("it holds a byte array")
	}
	return dst, errors.New("it holds a date, time, duration or point; give a number or a string in its place")
}

// appendItems appends the items of a list, or the entries of a map.
func appendItems(dst []byte, c *bolt.Cursor, of bolt.Token, depth int) (_ []byte, err error) {
	for i := range of.N {
		if i > 0 {
			dst = append(dst, ',')
		}
		if of.Kind == bolt.KindMap {
			if dst, err = appendName(dst, c.Key()); err != nil {
				return dst, err
			}
			dst = append(dst, ':')
		}
		if dst, err = appendValue(dst, c, depth+1); err != nil {
			return dst, err
		}
	}
	return dst, c.Err()
}

func appendFloat(dst []byte, v float64) ([]byte, error) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return dst, fmt.Errorf("it holds %v", v)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, v, 'g', -1, 64)
	// Without a point or an exponent it would be read as an integer.
	if !bytes.ContainsAny(dst[start:], ".e") {
		dst = append(dst, ".0"...)
	}
	return dst, nil
}

// appendString escapes as little as it can, because FalkorDB does not decode \u.
func appendString(dst, text []byte) ([]byte, error) {
	dst = append(dst, '"')
	for {
		i := bytes.IndexAny(text, "\"\\\x00")
		if i < 0 {
			return append(append(dst, text...), '"'), nil
		}
		if text[i] == 0 {
			return dst, errors.New("it holds a string with a NUL character")
		}
		dst = append(append(dst, text[:i]...), '\\', text[i])
		text = text[i+1:]
	}
}

func appendName(dst, name []byte) ([]byte, error) {
	switch {
	case isPlainName(name):
		return append(dst, name...), nil
	case bytes.ContainsAny(name, "`\x00"):
		return dst, fmt.Errorf("the name %q has a back quote or a NUL character", name)
	}
	return append(append(append(dst, '`'), name...), '`'), nil
}

func isPlainName(name []byte) bool {
	for i, b := range name {
		letter := b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b == '_'
		if !letter && (i == 0 || b < '0' || b > '9') {
			return false
		}
	}
	return len(name) > 0
}
