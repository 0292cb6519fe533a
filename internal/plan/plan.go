// Package plan turns plan files and a command line into combinations of settings.
//
// A setting is a flag of `benchgraph run`, so their declarations are the only schema. Its
// value comes from the benchmark entry, else the target entry, else the command
// line, else the file's defaults, else the flag's own default. A setting with
// several values is a sweep, and every combination of the sweeps runs.
package plan

import (
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/secret"
)

// A Plan lists targets and benchmarks. Every benchmark runs on every target, unless it names some.
type Plan struct {
	Defaults    Settings
	CommandLine Settings
	Targets     []Target
	Benchmarks  []Benchmark
	// Secrets has those of every combination that has been made.
	Secrets secret.Set
	// unexpanded has, for each text that variables made, what the file said.
	unexpanded map[string]string
}

// A Target is a server under test.
type Target struct {
	Name     string
	Settings Settings
}

// A Benchmark is a choice of queries with the way to run them.
type Benchmark struct {
	Selectors []string
	Targets   []string
	Settings  Settings
	Origin    Origin
}

// Settings are keyed by flag name. An item of a key=value flag is keyed flag.key.
type Settings map[string]Value

// A Value is the occurrences of a flag that repeats, or else the points of a sweep.
type Value struct {
	Texts  []string
	Origin Origin
}

// One returns a value of one text that comes from no file.
func One(text string) Value { return Value{Texts: []string{text}} }

// An Origin is a file and line. It is empty for the command line.
type Origin string

// Errorf returns an input error that starts with the origin.
func (o Origin) Errorf(format string, args ...any) error {
	if o == "" {
		return fault.Input(format, args...)
	}
	return fault.Input("%s: %w", o, fmt.Errorf(format, args...))
}

// splitName returns the flag of a setting, and its key if it has one.
func splitName(name string) (flag, key string) {
	flag, key, _ = strings.Cut(name, ".")
	return flag, key
}
