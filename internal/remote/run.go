package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/results"
)

// CaveatUnevenShards says that some clients were done well before others.
const CaveatUnevenShards results.CaveatCode = "uneven-shards"

// abortTimeout is how long clients have to report what they did before an interrupt.
const abortTimeout = 20 * time.Second

// Run is load.Job's Run on the fleet. Workers and rate are totals, the hooks see the clients as one, and
// the summary's times are by this machine's clock. A lost client fails the run without a summary.
func (f *Fleet) Run(ctx context.Context, job load.Job, hooks load.Hooks) (*results.Load, error) {
	if f.broken != nil {
		return nil, f.broken
	}
	job.Endpoint.URI = f.uri
	jobs, err := divide(job, len(f.clients))
	if err != nil {
		return nil, err
	}
	if f.broken = f.compareClocks(ctx); f.broken != nil {
		return nil, f.broken
	}
	r := &run{clients: f.clients[:len(jobs)], hooks: hooks, ticks: load.NewTicks(len(jobs)), summaries: make([]*results.Load, len(jobs))}
	if f.broken = f.runJobs(ctx, r, jobs); f.broken != nil {
		return nil, cmp.Or(context.Cause(ctx), f.broken)
	}
	summary, err := r.merge()
	return summary, cmp.Or(r.failure, err)
}

// divide gives each client an equal share. With fewer workers than clients, as in a calibration, the rest get none.
func divide(job load.Job, clients int) ([]load.Job, error) {
	if len(job.Options.Streams) > 0 {
		return divideStreams(job, clients)
	}
	clients = max(1, min(clients, job.Options.Workers))
	if err := cmp.Or(Config{Replicas: clients}.CheckWorkers(job.Options.Workers), checkSize(job)); err != nil {
		return nil, err
	}
	job.Options.Workers /= clients
	jobs := slices.Repeat([]load.Job{job}, clients)
	if clients > 1 {
		for i := range jobs {
			jobs[i].Options.Shard = results.Shard{Index: i + 1, Count: clients}
		}
	}
	return jobs, nil
}

func checkSize(job load.Job) error {
	encoded, err := json.Marshal(job)
	if len(encoded) > load.MaxJobBytes {
		return fault.Input("the description of this pool takes %d MiB, and a remote client takes at most %d: "+
			"generate parameter values instead of listing them, or sample fewer", len(encoded)>>20+1, load.MaxJobBytes>>20)
	}
	return err
}

// runJobs follows a run until every client has answered. Its error means that some never will.
func (f *Fleet) runJobs(ctx context.Context, r *run, jobs []load.Job) error {
	fingerprint := jobs[0].Pool.Fingerprint()
	for i, c := range r.clients {
		if err := c.send(wire.Message{Kind: wire.Run, Job: &jobs[i], Fingerprint: fingerprint}); err != nil {
			return err
		}
	}
	defer r.stopClock()
	err := f.follow(ctx, r)
	if err == nil || ctx.Err() == nil {
		return err
	}
	r.fail(context.Cause(ctx))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
	defer cancel()
	return f.follow(ctx, r)
}

func (f *Fleet) follow(ctx context.Context, r *run) error {
	for r.answered < len(r.clients) {
		e, err := f.receive(ctx)
		if err != nil {
			return err
		}
		if !r.handle(ctx, e) {
			return f.unexpected(e)
		}
	}
	return nil
}

// A run is one job under way on several clients.
type run struct {
	clients []*client
	hooks   load.Hooks
	ticks   *load.Ticks
	// These count the clients that have come so far.
	connected, finished, answered int
	// timing is true between the hooks Connected and Finished.
	timing    bool
	summaries []*results.Load
	// failure is the first, of which the others are consequences.
	failure error
}

// handle reports whether the message belongs in a run.
func (r *run) handle(ctx context.Context, e event) bool {
	switch {
	case e.from >= len(r.clients):
		return false
	case e.Kind == wire.Connected:
		r.connected++
		if r.connected == len(r.clients) && r.failure == nil {
			r.start(ctx)
		}
	case e.Kind == wire.Interval && e.Interval != nil:
		r.ticks.Add(e.from, *e.Interval)
		r.showTicks()
	case e.Kind == wire.Finished:
		r.finished++
		if r.finished == len(r.clients) {
			r.stopClock()
		}
	case e.Kind == wire.Result && (e.Summary != nil || e.Failure != nil):
		r.answered++
		r.summaries[e.from] = e.Summary
		if e.Failure != nil {
			r.fail(fmt.Errorf("%s: %w", r.clients[e.from].name(), e.Failure))
		}
		r.ticks.End(e.from)
		r.showTicks()
	default:
		return false
	}
	return true
}

// start names one moment to all clients, each by its own clock, far enough ahead for the message to arrive.
func (r *run) start(ctx context.Context) {
	if r.hooks.Connected != nil {
		if err := r.hooks.Connected(ctx); err != nil {
			r.fail(err)
			return
		}
	}
	r.timing = true
	at := time.Now().Add(r.notice())
	for _, c := range r.clients {
		_ = c.send(wire.Message{Kind: wire.Start, Time: at.Add(c.ahead)})
	}
}

// notice is zero for one client, which waits for nobody, so that a server's meter covers little but the run.
func (r *run) notice() (d time.Duration) {
	if len(r.clients) > 1 {
		for _, c := range r.clients {
			d = max(d, 50*time.Millisecond+2*c.usualTrip)
		}
	}
	return d
}

func (r *run) stopClock() {
	if r.timing && r.hooks.Finished != nil {
		r.hooks.Finished()
	}
	r.timing = false
}

func (r *run) showTicks() {
	for r.ticks.Ready() {
		interval, err := r.ticks.Next()
		if err != nil {
			r.fail(err)
		} else if r.hooks.Interval != nil && !r.hooks.Interval(interval) {
			r.hooks.Interval = nil
			r.tell(wire.Stop)
		}
	}
}

func (r *run) fail(err error) {
	if r.failure == nil {
		r.failure = err
		r.tell(wire.Abort)
	}
}

func (r *run) tell(kind wire.Kind) {
	for _, c := range r.clients {
		_ = c.send(wire.Message{Kind: kind})
	}
}

// merge returns nil when some client never started.
func (r *run) merge() (*results.Load, error) {
	if slices.Contains(r.summaries, nil) {
		return nil, nil
	}
	for i, c := range r.clients {
		for _, l := range append([]*results.Load{r.summaries[i]}, r.summaries[i].Streams...) {
			l.Started = l.Started.Add(-c.ahead)
		}
	}
	if len(r.summaries[0].Streams) > 0 {
		return r.mergeStreams()
	}
	return r.mergeShards(r.summaries)
}

// mergeShards takes the summaries of the first so many clients.
func (r *run) mergeShards(shards []*results.Load) (*results.Load, error) {
	if len(shards) == 1 {
		return shards[0], nil
	}
	merged, err := load.Merge(shards)
	if err != nil {
		return nil, err
	}
	for _, c := range r.clients[:len(shards)] {
		merged.StartSkewError = max(merged.StartSkewError, c.bestTrip.Seconds())
	}
	merged.Caveats = append(merged.Caveats, unevenness(shards)...)
	return merged, nil
}

// unevenness warns when the end of a run had only a part of its clients, which lowers the throughput.
func unevenness(shards []*results.Load) []results.Caveat {
	byLength := func(a, b *results.Load) int { return cmp.Compare(a.Seconds, b.Seconds) }
	first, last := slices.MinFunc(shards, byLength).Seconds, slices.MaxFunc(shards, byLength).Seconds
	if last-first <= max(last/10, 0.1) {
		return nil
	}
	return []results.Caveat{results.NewCaveat(CaveatUnevenShards, "One client finished its shard in %.2f s and another in %.2f s, so the server "+
		"did not have the whole load for the whole run. A run of a set duration keeps all clients busy.", first, last)}
}
