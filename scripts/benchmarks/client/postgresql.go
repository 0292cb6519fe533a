//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A pgRace runs boltclient and pgbench -M prepared in turns on one real PostgreSQL, each on one processor and the server on another.
type pgRace struct {
	workers, rows int
	// cpu is the most client processor time for a query, as a multiple of pgbench's.
	cpu float64
}

func postgresCases() []benchCase {
	return []benchCase{
		{"postgresql/row/1", pgRace{workers: 1, rows: 1, cpu: 1}.run},
		{"postgresql/row/8", pgRace{workers: 8, rows: 1, cpu: 1}.run},
		{"postgresql/1000-rows/1", pgRace{workers: 1, rows: 1000, cpu: 0.5}.run},
		{"postgresql/1000-rows/8", pgRace{workers: 8, rows: 1000, cpu: 0.5}.run},
	}
}

// A pgSample has one client's figures from each round. Times are in microseconds.
type pgSample struct {
	rates, costs, means, medians, tails []float64
	// startup is the processor time of a run that hardly does more than connect. It is no part of a query's cost.
	startup time.Duration
}

// timeStartup takes the least of a few runs.
func (s *pgSample) timeStartup(b *bench, args []string) error {
	var times []time.Duration
	for range 3 {
		cmd := command(b.clientCPU, args...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", args[0], err, out)
		}
		times = append(times, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	s.startup = slices.Min(times)
	return nil
}

func (r pgRace) run(b *bench, name string) (err error) {
	ctx := context.Background()
	config := testbed.PostgreSQLConfig()
	config.CPUs, config.CacheDir = []int{b.serverCPU}, b.dir
	if config, err = vendors.All().Resolve(config); err != nil {
		return fmt.Errorf("%w; or leave out the postgresql cases with -cases", err)
	}
	// pgbench lies beside the program itself, to which PATH may have only a link.
	if config.Binary, err = filepath.EvalSymlinks(config.Binary); err != nil {
		return err
	}
	server, stop, err := testbed.StartEmpty(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	text := "SELECT * FROM users WHERE id = $id"
	if r.rows > 1 {
		text = fmt.Sprintf("SELECT * FROM users WHERE id >= $id AND id < $id + %d", r.rows)
	}
	line, _ := json.Marshal([]any{text, map[string]int{"id": 4242}})
	pool, script := filepath.Join(b.dir, "query.jsonl"), filepath.Join(b.dir, "query.sql")
	err = errors.Join(os.WriteFile(pool, line, 0o600), os.WriteFile(script, []byte(strings.ReplaceAll(text, "$id", ":id")+";\n"), 0o600),
		database.Execute(ctx, server.Conn(),
			"CREATE TABLE users AS SELECT id::bigint, id % 90 AS age, id % 101 AS completion, 'woman' AS gender FROM generate_series(1, 100000) id",
			"CREATE INDEX ON users (id)", "VACUUM (ANALYZE) users", "CHECKPOINT"))
	boltclient := []string{
		b.boltclient, "--uri=" + server.Endpoint.URI, "--queries-json", "--input=" + pool,
		fmt.Sprint("--num-workers=", r.workers),
	}
	pgbench := []string{
		filepath.Join(filepath.Dir(config.Binary), "pgbench"), "--no-vacuum", "--protocol=prepared", "--define=id=4242", "--file=" + script,
		fmt.Sprint("--client=", r.workers), "--username=postgres", server.Endpoint.URI + "/postgres?sslmode=disable",
	}
	var ours, theirs pgSample
	if err == nil {
		err = errors.Join(ours.timeStartup(b, boltclient), theirs.timeStartup(b, slices.Insert(slices.Clone(pgbench), 1, "--transactions=1")))
	}
	boltclient = append(boltclient, fmt.Sprint("--time-dependent-execution=", b.seconds))
	pgbench = slices.Insert(pgbench, 1, fmt.Sprint("--time=", b.seconds))
	for round := 0; round < b.rounds && err == nil; round++ {
		err = errors.Join(r.runBoltclient(b, boltclient, &ours), runPgbench(b, pgbench, &theirs), logPgbench(b, pgbench, &theirs))
	}
	if err == nil {
		r.score(b.card, name, ours, theirs)
	}
	return err
}

func (r pgRace) score(card *scorecard.Card, name string, ours, theirs pgSample) {
	compare := func(ours, theirs []float64, format string) (string, float64) {
		a, b := scorecard.Median(ours), scorecard.Median(theirs)
		return fmt.Sprintf("%.2fx ("+format+" against "+format+")", a/b, a, b), a / b
	}
	measured, ratio := compare(ours.costs, theirs.costs, "%.1f µs")
	card.Target(name+": client CPU, against pgbench", measured, fmt.Sprintf("at most %gx", r.cpu), ratio <= r.cpu)
	measured, ratio = compare(ours.rates, theirs.rates, "%.0f/s")
	card.Target(name+": throughput, against pgbench", measured, "at least 0.95x", ratio >= 0.95)
	measured, _ = compare(ours.means, theirs.means, "%.1f µs")
	card.Figure(name+": mean latency, against pgbench's log", "%s", measured)
	measured, _ = compare(ours.medians, theirs.medians, "%.0f µs")
	card.Figure(name+": p50, against pgbench's log", "%s", measured)
	measured, _ = compare(ours.tails, theirs.tails, "%.0f µs")
	card.Figure(name+": p95, against pgbench's log", "%s", measured)
}

func (r pgRace) runBoltclient(b *bench, args []string, into *pgSample) error {
	result, err := runClient(b.clientCPU, args...)
	if err != nil {
		return err
	}
	s := result.Summary
	if s.Rows != s.Successes*int64(r.rows) || s.Latency.P95 == nil {
		return fmt.Errorf("boltclient counted %d rows in %d replies", s.Rows, s.Successes)
	}
	into.rates = append(into.rates, s.Throughput)
	into.costs = append(into.costs, (result.cpu-into.startup).Seconds()*1e6/float64(s.Successes))
	into.means = append(into.means, s.Latency.Mean*1e6)
	into.medians = append(into.medians, *s.Latency.P50*1e6)
	into.tails = append(into.tails, *s.Latency.P95*1e6)
	return nil
}

var pgbenchSummary = regexp.MustCompile(`(?s)actually processed: (\d+).*\ntps = ([\d.]+)`)

// runPgbench keeps no log, which would cost pgbench processor time.
func runPgbench(b *bench, args []string, into *pgSample) error {
	cmd := command(b.clientCPU, args...)
	out, err := cmd.CombinedOutput()
	match := pgbenchSummary.FindSubmatch(out)
	if err != nil || match == nil {
		return errors.Join(err, fmt.Errorf("pgbench printed %q", out))
	}
	count, _ := strconv.ParseFloat(string(match[1]), 64)
	rate, _ := strconv.ParseFloat(string(match[2]), 64)
	into.rates = append(into.rates, rate)
	into.costs = append(into.costs, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()-into.startup).Seconds()*1e6/count)
	return nil
}

// logPgbench takes the latencies from pgbench's log of every transaction. Its summary only derives a mean from the rate.
func logPgbench(b *bench, args []string, into *pgSample) error {
	prefix := filepath.Join(b.dir, "pgbench")
	cmd := command(b.clientCPU, slices.Insert(slices.Clone(args), 1, "--log", "--log-prefix="+prefix)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("pgbench: %w\n%s", err, out)
	}
	log, err := os.ReadFile(fmt.Sprint(prefix, ".", cmd.Process.Pid))
	var latencies []float64
	var sum float64
	for line := range strings.Lines(string(log)) {
		var client, number, microseconds float64
		if _, err := fmt.Sscan(line, &client, &number, &microseconds); err != nil {
			return fmt.Errorf("pgbench logged %q: %w", line, err)
		}
		latencies, sum = append(latencies, microseconds), sum+microseconds
	}
	if len(latencies) == 0 {
		return errors.Join(err, errors.New("pgbench logged nothing"))
	}
	slices.Sort(latencies)
	into.means = append(into.means, sum/float64(len(latencies)))
	into.medians = append(into.medians, scorecard.Median(latencies))
	into.tails = append(into.tails, latencies[int(math.Ceil(0.95*float64(len(latencies))))-1])
	return nil
}
