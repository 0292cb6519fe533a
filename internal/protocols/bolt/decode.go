package bolt

import (
	"bytes"
	"fmt"
)

// DecodeValue is the inverse of AppendValue. It gives nil, bool, int64, float64,
// string, []byte, []any, map[string]any, time.Time, the official driver's
// temporal and spatial types, and a Structure for any other structure.
func DecodeValue(b []byte) (any, error) {
	c := cursor{rest: b}
	v := c.value(0)
	if err := c.end(); err != nil {
		return nil, err
	}
	return v, nil
}

// DecodeMap decodes a map into values that the official driver accepts as parameters.
// No bytes at all are an empty map.
func DecodeMap(b []byte) (map[string]any, error) {
	if len(b) == 0 {
		return map[string]any{}, nil
	}
	v, err := DecodeValue(b)
	if err != nil {
		return nil, err
	}
	m, ok := v.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("got a %T where a map belongs", v)
	}
	return m, nil
}

// presized bounds what a header alone can make the decoder allocate.
const presized = 64

func (c *cursor) value(depth int) any {
	if depth > MaxDepth {
		c.fail(ErrTooDeep)
	}
	switch t := c.next(); t.kind {
	case kindBool:
		return t.n == 1
	case kindInt:
		return t.n
	case kindFloat:
		return t.float()
	case kindString:
		return string(c.take(t))
	case kindBytes:
		return bytes.Clone(c.take(t))
	case kindList:
		return c.items(t.n, depth)
	case kindMap:
		m := make(map[string]any, min(t.n, presized))
		for i := int64(0); i < t.n && c.err == nil; i++ {
			key := string(c.key())
			m[key] = c.value(depth + 1)
		}
		return m
	case kindStruct:
		v, err := Structure{Tag: t.tag, Fields: c.items(t.n, depth)}.typed()
		if err != nil {
			c.fail(err)
		}
		return v
	}
	return nil
}

func (c *cursor) items(n int64, depth int) []any {
	items := make([]any, 0, min(n, presized))
	for ; n > 0 && c.err == nil; n-- {
		items = append(items, c.value(depth+1))
	}
	return items
}
