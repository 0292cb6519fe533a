package main

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/plan"
)

// schema declares every setting once, for the command line, plan files and the reference.
func schema() plan.Schema {
	return plan.Schema{
		Run:       slices.Concat(cacheFlags(), resultFlags()),
		Target:    slices.Concat(serverFlags(), loadflags.ConnectionFlags()),
		Benchmark: slices.Concat(workloadFlags(), methodFlags(), loadflags.LoadFlags(), gateFlags(), remoteFlags()),
		Sweeps: []string{
			"var", "rate", "warm-up", "query-timeout", "storage-mode", "memory-limit", "client",
			"single-threaded-runtime-sec", "time-depended-execution",
		},
		Pairs:    []string{"var", "vendor-specific"},
		IsName:   isName,
		IsSecret: isSecret,
	}
}

// isName knows the form of a program on PATH, and that of a workload such as social/small.
func isName(flag, text string) bool {
	return flag == "vendor-binary" && !strings.Contains(text, "/") || flag == "dataset" && !strings.ContainsAny(text, ".*?[{")
}

func serverFlags() []cli.Flag {
	const category = "Server"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "vendor-name", Usage: "the `VENDOR`: memgraph or neo4j (default: that of the binary or image; else memgraph if it is on PATH, else neo4j)"},
		&cli.StringFlag{Category: category, Name: "installation-type", Usage: "the `PLACE` of the server: native, docker or external (default: native)"},
		&cli.StringFlag{Category: category, Name: "vendor-binary", TakesFile: true, Usage: "the `PATH` of a Memgraph binary or a Neo4j installation, which is never modified"},
		&cli.StringFlag{Category: category, Name: "vendor-version", Usage: "the `RELEASE` to install or pull"},
		&cli.StringFlag{Category: category, Name: "vendor-image", Usage: "the Docker `IMAGE` to run"},
		&cli.StringSliceFlag{Category: category, Name: "vendor-specific", KeepSpace: true, Usage: "Memgraph flags or Neo4j settings, as `KEY=VALUE...`"},
		&cli.StringFlag{Category: category, Name: "storage-mode", Usage: "Memgraph's storage `MODE`: transactional, analytical or on-disk"},
		&cli.IntFlag{Category: category, Name: "database-workers", Usage: "run Memgraph with `N` Bolt workers (default: one for each processor)"},
		&cli.StringFlag{Category: category, Name: "databases", Usage: "spread the workers over these `NAMES`, separated by commas; each gets the whole graph"},
		&cli.StringFlag{Category: category, Name: "server-cpus", Usage: "keep the server on this `LIST` of processors, such as 0-5, or on all (default: with 4 or more cores, not the client's)"},
		&cli.Float64Flag{Category: category, Name: "cpu-limit", Usage: "give the container the time of `N` processors"},
		&cli.StringFlag{Category: category, Name: "memory-limit", Usage: "give the container this `SIZE` of memory, such as 4GiB"},
		&cli.DurationFlag{Category: category, Name: "start-timeout", DefaultText: "3m, and more for a large graph", Usage: "wait this `TIME` for the server to answer"},
		&cli.IntFlag{Category: category, Name: "num-workers-for-import", DefaultText: "half of the processors, at least 2", Usage: "import on `N` connections"},
		&cli.StringFlag{Category: loadflags.ConnectionCategory, Name: "client-bolt-address", Usage: "the `HOST` of an external server, in place of --uri"},
		&cli.BoolFlag{Category: loadflags.ConnectionCategory, Name: "no-import", Usage: "use the data that the external server holds"},
		&cli.BoolFlag{Category: loadflags.ConnectionCategory, Name: "wipe", Usage: "delete the data and schema that the external server holds, then import"},
		&cli.BoolFlag{Category: loadflags.ConnectionCategory, Name: "allow-writes", Usage: "let queries write to data that benchgraph did not import"},
	}
}

func defaultImportWorkers() int { return max(2, runtime.NumCPU()/2) }

func workloadFlags() []cli.Flag {
	const category = "Workload"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: category, Name: "customer-workloads", TakesFile: true, KeepSpace: true, Usage: "add the workloads in this YAML `FILE` or directory; repeatable"},
		&cli.StringSliceFlag{Category: category, Name: "dataset", TakesFile: true, KeepSpace: true, Usage: "import this Cypher `FILE` or URL, or the data of a workload file or of a workload such as social/small; repeatable"},
		&cli.StringFlag{Category: category, Name: "queries", TakesFile: true, Usage: "measure the statements in this Cypher `FILE`"},
		&cli.StringFlag{Category: category, Name: "dataset-dir", TakesFile: true, Usage: "find a workload's data in `DIR` instead of downloading it"},
		&cli.StringSliceFlag{Category: category, Name: "var", KeepSpace: true, Usage: "set workload variables, as `NAME=VALUE...`"},
		&cli.Uint64Flag{Category: category, Name: "seed", Value: 1, Usage: "draw parameters and order from this `NUMBER`"},
	}
}

func methodFlags() []cli.Flag {
	const category = "Measurement"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: category, Name: "workload-realistic", Usage: "run each group as one mix: `COUNT WRITE READ UPDATE ANALYTICAL`, with shares in percent; repeatable"},
		&cli.StringSliceFlag{Category: category, Name: "workload-mixed", Usage: "run each query within a mix: `COUNT WRITE READ UPDATE ANALYTICAL QUERY`; repeatable"},
		&cli.IntFlag{Category: category, Name: "num-workers-for-benchmark", DefaultText: "1, or 32 on a schedule", Usage: "measure on `N` connections"},
		&cli.StringFlag{Category: category, Name: "single-threaded-runtime-sec", Value: "10", Usage: "run as many queries as one worker does in this many `SECONDS`"},
		&cli.Int64Flag{Category: category, Name: "query-count-lower-bound", Value: 30, Usage: "run at least `N` queries"},
		&cli.Int64Flag{Category: category, Name: "query-count", Usage: "run exactly `N` queries in isolation, without calibrating"},
		&cli.StringFlag{Category: category, Name: "time-depended-execution", Aliases: []string{"time-dependent-execution", "duration"}, Value: "0", Usage: "run for this many `SECONDS` instead of a count"},
		&cli.IntFlag{Category: category, Name: "repeat", Value: 1, Usage: "make each measurement `N` times"},
		&cli.StringFlag{Category: category, Name: "warm-up", Value: string(bench.Steady), Usage: "the `WARM-UP`: steady, cold, hot, vulcanic, or a time such as 2m"},
		&cli.DurationFlag{Category: category, Name: "warm-up-limit", Value: 2 * time.Minute, Usage: "wait at most this `TIME` for a steady speed"},
		&cli.StringFlag{Category: category, Name: "restart", Value: string(bench.Each), Usage: "`WHEN` to restart on restored data: each, on-write or never"},
		&cli.StringFlag{Category: category, Name: "client-cpus", Usage: "keep the client on this `LIST` of processors, or on all (default: with 4 or more cores, not the server's)"},
		&cli.BoolFlag{Category: category, Name: "performance-tracking", Usage: "record the server's RAM and CPU every 50 ms instead of every second"},
		&cli.BoolFlag{Category: category, Name: "use-parallel-execution", Usage: "put USING PARALLEL EXECUTION before each query on Memgraph"},
		&cli.BoolFlag{Category: category, Name: "no-authorization", Usage: "skip the second pass as a user with fine-grained privileges"},
		&cli.StringFlag{Category: category, Name: "client-language", Usage: "accepted for mgbench's sake if it is cpp; see --client for a `CLIENT`"},
		&cli.StringFlag{Category: category, Name: "client-binary", TakesFile: true, Usage: "accepted for mgbench's sake; the `PATH` is not used, as the client is built in"},
	}
}

func gateFlags() []cli.Flag {
	const category = "Limits"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: category, Name: "require", Usage: "exit 1 unless each measurement meets the `THRESHOLD`, such as 'p99<5ms' or 'qps>10000'; repeatable"},
		&cli.BoolFlag{Category: category, Name: "find-max-rate", Usage: "search for the highest rate that holds --slo"},
		&cli.StringSliceFlag{Category: category, Name: "slo", Usage: "the `OBJECTIVE` of the search, such as 'p99<10ms'; repeatable"},
		&cli.DurationFlag{Category: category, Name: "step-duration", Value: 5 * time.Second, Usage: "try each rate of the search for this `TIME`"},
	}
}

func cacheDirFlag(category string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: "cache-dir", TakesFile: true, Usage: "keep servers, downloads and snapshots in `DIR` (default: $BENCHGRAPH_CACHE_DIR, else the user's cache)"}
}

func cacheFlags() []cli.Flag {
	const category = "Cache"
	return []cli.Flag{
		cacheDirFlag(category),
		&cli.BoolFlag{Category: category, Name: "no-load-query-counts", Usage: "calibrate counts again"},
		&cli.BoolFlag{Category: category, Name: "no-save-query-counts", Usage: "do not remember calibrated counts"},
		&cli.StringFlag{Category: category, Name: "counts-from", TakesFile: true, Usage: "run the counts of the earlier `RESULT`, a file or directory, to compare with it"},
	}
}

func resultFlags() []cli.Flag {
	const category = "Results"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "save the result at `PATH`, a .json file or else a directory (default: benchgraph-results)"},
		&cli.StringSliceFlag{Category: category, Name: "report", TakesFile: true, KeepSpace: true, Usage: "also write a report to `FILE`, in the format of its extension; repeatable"},
		&cli.StringFlag{Category: category, Name: "commit", Usage: "record this `HASH` as the commit under test (default: that of the binary's checkout, else of this directory)"},
		&cli.StringFlag{Category: category, Name: "export-results", TakesFile: true, Usage: "also write mgbench's JSON to `FILE`"},
		&cli.StringFlag{Category: category, Name: "export-results-in-memory-analytical", TakesFile: true, Usage: "repeat the run in analytical mode, and write mgbench's JSON of that to `FILE`"},
		&cli.StringFlag{Category: category, Name: "export-results-on-disk-txn", TakesFile: true, Usage: "write mgbench's JSON of the on-disk workloads to `FILE`"},
		&cli.StringFlag{Category: category, Name: "metrics-addr", Usage: "serve live Prometheus metrics at `[HOST:]PORT`"},
		&cli.StringFlag{Category: category, Name: "metrics-file", TakesFile: true, Usage: "write the results as Prometheus metrics to `FILE`"},
		&cli.StringFlag{Category: category, Name: "pushgateway", Usage: "push the results to the Pushgateway at `URL`"},
	}
}
