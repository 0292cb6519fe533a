package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Stream is the options in which the streams of a scenario differ. It runs the part of the pool that has its name.
type Stream struct {
	Name    string        `json:"name"`
	Workers int           `json:"workers"`
	Rate    results.Rate  `json:"rate,omitzero"`
	Think   time.Duration `json:"think,omitempty"`
	// Start is the time from the scenario's start to the stream's. All streams end together.
	Start time.Duration `json:"start,omitempty"`
	First int64         `json:"first,omitempty"`
	Shard results.Shard `json:"shard,omitzero"`
}

// OfStream returns the options of one stream's own run.
func (o Options) OfStream(s Stream) Options {
	for _, other := range o.Streams {
		if other.Name != s.Name {
			o.otherWorkers += other.Workers
		}
	}
	o.Streams, o.StartAt = nil, time.Time{}
	o.Workers, o.Rate, o.Think, o.First, o.Shard = s.Workers, s.Rate, s.Think, s.First, s.Shard
	o.QueryIntervals = true
	if o.Duration > 0 {
		o.Duration -= s.Start
	}
	// With one seed, the Poisson arrivals of two streams would coincide.
	o.Seed += uint64(crc32.ChecksumIEEE([]byte(s.Name)))
	return o
}

// ValidateStream says what is wrong with one stream.
func (o Options) ValidateStream(s Stream) error {
	if s.Start < 0 || o.Duration > 0 && s.Start >= o.Duration {
		return fault.Input("it starts at %v, which is not within the scenario's %v", s.Start, o.Duration)
	}
	return o.OfStream(s).Validate()
}

// Streams returns the streams for which the job's pool has a query. A warm-up may have left a stream none.
func (j Job) Streams() []Stream {
	return slices.DeleteFunc(slices.Clone(j.Options.Streams), func(s Stream) bool {
		_, some := j.Pool.Stream(s.Name)
		return !some
	})
}

func ofStream(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("stream %s: %w", name, err)
}

// A scenario is several runs on one clock, which the caller's hooks see as one.
type scenario struct {
	streams []Stream
	runs    []*run
	hooks   Hooks

	// begin closes when the clock has started at began, or cannot start because of refusal.
	begin   chan struct{}
	began   time.Time
	refusal error
	// cpu is what the process used from then to the end.
	cpu time.Duration

	mu      sync.Mutex
	ticks   *Ticks
	running int
	// failure is the first, of which the others are consequences.
	failure error
}

// runStreams connects every stream, and then starts each at its time. One that cannot go on ends them all.
func (j Job) runStreams(ctx context.Context, hooks Hooks) (*results.Load, error) {
	o := j.Options
	s := &scenario{streams: j.Streams(), hooks: hooks, begin: make(chan struct{})}
	if len(s.streams) == 0 {
		return nil, fault.Input("no part of the pool has the name of a stream")
	}
	var processCPUs []int
	if !o.usesEventLoop() {
		// These clients pin the whole process, which only one of them may do.
		processCPUs, o.CPUs = o.CPUs, nil
	}
	for _, stream := range s.streams {
		r, err := j.newStreamRun(o, stream)
		if err == nil {
			var disconnect func()
			disconnect, err = r.connectWorkers(ctx, hooks.Spares)
			defer disconnect()
		}
		if err != nil {
			return nil, ofStream(stream.Name, err)
		}
		s.runs = append(s.runs, r)
	}
	release, err := Pin(processCPUs)
	if o.usesEventLoop() && len(s.runs) > 1 {
		release, err = shareThreads(s.runs, o.CPUs)
	}
	defer release()
	if err != nil {
		return nil, err
	}
	var loads []*results.Load
	for i, l := range s.measure(ctx, o) {
		if l != nil {
			s.runs[i].nameStream(l, s.streams[i].Name)
			loads = append(loads, l)
		}
	}
	if len(loads) == 0 {
		return nil, cmp.Or(s.refusal, context.Cause(ctx))
	}
	if len(s.runs) > 1 {
		shareCPU(loads, s.cpu)
	}
	return Join(loads), cmp.Or(context.Cause(ctx), s.failure)
}

func (j Job) newStreamRun(o Options, stream Stream) (*run, error) {
	spec, _ := j.Pool.Stream(stream.Name)
	pool, err := querygen.New(spec)
	if err := errors.Join(err, o.ValidateStream(stream)); err != nil {
		return nil, err
	}
	return newRun(j.Endpoint, pool, o.OfStream(stream))
}

// measure returns a summary of each stream, or nil for one that never started.
func (s *scenario) measure(ctx context.Context, o Options) []*results.Load {
	loads := make([]*results.Load, len(s.runs))
	s.running = len(s.runs)
	s.ticks = NewTicks(len(s.runs))
	var ready, done sync.WaitGroup
	for i, stream := range s.streams {
		for n := range stream.Start / o.tick() {
			s.ticks.Add(i, results.Interval{Offset: (n * o.tick()).Seconds()})
		}
	}
	for i, r := range s.runs {
		ready.Add(1)
		isReady := sync.OnceFunc(ready.Done)
		done.Go(func() {
			defer isReady()
			var err error
			loads[i], err = r.measure(ctx, s.hooksOf(i, isReady))
			s.end(i, err)
		})
	}
	ready.Wait()
	s.refusal = cmp.Or(s.failure, context.Cause(ctx))
	if s.refusal == nil {
		s.refusal = awaitStart(ctx, s.hooks, o.StartAt)
	}
	s.began = time.Now()
	before := processCPU()
	close(s.begin)
	done.Wait()
	s.cpu = processCPU() - before
	return loads
}

func (s *scenario) hooksOf(i int, isReady func()) Hooks {
	stream := s.streams[i]
	return Hooks{
		Connected: func(context.Context) error {
			isReady()
			<-s.begin
			if s.refusal == nil {
				sleep(time.Until(s.began.Add(stream.Start)), s.runs[i].stopped)
			}
			return s.refusal
		},
		Interval: func(interval results.Interval) bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.hooks.Interval != nil {
				interval.Offset += stream.Start.Seconds()
				s.ticks.Add(i, interval)
				s.showTicks()
			}
			return true
		},
		Finished: func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.running--
			if s.running == 0 && s.hooks.Finished != nil {
				s.hooks.Finished()
			}
		},
	}
}

// end takes the outcome of a stream.
func (s *scenario) end(i int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.failure == nil {
		s.failure = ofStream(s.streams[i].Name, err)
		s.stop(s.failure)
	}
	s.ticks.End(i)
	s.showTicks()
}

func (s *scenario) showTicks() {
	for s.hooks.Interval != nil && s.ticks.Ready() {
		// Any histograms were encoded by this process, so they decode.
		if interval, _ := s.ticks.Next(); !s.hooks.Interval(interval) {
			s.hooks.Interval = nil
			s.stop(nil)
		}
	}
}

func (s *scenario) stop(cause error) {
	for _, r := range s.runs {
		r.stop(cause)
	}
}

// nameStream makes a run's summary that of a stream, which lists even a sole query, as other streams may have it too.
func (r *run) nameStream(l *results.Load, name string) {
	l.Stream = name
	if len(r.kinds) == 1 {
		l.Queries = []results.QueryTally{{Name: r.kinds[0].Name, Writes: r.kinds[0].Writes, Tally: l.Tally}}
	}
}

// shareCPU splits the client's time by the streams' queries. They share threads, so each has counted the others' time too.
func shareCPU(loads []*results.Load, cpu time.Duration) {
	var queries float64
	for _, l := range loads {
		queries += float64(l.Successes + l.Failures)
	}
	for _, l := range loads {
		l.ClientCPUSeconds = cpu.Seconds() * float64(l.Successes+l.Failures) / max(queries, 1)
	}
}

// Join returns the summary of a scenario, which holds those of its streams and adds up their counts.
// It has no latency: one of all streams together would move with their shares of the queries.
func Join(streams []*results.Load) *results.Load {
	first := slices.MinFunc(streams, func(a, b *results.Load) int { return a.Started.Compare(b.Started) })
	s := &results.Load{Started: first.Started, Streams: streams}
	for _, l := range streams {
		s.Seconds = max(s.Seconds, l.Started.Sub(s.Started).Seconds()+l.Seconds)
		s.Workers += l.Workers
		s.ClientCPUSeconds += l.ClientCPUSeconds
		s.StartSkew, s.StartSkewError = max(s.StartSkew, l.StartSkew), max(s.StartSkewError, l.StartSkewError)
		addCounts(&s.Tally, l.Tally)
		for _, group := range l.Errors {
			s.Errors = addError(s.Errors, group)
		}
		for _, c := range l.Caveats {
			warn(s, c.Code, "Stream %s: %s", l.Stream, c.Message)
		}
	}
	sortErrors(s.Errors)
	setThroughput(s)
	return s
}

// TallyOf returns a query's part of a summary. A pool of one kind has only the total. Of a scenario, it adds up the streams' counts.
func TallyOf(name string, s *results.Load) (t results.Tally) {
	if len(s.Queries)+len(s.Streams) == 0 {
		return s.Tally
	}
	var changed []*int64
	for _, l := range append([]*results.Load{s}, s.Streams...) {
		if i := slices.IndexFunc(l.Queries, func(q results.QueryTally) bool { return q.Name == name }); i >= 0 {
			addCounts(&t, l.Queries[i].Tally)
			changed = append(changed, l.Queries[i].Changed)
		}
	}
	t.Changed = sumKnown(changed)
	return t
}
