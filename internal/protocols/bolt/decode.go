package bolt

import (
	"bytes"
	"fmt"
)

// DecodeValue is the inverse of AppendValue. It gives nil, bool, int64, float64,
// string, []byte, []any, map[string]any, time.Time, the official driver's
// temporal and spatial types, and a Structure for any other structure.
func DecodeValue(b []byte) (any, error) {
	c := Cursor{rest: b}
	v := c.value(0)
	if err := c.End(); err != nil {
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

func (c *Cursor) value(depth int) any {
	if depth > MaxDepth {
		c.fail(ErrTooDeep)
	}
	switch t := c.Next(); t.Kind {
	case KindBool:
		return t.N == 1
	case KindInt:
		return t.N
	case KindFloat:
		return t.Float()
	case KindString:
		return string(c.Take(t))
	case KindBytes:
		return bytes.Clone(c.Take(t))
	case KindList:
		return c.items(t.N, depth)
	case KindMap:
		m := make(map[string]any, min(t.N, presized))
		for i := int64(0); i < t.N && c.err == nil; i++ {
			key := string(c.Key())
			m[key] = c.value(depth + 1)
		}
		return m
	case KindStruct:
		v, err := Structure{Tag: t.tag, Fields: c.items(t.N, depth)}.typed()
		if err != nil {
			c.fail(err)
		}
		return v
	}
	return nil
}

func (c *Cursor) items(n int64, depth int) []any {
	items := make([]any, 0, min(n, presized))
	for ; n > 0 && c.err == nil; n-- {
		items = append(items, c.value(depth+1))
	}
	return items
}
