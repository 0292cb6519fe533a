package main

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A path is one way from the client to a server.
type path struct {
	name     string
	endpoint database.Endpoint
	rates    []float64
}

// docker runs point reads on the same server natively and in a container, in turns, so that drift hits both alike.
func (b *benchmark) docker(ctx context.Context, config runners.Config) error {
	engine, err := docker.Open(ctx, cache.Root(b.cache))
	if err != nil {
		return err
	}
	defer engine.Close()
	image, err := testbed.BuildImage(ctx, engine, config.Vendor, config.Binary)
	if err != nil {
		return err
	}
	var servers []*runners.Server
	for _, c := range []runners.Config{config, {Image: image, CacheDir: b.cache}} {
		runner, err := vendors.All().Open(ctx, c)
		if err != nil {
			return err
		}
		defer runner.Close()
		server, err := b.startWarm(ctx, runner)
		if err != nil {
			return err
		}
		servers = append(servers, server)
		b.row(config, fmt.Sprint("start, ", runner.Info().Place), "%.2f s", server.Startup.Seconds())
	}
	published, err := publishedPort(ctx, engine, servers[1])
	if err != nil {
		return err
	}
	paths := []path{{name: "native", endpoint: servers[0].Endpoint}, {name: "docker", endpoint: servers[1].Endpoint}, {name: "docker's published port", endpoint: published}}
	for _, workers := range []int{1, 8} {
		if err := b.compare(ctx, config, slices.Clone(paths), workers); err != nil {
			return err
		}
	}
	return nil
}

func (b *benchmark) startWarm(ctx context.Context, runner *runners.Runner) (*runners.Server, error) {
	data, err := b.social(ctx, "tiny")
	if err != nil {
		return nil, err
	}
	snapshot, err := runner.Prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	server, err := runner.Start(ctx, snapshot)
	if err == nil && runner.Traits().JIT {
		_, err = pointReads(ctx, server.Endpoint, 4, b.warmUp)
	}
	return server, err
}

func publishedPort(ctx context.Context, engine *docker.Engine, server *runners.Server) (database.Endpoint, error) {
	address, err := url.Parse(server.NetworkURI)
	if err != nil {
		return database.Endpoint{}, err
	}
	container, err := engine.ContainerInspect(ctx, address.Hostname())
	if err != nil {
		return database.Endpoint{}, err
	}
	return database.Endpoint{URI: "bolt://127.0.0.1:" + container.NetworkSettings.Ports["7687/tcp"][0].HostPort}, nil
}

// compare sets each path against the first.
func (b *benchmark) compare(ctx context.Context, config runners.Config, paths []path, workers int) error {
	const rounds = 9
	for range rounds {
		for i := range paths {
			rate, err := pointReads(ctx, paths[i].endpoint, workers, time.Second)
			if err != nil {
				return err
			}
			paths[i].rates = append(paths[i].rates, rate)
		}
	}
	for _, p := range paths {
		rate := scorecard.Median(p.rates)
		b.row(config, fmt.Sprintf("point reads, %d workers, %s", workers, p.name), "%.0f QPS (%.0f to %.0f), %+.0f%%",
			rate, slices.Min(p.rates), slices.Max(p.rates), 100*(rate/scorecard.Median(paths[0].rates)-1))
	}
	return nil
}

func pointReads(ctx context.Context, endpoint database.Endpoint, workers int, duration time.Duration) (qps float64, err error) {
	pool, err := querygen.New(querygen.Isolated(1, querygen.Query{
		Name: "read", Statements: []string{"MATCH (n:User {id: $id}) RETURN n"}, Params: querygen.Params{"id": {Uniform: []int64{1, 999}}},
	}, 1000))
	if err != nil {
		return 0, err
	}
	summary, err := load.Run(ctx, endpoint, pool, load.Options{Workers: workers, Duration: duration}, load.Hooks{})
	if err != nil {
		return 0, err
	}
	if summary.Failures > 0 || summary.Rows != summary.Successes {
		return 0, fmt.Errorf("%d queries failed, and %d found %d users", summary.Failures, summary.Successes, summary.Rows)
	}
	return summary.Throughput, nil
}
