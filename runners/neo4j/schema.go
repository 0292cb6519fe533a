package neo4j

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

func (v Vendor) Lacks(item cypher.Schema, version string) string {
	first := since(item)
	if first == cypher.Never && item.Only == cypher.ForSyntax {
		// The script's own statement says it.
		return ""
	}
	return item.Lacking(v.Title(), first, version)
}

// since returns the first release that has an index or constraint.
func since(s cypher.Schema) string {
	switch {
	case s.Label == "" && s.Type == "", s.Is(cypher.Text) && len(s.Properties) == 0:
		return cypher.Never
	case s.Is(cypher.Vector):
		return "5.18"
	case s.Is(cypher.Typed), s.Is(cypher.Unique) && s.Type != "":
		return "5.9"
	}
	return ""
}

func (c *conn) Create(ctx context.Context, item cypher.Schema) error {
	if reason := (Vendor{}).Lacks(item, strings.TrimPrefix(c.bolt.Agent, "Neo4j/")); reason != "" {
		return &database.UnsupportedError{Reason: reason}
	}
	text := CreateStatement(item)
	if item.Only == cypher.ForSyntax {
		text = item.Native
	} else if len(item.Properties) == 0 {
		return nil // the built-in lookup indexes find by label and type
	}
	_, err := c.Run(ctx, text, nil)
	switch refusal := database.Refused(err); {
	case refusal == nil:
	case item.Only == cypher.ForSyntax && strings.HasSuffix(refusal.Code, "EquivalentSchemaRuleAlreadyExists"):
		return nil
	case strings.Contains(refusal.Message, "Enterprise Edition"):
		message := strings.TrimSpace(refusal.Message)
		return &database.UnsupportedError{Reason: fmt.Sprintf("the %s: %s", item, message[strings.LastIndexByte(message, '\n')+1:])}
	}
	return err
}

// CreateStatement returns the statement that creates an index or constraint on some properties, unless it is there.
func CreateStatement(s cypher.Schema) string {
	target := "IF NOT EXISTS FOR (n:" + cypher.Quote(s.Label) + ")"
	if s.Type != "" {
		target = "IF NOT EXISTS FOR ()-[n:" + cypher.Quote(s.Type) + "]-()"
	}
	if s.Name != "" {
		target = cypher.Quote(s.Name) + " " + target
	}
	properties := s.PropertyList("n.")
	switch s.Kind {
	case cypher.Unique:
		return "CREATE CONSTRAINT " + target + " REQUIRE (" + properties + ") IS UNIQUE"
	case cypher.Exists:
		return "CREATE CONSTRAINT " + target + " REQUIRE " + properties + " IS NOT NULL"
	case cypher.Typed:
		return "CREATE CONSTRAINT " + target + " REQUIRE " + properties + " IS :: " + s.ValueType
	case cypher.Text:
		return "CREATE FULLTEXT INDEX " + target + " ON EACH [" + properties + "]"
	case cypher.Vector:
		return fmt.Sprintf("CREATE VECTOR INDEX %s ON (%s) OPTIONS {indexConfig: {`vector.dimensions`: %d, `vector.similarity_function`: %q}}",
			target, properties, s.Dimensions, cmp.Or(s.Similarity, "euclidean"))
	case cypher.Point:
		return "CREATE POINT INDEX " + target + " ON (" + properties + ")"
	}
	return "CREATE INDEX " + target + " ON (" + properties + ")"
}

func (c *conn) AwaitSchema(ctx context.Context) error {
	return database.Execute(ctx, c, "CALL db.awaitIndexes(86400)")
}

// RefreshStatistics is passed over for a user who is no administrator.
func (c *conn) RefreshStatistics(ctx context.Context) error {
	if err := database.Execute(ctx, c, "CALL db.prepareForReplanning(86400)"); database.CauseOf(err) != database.Forbidden {
		return err
	}
	return nil
}

func (c *conn) Schema(ctx context.Context) (database.Schema, error) { return ListSchema(ctx, c) }

// ListSchema lists constraints before indexes. It leaves out the built-in lookup indexes, and those that belong to a constraint.
func ListSchema(ctx context.Context, c database.Client) (schema database.Schema, err error) {
	for _, listing := range []struct{ kind, text string }{
		{"CONSTRAINT", "SHOW CONSTRAINTS YIELD name"},
		{"INDEX", "SHOW INDEXES YIELD name, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN name"},
	} {
		rows, err := database.Rows(ctx, c, listing.text)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			schema = append(schema, "DROP "+listing.kind+" "+cypher.Quote(fmt.Sprint(row[0])))
		}
	}
	return schema, nil
}
