package runners

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// load takes a large tabular graph in analytical mode, which keeps no undo records.
// Statements that a user wrote may count on isolation or make constraints, so they never go that way.
func (m *memgraphVendor) load(ctx context.Context, j *importer) error {
	if !j.data.Large() || m.StorageMode == results.OnDisk {
		return j.byCypher(ctx)
	}
	// Leaving the mode writes a needless snapshot, so it is left only for the schema that it refuses.
	finish := func(ctx context.Context, client *database.Client) error {
		if j.data.Finish(ctx, client) == nil {
			return nil
		}
		if err := statement("STORAGE MODE "+string(results.Transactional))(ctx, client); err != nil {
			return err
		}
		return j.data.Finish(ctx, client)
	}
	return j.perform(ctx, RouteAnalytical, j.data.Prepare, statement("STORAGE MODE "+string(results.Analytical)), j.data.Import, finish)
}

func (m *memgraphVendor) seal(ctx context.Context, s *Server) error {
	data := filepath.Join(s.home, dataFolder)
	if m.StorageMode == results.OnDisk {
		return sealWhole(ctx, s, data)
	}
	if err := s.onEach(ctx, statement("CREATE SNAPSHOT")); err != nil {
		return cmp.Or(s.Err(), s.withLog(err))
	}
	if !onlyDefault(m.Databases, database.Memgraph) {
		// The list of databases is in the other files.
		return cmp.Or(sealWhole(ctx, s, data), keepNewestSnapshots(data))
	}
	// An orderly end would only free the graph, node by node.
	if err := s.process.kill(); err != nil {
		return err
	}
	return errors.Join(keepOnly(data, "snapshots"), keepNewestSnapshots(data))
}

// sealWhole keeps all of the data directory but its settings, which may hold the licence.
func sealWhole(ctx context.Context, s *Server, data string) error {
	if err := s.shutDown(ctx); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(data, "settings"))
}

// keepNewestSnapshots removes the snapshots that a change of mode wrote, and what a snapshot makes needless.
func keepNewestSnapshots(data string) error {
	for _, dir := range append(folders(filepath.Join(data, "databases")), data) {
		if name := filepath.Base(dir); dir != data && (name == "memgraph" || strings.HasPrefix(name, ".")) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(dir, "snapshots"))
		entries = slices.DeleteFunc(entries, os.DirEntry.IsDir)
		if len(entries) == 0 && dir == data {
			continue // the default database need not be among several
		} else if len(entries) == 0 {
			return errors.New("the server wrote no snapshot")
		}
		// Their names begin with the time.
		err := errors.Join(keepOnly(filepath.Join(dir, "snapshots"), entries[len(entries)-1].Name()), os.RemoveAll(filepath.Join(dir, "text_indices")))
		if err != nil {
			return err
		}
	}
	return nil
}

func keepOnly(dir, name string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != name {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (*memgraphVendor) unchanging(file string) bool {
	return filepath.Base(filepath.Dir(file)) == "snapshots"
}
