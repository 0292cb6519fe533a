package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

const connectTimeout = 30 * time.Second

// external is the account of what this run put into a server that somebody else started.
// Without --wipe, benchgraph deletes a graph only if the server holds exactly that.
type external struct {
	imported bool
	// written says that the run has committed writes since the import.
	written bool
	// counts adds up the imports and the server's counters of this run's writes, over all databases.
	counts database.Counts
	// schemas has what the import added to each database.
	schemas []database.Schema
}

// Grew accounts for this run's committed writes, by the server's counters.
func (s *Server) Grew(growth database.Counts) {
	if e := s.runner.external; e != nil {
		e.counts = e.counts.Plus(growth)
		e.written = true
	}
}

// openExternal asks the server which product it is, unless the user has said so.
func (r *Runner) openExternal(ctx context.Context, all Vendors) error {
	r.external = &external{}
	r.info = results.Info{Place: results.External, Source: r.site.Endpoint.URI, Caveats: []results.Caveat{results.NewCaveat(NotRestarted,
		"The external server was not restarted between measurements, and its RAM and CPU use are unknown.")}}
	candidates := all.speaking(r.site.Endpoint.URI)
	if r.vendor != nil {
		candidates = Vendors{r.vendor}
	}
	ctx = database.WithTimeout(ctx, cmp.Or(r.site.StartTimeout, connectTimeout))
	for _, r.vendor = range candidates {
		if err := r.describeExternal(ctx); !errors.Is(err, ErrOtherProduct) {
			return err
		}
	}
	return fault.Input("the server at %s is not %s: it does not answer as %s does", r.info.Source, r.vendor.Name(), r.vendor.Title())
}

func (r *Runner) describeExternal(ctx context.Context) error {
	conn, err := r.vendor.Connect(ctx, r.site.Endpoint)
	if err != nil {
		return withLoginHint(err, r.site.Endpoint)
	}
	defer conn.Close()
	facts, err := r.vendor.Describe(ctx, conn)
	if err != nil {
		return fmt.Errorf("ask the server at %s what it is: %w", r.info.Source, err)
	}
	r.info.Vendor = r.vendor.Name()
	r.learn(facts)
	if r.info.StorageMode, err = conn.StorageMode(ctx); err != nil {
		return fmt.Errorf("find the server's storage mode, on which a safe warm-up depends: %w", err)
	}
	if want := r.site.StorageMode; want != "" && want != cmp.Or(r.info.StorageMode, results.Transactional) {
		return fault.Input("the external server is not in %s mode, and benchgraph does not change it", want)
	}
	return r.learnDurability(ctx, conn)
}

func withLoginHint(err error, e database.Endpoint) error {
	switch {
	case database.CauseOf(err) != database.Forbidden:
		return err
	case e.User == "" && e.Password == "":
		return fault.Input("%w\nNo login was given: set $BENCHGRAPH_PASSWORD, and add --user if the server has users", err)
	case e.User == "":
		return fault.Input("%w\nNo user was given: add --user", err)
	case e.Password == "":
		return fault.Input("%w\nNo password was given: set $BENCHGRAPH_PASSWORD, or add --password-file", err)
	}
	return fault.Input("%w", err)
}

func (r *Runner) connectExternal(ctx context.Context) (*Server, error) {
	s := r.newServer("")
	if err := s.connect(database.WithTimeout(ctx, cmp.Or(r.site.StartTimeout, connectTimeout)), r.site.Endpoint); err != nil {
		s.letGo()
		return nil, withLoginHint(err, r.site.Endpoint)
	}
	return s, nil
}

func (r *Runner) prepareExternal(ctx context.Context, data Dataset) (*Snapshot, error) {
	s, err := r.connectExternal(ctx)
	if err != nil {
		return nil, err
	}
	defer s.letGo()
	where, err := s.useDatabases(ctx, !r.site.NoImport)
	if err != nil {
		return nil, err
	}
	if r.site.NoImport {
		return adopt(ctx, s.Conn(), data)
	}
	where += " at " + r.info.Source
	if err := r.emptyExternal(ctx, s, where); err != nil {
		return nil, err
	}
	r.site.Progress.Note("importing %s into %s", data.Name(), where)
	figures, err := r.importExternal(ctx, s, data)
	if err != nil {
		return nil, fmt.Errorf("import %s: %w", data.Name(), s.explain(ctx, err))
	}
	return &Snapshot{Import: figures, Imported: true}, nil
}

// importExternal opens the account. It stays empty after a failure, when it is unknown what the server holds.
func (r *Runner) importExternal(ctx context.Context, s *Server, data Dataset) (results.Import, error) {
	*r.external = external{imported: true}
	importer := &Importer{Server: s, Data: data}
	loader, hasTables := r.vendor.(Loader)
	tallies := make([]tally, len(s.conns))
	for i := 0; i < len(s.conns) && !hasTables; i++ {
		tallies[i].Conn = s.conns[i]
		s.conns[i] = &tallies[i]
	}
	before, err := s.schemas(ctx)
	if err == nil && hasTables {
		err = loader.Load(ctx, importer)
	} else if err == nil {
		err = importer.ByCypher(ctx)
	}
	if err == nil {
		err = importer.verify(ctx)
	}
	if err != nil {
		return results.Import{}, err
	}
	after, err := s.schemas(ctx)
	if err != nil {
		return results.Import{}, err
	}
	for i := range s.conns {
		r.external.schemas = append(r.external.schemas, after[i].Without(before[i]))
		// A script need not say how much it makes, and then the graph may also hold what others wrote meanwhile.
		growth := tallies[i].growth
		if hasTables || data.Verify(growth) != nil {
			growth = importer.figures.Counts
		}
		r.external.counts = r.external.counts.Plus(growth)
	}
	return importer.figures, nil
}

// adopt takes the data that is there for the dataset.
func adopt(ctx context.Context, conn database.Conn, data Dataset) (*Snapshot, error) {
	counts, err := conn.Counts(ctx)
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
func (r *Runner) emptyExternal(ctx context.Context, s *Server, where string) error {
	counts, err := s.Counts(ctx)
	if err != nil {
		return err
	}
	schemas := r.external.schemas
	if _, hasTables := r.vendor.(Loader); hasTables && r.external.written && r.external.imported && !r.site.Wipe {
		return r.dropOwnTables(ctx, s, where)
	}
	switch e := r.external; {
	case r.site.Wipe:
		r.site.Progress.Note("wiping %s, which holds %s", where, counts)
		if schemas, err = s.schemas(ctx); err != nil {
			return err
		}
	case !e.imported && counts != database.Counts{}:
		return fault.Input("%s holds %s, and benchgraph imports only into an empty one: "+
			"add --no-import to use that data, or --wipe to delete it", where, counts)
	case counts != database.Counts{} && counts != e.counts:
		return fmt.Errorf("%s holds %s, and benchgraph cannot show that this run wrote all of that, so it deletes nothing: "+
			"stop whatever else writes there, or add --wipe to delete it all", where, counts)
	case e.imported:
		r.site.Progress.Note("deleting what this run put into %s", where)
	}
	for i, schema := range schemas {
		if err := database.Wipe(ctx, s.conns[i], schema); err != nil {
			return err
		}
	}
	return nil
}

// dropOwnTables serves where the server does not count this run's writes: the run made these tables, and it drops no other.
func (r *Runner) dropOwnTables(ctx context.Context, s *Server, where string) error {
	r.site.Progress.Note("dropping the tables that this run made in %s", where)
	for i, schema := range r.external.schemas {
		if err := s.conns[i].Drop(ctx, schema); err != nil {
			return err
		}
	}
	counts, err := s.Counts(ctx)
	if err == nil && counts != (database.Counts{}) {
		err = fmt.Errorf("%s holds %s in tables that benchgraph cannot show to be this run's, so it deletes nothing of them: "+
			"add --wipe to delete it all", where, counts)
	}
	return err
}
