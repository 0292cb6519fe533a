package results

import (
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/latency"
)

// A Load is what the client measured in one run of a pool.
type Load struct {
	Started time.Time `json:"started"`
	// Seconds is the wall time from the start of the clock to the last reply,
	// or to the end of a schedule if that is later.
	Seconds float64 `json:"seconds"`
	// BusySeconds is the mean time from the start to a worker's last reply.
	BusySeconds float64 `json:"busy_seconds"`
	Workers     int     `json:"workers"`
	// Throughput is successes over wall time.
	Throughput float64 `json:"throughput"`
	Tally
	// Entries is how far the run came in its pool: from the first entry to the last that was sent, by any shard.
	Entries int64 `json:"entries,omitempty"`
	// Queries has one item for each kind of a pool that has several.
	Queries []QueryTally `json:"queries,omitempty"`
	Errors  []ErrorGroup `json:"errors,omitempty"`
	// Metadata covers the numbers that the server sent with each success.
	Metadata  map[string]Range `json:"metadata,omitempty"`
	OpenLoop  *OpenLoop        `json:"open_loop,omitempty"`
	Intervals []Interval       `json:"intervals,omitempty"`
	// ClientCPUSeconds is the processor time that the client used while the clock ran.
	ClientCPUSeconds float64  `json:"client_cpu_seconds"`
	Caveats          []Caveat `json:"caveats,omitempty"`
	// Streams has the loads of a scenario, each with its name as Stream. The scenario's own has their counts and no latency.
	Streams []*Load `json:"streams,omitempty"`
	Stream  string  `json:"stream,omitempty"`
	// Part is set when the run was a shard.
	Part *Part `json:"part,omitempty"`
	// StartSkew is the time from the first shard's start to the last one's, when shards were merged.
	StartSkew float64 `json:"start_skew,omitempty"`
	// StartSkewError bounds what the shards' clocks add to StartSkew. Zero means that they were not compared.
	StartSkewError float64 `json:"start_skew_error,omitempty"`
}

// A Part holds what a merge needs to know of a shard.
type Part struct {
	Shard
	// Pool identifies the whole pool, of which this is a part.
	Pool string `json:"pool"`
	// Tick is the length of the intervals.
	Tick float64 `json:"tick"`
}

// ErrorRate returns the share of the queries that failed.
func (t Tally) ErrorRate() float64 {
	return float64(t.Failures) / float64(max(t.Successes+t.Failures, 1))
}

// A Tally counts outcomes. Only successes add to Rows and Latency.
type Tally struct {
	Successes int64 `json:"successes"`
	Failures  int64 `json:"failures"`
	// Unknown counts the failures that may have committed.
	Unknown int64 `json:"unknown,omitempty"`
	Retries int64 `json:"retries"`
	Rows    int64 `json:"rows"`
	// Changed counts the successes that changed the graph, by the server's counters. It is nil where they are unknown.
	Changed *int64 `json:"changed,omitempty"`
	// Growth is what they created less what they deleted.
	Growth Counts `json:"growth,omitzero"`
	// MinRows and MaxRows bound the rows of one success.
	MinRows int64           `json:"min_rows"`
	MaxRows int64           `json:"max_rows"`
	Latency latency.Summary `json:"latency"`
}

// A QueryTally is the tally of one kind of query.
type QueryTally struct {
	Name string `json:"name"`
	// Writes says that the query may change the graph.
	Writes bool `json:"writes,omitempty"`
	Tally
}

// An ErrorGroup counts the failures with one code.
type ErrorGroup struct {
	Code   string `json:"code"`
	Count  int64  `json:"count"`
	Sample string `json:"sample"`
}

// A Range summarises a number that the server reports.
type Range struct {
	Count   int64   `json:"count"`
	Average float64 `json:"average"`
	Minimum float64 `json:"minimum"`
	Maximum float64 `json:"maximum"`
}

// OpenLoop describes a run on a schedule, where latency counts from the scheduled start.
type OpenLoop struct {
	Rate Rate `json:"rate"`
	// Held says that the whole schedule was sent, and 95% of it within 50 ms of its time.
	Held bool `json:"held"`
	// Limit is "server" or "client" when the rate was not held.
	Limit string `json:"limit,omitempty"`
	// Unsent counts the queries that were due but had not been sent when the run ended.
	Unsent int64 `json:"unsent,omitempty"`
	// Service is the time from send to reply, and Lag from the scheduled start to the send.
	Service latency.Summary `json:"service"`
	Lag     latency.Summary `json:"lag"`
}

// An Interval is one tick of a run. A stall shows as intervals without successes.
type Interval struct {
	// Offset is the interval's start, counted from the start of the run.
	Offset    float64         `json:"offset"`
	Seconds   float64         `json:"seconds"`
	Successes int64           `json:"successes"`
	Failures  int64           `json:"failures,omitempty"`
	Latency   latency.Summary `json:"latency"`
	// Queries follows the load's Queries, in a stream that has several.
	Queries []QueryInterval `json:"queries,omitempty"`
}

// A Rate is a schedule in queries a second.
type Rate struct {
	QPS float64 `json:"qps"`
	// RampTo, when set, is the rate at the end of the run.
	RampTo  float64 `json:"ramp_to,omitempty"`
	Poisson bool    `json:"poisson,omitempty"`
}

func (r Rate) String() string {
	if r.RampTo > 0 {
		return fmt.Sprintf("%.10g to %.10g queries a second", r.QPS, r.RampTo)
	}
	return fmt.Sprintf("%.10g queries a second", r.QPS)
}

// A Shard is every Count-th entry of a pool, from entry Index (counted from 1).
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}
