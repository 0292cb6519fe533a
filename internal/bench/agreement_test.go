package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

// An answeringFake answers "RETURN 7" with 7.
type answeringFake struct{ *fake }

func (f answeringFake) start(ctx context.Context, snapshot *runners.Snapshot) (server, error) {
	s, err := f.fake.start(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	return answeringServer{server: s, dialect: f.Dialect()}, nil
}

type answeringServer struct {
	server
	dialect database.Dialect
}

func (s answeringServer) Conn() database.Conn { return echoConn{dialect: s.dialect} }

// bind gives the query one identity on every vendor, as a real server does.
func (s answeringServer) bind(ctx context.Context, gate workloads.Gate, q *workloads.Query, files workloads.Files) (querygen.Query, error) {
	bound, err := s.server.bind(ctx, gate, q, files)
	bound.Identity = q.Name
	return bound, err
}

type echoConn struct {
	database.Conn
	dialect database.Dialect
}

func (c echoConn) Dialect() database.Dialect { return c.dialect }

func (echoConn) Read(_ context.Context, text string, _ map[string]any) (*database.Result, error) {
	return &database.Result{Columns: []string{"n"}, Rows: [][]any{{strings.Fields(text)[1]}}}, nil
}

func (c echoConn) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	return c.Read(ctx, text, params)
}

// threeVendors are fakes of which the second is 10 times slower, and the third is 100 times slower and has a JIT.
type threeVendors struct {
	fakes   map[string]*fake
	options Options
	// turns has the vendor and query of each timed load.
	turns []string
}

var vendorOrder = []string{"memgraph", "falkordb", "neo4j"}

func newThreeVendors(t *testing.T) *threeVendors {
	v := &threeVendors{fakes: map[string]*fake{}}
	for i, name := range vendorOrder {
		f := newFake(results.Native)
		f.info.Vendor = name
		f.traits.JIT = i == 2
		f.cost = func(int) float64 { return []float64{1.0 / 8192, 1.0 / 1024, 1.0 / 128}[i] }
		f.before = func(pool querygen.Spec) error {
			v.turns = append(v.turns, name+":"+pool.Parts[0].Queries[0].Name)
			return nil
		}
		v.fakes[name] = f
	}
	v.options = Options{CacheDir: t.TempDir(), DifferentVendors: true, newRunner: func(_ context.Context, c runners.Config) (runner, error) {
		return answeringFake{v.fakes[c.Binary]}, nil
	}}
	return v
}

func (v *threeVendors) run(t *testing.T, falkorDBText string) (*results.Run, error) {
	path := filepath.Join(t.TempDir(), "sums.yaml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `
data: {nodes: [{labels: Item, count: 1}]}
queries:
  main:
    one: RETURN 1 AS n
    two: {cypher: RETURN 2 AS n, falkordb: %s}
`, falkorDBText), 0o644))
	catalog, err := workloads.Load(path)
	must(t, err)
	var benchmarks []Benchmark
	for _, name := range vendorOrder {
		b := v.fakes[name].benchmark(t)
		b.Catalog, b.Selectors = catalog, []string{"sums"}
		b.Target.Name, b.Target.Config.Binary = name, name
		b.Target.AllowWrites = false
		b.Method.Count, b.Method.Repeat, b.Method.WarmUp, b.Method.Restart = 0, 2, "1s", OnWrite
		benchmarks = append(benchmarks, b)
	}
	v.turns = nil
	return Run(t.Context(), casesOf(t, benchmarks...), v.options)
}

func wantEach(t *testing.T, run *results.Run, agreements map[string]results.Agreement) {
	t.Helper()
	for _, m := range run.Measurements {
		if m.Count != 128 || len(m.Repetitions) != 2 || len(m.Answers) != 1 || m.Answers[0].Agreement != agreements[m.Query] {
			t.Errorf("%s on %s: %d times %d queries, with %+v %s", m.Query, m.Target, len(m.Repetitions), m.Count, m.Answers, m.Reason)
		}
	}
	if len(run.Measurements) != 6 {
		t.Errorf("%d measurements", len(run.Measurements))
	}
}

func TestDifferentVendorsTakeTurnsAtTheCountOfTheSlowest(t *testing.T) {
	v := newThreeVendors(t)
	run, err := v.run(t, "RETURN 2 AS n")
	must(t, err)
	must(t, Outcome(run))
	wantEach(t, run, map[string]results.Agreement{"one": results.SameAnswers, "two": results.SameAnswers})
	const round = "neo4j:one neo4j:two memgraph:one memgraph:two falkordb:one falkordb:two"
	if got := strings.Join(v.turns, " "); got != round+" "+round {
		t.Error(got)
	}
}

func TestOnlyAMendedTextIsMeasuredAgain(t *testing.T) {
	v := newThreeVendors(t)
	run, err := v.run(t, "RETURN 3 AS n")
	must(t, err)
	wantEach(t, run, map[string]results.Agreement{"one": results.SameAnswers, "two": results.AnswersDiffer})
	if err := Outcome(run); fault.ExitCode(err) != fault.ExitGate || !strings.Contains(err.Error(), "sums/default/main/two") {
		t.Errorf("got %v", err)
	}
	if detail := run.Measurements[1].Answers[0].Detail; !strings.HasPrefix(detail, "memgraph and neo4j against falkordb, in execution 1") ||
		!strings.HasSuffix(detail, `: ["2"] on memgraph, and ["3"] on falkordb`) {
		t.Error(detail)
	}

	v.options.Resume = run
	v.fakes["neo4j"].refuse = func() bool { return true }
	kept, err := v.run(t, "RETURN 2 AS n")
	if err == nil || len(v.turns) > 0 {
		t.Fatalf("a server that did not start gave %v after %q", err, v.turns)
	}
	wantEach(t, kept, map[string]results.Agreement{"one": results.SameAnswers, "two": results.AnswersDiffer})

	v.fakes["neo4j"].refuse = nil
	v.fakes["memgraph"].unbound = errors.New("the sample timed out")
	kept, err = v.run(t, "RETURN 2 AS n")
	if err == nil || !strings.Contains(err.Error(), "the sample timed out") {
		t.Fatalf("a query that was not bound gave %v", err)
	}
	wantEach(t, kept, map[string]results.Agreement{"one": results.SameAnswers, "two": results.AnswersDiffer})

	v.fakes["memgraph"].unbound = nil
	run, err = v.run(t, "RETURN 2 AS n")
	must(t, err)
	must(t, Outcome(run))
	wantEach(t, run, map[string]results.Agreement{"one": results.SameAnswers, "two": results.SameAnswers})
	if got := strings.Join(v.turns, " "); got != "falkordb:two falkordb:two" {
		t.Error(got)
	}
}

func TestVendorsDoNotResumeOnDataThatHasChanged(t *testing.T) {
	v := newThreeVendors(t)
	for _, f := range v.fakes {
		f.foreign = true
	}
	run, err := v.run(t, "RETURN 2 AS n")
	must(t, err)
	v.options.Resume = run
	v.fakes["falkordb"].nodes++
	if _, err := v.run(t, "RETURN 2 AS n"); fault.ExitCode(err) != fault.ExitInput || len(v.turns) > 0 {
		t.Errorf("got %v after %q", err, v.turns)
	}
}
