//go:build linux

package main

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"golang.org/x/sync/errgroup"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
)

// drive is a tuned loop on a client library: no deadline, no record of latencies, and a relaxed garbage collector.
func drive(args []string) error {
	flags := flag.NewFlagSet("drive", flag.ExitOnError)
	uri, input := flags.String("uri", "", ""), flags.String("input", "", "")
	workers, seconds := flags.Int("num-workers", 1, ""), flags.Int("time-dependent-execution", 1, "")
	then := flags.String("then", "", "")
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
	queries := make([]func() error, *workers)
	for i := range queries {
		switch address, isRedis := strings.CutPrefix(*uri, "redis://"); {
		case isRedis:
			queries[i], err = redisWorker(ctx, address, text)
		case *then != "":
			queries[i], err = dependentWorker(ctx, *uri, text, *then, params)
		default:
			queries[i], err = boltWorker(ctx, *uri, text, params)
		}
		if err != nil {
			return err
		}
	}
	var group errgroup.Group
	var done atomic.Int64
	began := time.Now()
	for _, query := range queries {
		group.Go(func() error {
			for ; time.Since(began) < time.Duration(*seconds)*time.Second; done.Add(1) {
				if err := query(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result{Executed: done.Load(), RawThroughput: float64(done.Load()) / time.Since(began).Seconds()})
}

// boltWorker is the official driver at its best: a driver and a lasting session of its own, auto-commit, and all rows in one PULL.
func boltWorker(ctx context.Context, uri, text string, params map[string]any) (query func() error, err error) {
	driver, err := boltdriver.NewDriver(database.Endpoint{URI: uri})
	if err != nil {
		return nil, err
	}
	session := driver.NewSession(ctx, neo4j.SessionConfig{})
	return func() error {
		rows, err := session.Run(ctx, text, params)
		if err != nil {
			return err
		}
		for rows.Next(ctx) {
		}
		return rows.Err()
	}, driver.VerifyConnectivity(ctx)
}
