package database

import (
	"context"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

// Records is a graph as a stream of nodes and edges, for a server that does not import by Cypher.
type Records interface {
	// EachRecord may be called again, and then gives the same records. It returns an UnsupportedError for a graph that is no such stream.
	EachRecord(ctx context.Context, visit func(Record) error) error
	// Indexes are the declared indexes and constraints.
	Indexes() []cypher.Schema
	// SQL has the scripts that are to run once the graph is in its tables.
	SQL() []string
}

// A Record is a node or an edge. Its values are the properties', in an edge after the keys of its two ends. A nil value is no property.
type Record struct {
	*Shape
	Values []any
}

// A Shape is what the records of one kind have in common.
type Shape struct {
	// Labels belong to a node; Type and Ends to an edge.
	Labels     []string
	Type       string
	Ends       [2]End
	Properties []string
	// Space, if set, is where edges find the node by its last value, which is no property and is not among Properties.
	Space string
}

// An End is the label and the property by which an edge finds a node. Without a Key, Label is the node's Space.
type End struct{ Label, Key string }

// A Surveyor is a Conn that reads its whole graph otherwise than by Cypher.
type Surveyor interface {
	// Survey returns statements to run in any transaction, and a function that makes two or four results of theirs.
	// The first two count the nodes and the edges, in rows of labels or type, names of properties, and number.
	// The others are for a scan, and are left out where the ends of edges are not known. They have a node or an edge in each row,
	// and more than limit rows only if the graph has.
	Survey(ctx context.Context, scan bool, limit int) ([]Statement, func([]*Result) []*Result, error)
}
