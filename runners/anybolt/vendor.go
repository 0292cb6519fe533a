// Package anybolt takes a running Bolt server that is no vendor's that benchgraph knows. It gets plain Cypher, and nothing is assumed of it.
package anybolt

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// Name is the vendor's.
const Name = "bolt"

// Vendor is any Bolt server.
type Vendor struct{}

func (Vendor) Name() string      { return Name }
func (Vendor) Title() string     { return "this Bolt server" }
func (Vendor) Schemes() []string { return boltdriver.Schemes() }
func (Vendor) Port() int         { return boltdriver.Port }

// Traits do not count on a rollback, which some servers confirm and do not make. The server may be a JVM.
func (Vendor) Traits(results.StorageMode) database.Traits {
	return database.Traits{Transactions: true, UniqueIsIndex: true, JIT: true}
}

// Lacks all but plain indexes and constraints.
func (v Vendor) Lacks(item cypher.Schema, _ string) string {
	if item.Label+item.Type != "" && (item.Is(cypher.Index) || item.Is(cypher.Unique) || item.Is(cypher.Exists)) {
		return ""
	}
	return fmt.Sprintf("plain Cypher has nothing like the %s", item)
}

func (Vendor) Connect(ctx context.Context, e database.Endpoint) (database.Conn, error) {
	bolt, err := boltdriver.Connect(ctx, e)
	if err != nil {
		return nil, err
	}
	return &conn{Plain: database.Plain{Client: client{bolt}}, bolt: bolt}, nil
}

// ownName finds a product's own name after the one that it gives for the drivers' sake.
var ownName = regexp.MustCompile(`^Neo4j/\S+ compatible\W+(.*\w)`)

func (Vendor) Describe(_ context.Context, c database.Conn) (runners.Facts, error) {
	agent := c.(*conn).bolt.Agent
	if match := ownName.FindStringSubmatch(agent); match != nil {
		agent = match[1]
	}
	return runners.Facts{Version: agent}, nil
}

type conn struct {
	database.Plain
	bolt *boltdriver.Client
}

func (*conn) Dialect() database.Dialect { return Vendor{} }

// UseDatabase needs a sign that the server heeds the name: it says it in its answer, or it refuses one that cannot exist.
func (c *conn) UseDatabase(ctx context.Context, _ bool) (string, error) {
	want := c.Endpoint().Database
	got, err := c.bolt.AnsweringDatabase(ctx)
	switch {
	case want != "" && database.Refused(err) != nil:
		return "", fault.Input("the server cannot use the database %s: %w", want, err)
	case err != nil || want == "" || strings.EqualFold(got, want):
		return got, err
	}
	if _, err := c.bolt.On("benchgraph-no-such-database").Read(ctx, "RETURN 1", nil); got == "" && database.Refused(err) != nil {
		return want, nil //nolint:nilerr // The refusal is the sign.
	}
	return "", fault.Input("the server answers from %s when asked for the database %s: leave the name out to use that one", cmp.Or(got, "its default database"), want)
}

// Explain asks nothing, because a server that does not know EXPLAIN may run the statement.
func (*conn) Explain(context.Context, string) (database.Plan, error) {
	return database.Plan{Effect: database.Unknown}, nil
}

func (c *conn) Create(ctx context.Context, item cypher.Schema) error {
	if reason := (Vendor{}).Lacks(item, ""); reason != "" {
		return &database.UnsupportedError{Reason: reason}
	} else if len(item.Properties) == 0 {
		return nil
	}
	return database.Execute(ctx, c, neo4j.CreateStatement(item))
}

// Schema is empty on a server that cannot list it.
func (c *conn) Schema(ctx context.Context) (database.Schema, error) {
	schema, err := neo4j.ListSchema(ctx, c)
	if database.Refused(err) != nil {
		return nil, nil //nolint:nilerr // A refusal means that it cannot.
	}
	return schema, err
}

// Drop leaves a type constraint that the server will not drop. ArcadeDB lists one for a property once it has indexed its values.
func (c *conn) Drop(ctx context.Context, schema database.Schema) error {
	types, _ := database.NamedValues(ctx, c, "SHOW CONSTRAINTS YIELD name, type")
	var stays database.Schema
	for name, kind := range types {
		if strings.HasSuffix(kind, "PROPERTY_TYPE") {
			stays = append(stays, "DROP CONSTRAINT "+cypher.Quote(name))
		}
	}
	for _, item := range schema {
		if err := c.Plain.Drop(ctx, database.Schema{item}); err != nil && (database.Refused(err) == nil || !slices.Contains(stays, item)) {
			return err
		}
	}
	return nil
}
