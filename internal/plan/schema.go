package plan

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Schema lists the settings.
type Schema struct {
	// Run settings hold for the whole run, Target settings describe a server, and Benchmark settings a measurement.
	Run, Target, Benchmark []cliargs.Setting
	// Addresses has the settings that say which database is used. Those of one item take each other's place.
	Addresses [][]string
}

// All returns every setting.
func (s Schema) All() []cliargs.Setting { return slices.Concat(s.Run, s.Target, s.Benchmark) }

// plainName ignores the differences in spelling that people and servers ignore.
func plainName(name string) string {
	return strings.NewReplacer("_", "-", ".--", ".", ".-", ".").Replace(strings.ToLower(name))
}

func find(flags []cliargs.Setting, name string) *cliargs.Setting {
	name = plainName(name)
	for i, flag := range flags {
		if flag.Name == name || slices.Contains(flag.Aliases, name) {
			return &flags[i]
		}
	}
	return nil
}

// anchor makes a path absolute, and leaves URLs, names and other values as they are. Were
// it only joined to dir, ./memgraph could become the bare name of a program on PATH.
func anchor(flag *cliargs.Setting, text, dir string) string {
	if flag.IsPath == nil || text == "" || text == "-" || strings.Contains(text, "://") || filepath.IsAbs(text) {
		return text
	}
	path, err := filepath.Abs(filepath.Join(dir, text))
	if _, missing := os.Stat(path); err != nil || missing != nil && !flag.IsPath(text) {
		return text
	}
	return path
}

// CommandLine returns those of the settings that were given to a command which declared them.
func CommandLine(c *cli.Context, flags []cliargs.Setting) (Settings, error) {
	settings := Settings{}
	for _, flag := range flags {
		for _, text := range cliargs.Given(c)(flag) {
			name := flag.Name
			if flag.Kind == cliargs.Mapping {
				key, value, ok := strings.Cut(text, "=")
				if !ok || key == "" {
					return nil, fault.Input("--%s %s: want KEY=VALUE", name, text)
				}
				name += "." + key
				text = value
			}
			texts := []string{text}
			if flag.Kind == cliargs.Repeated {
				texts = slices.Concat(settings[name].Texts, texts)
			} else if flag.Sweeps {
				texts = strings.Split(text, ",")
				for i := range texts {
					texts[i] = strings.TrimSpace(texts[i])
				}
			}
			settings[name] = Value{Texts: texts}
		}
	}
	return settings, nil
}

// namesOf returns the names under which a flag is set, in order.
func (s Settings) namesOf(flag string) (names []string) {
	for name := range maps.Keys(s) {
		if name == flag || strings.HasPrefix(name, flag+".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Given returns a flag's texts as they would be typed, for cliargs.Apply.
func (s Settings) Given(flag cliargs.Setting) (texts []string) {
	for _, name := range s.namesOf(flag.Name) {
		for _, text := range s[name].Texts {
			if _, key := splitName(name); key != "" {
				text = key + "=" + text
			}
			texts = append(texts, text)
		}
	}
	return texts
}
