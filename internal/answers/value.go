// Package answers records what a database answers and says whether two records agree.
//
// A Value is what the driver returned, without anything that depends on the
// vendor or on the order of an import. A Table is one statement's rows together
// with the freedom that the statement leaves the server: whether the rows have
// an order, which of them tie, and which other rows would have been as right.
// A Record holds the tables of many queries from one target; it can be saved,
// and Compare turns two records into a Report.
package answers

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// MaxDepth is how deep lists, maps and graph values may nest.
const MaxDepth = 64

var errTooDeep = fmt.Errorf("a value nests deeper than %d levels", MaxDepth)

// A Kind is a Cypher type. Values of different kinds are never equal, so 1 is not 1.0.
type Kind string

// The kinds. Their names tag values in saved files.
const (
	Null          Kind = ""
	Boolean       Kind = "boolean"
	Integer       Kind = "integer"
	Float         Kind = "float"
	String        Kind = "string"
	List          Kind = "list"
	Map           Kind = "map"
	Bytes         Kind = "bytes"
	Date          Kind = "date"
	Time          Kind = "time"
	LocalTime     Kind = "localtime"
	DateTime      Kind = "datetime"
	LocalDateTime Kind = "localdatetime"
	Duration      Kind = "duration"
	Point         Kind = "point"        // items: the SRID and two or three coordinates
	Node          Kind = "node"         // items: sorted labels, properties
	Relationship  Kind = "relationship" // items: type, properties
	Path          Kind = "path"         // items: a node, then (relationship, forward?, node) for each hop
)

// A Value is a typed, vendor-neutral Cypher value. The zero Value is null.
type Value struct {
	Kind Kind
	// Text is the canonical text of a scalar other than a float.
	Text  string
	Float float64
	Items []Value
	// Keys are a map's keys in order, one for each item.
	Keys []string
}

// A Row is one value for each column.
type Row []Value

// ValueOf converts a value of the official driver.
func ValueOf(v any) (Value, error) {
	var c converter
	return c.value(v, 0), c.err
}

// A converter turns driver values into Values and keeps the first error.
type converter struct {
	// ignore names the properties to leave out of nodes and relationships.
	ignore []string
	err    error
}

func (c *converter) value(v any, depth int) Value {
	if depth > MaxDepth {
		c.err = cmp.Or(c.err, errTooDeep)
		return Value{}
	}
	switch v := v.(type) {
	case []any:
		items := make([]Value, len(v))
		for i, item := range v {
			items[i] = c.value(item, depth+1)
		}
		return Value{Kind: List, Items: items}
	case map[string]any:
		return c.entries(v, nil, depth)
	case dbtype.Node:
		labels := Value{Kind: List}
		for _, label := range slices.Sorted(slices.Values(v.Labels)) {
			labels.Items = append(labels.Items, text(label))
		}
		return compound(Node, labels, c.entries(v.Props, c.ignore, depth+1))
	case dbtype.Relationship:
		return compound(Relationship, text(v.Type), c.entries(v.Props, c.ignore, depth+1))
	case dbtype.Path:
		return c.path(v, depth)
	}
	value, err := scalar(v)
	c.err = cmp.Or(c.err, err)
	return value
}

func (c *converter) entries(m map[string]any, ignore []string, depth int) Value {
	value := Value{Kind: Map}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if !slices.Contains(ignore, key) {
			value.Keys = append(value.Keys, key)
			value.Items = append(value.Items, c.value(m[key], depth+1))
		}
	}
	return value
}

// path keeps the direction of each hop, which is all that the internal ids say.
func (c *converter) path(p dbtype.Path, depth int) Value {
	path := Value{Kind: Path}
	for i, node := range p.Nodes {
		if i > 0 {
			hop := p.Relationships[i-1]
			forward := hop.EndElementId == node.ElementId
			path.Items = append(path.Items, c.value(hop, depth+1), boolean(forward))
		}
		path.Items = append(path.Items, c.value(node, depth+1))
	}
	return path
}

func scalar(v any) (Value, error) {
	switch v := v.(type) {
	case nil:
		return Value{}, nil
	case bool:
		return boolean(v), nil
	case int64:
		return integer(v), nil
	case float64:
		return float(v), nil
	case string:
		return text(v), nil
	case []byte:
		return Value{Kind: Bytes, Text: hex.EncodeToString(v)}, nil
	case dbtype.Date:
		return Value{Kind: Date, Text: v.String()}, nil
	case dbtype.Time:
		return Value{Kind: Time, Text: v.String()}, nil
	case dbtype.LocalTime:
		return Value{Kind: LocalTime, Text: v.String()}, nil
	case dbtype.LocalDateTime:
		return Value{Kind: LocalDateTime, Text: v.String()}, nil
	case time.Time:
		// The offset stands for the zone, whose name differs by vendor (Z, UTC, Etc/UTC).
		return Value{Kind: DateTime, Text: v.Format(time.RFC3339Nano)}, nil
	case dbtype.Duration:
		return duration(v), nil
	case dbtype.Point2D:
		return compound(Point, integer(int64(v.SpatialRefId)), float(v.X), float(v.Y)), nil
	case dbtype.Point3D:
		return compound(Point, integer(int64(v.SpatialRefId)), float(v.X), float(v.Y), float(v.Z)), nil
	}
	return Value{}, fmt.Errorf("cannot compare a value of type %T", v)
}

// duration counts a day as 24 hours, because Memgraph does not keep days and hours apart.
func duration(d dbtype.Duration) Value {
	const day, second = 24 * 60 * 60, int(time.Second)
	seconds, nanos := d.Days*day+d.Seconds+int64(d.Nanos/second), d.Nanos%second
	if nanos < 0 {
		seconds, nanos = seconds-1, nanos+second
	}
	return Value{Kind: Duration, Text: dbtype.Duration{Months: d.Months, Seconds: seconds, Nanos: nanos}.String()}
}

func boolean(b bool) Value  { return Value{Kind: Boolean, Text: fmt.Sprint(b)} }
func integer(i int64) Value { return Value{Kind: Integer, Text: fmt.Sprint(i)} }
func float(f float64) Value { return Value{Kind: Float, Float: f} }

// text replaces invalid UTF-8 as a saved file would, so that saving changes no verdict.
func text(s string) Value { return Value{Kind: String, Text: strings.ToValidUTF8(s, "\uFFFD")} }

func compound(kind Kind, items ...Value) Value { return Value{Kind: kind, Items: items} }

// property returns what v.name is in Cypher. The parts of a date or a point are not
// worked out: the whole value stands for them, so that only equal ones tie.
func (v Value) property(name string) Value {
	if v.Kind == Node || v.Kind == Relationship {
		v = v.Items[1]
	}
	if v.Kind != Map {
		return v
	}
	if i := slices.Index(v.Keys, name); i >= 0 {
		return v.Items[i]
	}
	return Value{}
}
