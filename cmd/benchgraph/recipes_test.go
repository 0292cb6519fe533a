package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/urfave/cli/v2"
)

func recipes(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/ci/*.yml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no recipe: %v", err)
	}
	return paths
}

func TestRecipesPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	if out, err := exec.CommandContext(t.Context(), "actionlint", recipes(t)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRecipesUseRealFlags(t *testing.T) {
	call := regexp.MustCompile(`(?m)^\s*benchgraph (\S+)(.*)`)
	for _, path := range recipes(t) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		calls := call.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\\\n", ""), -1)
		if len(calls) == 0 {
			t.Errorf("%s never calls benchgraph", path)
		}
		if strings.Contains(string(text), "cmd/benchgraph@") {
			t.Errorf("%s installs a module that is not published", path)
		}
		for _, c := range calls {
			command := newApp().Command(c[1])
			if command == nil {
				t.Fatalf("%s calls the unknown command %s", path, c[1])
			}
			for word := range strings.FieldsSeq(c[2]) {
				named := func(f cli.Flag) bool { return slices.Contains(f.Names(), strings.TrimLeft(word, "-")) }
				if len(word) > 1 && word[0] == '-' && !slices.ContainsFunc(command.Flags, named) {
					t.Errorf("%s passes %s, which %s does not have", path, word, c[1])
				}
			}
		}
	}
}

func TestThePullRequestGatePassesOnlyAfterADuel(t *testing.T) {
	var recipe struct {
		On   map[string]any
		Jobs map[string]struct {
			If    string
			Steps []struct{ Run string }
		}
	}
	text, err := os.ReadFile("../../docs/ci/pull-request.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &recipe)
	}
	gate := recipe.Jobs["gate"]
	if _, editable := recipe.On["pull_request"]; err != nil || editable || gate.If != "always()" {
		t.Fatalf("a fork can edit or skip the gate (%v)", err)
	}
	for _, result := range []string{"success", "skipped", "failure", "cancelled"} {
		step := exec.CommandContext(t.Context(), "bash", "-ec", gate.Steps[0].Run)
		step.Env = []string{"DUEL=" + result}
		if err := step.Run(); (err == nil) != (result == "success") {
			t.Errorf("after a duel's %s, the gate gives %v", result, err)
		}
	}
}
