package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/celltype"
)

// maxGathered bounds the memory of the lists of one set of nodes, which are held while the nodes are read.
const maxGathered = 96 << 20

// gathered holds the list properties that stand in files of their own.
type gathered struct {
	names []string
	// items has, for each name, the list of each id.
	items []map[any][]any
	size  int
}

// gather reads the lists of n. The sheet is the first of its files, and shows the type of the ids.
func (r *tableReader) gather(n Nodes, nodes *sheet, key int) (*gathered, error) {
	g := &gathered{}
	for _, name := range sortedKeys(n.Lists) {
		list := n.Lists[name]
		if paths, err := r.finder.locate(r.ctx, list.Files); err != nil {
			return nil, err
		} else if len(paths) == 0 && list.Optional {
			continue
		}
		items := map[any][]any{}
		as, _ := celltype.Named(string(cmp.Or(list.Type, celltype.String)))
		rows := Rows{Files: list.Files, Separator: n.Separator, NoQuotes: n.NoQuotes, Syntax: n.Syntax}
		if n.Header != nil {
			// The files of a list have a header, even where those of its nodes have none.
			rows.HeaderLine = nil
		}
		err := r.eachSheet(rows, rows.layout("#2"), func(s *sheet) error {
			s.fields = []field{{0, nodes.fields[key].parser}, {1, celltype.Parser{Type: as}}}
			s.use = fmt.Sprintf("the list %s of %s[], from column 2, for the node with the id in column 1", name, as)
			return s.each(func(_ []string, values []any, at place) error { return g.add(items, values, at) })
		})
		if err != nil {
			return nil, err
		}
		g.names, g.items = append(g.names, name), append(g.items, items)
	}
	return g, nil
}

func (g *gathered) add(items map[any][]any, values []any, at place) error {
	if t := celltype.Of(values[0]); t != celltype.Int && t != celltype.String {
		return at.errorf("the first column must hold the id of a node, an int or a string")
	}
	if g.size += weigh(values); g.size > maxGathered {
		return at.errorf("the lists of one set of nodes exceed the limit of %d MiB; put them in a column of the nodes", maxGathered>>20)
	}
	if values[1] != nil {
		items[values[0]] = append(items[values[0]], values[1])
	}
	return nil
}

// extend returns the names of a sheet's properties and of the lists.
func (g *gathered) extend(s *sheet) ([]string, error) {
	for _, name := range g.names {
		if slices.Contains(s.names, name) {
			return nil, s.Errorf("%s is both a column and a list with files of its own", name)
		}
	}
	return slices.Concat(s.names, g.names), nil
}

func (g *gathered) appendTo(values []any, key int) []any {
	for _, items := range g.items {
		var list any
		if found := items[values[key]]; found != nil {
			list = found
		}
		values = append(values, list)
	}
	return values
}
