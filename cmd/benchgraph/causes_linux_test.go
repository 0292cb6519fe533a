package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/plant"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

const plantedWorkload = `name: shop
variables: {key: id}
schema: [{label: Item, properties: [$key]}]
data:
  nodes: [{labels: Item, count: 20000, properties: {id: {sequence: 1}, price: {sequence: 7}}}]
parameters: {id: {uniform: [1, 20000]}}
queries:
  all:
    find: "MATCH (i:Item {id: $id}) RETURN i.price AS price"
    total: "MATCH (i:Item) RETURN sum(i.price) AS total"
    strings: "UNWIND range(1, 1000000) AS i WITH collect(toString(i)) AS texts RETURN size(texts) AS n"
`

// A shop is a folder with that workload.
type shop struct {
	*testing.T
	dir string
}

func newShop(t *testing.T) shop {
	s := shop{t, t.TempDir()}
	s.check(os.WriteFile(filepath.Join(s.dir, "shop.yaml"), []byte(plantedWorkload), 0o644))
	return s
}

func (s shop) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// want runs benchgraph, and returns its output with the lines joined, once that has matched every pattern.
func (s shop) want(code int, args []string, patterns ...string) string {
	s.Helper()
	cmd := commandIn(s.T, s.dir, append([]string{"benchgraph"}, args...)...)
	output, _ := cmd.CombinedOutput()
	text := strings.Join(strings.Fields(string(output)), " ")
	if got := cmd.ProcessState.ExitCode(); got != code && code >= 0 {
		s.Fatalf("%s: exit code %d, want %d\n%s", args, got, code, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			s.Fatalf("%s: no %s in\n%s", args, pattern, output)
		}
	}
	return text
}

func (s shop) result(name string) *results.Run {
	run, err := results.Read(filepath.Join(s.dir, name))
	s.check(err)
	return run
}

// inShop returns the arguments of a command on that workload.
func inShop(text string, more ...string) []string {
	return append(strings.Fields(text+" --customer-workloads shop.yaml"), more...)
}

// planted returns the --vendor-binary of a server that has a regression. A module gets links to all that lies beside it.
func (s shop) planted(binary, name, regression string) string {
	library, dir := filepath.Join(s.dir, "plant.so"), filepath.Join(s.dir, name)
	s.check(errors.Join(plant.Build(library), os.Mkdir(dir, 0o755)))
	program := binary
	if filepath.Ext(binary) == ".so" {
		program = filepath.Join(filepath.Dir(binary), "redis-server")
		beside, _ := filepath.Glob(filepath.Join(filepath.Dir(binary), "*.so*"))
		for _, file := range beside {
			s.check(os.Symlink(file, filepath.Join(dir, filepath.Base(file))))
		}
	}
	script := fmt.Sprintf("#!/bin/sh\nLD_PRELOAD='%s' %s exec '%s' \"$@\"\n", library, regression, program)
	s.check(os.WriteFile(filepath.Join(dir, filepath.Base(program)), []byte(script), 0o755))
	return filepath.Join(dir, filepath.Base(binary))
}

func TestTheCauseOfAPlantedRegression(t *testing.T) {
	for vendor, binaryOf := range map[string]func(testing.TB) string{"falkordb": testbed.FalkorDBModule, "memgraph": testbed.MemgraphBinary} {
		t.Run(vendor, func(t *testing.T) {
			binary, s := binaryOf(t), newShop(t)
			testbed.Perf(t)
			plain := s.planted(binary, "plain", "")
			duel := func(head, flags string) []string {
				return inShop("duel --budget 4m --single-threaded-runtime-sec 0.3 "+flags, "--base", plain, "--head", head)
			}
			s.want(1, duel(s.planted(binary, "burning", "PLANT_SLOWER=0.1"), "--save burnt shop//all/total"),
				`Likely cause[^:]*: planted_work takes`, `Time in functions .*planted_work`)
			sides, _ := filepath.Glob(filepath.Join(s.dir, "burnt/*.json"))
			s.want(1, append([]string{"compare"}, sides...), `Likely cause[^:]*: planted_work takes`)

			s.want(1, duel(s.planted(binary, "sleeping", "PLANT_STALL=1"), "--no-profile shop//all/find"), `Likely cause[^:]*: waiting, not CPU`)
			s.want(1, duel(plain+" var.key=price", "--no-profile shop//all/find"),
				`Likely cause[^:]*: the plan changed: (Node By Index Scan became Node By Label Scan|ScanAllByLabelPropert\w+ became ScanAll\w*) and Filter\.`)
			if same := s.want(-1, duel(plain, "--threshold 40% shop//all/find"), `Measurements`); regexp.MustCompile(`Likely cause|Changed plans|Time in functions`).MatchString(same) {
				t.Errorf("one build has a cause:\n%s", same)
			}
		})
	}
}

func TestMemoryAndCausesOnNeo4j(t *testing.T) {
	s, home := newShop(t), testbed.Neo4jHome(t)
	// With counts in place of times, a busy machine changes neither the JVM's work nor its collections.
	s.check(os.WriteFile(filepath.Join(s.dir, "plan.yaml"), []byte(`
defaults: {customer-workloads: shop.yaml, restart: never, warm-up: vulcanic}
benchmarks: [{select: shop//all/find, query-count: 200}, {select: shop//all/strings, query-count: 3}]
`), 0o644))
	run := func(file, flags, jvm string) *results.Run {
		s.want(0, append(strings.Fields("run --plan plan.yaml -o "+file+" "+flags), "--vendor-binary", home, "--vendor-specific",
			"server.memory.pagecache.size=256m", "db.tx_log.preallocate=false", "server.jvm.additional=-XX:TieredStopAtLevel=1 "+jvm))
		return s.result(file)
	}
	// All the garbage of the base fits into its young generation.
	base := run("base.json", "--profile --vendor-specific server.memory.heap.max_size=2g", "-Xmn1600m")
	find, texts := base.Measurements[0].Means(), base.Measurements[1].Means()
	// A string of a few digits is three objects of 24 bytes, and its place in the list. No look need meet the whole list.
	if each := (texts[results.LiveHeap] - find[results.LiveHeap]) / 1e6; each < 35 || each > 100 {
		t.Errorf("a string takes %.0f bytes of %v", each, texts)
	}
	if stored := float64(base.Datasets[0].DiskBytes); find[results.PageCache] < stored/10 || find[results.PageCache] > 2*stored || find[results.PeakRAM] < 900<<20+find[results.LiveRAM] {
		t.Errorf("%v for a store of %.0f bytes", find, stored)
	}
	s.want(0, []string{"report", "base.json"}, `live heap`, `Time in functions .*strings: .*org\.neo4j`)

	small := run("small.json", "--var key=price --vendor-specific server.memory.heap.max_size=128m", "")
	if jvm := small.Measurements[1].Repetitions[0].Usage.JVM; jvm.Collections < 10 || len(jvm.Pauses) == 0 || jvm.AllocatedBytes < 50e6 {
		t.Errorf("the JVM's account: %+v", jvm)
	}
	s.saveAsQuiet(base)
	s.saveAsQuiet(small)
	s.want(1, []string{"compare", "base.json", "small.json"}, `gate: [^·]*live heap`,
		`find: the plan changed: NodeIndexSeek became NodeByLabelScan and Filter`, `strings: garbage collection`)
}

// saveAsQuiet rewrites a result as a machine without noise would repeat it. Only a regression has a cause,
// and beside the other tests a JVM takes many minutes to prove one.
func (s shop) saveAsQuiet(run *results.Run) {
	for _, m := range run.Measurements {
		m.Repetitions = slices.Repeat(m.Repetitions, 5)
		m.Summarise()
		delete(m.Metrics, results.MachineSpeed)
	}
	s.check(results.Write(run.Path, run))
}

func TestAProfileAndAToolGetARepetitionOfTheirOwn(t *testing.T) {
	module, s := testbed.FalkorDBModule(t), newShop(t)
	testbed.Perf(t)
	run := func(flags string, more ...string) []string {
		return inShop("run shop//all/total --duration 1 --warm-up cold --repeat 2 --vendor-binary "+module+" "+flags, more...)
	}
	// The server is still there when the tool has taken its time to finish.
	const tool = `perf record -q -N -e cpu-clock:u -p "$BENCHGRAPH_PID" -o mine.data; sleep 0.3; cat "/proc/$BENCHGRAPH_PID/comm"; echo "$BENCHGRAPH_MEASUREMENT"`
	s.want(0, run("--profile -o both.json", "--on-window", tool), `--on-window: redis-server --on-window: shop/default/all/total`,
		`total: .*falkordb\.so \d`, `no function names for falkordb\.so`)
	if report := runIn(t, s.dir, "perf", "report", "--stdio", "--sort", "dso", "-i", "mine.data"); !strings.Contains(report, "falkordb.so") {
		t.Errorf("the tool's own file:\n%s", report)
	}
	m := s.result("both.json").Measurements[0]
	if counters := m.Repetitions[0].Usage.Counters; len(m.Repetitions) != 2 || counters.UserSeconds == 0 || counters.Switches == 0 {
		t.Errorf("%d repetitions, with %+v", len(m.Repetitions), counters)
	}
	if scan := m.Plans[0].Operators[len(m.Plans[0].Operators)-1]; *scan.Rows != 20000*int64(m.Plans[0].Executions) {
		t.Errorf("%d rows in %+v", *scan.Rows, m.Plans)
	}
	s.check(os.Remove(filepath.Join(s.dir, m.Profile.File)))
	s.want(0, []string{"report", "both.json"}, `is left out: it is not beside the result`)
	s.want(0, run("", "--on-window", "exit 7"), `--on-window failed: exit status 7`)

	t.Setenv("PATH", withoutPerf(t))
	s.want(0, run("--profile"), `There is no profile: it needs Linux's perf: install linux-perf`, `queries a second`)
}

// withoutPerf returns a PATH that has only benchgraph.
func withoutPerf(t *testing.T) string {
	program, err := exec.LookPath("benchgraph")
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(program)
}

func TestAnOrdinaryUserGetsAProfile(t *testing.T) {
	module := testbed.FalkorDBModule(t)
	if testbed.Perf(t); os.Getuid() != 0 {
		t.Skip("the other tests have run as an ordinary user")
	}
	// The parent of t.TempDir is closed to other users, and so may be the server's folder.
	dir, err := os.MkdirTemp("", "benchgraph-user-") //nolint:usetesting
	s := shop{t, dir}
	s.check(err)
	defer os.RemoveAll(dir)
	s.check(os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(plantedWorkload), 0o644))
	runIn(t, dir, "sh", "-ec", `cp -L "$(command -v benchgraph)" "$(dirname "$1")"/* .
		mkdir lib; ldd "$(readlink -f "$(dirname "$1")/redis-server")" "$1" | awk '$2 == "=>" && $3 !~ "^/(usr/)?lib" {print $3}' | xargs -r cp -fLt lib
		chmod -R a+rwX .`, "sh", module)
	const nobody = 65534
	cmd := commandIn(t, dir, slices.Concat([]string{filepath.Join(dir, "benchgraph")},
		inShop("run shop//all/total --duration 1 --warm-up cold --profile -o r.json --vendor-binary ./"+filepath.Base(module)))...)
	cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+filepath.Join(dir, "lib"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if paranoid, _ := fs.ReadFile(os.DirFS("/proc"), "sys/kernel/perf_event_paranoid"); strings.TrimSpace(string(paranoid)) > "2" {
		if !strings.Contains(string(output), "perf_event_paranoid") {
			t.Errorf("no word of the kernel's setting in\n%s", output)
		}
	} else if err != nil || !regexp.MustCompile(`total: .*falkordb\.so \d`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}
