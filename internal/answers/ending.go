package answers

import (
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

// An ending is what a statement's final RETURN says about comparing its rows.
type ending struct{ cypher.Ending }

func (r Rule) ending(text string) ending { return ending{r.language.Ending(text)} }

func (e ending) ordered() bool { return len(e.SortKeys) > 0 }

func (e ending) cuts() bool { return e.Skips || e.Limits }

// limitedTo returns the statement with its own SKIP and LIMIT replaced.
func (e ending) limitedTo(rows int) string { return fmt.Sprintf("%s\nLIMIT %d", e.Uncut, rows) }

// sortKeys finds the sort keys among the columns. It returns nil unless it finds them all.
func (e ending) sortKeys(columns []string) []SortKey {
	var keys []SortKey
	for _, by := range e.SortKeys {
		key := SortKey{Column: e.column(columns, by.Text)}
		if key.Column < 0 && by.Owner != "" {
			key = SortKey{Column: e.column(columns, by.Owner), Property: by.Property}
		}
		if key.Column < 0 {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}

// column returns the index of the column with that name or expression, or -1.
func (e ending) column(columns []string, text string) int {
	if at := slices.Index(columns, text); at >= 0 || len(e.Columns) != len(columns) {
		return at
	}
	return slices.IndexFunc(e.Columns, func(p cypher.Projection) bool { return p.Text == text })
}

func (e ending) calls(column int, functions ...string) bool {
	return column < len(e.Columns) && slices.Contains(functions, e.Columns[column].Function)
}

func (e ending) isInternalID(column int) bool { return e.calls(column, "id", "elementid") }

// isSet says that Cypher leaves the order of the column's lists to the server.
func (e ending) isSet(column int) bool {
	return e.calls(column, "labels", "keys") || e.calls(column, "collect") && !e.SortsEarlier
}
