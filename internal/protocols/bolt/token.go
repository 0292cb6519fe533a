package bolt

import (
	"errors"
	"fmt"
	"math"
)

// ErrTruncated says that the bytes end inside a value.
var ErrTruncated = errors.New("a PackStream value is cut short")

type tokenKind uint8

const (
	kindNull tokenKind = iota
	kindBool
	kindInt
	kindFloat
	kindString
	kindBytes
	kindList
	kindMap
	kindStruct
)

// A token is the head of one value.
type token struct {
	kind tokenKind
	tag  byte
	// n is a bool, an integer, a float's bits, or a size in bytes, items, pairs or fields.
	n int64
}

func (t token) float() float64 { return math.Float64frombits(uint64(t.n)) }

// children is the number of values that follow the token and belong to it.
func (t token) children() int64 {
	switch t.kind {
	case kindList, kindStruct:
		return t.n
	case kindMap:
		return 2 * t.n
	}
	return 0
}

// A cursor walks over encoded values without allocating. After an error it yields only nulls.
type cursor struct {
	rest []byte
	err  error
}

// next reads a token. A string's or byte array's content is left for take.
// No size that it returns exceeds the bytes that remain.
func (c *cursor) next() token {
	if len(c.rest) == 0 {
		return c.fail(ErrTruncated)
	}
	marker := c.rest[0]
	c.rest = c.rest[1:]
	switch {
	case marker < tinyString || marker >= 0xF0:
		return token{kind: kindInt, n: int64(int8(marker))}
	case marker < tinyList:
		return c.sized(kindString, uint64(marker&0x0F))
	case marker < tinyMap:
		return c.sized(kindList, uint64(marker&0x0F))
	case marker < tinyStruct:
		return c.sized(kindMap, uint64(marker&0x0F))
	case marker < markNull:
		tag := byte(c.uint(1))
		t := c.sized(kindStruct, uint64(marker&0x0F))
		t.tag = tag
		return t
	}
	return c.wide(marker)
}

// wide reads the tokens whose marker does not hold their size.
func (c *cursor) wide(marker byte) token {
	width := 1 << (marker & 3)
	switch marker {
	case markNull:
		return token{}
	case markFalse, markTrue:
		return token{kind: kindBool, n: int64(marker - markFalse)}
	case markFloat:
		return token{kind: kindFloat, n: int64(c.uint(8))}
	case markInt8, markInt16, markInt32, markInt64:
		unused := 64 - 8*width
		return token{kind: kindInt, n: int64(c.uint(width)<<unused) >> unused}
	case markBytes8, markBytes8 + 1, markBytes8 + 2:
		return c.sized(kindBytes, c.uint(width))
	case markString8, markString8 + 1, markString8 + 2:
		return c.sized(kindString, c.uint(width))
	case markList8, markList8 + 1, markList8 + 2:
		return c.sized(kindList, c.uint(width))
	case markMap8, markMap8 + 1, markMap8 + 2:
		return c.sized(kindMap, c.uint(width))
	}
	return c.fail(fmt.Errorf("%#02x is not a PackStream marker", marker))
}

func (c *cursor) sized(kind tokenKind, n uint64) token {
	if c.err != nil || n > uint64(len(c.rest)) {
		return c.fail(ErrTruncated)
	}
	return token{kind: kind, n: int64(n)}
}

func (c *cursor) uint(width int) (v uint64) {
	if len(c.rest) < width {
		c.fail(ErrTruncated)
		return 0
	}
	for _, b := range c.rest[:width] {
		v = v<<8 | uint64(b)
	}
	c.rest = c.rest[width:]
	return v
}

// take returns the content of the string or byte array whose token was just read.
func (c *cursor) take(t token) []byte {
	content := c.rest[:t.n]
	c.rest = c.rest[t.n:]
	return content
}

// key reads a map's key.
func (c *cursor) key() []byte {
	t := c.next()
	if t.kind != kindString {
		c.fail(errors.New("a map's key is not a string"))
		return nil
	}
	return c.take(t)
}

// skip passes over the rest of the value whose token was just read.
func (c *cursor) skip(t token) {
	for owed := int64(0); c.err == nil; owed-- {
		if t.kind == kindString || t.kind == kindBytes {
			c.take(t)
		}
		if owed += t.children(); owed == 0 {
			return
		}
		t = c.next()
	}
}

func (c *cursor) fail(err error) token {
	if c.err == nil {
		c.err = err
	}
	c.rest = nil
	return token{}
}

// end returns the first error, or one for bytes that are left over.
func (c *cursor) end() error {
	if c.err == nil && len(c.rest) > 0 {
		return fmt.Errorf("%d bytes follow the end of a PackStream value", len(c.rest))
	}
	return c.err
}
