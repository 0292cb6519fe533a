package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// A job is a command line on the usual size of input. Later jobs read what earlier ones wrote.
type job struct {
	name, args string
	needs      need
	// quick says that ten times the size must take under a second.
	quick bool
}

type need int

const (
	nothing need = iota
	memgraph
	// measured is the result of a run on Memgraph.
	measured
	// standIn marks a job of boltclient.
	standIn
)

func jobs() []job {
	const once = " --warm-up=cold --query-count=100 --no-authorization"
	const many = "run --dataset=social/tiny --queries=many.cypher --restart=never --export-results=mgbench.json" + once
	return []job{
		{name: "init", args: "init new.yaml"},
		{name: "completion", args: "completion fish"},
		{name: "list, 100 queries in YAML", args: "list --customer-workloads=many.yaml many"},
		{name: "run --dry-run, a plan of 100 entries", args: "run --dry-run --plan=plan.yaml"},
		{name: "run --dump-plan, the same", args: "run --dump-plan --plan=plan.yaml"},
		{name: "run, 40,000 Cypher statements", args: "run --dataset=dump.cypherl --queries=one.cypher" + once, needs: memgraph},
		{name: "run, the same from its snapshot", args: "run --dataset=dump.cypherl --queries=one.cypher" + once, needs: memgraph},
		{name: "run, 40,000 CSV rows", args: "run --customer-workloads=csv.yaml" + once, needs: memgraph},
		{name: "run, the same in a tar.gz", args: "run --customer-workloads=archived.yaml --cache-dir=other" + once, needs: memgraph},
		{name: "run, 100 measurements of 100 queries each", args: many + " --output=real.json", needs: memgraph},
		{name: "run --resume, with all of them done", args: many + " --resume=real.json", needs: memgraph},
		{name: "validate --save, 100 queries", args: "validate --dataset=social/tiny --queries=many.cypher --save=answers.json", needs: memgraph},
		{name: "validate --expect, the same", args: "validate --dataset=social/tiny --queries=many.cypher --expect=answers.json", needs: memgraph},
		{name: "cache", args: "cache"},
		{name: "cache clear", args: "cache clear"},
		{name: "report as text, 100 real measurements", args: "report real.json", needs: measured, quick: true},
		{name: "report as HTML, the same", args: "report real.json -o report.html", needs: measured, quick: true},
		{name: "report in the other five formats at once", args: "report real.json -o r.md -o r.xml -o r.csv -o r.bench -o r.prom", needs: measured, quick: true},
		{name: "report as HTML, 100 simulated of 10 repetitions", args: "report base.json -o report.html", quick: true},
		{name: "compare, the same", args: "compare base.json base2.json", quick: true},
		{name: "compare-results, the same", args: "compare-results --compare base.json base2.json --output report.html", quick: true},
		{name: "compare-results, 100 in mgbench's JSON", args: "compare-results --compare mgbench.json mgbench.json --output report.html", needs: measured, quick: true},
		{name: "history, 100 results of 100 measurements", args: "history nights"},
		{name: "boltclient, 20,000 plain lines", args: "--input=pool.cypher --output=client.json --num-workers=8", needs: standIn},
		{name: "boltclient, 20,000 JSON lines", args: "--input=pool.jsonl --queries-json --num-workers=8", needs: standIn},
	}
}

// featureJobs have an X where the larger size has a 0.
func featureJobs() []job {
	const once = " --warm-up=cold --no-authorization"
	const tables = "run --customer-workloads=tables.yaml --query-count=100 --warm-up=cold"
	const profiled = "run social/tiny/basic/expansion_2_analytical --duration=2X --profile" + once
	return []job{
		{name: "run --replay --dry-run, 50,000 lines", args: "run --dry-run --dataset=social/tiny --replay=log.jsonl"},
		{name: "run --replay, the same at full speed", args: "run --dataset=social/tiny --replay=log.jsonl --speed=max -o replay.json" + once, needs: memgraph},
		{name: "report as HTML, that replay", args: "report replay.json -o replay.html", needs: measured, quick: true},
		{name: "run --scenario, 100 queries for 3 s", args: "run --customer-workloads=day.yaml --scenario=day --duration=3X -o day.json" + once, needs: memgraph},
		{name: "report as HTML, that scenario", args: "report day.json -o day.html", needs: measured, quick: true},
		{name: "run --profile, two windows of 2 s", args: profiled + " -o profiled.json", needs: memgraph},
		{name: "report as HTML, that profile", args: "report profiled.json -o profiled.html", needs: measured, quick: true},
		{name: "run on PostgreSQL, 40,000 CSV rows", args: tables + " --vendor-name=postgresql tables//one"},
		{name: "run on two vendors, that graph and 1 query 3 times", args: tables + " --vendor-name=memgraph,postgresql tables//many -o both.json --vendor-binary-memgraph=" + memgraphBinary(), needs: measured},
		{name: "report as HTML, those vendors", args: "report both.json -o both.html", needs: measured, quick: true},
		{name: "duel --dry-run, 100 queries", args: "duel --dry-run --dataset=social/tiny --queries=many.cypher --base= --head=", needs: memgraph, quick: true},
	}
}

// sizes times jobs at a usual size and at ten times that.
func (b benchmark) sizes(name string, jobs []job) error {
	server, err := standin.Listen(standin.Config{})
	if err != nil {
		return err
	}
	defer server.Close()
	boltclient, err := scorecard.Build(b.dir, "boltclient")
	if err != nil {
		return err
	}
	scales := []benchmark{b, b}
	for i, scale := range []int{1, 10} {
		scales[i].dir = filepath.Join(b.dir, fmt.Sprint(name, scale))
		scales[i].env = []string{"BENCHGRAPH_CACHE_DIR=" + filepath.Join(scales[i].dir, "cache")}
		if err := writeInputs(scales[i].dir, scale); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		program, args := b.program, strings.Fields(j.args)
		switch {
		case j.needs == standIn:
			program, args = boltclient, append(args, "--uri", server.Endpoint.URI)
		case j.needs != nothing && memgraphBinary() == "":
			b.Figure(j.name, "skipped: set MEMGRAPH_BINARY")
			continue
		case j.needs == memgraph:
			args = append(args, "--vendor-binary", memgraphBinary())
		}
		if err := b.timeAt(scales, j, program, args); err != nil {
			return err
		}
	}
	return nil
}

func (b benchmark) timeAt(scales []benchmark, j job, program string, args []string) (err error) {
	var costs []string
	var c cost
	for i, scaled := range scales {
		scaled.program = program
		sized := slices.Clone(args)
		for at, arg := range sized {
			if start, grows := strings.CutSuffix(arg, "X"); grows {
				sized[at] = start + strings.Repeat("0", i)
			}
		}
		if c, err = scaled.call(sized...); err != nil {
			return err
		}
		costs = append(costs, fmt.Sprintf("%.2f s, %d MiB", c.took.Seconds(), c.peakRAM>>20))
	}
	if figures := strings.Join(costs, "; 10x: "); j.quick {
		b.Target(j.name, figures, "10x under 1 s", c.took < time.Second)
	} else {
		b.Figure(j.name, "%s", figures)
	}
	return nil
}
