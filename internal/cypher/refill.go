package cypher

import "strings"

// A slot is the place of a value in a statement: the property at index of the entity owner,
// or the change at index of the clause owner.
type slot struct {
	// before is the text between the slot before and this one.
	before       string
	inChange     bool
	owner, index int
}

// value reads a literal and notes where it stands.
func (l *loading) value(c *cursor, s slot) any {
	l.checkSize(c)
	s.before = c.text[len(c.text)-len(l.tail) : c.token.offset]
	value := c.literal(l.item, 0)
	l.slots, l.tail = append(l.slots, s), c.text[c.token.offset:]
	return value
}

// refill gives l the values of a statement that differs from the last one in nothing else, as most
// in a dump do, and so saves parsing it. After false, l holds nothing until it parses again.
func (l *loading) refill(text string) bool {
	if !l.parsed || l.item != "" {
		return false
	}
	for _, s := range l.slots {
		rest, same := strings.CutPrefix(text, s.before)
		if !same {
			return false
		}
		c := newCursor(rest)
		value := c.literal("", 0)
		if c.failed {
			return false
		}
		if text = rest[c.token.offset:]; s.inChange {
			l.clauses[s.owner].changes[s.index].value = value
		} else {
			l.entities[s.owner].properties[s.index].value = value
		}
	}
	return text == l.tail
}
