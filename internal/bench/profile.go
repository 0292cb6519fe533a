package bench

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// A probe starts and stops with a window. It may slow the server, so such a window is never a sample.
type probe interface {
	Start(context.Context) error
	Stop(context.Context)
}

// An observation is one more repetition of a measurement, under a profiler, the user's tool or both.
type observation struct {
	profile bool
	command string
	// duration, if set, replaces the measurement's own count or time, and apart keeps server and client on different processors.
	duration time.Duration
	apart    bool
}

// observeIfDone follows a measurement's last repetition with the one that the user asked to watch.
func (s *session) observeIfDone(ctx context.Context, st *stage, m *measurement) error {
	o := observation{profile: s.options.Profile, command: s.options.OnWindow}
	if !m.unobserved || m.pending() || m.result.Status != results.Done || m.result.HeldNoRate() || o == (observation{}) {
		return nil
	}
	m.unobserved = false
	return errors.Join(orInterrupted(ctx, cmp.Or(s.observe(ctx, st, m, o), ctx.Err())), s.save(s.run))
}

// observe never fails a measurement: what goes wrong becomes a caveat, and the error is one that ends the run.
func (s *session) observe(ctx context.Context, st *stage, m *measurement, o observation) error {
	if err := s.activate(st); err != nil {
		return err
	}
	if err := st.observe(ctx, m, o); err != nil && ctx.Err() == nil {
		m.warn(results.NoProfile, "There is no profile: %s.", m.storable(err))
	}
	s.record(m)
	// A probe may have changed the server, as the flight recorder does.
	return st.live.release(ctx, Each)
}

func (st *stage) observe(ctx context.Context, m *measurement, o observation) error {
	// The copy keeps this repetition's caveats from the figures.
	extra := *m
	extra.result = new(*m.result)
	extra.result.Caveats = nil
	options := o.options(m)
	if err := st.live.acquire(ctx, m.Method.Restart); err != nil {
		return err
	}
	var profiler runners.Profiler
	var refusal error
	if o.profile {
		if profiler, refusal = st.live.server.Profiler(ctx, expectedCPU(m, options)); refusal == nil {
			extra.probes = append(extra.probes, profiler)
		}
	}
	tool := &userTool{command: o.command, server: st.live.server, key: m.Key}
	if o.command != "" {
		extra.probes = append(extra.probes, tool)
	}
	if len(extra.probes) == 0 {
		return refusal
	}
	r, err := st.ready(ctx, &extra)
	if err != nil {
		return err
	}
	if serverCPUs, clientCPUs := m.sliceCPUs(); o.apart && serverCPUs != nil {
		defer st.live.server.Confine(serverCPUs)()
		options.CPUs = clientCPUs
	}
	_, err = st.window(ctx, &extra, options, &r)
	st.finishTool(ctx, m, tool)
	if !o.profile || refusal != nil {
		return cmp.Or(err, refusal)
	}
	recorded, collectErr := profiler.Collect(ctx)
	if err = cmp.Or(err, collectErr); err != nil {
		return err
	}
	return m.keepProfile(recorded, r)
}

// options repeat the measurement's load or, of a search, the step that confirmed its rate.
func (o observation) options(m *measurement) load.Options {
	options := m.Method.Load
	if c := m.result.Capacity; c != nil {
		options = m.Method.atRate(results.Rate{QPS: c.MaxRate, Poisson: options.Rate.Poisson})
		options.Duration = m.Method.StepDuration
	}
	if o.duration > 0 {
		options.Duration = o.duration
		options.Streams = startingAtOnce(options.Streams)
	}
	return options
}

// expectedCPU is the processor time that the server will take for a load, going by the latest repetition.
func expectedCPU(m *measurement, options load.Options) time.Duration {
	counted := m.result.Counted()
	if len(counted) == 0 || counted[len(counted)-1].Usage == nil {
		return options.Duration
	}
	last := counted[len(counted)-1]
	return seconds(last.Usage.CPUSeconds * cmp.Or(options.Duration.Seconds(), last.Load.Seconds) / last.Load.Seconds)
}

func (m *measurement) keepProfile(p *results.Profile, r results.Repetition) error {
	if err := m.tolerate(r.Load); err != nil {
		return err
	}
	if p.Samples() == 0 {
		return errors.New("the window was too short for a sample")
	}
	unnamed := p.Shares(func(f results.Frame) string {
		if f.Function == "" && f.Library != profile.Kernel {
			return f.Library
		}
		return ""
	})
	const noticeable = 0.1
	for library, share := range unnamed {
		if library != "" && share > noticeable {
			m.warn(results.NoNames, "The profile has no function names for %s, which is stripped: profile a build that keeps its symbols, such as CMake's RelWithDebInfo.",
				strings.Replace(library, profile.Server, "the server", 1))
		}
	}
	if r.Usage != nil {
		runners.WithKernel(p, r.Usage.Counters)
	}
	m.result.Profile = p
	return nil
}

// A userTool is the probe of --on-window.
type userTool struct {
	command string
	server  server
	key     results.Key
	running *runners.Tool
}

func (t *userTool) Start(context.Context) (err error) {
	t.running, err = t.server.StartTool(t.command, "BENCHGRAPH_MEASUREMENT="+t.key.Name(), "BENCHGRAPH_TARGET="+t.key.Target)
	return err
}

func (t *userTool) Stop(context.Context) {
	if t.running != nil {
		t.running.Interrupt()
	}
}

// finishTool waits for the user's tool, and passes on what it printed.
func (st *stage) finishTool(ctx context.Context, m *measurement, t *userTool) {
	if t.running == nil {
		return
	}
	output, err := t.running.Wait(ctx)
	for line := range strings.Lines(output) {
		st.session.options.Progress.Note("--on-window: %s", phrase.OneLine(line))
	}
	if err != nil && ctx.Err() == nil {
		m.warn("on-window-failed", "The command of --on-window failed: %v.", err)
	}
}

// profileTime is how long a duel profiles each side.
const profileTime = 2 * time.Second

// profileCost is about what profiling both sides of one measurement takes.
func (d *duel) profileCost() time.Duration {
	side := profileTime + 3*time.Second
	if d.schedule.jit {
		side += d.schedule.WarmUp + 10*time.Second
	}
	return 2 * side
}

// profile gives both sides of a bout a profile, one after the other, if that ends before the deadline.
func (d *duel) profile(parent context.Context, id string) (sides [2]*results.Measurement, err error) {
	ctx, cancel := context.WithDeadline(parent, d.deadline)
	defer cancel()
	b := d.bouts[slices.IndexFunc(d.bouts, func(b *bout) bool { return b.id() == id })]
	sides = [2]*results.Measurement{b.sides[0].m.result, b.sides[1].m.result}
	for _, s := range b.sides {
		err = d.observe(ctx, s.stage, s.m, observation{profile: true, duration: profileTime, apart: true})
		if s.m.result.Profile == nil && ctx.Err() != nil {
			s.m.warn(results.NoProfile, "There is no profile: the budget ran out.")
		}
		if err != nil || s.m.result.Profile == nil {
			break
		}
	}
	return sides, errors.Join(err, parent.Err(), d.stopServers(), d.saveSides())
}
