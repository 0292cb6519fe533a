// Package vendors is the one list of the products that benchgraph knows.
package vendors

import (
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/anybolt"
	"github.com/benchgraph/benchgraph/runners/falkordb"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/postgresql"
)

// All returns every vendor, in the order in which a running server is tried. The last takes any Bolt server.
func All() runners.Vendors {
	return runners.Vendors{memgraph.Vendor{}, neo4j.Vendor{}, falkordb.Vendor{}, postgresql.Vendor{}, anybolt.Vendor{}}
}
