package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
	"github.com/benchgraph/benchgraph/workloads"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

func (b *benchmark) social(ctx context.Context, variant string) (*dataset.Dataset, error) {
	catalog, err := workloads.Load()
	if err != nil {
		return nil, err
	}
	selected, err := catalog.Select([]string{"social/" + variant}, nil)
	if err != nil {
		return nil, err
	}
	return dataset.Open(ctx, selected[0].Data, dataset.Options{CacheDir: b.cache, Workers: runtime.NumCPU()})
}

// batched withholds a dataset from the vendors' fast routes.
type batched struct{ runners.Dataset }

func (d batched) Fingerprint() string { return d.Dataset.Fingerprint() + " batched" }

func (batched) Large() bool { return false }

func (b *benchmark) snapshots(ctx context.Context, config runners.Config) error {
	data, err := b.social(ctx, b.variant)
	if err != nil {
		return err
	}
	runner, err := vendors.All().Open(ctx, config)
	if err != nil {
		return err
	}
	defer runner.Close()
	snapshot, err := b.prepare(ctx, config, runner, data)
	if err != nil {
		return err
	}
	if err := b.restarts(ctx, config, runner, snapshot); err != nil || !data.Large() {
		return err
	}
	slow, err := b.prepare(ctx, config, runner, batched{data})
	if err != nil {
		return err
	}
	figure, gain := snapshot.Import.Route+" against batched import", slow.Import.Seconds/snapshot.Import.Seconds
	if config.Vendor == neo4j.Name {
		b.target(config, figure, fmt.Sprintf("%.1fx", gain), "at least 2x", gain >= 2)
	} else {
		b.row(config, figure, "%.1fx", gain)
	}
	return nil
}

func (b *benchmark) prepare(ctx context.Context, config runners.Config, runner *runners.Runner, data runners.Dataset) (*runners.Snapshot, error) {
	snapshot, err := runner.Prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	figures := snapshot.Import
	b.row(config, figures.Route+" import of "+data.Name(), "%.1f s, %.1f MiB", figures.Seconds, float64(figures.DiskBytes)/(1<<20))
	if config.Vendor != neo4j.Name {
		return snapshot, nil // Memgraph has no other store than its snapshot
	}
	root, err := cache.Find(b.cache)
	if err != nil {
		return nil, err
	}
	entries := root.List()
	ratio := float64(entries[0].Bytes) / float64(cache.DiskUsage(filepath.Join(entries[0].Path, "data", "databases")))
	b.target(config, figures.Route+" snapshot against store", fmt.Sprintf("%.2fx", ratio), "at most 1.5x", ratio <= 1.5)
	return snapshot, nil
}

// restarts times all that lies between two measurements: stop, check, restore, start and count.
func (b *benchmark) restarts(ctx context.Context, config runners.Config, runner *runners.Runner, snapshot *runners.Snapshot) error {
	server, err := runner.Start(ctx, snapshot)
	if err != nil {
		return err
	}
	var startups, restores, turnarounds []float64
	for range 3 {
		began := time.Now()
		if err := server.Stop(); err != nil {
			return err
		}
		if server, err = runner.Start(ctx, snapshot); err != nil {
			return err
		}
		startup := server.Startup.Seconds()
		startups = append(startups, startup)
		restores = append(restores, 100*server.Restore.Seconds()/startup)
		turnarounds = append(turnarounds, time.Since(began).Seconds()/startup)
	}
	restore, turnaround := scorecard.Median(restores), scorecard.Median(turnarounds)
	b.row(config, "start", "%.2f s", scorecard.Median(startups))
	b.target(config, "restore against start", fmt.Sprintf("%.1f%%", restore), "under 10%", restore < 10)
	b.target(config, "between measurements against start", fmt.Sprintf("%.2fx", turnaround), "at most 1.2x", turnaround <= 1.2)
	return server.Stop()
}
