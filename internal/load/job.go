package load

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Job is a run that can be sent to another machine as JSON. It never holds the password.
type Job struct {
	Endpoint database.Endpoint `json:"endpoint"`
	Pool     querygen.Spec     `json:"pool"`
	Options  Options           `json:"options"`
}

// Run makes the job's pool and runs it, or runs the streams of a scenario at once.
func (j Job) Run(ctx context.Context, hooks Hooks) (*results.Load, error) {
	if len(j.Options.Streams) > 0 {
		return j.runStreams(ctx, hooks)
	}
	if j.Options.Log != nil {
		return j.replay(ctx, hooks)
	}
	pool, err := querygen.New(j.Pool)
	if err != nil {
		return nil, err
	}
	return Run(ctx, j.Endpoint, pool, j.Options, hooks)
}

// identify tells pools apart by their length and a sample of their entries, so
// that shards of different pools are not merged by mistake.
func identify(pool Pool, first int64) string {
	const sampled = 1000
	sum := crc32.NewIEEE()
	var entry querygen.Entry
	for i := int64(0); i < pool.Len(); i += pool.Len()/sampled + 1 {
		pool.Entry(first+i, &entry)
		for _, statement := range entry.Statements {
			_, _ = io.WriteString(sum, statement.Text)
			_, _ = sum.Write(statement.Params)
		}
	}
	return fmt.Sprintf("%d-%08x", pool.Len(), sum.Sum32())
}
