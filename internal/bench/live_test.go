package bench

import (
	"errors"
	"slices"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func TestThePolicySaysWhenTheGraphIsRestored(t *testing.T) {
	for _, c := range []struct {
		place   results.Place
		foreign bool
		policy  Restart
		want    string
	}{
		{results.Native, false, Each, "import start start buy start find start buy start find"},
		{results.Native, false, OnWrite, "import start buy start find buy start find"},
		{results.Native, false, Never, "import start buy find buy find"},
		{results.External, false, Each, "import buy import find buy import find"},
		{results.External, false, OnWrite, "import buy import find buy import find"},
		{results.External, false, Never, "import buy find buy find"},
		{results.External, true, Each, "import buy find buy find"},
	} {
		f := newFake(c.place)
		f.foreign = c.foreign
		b := f.benchmark(t, "main")
		b.Method.Restart = c.policy
		b.Method.Repeat = 2
		run := measured(t, f.options(t), b)
		if f.story() != c.want || f.up != 0 {
			t.Errorf("%+v: got %q, and %d servers are up", c, f.story(), f.up)
		}
		warned := slices.Contains(codes(run.Measurements[1].Caveats), "not-restored")
		if met := f.loads[1].written > 0; met != warned || met != (c.policy == Never || c.foreign) {
			t.Errorf("%+v: the read met %d writes, and the caveat is %v", c, f.loads[1].written, warned)
		}
	}
}

func TestWritesThatStayGoOnInThePoolAndAddUp(t *testing.T) {
	for policy, want := range map[Restart][]int64{Never: {10, 20, 30, 40}, Each: {10, 10, 10, 10}} {
		f := newFake(results.Native)
		one, two := f.benchmark(t, "main/buy"), f.benchmark(t, "main/buy")
		one.Method.Restart = policy
		one.Method.Repeat = 2
		two.Method = one.Method
		two.Method.Load.Workers = 2
		measured(t, f.options(t), one, two)
		if !slices.Equal(f.checked, want) || len(slices.Compact(slices.Sorted(slices.Values(f.written)))) != len(f.written) {
			t.Errorf("%s: invariants were told of %v runs, and the graph holds %v", policy, f.checked, f.written)
		}
	}
}

func TestAFailureCostsOneMeasurementAndItsServer(t *testing.T) {
	f := newFake(results.Native)
	f.before = func(pool querygen.Spec) error {
		if writes(pool) {
			return errors.New("the server died")
		}
		return nil
	}
	b := f.benchmark(t, "main")
	b.Method.Restart = Never
	b.Method.Repeat = 2
	run, err := Run(t.Context(), casesOf(t, b), f.options(t))
	must(t, err)
	if want := "import start buy start find find"; f.story() != want || run.Measurements[0].Reason != "the server died" || len(run.Measurements[1].Repetitions) != 2 {
		t.Errorf("got %q and %v", f.story(), Outcome(run))
	}
}

func TestTheAuthorizationPassLogsInAndOut(t *testing.T) {
	f := newFake(results.Native)
	f.licensed = true
	b := f.benchmark(t, "main/find")
	b.Method.Authorization = true
	b.Method.Restart = Never
	b.Method.Repeat = 2
	run := measured(t, f.options(t), b)
	if want := "import start find authorize find deauthorize find authorize find"; f.story() != want || !run.Measurements[1].Authorized {
		t.Errorf("got %q", f.story())
	}
}

func TestEachStorageModeIsRecordedAsATarget(t *testing.T) {
	fakes := map[results.StorageMode]*fake{results.Transactional: newFake(results.Native), results.Analytical: newFake(results.Native)}
	var benchmarks []Benchmark
	for mode, f := range fakes {
		f.info.StorageMode = mode
		b := f.benchmark(t, "main/find")
		b.Target.Config.StorageMode = mode
		benchmarks = append(benchmarks, b)
	}
	options := Options{CacheDir: t.TempDir(), newRunner: byStorageMode(fakes)}
	if run := measured(t, options, benchmarks...); len(run.Targets) != 2 {
		t.Errorf("the targets are %+v", run.Targets)
	}
}

func TestADuelImportsWhicheverGraphAnExternalServerLacks(t *testing.T) {
	f := newFake(results.External)
	var benchmarks []Benchmark
	for _, side := range []string{"base", "head"} {
		for _, items := range []string{"5", "6"} {
			b := f.benchmark(t, "main")
			b.Target.Name = side
			b.Variables = map[string]string{"items": items}
			benchmarks = append(benchmarks, b)
		}
	}
	comparison, err := Duel(t.Context(), scheduleOf(t, 0, benchmarks...), f.options(t), compare.DefaultOptions())
	must(t, err)
	if comparison.Rounds < 3 || f.mostUp != 1 {
		t.Errorf("%d rounds with up to %d servers", comparison.Rounds, f.mostUp)
	}
	for i, l := range f.loads[:3*8] {
		if want := f.loads[i%8/4*4].graph; l.graph != want || l.written > 0 || f.loads[0].graph == f.loads[4].graph {
			t.Fatalf("load %d met %+v: %s", i, l, f.story())
		}
	}
}
