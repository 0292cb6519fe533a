package falkordb

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/pause"
)

// Lacks vector indexes too, since they take only values that a query has converted.
func (v Vendor) Lacks(item cypher.Schema, version string) string {
	since := ""
	if item.Label+item.Type == "" || item.Is(cypher.Vector) || item.Is(cypher.Typed) || item.Is(cypher.Text) && len(item.Properties) == 0 {
		since = cypher.Never
	}
	return item.Lacking(v.Title(), since, version)
}

// The server's words for what a schema item is on.
const (
	onNodes = "NODE"
	onEdges = "RELATIONSHIP"
)

func indexClause(kind, entity, label, property string) string {
	pattern := "(n:" + cypher.Quote(label) + ")"
	if entity == onEdges {
		pattern = "()-[n:" + cypher.Quote(label) + "]-()"
	}
	return strings.TrimPrefix(kind+" INDEX FOR ", "RANGE ") + pattern + " ON (n." + cypher.Quote(property) + ")"
}

// Create makes an index for each property, as the server keeps them. Labels and types need none.
func (c *conn) Create(ctx context.Context, s cypher.Schema) error {
	if reason := (Vendor{}).Lacks(s, ""); reason != "" {
		return &database.UnsupportedError{Reason: reason}
	}
	entity, index := onNodes, "RANGE"
	if s.Type != "" {
		entity = onEdges
	}
	if s.Is(cypher.Text) {
		index = "FULLTEXT"
	}
	constraint := []any{map[cypher.SchemaKind]string{cypher.Unique: "UNIQUE", cypher.Exists: "MANDATORY"}[s.Kind], entity, s.Label + s.Type, "PROPERTIES", len(s.Properties)}
	for _, property := range s.Properties {
		constraint = append(constraint, property)
		// A uniqueness constraint needs the index first.
		if s.Is(cypher.Exists) {
			continue
		}
		if err := database.Execute(ctx, c, "CREATE "+indexClause(index, entity, s.Label+s.Type, property)); !isThere(err) {
			return err
		}
	}
	if constraint[0] == "" {
		return nil
	}
	if err := c.constraint(ctx, "CREATE", constraint); !isThere(err) {
		return err
	}
	return nil
}

func isThere(err error) bool {
	return err == nil || strings.Contains(err.Error(), "already indexed") || strings.Contains(err.Error(), "already exists")
}

func (c *conn) constraint(ctx context.Context, verb string, arguments []any) error {
	_, err := c.redis.do(ctx, append([]any{"GRAPH.CONSTRAINT", verb, c.redis.graph}, arguments...)...)
	return err
}

// AwaitSchema polls, because the server builds indexes and checks constraints after it has answered, and scans meanwhile.
func (c *conn) AwaitSchema(ctx context.Context) error {
	_, err := database.Bounded(ctx, func(ctx context.Context) (any, error) {
		for _, text := range []string{"CALL db.indexes() YIELD label, status", "CALL db.constraints() YIELD label, status"} {
			for began := time.Now(); ; {
				rows, err := database.Rows(ctx, c, text)
				if err != nil {
					return nil, err
				}
				rows = slices.DeleteFunc(rows, func(row []any) bool { return item[string](row, 1) == "OPERATIONAL" })
				if len(rows) == 0 {
					break
				} else if item[string](rows[0], 1) == "FAILED" {
					return nil, fmt.Errorf("the data breaks a constraint on %s", rows[0][0])
				}
				if err := pause.For(ctx, min(time.Millisecond+time.Since(began)/50, time.Second)); err != nil {
					return nil, err
				}
			}
		}
		return nil, nil
	})
	return err
}

// dropConstraint begins a schema item that is a command's arguments as JSON, and no statement.
const dropConstraint = "DROP CONSTRAINT "

// Schema lists constraints before the indexes that they need.
func (c *conn) Schema(ctx context.Context) (schema database.Schema, err error) {
	constraints, err := database.Rows(ctx, c, "CALL db.constraints() YIELD type, entitytype, label, properties")
	if err != nil {
		return nil, err
	}
	for _, row := range constraints {
		properties := item[[]any](row, 3)
		arguments, _ := json.Marshal(slices.Concat(row[:3], []any{"PROPERTIES", fmt.Sprint(len(properties))}, properties))
		schema = append(schema, dropConstraint+string(arguments))
	}
	indexes, err := database.Rows(ctx, c, "CALL db.indexes() YIELD entitytype, label, types")
	for _, row := range indexes {
		kinds := item[map[string]any](row, 2)
		for _, property := range slices.Sorted(maps.Keys(kinds)) {
			for _, kind := range list(kinds[property]) {
				schema = append(schema, "DROP "+indexClause(fmt.Sprint(kind), item[string](row, 0), item[string](row, 1), property))
			}
		}
	}
	return schema, err
}

func (c *conn) Drop(ctx context.Context, schema database.Schema) (err error) {
	for _, item := range schema {
		var arguments []any
		if text, isConstraint := strings.CutPrefix(item, dropConstraint); !isConstraint {
			err = c.Plain.Drop(ctx, database.Schema{item})
		} else if err = json.Unmarshal([]byte(text), &arguments); err == nil {
			err = c.constraint(ctx, "DROP", arguments)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
