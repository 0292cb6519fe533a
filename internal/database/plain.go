package database

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/results"
)

// A Schema has, for each index, constraint and trigger of a database, what its Conn needs to drop it.
type Schema []string

// Without returns the items that other lacks.
func (s Schema) Without(other Schema) Schema {
	return slices.DeleteFunc(slices.Clone(s), func(item string) bool { return slices.Contains(other, item) })
}

// Plain is the part of a Conn that plain Cypher can do. A vendor embeds it, and replaces what it does otherwise.
type Plain struct{ Client }

// StorageMode is empty.
func (Plain) StorageMode(context.Context) (results.StorageMode, error) { return "", nil }

// Adapt leaves out the statements that dumps have for one product alone, and that put nothing into the graph.
func (Plain) Adapt(_ context.Context, text string) (string, error) {
	if cypher.StartsWithAny(text, "CREATE TRIGGER", "DROP TRIGGER", "CREATE ENUM", "ANALYZE GRAPH", "FREE MEMORY") {
		return "", nil
	}
	return text, nil
}

// AwaitSchema suits a server that builds an index before it answers.
func (Plain) AwaitSchema(context.Context) error { return nil }

// RefreshStatistics suits a server that keeps none.
func (Plain) RefreshStatistics(context.Context) error { return nil }

// Counts counts with MATCH, because servers' own statistics can include lost or deleted data.
func (p Plain) Counts(ctx context.Context) (counts Counts, err error) {
	ctx = WithTimeout(ctx, ScanTimeout)
	if counts.Nodes, err = Value[int64](ctx, p, "MATCH (n) RETURN count(n)"); err == nil {
		counts.Edges, err = Value[int64](ctx, p, "MATCH ()-[e]->() RETURN count(e)")
	}
	return counts, err
}

// Drop takes each item for a statement.
func (p Plain) Drop(ctx context.Context, schema Schema) error {
	return Execute(WithTimeout(ctx, ScanTimeout), p, schema...)
}

// DeleteGraph deletes edges first, so that no node brings an unbounded number of them into one transaction.
func (p Plain) DeleteGraph(ctx context.Context) (err error) {
	const batch = 50_000
	ctx = WithTimeout(ctx, ScanTimeout)
	for _, pattern := range []string{"()-[x]->()", "(x)"} {
		text := fmt.Sprintf("MATCH %s WITH x LIMIT %d DELETE x RETURN count(*)", pattern, batch)
		for deleted := int64(batch); deleted == batch; {
			if deleted, err = Value[int64](ctx, p, text); err != nil {
				return fmt.Errorf("empty the database: %w", err)
			}
		}
	}
	return nil
}

// Wipe drops a schema and deletes the graph.
func Wipe(ctx context.Context, conn Conn, schema Schema) error {
	if err := conn.Drop(ctx, schema); err != nil {
		return err
	}
	return conn.DeleteGraph(ctx)
}

// Execute runs statements of benchgraph's own, and names the one that fails.
func Execute(ctx context.Context, c Client, statements ...string) error {
	for _, text := range statements {
		if _, err := Rows(ctx, c, text); err != nil {
			return err
		}
	}
	return nil
}

// Rows is Execute for one statement that answers.
func Rows(ctx context.Context, c Client, text string) ([][]any, error) {
	result, err := c.Run(ctx, text, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	return result.Rows, nil
}

// ErrUnexpectedAnswer says that a statement was answered, but not with what it must return.
var ErrUnexpectedAnswer = errors.New("unexpected answer")

// Value runs a statement that answers with one value of type T.
func Value[T any](ctx context.Context, c Client, text string) (value T, err error) {
	rows, err := Rows(ctx, c, text)
	if err != nil {
		return value, err
	}
	if len(rows) > 0 && len(rows[0]) > 0 {
		if value, ok := rows[0][0].(T); ok {
			return value, nil
		}
	}
	return value, fmt.Errorf("%s: %w: got %.200v, want a %T", text, ErrUnexpectedAnswer, fmt.Sprint(rows), value)
}

// NamedValues runs a statement whose rows are a name and a value.
func NamedValues(ctx context.Context, c Client, text string) (map[string]string, error) {
	rows, err := Rows(ctx, c, text)
	values := map[string]string{}
	for _, row := range rows {
		if len(row) >= 2 {
			values[fmt.Sprint(row[0])] = fmt.Sprint(row[1])
		}
	}
	return values, err
}

// Refused returns the server's own error within err, or nil.
func Refused(err error) *Refusal {
	refusal, _ := errors.AsType[*Refusal](err)
	return refusal
}

// CauseOf returns why a server refused. It is OtherCause for any other error.
func CauseOf(err error) Cause {
	if refusal := Refused(err); refusal != nil {
		return refusal.Cause
	}
	return OtherCause
}
