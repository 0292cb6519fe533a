package remote

import (
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

// divideStreams divides each stream of a scenario as a job of its own would be, and gives each client its shards of them.
func divideStreams(job load.Job, clients int) (jobs []load.Job, err error) {
	for _, stream := range job.Streams() {
		whole := job
		whole.Options = job.Options.OfStream(stream)
		shards, err := divide(whole, clients)
		if err != nil {
			return nil, fmt.Errorf("stream %s: %w", stream.Name, err)
		}
		for i, shard := range shards {
			if i == len(jobs) {
				jobs = append(jobs, job)
				jobs[i].Options.Streams = nil
			}
			stream.Workers, stream.Shard = shard.Options.Workers, shard.Options.Shard
			jobs[i].Options.Streams = append(jobs[i].Options.Streams, stream)
		}
	}
	return jobs, nil
}

// mergeStreams merges each stream's shards. The first client has one of every stream.
func (r *run) mergeStreams() (*results.Load, error) {
	var streams []*results.Load
	for _, first := range r.summaries[0].Streams {
		var shards []*results.Load
		for _, summary := range r.summaries {
			shards = append(shards, summary.OfStream(first.Stream))
		}
		merged, err := r.mergeShards(slices.DeleteFunc(shards, func(l *results.Load) bool { return l == nil }))
		if err != nil {
			return nil, fmt.Errorf("stream %s: %w", first.Stream, err)
		}
		merged.Stream = first.Stream
		streams = append(streams, merged)
	}
	return load.Join(streams), nil
}
