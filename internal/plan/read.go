package plan

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// formatVersion is the version of the plan format. A file without one is version 1.
const formatVersion = 1

type document struct {
	Version    int              `yaml:"version"`
	Defaults   *yamlfile.Node   `yaml:"defaults"`
	Targets    []*yamlfile.Node `yaml:"targets"`
	Benchmarks []*yamlfile.Node `yaml:"benchmarks"`
}

type reader struct {
	schema   Schema
	dir      string
	mistakes yamlfile.Mistakes
}

// Read opens a plan file and reports all of its mistakes, each with its line.
func Read(path string, schema Schema) (*Plan, error) {
	documents, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fault.Input("%s holds %d YAML documents, and a plan is one", path, len(documents))
	}
	unexpanded := map[string]string{}
	root, err := documents[0].Substitute(func(scalar *yamlfile.Node) (*yamlfile.Node, error) {
		expanded, err := expandVariables(scalar)
		if expanded.Text != scalar.Text {
			unexpanded[expanded.Text] = scalar.Text
		}
		return expanded, err
	})
	if err != nil {
		return nil, err
	}
	var doc document
	err = root.Decode(&doc)
	switch {
	case doc.Version > formatVersion:
		return nil, root.Errorf("the plan has version %d, and this benchgraph reads up to %d: upgrade it", doc.Version, formatVersion)
	case err != nil:
		return nil, err
	case len(doc.Benchmarks) == 0:
		return nil, root.Errorf("the plan has no benchmarks")
	}
	r := reader{schema: schema, dir: filepath.Dir(path)}
	p := &Plan{Defaults: r.settings(doc.Defaults, schema.All()), unexpanded: unexpanded}
	var names []string
	for _, node := range doc.Targets {
		target := r.target(node, names)
		p.Targets = append(p.Targets, target)
		names = append(names, target.Name)
	}
	for _, node := range doc.Benchmarks {
		p.Benchmarks = append(p.Benchmarks, r.benchmark(node, names))
	}
	return p, r.mistakes.Err()
}

// expandVariables replaces $NAME and ${NAME} from the environment, and $$ with $.
func expandVariables(scalar *yamlfile.Node) (*yamlfile.Node, error) {
	var err error
	expanded := *scalar
	expanded.Text = os.Expand(scalar.Text, func(name string) string {
		if name == "$" {
			return name
		}
		value, set := os.LookupEnv(name)
		if !set {
			err = scalar.Errorf("the variable $%s is not set (write $$ for a dollar sign)", name)
		}
		return value
	})
	// An empty variable must not read as a setting that was left out.
	expanded.Quoted = scalar.Quoted || expanded.Text != scalar.Text
	return &expanded, err
}

func (r *reader) target(node *yamlfile.Node, taken []string) Target {
	type identity struct {
		Name string `yaml:"name"`
	}
	var id identity
	t := Target{Settings: r.settings(node, slices.Concat(r.schema.Target, r.schema.Benchmark), "name")}
	r.mistakes.Add(yamlfile.Part[identity](node).Decode(&id))
	switch t.Name = id.Name; {
	case t.Name == "":
		r.mistakes.Add(node.Errorf("a target needs a name"))
	case slices.Contains(taken, t.Name):
		r.mistakes.Add(node.Errorf("there are two targets named %q", t.Name))
	}
	return t
}

func (r *reader) benchmark(node *yamlfile.Node, targets []string) Benchmark {
	type choice struct {
		Select  []string `yaml:"select"`
		Targets []string `yaml:"targets"`
	}
	var chosen choice
	r.mistakes.Add(yamlfile.Part[choice](node).Decode(&chosen))
	for _, name := range chosen.Targets {
		if !slices.Contains(targets, name) {
			r.mistakes.Add(node.Get("targets").Errorf("unknown target %q: %s", name, suggest.Hint(name, targets)))
		}
	}
	return Benchmark{
		Selectors: chosen.Select, Targets: chosen.Targets, Origin: Origin(node.String()),
		Settings: r.settings(node, slices.Concat(r.schema.Target, r.schema.Benchmark), "select", "targets"),
	}
}

// settings reads the keys of node that are flags. The caller reads the others.
func (r *reader) settings(node *yamlfile.Node, flags []cliargs.Setting, others ...string) Settings {
	settings := Settings{}
	if !node.IsNull() && node.Kind != yamlfile.Mapping {
		r.mistakes.Add(node.Errorf("expected %s, found %s", yamlfile.Mapping, node.Kind))
	}
	if node == nil {
		return settings
	}
	for _, field := range node.Fields {
		switch flag := find(flags, field.Key); {
		case slices.Contains(others, field.Key):
		case flag != nil:
			r.setting(settings, flag, field.Value)
		case find(r.schema.Run, field.Key) != nil:
			r.mistakes.Add(field.Errorf("%s holds for the whole run: move it to defaults", field.Key))
		default:
			known := slices.Clone(others)
			for _, flag := range flags {
				known = append(known, flag.Name)
			}
			r.mistakes.Add(field.Errorf("unknown key %q: %s", field.Key, suggest.Hint(field.Key, known)))
		}
	}
	return settings
}

func (r *reader) setting(settings Settings, flag *cliargs.Setting, node *yamlfile.Node) {
	set := func(name string, node *yamlfile.Node, texts []string) {
		if _, twice := settings[name]; twice {
			r.mistakes.Add(node.Errorf("%s is set twice", name))
		}
		for i, text := range texts {
			texts[i] = anchor(flag, text, r.dir)
		}
		settings[name] = Value{Texts: texts, Origin: Origin(node.String())}
	}
	switch name := flag.Name; {
	case node.IsNull():
	case flag.Kind == cliargs.Mapping && node.Kind != yamlfile.Mapping:
		r.mistakes.Add(node.Errorf("%s: expected %s, found %s", name, yamlfile.Mapping, node.Kind))
	case flag.Kind == cliargs.Mapping:
		for _, field := range node.Fields {
			set(name+"."+field.Key, field.Value, r.points(field.Key, field.Value))
		}
	case flag.Kind == cliargs.Repeated:
		set(name, node, r.occurrences(name, node))
	case node.Kind == yamlfile.Scalar || flag.Sweeps:
		set(name, node, r.points(name, node))
	default:
		r.mistakes.Add(node.Errorf("%s takes one value; to run several, write an entry for each", name))
	}
}

// points reads one value, a list or a range.
func (r *reader) points(name string, node *yamlfile.Node) []string {
	if node.Kind == yamlfile.Mapping {
		var steps stepRange
		if r.mistakes.Add(node.Decode(&steps)) {
			return nil
		}
		return steps.texts()
	}
	var texts []string
	if !r.mistakes.Add(node.Decode(&texts)) && len(texts) == 0 {
		r.mistakes.Add(node.Errorf("%s has no value", name))
	}
	return texts
}

// occurrences reads the values of a flag that repeats. A list of whole numbers is one value, as in a mix.
func (r *reader) occurrences(name string, node *yamlfile.Node) []string {
	var numbers []int
	if node.Kind != yamlfile.List || len(node.Items) > 0 && node.Decode(&numbers) == nil {
		return []string{strings.Join(r.points(name, node), " ")}
	}
	texts := make([]string, len(node.Items))
	for i, item := range node.Items {
		texts[i] = strings.Join(r.points(name, item), " ")
	}
	return texts
}

// A stepRange is {from, to, step}, with both ends included.
type stepRange struct {
	From *float64 `yaml:"from"`
	To   *float64 `yaml:"to"`
	Step *float64 `yaml:"step"`
}

func (s stepRange) step() float64 { return *cmp.Or(s.Step, new(1.0)) }

// count allows for a step such as 0.1, which binary fractions do not hold exactly.
func (s stepRange) count() float64 { return math.Floor((*s.To-*s.From)/s.step()+1e-9) + 1 }

// Validate implements yamlfile.Validator.
func (s stepRange) Validate() error {
	switch {
	case s.From == nil || s.To == nil:
		return fault.Input("a range needs from and to")
	case s.step() <= 0 || *s.To < *s.From:
		return fault.Input("a range counts up, by a step above 0")
	case s.count() > MaxCombinations:
		return fault.Input("the range has more than %d values, which is the limit", MaxCombinations)
	}
	return nil
}

func (s stepRange) texts() []string {
	const decimals = 9
	texts := make([]string, int(s.count()))
	for i := range texts {
		text := strconv.FormatFloat(*s.From+float64(i)*s.step(), 'f', decimals, 64)
		texts[i] = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return texts
}
