//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

func scenarioCases() []benchCase {
	return []benchCase{{"scenario/lag", lagBesideSaturation}, {"scenario/one-stream", oneStream}}
}

// runJobFile runs a job as benchgraph does, which shows the intervals as they come.
func runJobFile(args []string) error {
	job, err := load.ReadJob(args[0])
	if err != nil {
		return err
	}
	summary, err := job.Run(context.Background(), load.Hooks{Interval: func(results.Interval) bool { return true }})
	return errors.Join(err, json.NewEncoder(os.Stdout).Encode(result{Summary: summary}))
}

// runPool runs a pool for the set time, on the client's processor.
func (b *bench) runPool(address string, pool querygen.Spec, o load.Options) (*results.Load, error) {
	o.Duration = time.Duration(b.seconds) * time.Second
	job, err := json.Marshal(load.Job{Endpoint: database.Endpoint{URI: "bolt://" + address}, Pool: pool, Options: o})
	path := filepath.Join(b.dir, "job.json")
	if err := errors.Join(err, os.WriteFile(path, job, 0o600)); err != nil {
		return nil, err
	}
	r, err := runClient(b.clientCPU, b.self, "job", path)
	return r.Summary, err
}

// twoReads are a mix of 1 to 9.5.
func twoReads() []querygen.Query {
	params := querygen.Params{"id": {Uniform: []int64{1, 1_000_000}}}
	return []querygen.Query{
		{Name: "rare", Weight: 1, Statements: []string{pointRead}, Params: params},
		{Name: "common", Weight: 9.5, Statements: []string{pointRead}, Params: params},
	}
}

// lagBesideSaturation has both streams on one processor, of which the closed one takes all that it can.
func lagBesideSaturation(b *bench, name string) error {
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return err
	}
	defer stop()
	pool := querygen.Spec{Parts: []querygen.Part{{Stream: "paced", Queries: twoReads()}, {Stream: "closed", Queries: twoReads()}}}
	streams := []load.Stream{{Name: "paced", Workers: 16, Rate: results.Rate{QPS: 2_000}}, {Name: "closed", Workers: 64}}
	var p50, p99, closed []float64
	for range b.rounds {
		s, err := b.runPool(address, pool, load.Options{Streams: streams})
		if err != nil {
			return err
		}
		lag := s.OfStream("paced").OpenLoop.Lag
		if lag.P99 == nil {
			return fmt.Errorf("only %d queries ran", lag.Count)
		}
		p50, p99 = append(p50, *lag.P50*1e6), append(p99, *lag.P99*1e6)
		closed = append(closed, s.OfStream("closed").Throughput)
	}
	b.card.Figure(name+": the closed stream", "%s", results.QPS.Format(scorecard.Median(closed)))
	b.card.Figure(name+": p50 of the paced stream", "%.1f µs", scorecard.Median(p50))
	b.under(name+": p99 of the paced stream", scorecard.Median(p99), 100, "µs")
	return nil
}

// oneStream runs the same entries as a plain mix and as a scenario, in turns.
func oneStream(b *bench, name string) error {
	const workers, tolerance = 64, 0.03
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return err
	}
	defer stop()
	scenario := querygen.Spec{Parts: []querygen.Part{{Stream: "only", Queries: twoReads()}}}
	mix, _ := scenario.Stream("only")
	pools := [2]querygen.Spec{mix, scenario}
	options := [2]load.Options{{Workers: workers}, {Streams: []load.Stream{{Name: "only", Workers: workers}}}}
	var plain, ratios []float64
	// Telling 3% takes more pairs than the other cases have rounds.
	for round := range 3 * b.rounds {
		var qps [2]float64
		for _, side := range []int{round % 2, 1 - round%2} {
			s, err := b.runPool(address, pools[side], options[side])
			if err != nil {
				return err
			}
			qps[side] = s.Throughput
		}
		plain, ratios = append(plain, qps[0]), append(ratios, qps[1]/qps[0])
	}
	ratio := scorecard.Median(ratios)
	b.card.Target(name+": against a plain mix", fmt.Sprintf("%.3f × %s", ratio, results.QPS.Format(scorecard.Median(plain))), "at least 0.97", ratio >= 1-tolerance)
	return nil
}
