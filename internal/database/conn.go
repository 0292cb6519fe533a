// Package database says how benchgraph speaks to a server outside the timed window, whichever product it is.
// A protocol gives a Client, and each vendor's folder builds a Conn on one.
package database

import (
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/results"
)

// A Client runs statements on one database, each once and within its time-out. It is safe for concurrent use.
type Client interface {
	Endpoint() Endpoint
	// Run runs one statement in auto-commit.
	Run(ctx context.Context, text string, params map[string]any) (*Result, error)
	// Read is Run for a statement that must not write. The server is told so, and told of the time-out.
	Read(ctx context.Context, text string, params map[string]any) (*Result, error)
	// Transact runs statements in one transaction, and then commits or rolls it back.
	Transact(ctx context.Context, statements []Statement, commit bool) ([]*Result, error)
	Close()
}

// A Conn is a Client that knows its server's product.
type Conn interface {
	Client
	Dialect() Dialect
	// UseDatabase makes sure that the endpoint's database is the one that answers, and returns its name.
	UseDatabase(ctx context.Context, createIfMissing bool) (name string, err error)
	// StorageMode is empty for a product that has only one.
	StorageMode(context.Context) (results.StorageMode, error)
	// Explain has the server plan a statement without running it.
	Explain(ctx context.Context, text string) (Plan, error)
	// Adapt returns a script's statement as the server can run it to the same effect, or nothing if it has no such statement.
	Adapt(ctx context.Context, text string) (string, error)
	Counts(context.Context) (Counts, error)
	Schema(context.Context) (Schema, error)
	// Create adds an index or constraint, unless it is there. AwaitSchema returns when all of them are in use.
	Create(context.Context, cypher.Schema) error
	AwaitSchema(context.Context) error
	// RefreshStatistics tells the planner of data that came after the indexes.
	RefreshStatistics(context.Context) error
	Drop(context.Context, Schema) error
	// DeleteGraph deletes every node and edge.
	DeleteGraph(context.Context) error
}

// A Dialect is what is known of a product without a server.
type Dialect interface {
	// Name is the product as flags and files spell it, and Title as a sentence does.
	Name() string
	Title() string
	Traits(results.StorageMode) Traits
	// Lacks says why a release cannot have an index or constraint, or nothing. An empty version is the newest.
	Lacks(item cypher.Schema, version string) (reason string)
}

// Traits are the ways in which products differ that an import or a measurement must allow for.
type Traits struct {
	Language Language
	// Transactions says that several statements can run as one.
	Transactions bool
	// Rollback says that a rolled-back transaction leaves no trace, and Atomic that a failed statement leaves none.
	Rollback, Atomic bool
	// ParallelImport says that an import gains by several connections, and is safe on them.
	ParallelImport bool
	// UniqueIsIndex says that a uniqueness constraint is an index too, and cannot stand beside one.
	UniqueIsIndex bool
	// TimesAsText says that parameters cannot hold dates and times, so a statement must convert them from text.
	TimesAsText bool
	// IndexMixesBools says that an index finds true when it is asked for 1, and the reverse.
	IndexMixesBools bool
	// JIT says that the server gets faster as it compiles itself.
	JIT bool
	// StorageModes says that --storage-mode applies.
	StorageModes bool
	// LosesData says that the server has been seen to lose edges, and its indexes to miss nodes, without an error.
	LosesData bool
	// ParallelPrefix, if set, makes the statement after it run on several threads.
	ParallelPrefix string
}

// A Statement is one piece of Cypher with its parameters.
type Statement struct {
	Text   string
	Params map[string]any
	// Keeps names the columns that are parameters of a transaction's later statements. See Kept.
	Keeps []string
}

// A Result is the whole answer to a statement.
type Result struct {
	Columns []string
	// Rows hold Go's own types and, for what Go lacks, the plain structs of the package dbtype.
	Rows [][]any
	// Growth is what the statement created less what it deleted, by the server's counters.
	Growth Counts
}

// Counts is the size of a graph.
type Counts = results.Counts

// An Effect is what a statement can do to a database.
type Effect int

// The effects. A server that does not say leaves it Unknown.
const (
	Unknown Effect = iota
	Reads
	Writes
)

// A Plan is what a server says of a statement that it has not run.
type Plan struct {
	Effect Effect
}

// A Refusal is a server's own error.
type Refusal struct {
	Code, Message string
	Cause         Cause
}

func (r *Refusal) Error() string {
	if r.Code == "" {
		return r.Message
	}
	return fmt.Sprintf("%s (%s)", r.Code, r.Message)
}

// A Cause is why a server refused.
type Cause int

// The causes.
const (
	OtherCause Cause = iota
	// Invalid is a mistake in the statement or its values.
	Invalid
	// Conflict is a clash with another transaction, which a further attempt may not meet.
	Conflict
	// Forbidden is a wrong login or a missing privilege.
	Forbidden
)

// An UnsupportedError says that a server cannot do what was asked, which is then skipped.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }
