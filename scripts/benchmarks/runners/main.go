// Runners measures imports, snapshots, restarts and Docker against their targets, and fails when one is missed.
//
//	scripts/with-docker go run ./scripts/benchmarks/runners [-variant medium] [neo4j] [memgraph] [neo4j-docker] [memgraph-docker]
//	scripts/bench runners [-starts 400] starts
//	scripts/bench runners neo4j-probes memgraph-probes
//
// The Memgraph parts and starts need MEMGRAPH_BINARY, and the Docker parts BENCHGRAPH_TEST_DOCKER=1, which with-docker sets.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

type benchmark struct {
	variant          string
	warmUp           time.Duration
	starts, spinners int
	// cache is empty at first, so that every import is a real one.
	cache string
	card  *scorecard.Card
}

func main() {
	b := &benchmark{card: scorecard.New(os.Stdout)}
	flag.StringVar(&b.variant, "variant", "medium", "variant of the social graph")
	flag.DurationVar(&b.warmUp, "warm-up", time.Minute, "how long a JVM runs before Docker's overhead is measured")
	flag.IntVar(&b.starts, "starts", 400, "how often starts starts Memgraph")
	flag.IntVar(&b.spinners, "spinners", runtime.NumCPU(), "how many busy threads run beside those starts")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "runners:", err)
		os.Exit(1)
	}
}

func (b *benchmark) run(names []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.cache, err = os.MkdirTemp("", "benchgraph-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.cache)
	if len(names) == 0 {
		names = []string{"neo4j", "memgraph", "neo4j-docker", "memgraph-docker", "starts", "neo4j-probes", "memgraph-probes"}
	}
	for _, name := range names {
		if err := b.part(ctx, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return b.card.Err()
}

func (b *benchmark) part(ctx context.Context, name string) (err error) {
	config := runners.Config{CacheDir: b.cache}
	switch name {
	case "neo4j", "neo4j-docker", "neo4j-probes":
		config.Vendor = neo4j.Name
		config.Binary, err = testbed.InstallNeo4j(ctx)
	case "memgraph", "memgraph-docker", "memgraph-probes", "starts":
		config.Vendor, config.Binary = memgraph.Name, os.Getenv("MEMGRAPH_BINARY")
	default:
		return errors.New("unknown part: use starts, or neo4j or memgraph alone or with -docker or -probes")
	}
	switch {
	case err != nil:
		return err
	case config.Binary == "":
		b.row(config, name, "skipped: set MEMGRAPH_BINARY")
	case name == "starts":
		return b.manyStarts(ctx, config)
	case name == config.Vendor+"-probes":
		return b.probes(ctx, config)
	case name == config.Vendor:
		return b.snapshots(ctx, config)
	case os.Getenv("BENCHGRAPH_TEST_DOCKER") != "1":
		b.row(config, name, "skipped: run under scripts/with-docker")
	default:
		return b.docker(ctx, config)
	}
	return nil
}

func (b *benchmark) row(config runners.Config, figure, format string, args ...any) {
	b.card.Figure(fmt.Sprint(config.Vendor, ": ", figure), format, args...)
}

func (b *benchmark) target(config runners.Config, figure, measured, target string, met bool) {
	b.card.Target(fmt.Sprint(config.Vendor, ": ", figure), measured, target, met)
}
