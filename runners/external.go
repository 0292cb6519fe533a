package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

const (
	defaultBoltPort = 7687
	connectTimeout  = 30 * time.Second
)

// external remembers what this run did to a server that somebody else started.
type external struct {
	// found is each database's schema from before the first import. Once it is
	// set, the databases were empty, so all that is in them is this run's.
	found map[string]database.Schema
}

func (r *Runner) openExternal(ctx context.Context) error {
	r.external = &external{}
	endpoint := &r.config.Endpoint
	port, _ := r.config.fixedPort()
	endpoint.URI = cmp.Or(endpoint.URI, "bolt://"+loopbackAddress(cmp.Or(port, defaultBoltPort)))
	if address, err := url.Parse(endpoint.URI); err == nil && address.User != nil {
		return fault.Input("the server's address holds a user or password, which would be stored in results: give them separately")
	}
	s, err := r.connectExternal(ctx)
	if err != nil {
		return err
	}
	defer s.letGo()
	client := s.client.On(endpoint.Database)
	if r.config.Vendor != "" && r.config.Vendor != client.Dialect {
		return fault.Input("the server at %s is %q, not %s", endpoint.URI, client.Agent, r.config.Vendor)
	}
	r.info = results.Info{Vendor: client.Dialect, Place: results.External, Source: endpoint.URI, Caveats: []results.Caveat{results.NewCaveat(NotRestarted,
		"The external server was not restarted or restored between measurements, and its RAM and CPU use are unknown.")}}
	// Another vendor's server, or a user without the privilege, has only the handshake to tell.
	found, _ := describe(ctx, client)
	found.Version = cmp.Or(found.Version, client.Agent)
	r.learn(found)
	return r.learnStorageMode(ctx, client)
}

func (r *Runner) learnStorageMode(ctx context.Context, client *database.Client) (err error) {
	if client.Dialect == database.Memgraph {
		if r.info.StorageMode, err = storageMode(ctx, client); err != nil {
			return fmt.Errorf("find the server's storage mode, on which a safe warm-up depends: %w", err)
		}
	}
	if want := r.config.StorageMode; want != "" && want != cmp.Or(r.info.StorageMode, results.Transactional) {
		return fault.Input("the external server is not in %s mode, and benchgraph does not change it", want)
	}
	return nil
}

func (r *Runner) connectExternal(ctx context.Context) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.config.StartTimeout, connectTimeout))
	defer cancel()
	client, err := database.Connect(ctx, r.config.Endpoint)
	if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok && refusal.Category() == "Security" {
		return nil, fault.Input("%w%s", err, loginHint(r.config.Endpoint))
	} else if err != nil {
		return nil, err
	}
	s := r.newServer("")
	if s.client = client; len(s.Databases) > 0 {
		s.client = client.On(s.Databases[0])
	}
	s.Endpoint = s.client.Endpoint
	return s, nil
}

func loginHint(e database.Endpoint) string {
	switch {
	case e.User == "":
		return "\nNo user was given: add --user"
	case e.Password == "":
		return "\nNo password was given: set $BENCHGRAPH_PASSWORD, or add --password-file"
	}
	return ""
}

func (r *Runner) prepareExternal(ctx context.Context, data Dataset) (*Snapshot, error) {
	s, err := r.connectExternal(ctx)
	if err != nil {
		return nil, err
	}
	defer s.letGo()
	if err := s.ensureDatabases(ctx, !r.config.NoImport); err != nil {
		return nil, err
	}
	if r.config.NoImport {
		return adopt(ctx, s.client, data)
	}
	if err := r.emptyExternal(ctx, s); err != nil {
		return nil, err
	}
	job := &importer{runner: r, server: s, data: data}
	if err = job.byCypher(ctx); err == nil {
		err = job.verify(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("import %s: %w", data.Name(), s.explain(ctx, err))
	}
	return &Snapshot{Import: job.figures, Imported: true}, nil
}

// adopt takes the data that is there for the dataset.
func adopt(ctx context.Context, client *database.Client, data Dataset) (*Snapshot, error) {
	counts, err := client.Counts(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Import: results.Import{Counts: counts, Route: RouteNone}}
	if err := data.Verify(counts); err != nil {
		snapshot.Caveats = append(snapshot.Caveats, results.NewCaveat(UnexpectedData, "The server's data is not exactly %s: %v.", data.Name(), err))
	}
	return snapshot, nil
}

// emptyExternal makes room for an import. Without Wipe it removes only what this run put there.
func (r *Runner) emptyExternal(ctx context.Context, s *Server) error {
	if r.external.found == nil && !r.config.Wipe {
		return r.claimExternal(ctx, s)
	}
	return s.onEach(ctx, func(ctx context.Context, client *database.Client) error {
		return client.Wipe(ctx, r.external.found[client.Endpoint.Database])
	})
}

func (r *Runner) claimExternal(ctx context.Context, s *Server) error {
	found := map[string]database.Schema{}
	for _, client := range s.clients() {
		counts, err := client.Counts(ctx)
		if err != nil {
			return err
		}
		if counts != (database.Counts{}) {
			return fault.Input("the database at %s holds %s, and benchgraph imports only into an empty one: "+
				"add --no-import to use that data, or --wipe to delete it", r.info.Source, counts)
		}
		// Another vendor's server may have no way to list its schema. Its first import needs none.
		if found[client.Endpoint.Database], err = client.Schema(ctx); err != nil && r.facts.Edition != "" {
			return err
		}
	}
	r.external.found = found
	return nil
}
