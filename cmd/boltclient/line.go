package main

import (
	"time"

	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// A line is the summary of one batch: the keys of mgbench's client, and then ours. Times are seconds.
type line struct {
	Count      int64   `json:"count"`
	Duration   float64 `json:"duration"`
	TotalTime  float64 `json:"total_time"`
	Throughput float64 `json:"throughput"`
	Retries    int64   `json:"retries"`
	Workers    int     `json:"num_workers"`
	*timedKeys
	Metadata map[string]metadataRange `json:"metadata"`
	Latency  latencyStats             `json:"latency_stats"`
	Results  map[string]string        `json:"results,omitzero"`

	Errors int64 `json:"errors"`
	Rows   int64 `json:"rows"`
	// Unsupported names the percentiles of Latency that are only the maximum, for lack of samples.
	Unsupported []string      `json:"unsupported_percentiles,omitempty"`
	Summary     *results.Load `json:"summary"`
}

// timedKeys are there only for a run of a set time.
type timedKeys struct {
	Executed      int64   `json:"queries_executed"`
	TimeLimit     float64 `json:"time_limit"`
	RawThroughput float64 `json:"raw_throughput"`
}

type metadataRange struct {
	Average float64 `json:"average"`
	Minimum float64 `json:"minimum"`
	Maximum float64 `json:"maximum"`
}

type latencyStats struct {
	Iterations int64 `json:"iterations"`
	*distribution
}

type distribution struct {
	Min  float64  `json:"min"`
	Mean float64  `json:"mean"`
	P50  float64  `json:"p50"`
	P75  float64  `json:"p75"`
	P90  float64  `json:"p90"`
	P95  float64  `json:"p95"`
	P99  float64  `json:"p99"`
	P999 *float64 `json:"p99_9,omitempty"`
	Max  float64  `json:"max"`
}

func summaryLine(s *results.Load, poolSize int64, limit time.Duration) line {
	l := line{
		Count: s.Successes + s.Failures, Duration: s.BusySeconds, TotalTime: s.Seconds, Throughput: s.Throughput,
		Retries: s.Retries, Workers: s.Workers, Metadata: map[string]metadataRange{}, Errors: s.Failures, Rows: s.Rows, Summary: s,
	}
	if limit > 0 {
		l.timedKeys = &timedKeys{Executed: l.Count, TimeLimit: limit.Seconds(), RawThroughput: s.Throughput}
		l.Count = poolSize
	}
	for key, r := range s.Metadata {
		l.Metadata[key] = metadataRange{Average: r.Average, Minimum: r.Minimum, Maximum: r.Maximum}
	}
	l.setLatency(s.Latency)
	return l
}

// setLatency gives scripts what mgbench does: every key from 11 samples on, and none before.
func (l *line) setLatency(s latency.Summary) {
	if l.Latency.Iterations = s.Count; s.Count <= 10 {
		return
	}
	orMax := func(name string, percentile *float64) float64 {
		if percentile != nil {
			return *percentile
		}
		l.Unsupported = append(l.Unsupported, name)
		return s.Max
	}
	l.Latency.distribution = &distribution{
		Min: s.Min, Mean: s.Mean, Max: s.Max, P999: s.P999,
		P50: orMax("p50", s.P50), P75: orMax("p75", s.P75), P90: orMax("p90", s.P90), P95: orMax("p95", s.P95), P99: orMax("p99", s.P99),
	}
}
