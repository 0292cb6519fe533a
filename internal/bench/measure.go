package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// measure adds one repetition to a measurement. One that fails is kept too, unless it was interrupted.
func (st *stage) measure(ctx context.Context, m *measurement) error {
	if m.Method.searches() {
		return st.searchCapacity(ctx, m)
	}
	r, err := st.ready(ctx, m)
	if err != nil {
		return err
	}
	caveats, err := st.window(ctx, m, m.Method.Load, &r)
	if err == nil {
		err = m.tolerate(r.Load)
	}
	if err == nil {
		err = st.inspect(ctx, m, r.Load)
	}
	if err == nil {
		err = st.keepTriedCount(m, r.Load)
	}
	if err == nil {
		st.addLiveMemory(ctx, m, &r)
	}
	if r.Load == nil || err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		r.Error = m.storable(err)
	}
	m.result.Repetitions = append(m.result.Repetitions, r)
	results.AddCaveats(&m.result.Caveats, caveats...)
	return err
}

// ready provides a warmed-up server and a sized pool, and returns a repetition that says how long that took.
func (st *stage) ready(ctx context.Context, m *measurement) (results.Repetition, error) {
	r := results.Repetition{Started: time.Now().UTC()}
	if err := st.live.acquire(ctx, m.Method.Restart); err != nil {
		return r, err
	}
	// Remote clients run the warm-up too, so that the server does not cool while it waits for them.
	if err := st.live.connect(ctx, m.clients, m.Key.Authorized); err != nil {
		return r, err
	}
	if !st.live.used {
		r.StartupSeconds = st.live.server.startup().Seconds()
	}
	sized := st.size(m)
	if m.Method.WarmUp == Cold {
		return r, nil
	}
	began := time.Now()
	err := st.warmUp(ctx, m)
	if err == nil && !sized {
		err = st.calibrate(ctx, m)
	}
	if err == nil && (m.result.Writes || m.Method.WarmUp == Hot) {
		err = st.live.server.Tidy(ctx)
	}
	r.WarmUpSeconds = time.Since(began).Seconds()
	return r, err
}

// window runs the measurement's pool into r, and meters the server only while the clock runs.
func (st *stage) window(ctx context.Context, m *measurement, options load.Options, r *results.Repetition) ([]results.Caveat, error) {
	total, unit := m.pool.Count, progress.Queries
	if options.Duration > 0 {
		total, unit = int64(options.Duration.Seconds()), progress.Seconds
	}
	task := st.session.options.Progress.Begin("measuring "+m.Key.Name(), total, unit)
	defer task.End()
	if st.live.written {
		m.warn("not-restored", "The graph still held the writes of earlier measurements.")
	}
	w := watch{server: st.live.server, probes: m.probes}
	defer w.stop(ctx)
	var done int64
	summary, err := st.run(ctx, m, m.pool, options, load.Hooks{
		Connected: w.start,
		Finished:  func() { w.stop(ctx) },
		Interval: func(i results.Interval) bool {
			done += i.Successes + i.Failures
			if unit == progress.Seconds {
				task.Add(1)
			} else {
				task.Add(i.Successes + i.Failures)
			}
			st.session.options.Interval(m.Key, false, i)
			return !m.overruns(i.Offset+i.Seconds, done)
		},
	})
	r.Load = summary
	r.Usage = w.usage
	if err = cmp.Or(err, ctx.Err(), w.err); err != nil {
		return nil, err
	}
	if m.Method.LoadOn.On == remote.Kubernetes {
		// Neither the clients nor the server are on this machine.
		w.machine = machineUse{}
	} else {
		r.MachineSpeed = st.session.options.machineSpeed(seconds(summary.Seconds)) * w.machine.shareLeft(*r)
	}
	if r.Usage != nil && !m.Method.Track {
		r.Usage.Track = everySecond(r.Usage.Track)
	}
	return slices.Concat(summary.Caveats, w.machine.noise(*r), loadCaveats(m, summary, w.compiled)), nil
}

// run sends a load, and hides the secrets in its summary.
func (st *stage) run(ctx context.Context, m *measurement, pool querygen.Spec, options load.Options, hooks load.Hooks) (*results.Load, error) {
	summary, err := st.live.run(ctx, pool, options, hooks)
	if summary != nil {
		m.hideSecrets(summary)
	}
	return summary, err
}

// A watch reads the server's and the machine's counters at both ends of a window.
type watch struct {
	server server
	meter  *runners.Meter
	// started counts the probes that are owed a Stop.
	probes  []probe
	started int

	usage    *results.Usage
	machine  machineUse
	compiled time.Duration
	err      error
}

func (w *watch) start(ctx context.Context) error {
	for _, p := range w.probes {
		w.started++
		if err := p.Start(ctx); err != nil {
			return err
		}
	}
	w.compiled, _ = w.server.CompilerCPU()
	w.machine = readMachineUse()
	w.meter = w.server.Meter(true)
	return nil
}

func (w *watch) stop(ctx context.Context) {
	if w.meter != nil {
		w.usage, w.err = w.meter.Stop()
		w.meter = nil
		w.machine = readMachineUse().since(w.machine)
		compiled, _ := w.server.CompilerCPU()
		w.compiled = compiled - w.compiled
	}
	for _, p := range w.probes[:w.started] {
		p.Stop(ctx)
	}
	w.started = 0
}

// everySecond thins a track to what a chart needs.
func everySecond(track []results.UsageSample) (thin []results.UsageSample) {
	for i, sample := range track {
		if i == 0 || i == len(track)-1 || int(sample.Offset) > int(track[i-1].Offset) {
			thin = append(thin, sample)
		}
	}
	return thin
}

// tolerate returns the error of a load with more failures than the measurement allows.
func (m *measurement) tolerate(s *results.Load) error {
	if s.Streams != nil {
		return m.tolerateStreams(s)
	}
	if s.Successes == 0 || s.ErrorRate() > m.Method.Load.MaxErrorRate {
		return errors.New(describeFailures(s))
	}
	return nil
}

func describeFailures(s *results.Load) string {
	if len(s.Errors) == 0 {
		return "no query was answered"
	}
	return fmt.Sprintf("%s of %s failed: %s: %s", phrase.Grouped(s.Failures), phrase.Counted(s.Successes+s.Failures, "query"), s.Errors[0].Code, s.Errors[0].Sample)
}
