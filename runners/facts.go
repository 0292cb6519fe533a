package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// The caveats that runners raise.
const (
	DebugBuild            results.CaveatCode = "debug-build"
	NotRestarted          results.CaveatCode = "not-restarted"
	UnexpectedData        results.CaveatCode = "unexpected-data"
	SmallPageCache        results.CaveatCode = "small-page-cache"
	UnenforcedConstraints results.CaveatCode = "unenforced-constraints"
	UnreliableStorage     results.CaveatCode = "unreliable-storage"
	ForwardedPort         results.CaveatCode = "forwarded-port"
)

// facts are what only a running server tells. A snapshot keeps them, so that a cached run knows them too.
type facts struct {
	Version   string `json:"version"`
	Edition   string `json:"edition,omitempty"`
	BuildType string `json:"build_type,omitempty"`
	Runtime   string `json:"runtime,omitempty"`
	// Constraints and SearchIndexes, of text or vectors, say that a graph in Memgraph has some.
	Constraints   bool `json:"constraints,omitempty"`
	SearchIndexes bool `json:"search_indexes,omitempty"`
}

// The editions of both vendors.
const (
	community  = "community"
	enterprise = "enterprise"
)

func describe(ctx context.Context, client *database.Client) (facts, error) {
	if client.Dialect == database.Memgraph {
		return describeMemgraph(ctx, client)
	}
	return describeNeo4j(ctx, client)
}

func (r *Runner) learn(f facts) {
	r.facts = f
	r.info.Version, r.info.Runtime = cmp.Or(r.info.Version, f.Version), cmp.Or(r.info.Runtime, f.Runtime)
	r.info.Edition, r.info.BuildType = f.Edition, f.BuildType
	if f.BuildType != "" && !slices.Contains([]string{"release", "relwithdebinfo"}, strings.ToLower(f.BuildType)) {
		r.warn(results.NewCaveat(DebugBuild, "THIS SERVER IS A %s BUILD. Its figures say little about a Release build.", strings.ToUpper(f.BuildType)))
	}
}

func (r *Runner) graphCaveats(m *manifest) (caveats []results.Caveat) {
	if r.info.StorageMode == results.Analytical && m.Facts.Constraints {
		caveats = append(caveats, results.NewCaveat(UnenforcedConstraints,
			"Analytical mode does not enforce the constraints of %s, so writes do less work than in the other modes.", m.Dataset))
	}
	if size, ok := neo4jBytes(r.info.Settings[pageCacheSetting]); ok && size < m.Import.DiskBytes {
		caveats = append(caveats, results.NewCaveat(SmallPageCache,
			"%s takes %d MiB, more than Neo4j's page cache: raise it with --vendor-specific %s=SIZE.", m.Dataset, m.Import.DiskBytes>>20, pageCacheSetting))
	}
	return caveats
}

// addSchema notes the parts of a graph's schema that bear on how Memgraph is run.
func (f *facts) addSchema(ctx context.Context, client *database.Client) error {
	if client.Dialect != database.Memgraph {
		return nil
	}
	schema, err := client.Schema(ctx)
	has := func(kind string) bool {
		return slices.ContainsFunc(schema, func(drop string) bool { return strings.HasPrefix(drop, "DROP "+kind) })
	}
	f.Constraints, f.SearchIndexes = has("CONSTRAINT"), has("TEXT INDEX") || has("VECTOR INDEX")
	return err
}

// namedValues runs a statement whose rows are a name and a value.
func namedValues(ctx context.Context, client *database.Client, text string) (map[string]string, error) {
	result, err := client.Run(ctx, text, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	values := map[string]string{}
	for _, row := range result.Rows {
		if len(row) >= 2 {
			values[fmt.Sprint(row[0])] = fmt.Sprint(row[1])
		}
	}
	return values, nil
}

// onlyDefault says that no further database is asked for. Each vendor names its default after itself.
func onlyDefault(databases []string, vendor database.Dialect) bool {
	return len(databases) == 0 || slices.Equal(databases, []string{string(vendor)})
}

// ensureDatabases checks that every database that was asked for exists, after creating it if it may.
// A Memgraph without the licence for several would put all of them into one.
func (s *Server) ensureDatabases(ctx context.Context, create bool) error {
	admin, list, suffix := s.client.On(""), "SHOW DATABASES", ""
	if admin.Dialect == database.Neo4j {
		admin, list, suffix = s.client.On("system"), "SHOW DATABASES YIELD name", " WAIT"
	}
	if onlyDefault(s.Databases, admin.Dialect) {
		return nil
	}
	refused := func(err error) error {
		if _, answered := errors.AsType[*neo4j.Neo4jError](err); !answered {
			return err
		}
		return fault.Input("--databases %s needs a server that is licensed for several databases: %w", strings.Join(s.Databases, ","), err)
	}
	existing, err := admin.Run(ctx, list, nil)
	if err != nil {
		return refused(err)
	}
	for _, name := range s.Databases {
		if slices.ContainsFunc(existing.Rows, func(row []any) bool { return row[0] == name }) {
			continue
		}
		if !create {
			return fault.Input("--databases: the server has no database %q", name)
		}
		if err := statement("CREATE DATABASE "+database.Quote(name)+suffix)(ctx, admin); err != nil {
			return refused(err)
		}
	}
	return nil
}
