//go:build linux

package main

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"golang.org/x/sync/errgroup"

	"github.com/benchgraph/benchgraph/internal/database"
)

// drive is the official driver at its best: a driver and a lasting session for each worker, auto-commit,
// all rows in one PULL, no deadline, no record of latencies, and a relaxed garbage collector.
func drive(args []string) error {
	flags := flag.NewFlagSet("drive", flag.ExitOnError)
	uri, input := flags.String("uri", "", ""), flags.String("input", "", "")
	workers, seconds := flags.Int("num-workers", 1, ""), flags.Int("time-dependent-execution", 1, "")
	_ = flags.Parse(args)
	debug.SetGCPercent(800)
	var text string
	var params map[string]any
	line, err := os.ReadFile(*input)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, &[]any{&text, &params}); err != nil {
		return err
	}
	params["id"] = int64(params["id"].(float64))
	ctx := context.Background()
	sessions := make([]neo4j.SessionWithContext, *workers)
	for i := range sessions {
		driver, err := database.NewDriver(database.Endpoint{URI: *uri})
		if err != nil {
			return err
		}
		if err := driver.VerifyConnectivity(ctx); err != nil {
			return err
		}
		sessions[i] = driver.NewSession(ctx, neo4j.SessionConfig{})
	}
	var group errgroup.Group
	var done atomic.Int64
	began := time.Now()
	for _, session := range sessions {
		group.Go(func() error {
			for ; time.Since(began) < time.Duration(*seconds)*time.Second; done.Add(1) {
				if err := readAll(ctx, session, text, params); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result{RawThroughput: float64(done.Load()) / time.Since(began).Seconds()})
}

func readAll(ctx context.Context, session neo4j.SessionWithContext, text string, params map[string]any) error {
	rows, err := session.Run(ctx, text, params)
	if err != nil {
		return err
	}
	for rows.Next(ctx) {
	}
	return rows.Err()
}
