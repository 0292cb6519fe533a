package dataset

import (
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
)

func (r *tableReader) users() error {
	if r.data.Social == nil {
		return nil
	}
	graph := r.data.Social.Graph(r.data.Seed)
	s := &shape{labels: []string{userLabel}, spaces: []string{userLabel}, properties: []string{"id", "completion_percentage", "gender", "age"}}
	r.idTypes[userLabel] = celltype.Int
	for id := int64(1); id <= graph.Users; id++ {
		u := graph.User(id)
		if err := r.visit(record{s, []any{u.ID, u.CompletionPercentage, u.Gender, u.Age}, place{"the social users", int(id), true}}); err != nil {
			return err
		}
	}
	return nil
}

func (r *tableReader) friendships() error {
	if r.data.Social == nil {
		return nil
	}
	graph := r.data.Social.Graph(r.data.Seed)
	s := &shape{edgeType: friendType, ends: [2]endpoint{{userLabel, "id"}, {userLabel, "id"}}}
	at := place{source: "the social friendships", generated: true}
	for id := int64(1); id <= graph.Users; id++ {
		var from any = id
		for _, friend := range graph.Friends(id) {
			at.line++
			if err := r.visit(record{s, append(make([]any, 0, 3), from, friend), at}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *tableReader) generateNodes(n Nodes, field string) error {
	properties, err := r.compile(n.Rows, field)
	if err != nil {
		return err
	}
	first := properties.Values(0)
	s := &shape{labels: n.Labels, spaces: r.data.spaces(n.Labels), properties: sortedKeys(first)}
	if s.key = slices.Index(s.properties, n.key()); s.key < 0 && len(s.spaces) > 0 {
		return fault.Input("%s: edges find these nodes by the property %s, which has no generator", field, n.key())
	}
	if err := r.noteIDType(s, celltype.Of(first[n.key()])); err != nil {
		return fault.Input("%s: %w", field, err)
	}
	return r.generate(s, n.Count, field, nil, properties)
}

func (r *tableReader) generateEdges(e Edges, field string) error {
	properties, err := r.compile(e.Rows, field)
	if err != nil {
		return err
	}
	var ids []*querygen.Source
	for i, end := range []End{e.From, e.To} {
		id, err := end.ID.Compile(r.data.Seed, field+[]string{".from", ".to"}[i])
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	s := &shape{edgeType: e.Type, ends: r.ends(e), properties: sortedKeys(properties.Values(0))}
	return r.generate(s, e.Count, field, ids, properties)
}

// compile refuses a draw without replacement that would run out and start again.
func (r *tableReader) compile(rows Rows, field string) (querygen.Record, error) {
	for _, name := range sortedKeys(rows.Properties) {
		if ends := rows.Properties[name].Unique; len(ends) == 2 && uint64(ends[1]-ends[0]) < uint64(rows.Count-1) {
			return querygen.Record{}, fault.Input("%s.properties.%s: the range has fewer than %d unique values", field, strings.TrimSpace(name), rows.Count)
		}
	}
	return rows.Properties.Compile(r.data.Seed, field)
}

func (r *tableReader) generate(s *shape, count int64, field string, ids []*querygen.Source, properties querygen.Record) error {
	for i := range count {
		values := make([]any, 0, len(ids)+len(s.properties)+1)
		for _, id := range ids {
			values = append(values, id.Value(i))
		}
		byName := properties.Values(i)
		for _, name := range s.properties {
			values = append(values, byName[name])
		}
		if err := r.visit(record{s, values, place{field, int(i + 1), true}}); err != nil {
			return err
		}
	}
	return nil
}
