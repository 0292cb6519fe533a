package dataset

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// A place is a line of a file, or a row of a generator.
type place struct {
	source    string
	line      int
	generated bool
}

func (p place) String() string {
	if p.generated {
		return fmt.Sprintf("%s, row %d", p.source, p.line)
	}
	return fmt.Sprintf("%s:%d", p.source, p.line)
}

func (p place) errorf(format string, args ...any) error {
	return fault.Input("%s: %w", p, fmt.Errorf(format, args...))
}

// A shape is what the records of one kind have in common.
type shape struct {
	// labels belong to a node; edgeType and ends to an edge.
	labels   []string
	edgeType string
	ends     [2]endpoint
	// properties are the names of a record's values. An edge's follow the ids of its ends.
	properties []string
	// spaces are the labels under which edges find a node by the value at the index key.
	spaces []string
	key    int

	// template and signed, the signature, are made when they are first needed.
	template *cypher.Template
	signed   string
}

// An endpoint is the label and property by which an edge finds a node.
type endpoint struct{ label, key string }

// A record is a node or an edge from a table or generator. A nil value is no property.
type record struct {
	*shape
	values []any
	at     place
}

func (s *shape) isEdge() bool { return s.edgeType != "" }

func (r record) row() (cypher.Row, place) {
	if r.template == nil {
		r.template = r.newTemplate()
	}
	row := cypher.Row{Template: r.template, Values: r.values}
	if r.isEdge() {
		row.Keys = []uint64{cypher.Key(r.ends[0].key, r.values[0]), cypher.Key(r.ends[1].key, r.values[1])}
	}
	return row, r.at
}

func (s *shape) newTemplate() *cypher.Template {
	if !s.isEdge() {
		var labels string
		for _, label := range s.labels {
			labels += ":" + cypher.Quote(label)
		}
		return &cypher.Template{Nodes: 1, Write: "CREATE (" + labels + s.propertyMap(0) + ") "}
	}
	t := &cypher.Template{Edges: 1, Write: "CREATE (v0)-[:" + cypher.Quote(s.edgeType) + s.propertyMap(len(s.ends)) + "]->(v1) "}
	for i, end := range s.ends {
		t.Match += fmt.Sprintf("MATCH (v%d:%s {%s: row[%[1]d]}) ", i, cypher.Quote(end.label), cypher.Quote(end.key))
		t.Lookups = append(t.Lookups, cypher.Lookup{Labels: []string{end.label}, Properties: []string{end.key}})
	}
	return t
}

func (s *shape) propertyMap(first int) string {
	if len(s.properties) == 0 {
		return ""
	}
	entries := make([]string, len(s.properties))
	for i, name := range s.properties {
		entries[i] = fmt.Sprintf("%s: row[%d]", cypher.Quote(name), first+i)
	}
	return " {" + strings.Join(entries, ", ") + "}"
}

// A tableReader is one pass over the generators and delimited files of a dataset, nodes first.
type tableReader struct {
	ctx    context.Context
	data   Data
	finder *finder
	visit  func(record) error
	// idTypes and keys have the type and the name of the ids of each label, as its nodes showed them.
	idTypes map[string]celltype.Type
	keys    map[string]string
	// readings says how each file was read.
	readings []reading
	// ids has the nodes so far during a survey, and is otherwise empty.
	ids *idSet
}

func (d *Dataset) readTables(ctx context.Context, visit func(record) error) error {
	return d.newTableReader(ctx, &idSet{}, visit).read()
}

func (d *Dataset) newTableReader(ctx context.Context, ids *idSet, visit func(record) error) *tableReader {
	count := 0
	r := &tableReader{ctx: ctx, data: d.spec.Data, finder: d.finder, idTypes: map[string]celltype.Type{}, keys: map[string]string{}, ids: ids}
	r.visit = func(rec record) error {
		if count++; count%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		return visit(rec)
	}
	return r
}

func (r *tableReader) read() (err error) {
	if err := r.derivedNodes(); err != nil {
		return err
	}
	if err := r.users(); err != nil {
		return err
	}
	for i, n := range r.data.Nodes {
		switch {
		case n.generated():
			err = r.generateNodes(n, fmt.Sprintf("data.nodes[%d]", i))
		case r.data.Format == Neo4jAdmin:
			err = r.importerNodes(n)
		default:
			err = r.nodesFromFiles(n)
		}
		if err != nil {
			return err
		}
	}
	for i, e := range r.data.Edges {
		if e.generated() {
			err = r.generateEdges(e, fmt.Sprintf("data.edges[%d]", i))
		} else {
			err = r.edgesFromFiles(e)
		}
		if err != nil {
			return err
		}
	}
	return r.friendships()
}

// spaces returns those of the labels by which some edge finds its nodes.
func (d Data) spaces(labels []string) []string {
	var spaces []string
	for _, label := range labels {
		used := label == userLabel && d.Social != nil
		for _, e := range d.Edges {
			used = used || e.From.Label == label || e.To.Label == label
		}
		if used {
			spaces = append(spaces, label)
		}
	}
	return spaces
}

func (r *tableReader) ends(e Edges) (ends [2]endpoint) {
	for i, end := range []End{e.From, e.To} {
		// Validate has found both labels.
		key, _ := r.data.key(end.Label)
		ends[i] = endpoint{end.Label, cmp.Or(r.keys[end.Label], key)}
	}
	return ends
}

// noteIDType makes the edges that follow read their ids as the nodes have them.
func (r *tableReader) noteIDType(s *shape, t celltype.Type) error {
	for _, label := range s.spaces {
		if before, known := r.idTypes[label]; known && before != t {
			return fmt.Errorf("the ids of these %s nodes are of the type %s, but those of others are of the type %s", label, t, before)
		}
		if t != celltype.Int && t != celltype.String {
			return fmt.Errorf("edges find %s nodes by %s, so that must be an int or a string", label, s.properties[s.key])
		}
		key := s.properties[s.key]
		if before, known := r.keys[label]; known && before != key {
			return fmt.Errorf("the id of these %s nodes is %s, but that of others is %s; use a label of only one of them", label, key, before)
		}
		r.idTypes[label], r.keys[label] = t, key
	}
	return nil
}
