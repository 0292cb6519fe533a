// Package querygen makes pools of queries. Entry i of a pool is a pure function
// of the seed, the query and i, so it is the same on every vendor, worker count
// and host, and a pool of any size takes no memory.
package querygen

import "github.com/benchgraph/benchgraph/internal/protocols"

// A Kind is one of the distinct queries of a pool. Results are kept per kind.
type Kind struct {
	Name string `json:"name"`
	// Writes says that the query may change the graph.
	Writes bool `json:"writes,omitempty"`
}

// A Statement is Cypher text with its parameters as an encoded PackStream map.
type Statement = protocols.Statement

// An Entry is one timed unit of work: an auto-commit statement, or several in
// one explicit transaction. A caller reuses it, so filling it allocates nothing.
type Entry struct {
	// Kind indexes the pool's kinds.
	Kind       int
	Statements []Statement
	// Scratch is the pool's space for encoding Params.
	Scratch []byte
}
