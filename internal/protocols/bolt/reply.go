package bolt

import (
	"cmp"
	"errors"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// Fields decodes a message's fields.
func (m Message) Fields() ([]any, error) {
	c := Cursor{rest: m.encoded}
	fields := c.items(c.Next().N, 0)
	return fields, c.End()
}

// metadata decodes the map of a SUCCESS or a FAILURE.
func (m Message) metadata() (map[string]any, error) {
	if len(m.encoded) < 3 || m.encoded[0] != tinyStruct|1 {
		return nil, errNoMetadata
	}
	return DecodeMap(m.encoded[2:])
}

var errNoMetadata = errors.New("a reply has no map of metadata")

// scan checks a SUCCESS without allocating, and reports whether it promises more rows
// and whether its counters show a change.
// It gives the numbers at the top of the metadata to sink, which may be nil.
func (m Message) scan(sink protocols.NumberSink) (hasMore, changed bool, err error) {
	c := Cursor{rest: m.encoded}
	message, metadata := c.Next(), c.Next()
	if message.N != 1 || metadata.Kind != KindMap {
		return false, false, errNoMetadata
	}
	for n := metadata.N; n > 0 && c.err == nil; n-- {
		key := c.Key()
		switch value := c.Next(); {
		case value.Kind == KindInt && sink != nil:
			sink.Number(key, float64(value.N))
		case value.Kind == KindFloat && sink != nil:
			sink.Number(key, value.Float())
		case value.Kind == KindBool && string(key) == "has_more":
			hasMore = value.N == 1
		case value.Kind == KindMap && string(key) == "stats":
			changed = c.anyCounter(value)
		default:
			c.skip(value)
		}
	}
	return hasMore, changed, c.End()
}

// anyCounter reads the rest of a map, and reports whether it holds an integer above zero.
func (c *Cursor) anyCounter(counters Token) (found bool) {
	for n := counters.N; n > 0 && c.err == nil; n-- {
		c.Key()
		value := c.Next()
		found = found || value.Kind == KindInt && value.N > 0
		c.skip(value)
	}
	return found
}

// failure decodes a FAILURE of any version.
func (m Message) failure(routed bool) (*protocols.Failure, error) {
	metadata, err := m.metadata()
	if err != nil {
		return nil, err
	}
	text := func(key string) string {
		s, _ := metadata[key].(string)
		return s
	}
	code := cmp.Or(text("neo4j_code"), text("code"), text("gql_status"), "Unknown")
	return Classify(code, cmp.Or(text("message"), text("description")), routed), nil
}
