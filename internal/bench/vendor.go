package bench

// This file holds all that the package knows of particular vendors.

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

// storageModes keeps the workloads that are written for on-disk storage apart from the others, as mgbench does.
func (b Benchmark) storageModes(selection *workloads.Selection) []results.StorageMode {
	config := b.Target.Config
	switch {
	case config.Vendor != database.Memgraph || config.Place == results.External:
	case selection.OnDisk:
		return []results.StorageMode{results.OnDisk}
	case b.AlsoAnalytical && config.StorageMode != results.Analytical:
		return []results.StorageMode{config.StorageMode, results.Analytical}
	}
	return []results.StorageMode{config.StorageMode}
}

// outlineDialect is the dialect in which queries are checked before a server has said what it is.
func outlineDialect(config runners.Config) database.Dialect {
	return cmp.Or(config.Vendor, database.Neo4j)
}

// startsSlowly says, for the estimate, that a server takes seconds to start and more to settle.
func startsSlowly(config runners.Config) bool { return config.Vendor == database.Neo4j }

// mayAuthorize says that a server will be started with the licence that the authorization pass needs.
func mayAuthorize(config runners.Config) bool {
	licence := cmp.Or(config.Settings["license-key"], config.Settings["license_key"], os.Getenv("MEMGRAPH_ENTERPRISE_LICENSE"))
	return config.Vendor == database.Memgraph && config.Place != results.External && licence != ""
}

// inParallel returns a query that asks for parallel execution, and false for a vendor that has none.
func inParallel(q querygen.Query, vendor string) (querygen.Query, bool) {
	const directive = "USING PARALLEL EXECUTION"
	if vendor != database.Memgraph {
		return q, false
	}
	q.Statements = slices.Clone(q.Statements)
	for i, text := range q.Statements {
		if !strings.Contains(strings.ToUpper(text), directive) {
			q.Statements[i] = directive + " " + text
		}
	}
	return q, true
}
