package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Schema says which flags are settings. Each is a string, string slice, bool, duration or number flag.
type Schema struct {
	// Run flags hold for the whole run, Target flags describe a server, and Benchmark flags a measurement.
	Run, Target, Benchmark []cli.Flag
	// Sweeps names the string flags that can be swept. Number flags always can.
	Sweeps []string
	// Pairs names the flags whose occurrences are key=value.
	Pairs []string
	// IsName, if set, says that the value of a flag that takes a path can also be a name.
	IsName func(flag, text string) bool
	// IsSecret, if set, says that a setting's value holds a secret.
	IsSecret func(name, text string) bool
}

func (s Schema) all() []cli.Flag { return slices.Concat(s.Run, s.Target, s.Benchmark) }

func find(flags []cli.Flag, name string) cli.Flag {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func nameOf(flag cli.Flag) string { return flag.Names()[0] }

func isNumber(flag cli.Flag) bool {
	switch flag.(type) {
	case *cli.IntFlag, *cli.Int64Flag, *cli.Uint64Flag, *cli.Float64Flag:
		return true
	}
	return false
}

func (s Schema) isSweep(flag cli.Flag) bool {
	return find(s.Run, nameOf(flag)) == nil && (isNumber(flag) || slices.Contains(s.Sweeps, nameOf(flag)))
}

func (s Schema) isPairs(flag cli.Flag) bool { return slices.Contains(s.Pairs, nameOf(flag)) }

func (s Schema) repeats(flag cli.Flag) bool {
	_, slice := flag.(*cli.StringSliceFlag)
	return slice && !s.isPairs(flag)
}

func isPath(flag cli.Flag) bool {
	switch f := flag.(type) {
	case *cli.StringFlag:
		return f.TakesFile
	case *cli.StringSliceFlag:
		return f.TakesFile
	}
	return false
}

// anchor makes a path absolute, and leaves URLs, names and other values as they are. Were
// it only joined to dir, ./memgraph could become the bare name of a program on PATH.
func (s Schema) anchor(flag cli.Flag, text, dir string) string {
	if !isPath(flag) || text == "" || text == "-" || strings.Contains(text, "://") || filepath.IsAbs(text) {
		return text
	}
	path, err := filepath.Abs(filepath.Join(dir, text))
	if _, missing := os.Stat(path); err != nil || missing != nil && s.IsName != nil && s.IsName(nameOf(flag), text) {
		return text
	}
	return path
}

// Flags returns the settings as a command declares them: numbers are text, so that 1,8,32 parses.
func (s Schema) Flags() []cli.Flag {
	flags := s.all()
	for i, flag := range flags {
		if isNumber(flag) {
			doc := flag.(cli.DocGenerationFlag)
			text := &cli.StringFlag{
				Name: nameOf(flag), Aliases: flag.Names()[1:], Usage: doc.GetUsage(),
				Category: flag.(cli.CategorizableFlag).GetCategory(),
			}
			if value := defaultText(flag); value != "" {
				text.DefaultText = value
			}
			flags[i] = text
		}
	}
	return flags
}

// defaultText is a flag's default, or empty if it has none.
func defaultText(flag cli.Flag) string {
	value := flag.(cli.DocGenerationFlag).GetValue()
	if isNumber(flag) && strings.Trim(value, "0.") == "" {
		return ""
	}
	return value
}

// CommandLine returns the settings that were given to a command that declared Flags.
func (s Schema) CommandLine(c *cli.Context) (Settings, error) {
	settings := Settings{}
	for _, flag := range s.all() {
		name := nameOf(flag)
		switch {
		case !c.IsSet(name):
		case s.isPairs(flag):
			for _, item := range c.StringSlice(name) {
				key, text, ok := strings.Cut(item, "=")
				if !ok || key == "" {
					return nil, fault.Input("--%s %s: want KEY=VALUE", name, item)
				}
				settings[name+"."+key] = s.commandLineValue(flag, text)
			}
		case s.repeats(flag):
			settings[name] = Value{Texts: c.StringSlice(name)}
		default:
			settings[name] = s.commandLineValue(flag, c.String(name))
		}
	}
	return settings, nil
}

func (s Schema) commandLineValue(flag cli.Flag, text string) Value {
	if !s.isSweep(flag) {
		return Value{Texts: []string{text}}
	}
	points := strings.Split(text, ",")
	for i := range points {
		points[i] = strings.TrimSpace(points[i])
	}
	return Value{Texts: points}
}
