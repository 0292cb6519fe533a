// Package loadflags holds the flags that benchgraph and boltclient share: where
// the server is, how to log in, and how to send the load.
package loadflags

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/results"
)

// PasswordVariable names the environment variable that holds the password.
const PasswordVariable = "BENCHGRAPH_PASSWORD"

// maxCredentialBytes bounds the file of a password or of certificates.
const maxCredentialBytes = 4 << 20

// The headings under which help lists the flags.
const (
	ConnectionCategory = "Connection"
	LoadCategory       = "Load"
)

// ConnectionFlags returns the flags that Endpoint reads.
func ConnectionFlags() []cli.Flag {
	const category = ConnectionCategory
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "uri", Usage: "the server's `URI`: bolt:// or neo4j://, with +s for TLS or +ssc for TLS without verification"},
		&cli.StringFlag{Category: category, Name: "database", Usage: "the database's `NAME` (default: the server's)"},
		&cli.StringFlag{Category: category, Name: "user", Aliases: []string{"username"}, Usage: "log in as `NAME`, with the password from $" + PasswordVariable + " or --password-file"},
		&cli.StringFlag{Category: category, Name: "password-file", TakesFile: true, Usage: "read the password from `FILE`"},
		&cli.StringFlag{Category: category, Name: "ca-file", TakesFile: true, Usage: "trust the PEM certificates in `FILE` in place of the system's"},
	}
}

// LoadFlags returns the flags that Options and MaxErrorRate read.
func LoadFlags() []cli.Flag {
	const category = LoadCategory
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "rate", Usage: "start queries on a schedule of `QPS` a second, or on a ramp such as 100..5000 (default: as fast as the workers can)"},
		&cli.StringFlag{Category: category, Name: "arrivals", Value: "even", Usage: "the `SPACING` of a schedule: even or poisson"},
		&cli.IntFlag{Category: category, Name: "max-retries", Value: 50, Usage: "send a query at most `N` times in all, when a retry can fix its failure"},
		&cli.StringFlag{Category: category, Name: "query-timeout", Value: "10m", Usage: "give up on a query after `TIME`, on the server too; 0 for no limit"},
		&cli.StringFlag{Category: category, Name: "max-error-rate", Value: "0", Usage: "tolerate this `SHARE` of failed queries, such as 0.5% or 0.005"},
		&cli.StringFlag{Category: category, Name: "client", Value: "raw", Usage: "the `CLIENT` that sends the queries: raw, or driver for the official driver"},
		&cli.BoolFlag{Category: category, Name: "busy-poll", Usage: "spin instead of sleeping while replies are awaited: the lowest latency, for a whole core"},
	}
}

// Endpoint returns what ConnectionFlags say. Its URI is empty when --uri is not given.
func Endpoint(c *cli.Context) (database.Endpoint, error) {
	e := database.Endpoint{URI: c.String("uri"), Database: c.String("database"), User: c.String("user"), Password: os.Getenv(PasswordVariable)}
	if path := c.String("password-file"); path != "" {
		content, err := textfile.ReadAll(path, maxCredentialBytes)
		if err != nil {
			return e, fault.Input("--password-file: %w", err)
		}
		e.Password = strings.TrimRight(string(content), "\r\n")
	}
	if path := c.String("ca-file"); path != "" {
		content, err := textfile.ReadAll(path, maxCredentialBytes)
		if err != nil {
			return e, fault.Input("--ca-file: %w", err)
		}
		e.CA = string(content)
		if _, err := e.TLS(); err != nil || e.CA == "" {
			return e, fault.Input("--ca-file %s: %w", path, database.ErrNoCertificate)
		}
	}
	if e.URI == "" {
		return e, nil
	}
	return e, load.CheckEndpoint(e)
}

// Options returns what LoadFlags say. The caller adds the workers, the duration and the seed.
func Options(c *cli.Context) (o load.Options, err error) {
	o = load.Options{MaxAttempts: c.Int("max-retries"), BusyPoll: c.Bool("busy-poll")}
	if o.MaxAttempts < 0 {
		return o, fault.Input("--max-retries cannot be negative")
	}
	if o.Rate, err = ParseRate(c.String("rate")); err != nil {
		return o, fault.Input("--rate: %w", err)
	}
	if o.QueryTimeout, err = ParseDuration(c.String("query-timeout")); err != nil {
		return o, fault.Input("--query-timeout: %w", err)
	}
	if o.Rate.Poisson, err = second(c, "arrivals", "even", "poisson"); err != nil {
		return o, err
	}
	if o.MaxErrorRate, err = MaxErrorRate(c); err != nil {
		return o, err
	}
	o.Driver, err = second(c, "client", "raw", "driver")
	return o, err
}

// second reports whether a flag with two choices has the second.
func second(c *cli.Context, flag string, choices ...string) (bool, error) {
	value := strings.ToLower(c.String(flag))
	if !slices.Contains(choices, value) {
		return false, fault.Input("--%s %s: %s", flag, c.String(flag), suggest.Hint(value, choices))
	}
	return value == choices[1], nil
}

// MaxErrorRate returns the tolerated share of failed queries, from 0 to 1.
func MaxErrorRate(c *cli.Context) (float64, error) {
	text := c.String("max-error-rate")
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	if err == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, fault.Input("--max-error-rate %s: want a share from 0 to 1, or a percentage such as 0.5%%", text)
}

// ParseRate reads "QPS" or the ramp "FROM..TO". An empty text is no rate.
func ParseRate(text string) (results.Rate, error) {
	if text == "" {
		return results.Rate{}, nil
	}
	from, to, ramp := strings.Cut(text, "..")
	var rate results.Rate
	var fromErr, toErr error
	rate.QPS, fromErr = strconv.ParseFloat(from, 64)
	if ramp {
		rate.RampTo, toErr = strconv.ParseFloat(to, 64)
	}
	if fromErr != nil || toErr != nil || rate.QPS == 0 || ramp && rate.RampTo == 0 {
		return rate, fmt.Errorf("%q is not a number of queries a second above 0, or a ramp such as 100..5000", text)
	}
	return rate, load.ValidateRate(rate)
}

// ParseDuration reads a time such as 250ms or 2m. A bare number is seconds, as in mgbench.
func ParseDuration(text string) (time.Duration, error) {
	withUnit := text
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		withUnit += "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a time such as 30, 250ms or 2m", text)
	}
	return d, nil
}

// ParseShard reads "I/N", with I from 1 to N.
func ParseShard(text string) (results.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 1 || i > n {
		return results.Shard{}, fmt.Errorf("%q is not I/N with I from 1 to N", text)
	}
	return results.Shard{Index: i, Count: n}, nil
}
