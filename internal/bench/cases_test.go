package bench

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/secret"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

func TestEachChoiceOfProcessorsGetsAServerOfItsOwn(t *testing.T) {
	f := newFake(results.Native)
	first, second := f.benchmark(t, "main/buy"), f.benchmark(t, "main/find")
	first.Target.Config.CPUs, first.Method.Load.CPUs = []int{0, 1}, []int{2}
	second.Target.Config.CPUs, second.Method.Load.CPUs = []int{1, 2}, []int{0}
	options := Options{CacheDir: t.TempDir(), newRunner: func(_ context.Context, config runners.Config) (runner, error) {
		pinned := newFake(results.Native)
		pinned.info.CPUs = config.CPUs
		return pinned, nil
	}}
	run := measured(t, options, first, second)
	for _, m := range run.Measurements {
		if cpus := run.TargetOf(m.Key).CPUs; slices.Contains(cpus, m.Settings.ClientCPUs[0]) {
			t.Errorf("the client of %s had %v and the server %v", m.Name(), m.Settings.ClientCPUs, cpus)
		}
	}
	if name := run.Measurements[1].Target; name != "fake[server-cpus=1,2]" {
		t.Errorf("the second target is %s", name)
	}
}

func TestSecretVariablesStayOutOfTheResultAndApart(t *testing.T) {
	f := newFake(results.Native)
	f.before = func(pool querygen.Spec) error {
		if text := pool.Parts[0].Queries[0].Statements[0]; strings.Contains(text, "second") {
			return errors.New("cannot run " + text[:len(text)-3])
		}
		return nil
	}
	secrets := &secret.Set{}
	var benchmarks []Benchmark
	for _, password := range []string{"the-first-hunter2", "the-second-hunter2"} {
		b := f.benchmark(t, "more/log_in")
		b.Secrets = secrets
		b.Variables = map[string]string{"password": password}
		benchmarks = append(benchmarks, b)
	}
	run, err := Run(t.Context(), casesOf(t, benchmarks...), f.options(t))
	must(t, err)
	text, err := json.Marshal(run)
	must(t, err)
	if first, second := run.Measurements[0], run.Measurements[1]; strings.Contains(string(text), "hunt") ||
		first.ID() == second.ID() || len(first.Checks) != 1 || second.Reason != "cannot run RETURN '(hidden)" {
		t.Errorf("the result is %s", text)
	}
}
