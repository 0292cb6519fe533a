package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// manyStarts starts a server again and again beside other load, under which a Memgraph 2.14 can hang as it starts.
func (b *benchmark) manyStarts(ctx context.Context, config runners.Config) error {
	data, err := b.social(ctx, "tiny")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for range b.spinners {
		go func() {
			for ctx.Err() == nil {
				runtime.Gosched()
			}
		}()
	}
	var startups []float64
	replaced := 0
	for i := range b.starts {
		seconds, wasReplaced, err := startOnce(ctx, config, data)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			b.row(config, fmt.Sprint("start ", i+1), "%v", err)
			continue
		}
		startups = append(startups, seconds)
		if wasReplaced {
			replaced++
		}
	}
	b.target(config, "starts beside other load", fmt.Sprintf("%d of %d, %d replaced", len(startups), b.starts, replaced), "all", len(startups) == b.starts)
	if len(startups) > 0 {
		b.row(config, "start beside other load", "median %.2f s, at most %.2f s", scorecard.Median(startups), slices.Max(startups))
	}
	return nil
}

// startOnce has a runner of its own, because a runner records only that it replaced a server, and not how often.
func startOnce(ctx context.Context, config runners.Config, data runners.Dataset) (seconds float64, replaced bool, err error) {
	runner, err := vendors.All().Open(ctx, config)
	if err != nil {
		return 0, false, err
	}
	defer runner.Close()
	snapshot, err := runner.Prepare(ctx, data)
	if err != nil {
		return 0, false, err
	}
	server, err := runner.Start(ctx, snapshot)
	if err != nil {
		return 0, false, err
	}
	replaced = slices.ContainsFunc(runner.Info().Caveats, func(c results.Caveat) bool { return c.Code == runners.ServerReplaced })
	return server.Startup.Seconds(), replaced, nil
}
