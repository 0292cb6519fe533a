package runners

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// An Importer takes one dataset into a server. A vendor's route may replace the server on the way.
type Importer struct {
	Server  *Server
	Data    Dataset
	figures results.Import
}

// build imports into a new server, and returns the folder of a snapshot of it.
func (r *Runner) build(ctx context.Context, data Dataset) (dir string, err error) {
	server, err := r.launchEmpty(ctx, true)
	if err != nil {
		return "", err
	}
	importer := &Importer{Server: server, Data: data}
	defer func() { err = errors.Join(WithDiskState(err, r.site.Cache), importer.Server.Stop()) }()
	m := &manifest{Server: r.Info()}
	if m.Facts, m.Stored, err = importer.run(ctx); err != nil {
		return "", importer.Server.explain(ctx, importer.Server.withLogIfCited(err))
	}
	if err := r.installation.Seal(database.WithTimeout(ctx, database.ImportTimeout), importer.Server); err != nil {
		return "", importer.Server.explain(ctx, err)
	}
	return r.store(importer.Server.Home, m)
}

func (j *Importer) run(ctx context.Context) (facts Facts, stored Stored, err error) {
	r := j.Server.runner
	j.figures.EmptyRAM, _ = j.Server.RAM()
	if len(j.Server.Databases) > 0 {
		if _, err := j.Server.useDatabases(ctx, true); err != nil {
			return facts, stored, err
		}
	}
	if facts, err = r.vendor.Describe(ctx, j.Server.Conn()); err != nil {
		return facts, stored, err
	}
	r.learn(facts)
	if err = j.placeFiles(); err == nil {
		err = r.installation.Import(ctx, j)
	}
	if err == nil {
		err = j.verify(ctx)
	}
	if err == nil {
		stored.Schema, err = j.Server.Conn().Schema(ctx)
	}
	stored.Dataset, stored.Import = j.Data.Name(), j.figures
	return facts, stored, err
}

// placeFiles puts the files that the dataset's statements read where the server looks for them.
func (j *Importer) placeFiles() error {
	for name, source := range j.Data.ImportFiles() {
		target := filepath.Join(j.Server.Home, ImportFolder, name)
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%s lies outside the server's import folder", name)
		}
		// A hard link would change the times of the user's file.
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), copyFile(source, target)); err != nil {
			return err
		}
	}
	return nil
}

// An Action is done to each database of a server.
type Action func(context.Context, database.Conn) error

// Statement returns the action of running a statement.
func Statement(text string) Action {
	return func(ctx context.Context, conn database.Conn) error { return database.Execute(ctx, conn, text) }
}

// Perform does the actions of a route, and adds what they took to the figures.
func (j *Importer) Perform(ctx context.Context, route string, actions ...Action) error {
	j.figures.Route = route
	meter, began := j.Server.Meter(false), time.Now()
	err := j.Server.OnEach(database.WithTimeout(ctx, database.ImportTimeout), actions...)
	j.figures.Seconds += time.Since(began).Seconds()
	usage, meterErr := meter.Stop()
	if err != nil {
		return err
	}
	j.figures.Usage = usage
	return meterErr
}

// ByCypher is the route that every server has.
func (j *Importer) ByCypher(ctx context.Context) error {
	return j.Perform(ctx, RouteCypher, j.Data.Prepare, j.Data.Import, j.Data.Finish)
}

// ByTool is the bulk route: fill writes the graph into a new home while no server runs, and one is then started there.
func (j *Importer) ByTool(ctx context.Context, fill func(home string) error) error {
	r := j.Server.runner
	// The empty server has told what it could, and the tool needs its memory.
	if err := j.Server.Stop(); err != nil {
		return err
	}
	server, err := r.launch(ctx, Launch{Importing: true}, func(home string) error {
		began := time.Now()
		err := fill(home)
		j.figures.Seconds = time.Since(began).Seconds()
		return err
	})
	if err != nil {
		return err
	}
	j.Server = server
	err = j.Perform(ctx, RouteBulk, j.Data.Finish)
	j.figures.Usage = nil // it would leave out the tool, which did most of the work
	return err
}

func (j *Importer) verify(ctx context.Context) error {
	for i, conn := range j.Server.conns {
		counts, err := conn.Counts(ctx)
		if err != nil {
			return err
		}
		if i > 0 && counts != j.figures.Counts {
			return fmt.Errorf("database %s has %s, but %s has %s", conn.Endpoint().Database, counts, j.Server.Databases[0], j.figures.Counts)
		}
		j.figures.Counts = counts
	}
	err := j.Data.Verify(j.figures.Counts)
	if r := j.Server.runner; err != nil && r.Traits().LosesData {
		return fmt.Errorf("%w\n%s reported no error: its %s mode is known to lose data", err, r.vendor.Title(), r.info.StorageMode)
	}
	return err
}
