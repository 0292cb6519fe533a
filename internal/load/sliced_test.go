package load

import (
	"context"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// inSlices runs one query in each of two slices, with a rest between them.
func inSlices(t *testing.T, o Options, rest time.Duration, replies ...standin.Reply) *results.Load {
	t.Helper()
	queued := make(chan standin.Reply, len(replies))
	for _, reply := range replies {
		queued <- reply
	}
	close(queued)
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return <-queued }})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	pool := querygen.Isolated(1, querygen.Query{Name: "q", Statements: []string{"RETURN 1"}}, 1)
	sliced, err := Job{Endpoint: server.Endpoint, Pool: pool, Options: o}.Slice(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, pause := range []time.Duration{rest, 0} {
		if _, err := sliced.Next(1); err != nil {
			t.Error(err)
		}
		time.Sleep(pause)
	}
	return sliced.Close()
}

func TestATimeOutHoldsAfterTheClockStoodStill(t *testing.T) {
	eachTransport(t, func(t *testing.T, o Options) {
		o.QueryTimeout = 200 * time.Millisecond
		o.MaxErrorRate = 1
		wantOnlyError(t, inSlices(t, o, o.QueryTimeout, standin.Reply{Delay: 10 * time.Millisecond}, standin.Reply{Hang: true}, standin.Reply{Hang: true}), CodeTimeout)
	})
}

func TestPollingInSlicesIsNoSaturation(t *testing.T) {
	if !hasEventLoop {
		t.Skip("only the event loop polls")
	}
	slow := standin.Reply{Delay: judgedFrom}
	if s := inSlices(t, Options{Workers: 1, BusyPoll: true}, 0, slow, slow); hasCaveat(s, CaveatClientSaturated) {
		t.Error(s.Caveats)
	}
}
