package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A Query is one unit of work, for every vendor.
type Query struct {
	At                       yamlfile.Position
	Group, Name, Description string
	Class                    querygen.Class
	Weight                   float64
	// Writes says that the query may change the graph on some vendor.
	Writes bool
	Text   Text
	Expect Expectations
	Answer Answer

	// opaque says that it calls a procedure that nobody vouches for.
	opaque     bool
	parameters parameterSet
	data       *dataset.Spec
}

func newQuery(d draft) (*Query, error) {
	q := &Query{
		At: d.At, Group: d.group, Name: d.name, Description: d.Description, Weight: float64(cmp.Or(d.Weight, 1)),
		Text: d.Text, Expect: d.Expect, Answer: *cmp.Or(d.Answer, &Answer{}),
	}
	if !d.Text.hasCypher() {
		return nil, q.errorf("there is no text: add cypher, or like with another query's name")
	}
	statements := q.Text.all()
	visiblyWrites, vouched := slices.ContainsFunc(statements, writes), d.Writes != nil && !*d.Writes
	if visiblyWrites && vouched {
		return nil, q.errorf("writes is false, but the text has a clause that writes")
	}
	q.opaque = !vouched && slices.ContainsFunc(statements, callsUnknown)
	q.Writes = visiblyWrites || q.opaque || d.Writes != nil && *d.Writes
	if q.Class = cmp.Or(d.Class, querygen.Read); d.Class == "" && visiblyWrites {
		q.Class = querygen.Write
	}
	for _, dialect := range Dialects() {
		if script := q.Text.For(dialect); len(script) > 1 && slices.ContainsFunc(script, needsAutoCommit) {
			return nil, q.errorf("one of its statements cannot run in a transaction with others: make it a query of its own")
		}
	}
	return q, q.takeParameters(d)
}

func (q *Query) errorf(format string, args ...any) error {
	return q.At.Errorf("query %s: %w", q.Name, fmt.Errorf(format, args...))
}

// Unsupported returns why a server cannot run q, or nothing. An empty version is the newest.
func (q *Query) Unsupported(dialect database.Dialect, serverVersion string) (reason string) {
	return cmp.Or(q.Text.unsupported(dialect, serverVersion), q.data.Unsupported(dialect, serverVersion))
}

// NeedsLocalServer reports whether q hands the server the path of a file on this machine.
func (q *Query) NeedsLocalServer() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(q.parameters)), func(p *parameter) bool { return p.File != "" })
}

// Files is what a query needs of its opened dataset.
type Files interface {
	// Find returns the absolute paths that the first glob with a match gives, or none.
	Find(ctx context.Context, globs ...string) ([]string, error)
}

// Bind returns q in the dialect of the client's server. It reads parameter
// files from the dataset and samples values from the server, which must hold
// the data as imported. Bind once for a dataset and a target: sampling is work for the server.
func (q *Query) Bind(ctx context.Context, client *database.Client, files Files) (querygen.Query, error) {
	if reason := q.Unsupported(client.Dialect, ""); reason != "" {
		return querygen.Query{}, &UnsupportedError{reason}
	}
	bound := q.Outline(client.Dialect)
	identities := map[string]any{}
	for key, p := range q.parameters.byKey() {
		generator, identity, err := p.resolve(ctx, client, files)
		if err != nil {
			return querygen.Query{}, err
		}
		identities[key] = identity
		if _, used := bound.Params[key]; used {
			bound.Params[key] = generator
		}
	}
	bound.Identity = querygen.Digest(q.Text.For(database.Memgraph), q.Text.For(database.Neo4j), identities)
	return bound, nil
}

// Outline is Bind without a server, for checking mixes and counts before one
// starts. Parameters that need the dataset or the server are placeholders in it.
func (q *Query) Outline(dialect database.Dialect) querygen.Query {
	statements := q.Text.For(dialect)
	outline := querygen.Query{
		Name: q.Name, Class: q.Class, Weight: q.Weight, Writes: q.Writes, Statements: statements,
		AutoCommit: q.opaque || slices.ContainsFunc(statements, needsAutoCommit), Params: querygen.Params{},
	}
	used := parametersIn(slices.Concat(statements, q.Answer.Among.For(dialect)))
	isUsed := func(name string) bool { _, found := slices.BinarySearch(used, name); return found }
	for key, p := range q.parameters.byKey() {
		if slices.ContainsFunc(p.names, isUsed) {
			outline.Params[key] = p.outline()
		}
	}
	return outline
}

// An UnsupportedError says that a query is to be skipped on this server.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }

// Explain has the server plan q and its invariants without running them. A
// text that the server refuses is an input error, and one that it would run
// otherwise than asked is an UnsupportedError.
func (q *Query) Explain(ctx context.Context, client *database.Client) error {
	statements := q.Text.For(client.Dialect)
	for _, invariant := range q.Expect.Invariants {
		if invariant.Text.unsupported(client.Dialect, "") == "" {
			statements = append(statements, invariant.Text.For(client.Dialect)...)
		}
	}
	for _, statement := range statements {
		if isCommand(statement) {
			continue
		}
		if err := explain(ctx, client, statement); err != nil {
			return blame(q.At, "query "+q.Name, err)
		}
	}
	return nil
}

func explain(ctx context.Context, client *database.Client, statement string) error {
	// Memgraph wants a value for each parameter. Neo4j does not, and would check a null's type.
	params := map[string]any{}
	if client.Dialect == database.Memgraph {
		for _, name := range cypher.Parameters(statement) {
			params[name] = nil
		}
	}
	result, err := client.Run(ctx, "EXPLAIN "+plan.ReplaceAllString(statement, ""), params)
	if err != nil && strings.Contains(err.Error(), "no procedure named") && !callsUnknown(statement) {
		return &UnsupportedError{"the server has not loaded the query module of " + strings.Join(cypher.Procedures(statement), ", ") +
			": add --vendor-specific query-modules-directory=DIR"}
	} else if err != nil {
		return err
	}
	for _, note := range result.Summary.Notifications() { //nolint:staticcheck // Its successor is a preview.
		if strings.Contains(note.Code(), "RuntimeUnsupported") {
			return &UnsupportedError{"this edition or release of Neo4j would silently use another runtime than the query asks for"}
		}
	}
	return nil
}

// blame puts a server's error at the line of the text that caused it.
func blame(at yamlfile.Position, what string, err error) error {
	if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok && strings.Contains(refusal.Code, "ClientError") {
		return at.Errorf("%s: the server refuses it: %s", what, refusal.Msg)
	}
	return fmt.Errorf("%s: %s: %w", at, what, err)
}
