package cypher

import (
	"bytes"
	"strings"
)

// AppendShape appends a statement with ? for each literal and without comments, so that statements which differ only
// in their values look alike. Like items of a list count as one. The bounds of a path's length are no values, and stay.
func AppendShape(dst []byte, text string) ([]byte, error) {
	var room [8]bracket
	open := room[:0]
	var before token
	for c := newCursor(text); !c.done(); {
		t := c.next()
		if t.is(";") && c.done() {
			break
		}
		if t.is("-") && c.token.kind == tokenNumber && before.kind == tokenSymbol && before.nesting() >= 0 {
			t.kind, t.text = tokenNumber, text[t.offset:c.next().end()]
		}
		inner := &bracket{}
		if len(open) > 0 {
			inner = &open[len(open)-1]
		}
		if inner.isList && t.isAny(",", "]") {
			dst = inner.endItem(dst)
		}
		if before.kind != tokenEnd && t.offset > before.end() {
			dst = append(dst, ' ')
		}
		isBound := inner.isEdge && t.kind == tokenNumber && before.isAny("*", ".")
		if t.isValue() && !isBound {
			dst = append(dst, '?')
		} else {
			dst = append(dst, t.text...)
		}
		switch nesting := t.nesting(); {
		case nesting > 0 && len(open) == maxNesting:
			return dst, ErrTooDeep
		case nesting > 0:
			open = append(open, bracket{isList: t.is("["), isEdge: t.is("[") && before.is("-"), item: len(dst)})
		case nesting < 0:
			open = open[:max(0, len(open)-1)]
		case t.is(","):
			inner.item = len(dst)
		case t.is("WHERE"):
			inner.isEdge = false
		}
		before = t
	}
	return dst, nil
}

// isValue is also true of a quote or comment that is never closed, which takes the rest of the text with it.
func (t token) isValue() bool {
	unclosed := t.kind == tokenSymbol && (strings.IndexByte("'\"`", t.text[0]) >= 0 || strings.HasPrefix(t.text, "/*"))
	return t.kind == tokenString || t.kind == tokenNumber || unclosed || t.is("true") || t.is("false")
}

// A bracket is one that is open in a shape.
type bracket struct {
	isList, isEdge bool
	// item is where the current item starts in the shape. The one before it lies from earlier to earlierEnd.
	item, earlier, earlierEnd int
}

// endItem drops the current item, with its comma, if it has values and repeats the one before.
func (b *bracket) endItem(shape []byte) []byte {
	item := bytes.TrimSpace(shape[b.item:])
	if bytes.IndexByte(item, '?') >= 0 && bytes.Equal(item, bytes.TrimSpace(shape[b.earlier:b.earlierEnd])) {
		return shape[:b.earlierEnd]
	}
	b.earlier, b.earlierEnd = b.item, len(shape)
	return shape
}
