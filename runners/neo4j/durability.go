package neo4j

import (
	"context"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// Durability has nothing to ask, since no setting changes it.
func (Vendor) Durability(context.Context, database.Conn) (results.Durability, string, error) {
	return results.Durable, "it flushes its log at every commit, and has no setting for that", nil
}
