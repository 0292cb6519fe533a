package database

import (
	"maps"
	"slices"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// Kept holds the values that a transaction's statements keep for its later ones.
type Kept map[string]any

// AddTo returns parameters with the values added.
func (k Kept) AddTo(params map[string]any) map[string]any {
	if len(k) == 0 {
		return params
	}
	all := maps.Clone(k)
	maps.Copy(all, params)
	return all
}

// Keep takes some columns from a statement's one row. Its error is a *protocols.Failure.
func (k Kept) Keep(names []string, result *Result) error {
	for _, name := range names {
		switch place := slices.Index(result.Columns, name); {
		case len(result.Rows) != 1:
			return protocols.NotOneRow(name, int64(len(result.Rows)))
		case place < 0 || place >= len(result.Rows[0]):
			return protocols.MissingColumn(name)
		case ofGraph(result.Rows[0][place]):
			return protocols.GraphValue(name)
		default:
			k[name] = result.Rows[0][place]
		}
	}
	return nil
}

// ofGraph reports whether a value is or holds a part of the graph.
func ofGraph(value any) bool {
	switch v := value.(type) {
	case dbtype.Node, dbtype.Relationship, dbtype.Path:
		return true
	case []any:
		return slices.ContainsFunc(v, ofGraph)
	case map[string]any:
		return ofGraph(slices.Collect(maps.Values(v)))
	}
	return false
}
