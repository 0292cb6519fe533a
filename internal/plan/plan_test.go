package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
)

func testSchema() Schema {
	return Schema{
		Run: []cliargs.Setting{{Name: "output", Value: cliargs.Path(new(string))}},
		Target: []cliargs.Setting{
			{Name: "binary", Value: cliargs.Path(new(string))}, {Name: "specific", Value: cliargs.Pairs(new(map[string]string))},
			{Name: "uri", Value: cliargs.Text(new(string))},
		},
		Benchmark: []cliargs.Setting{
			{Name: "workers", Default: "1", Value: cliargs.Int(new(int), 1)}, {Name: "seed", Value: cliargs.Uint(new(uint64))},
			{Name: "share", Value: cliargs.Float(new(float64))}, {Name: "label", Value: cliargs.Text(new(string))},
			{Name: "track", Value: cliargs.Bool(new(bool))}, {Name: "var", Value: cliargs.Pairs(new(map[string]string)).Swept()},
			{Name: "mix", Value: cliargs.Each(new([]string), func(text string) (string, error) { return text, nil })},
		},
		Addresses: [][]string{{"uri", "specific.bolt-port"}},
	}
}

func write(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "plan.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// expand returns a line for each combination, with the values of the given flags.
func expand(path string, commandLine Settings, flags ...string) ([]string, error) {
	p, err := Read(path, testSchema())
	if err != nil {
		return nil, err
	}
	p.CommandLine = commandLine
	combinations, err := p.Combinations(testSchema())
	var lines []string
	for _, c := range combinations {
		if err := cliargs.Apply(testSchema().All(), c.Given); err != nil {
			return nil, c.Blame(err)
		}
		line := strings.TrimSpace(c.Target + " " + strings.Join(c.Selectors, "+"))
		for _, name := range flags {
			if flag := *find(testSchema().All(), name); flag.Kind == cliargs.Repeated || flag.Kind == cliargs.Mapping {
				line += fmt.Sprintf(" %q", c.Given(flag))
			} else {
				line += " " + append(c.Given(flag), flag.Default)[0]
			}
		}
		lines = append(lines, line)
	}
	return lines, err
}

func check(t *testing.T, text string, commandLine Settings, flags string, want ...string) {
	t.Helper()
	got, err := expand(write(t, text), commandLine, strings.Fields(flags)...)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEntryBeatsCommandLineBeatsDefaults(t *testing.T) {
	check(t, `
defaults: {seed: 2, label: file}
targets: [{name: a}, {name: b, seed: 4}]
benchmarks:
  - {select: x}
  - {select: [y, z], seed: 5, targets: b}
`, Settings{"seed": {Texts: []string{"3"}}}, "seed label workers", "a x 3 file 1", "b x 4 file 1", "b y+z 5 file 1")
}

func TestEveryCombinationOfListsAndRangesRuns(t *testing.T) {
	check(t, "benchmarks: [{select: x, workers: [1, 8], var: {hops: {from: 1, to: 3, step: 2}, size: 7}}]", nil, "workers var",
		`x 1 ["hops=1" "size=7"]`, `x 8 ["hops=1" "size=7"]`, `x 1 ["hops=3" "size=7"]`, `x 8 ["hops=3" "size=7"]`)
	check(t, "benchmarks: [{select: x, share: {from: 0.1, to: 0.3, step: 0.1}}]", nil, "share", "x 0.1", "x 0.2", "x 0.3")
}

func TestMixesAreListsOrText(t *testing.T) {
	for _, mix := range []string{"[5, 30, 70]", "5 30 70", "[[5, 30, 70]]", "[5 30 70]"} {
		check(t, "benchmarks: [{select: x, mix: "+mix+"}]", nil, "mix", `x ["5 30 70"]`)
	}
}

func TestVariablesAndPaths(t *testing.T) {
	t.Setenv("BUILD", "release")
	t.Setenv("WORKERS", "6")
	path := write(t, "benchmarks:\n- select: x\n  binary: ${BUILD}/db\n  workers: $WORKERS\n  label: $$5\n")
	got, err := expand(path, nil, "binary", "workers", "label")
	if want := "x " + filepath.Join(filepath.Dir(path), "release/db") + " 6 $5"; err != nil || got[0] != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"benchmarks:\n- select: x\n  wrkers: 2":                                `:3: unknown key "wrkers": did you mean workers?`,
		"benchmarks:\n- select: x\n  workers: many":                            `:3: --workers: "many" is not a whole number`,
		"benchmarks:\n- select: $NOT_SET_ANYWHERE":                             ":2: the variable $NOT_SET_ANYWHERE is not set",
		"benchmarks:\n- select: x\n  workers: [2, 2]":                          ":3: workers lists 2 twice",
		"benchmarks:\n- select: x\n  workers: []":                              ":3: workers has no value",
		"benchmarks:\n- select: x\n  label: [a, b]":                            ":3: label takes one value",
		"benchmarks:\n- select: x\n  output: a":                                ":3: output holds for the whole run",
		"benchmarks:\n- select: x\n  seed: {from: 3, to: 1}":                   ":3: a range counts up",
		"benchmarks:\n- select: x\n  seed: {from: 1, to: 1e12}":                ":3: the range has more than 1000 values",
		"targets: [{name: new}]\nbenchmarks:\n- {targets: neww}":               `:3: unknown target "neww": did you mean new?`,
		"targets: [{name: a}, {name: a}]\nbenchmarks: [{select: x}]":           `:1: there are two targets named "a"`,
		"version: 2\nfuture: true\nbenchmarks: [{select: x}]":                  ":1: the plan has version 2",
		"defaults: {seed: 1}":                                                  ":1: the plan has no benchmarks",
		"benchmarks:\n- social":                                                ":2: expected a mapping",
		"benchmarks:\n- seed: {from: 1, to: 40}\n  workers: {from: 1, to: 40}": ":2: the sweeps give more than 1000 combinations",
	} {
		_, err := expand(write(t, text), nil)
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), "plan.yaml"+want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDumpedPlanMeansTheSame(t *testing.T) {
	flags := []string{"workers", "label", "track", "mix", "var", "specific"}
	original := write(t, "targets: [{name: 'a: b', specific: {x.y: 1}}]\nbenchmarks: [{select: ['*/a', b], workers: [1, 2]}]")
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.StringMatching(`[ -~é]{0,12}`)
		commandLine := Settings{
			"label":   {Texts: []string{text.Draw(rt, "label")}},
			"track":   {Texts: []string{"true"}},
			"mix":     {Texts: []string{"5 30 70", "5 50 50"}},
			"var.the": {Texts: rapid.SliceOfNDistinct(rapid.StringMatching(`[0-9a-z$#]{1,4}`), 1, 3, rapid.ID).Draw(rt, "var")},
		}
		want, err := expand(original, commandLine, flags...)
		if err != nil {
			rt.Fatal(err)
		}
		p, _ := Read(original, testSchema())
		p.CommandLine = commandLine
		var dump strings.Builder
		if err := p.Dump(&dump, testSchema()); err != nil {
			rt.Fatal(err)
		}
		got, err := expand(write(t, dump.String()), nil, flags...)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			rt.Fatalf("%v %s\n%s", err, diff, dump.String())
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("defaults: {seed: [1, 2]}\ntargets: [{name: a}]\nbenchmarks: [{select: x, mix: [[1, 2]], var: {a: {from: 1, to: 2}}}]")
	f.Add("targets: [~]\nbenchmarks: [~, {var: {a: ~}, mix: [~, []]}]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := expand(write(t, text), nil); err != nil && fault.ExitCode(err) != fault.ExitInput {
			t.Errorf("not an input error: %v", err)
		}
	})
}
