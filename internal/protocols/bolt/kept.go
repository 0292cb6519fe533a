package bolt

import (
	"errors"
	"slices"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// Kept holds the encoded values that a transaction's statements keep for its later ones.
// It reuses its buffers, so it soon stops allocating. Its zero value is empty.
type Kept struct {
	values []keptValue
	params []byte
}

type keptValue struct {
	name    string
	encoded []byte
}

// Reset forgets the values.
func (k *Kept) Reset() { k.values = k.values[:0] }

// Set copies a value, in place of any earlier one of that name.
func (k *Kept) Set(name string, encoded []byte) {
	i := slices.IndexFunc(k.values, func(v keptValue) bool { return v.name == name })
	if i < 0 {
		i = len(k.values)
		k.values = slices.Grow(k.values, 1)[:i+1]
	}
	k.values[i] = keptValue{name, append(k.values[i].encoded[:0], encoded...)}
}

// AddTo returns an encoded map of parameters with the values added. It is valid until the next call.
func (k *Kept) AddTo(params []byte) []byte {
	if len(k.values) == 0 {
		return params
	}
	own := NewCursor(params)
	k.params = AppendMapHeader(k.params[:0], int(own.Next().N)+len(k.values))
	k.params = append(k.params, own.rest...)
	for _, v := range k.values {
		k.params = append(AppendString(k.params, v.name), v.encoded...)
	}
	return k.params
}

// A keeper reads the reply to a statement that keeps columns.
type keeper struct {
	Kept
	// names are the statement's Keeps, and places where each stands in a row.
	names  []string
	places []int64
	rows   int64
	// failure is held back until the reply is whole.
	failure *protocols.Failure
}

func (k *keeper) expect(names []string) {
	k.names = names
	k.rows = 0
	k.failure = nil
}

// readColumns takes the SUCCESS of RUN, which has been checked.
func (k *keeper) readColumns(m Message) {
	k.places = k.places[:0]
	for _, name := range k.names {
		k.places = append(k.places, m.column(name))
		if k.places[len(k.places)-1] < 0 {
			k.failure = protocols.MissingColumn(name)
		}
	}
}

// column returns the place of a name among the fields of a SUCCESS, or -1.
func (m Message) column(name string) int64 {
	c := NewCursor(m.encoded)
	c.Next()
	for n := c.Next().N; n > 0; n-- {
		key, value := c.Key(), c.Next()
		if string(key) != "fields" || value.Kind != KindList {
			c.skip(value)
			continue
		}
		for place := range value.N {
			if string(c.Key()) == name {
				return place
			}
		}
	}
	return -1
}

func (k *keeper) readRow(m Message) error {
	k.rows++
	c := NewCursor(m.encoded)
	message, row := c.Next(), c.Next()
	if message.N != 1 || row.Kind != KindList || slices.ContainsFunc(k.places, func(place int64) bool { return place >= row.N }) {
		return errors.New("a row that lacks some of its columns")
	}
	for place := range row.N {
		from := c.rest
		ofGraph := c.skipValue()
		switch i := slices.Index(k.places, place); {
		case i < 0:
		case ofGraph:
			k.failure = protocols.GraphValue(k.names[i])
		default:
			k.Set(k.names[i], from[:len(from)-len(c.rest)])
		}
	}
	return c.End()
}

// The tags of the parts of a graph.
const tagNode, tagEdge, tagPath = 'N', 'R', 'P'

// skipValue passes over the next value, and reports whether it is or holds a part of the graph.
func (c *Cursor) skipValue() (ofGraph bool) {
	for owed := int64(1); owed > 0 && c.err == nil; owed-- {
		t := c.Next()
		if t.Kind == KindString || t.Kind == KindBytes {
			c.Take(t)
		}
		ofGraph = ofGraph || t.tag == tagNode || t.tag == tagEdge || t.tag == tagPath
		owed += t.children()
	}
	return ofGraph
}

// verdict says why the transaction cannot go on, given the rows that were only counted.
func (k *keeper) verdict(counted int64) *protocols.Failure {
	if rows := k.rows + counted; rows != 1 {
		return protocols.NotOneRow(k.names[0], rows)
	}
	return k.failure
}
