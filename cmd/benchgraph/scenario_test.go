package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// The page's commands run on FalkorDB, which CI has, with a small shop, a short day and limits that a busy machine holds.
func TestScenarioManual(t *testing.T) {
	module, dir := testbed.FalkorDBModule(t), t.TempDir()
	page, shop := readFile(t, "../../docs/scenarios.md"), readFile(t, "../../docs/shop.yaml")
	smaller := strings.NewReplacer("20_000", "200", "2_000", "50", "60s", "3s", "start: 20s", "start: 1s", "p99<20ms", "p50<2s",
		"build/memgraph", module+" --warm-up cold", "old/memgraph", module, "--step-duration 10s", "--step-duration 100ms")
	if err := os.Mkdir(filepath.Join(dir, "docs"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "docs/shop.yaml"), []byte(smaller.Replace(shop)), 0o600); err != nil {
		t.Fatal(err)
	}
	var output string
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "yaml" && !strings.Contains(shop, block[2]) {
			t.Errorf("shop.yaml lacks\n%s", block[2])
		} else if block[1] == "sh" {
			output += runIn(t, dir, "sh", "-c", smaller.Replace(block[2]))
		}
	}
	output += runIn(t, dir, "benchgraph", "compare", "day.json", "day.json", "--rule-out", "0")
	for _, line := range []string{
		`day: front beside back +\d`, `day: back alone +\d`, `passed: .*front: p50<2s`, `back, mean latency +\d`,
		`day: front: checkout .*undecided`, `day: front alone: browse .*undecided`, `highest rate of front with p50<2s`, `30s a side in whole turns`,
	} {
		if !regexp.MustCompile(line).MatchString(output) {
			t.Errorf("no line matches %s in\n%s", line, output)
		}
	}
}

const twoStreams = `name: w
variables: {rate: 100}
queries: {g: {one: RETURN 1, two: RETURN 2}}
scenarios:
  day:
    duration: 1s
    streams:
      front: {queries: {one: 1, two: 9}, rate: $rate, workers: 4}
      back: {queries: {two: 1}, think: 100ms, start: 500ms}
`

func withTwoStreams(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"w.yaml":    twoStreams,
		"plan.yaml": "version: 1\nbenchmarks:\n  - {select: w, customer-workloads: w.yaml, scenario: day, streams-alone: true, var: {rate: [100, 200]}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestScenariosArePlannedOrRefusedWithoutAServer(t *testing.T) {
	dir := withTwoStreams(t)
	output := runIn(t, dir, "benchgraph", "run", "--plan", "plan.yaml", "--dry-run")
	if !regexp.MustCompile(`(?s)scenarios/day rate=100 +\w+ +5 .*day only=back rate=200 +\w+ +1 .*6 in all`).MatchString(output) {
		t.Errorf("the plan gives\n%s", output)
	}
	for flags, want := range map[string]string{
		"--scenario dya":                                                    "did you mean day?",
		"--scenario day --rate 5":                                           "each stream has its own workers and rate",
		"--scenario day --query-count 5":                                    "takes no count",
		"--scenario day --duration 300ms":                                   "w.yaml:9: stream back: it starts at 500ms",
		"--scenario day --var rate=1e12":                                    "w.yaml:8: stream front: a rate must be",
		"--scenario day --vendor-name neo4j --export-results out.json":      "mgbench's form has no scenarios",
		"--streams-alone":                                                   "needs --scenario",
		"--scenario day --search-stream front":                              "needs --scenario and --find-max-rate",
		"--scenario day --search-stream frnot --find-max-rate --slo p99<1s": "did you mean front?",
	} {
		cmd := commandIn(t, dir, strings.Fields("benchgraph run --dry-run --customer-workloads w.yaml "+flags)...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), want) {
			t.Errorf("%s: exit code %d and %s", flags, cmd.ProcessState.ExitCode(), output)
		}
	}
}

// As in TestLoadOnKubernetes, only the pods know the stand-in.
func TestScenarioOnKubernetes(t *testing.T) {
	cluster, pods, dir := testbed.Kubernetes(t), standin.Start(t, standin.Config{}), withTwoStreams(t)
	runIn(t, dir, "benchgraph", "run", "--uri", testbed.Neo4j(t).URI, "--no-import", "--customer-workloads", "w.yaml", "--scenario", "day",
		"--warm-up", "cold", "--output", "run.json", "--load-on", "kubernetes", "--kubeconfig", cluster.Kubeconfig,
		"--load-image", cluster.Image, "--load-replicas", "2", "--load-requests", "cpu=10m", "--load-uri", testbed.Relay(t, cluster.Gateway, pods.Endpoint.URI))
	l := onlyMeasurement(t, dir, "run.json").Repetitions[0].Load
	front, back := l.OfStream("front"), l.OfStream("back")
	got := fmt.Sprint(front.Workers, back.Workers, front.Successes+front.OpenLoop.Unsent, back.Successes > 0, l.Successes)
	if want := fmt.Sprint(4, 1, 100, true, pods.Counts().Queries); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
