// Package load runs a pool of queries on many connections and times them. It schedules, retries and
// records; what goes over the wire is left to the protocol that the endpoint's scheme names.
package load

import (
	"cmp"
	"context"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Pool is the work to run. Its methods are safe for concurrent use.
type Pool interface {
	Len() int64
	Kinds() []querygen.Kind
	// Entry fills e with entry i. Indexes past Len are valid too, for runs that last a set time.
	Entry(i int64, e *querygen.Entry)
}

// A LimitedPool has no sound entries from index Limit on, so a run of a set time ends there.
// A run that cannot start or reach its count before then is refused with ErrPoolExhausted.
type LimitedPool interface {
	Pool
	Limit() int64
}

// Options say how to run a pool.
type Options struct {
	Workers int `json:"workers"`
	// First is the index of the first entry. A run goes on from the one before with that one's First plus its Entries.
	First int64 `json:"first,omitempty"`
	// Duration, when set, keeps the run going for that long instead of once through the pool.
	Duration time.Duration `json:"duration,omitempty"`
	// Rate, when set, opens the loop: queries start on a schedule. Shards divide it among them.
	Rate results.Rate `json:"rate,omitzero"`
	// Think is the time between a worker's reply and its next query, in a closed loop.
	Think time.Duration `json:"think,omitempty"`
	// Streams, when set, make a Job a scenario, and take the place of the options that they have.
	Streams []Stream `json:"streams,omitempty"`
	// Log, when set, makes a Job a replay, which cannot be sent to another machine. The statements
	// of its pool name the shapes to run, and Rate scales the log's own times to that mean.
	Log *replay.Log `json:"-"`
	// Seed drives Poisson arrivals and back-off jitter.
	Seed uint64 `json:"seed,omitempty"`
	// MaxAttempts bounds how often one entry is sent. Zero means once.
	MaxAttempts int `json:"max_attempts,omitempty"`
	// QueryTimeout bounds an entry with all its attempts. Zero means no bound.
	QueryTimeout time.Duration `json:"query_timeout,omitempty"`
	// MaxErrorRate is the tolerated share of failures. A run in which everything
	// fails is not stopped early while the share could still be met.
	MaxErrorRate float64 `json:"max_error_rate,omitempty"`
	// Databases spreads the workers over several databases.
	Databases []string `json:"databases,omitempty"`
	// Rehearse runs every entry that writes in a transaction that is rolled back.
	Rehearse bool `json:"rehearse,omitempty"`
	// Driver sends the queries through the official driver.
	Driver   bool `json:"driver,omitempty"`
	BusyPoll bool `json:"busy_poll,omitempty"`
	// Portable uses a goroutine for each connection on Linux too, as other systems do.
	Portable bool          `json:"portable,omitempty"`
	Shard    results.Shard `json:"shard,omitzero"`
	// StartAt, when set, is when the clock starts, so that shards start together.
	StartAt time.Time `json:"start_at,omitzero"`
	// CPUs pins the client's threads, on Linux.
	CPUs []int `json:"cpus,omitempty"`
	// Tick is the length of an interval. Zero means one second.
	Tick time.Duration `json:"tick,omitempty"`
	// IntervalHistograms keeps each interval's histogram, as a shard always does.
	IntervalHistograms bool `json:"interval_histograms,omitempty"`
	// QueryIntervals splits each interval by query.
	QueryIntervals bool `json:"query_intervals,omitempty"`

	// otherWorkers are those of a scenario's other streams, which share the process.
	otherWorkers int
}

// Hooks tie a run to its caller. Each may be nil.
type Hooks struct {
	// Connected runs when every worker is connected. The clock starts when it returns.
	Connected func(context.Context) error
	// Interval runs after each tick, off the timed path. Returning false ends the
	// run in good order: queries in flight finish, and Interval is not called again.
	// Otherwise its last call, after Finished, has what remains, which may be less than a tick.
	Interval func(results.Interval) bool
	// Finished runs as soon as the clock has stopped, before the connections close.
	Finished func()
	// Spares gives the run connections, and gets them back.
	Spares *Spares
}

// The bounds of a rate, which keep a schedule's times within a Duration.
const minRate, maxRate = 0.001, 1e9

// ValidateRate says what is wrong with r. The zero Rate is valid: it leaves the loop closed.
func ValidateRate(r results.Rate) error {
	usable := func(qps float64) bool { return qps >= minRate && qps <= maxRate }
	if r.QPS == 0 && r.RampTo == 0 || usable(r.QPS) && (r.RampTo == 0 || usable(r.RampTo)) {
		return nil
	}
	return fault.Input("a rate must be from %g to %.0f queries a second", minRate, maxRate)
}

// MaxWorkers bounds the connections of one client.
const MaxWorkers = 60_000

// Validate says what is wrong with o.
func (o Options) Validate() error {
	switch {
	case o.Workers < 1 || o.Workers > MaxWorkers:
		return fault.Input("the number of workers must be from 1 to %d, not %d", MaxWorkers, o.Workers)
	case o.First < 0 || o.First > maxFirst:
		return fault.Input("the first entry must be from 0 to %d, not %d", int64(maxFirst), o.First)
	case o.Duration < 0 || o.QueryTimeout < 0 || o.MaxAttempts < 0:
		return fault.Input("a duration, a time-out or a number of attempts cannot be negative")
	case o.Think < 0 || o.Think > 0 && o.Rate.QPS > 0:
		return fault.Input("a time to think cannot be negative, and cannot go with a rate")
	case o.Tick != 0 && o.Tick < minTick:
		return fault.Input("an interval must last at least %v, not %v", minTick, o.Tick)
	case o.Shard != (results.Shard{}) && (o.Shard.Index < 1 || o.Shard.Index > o.Shard.Count):
		return fault.Input("there is no shard %d of %d", o.Shard.Index, o.Shard.Count)
	case o.BusyPoll && !o.usesEventLoop():
		return fault.Input("busy polling needs the raw client's event loop, which runs on Linux")
	}
	return ValidateRate(o.Rate)
}

// maxFirst keeps the indexes of any run within an int64.
const maxFirst = 1 << 61

const minTick = 10 * time.Millisecond

func (o Options) tick() time.Duration { return cmp.Or(o.Tick, time.Second) }

func (o Options) usesEventLoop() bool { return hasEventLoop && !o.Driver && !o.Portable }

// stride returns the first entry of the shard, and the distance from each to the next.
func stride(s results.Shard) (first, step int64) {
	return int64(max(s.Index-1, 0)), int64(max(s.Count, 1))
}

// share returns how many of the first n entries are the shard's.
func share(s results.Shard, n int64) int64 {
	first, step := stride(s)
	if n <= first {
		return 0
	}
	return (n-first-1)/step + 1
}
