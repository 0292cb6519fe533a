package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/secret"
)

// MaxCombinations bounds a plan, so that a slip in a range cannot start a run of years.
const MaxCombinations = 1000

// A Combination is one benchmark on one target, with one value for each setting.
type Combination struct {
	// Target is empty unless the plan names its targets.
	Target    string
	Selectors []string
	Settings
	// Swept holds the values of the settings that have several, and Variation those by which
	// this combination's server differs from its target entry. Secrets are hidden in both.
	Swept, Variation map[string]string
	Origin           Origin
}

// Blame gives an error about a flag the file and line that set it.
func (c Combination) Blame(err error) error {
	flag, _, _ := strings.Cut(strings.Replace(err.Error(), ":", " ", 1), " ")
	if names := c.namesOf(strings.TrimPrefix(flag, "--")); strings.HasPrefix(flag, "--") && len(names) > 0 {
		return c.Settings[names[0]].Origin.Errorf("%w", err)
	}
	return c.Origin.Errorf("%w", err)
}

// Combinations returns all that the plan asks for.
func (p *Plan) Combinations(schema Schema) (all []Combination, err error) {
	targets := p.Targets
	if len(targets) == 0 {
		targets = []Target{{}}
	}
	for _, b := range p.Benchmarks {
		for _, t := range targets {
			if len(b.Targets) > 0 && !slices.Contains(b.Targets, t.Name) {
				continue
			}
			settings := merge(p.Defaults, p.CommandLine, t.Settings, b.Settings)
			if err := p.checkAddress(schema, settings); err != nil {
				return nil, err
			}
			swept, points, err := sweep(schema, settings, MaxCombinations-len(all), b.Origin)
			if err != nil {
				return nil, err
			}
			for _, point := range points {
				c := Combination{Target: t.Name, Selectors: b.Selectors, Origin: b.Origin, Settings: point}
				c.noteDifferences(schema, swept, b.Settings, &p.Secrets)
				all = append(all, c)
			}
		}
	}
	return all, nil
}

// checkAddress refuses a file's setting that would lead to another database than the command line names.
func (p *Plan) checkAddress(schema Schema, settings Settings) error {
	for _, group := range schema.Addresses {
		for typedName, typed := range p.CommandLine {
			for name, value := range settings {
				agrees := plainName(name) == plainName(typedName) && slices.Equal(value.Texts, typed.Texts)
				if value.Origin != "" && !agrees && slices.Contains(group, plainName(name)) && slices.Contains(group, plainName(typedName)) {
					return value.Origin.Errorf("%s contradicts --%s on the command line: name the database in one place", name, strings.Replace(typedName, ".", " ", 1))
				}
			}
		}
	}
	return nil
}

func (c *Combination) noteDifferences(schema Schema, swept []string, own Settings, secrets *secret.Set) {
	c.Swept = map[string]string{}
	c.Variation = map[string]string{}
	for name, value := range c.Settings {
		flag, key := splitName(name)
		shown := secrets.Add(cmp.Or(key, flag), strings.Join(value.Texts, " "))
		_, isOwn := own[name]
		isSwept := slices.Contains(swept, name)
		if isSwept {
			c.Swept[name] = shown
		}
		if (isSwept || isOwn) && find(schema.Target, flag) != nil {
			c.Variation[name] = shown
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
		flag, key := splitName(name)
		if len(value.Texts) < 2 || find(schema.All(), flag).Kind == cliargs.Repeated {
			continue
		}
		if len(points)*len(value.Texts) > room {
			return nil, nil, tooMany
		}
		for i, text := range value.Texts {
			if slices.Contains(value.Texts[:i], text) {
				return nil, nil, value.Origin.Errorf("%s lists %s twice", name, secret.Shown(key, text))
			}
		}
		var next []Settings
		for _, point := range points {
			for _, text := range value.Texts {
				next = append(next, merge(point, Settings{name: {Texts: []string{text}, Origin: value.Origin}}))
			}
		}
		swept = append(swept, name)
		points = next
	}
	return swept, points, nil
}
