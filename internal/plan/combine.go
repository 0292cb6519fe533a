package plan

import (
	"flag"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// MaxCombinations bounds a plan, so that a slip in a range cannot start a run of years.
const MaxCombinations = 1000

// A Combination is one benchmark on one target, with one value for each setting.
type Combination struct {
	// Target is empty unless the plan names its targets.
	Target    string
	Selectors []string
	Flags     *cli.Context
	// Swept holds the values of the settings that have several.
	Swept map[string]string
	// Variation holds the values by which this combination's server differs from its target entry.
	Variation map[string]string
	Origin    Origin

	settings Settings
}

// Blame gives an error about a flag the file and line that set it.
func (c Combination) Blame(err error) error {
	for _, name := range slices.Sorted(maps.Keys(c.settings)) {
		flagName, _ := splitName(name)
		if rest, ok := strings.CutPrefix(err.Error(), "--"+flagName); ok && strings.IndexAny(rest, " :") == 0 {
			return c.settings[name].Origin.Errorf("%w", err)
		}
	}
	return c.Origin.Errorf("%w", err)
}

// Run returns the flags that hold for the whole run.
func (p *Plan) Run(schema Schema) (*cli.Context, error) {
	settings := merge(p.Defaults, p.CommandLine)
	maps.DeleteFunc(settings, func(name string, _ Value) bool { return find(schema.Run, name) == nil })
	return parse(schema, settings)
}

// Combinations returns all that the plan asks for.
func (p *Plan) Combinations(schema Schema) ([]Combination, error) {
	targets := p.Targets
	if len(targets) == 0 {
		targets = []Target{{}}
	}
	var all []Combination
	for _, b := range p.Benchmarks {
		for _, t := range targets {
			if len(b.Targets) > 0 && !slices.Contains(b.Targets, t.Name) {
				continue
			}
			settings := merge(p.Defaults, p.CommandLine, t.Settings, b.Settings)
			swept, points, err := sweep(schema, settings, MaxCombinations-len(all), b.Origin)
			if err != nil {
				return nil, err
			}
			for _, point := range points {
				c := Combination{Target: t.Name, Selectors: b.Selectors, Origin: b.Origin, settings: point}
				if c.Flags, err = parse(schema, point); err != nil {
					return nil, err
				}
				c.noteDifferences(schema, swept, b.Settings)
				all = append(all, c)
			}
		}
	}
	return all, nil
}

func (c *Combination) noteDifferences(schema Schema, swept []string, own Settings) {
	c.Swept, c.Variation = map[string]string{}, map[string]string{}
	for name, value := range c.settings {
		flagName, _ := splitName(name)
		_, isOwn := own[name]
		isSwept := slices.Contains(swept, name)
		if isSwept {
			c.Swept[name] = value.Texts[0]
		}
		if (isSwept || isOwn) && find(schema.Target, flagName) != nil {
			c.Variation[name] = strings.Join(value.Texts, " ")
		}
	}
}

// merge lets each layer override those before it.
func merge(layers ...Settings) Settings {
	merged := Settings{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// sweep returns the names of the settings with several values, and every way to choose one of each.
func sweep(schema Schema, settings Settings, room int, origin Origin) (swept []string, points []Settings, err error) {
	tooMany := origin.Errorf("the sweeps give more than %d combinations, which is the limit", MaxCombinations)
	if room < 1 {
		return nil, nil, tooMany
	}
	points = []Settings{settings}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := settings[name]
		flagName, _ := splitName(name)
		if len(value.Texts) < 2 || schema.repeats(find(schema.all(), flagName)) {
			continue
		}
		if len(points)*len(value.Texts) > room {
			return nil, nil, tooMany
		}
		for i, text := range value.Texts {
			if slices.Contains(value.Texts[:i], text) {
				return nil, nil, value.Origin.Errorf("%s lists %s twice", name, text)
			}
		}
		var next []Settings
		for _, point := range points {
			for _, text := range value.Texts {
				next = append(next, merge(point, Settings{name: {Texts: []string{text}, Origin: value.Origin}}))
			}
		}
		swept, points = append(swept, name), next
	}
	return swept, points, nil
}

// parse reads settings as if they had been typed as flags.
func parse(schema Schema, settings Settings) (*cli.Context, error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	for _, f := range schema.all() {
		if err := f.Apply(set); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		flagName, key := splitName(name)
		for _, text := range settings[name].Texts {
			if key != "" {
				text = key + "=" + text
			}
			if set.Set(flagName, text) != nil {
				return nil, settings[name].Origin.Errorf("--%s: %q is not %s", flagName, text, wanted(find(schema.all(), flagName)))
			}
		}
	}
	return cli.NewContext(nil, set, nil), nil
}

func wanted(f cli.Flag) string {
	switch f.(type) {
	case *cli.BoolFlag:
		return "true or false"
	case *cli.Float64Flag:
		return "a number"
	case *cli.DurationFlag:
		return "a time with its unit, such as 90s"
	}
	return "a whole number in range"
}
