// Package loadflags holds the flags that benchgraph and boltclient share: where
// the server is, how to log in, and how to send the load.
package loadflags

import (
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/database"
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

// ConnectionSettings fill an endpoint. Its URI stays empty when --uri is not given.
func ConnectionSettings(e *database.Endpoint) []cliargs.Setting {
	e.Password = os.Getenv(PasswordVariable)
	return cliargs.Group(ConnectionCategory, []cliargs.Setting{
		{Name: "uri", Value: cliargs.Text(&e.URI), Usage: "the server's `URI`: bolt:// or neo4j://, with +s for TLS or +ssc for TLS without verification; redis:// or rediss:// for FalkorDB; postgres://, also with +s or +ssc, for PostgreSQL"},
		{Name: "database", Value: cliargs.Text(&e.Database), Usage: "the database's `NAME` (default: the server's)"},
		{Name: "user", Aliases: []string{"username"}, Value: cliargs.Text(&e.User), Usage: "log in as `NAME`, with the password from $" + PasswordVariable + " or --password-file"},
		{Name: "password-file", Value: cliargs.Parsed(&e.Password, readPassword).AsPath(), Usage: "read the password from `FILE`"},
		{Name: "ca-file", Value: cliargs.Parsed(&e.CA, readCertificates).AsPath(), Usage: "trust the PEM certificates in `FILE` in place of the system's"},
	})
}

// LoadSettings fill a load's options. The caller adds the workers, the duration and the seed.
func LoadSettings(o *load.Options) []cliargs.Setting {
	return cliargs.Group(LoadCategory, []cliargs.Setting{
		{Name: "rate", Value: cliargs.Parsed(&o.Rate, ParseRate).Swept(), Usage: "start queries on a schedule of `QPS` a second, or on a ramp such as 100..5000 (default: as fast as the workers can)"},
		{Name: "arrivals", Default: "even", Value: cliargs.Parsed(&o.Rate.Poisson, isSecond("even", "poisson")), Usage: "the `SPACING` of a schedule: even or poisson"},
		{Name: "max-retries", Default: "50", Value: cliargs.Int(&o.MaxAttempts, 0), Usage: "send a query at most `N` times in all, when a retry can fix its failure"},
		{Name: "query-timeout", Default: "10m", Value: cliargs.Parsed(&o.QueryTimeout, ParseDuration).Swept(), Usage: "give up on a query after `TIME`, on the server too; 0 for no limit"},
		{Name: "max-error-rate", Default: "0", Value: cliargs.Parsed(&o.MaxErrorRate, parseShare), Usage: "tolerate this `SHARE` of failed queries, such as 0.5% or 0.005"},
		{Name: "client", Default: "raw", Value: cliargs.Parsed(&o.Driver, isSecond("raw", "driver")).Swept(), Usage: "the `CLIENT` that sends the queries: raw, or driver for the official driver"},
		{Name: "busy-poll", Value: cliargs.Bool(&o.BusyPoll), Usage: "spin instead of sleeping while replies are awaited: the lowest latency, for a whole core"},
	})
}

// readPassword takes an empty path, as from an empty variable, for none.
func readPassword(path string) (string, error) {
	if path == "" {
		return os.Getenv(PasswordVariable), nil
	}
	content, err := textfile.ReadAll(path, maxCredentialBytes)
	return strings.TrimRight(string(content), "\r\n"), err
}

func readCertificates(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := textfile.ReadAll(path, maxCredentialBytes)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(content) {
		err = fmt.Errorf("%s: %w", path, database.ErrNoCertificate)
	}
	return string(content), err
}

// OneOf returns a parser of some choices, in any letter case.
func OneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("unknown value %q: %s", text, suggest.Hint(T(text), choices))
	}
}

func isSecond(choices ...string) func(string) (bool, error) {
	return func(text string) (bool, error) {
		choice, err := OneOf(choices...)(text)
		return choice == choices[1], err
	}
}

// parseShare reads a fraction or a percentage.
func parseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	if err == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, fmt.Errorf("%q is not a share from 0 to 1, or a percentage such as 0.5%%", text)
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
