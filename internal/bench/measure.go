package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// measure adds one repetition to a job. One that fails is kept too, unless it was interrupted.
func (st *stage) measure(ctx context.Context, j *job) error {
	if len(j.Method.Objective) > 0 {
		return st.searchCapacity(ctx, j)
	}
	r, err := st.ready(ctx, j)
	if err != nil {
		return err
	}
	caveats, err := st.window(ctx, j, j.Method.Load, &r)
	if err == nil {
		err = j.tolerate(r.Load)
	}
	if err == nil {
		err = st.inspect(ctx, j, r.Load)
	}
	if r.Load == nil || err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		r.Error = err.Error()
	}
	j.result.Repetitions = append(j.result.Repetitions, r)
	results.AddCaveats(&j.result.Caveats, caveats...)
	return err
}

// ready provides a warmed-up server, and returns a repetition that says how long that took.
func (st *stage) ready(ctx context.Context, j *job) (results.Repetition, error) {
	r := results.Repetition{Started: time.Now().UTC()}
	if err := st.acquire(ctx, j); err != nil {
		return r, err
	}
	if err := st.hire(ctx, j); err != nil {
		return r, err
	}
	if !st.used {
		r.StartupSeconds = st.server.Startup.Seconds()
	}
	if st.written {
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("not-restored", "The graph still held the writes of earlier measurements."))
	}
	st.used = true
	began := time.Now()
	if err := st.warmUp(ctx, j); err != nil {
		return r, err
	}
	if j.Method.WarmUp != Cold {
		r.WarmUpSeconds = time.Since(began).Seconds()
	}
	return r, nil
}

// window runs the job's pool into r, and meters the server only while the clock runs.
func (st *stage) window(ctx context.Context, j *job, options load.Options, r *results.Repetition) ([]results.Caveat, error) {
	total, unit := j.pool.Count, progress.Queries
	if options.Duration > 0 {
		total, unit = int64(options.Duration.Seconds()), progress.Seconds
	}
	task := st.session.options.Progress.Begin("measuring "+j.Key.Name(), total, unit)
	defer task.End()
	w := watch{server: st.server}
	defer w.stop()
	st.written = st.written || j.result.Writes
	summary, err := st.drive(ctx, j.pool, options, load.Hooks{
		Connected: func(context.Context) error { w.start(); return nil },
		Finished:  w.stop,
		Interval: func(i results.Interval) bool {
			if unit == progress.Seconds {
				task.Add(1)
			} else {
				task.Add(i.Successes + i.Failures)
			}
			st.session.observe(j, false, i)
			return true
		},
	})
	r.Load, r.Usage = summary, w.usage
	if err = cmp.Or(err, ctx.Err(), w.err); err != nil {
		return nil, err
	}
	if j.Method.LoadOn.On == remote.Kubernetes {
		// Neither the clients nor the server are on this machine.
		w.machine = machineUse{}
	}
	if r.Usage != nil && !j.Method.Track {
		r.Usage.Track = everySecond(r.Usage.Track)
	}
	return slices.Concat(summary.Caveats, w.machine.noise(*r), doubts(j, summary, w.compiled)), nil
}

// A watch reads the server's and the machine's counters at both ends of a window.
type watch struct {
	server *runners.Server
	meter  *runners.Meter

	usage    *results.Usage
	machine  machineUse
	compiled time.Duration
	err      error
}

func (w *watch) start() {
	w.compiled, _ = w.server.CompilerCPU()
	w.machine = readMachineUse()
	w.meter = w.server.Meter(true)
}

func (w *watch) stop() {
	if w.meter == nil {
		return
	}
	w.usage, w.err = w.meter.Stop()
	w.machine = readMachineUse().since(w.machine)
	compiled, _ := w.server.CompilerCPU()
	w.meter, w.compiled = nil, compiled-w.compiled
}

// everySecond thins a track to what a chart needs.
func everySecond(track []results.UsageSample) []results.UsageSample {
	var thin []results.UsageSample
	for i, sample := range track {
		if i == 0 || i == len(track)-1 || int(sample.Offset) > int(track[i-1].Offset) {
			thin = append(thin, sample)
		}
	}
	return thin
}

// tolerate returns the error of a load with more failures than the job allows.
func (j *job) tolerate(s *results.Load) error {
	if s.Successes == 0 || float64(s.Failures) > j.Method.Load.MaxErrorRate*float64(s.Successes+s.Failures) {
		return errors.New(describeFailures(s))
	}
	return nil
}

func describeFailures(s *results.Load) string {
	if len(s.Errors) == 0 {
		return "no query was answered"
	}
	return fmt.Sprintf("%d of %d queries failed: %s: %s", s.Failures, s.Successes+s.Failures, s.Errors[0].Code, s.Errors[0].Sample)
}
