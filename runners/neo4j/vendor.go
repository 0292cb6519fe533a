// Package neo4j is all that benchgraph knows of Neo4j.
package neo4j

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Name is the vendor's, and that of its default database.
const Name = "neo4j"

// Version is the release that is installed or pulled unless another is asked for.
const Version = "5.26.30"

// Vendor is Neo4j.
type Vendor struct{}

func (Vendor) Name() string      { return Name }
func (Vendor) Title() string     { return "Neo4j" }
func (Vendor) Schemes() []string { return boltdriver.Schemes() }
func (Vendor) Port() int         { return boltdriver.Port }

func (Vendor) Image(version string) string { return "neo4j:" + cmp.Or(version, Version) }

func (Vendor) Traits(results.StorageMode) database.Traits {
	return database.Traits{Transactions: true, Rollback: true, Atomic: true, ParallelImport: true, UniqueIsIndex: true, JIT: true}
}

func (Vendor) Connect(ctx context.Context, e database.Endpoint) (database.Conn, error) {
	client, err := boltdriver.Connect(ctx, e)
	if err != nil {
		return nil, err
	}
	return &conn{Plain: database.Plain{Client: client}, bolt: client}, nil
}

// Describe asks with an option that only Neo4j takes, since other products copy its name in the handshake and this procedure.
func (Vendor) Describe(ctx context.Context, c database.Conn) (f runners.Facts, err error) {
	const components = "CYPHER planner=cost CALL dbms.components() YIELD name, versions, edition WHERE name = 'Neo4j Kernel' RETURN versions[0], edition"
	// The database that was asked for may not exist yet.
	client := c.(*conn).bolt.On("")
	kernel, err := database.NamedValues(ctx, client, components)
	switch {
	case err != nil && database.Refused(err) == nil:
		return f, err
	case !strings.HasPrefix(client.Agent, "Neo4j/") || strings.Contains(client.Agent, " "):
		return f, runners.ErrOtherProduct
	case database.CauseOf(err) == database.Forbidden:
		// A user without the privilege has only the handshake to tell.
		return runners.Facts{Version: strings.TrimPrefix(client.Agent, "Neo4j/")}, nil
	case len(kernel) == 0:
		return f, runners.ErrOtherProduct
	}
	for version, edition := range kernel {
		f.Version, f.Edition = version, edition
	}
	const java = "CALL dbms.queryJmx('java.lang:type=Runtime') YIELD attributes RETURN 'Java ' + attributes.VmVersion.value"
	f.Runtime, _ = database.Value[string](ctx, client, java)
	return f, nil
}

type conn struct {
	database.Plain
	bolt *boltdriver.Client
}

func (*conn) Dialect() database.Dialect { return Vendor{} }

// UseDatabase can trust an answer, since Neo4j refuses a name that it does not know.
func (c *conn) UseDatabase(ctx context.Context, createIfMissing bool) (string, error) {
	want := c.Endpoint().Database
	got, err := c.bolt.AnsweringDatabase(ctx)
	if refusal := database.Refused(err); refusal == nil || !strings.HasSuffix(refusal.Code, "DatabaseNotFound") {
		return cmp.Or(got, want), err
	} else if !createIfMissing {
		return "", fault.Input("the server has no database %q", want)
	}
	err = database.Execute(ctx, c.bolt.On("system"), "CREATE DATABASE "+cypher.Quote(want)+" WAIT")
	if database.Refused(err) != nil {
		return "", fault.Input("the server has no database %q, and making one needs a server that is licensed for several databases: %w", want, err)
	}
	return want, err
}

// Explain takes the type that the server gives the statement, which covers the modes of its procedures.
func (c *conn) Explain(ctx context.Context, text string) (database.Plan, error) {
	answer, err := c.bolt.Ask(ctx, "EXPLAIN "+text, nil)
	switch {
	case err != nil:
		return database.Plan{}, err
	case slices.ContainsFunc(answer.Notifications, func(code string) bool { return strings.Contains(code, "RuntimeUnsupported") }):
		return database.Plan{}, &database.UnsupportedError{Reason: "this edition or release of Neo4j would silently use another runtime than the query asks for"}
	case answer.Type == boltdriver.ReadOnly && !cypher.Uses(text, "TERMINATE"):
		return database.Plan{Effect: database.Reads}, nil
	case answer.Type == boltdriver.Other:
		// Administration has one type, whether it lists or changes.
		return database.Plan{Effect: database.Unknown}, nil
	}
	return database.Plan{Effect: database.Writes}, nil
}

// removalFromAll matches the clean-up after an import, which takes a label and properties from every node.
var removalFromAll = regexp.MustCompile(strings.ReplaceAll(`^(MATCH \((\w+)(?::NAME)?\)) (REMOVE \w+:NAME(?:, \w+\.NAME)*)$`, "NAME", "(?:\\w|`[^`]*`)+"))

// Adapt splits that clean-up, because the server holds a transaction on its heap.
func (c *conn) Adapt(ctx context.Context, text string) (string, error) {
	return c.Plain.Adapt(ctx, removalFromAll.ReplaceAllString(text, "$1 CALL { WITH $2 $3 } IN TRANSACTIONS OF 20000 ROWS"))
}
