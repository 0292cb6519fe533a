package main

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A config is what the command line asks for.
type config struct {
	endpoint database.Endpoint
	options  load.Options
	// spec is a job's pool. Without one, pools come from input.
	spec                       *querygen.Spec
	input, job, output, hdrLog string
	json, validation, progress bool
	// These are mgbench's way to give an endpoint.
	address, password string
	port              int
	useSSL            bool
}

func flags() []cli.Flag { return cliargs.Flags(new(config).settings()) }

func (cfg *config) settings() []cliargs.Setting {
	o := &cfg.options
	connection := cliargs.Group(loadflags.ConnectionCategory, []cliargs.Setting{
		{Name: "address", Default: "127.0.0.1", Value: cliargs.Text(&cfg.address), Usage: "the server's `HOST`, in place of --uri"},
		{Name: "port", Default: "7687", Value: cliargs.Int(&cfg.port, 0), Usage: "the server's `PORT`, in place of --uri"},
		{Name: "use-ssl", Value: cliargs.Bool(&cfg.useSSL), Usage: "use TLS with --address; as in mgbench, the certificate is checked only against --ca-file"},
		{Name: "password", Value: cliargs.Text(&cfg.password), Usage: "the `PASSWORD`, for mgbench's scripts; other users of this machine can see it"},
		{Name: "databases", Value: cliargs.Parsed(&o.Databases, parseNames), Usage: "spread the workers over the comma-separated `NAMES`"},
	})
	work := cliargs.Group(loadflags.LoadCategory, []cliargs.Setting{
		{Name: "num-workers", Aliases: []string{"workers"}, Default: "1", Value: cliargs.Int(&o.Workers, 1), Usage: "use `N` connections, each with one query at a time"},
		{Name: "time-dependent-execution", Aliases: []string{"duration"}, Value: cliargs.Parsed(&o.Duration, loadflags.ParseDuration), Usage: "repeat the last batch for `TIME`, such as 30 or 2m"},
		{Name: "seed", Default: "0", Value: cliargs.Uint(&o.Seed), Usage: "the `NUMBER` from which Poisson arrivals and back-off times follow"},
		{Name: "portable", Value: cliargs.Bool(&o.Portable), Usage: "use a goroutine for each connection in place of Linux's event loop"},
	})
	input := cliargs.Group("Input", []cliargs.Setting{
		{Name: "input", Value: cliargs.Path(&cfg.input), Usage: "read queries from `FILE`, one on each line (default: standard input)"},
		{Name: "queries-json", Value: cliargs.Bool(&cfg.json), Usage: `each line is ["statement", {"name": value}], or a list of those for a transaction`},
		{Name: "job", Value: cliargs.Path(&cfg.job), Usage: "take the server, a generated pool and the options from the JSON in `FILE`"},
		{Name: wire.Flag, Value: cliargs.Bool(new(bool)), Usage: "take jobs from benchgraph over standard input and output, as its pods do"},
	})
	output := cliargs.Group("Output", []cliargs.Setting{
		{Name: "output", Value: cliargs.Path(&cfg.output), Usage: "write the summaries to `FILE` (default: standard output)"},
		{Name: "validation", Value: cliargs.Bool(&cfg.validation), Usage: "run the last batch's one query and print its rows"},
		{Name: "hdr-log", Value: cliargs.Path(&cfg.hdrLog), Usage: "write an HdrHistogram interval log to `FILE`"},
		{Name: "interval", Default: "1s", Value: cliargs.Parsed(&o.Tick, loadflags.ParseDuration), Usage: "the `TIME` that each point of the time series covers"},
		{Name: "progress", Value: cliargs.Bool(&cfg.progress), Usage: "print each interval to standard error"},
	})
	return slices.Concat(loadflags.ConnectionSettings(&cfg.endpoint), connection, loadflags.LoadSettings(o), work, shardSettings(o), input, output)
}

// shardSettings are those that a launcher sets for each of its clients. They hold for a job too.
func shardSettings(o *load.Options) []cliargs.Setting {
	return cliargs.Group(loadflags.LoadCategory, []cliargs.Setting{
		{Name: "shard", Value: cliargs.Parsed(&o.Shard, parseShard), Usage: "as `I/N`, run every Nth query from the Ith, at an Nth of --rate"},
		{Name: "start-at", Value: cliargs.Parsed(&o.StartAt, parseTime), Usage: "connect, then start at `TIME`: RFC 3339, or seconds since 1970"},
		{Name: "cpus", Value: cliargs.Parsed(&o.CPUs, loadflags.ParseCPUs), Usage: "on Linux, run one event loop for each processor of `LIST`, such as 0-3,6, and pin them there"},
	})
}

func configure(c *cli.Context) (cfg config, err error) {
	if c.Args().Present() {
		return cfg, fault.Input("unexpected argument %q: name a file with --input, and write a switch's value as --name=value", c.Args().First())
	}
	if err := cliargs.Apply(cfg.settings(), cliargs.Given(c)); err != nil {
		return cfg, err
	}
	cfg.endpoint.Password = cmp.Or(cfg.password, cfg.endpoint.Password)
	if c.IsSet("job") {
		err = cfg.takeJob(c)
	} else {
		err = cfg.completeEndpoint(c)
	}
	if err != nil {
		return cfg, err
	}
	if cfg.hdrLog == "-" {
		return cfg, fault.Input("--hdr-log needs a file: standard output holds the summaries")
	}
	cfg.options.IntervalHistograms = cfg.options.IntervalHistograms || cfg.hdrLog != ""
	return cfg, cmp.Or(load.CheckEndpoint(cfg.endpoint, cfg.options), cfg.options.Validate(), checkOutputs(c))
}

func (cfg *config) completeEndpoint(c *cli.Context) error {
	switch e := &cfg.endpoint; {
	case e.URI != "" && (c.IsSet("address") || c.IsSet("port") || cfg.useSSL):
		return fault.Input("give either --uri, or --address, --port and --use-ssl")
	case e.Database != "" && len(cfg.options.Databases) > 0:
		return fault.Input("give either --database or --databases")
	case e.URI == "":
		scheme := "bolt"
		if e.CA != "" {
			scheme = "bolt+s"
		} else if cfg.useSSL {
			scheme = "bolt+ssc"
		}
		e.URI = scheme + "://" + net.JoinHostPort(cfg.address, strconv.Itoa(cfg.port))
	}
	return nil
}

func (cfg *config) takeJob(c *cli.Context) error {
	allowed := []string{"job", "shard", "start-at", "cpus", "password", "password-file", "output", "hdr-log", "progress"}
	for _, flag := range c.App.Flags {
		if name := flag.Names()[0]; c.IsSet(name) && !slices.Contains(allowed, name) {
			return fault.Input("--%s cannot be used with --job, whose file says that", name)
		}
	}
	job, err := load.ReadJob(cfg.job)
	if err != nil {
		return err
	}
	job.Endpoint.Password = cfg.endpoint.Password
	cfg.endpoint, cfg.options, cfg.spec = job.Endpoint, job.Options, &job.Pool
	return cliargs.Apply(shardSettings(&cfg.options), cliargs.Given(c))
}

func parseNames(text string) ([]string, error) {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }), nil
}

// parseShard reads "I/N", with I from 1 to N.
func parseShard(text string) (results.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 1 || i > n {
		return results.Shard{}, fmt.Errorf("%q is not I/N with I from 1 to N", text)
	}
	return results.Shard{Index: i, Count: n}, nil
}

func parseTime(text string) (time.Time, error) {
	if sinceEpoch, err := time.ParseDuration(text + "s"); err == nil && strings.Trim(text, "0123456789.") == "" {
		return time.Unix(0, 0).Add(sinceEpoch), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		err = fmt.Errorf("%q is neither a time such as 2030-01-02T15:04:05Z nor seconds since 1970", text)
	}
	return at, err
}

// checkOutputs keeps an output from replacing an input, the other output or a file of another kind.
func checkOutputs(c *cli.Context) error {
	return atomicfile.CheckOutputs([]atomicfile.Output{
		{Path: c.String("output"), Kind: atomicfile.Kind{Name: "a summary of boltclient", Pattern: `^\{"count":\d+,"duration":`}},
		{Path: c.String("hdr-log"), Kind: atomicfile.Kind{Name: "an HdrHistogram log", Pattern: `^#\[Histogram log format`}},
	}, []string{c.String("input"), c.String("job"), c.String("password-file"), c.String("ca-file")})
}
