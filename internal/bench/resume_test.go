package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// interrupted returns the options that resume a run which Ctrl-C ended in its fourth load.
func interrupted(t *testing.T, f *fake, b Benchmark) Options {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.before = func(querygen.Spec) error {
		if len(f.loads) == 4 {
			cancel()
		}
		return nil
	}
	options := f.options(t)
	run, err := Run(ctx, casesOf(t, b), options)
	if !errors.Is(err, ErrInterrupted) || !run.Interrupted || f.up != 0 {
		t.Fatalf("got %v, and %d servers are up", err, f.up)
	}
	f.before = nil
	f.events = nil
	options.Resume = run
	return options
}

func TestResumeRunsOnlyWhatIsMissing(t *testing.T) {
	f := newFake(results.Native)
	f.licensed = true
	b := calibrated(t, f, "main")
	b.Method.Authorization = true
	b.Method.Restart = OnWrite
	options := interrupted(t, f, b)
	run := measured(t, options, b)
	if want := "import start authorize find"; f.story() != want || len(run.Measurements) != 4 || run.Interrupted {
		t.Errorf("got %q and %d measurements", f.story(), len(run.Measurements))
	}
}

func TestResumeRefusesWhatWouldMixUnlikeRepetitions(t *testing.T) {
	for want, change := range map[string]func(*fake, *Benchmark){
		"(busy polling)":  func(_ *fake, b *Benchmark) { b.Method.Load.BusyPoll = true },
		"(count)":         func(_ *fake, b *Benchmark) { b.Method.Count++ },
		"(build)":         func(f *fake, _ *Benchmark) { f.info.Build = "second" },
		"do not ask for":  func(_ *fake, b *Benchmark) { b.Method.Load.Workers++ },
		"(client CPUs)":   func(_ *fake, b *Benchmark) { b.Method.Load.CPUs = []int{1} },
		"(setting cache)": func(f *fake, _ *Benchmark) { f.info.Settings = map[string]string{"cache": "1"} },
	} {
		f := newFake(results.Native)
		b := f.benchmark(t, "main")
		b.Method.Repeat = 3
		options := interrupted(t, f, b)
		change(f, &b)
		_, err := Run(t.Context(), casesOf(t, b), options)
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) || f.story() != "" {
			t.Errorf("%s: got %v after %q", want, err, f.story())
		}
	}
}

func TestResumeRefusesAnotherWarmUpLimitUnlessTheFileHasNone(t *testing.T) {
	f := newFake(results.Native)
	b := f.benchmark(t, "main")
	b.Method.Repeat = 3
	b.Method.WarmUp = Steady
	options := interrupted(t, f, b)
	b.Method.WarmUpLimit *= 2
	if _, err := Run(t.Context(), casesOf(t, b), options); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), "(warm-up limit)") {
		t.Errorf("got %v", err)
	}
	for _, m := range options.Resume.Measurements {
		m.Settings.WarmUpLimit = 0
	}
	measured(t, options, b)
}

func TestAResumedRunForgetsThatAServerDidNotStart(t *testing.T) {
	f := newFake(results.Native)
	b := f.benchmark(t, "main/find")
	b.Method.Repeat = 3
	f.refuse = func() bool { return len(f.loads) == 2 }
	options := f.options(t)
	broken, err := Run(t.Context(), casesOf(t, b), options)
	if err != nil || !slices.Contains(codes(broken.Measurements[0].Caveats), results.NotStarted) {
		t.Fatalf("got %v and %+v", err, broken.Measurements[0])
	}
	f.refuse = nil
	options.Resume = broken
	if m := measured(t, options, b).Measurements[0]; len(m.Repetitions) != 3 || len(f.loads) != 3 || slices.Contains(codes(m.Caveats), results.NotStarted) {
		t.Errorf("got %+v", m)
	}
}

func TestAProfileFollowsTheSamplesOfAKeptServerAndIsOwedAfterAResume(t *testing.T) {
	f := newFake(results.Native)
	b := f.benchmark(t, "main")
	b.Method.Restart = Never
	options := f.options(t)
	options.Profile = true
	options.Resume = measured(t, options, b)
	if want := "import start buy find profile start profile"; f.story() != want {
		t.Errorf("got %q", f.story())
	}
	// The fake's profiler refuses, so both measurements still lack a profile.
	f.events = nil
	measured(t, options, b)
	if want := "import start profile start profile"; f.story() != want {
		t.Errorf("got %q", f.story())
	}
}
