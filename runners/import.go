package runners

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// The routes by which a graph gets into a server.
const (
	RouteCypher     = "cypher"
	RouteBulk       = "bulk"
	RouteAnalytical = "analytical"
	RouteNone       = "none"
)

// An importer takes one dataset into a server. A vendor's route may replace the server on the way.
type importer struct {
	runner  *Runner
	server  *Server
	data    Dataset
	figures results.Import
}

// build imports into a new server and stores the outcome in the cache.
func (r *Runner) build(ctx context.Context, item cacheItem, data Dataset) (m *manifest, err error) {
	server, err := r.launchEmpty(ctx, true)
	if err != nil {
		return nil, err
	}
	job := &importer{runner: r, server: server, data: data}
	defer func() { err = errors.Join(withDiskState(err, r.config.CacheDir), job.server.Stop()) }()
	m = &manifest{Dataset: data.Name(), Server: r.Info()}
	if m.Facts, err = job.run(ctx); err != nil {
		return nil, job.server.explain(ctx, job.server.withLogIfCited(err))
	}
	if err := r.vendor.seal(ctx, job.server); err != nil {
		return nil, err
	}
	m.Import = job.figures
	return m, r.store(item, job.server.home, m)
}

func (j *importer) run(ctx context.Context) (facts, error) {
	j.figures.EmptyRAM, _ = j.server.RAM()
	found, err := describe(ctx, j.server.client.On(""))
	if err != nil {
		return found, err
	}
	j.runner.learn(found)
	if err := j.server.ensureDatabases(ctx, true); err != nil {
		return found, err
	}
	if err := j.runner.vendor.load(ctx, j); err != nil {
		return found, err
	}
	if err := found.addSchema(ctx, j.server.client); err != nil {
		return found, err
	}
	return found, j.verify(ctx)
}

// A step is part of an import into one database.
type step func(context.Context, *database.Client) error

func statement(text string) step {
	return func(ctx context.Context, client *database.Client) error {
		if _, err := client.Run(ctx, text, nil); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
		return nil
	}
}

// perform runs steps on every database, and adds what they took to the figures.
func (j *importer) perform(ctx context.Context, route string, steps ...step) error {
	j.figures.Route = route
	meter, began := j.server.Meter(false), time.Now()
	err := j.server.onEach(ctx, steps...)
	j.figures.Seconds += time.Since(began).Seconds()
	usage, meterErr := meter.Stop()
	if err != nil {
		return err
	}
	j.figures.Usage = usage
	return meterErr
}

func (s *Server) onEach(ctx context.Context, steps ...step) error {
	for _, client := range s.clients() {
		for _, step := range steps {
			if err := step(ctx, client); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *importer) byCypher(ctx context.Context) error {
	return j.perform(ctx, RouteCypher, j.data.Prepare, j.data.Import, j.data.Finish)
}

func (j *importer) verify(ctx context.Context) error {
	for i, client := range j.server.clients() {
		counts, err := client.Counts(ctx)
		if err != nil {
			return err
		}
		if i > 0 && counts != j.figures.Counts {
			return fmt.Errorf("database %s has %s, but %s has %s", client.Endpoint.Database, counts, j.server.Databases[0], j.figures.Counts)
		}
		j.figures.Counts = counts
	}
	err := j.data.Verify(j.figures.Counts)
	if err != nil && j.runner.info.StorageMode == results.OnDisk {
		return fmt.Errorf("%w\nMemgraph reported no error: its on-disk mode is known to lose data", err)
	}
	return err
}
