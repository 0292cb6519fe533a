//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

func limitCases() []benchCase {
	return []benchCase{
		{"memory/generated-pool", generatedPool},
		{"memory/json-pool", jsonPool},
		{"memory/replay", replayMemory},
		{"dependent/64", dependent},
		{"lag/2000", func(b *bench, name string) error { return lag(b, name, 2_000) }},
		{"lag/50000", func(b *bench, name string) error { return lag(b, name, 50_000) }},
	}
}

func (b *bench) under(figure string, value, limit float64, unit string) {
	b.card.Target(figure, fmt.Sprintf("%.1f %s", value, unit), fmt.Sprintf("under %g %s", limit, unit), value < limit)
}

// runJob runs point reads from a generated pool of 100 million on the no-work server.
func (b *bench) runJob(o load.Options) (result, error) {
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return result{}, err
	}
	defer stop()
	query := querygen.Query{Name: "point read", Statements: []string{pointRead}, Params: querygen.Params{"id": {Uniform: []int64{1, 1_000_000}}}}
	job, err := json.Marshal(load.Job{Endpoint: database.Endpoint{URI: "bolt://" + address}, Pool: querygen.Isolated(1, query, 100_000_000), Options: o})
	path := filepath.Join(b.dir, "job.json")
	if err := errors.Join(err, os.WriteFile(path, job, 0o600)); err != nil {
		return result{}, err
	}
	return runClient(b.clientCPU, b.boltclient, "--job", path)
}

// generatedPool runs only the start of its pool unless -seconds is large: all of it takes ten minutes.
func generatedPool(b *bench, name string) error {
	r, err := b.runJob(load.Options{Workers: 64, Duration: 5 * time.Duration(b.seconds) * time.Second})
	if err != nil {
		return err
	}
	b.under(fmt.Sprintf("%s: peak, after %.1f of 100 million", name, float64(r.Summary.Successes)/1e6), r.peakMiB, 64, "MiB")
	return nil
}

func lag(b *bench, name string, rate float64) error {
	var p50, p99 []float64
	for range b.rounds {
		r, err := b.runJob(load.Options{Workers: 64, Duration: time.Duration(b.seconds) * time.Second, Rate: results.Rate{QPS: rate}})
		if err != nil {
			return err
		}
		lag := r.Summary.OpenLoop.Lag
		if lag.P99 == nil {
			return fmt.Errorf("only %d queries ran", lag.Count)
		}
		p50, p99 = append(p50, *lag.P50*1e6), append(p99, *lag.P99*1e6)
	}
	b.under(name+": p50", scorecard.Median(p50), 10, "µs")
	b.under(name+": p99", scorecard.Median(p99), 100, "µs")
	return nil
}

const jsonLines = 2_000_000

// jsonPool times whole processes. A shard of one query makes boltclient load everything and run almost nothing.
func jsonPool(b *bench, name string) error {
	path := filepath.Join(b.dir, "pool.jsonl")
	if err := writeJSONPool(path); err != nil {
		return err
	}
	address, stop, err := b.startServer(b.serverCPU, 0, false)
	if err != nil {
		return err
	}
	defer stop()
	var ours, theirs, peaks []float64
	for range b.rounds {
		loaded, loadErr := runClient(b.clientCPU, b.boltclient, "--uri=bolt://"+address, "--queries-json", "--input="+path, fmt.Sprintf("--shard=%d/%[1]d", jsonLines))
		decoded, decodeErr := runClient(b.clientCPU, b.self, "decode", path)
		if err := errors.Join(loadErr, decodeErr); err != nil {
			return err
		}
		if loaded.Count != 1 || decoded.Count != jsonLines {
			return errors.New("the pool was not read to its end")
		}
		ours, theirs, peaks = append(ours, loaded.wall.Seconds()), append(theirs, decoded.wall.Seconds()), append(peaks, loaded.peakMiB)
	}
	b.under(name+": peak, 2 million lines", scorecard.Median(peaks), 200, "MiB")
	took, rival := scorecard.Median(ours), scorecard.Median(theirs)
	b.card.Target(name+": time, against encoding/json", fmt.Sprintf("%.2fx (%.2f s against %.2f s)", took/rival, took, rival), "under 0.5x", took < rival/2)
	return nil
}

func writeJSONPool(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	for range jsonLines / 2 {
		fmt.Fprintf(out, "[%q, {\"id\": %d}]\n", pointRead, random.IntN(1e6))
		fmt.Fprintf(out, "[\"MATCH (a:User {id: $from}), (b:User {id: $to}) CREATE (a)-[:Friend {note: $note}]->(b)\", {\"from\": %d, \"to\": %d, \"note\": \"met in %d\"}]\n",
			random.IntN(1e6), random.IntN(1e6), 1990+random.IntN(40))
	}
	return errors.Join(out.Flush(), file.Close())
}

// decode reads a pool with encoding/json and keeps nothing, which flatters it.
func decode(args []string) error {
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	var r result
	lines := bufio.NewScanner(file)
	for ; lines.Scan(); r.Count++ {
		var entry []any
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), json.NewEncoder(os.Stdout).Encode(r))
}
