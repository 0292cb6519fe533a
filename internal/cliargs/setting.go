package cliargs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Setting is a flag together with the field that it fills. It is declared once, for the command line, plan files and help.
type Setting struct {
	Name, Category, Usage string
	Aliases               []string
	// Default is read as if it had been typed.
	Default string
	Hidden  bool
	Value
}

// A Value says how a setting's text is read.
type Value struct {
	Kind Kind
	// Sweeps says that the setting can take several values, each of which is run.
	Sweeps bool
	// IsPath, if set, says whether a text is a path even where no such file exists. If not, it may be a name.
	IsPath func(text string) bool
	Set    func(text string) error
}

// A Kind says how often a setting occurs, and with what.
type Kind int

// The kinds.
const (
	Single   Kind = iota // one value
	Switch               // true or false
	Repeated             // any number of values
	Mapping              // any number of KEY=VALUE
)

// Group gives settings the heading under which help lists them.
func Group(category string, settings []Setting) []Setting {
	for i := range settings {
		settings[i].Category = category
	}
	return settings
}

// Flags declares settings to urfave/cli. All values are text there, so that a list such as 1,8,32 parses.
func Flags(settings []Setting) []cli.Flag {
	flags := make([]cli.Flag, len(settings))
	for i, s := range settings {
		switch s.Kind {
		case Switch:
			flags[i] = &cli.BoolFlag{Name: s.Name, Aliases: s.Aliases, Category: s.Category, Usage: s.Usage, Hidden: s.Hidden}
		case Single:
			flags[i] = &cli.StringFlag{Name: s.Name, Aliases: s.Aliases, Category: s.Category, Usage: s.Usage, Hidden: s.Hidden, TakesFile: s.IsPath != nil, DefaultText: s.Default}
		default:
			flags[i] = &cli.StringSliceFlag{Name: s.Name, Aliases: s.Aliases, Category: s.Category, Usage: s.Usage, Hidden: s.Hidden, TakesFile: s.IsPath != nil, KeepSpace: true}
		}
	}
	return flags
}

// Given returns what a command line that declared Flags has for each setting.
func Given(c *cli.Context) func(Setting) []string {
	return func(s Setting) []string {
		switch {
		case !c.IsSet(s.Name):
			return nil
		case s.Kind == Single || s.Kind == Switch:
			return []string{c.String(s.Name)}
		}
		return c.StringSlice(s.Name)
	}
}

// Apply fills the settings' fields with the texts that were given, or else with their defaults.
func Apply(settings []Setting, given func(Setting) []string) error {
	for _, s := range settings {
		texts := given(s)
		if texts == nil && s.Default != "" {
			texts = []string{s.Default}
		}
		for _, text := range texts {
			if err := s.Set(text); err != nil {
				return fault.Input("%s: %w", s.spelling(), err)
			}
		}
	}
	return nil
}

// spelling names the flag in an error, with the shorter name that the user has more likely typed.
func (s Setting) spelling() string {
	for _, alias := range s.Aliases {
		if len(alias) > 1 && 2*len(alias) < len(s.Name) {
			return "--" + s.Name + " (--" + alias + ")"
		}
	}
	return "--" + s.Name
}

// Parsed is one value that parse reads.
func Parsed[T any](field *T, parse func(string) (T, error)) Value {
	return Value{Set: func(text string) (err error) {
		*field, err = parse(text)
		return err
	}}
}

// Each is any number of values that parse reads.
func Each[T any](field *[]T, parse func(string) (T, error)) Value {
	return Value{Kind: Repeated, Set: func(text string) error {
		value, err := parse(text)
		*field = append(*field, value)
		return err
	}}
}

func verbatim(text string) (string, error) { return text, nil }

// Text is one value as it stands.
func Text(field *string) Value { return Parsed(field, verbatim) }

// Path is the path of a file or folder.
func Path(field *string) Value { return Text(field).AsPath() }

// Paths is any number of paths.
func Paths(field *[]string) Value { return Each(field, verbatim).AsPath() }

// AsPath marks the texts of a value as paths.
func (v Value) AsPath() Value {
	return v.AsPathIf(func(string) bool { return true })
}

// AsPathIf marks the texts of a value as paths if they have the form of one, or name a file.
func (v Value) AsPathIf(hasForm func(string) bool) Value {
	v.IsPath = hasForm
	return v
}

// Swept lets a value be swept.
func (v Value) Swept() Value {
	v.Sweeps = true
	return v
}

// Pairs is any number of KEY=VALUE.
func Pairs(field *map[string]string) Value {
	*field = map[string]string{}
	return Value{Kind: Mapping, Set: func(text string) error {
		key, value, _ := strings.Cut(text, "=")
		(*field)[key] = value
		return nil
	}}
}

// Bool is a switch.
func Bool(field *bool) Value {
	v := Parsed(field, wanting("true or false", strconv.ParseBool))
	v.Kind = Switch
	return v
}

// Duration is a time with its unit, of at least some length.
func Duration(field *time.Duration, least time.Duration) Value {
	return Parsed(field, atLeast(least, wanting("a time with its unit, such as 90s", time.ParseDuration)))
}

// Int is a whole number of at least some size.
func Int[T int | int64](field *T, least T) Value {
	return Parsed(field, atLeast(least, wanting("a whole number in range", func(text string) (T, error) {
		n, err := strconv.ParseInt(text, 0, 64)
		return T(n), err
	}))).Swept()
}

// Uint is any whole number from zero on.
func Uint(field *uint64) Value {
	return Parsed(field, wanting("a whole number in range", func(text string) (uint64, error) { return strconv.ParseUint(text, 0, 64) })).Swept()
}

// Float is any number.
func Float(field *float64) Value {
	return Parsed(field, wanting("a number", func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })).Swept()
}

// wanting replaces a parser's error with one that says what was wanted.
func wanting[T any](wanted string, parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err != nil {
			err = fmt.Errorf("%q is not %s", text, wanted)
		}
		return value, err
	}
}

func atLeast[T ~int | ~int64](least T, parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		switch {
		case err != nil || value >= least:
			return value, err
		case least == 1:
			return value, errors.New("must be above 0")
		}
		return value, fmt.Errorf("must be at least %v", least)
	}
}
