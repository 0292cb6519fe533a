package main

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/results"
)

// settings is all that can be set for one benchmark on one target. Most settings fill a field of the
// benchmark itself. The others wait here until complete combines them.
type settings struct {
	bench.Benchmark
	// given has the settings that the user gave.
	given plan.Settings

	options                    bench.Options
	noLoadCounts, noSaveCounts bool
	countsFrom                 string
	outputs                    saving.Destinations
	exports                    struct{ transactional, analytical, onDisk string }

	serverCPUs, clientCPUs                    bench.CPUChoice
	serverCores                               int
	log                                       string
	workloads, datasets, queries              []string
	noAuthorization, searches, clientInDocker bool
}

// schema declares every setting once, for the command line, plan files and the reference.
func (s *settings) schema() plan.Schema {
	return plan.Schema{
		Run:       slices.Concat(s.cache(), s.results(), s.profiles()),
		Target:    slices.Concat(s.server(), s.external(), s.connection()),
		Benchmark: slices.Concat(s.workload(), s.replaying(), s.method(), loadflags.LoadSettings(&s.Method.Load), s.limits(), s.loadPlace(), s.kubernetes()),
		Addresses: [][]string{
			{"uri", "client-bolt-address"}, {"uri", "vendor-specific.bolt-port"}, {"database", "databases"}, {"installation-type"},
		},
	}
}

// schema is for those who need only the declarations.
func schema() plan.Schema { return new(settings).schema() }

func (s *settings) server() []cliargs.Setting {
	c := &s.Target.Config
	hasSlash := func(text string) bool { return strings.Contains(text, "/") }
	c.ImportWorkers = max(2, runtime.NumCPU()/2)
	return cliargs.Group("Server", []cliargs.Setting{
		{Name: "vendor-name", Value: cliargs.Parsed(&c.Vendor, lowerCase[string]), Usage: "the `VENDOR`: memgraph, neo4j, falkordb, postgresql, or bolt for any other running server (default: that of the binary, image or server; else memgraph if it is on PATH, else neo4j)"},
		{Name: "installation-type", Value: cliargs.Parsed(&c.Place, lowerCase[results.Place]), Usage: "the `PLACE` of the server: native, docker or external (default: native)"},
		{Name: "vendor-binary", Value: cliargs.Text(&c.Binary).AsPathIf(hasSlash), Usage: "the `PATH` of a Memgraph binary, a Neo4j installation, FalkorDB's module or PostgreSQL's postgres, which is never modified"},
		{Name: "vendor-version", Value: cliargs.Text(&c.Version), Usage: "the `RELEASE` to install or pull"},
		{Name: "vendor-image", Value: cliargs.Text(&c.Image), Usage: "the Docker `IMAGE` to run"},
		{Name: "vendor-specific", Value: cliargs.Pairs(&c.Settings), Usage: "the server's own flags or settings, as `KEY=VALUE...`"},
		{Name: "storage-mode", Value: cliargs.Parsed(&c.StorageMode, parseStorageMode).Swept(), Usage: "Memgraph's storage `MODE`: transactional, analytical or on-disk"},
		{Name: "durability", Value: cliargs.Parsed(&c.Durability, lowerCase[results.Durability]).Swept(), Usage: "whether a commit is on disk before it is acknowledged, as a `STATE`: on or off (default: on for several vendors, else off for Memgraph and FalkorDB)"},
		{Name: "database-workers", Value: cliargs.Int(&c.DatabaseWorkers, 0), Usage: "run Memgraph or FalkorDB with `N` threads for queries, or PostgreSQL with as many parallel workers (default: one for each processor)"},
		{Name: "databases", Value: cliargs.Parsed(&c.Databases, parseDatabases), Usage: "spread the workers over these `NAMES`, separated by commas; each gets the whole graph"},
		{Name: "server-cpus", Value: cliargs.Parsed(&s.serverCPUs, parseCPUs), Usage: "keep the server on this `LIST` of processors, such as 0-5, or on all (default: with 4 or more cores, not the client's)"},
		{Name: "server-cores", Value: cliargs.Int(&s.serverCores, 1), Usage: "keep the server on the first `N` physical cores of those; a list measures how it scales"},
		{Name: "cpu-limit", Value: cliargs.Float(&c.CPULimit), Usage: "give the container the time of `N` processors"},
		{Name: "memory-limit", Value: cliargs.Parsed(&c.MemoryLimit, parseSize).Swept(), Usage: "give the container this `SIZE` of memory, such as 4GiB"},
		{Name: "start-timeout", Value: cliargs.Duration(&c.StartTimeout, 0), Usage: "wait this `TIME` for the server to answer (default: 3m, and more for a large graph)"},
		{Name: "num-workers-for-import", Value: cliargs.Int(&c.ImportWorkers, 1), Usage: "import on `N` connections (default: half of the processors, at least 2)"},
	})
}

func (s *settings) external() []cliargs.Setting {
	return cliargs.Group(loadflags.ConnectionCategory, []cliargs.Setting{
		{Name: "client-bolt-address", Value: cliargs.Text(&s.Target.Config.Host), Usage: "the `HOST` of an external server, in place of --uri"},
		{Name: "no-import", Value: cliargs.Bool(&s.Target.Config.NoImport), Usage: "use the data that the external server holds"},
		{Name: "wipe", Value: cliargs.Bool(&s.Target.Config.Wipe), Usage: "delete the data, indexes, constraints and triggers that the external server holds, then import"},
		{Name: "allow-writes", Value: cliargs.Bool(&s.Target.AllowWrites), Usage: "let queries write to data that benchgraph did not import"},
	})
}

func (s *settings) connection() []cliargs.Setting {
	return loadflags.ConnectionSettings(&s.Target.Config.Endpoint)
}

func (s *settings) workload() []cliargs.Setting {
	isNoWorkload := func(text string) bool { return strings.ContainsAny(text, ".*?[{") }
	return cliargs.Group("Workload", []cliargs.Setting{
		{Name: "customer-workloads", Value: cliargs.Paths(&s.workloads), Usage: "add the workloads in this YAML `FILE` or directory; repeatable. A file can also be named without the flag"},
		{Name: "dataset", Value: cliargs.Paths(&s.datasets).AsPathIf(isNoWorkload), Usage: "import this Cypher `FILE` or URL, or the data of a workload file or of a workload such as social/small; repeatable"},
		{Name: "queries", Value: cliargs.Paths(&s.queries), Usage: "measure the statements in this Cypher `FILE`, glob or directory; repeatable"},
		{Name: "dataset-dir", Value: cliargs.Path(&s.DatasetDir), Usage: "find a workload's data in `DIR` instead of downloading it"},
		{Name: "var", Value: cliargs.Pairs(&s.Variables).Swept(), Usage: "set workload variables, as `NAME=VALUE...`"},
		{Name: "seed", Default: "1", Value: cliargs.Uint(&s.Method.Load.Seed), Usage: "draw parameters and order from this `NUMBER`"},
	})
}

func (s *settings) method() []cliargs.Setting {
	const shares = "a count and the percentages of write, read, update and analytical queries"
	m := &s.Method
	m.Repeat = 1
	return cliargs.Group("Measurement", []cliargs.Setting{
		{Name: "workload-realistic", Value: cliargs.Each(&s.Realistic, mixParser(5, shares)), Usage: "run each group as one mix: `COUNT WRITE READ UPDATE ANALYTICAL`, with shares in percent; repeatable"},
		{Name: "workload-mixed", Value: cliargs.Each(&s.Mixed, mixParser(6, shares+" and of the query under test")), Usage: "run each query within a mix: `COUNT WRITE READ UPDATE ANALYTICAL QUERY`; repeatable"},
		{Name: "scenario", Value: cliargs.Each(&s.Scenarios, func(name string) (string, error) { return name, nil }), Usage: "run the streams of the workload's scenario `NAME` at once, in place of each query; repeatable"},
		{Name: "streams-alone", Value: cliargs.Bool(&s.Alone), Usage: "also run each stream alone and beside each other one, and report what they cost each other"},
		{Name: "num-workers-for-benchmark", Aliases: []string{"workers"}, Value: cliargs.Int(&m.Load.Workers, 1), Usage: "measure on `N` connections, or on each of a list such as 1,8,32 (default: 1, or 32 on a schedule)"},
		{Name: "single-threaded-runtime-sec", Default: "10", Value: cliargs.Parsed(&m.SingleThreaded, parseWait).Swept(), Usage: "run as many queries as one worker does in this many `SECONDS`"},
		{Name: "query-count-lower-bound", Default: "30", Value: cliargs.Int(&m.LowerBound, 1), Usage: "run at least `N` queries"},
		{Name: "query-count", Value: cliargs.Int(&m.Count, 1), Usage: "run exactly `N` queries in isolation, without calibrating"},
		{Name: "time-depended-execution", Aliases: []string{"time-dependent-execution", "duration"}, Value: cliargs.Parsed(&m.Load.Duration, loadflags.ParseDuration).Swept(), Usage: "run for this `TIME`, such as 30s or 30, instead of a count"},
		{Name: "repeat", Value: cliargs.Int(&m.Repeat, 1), Usage: "make each measurement `N` times (default: 1, or 3 for different vendors)"},
		{Name: "warm-up", Default: string(bench.Steady), Value: cliargs.Parsed(&m.WarmUp, parseWarmUp).Swept(), Usage: "the `WARM-UP`: steady, cold, hot, vulcanic, or a time such as 2m"},
		{Name: "warm-up-limit", Default: "2m", Value: cliargs.Duration(&m.WarmUpLimit, time.Second), Usage: "wait at most this `TIME` for a steady speed"},
		{Name: "restart", Default: string(bench.Each), Value: cliargs.Parsed(&m.Restart, loadflags.OneOf(bench.Each, bench.OnWrite, bench.Never)), Usage: "`WHEN` to restart on restored data: each, on-write or never"},
		{Name: "client-cpus", Value: cliargs.Parsed(&s.clientCPUs, parseCPUs), Usage: "keep the client on this `LIST` of processors, or on all (default: with 4 or more cores, not the server's)"},
		{Name: "performance-tracking", Value: cliargs.Bool(&m.Track), Usage: "record the server's RAM and CPU every 50 ms instead of every second"},
		{Name: "use-parallel-execution", Value: cliargs.Bool(&m.ParallelExecution), Usage: "put USING PARALLEL EXECUTION before each query on Memgraph"},
		{Name: "no-authorization", Value: cliargs.Bool(&s.noAuthorization), Usage: "skip the second pass as a user with fine-grained privileges, which runs on a licensed Memgraph; with =false, say why if it cannot run"},
		{Name: "client-language", Value: cliargs.Value{Set: checkClientLanguage}, Usage: "accepted for mgbench's sake if it is cpp; see --client for a `CLIENT`"},
		{Name: "client-binary", Value: cliargs.Path(new(string)), Usage: "accepted for mgbench's sake; the `PATH` is not used, as the client is built in"},
	})
}

func (s *settings) limits() []cliargs.Setting {
	m := &s.Method
	return cliargs.Group("Limits", []cliargs.Setting{
		{Name: "require", Value: cliargs.Each(&m.Thresholds, results.ParseThreshold), Usage: "exit 1 unless each measurement meets the `THRESHOLD`, such as 'p99<5ms' or 'qps>10000'; repeatable"},
		{Name: "find-max-rate", Value: cliargs.Bool(&s.searches), Usage: "search for the highest rate that holds --slo"},
		{Name: "slo", Value: cliargs.Each(&m.Objective, parseObjective), Usage: "the `OBJECTIVE` of the search, such as 'p99<10ms'; repeatable"},
		{Name: "search-stream", Value: cliargs.Text(&m.RaisedStream), Usage: "search for the rate of this `STREAM` of a scenario, while the others hold"},
		{Name: "step-duration", Default: "5s", Value: cliargs.Duration(&m.StepDuration, 1), Usage: "try each rate of the search for this `TIME`"},
	})
}

const remoteCategory = "Load from elsewhere"

func (s *settings) loadPlace() []cliargs.Setting {
	c := &s.Method.LoadOn
	return cliargs.Group(remoteCategory, []cliargs.Setting{
		{Name: "load-on", Value: cliargs.Parsed(&c.On, loadflags.OneOf(remote.Local, remote.Docker, remote.Kubernetes)), Usage: "send the load from this `PLACE`: local, docker or kubernetes (default: local)"},
		{Name: "client-in-docker", Value: cliargs.Bool(&s.clientInDocker), Usage: "send the load from a container on the server's Docker network; the same as --load-on docker"},
		{Name: "load-image", Value: cliargs.Text(&c.Image), Usage: "the `IMAGE` of boltclient (default in Docker: one built from this program)"},
	})
}

func (s *settings) kubernetes() []cliargs.Setting {
	c := &s.Method.LoadOn
	return cliargs.Group(remoteCategory, []cliargs.Setting{
		{Name: "load-replicas", Default: "1", Value: cliargs.Int(&c.Replicas, 0), Usage: "divide the pool, the workers and the rate among `N` pods"},
		{Name: "load-uri", Value: cliargs.Text(&c.URI), Usage: "the server's `URI` as the pods see it (default: --uri)"},
		{Name: "load-requests", Value: cliargs.Parsed(&c.Requests, parseLabels), Usage: "each pod's `RESOURCES` (default: cpu=1,memory=256Mi)"},
		{Name: "load-node-selector", Value: cliargs.Parsed(&c.NodeSelector, parseLabels), Usage: "run pods only on nodes with these `LABELS`, such as pool=load,zone=b"},
		{Name: "load-timeout", Default: "5m", Value: cliargs.Parsed(&c.StartTimeout, parseWait), Usage: "wait this `TIME` for the pods to run"},
		{Name: "kubeconfig", Value: cliargs.Path(&c.Kubeconfig), Usage: "the cluster's `FILE` (default: $KUBECONFIG, or ~/.kube/config)"},
		{Name: "kube-context", Value: cliargs.Text(&c.Context), Usage: "the kubeconfig's context `NAME` (default: the current one)"},
		{Name: "kube-namespace", Value: cliargs.Text(&c.Namespace), Usage: "create Jobs in the namespace `NAME` (default: the context's)"},
	})
}

func (s *settings) cache() []cliargs.Setting {
	return cliargs.Group("Cache", []cliargs.Setting{
		{Name: "cache-dir", Value: cliargs.Path(&s.options.CacheDir), Usage: "keep servers, downloads and snapshots in `DIR` (default: $BENCHGRAPH_CACHE_DIR, else the user's cache)"},
		{Name: "no-load-query-counts", Value: cliargs.Bool(&s.noLoadCounts), Usage: "calibrate counts again"},
		{Name: "no-save-query-counts", Value: cliargs.Bool(&s.noSaveCounts), Usage: "do not remember calibrated counts"},
		{Name: "counts-from", Value: cliargs.Path(&s.countsFrom), Usage: "run the counts of the earlier `RESULT`, a file or directory, to compare with it"},
	})
}

func cacheDirFlag(category string) cli.Flag {
	return cliargs.Flags(cliargs.Group(category, new(settings).cache()))[0]
}

func (s *settings) results() []cliargs.Setting {
	to := &s.outputs
	return cliargs.Group("Results", []cliargs.Setting{
		{Name: "output", Aliases: []string{"o"}, Value: cliargs.Path(&to.Result), Usage: "save the result at `PATH`, a .json file or else a directory (default: benchgraph-results)"},
		{Name: "report", Value: cliargs.Paths(&to.Reports), Usage: "also write a report to `FILE`, in the format of its extension; repeatable"},
		{Name: "different-vendors", Value: cliargs.Bool(&s.options.DifferentVendors), Usage: "check the targets' answers against each other, measure them like for like and report them side by side (default: with several names in --vendor-name)"},
		{Name: "commit", Value: cliargs.Text(&s.options.Commit), Usage: "record this `HASH` as the commit under test (default: that of the binary's checkout, else of this directory)"},
		{Name: "export-results", Value: cliargs.Path(&s.exports.transactional), Usage: "also write mgbench's JSON to `FILE`"},
		{Name: "export-results-in-memory-analytical", Value: cliargs.Path(&s.exports.analytical), Usage: "repeat the run in analytical mode, and write mgbench's JSON of that to `FILE`"},
		{Name: "export-results-on-disk-txn", Value: cliargs.Path(&s.exports.onDisk), Usage: "write mgbench's JSON of the on-disk workloads to `FILE`"},
		{Name: "metrics-addr", Value: cliargs.Text(&to.MetricsAddress), Usage: "serve live Prometheus metrics at `[HOST:]PORT`"},
		{Name: "metrics-file", Value: cliargs.Path(&to.MetricsFile), Usage: "write the results as Prometheus metrics to `FILE`"},
		{Name: "pushgateway", Value: cliargs.Text(&to.Pushgateway), Usage: "push the results to the Pushgateway at `URL`"},
	})
}

func (s *settings) profiles() []cliargs.Setting {
	return cliargs.Group("Profiles", []cliargs.Setting{
		{Name: "profile", Value: cliargs.Bool(&s.options.Profile), Usage: "record the server's stacks in one more repetition of each measurement, which is no sample"},
		{Name: "on-window", Value: cliargs.Text(&s.options.OnWindow), Usage: "run the shell `COMMAND` during that repetition, with the server's process id in $BENCHGRAPH_PID, and interrupt it at the end"},
	})
}

// named returns the settings that have one of the names or, with wanted false, the others.
func named(settings []cliargs.Setting, wanted bool, names ...string) []cliargs.Setting {
	return slices.DeleteFunc(settings, func(s cliargs.Setting) bool { return slices.Contains(names, s.Name) != wanted })
}
