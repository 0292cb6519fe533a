package database

import (
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/sql"
)

// A Language is what a server's statements are written in.
type Language uint8

// The languages.
const (
	Cypher Language = iota
	SQL
)

// LanguageOf returns that of a connection's server.
func LanguageOf(c Conn) Language { return c.Dialect().Traits("").Language }

// Ping is a statement that any server answers at no cost.
func (l Language) Ping() string { return pick(l, "RETURN 1", "SELECT 1") }

// Parameters returns the names of the parameters that a statement uses, in order of first use.
func (l Language) Parameters(text string) []string {
	return pick(l, cypher.Parameters, sql.Parameters)(text)
}

// Columns returns the names that a statement gives its columns.
func (l Language) Columns(text string) []string { return pick(l, cypher.Columns, sql.Columns)(text) }

// Ending returns what a statement says of the order and the number of its rows.
func (l Language) Ending(text string) cypher.Ending {
	return pick(l, cypher.ReadEnding, sql.ReadEnding)(text)
}

func pick[T any](l Language, ofCypher, ofSQL T) T {
	if l == SQL {
		return ofSQL
	}
	return ofCypher
}
