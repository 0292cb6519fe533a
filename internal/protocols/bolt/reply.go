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
func (m Message) scan(sink protocols.NumberSink, o *protocols.Outcome) (hasMore bool, err error) {
	c := Cursor{rest: m.encoded}
	message, metadata := c.Next(), c.Next()
	if message.N != 1 || metadata.Kind != KindMap {
		return false, errNoMetadata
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
			c.addCounters(value, o)
		default:
			c.skip(value)
		}
	}
	return hasMore, c.End()
}

// addCounters reads the rest of a map of counters into an outcome.
func (c *Cursor) addCounters(counters Token, o *protocols.Outcome) {
	for n := counters.N; n > 0 && c.err == nil; n-- {
		key, value := c.Key(), c.Next()
		c.skip(value)
		if value.Kind != KindInt || value.N <= 0 {
			continue
		}
		o.Changed = true
		switch string(key) {
		case "nodes-created":
			o.Growth.Nodes += value.N
		case "nodes-deleted":
			o.Growth.Nodes -= value.N
		case "relationships-created":
			o.Growth.Edges += value.N
		case "relationships-deleted":
			o.Growth.Edges -= value.N
		}
	}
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
