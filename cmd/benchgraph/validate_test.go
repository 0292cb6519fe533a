package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func commandsOf(t *testing.T, page string) (commands []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(readFile(t, "../../docs/"+page), -1) {
		if block[1] == "sh" {
			commands = append(commands, strings.Split(strings.TrimSpace(block[2]), "\n")...)
		}
	}
	return commands
}

// runLine runs a line of the manual as it stands, with more flags after its own.
func runLine(t *testing.T, dir, command, flags string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `benchgraph() { command benchgraph "$@" `+flags+"; }\n"+command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "BENCHGRAPH_CACHE_DIR="+filepath.Join(dir, "cache"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", command, err, output)
	}
	return string(output)
}

func TestCommandsOfTheWorkloadsPage(t *testing.T) {
	dir, output := t.TempDir(), ""
	for _, command := range commandsOf(t, "workloads.md") {
		output += runLine(t, dir, command, "")
	}
	for _, want := range []string{"social/tiny/match/pattern_long", "shortestPath", "shop/small/shop/buy"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %s in\n%s", want, output)
		}
	}
}

// The added flags make each command short, and give it the tests' Neo4j in place of one of its own.
func TestCommandsOfTheValidationAndLDBCPages(t *testing.T) {
	endpoint := testbed.Neo4j(t)
	neo4j, dir := testbed.Connect(t, endpoint), t.TempDir()
	shared := func(name string) func(testing.TB) string {
		return func(t testing.TB) string { return testbed.SharedData(t, name) }
	}
	const small = "--var users=100 --var friendships=300 "
	cases := []struct {
		name, flags, want string
		links             map[string]func(testing.TB) string
	}{
		{"two targets", small + "--samples 1 --uri-1 " + endpoint.URI, "same      social/small/arango/aggregate ",
			map[string]func(testing.TB) string{"build/memgraph": testbed.MemgraphBinary}},
		{"save", small + "--samples 1 --uri " + endpoint.URI, "Saved answers.json", nil},
		{"expect", small, "same      social/small/create/edge ",
			map[string]func(testing.TB) string{"build/memgraph": testbed.MemgraphBinary}},
		{"download", "--dry-run", "complex_query_14_analytical", nil},
		{"own data", "--dry-run", "short_query_7_read",
			map[string]func(testing.TB) string{"snb": shared("ldbc-interactive")}},
		{"two targets on own data", "--samples 3 --uri-1 " + endpoint.URI, "11 same, 1 empty",
			map[string]func(testing.TB) string{"memgraph": testbed.MemgraphBinary, "snb-bi": shared("ldbc-example")}},
	}
	commands := append(commandsOf(t, "validation.md"), commandsOf(t, "ldbc.md")...)
	if len(commands) != len(cases) {
		t.Fatalf("the pages have %d commands for %d cases", len(commands), len(cases))
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for name, target := range c.links {
				symlink(t, target(t), filepath.Join(dir, name))
			}
			testbed.Wipe(t, neo4j)
			if output := runLine(t, dir, commands[i], c.flags); !strings.Contains(output, c.want) {
				t.Errorf("%s: no %q in\n%s", commands[i], c.want, output)
			}
		})
	}
}

// symlink makes a link that lasts as long as the test.
func symlink(t *testing.T, target, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(path) })
}

// Answers that a release saved from Memgraph still hold: the data, the pools and the reading of values are as they were.
func TestReleasedAnswersStillHold(t *testing.T) {
	version, err := database.Value[string](t.Context(), testbed.Connect(t, testbed.Memgraph(t)), "SHOW VERSION")
	if err != nil {
		t.Fatal(err)
	} else if !release.AtLeast(version, "3.0") {
		t.Skip("needs Memgraph 3: the released workload has points and the label Stop")
	}
	output := runLine(t, t.TempDir(), "benchgraph validate", strings.Join([]string{
		"--vendor-binary", quoted(t, testbed.MemgraphBinary(t)),
		"--customer-workloads", quoted(t, "../../workloads/testdata/released/metro.yaml"),
		"--expect", quoted(t, "../../internal/answers/testdata/released.json"),
	}, " "))
	if !strings.Contains(output, "10 same, 1 skipped") || strings.Contains(output, "warning") {
		t.Error(output)
	}
}

func quoted(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return "'" + absolute + "'"
}
