package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A watcher begins to watch a server, and returns what ends that.
type watcher func() (stop func() error, err error)

// probes holds duels on one server, between slices that are watched and slices that are not.
func (b *benchmark) probes(ctx context.Context, config runners.Config) error {
	server, stop, err := testbed.StartEmpty(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = stop() }()
	// As in a duel, the kernel must not move the client onto the server's processor and off again.
	defer server.Confine([]int{0})()
	release, err := load.Pin([]int{runtime.NumCPU() - 1})
	defer release()
	if err != nil {
		return err
	}
	profiler, err := server.Profiler(ctx, 2*time.Second)
	if err != nil {
		return err
	}
	meter := func() (func() error, error) {
		m := server.Meter(true)
		return func() error { _, err := m.Stop(); return err }, nil
	}
	profile := func() (func() error, error) {
		return func() error {
			profiler.Stop(ctx)
			_, err := profiler.Collect(ctx)
			return err
		}, profiler.Start(ctx)
	}
	for _, q := range []querygen.Query{
		{Name: "RETURN 1", Statements: []string{"RETURN 1"}},
		{Name: "a sum of 10,000", Statements: []string{"UNWIND range(1, 10000) AS i RETURN sum(i)"}},
	} {
		sliced, err := load.Job{Endpoint: server.Endpoint, Pool: querygen.Isolated(1, q, math.MaxInt32), Options: load.Options{Workers: 1}}.Slice(ctx, nil)
		if err != nil {
			return err
		}
		defer sliced.Close()
		rate, err := warmUp(sliced, server, b.warmUp/3)
		if err != nil {
			return err
		}
		// A slice of 110 ms holds two of the meter's readings.
		cost, spread, err := duel(sliced, int64(0.11*rate), 200, meter)
		if err != nil {
			return err
		}
		b.target(config, "the meter's cost on "+q.Name, fmt.Sprintf("%+.2f%% ± %.2f", 100*cost, 100*spread), "under 1%", cost < 0.01)
		if cost, spread, err = duel(sliced, int64(0.3*rate), 9, profile); err != nil {
			return err
		}
		b.row(config, "a profile's cost on "+q.Name, "%+.0f%% ± %.0f", 100*cost, 100*spread)
	}
	return nil
}

// warmUp returns the queries a second at its end. Only a JVM needs the whole time.
func warmUp(sliced *load.Sliced, server *runners.Server, length time.Duration) (rate float64, err error) {
	const entries = 500
	if _, compiles := server.CompilerCPU(); !compiles {
		length = time.Second
	}
	for began := time.Now(); time.Since(began) < length && err == nil; {
		var took time.Duration
		took, err = sliced.Next(entries)
		rate = entries / took.Seconds()
	}
	return rate, err
}

// duel returns how much longer the median watched slice took than its partner, and half the width of its 95% interval.
func duel(sliced *load.Sliced, entries int64, pairs int, watch watcher) (cost, spread float64, err error) {
	var ratios []float64
	for range pairs {
		var took [2]time.Duration
		for _, side := range rand.Perm(2) {
			stop := func() error { return nil }
			if side == 1 {
				if stop, err = watch(); err != nil {
					return 0, 0, err
				}
			}
			took[side], err = sliced.Next(entries)
			if err = errors.Join(err, stop()); err != nil {
				return 0, 0, err
			}
		}
		ratios = append(ratios, took[1].Seconds()/took[0].Seconds())
	}
	// The true median lies between these ranks 19 times in 20, whatever stalls the other slices met.
	slices.Sort(ratios)
	reach := int(math.Sqrt(float64(pairs)))
	return scorecard.Median(ratios) - 1, (ratios[pairs/2+reach] - ratios[pairs/2-reach]) / 2, nil
}
