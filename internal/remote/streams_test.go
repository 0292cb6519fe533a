package remote

import (
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func TestEachStreamIsDividedAmongTheClients(t *testing.T) {
	server, take := counting(t, func(q standin.Query) any { return q.Params["n"] })
	job := numbered(server.Endpoint, 1, 1)
	query := job.Pool.Parts[0].Queries[0]
	job.Pool = querygen.Spec{}
	job.Options.Duration, job.Options.Tick = 600*time.Millisecond, 100*time.Millisecond
	job.Options.Streams = []load.Stream{
		{Name: "one", Workers: 1, Think: time.Millisecond}, {Name: "two", Workers: 2, Start: 200 * time.Millisecond},
		{Name: "all", Workers: 6, Rate: results.Rate{QPS: 100}},
	}
	for i, stream := range job.Options.Streams {
		query.Stride = querygen.Stride{First: int64(i), Step: 3}
		job.Pool.Parts = append(job.Pool.Parts, querygen.Part{Stream: stream.Name, Queries: []querygen.Query{query}})
	}
	var inIntervals int64
	summary, err := localFleet(t, server, serve, serve, serve).Run(t.Context(), job, load.Hooks{Interval: func(i results.Interval) bool {
		inIntervals += i.Successes
		return true
	}})
	must(t, err)
	sent := map[string]int64{}
	for n, times := range take() {
		equal(t, times, 1)
		sent[job.Options.Streams[n.(int64)%3].Name]++
	}
	for _, stream := range job.Options.Streams {
		l := summary.OfStream(stream.Name)
		equal(t, []int64{int64(l.Workers), l.Successes}, []int64{int64(stream.Workers), sent[stream.Name]})
	}
	equal(t, sent["all"]+summary.OfStream("all").OpenLoop.Unsent, 60)
	equal(t, []int64{inIntervals, load.TallyOf(query.Name, summary).Successes}, []int64{summary.Successes, summary.Successes})
}
