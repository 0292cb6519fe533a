package memgraph

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// Import takes a large tabular graph in analytical mode, which keeps no undo records.
// Statements that a user wrote may count on isolation or make constraints, so they never go that way.
func (m *installation) Import(ctx context.Context, j *runners.Importer) error {
	if !j.Data.Large() || m.StorageMode == results.OnDisk {
		return j.ByCypher(ctx)
	}
	// Leaving the mode writes a needless snapshot, so it is left only for the schema that it refuses.
	finish := func(ctx context.Context, client database.Conn) error {
		if j.Data.Finish(ctx, client) == nil {
			return nil
		}
		if err := runners.Statement("STORAGE MODE "+string(results.Transactional))(ctx, client); err != nil {
			return err
		}
		return j.Data.Finish(ctx, client)
	}
	return j.Perform(ctx, runners.RouteAnalytical, j.Data.Prepare, runners.Statement("STORAGE MODE "+string(results.Analytical)), j.Data.Import, finish)
}

func (m *installation) Seal(ctx context.Context, s *runners.Server) error {
	data := filepath.Join(s.Home, runners.DataFolder)
	if m.StorageMode == results.OnDisk {
		return sealWhole(ctx, s, data)
	}
	if err := s.OnEach(ctx, runners.Statement("CREATE SNAPSHOT")); err != nil {
		return s.WithLog(err)
	}
	if !onlyDefault(m.Databases) {
		// The list of databases is in the other files.
		return cmp.Or(sealWhole(ctx, s, data), keepNewestSnapshots(data))
	}
	// An orderly end would only free the graph, node by node.
	if err := s.Kill(); err != nil {
		return err
	}
	// Triggers and stored parameters are not in the snapshot's file.
	return errors.Join(keepOnly(data, "snapshots", "triggers", "parameters"), keepNewestSnapshots(data))
}

// sealWhole keeps all of the data directory but its settings, which may hold the licence.
func sealWhole(ctx context.Context, s *runners.Server, data string) error {
	if err := s.ShutDown(ctx); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(data, "settings"))
}

// keepNewestSnapshots removes the snapshots that a change of mode wrote, and what a snapshot makes needless.
func keepNewestSnapshots(data string) error {
	for _, dir := range append(cache.Folders(filepath.Join(data, "databases")), data) {
		if name := filepath.Base(dir); dir != data && (name == Name || strings.HasPrefix(name, ".")) {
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

func keepOnly(dir string, names ...string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains(names, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (*installation) Unchanging(file string) bool {
	return filepath.Base(filepath.Dir(file)) == "snapshots"
}
