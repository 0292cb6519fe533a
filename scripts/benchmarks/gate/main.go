// Gate plants regressions of known size in real servers, and checks what duels with default flags make of them.
// It needs a C compiler, Java and MEMGRAPH_BINARY. All of it takes about two and a half hours.
//
//	scripts/bench gate [-duels N] [-budget TIME] [-v] [CASE...]
package main

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/plant"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A trial is a regression, and what duels must make of it.
type trial struct {
	name      string
	selectors []string
	// plant is the environment of the head, as plant.c reads it.
	plant  string
	budget time.Duration
	noisy  bool
	// met must hold in a share of the duels.
	duels  int
	share  float64
	target string
	met    func(outcome) bool
}

// An outcome is what one duel found.
type outcome struct {
	exit    int
	named   []string
	decided int
	took    time.Duration
}

const onNeo4j = "neo4j"

func trials() []trial {
	const group = "social/small/arango/"
	five := []string{group + "single_vertex_read", group + "single_vertex_write", group + "aggregate", group + "expansion_2", "social/small/match/pattern_long"}
	six := []string{group + "single_vertex_read", group + "aggregate", group + "expansion_[12]", "social/small/match/pattern_short", "social/small/match/pattern_long"}
	fails := func(o outcome) bool { return o.exit == 1 }
	names := func(query string, decided int) func(outcome) bool {
		return func(o outcome) bool {
			return len(o.named) == 1 && strings.Contains(o.named[0], query) && o.decided >= decided
		}
	}
	// A throughput that is lower by a share takes longer by a little more.
	return []trial{
		{"one-of-60", []string{"social/small"}, "PLANT_SLOWER=0.053 PLANT_QUERY='count(DISTINCT n.age)'", 5 * time.Minute, false, 10, 0.9, "named alone", names("aggregate_with_distinct", 54)},
		{"noisy-10", five, "PLANT_SLOWER=0.111", time.Minute, true, 10, 1, "exit 1", fails},
		{"noisy-same", five, "", time.Minute, true, 20, 0.95, "exit 0", func(o outcome) bool { return o.exit == 0 }},
		{"one-3", five, "PLANT_SLOWER=0.031 PLANT_QUERY='count(*)'", 2 * time.Minute, false, 10, 0.9, "named alone", names("aggregate", 0)},
		{"stall", five, "PLANT_STALL=50", time.Minute, false, 1, 1, "exit 1", fails},
		{"ram", five, "PLANT_RAM=16", time.Minute, false, 1, 1, "exit 1", fails},
		{"background", five, "PLANT_BACKGROUND=0.1", time.Minute, false, 1, 1, "exit 1", fails},
		{onNeo4j, six, "PLANT_SLOWER=0.176", 20 * time.Minute, false, 1, 1, "exit 1", fails},
	}
}

func main() {
	duels := flag.Int("duels", 0, "duels of each case, in place of the number in its target")
	budget := flag.Duration("budget", 0, "the budget of each duel, in place of that in its target")
	verbose := flag.Bool("v", false, "print each duel's report")
	flag.Parse()
	scorecard.Main(func(card *scorecard.Card, dir, benchgraph string) error {
		a := arena{dir: dir, benchgraph: benchgraph, verbose: *verbose}
		if err := a.compile(); err != nil {
			return err
		}
		for _, t := range trials() {
			if flag.NArg() > 0 && !slices.Contains(flag.Args(), t.name) {
				continue
			}
			t.duels = cmp.Or(*duels, t.duels)
			t.budget = cmp.Or(*budget, t.budget)
			if err := a.run(card, t); err != nil {
				return err
			}
		}
		return nil
	})
}

type arena struct {
	dir, benchgraph string
	verbose         bool
}

func (a arena) compile() error {
	if os.Getenv("MEMGRAPH_BINARY") == "" {
		return errors.New("set MEMGRAPH_BINARY")
	}
	return plant.Build(filepath.Join(a.dir, "plant.so"))
}

// sides returns the base and the head. Both load the library, so that only the plant differs.
func (a arena) sides(t trial) (base, head string, err error) {
	script := func(path, text string) error {
		return os.WriteFile(path, []byte("#!/bin/sh\nexport LD_PRELOAD="+a.dir+"/plant.so\n"+text+" \"$@\"\n"), 0o755)
	}
	if t.name == onNeo4j {
		// The arena is JAVA_HOME, and its java plants where it is given this flag.
		const side = "vendor-name=neo4j server.jvm.additional=-Dplanted="
		err = os.MkdirAll(filepath.Join(a.dir, "bin"), 0o755)
		return side + "no", side + "yes", errors.Join(err, script(filepath.Join(a.dir, "bin/java"), `case "$*" in *-Dplanted=yes*) export `+t.plant+";; esac\nexec java"))
	}
	base, head = filepath.Join(a.dir, "base"), filepath.Join(a.dir, "head")
	run := " exec '" + os.Getenv("MEMGRAPH_BINARY") + "'"
	return base, head, errors.Join(script(base, run), script(head, t.plant+run))
}

func (a arena) run(card *scorecard.Card, t trial) error {
	ctx, quiet := context.WithCancel(context.Background())
	defer quiet()
	if t.noisy {
		go neighbour(ctx, 1)
		go neighbour(ctx, 2)
	}
	met, exits, longest, fewest := 0, map[int]int{}, time.Duration(0), 1<<30
	for range t.duels {
		o, err := a.duel(t)
		if err != nil {
			return err
		}
		if t.met(o) {
			met++
		}
		exits[o.exit]++
		longest = max(longest, o.took)
		fewest = min(fewest, o.decided)
	}
	falseAlarm := t.plant == "" && exits[1] > 0
	card.Target(t.name+": "+t.target, fmt.Sprintf("%d of %d, exit codes %v", met, t.duels, exits), fmt.Sprintf("%.0f%%", 100*t.share), float64(met) >= t.share*float64(t.duels) && !falseAlarm)
	card.Target(t.name+": the longest duel", fmt.Sprintf("%s; at least %d decided", longest.Round(time.Second), fewest), t.budget.String(), longest <= t.budget)
	return nil
}

func (a arena) duel(t trial) (o outcome, err error) {
	base, head, err := a.sides(t)
	if err != nil {
		return o, err
	}
	report := filepath.Join(a.dir, "verdict.xml")
	cmd := exec.Command(a.benchgraph, slices.Concat([]string{
		"duel", "--base", base, "--head", head, "--budget", t.budget.String(), "--save", filepath.Join(a.dir, "results"), "-o", "-", "-o", report,
	}, t.selectors)...)
	cmd.Env = append(os.Environ(), "JAVA_HOME="+a.dir)
	began := time.Now()
	output, err := cmd.CombinedOutput()
	o.took, o.exit = time.Since(began), cmd.ProcessState.ExitCode()
	if !slices.Contains([]int{0, 1, 4}, o.exit) {
		return o, fmt.Errorf("%s: %w\n%s", t.name, err, output)
	}
	if a.verbose {
		fmt.Printf("%s\n", output)
	}
	return o, o.read(report)
}

func (o *outcome) read(junit string) error {
	var report struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Error   *struct{} `xml:"error"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	text, err := os.ReadFile(junit)
	if err == nil {
		err = xml.Unmarshal(text, &report)
	}
	for _, c := range report.Cases {
		if c.Failure != nil {
			o.named = append(o.named, c.Name)
		}
		if c.Error == nil && c.Skipped == nil {
			o.decided++
		}
	}
	return err
}
