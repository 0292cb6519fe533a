package bolt

import (
	"errors"
	"fmt"
	"math"
)

// ErrTruncated says that the bytes end inside a value.
var ErrTruncated = errors.New("a PackStream value is cut short")

// A Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindFloat
	KindString
	KindBytes
	KindList
	KindMap
	KindStruct
)

// A Token is the head of one value.
type Token struct {
	Kind Kind
	tag  byte
	// N is a bool, an integer, a float's bits, or a size in bytes, items, pairs or fields.
	N int64
}

// Float returns the value of a KindFloat.
func (t Token) Float() float64 { return math.Float64frombits(uint64(t.N)) }

// children is the number of values that follow the token and belong to it.
func (t Token) children() int64 {
	switch t.Kind {
	case KindList, KindStruct:
		return t.N
	case KindMap:
		return 2 * t.N
	}
	return 0
}

// A Cursor walks over encoded values without allocating. After an error it yields only nulls.
type Cursor struct {
	rest []byte
	err  error
}

// NewCursor returns a Cursor at the start of encoded values.
func NewCursor(encoded []byte) Cursor { return Cursor{rest: encoded} }

// Next reads a token. A string's or byte array's content is left for Take.
// No size that it returns exceeds the bytes that remain.
func (c *Cursor) Next() Token {
	if len(c.rest) == 0 {
		return c.fail(ErrTruncated)
	}
	marker := c.rest[0]
	c.rest = c.rest[1:]
	switch {
	case marker < tinyString || marker >= 0xF0:
		return Token{Kind: KindInt, N: int64(int8(marker))}
	case marker < tinyList:
		return c.sized(KindString, uint64(marker&0x0F))
	case marker < tinyMap:
		return c.sized(KindList, uint64(marker&0x0F))
	case marker < tinyStruct:
		return c.sized(KindMap, uint64(marker&0x0F))
	case marker < markNull:
		tag := byte(c.uint(1))
		t := c.sized(KindStruct, uint64(marker&0x0F))
		t.tag = tag
		return t
	}
	return c.wide(marker)
}

// wide reads the tokens whose marker does not hold their size.
func (c *Cursor) wide(marker byte) Token {
	width := 1 << (marker & 3)
	switch marker {
	case markNull:
		return Token{}
	case markFalse, markTrue:
		return Token{Kind: KindBool, N: int64(marker - markFalse)}
	case markFloat:
		return Token{Kind: KindFloat, N: int64(c.uint(8))}
	case markInt8, markInt16, markInt32, markInt64:
		unused := 64 - 8*width
		return Token{Kind: KindInt, N: int64(c.uint(width)<<unused) >> unused}
	case markBytes8, markBytes8 + 1, markBytes8 + 2:
		return c.sized(KindBytes, c.uint(width))
	case markString8, markString8 + 1, markString8 + 2:
		return c.sized(KindString, c.uint(width))
	case markList8, markList8 + 1, markList8 + 2:
		return c.sized(KindList, c.uint(width))
	case markMap8, markMap8 + 1, markMap8 + 2:
		return c.sized(KindMap, c.uint(width))
	}
	return c.fail(fmt.Errorf("%#02x is not a PackStream marker", marker))
}

func (c *Cursor) sized(kind Kind, n uint64) Token {
	if c.err != nil || n > uint64(len(c.rest)) {
		return c.fail(ErrTruncated)
	}
	return Token{Kind: kind, N: int64(n)}
}

func (c *Cursor) uint(width int) (v uint64) {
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

// Take returns the content of the string or byte array whose token was just read.
func (c *Cursor) Take(t Token) []byte {
	content := c.rest[:t.N]
	c.rest = c.rest[t.N:]
	return content
}

// Key reads a map's key.
func (c *Cursor) Key() []byte {
	t := c.Next()
	if t.Kind != KindString {
		c.fail(errors.New("a map's key is not a string"))
		return nil
	}
	return c.Take(t)
}

// skip passes over the rest of the value whose token was just read.
func (c *Cursor) skip(t Token) {
	for owed := int64(0); c.err == nil; owed-- {
		if t.Kind == KindString || t.Kind == KindBytes {
			c.Take(t)
		}
		if owed += t.children(); owed == 0 {
			return
		}
		t = c.Next()
	}
}

func (c *Cursor) fail(err error) Token {
	if c.err == nil {
		c.err = err
	}
	c.rest = nil
	return Token{}
}

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// End returns the first error, or one for bytes that are left over.
func (c *Cursor) End() error {
	if c.err == nil && len(c.rest) > 0 {
		return fmt.Errorf("%d bytes follow the end of a PackStream value", len(c.rest))
	}
	return c.err
}
