//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// The statements of a dependent transaction. The no-work server calls its column n too.
const firstStatement, secondStatement = "MATCH (u:User {id: $id}) RETURN u.age AS n", "MATCH (u:User {age: $n}) RETURN count(u)"

// dependent races the two clients on a transaction whose second statement takes a value from the first.
func dependent(b *bench, name string) error {
	const workers = 64
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return err
	}
	defer stop()
	query := querygen.Query{Name: name, Statements: []string{firstStatement, secondStatement}, Keeps: [][]string{{"n"}}, Params: querygen.Params{"id": {Uniform: []int64{1, 1_000_000}}}}
	job, err := json.Marshal(load.Job{
		Endpoint: database.Endpoint{URI: "bolt://" + address}, Pool: querygen.Isolated(1, query, 1),
		Options: load.Options{Workers: workers, Duration: time.Duration(b.seconds) * time.Second},
	})
	jobPath, input := filepath.Join(b.dir, "job.json"), filepath.Join(b.dir, "query.jsonl")
	if err := errors.Join(err, os.WriteFile(jobPath, job, 0o600), os.WriteFile(input, fmt.Appendf(nil, `[%q, {"id": 4242}]`, firstStatement), 0o600)); err != nil {
		return err
	}
	var ours, theirs []float64
	for range b.rounds {
		raw, rawErr := runClient(b.clientCPU, b.boltclient, "--job", jobPath)
		driven, driverErr := runClient(b.clientCPU, b.self, "drive", "--uri=bolt://"+address, "--input="+input, "--then="+secondStatement,
			fmt.Sprint("--num-workers=", workers), fmt.Sprint("--time-dependent-execution=", b.seconds))
		if err := errors.Join(rawErr, driverErr); err != nil {
			return err
		}
		ours, theirs = append(ours, raw.Summary.Throughput), append(theirs, driven.RawThroughput)
	}
	rate, rival := scorecard.Median(ours), scorecard.Median(theirs)
	b.card.Target(name+": against the tuned driver", fmt.Sprintf("%.2fx (%.0f/s against %.0f/s)", rate/rival, rate, rival), "at least 1.5x", rate/rival >= 1.5)
	return nil
}

// dependentWorker is boltWorker for a transaction whose second statement takes the first one's column n.
func dependentWorker(ctx context.Context, uri, first, second string, params map[string]any) (query func() error, err error) {
	driver, err := boltdriver.NewDriver(database.Endpoint{URI: uri})
	if err != nil {
		return nil, err
	}
	session, kept := driver.NewSession(ctx, neo4j.SessionConfig{}), map[string]any{}
	return func() error {
		tx, err := session.BeginTransaction(ctx)
		if err != nil {
			return err
		}
		rows, err := tx.Run(ctx, first, params)
		if err != nil {
			return err
		}
		row, err := rows.Single(ctx)
		if err != nil {
			return err
		}
		kept["n"] = row.Values[0]
		if rows, err = tx.Run(ctx, second, kept); err != nil {
			return err
		}
		for rows.Next(ctx) {
		}
		return errors.Join(rows.Err(), tx.Commit(ctx))
	}, driver.VerifyConnectivity(ctx)
}

const logLines = 10_000_000

// replayMemory has benchgraph replay a log with times, sessions and 60 shapes, without a pause.
func replayMemory(b *bench, name string) error {
	log, saved := filepath.Join(b.dir, "log.jsonl"), filepath.Join(b.dir, "replay.json")
	benchgraph, err := scorecard.Build(b.dir, "benchgraph")
	if err := errors.Join(err, writeLog(log)); err != nil {
		return err
	}
	defer os.Remove(log)
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return err
	}
	defer stop()
	cmd := command(unpinned, benchgraph, "run", "--uri=bolt://"+address, "--vendor-name=bolt", "--no-import", "--replay="+log, "--speed=max",
		"--warm-up=2s", "--output="+saved, "--cache-dir="+filepath.Join(b.dir, "cache"))
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	took := time.Since(began)
	run, err := results.Read(saved)
	if err != nil {
		return err
	}
	sent := run.Measurements[0].Repetitions[0].Load
	if sent.Successes != logLines {
		return fmt.Errorf("only %d lines were replayed", sent.Successes)
	}
	b.under(name+": peak, 10 million lines", float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, 128, "MiB")
	b.card.Figure(name+": speed", "%.0f/s, and %.0f s for all else", sent.Throughput, took.Seconds()-sent.Seconds)
	return nil
}

func writeLog(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	for i := range logLines {
		fmt.Fprintf(out, `["MATCH (n:User {id: %d}) WHERE n.age > $age RETURN n.p%d", {"age": %d}, {"time": %d.%04d, "session": %d}]`+"\n",
			random.IntN(1e6), random.IntN(60), random.IntN(90), i/10_000, i%10_000, i/5000+random.IntN(200))
	}
	return errors.Join(out.Flush(), file.Close())
}
