package main

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/querygen"
)

// A config is what the command line asks for.
type config struct {
	endpoint database.Endpoint
	options  load.Options
	// spec is a job's pool. Without one, pools come from input.
	spec                       *querygen.Spec
	input, output, hdrLog      string
	json, validation, progress bool
}

func flags() []cli.Flag {
	const connection, work, input, output = loadflags.ConnectionCategory, loadflags.LoadCategory, "Input", "Output"
	return slices.Concat(loadflags.ConnectionFlags(), loadflags.LoadFlags(), []cli.Flag{
		&cli.StringFlag{Category: connection, Name: "address", Value: "127.0.0.1", Usage: "the server's `HOST`, in place of --uri"},
		&cli.UintFlag{Category: connection, Name: "port", Value: 7687, Usage: "the server's `PORT`, in place of --uri"},
		&cli.BoolFlag{Category: connection, Name: "use-ssl", Usage: "use TLS with --address; as in mgbench, the certificate is checked only against --ca-file"},
		&cli.StringFlag{Category: connection, Name: "password", Usage: "the `PASSWORD`, for mgbench's scripts; other users of this machine can see it"},
		&cli.StringFlag{Category: connection, Name: "databases", Usage: "spread the workers over the comma-separated `NAMES`"},

		&cli.IntFlag{Category: work, Name: "num-workers", Aliases: []string{"workers"}, Value: 1, Usage: "use `N` connections, each with one query at a time"},
		&cli.StringFlag{Category: work, Name: "time-dependent-execution", Aliases: []string{"duration"}, Value: "0", Usage: "repeat the last batch for `TIME`, such as 30 or 2m"},
		&cli.Uint64Flag{Category: work, Name: "seed", Usage: "the `NUMBER` from which Poisson arrivals and back-off times follow"},
		&cli.StringFlag{Category: work, Name: "shard", Usage: "as `I/N`, run every Nth query from the Ith, at an Nth of --rate"},
		&cli.StringFlag{Category: work, Name: "start-at", Usage: "connect, then start at `TIME`: RFC 3339, or seconds since 1970"},
		&cli.StringFlag{Category: work, Name: "cpus", Usage: "on Linux, run one event loop for each processor of `LIST`, such as 0-3,6, and pin them there"},
		&cli.BoolFlag{Category: work, Name: "portable", Usage: "use a goroutine for each connection in place of Linux's event loop"},

		&cli.StringFlag{Category: input, Name: "input", TakesFile: true, Usage: "read queries from `FILE`, one on each line (default: standard input)"},
		&cli.BoolFlag{Category: input, Name: "queries-json", Usage: `each line is ["statement", {"name": value}], or a list of those for a transaction`},
		&cli.StringFlag{Category: input, Name: "job", TakesFile: true, Usage: "take the server, a generated pool and the options from the JSON in `FILE`"},
		remoteFlag(input),

		&cli.StringFlag{Category: output, Name: "output", TakesFile: true, Usage: "write the summaries to `FILE` (default: standard output)"},
		&cli.BoolFlag{Category: output, Name: "validation", Usage: "run the last batch's one query and print its rows"},
		&cli.StringFlag{Category: output, Name: "hdr-log", TakesFile: true, Usage: "write an HdrHistogram interval log to `FILE`"},
		&cli.StringFlag{Category: output, Name: "interval", Value: "1s", Usage: "the `TIME` that each point of the time series covers"},
		&cli.BoolFlag{Category: output, Name: "progress", Usage: "print each interval to standard error"},
	})
}

func configure(c *cli.Context) (cfg config, err error) {
	if c.Args().Present() {
		return cfg, fault.Input("unexpected argument %q: name a file with --input, and write a switch's value as --name=value", c.Args().First())
	}
	cfg = config{
		input: c.String("input"), output: c.String("output"), hdrLog: c.String("hdr-log"),
		json: c.Bool("queries-json"), validation: c.Bool("validation"), progress: c.Bool("progress"),
	}
	if cfg.endpoint, err = endpoint(c); err != nil {
		return cfg, err
	}
	if cfg.options, err = options(c); err != nil {
		return cfg, err
	}
	if c.IsSet("job") {
		if err := cfg.takeJob(c); err != nil {
			return cfg, err
		}
	}
	if err := cfg.takePart(c); err != nil {
		return cfg, err
	}
	if cfg.hdrLog == "-" {
		return cfg, fault.Input("--hdr-log needs a file: standard output holds the summaries")
	}
	cfg.options.IntervalHistograms = cfg.options.IntervalHistograms || cfg.hdrLog != ""
	return cfg, cmp.Or(load.CheckEndpoint(cfg.endpoint), cfg.options.Validate(), checkOutputs(c))
}

func endpoint(c *cli.Context) (database.Endpoint, error) {
	e, err := loadflags.Endpoint(c)
	e.Password = cmp.Or(c.String("password"), e.Password)
	switch {
	case err != nil:
	case e.URI != "" && (c.IsSet("address") || c.IsSet("port") || c.Bool("use-ssl")):
		err = fault.Input("give either --uri, or --address, --port and --use-ssl")
	case e.Database != "" && c.String("databases") != "":
		err = fault.Input("give either --database or --databases")
	case e.URI == "":
		scheme := "bolt"
		if e.CA != "" {
			scheme = "bolt+s"
		} else if c.Bool("use-ssl") {
			scheme = "bolt+ssc"
		}
		e.URI = scheme + "://" + net.JoinHostPort(c.String("address"), strconv.Itoa(int(c.Uint("port"))))
	}
	return e, err
}

func options(c *cli.Context) (load.Options, error) {
	o, err := loadflags.Options(c)
	if err != nil {
		return o, err
	}
	o.Workers, o.Seed, o.Portable = c.Int("num-workers"), c.Uint64("seed"), c.Bool("portable")
	o.Databases = strings.FieldsFunc(c.String("databases"), func(r rune) bool { return r == ',' || r == ' ' })
	if o.Duration, err = loadflags.ParseDuration(c.String("time-dependent-execution")); err != nil {
		return o, fault.Input("--time-dependent-execution: %w", err)
	}
	if o.Tick, err = loadflags.ParseDuration(c.String("interval")); err != nil {
		return o, fault.Input("--interval: %w", err)
	}
	return o, nil
}

func (cfg *config) takeJob(c *cli.Context) error {
	allowed := []string{"job", "shard", "start-at", "cpus", "password", "password-file", "output", "hdr-log", "progress"}
	for _, flag := range c.App.Flags {
		if name := flag.Names()[0]; c.IsSet(name) && !slices.Contains(allowed, name) {
			return fault.Input("--%s cannot be used with --job, whose file says that", name)
		}
	}
	job, err := load.ReadJob(c.String("job"))
	if err != nil {
		return err
	}
	job.Endpoint.Password = cfg.endpoint.Password
	cfg.endpoint, cfg.options, cfg.spec = job.Endpoint, job.Options, &job.Pool
	return nil
}

// takePart reads the flags that a launcher sets for each of its clients.
func (cfg *config) takePart(c *cli.Context) (err error) {
	if c.IsSet("shard") {
		if cfg.options.Shard, err = loadflags.ParseShard(c.String("shard")); err != nil {
			return fault.Input("--shard: %w", err)
		}
	}
	if c.IsSet("cpus") {
		if cfg.options.CPUs, err = loadflags.ParseCPUs(c.String("cpus")); err != nil {
			return fault.Input("--cpus: %w", err)
		}
	}
	if !c.IsSet("start-at") {
		return nil
	}
	text := c.String("start-at")
	if sinceEpoch, err := time.ParseDuration(text + "s"); err == nil && strings.Trim(text, "0123456789.") == "" {
		cfg.options.StartAt = time.Unix(0, 0).Add(sinceEpoch)
	} else if cfg.options.StartAt, err = time.Parse(time.RFC3339, text); err != nil {
		return fault.Input("--start-at: %q is neither a time such as 2030-01-02T15:04:05Z nor seconds since 1970", text)
	}
	return nil
}

// checkOutputs keeps an output from replacing an input, the other output or a file of another kind.
func checkOutputs(c *cli.Context) error {
	return atomicfile.CheckOutputs([]atomicfile.Output{
		{Path: c.String("output"), Kind: atomicfile.Kind{Name: "a summary of boltclient", Pattern: `^\{"count":\d+,"duration":`}},
		{Path: c.String("hdr-log"), Kind: atomicfile.Kind{Name: "an HdrHistogram log", Pattern: `^#\[Histogram log format`}},
	}, []string{c.String("input"), c.String("job"), c.String("password-file"), c.String("ca-file")})
}
