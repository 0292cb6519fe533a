package bolt

import (
	"cmp"
	"errors"
	"fmt"
)

// Fields decodes a message's fields.
func (m Message) Fields() ([]any, error) {
	c := cursor{rest: m.encoded}
	fields := c.items(c.next().n, 0)
	return fields, c.end()
}

// Metadata decodes the map of a SUCCESS or a FAILURE.
func (m Message) Metadata() (map[string]any, error) {
	if len(m.encoded) < 3 || m.encoded[0] != tinyStruct|1 {
		return nil, errNoMetadata
	}
	return DecodeMap(m.encoded[2:])
}

var errNoMetadata = errors.New("a reply has no map of metadata")

// A NumberSink takes the numbers of a reply's metadata. The key is valid only during the call.
type NumberSink interface {
	Number(key []byte, value float64)
}

// Scan checks a SUCCESS without allocating, and reports whether it promises more rows
// and whether its counters show a change.
// It gives the numbers at the top of the metadata to sink, which may be nil.
func (m Message) Scan(sink NumberSink) (hasMore, changed bool, err error) {
	c := cursor{rest: m.encoded}
	message, metadata := c.next(), c.next()
	if message.n != 1 || metadata.kind != kindMap {
		return false, false, errNoMetadata
	}
	for n := metadata.n; n > 0 && c.err == nil; n-- {
		key := c.key()
		switch value := c.next(); {
		case value.kind == kindInt && sink != nil:
			sink.Number(key, float64(value.n))
		case value.kind == kindFloat && sink != nil:
			sink.Number(key, value.float())
		case value.kind == kindBool && string(key) == "has_more":
			hasMore = value.n == 1
		case value.kind == kindMap && string(key) == "stats":
			changed = c.anyCounter(value)
		default:
			c.skip(value)
		}
	}
	return hasMore, changed, c.end()
}

// anyCounter reads the rest of a map, and reports whether it holds an integer above zero.
func (c *cursor) anyCounter(counters token) (found bool) {
	for n := counters.n; n > 0 && c.err == nil; n-- {
		c.key()
		value := c.next()
		found = found || value.kind == kindInt && value.n > 0
		c.skip(value)
	}
	return found
}

// A ServerError is the content of a FAILURE.
type ServerError struct {
	Code, Message string
}

func (e *ServerError) Error() string { return fmt.Sprintf("%s: %s", e.Code, e.Message) }

// Failure decodes a FAILURE of any version.
func (m Message) Failure() (*ServerError, error) {
	metadata, err := m.Metadata()
	if err != nil {
		return nil, err
	}
	text := func(key string) string {
		s, _ := metadata[key].(string)
		return s
	}
	return &ServerError{
		Code:    cmp.Or(text("neo4j_code"), text("code"), text("gql_status"), "Unknown"),
		Message: cmp.Or(text("message"), text("description")),
	}, nil
}
