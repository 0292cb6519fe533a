package memgraph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

func (v Vendor) Lacks(item cypher.Schema, version string) string {
	first := since(item)
	if first == cypher.Never && item.Only == cypher.OnSyntax {
		// The script's own statement says it.
		return ""
	}
	return item.Lacking(v.Title(), first, version)
}

// since returns the first release that has an index or constraint.
func since(s cypher.Schema) string {
	edge := s.Type != ""
	switch {
	case s.Label == "" && !edge:
		return cypher.Never
	case s.Is(cypher.Text):
		return "3.6"
	case s.Is(cypher.Vector) && edge:
		return "3.4"
	case s.Is(cypher.Vector):
		return "3.0"
	case edge && (!s.Is(cypher.Index) || len(s.Properties) > 1):
		return cypher.Never
	case edge:
		return "2.20"
	case s.Is(cypher.Point), s.Is(cypher.Typed):
		return "2.21"
	case s.Is(cypher.Index) && len(s.Properties) > 1:
		return "3.2"
	}
	return ""
}

func (c *conn) Create(ctx context.Context, item cypher.Schema) error {
	version, err := database.Value[string](ctx, c, "SHOW VERSION")
	if err != nil {
		return err
	}
	if reason := (Vendor{}).Lacks(item, version); reason != "" {
		return &database.UnsupportedError{Reason: reason}
	}
	if item.Is(cypher.Text) && len(item.Properties) > 1 {
		if item.Properties, err = c.inServerOrder(ctx, item.Properties); err != nil {
			return err
		}
	}
	var unsupported error
	for _, text := range createStatements(item) {
		_, err := c.Run(ctx, text, nil)
		switch refusal := database.Refused(err); {
		case err == nil, refusal != nil && strings.Contains(refusal.Message, "already exists"):
		case refusal != nil && strings.Contains(refusal.Message, "not supported in analytical"):
			unsupported = &database.UnsupportedError{Reason: fmt.Sprintf("the %s: %s", item, refusal.Message)}
		default:
			return err
		}
	}
	return unsupported
}

func createStatements(s cypher.Schema) []string {
	if s.Only == cypher.OnSyntax {
		return []string{s.Native}
	}
	edge, on := "", ":"+cypher.Quote(s.Label+s.Type)
	if s.Type != "" {
		edge = "EDGE "
	}
	constraint := "CREATE CONSTRAINT ON (n" + on + ") ASSERT "
	if len(s.Properties) > 0 {
		on += "(" + s.PropertyList("") + ")"
	}
	switch s.Kind {
	case cypher.Unique:
		statements := []string{constraint + s.PropertyList("n.") + " IS UNIQUE"}
		if !s.Unindexed {
			// Releases before 3.2 have no composite index, and all can use the first property.
			statements = append(statements, createStatements(cypher.Schema{Label: s.Label, Properties: s.Properties[:1]})...)
		}
		return statements
	case cypher.Exists:
		return []string{constraint + "EXISTS (" + s.PropertyList("n.") + ")"}
	case cypher.Typed:
		return []string{constraint + s.PropertyList("n.") + " IS TYPED " + s.ValueType}
	case cypher.Text:
		return []string{"CREATE TEXT " + edge + "INDEX " + cypher.Quote(s.Name) + " ON " + on}
	case cypher.Vector:
		metric := map[bool]string{true: "cos", false: "l2sq"}[s.Similarity == "cosine"]
		return []string{fmt.Sprintf(`CREATE VECTOR %sINDEX %s ON %s WITH CONFIG {"dimension": %d, "capacity": %d, "metric": %q}`,
			edge, cypher.Quote(s.Name), on, s.Dimensions, cmp.Or(s.Capacity, 1000), metric)}
	case cypher.Point:
		return []string{"CREATE POINT INDEX ON " + on}
	}
	return []string{"CREATE " + edge + "INDEX ON " + on}
}

// inServerOrder sorts property names as the server numbers them, which is how keys lists them.
// A text index that names them in another order silently leaves some out (seen in 3.12).
func (c *conn) inServerOrder(ctx context.Context, names []string) ([]string, error) {
	entries := make([]string, len(names))
	for i, name := range names {
		entries[i] = cypher.Quote(name) + ": 0"
	}
	// The node is deleted too, because analytical mode does not roll back.
	probe := "CREATE (n {" + strings.Join(entries, ", ") + "}) WITH n, keys(n) AS names DELETE n RETURN names"
	results, err := c.Transact(ctx, []database.Statement{{Text: probe}}, false)
	if err != nil {
		return nil, err
	}
	order, _ := results[0].Rows[0][0].([]any)
	return slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return slices.Index(order, any(a)) - slices.Index(order, any(b))
	}), nil
}
