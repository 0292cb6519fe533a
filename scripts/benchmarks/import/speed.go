package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/workloads"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// literalSample is how long literal statements are timed. All of social/medium would take hours.
const literalSample = 15 * time.Second

func socialSpec(variant string) (dataset.Spec, error) {
	catalog, err := workloads.Load()
	if err != nil {
		return dataset.Spec{}, err
	}
	selections, err := catalog.Select([]string{"social/" + variant + "/*/*"}, nil)
	if err != nil {
		return dataset.Spec{}, err
	}
	return selections[0].Data, nil
}

// withRunner gives use a runner with default settings and an empty cache.
func (b *bench) withRunner(ctx context.Context, use func(r *runners.Runner, cache string) error) error {
	dir, err := os.MkdirTemp(b.dir, "cache-")
	if err != nil {
		return err
	}
	root, err := cache.Open(dir)
	if err != nil {
		return err
	}
	config := runners.Config{Binary: b.memgraph, CacheDir: string(root)}
	if b.memgraph == "" {
		if config.Binary, err = testbed.InstallNeo4j(ctx); err != nil {
			return err
		}
	}
	r, err := vendors.All().Open(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(use(r, string(root)), r.Close())
}

// prepare imports as a run does. Its seconds include Open and the schema, but no start of a server.
func prepare(ctx context.Context, r *runners.Runner, spec dataset.Spec, cache string) (*runners.Snapshot, float64, error) {
	began := time.Now()
	data, err := dataset.Open(ctx, spec, dataset.Options{CacheDir: cache})
	if err != nil {
		return nil, 0, err
	}
	opening := time.Since(began).Seconds()
	snapshot, err := r.Prepare(ctx, data)
	if err != nil {
		return nil, 0, err
	}
	return snapshot, opening + snapshot.Import.Seconds, nil
}

func (b *bench) social(ctx context.Context) error {
	var literal float64
	variants := []string{"small", "medium"}
	if b.quick {
		variants = variants[:1]
	}
	for _, variant := range variants {
		spec, err := socialSpec(variant)
		if err != nil {
			return err
		}
		err = b.withRunner(ctx, func(r *runners.Runner, cache string) error {
			snapshot, seconds, err := prepare(ctx, r, spec, cache)
			if err == nil && literal == 0 {
				literal, err = literalRate(ctx, r, snapshot, spec.Data.Social.Graph(spec.Data.Seed))
				b.card.Figure("one literal statement a row, one connection", "%.0f rows/s", literal)
			}
			if err != nil {
				return err
			}
			rate := float64(snapshot.Import.Nodes+snapshot.Import.Edges) / seconds
			b.checkOnNeo4j(fmt.Sprintf("social/%s (%s)", variant, snapshot.Import.Route),
				fmt.Sprintf("%.1f s, %.0f rows/s, %.0fx", seconds, rate, rate/literal), "200x", rate >= 200*literal)
			return b.checkSnapshot(variant, cache)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// literalRate times the statements of a Pokec file on a server that has just started, as an import's has.
func literalRate(ctx context.Context, r *runners.Runner, snapshot *runners.Snapshot, graph dataset.SocialGraph) (float64, error) {
	server, err := r.Start(ctx, snapshot)
	if err != nil {
		return 0, err
	}
	rows, began := 0, time.Now()
	for id := int64(1); id <= graph.Users && err == nil && time.Since(began) < literalSample; id++ {
		for _, friend := range graph.Friends(id) {
			if _, err = server.Conn().Run(ctx, edgeStatement(id, friend), nil); err != nil {
				break
			}
			rows++
		}
	}
	return float64(rows) / time.Since(began).Seconds(), errors.Join(err, server.Stop())
}

func edgeStatement(from, to int64) string {
	return fmt.Sprintf("MATCH (n:User {id: %d}), (m:User {id: %d}) CREATE (n)-[e:Friend]->(m);", from, to)
}

// checkSnapshot compares all of a snapshot with the store files of the graph in it.
func (b *bench) checkSnapshot(variant, root string) error {
	var all, store float64
	err := filepath.WalkDir(filepath.Join(root, cache.Snapshots), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		size := float64(cache.DiskUsage(path))
		if all += size; strings.Contains(path, "/databases/neo4j/") {
			store += size
		}
		return nil
	})
	if store > 0 {
		b.card.Target("social/"+variant+" snapshot", fmt.Sprintf("%.1f MiB, %.2fx the store", all/(1<<20), all/store), "1.5x", all <= 1.5*store)
	}
	return err
}

func (b *bench) dumped(ctx context.Context) error {
	text, err := os.ReadFile(b.dump)
	if errors.Is(err, fs.ErrNotExist) {
		b.card.Figure("dump", "skipped: no file at %s", b.dump)
		return nil
	} else if err != nil {
		return err
	}
	return b.withRunner(ctx, func(r *runners.Runner, cache string) error {
		spec := dataset.Spec{Name: "dump", Data: dataset.Data{Cypher: []dataset.File{{Path: b.dump}}}}
		snapshot, seconds, err := prepare(ctx, r, spec, cache)
		if err != nil {
			return err
		}
		if b.quick {
			b.card.Figure("dump, imported", "%.1f s", seconds)
			return nil
		}
		server, err := r.Start(ctx, snapshot)
		if err != nil {
			return err
		}
		got, err := listGraph(ctx, server.Conn())
		if err = errors.Join(err, server.Stop()); err != nil {
			return err
		}
		want, literal, err := oneByOne(ctx, r, string(text))
		if err != nil {
			return err
		}
		b.card.Figure("dump, statement by statement", "%.1f s", literal)
		b.checkOnNeo4j("dump, imported", fmt.Sprintf("%.1f s, %.1fx", seconds, literal/seconds), "15x", literal >= 15*seconds)
		b.card.Target("dump, graph", fmt.Sprintf("%d nodes and edges", len(got)), "the same", slices.Equal(got, want))
		return nil
	})
}

// oneByOne runs a script with nothing changed but the dialect of its indexes.
func oneByOne(ctx context.Context, r *runners.Runner, script string) (graph []string, seconds float64, err error) {
	statements, err := cypher.Split(script, "the dump")
	if err != nil {
		return nil, 0, err
	}
	server, err := r.StartEmpty(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	client, began := server.Conn(), time.Now()
	for _, s := range statements {
		for _, text := range translate(s.Text, client.Dialect().Name()) {
			if _, err := client.Run(ctx, text, nil); err != nil {
				return nil, 0, fmt.Errorf("line %d: %w", s.Line, err)
			}
		}
	}
	seconds = time.Since(began).Seconds()
	graph, err = listGraph(ctx, client)
	return graph, seconds, err
}

func translate(text, vendor string) (texts []string) {
	change, isSchema := cypher.ParseSchema(text)
	if !isSchema || vendor == memgraph.Name {
		return []string{text}
	}
	for _, item := range change.Items {
		if !change.Drop && len(item.Properties) > 0 {
			texts = append(texts, neo4j.CreateStatement(item))
		}
	}
	return append(texts, "CALL db.awaitIndexes()")
}

func listGraph(ctx context.Context, client database.Conn) (lines []string, err error) {
	for _, text := range []string{"MATCH (n) RETURN labels(n), properties(n)", "MATCH (a)-[e]->(b) RETURN properties(a), type(e), properties(e), properties(b)"} {
		result, err := client.Run(ctx, text, nil)
		if err != nil {
			return nil, err
		}
		for _, row := range result.Rows {
			lines = append(lines, fmt.Sprintf("%#v", row))
		}
	}
	slices.Sort(lines)
	return lines, nil
}
