package remote

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A localLink leads to a function of this process.
type localLink struct{ pipes }

func (localLink) name() string    { return "a client" }
func (localLink) explain() string { return "" }

type program func(in io.Reader, out io.Writer) error

func serve(in io.Reader, out io.Writer) error { return wire.Serve(context.Background(), in, out, "") }

func linkTo(p program) link {
	stdin, orders := io.Pipe()
	answers, stdout := io.Pipe()
	go func() {
		_ = stdout.CloseWithError(p(stdin, stdout))
		_ = stdin.Close()
	}()
	return localLink{pipes{answers, orders, func() { _ = orders.Close() }}}
}

// rewriting returns a client whose incoming and outgoing messages pass through functions.
func rewriting(incoming, outgoing func(*wire.Message)) program {
	pass := func(to io.Writer, from io.Reader, rewrite func(*wire.Message)) (err error) {
		for decoder := json.NewDecoder(from); err == nil; {
			var m wire.Message
			if err = decoder.Decode(&m); err == nil {
				rewrite(&m)
				err = json.NewEncoder(to).Encode(m)
			}
		}
		return err
	}
	return func(in io.Reader, out io.Writer) error {
		inner := linkTo(serve)
		go func() { _ = pass(inner, in, incoming); _ = inner.Close() }()
		return pass(out, inner, outgoing)
	}
}

func unchanged(*wire.Message) {}

func tryFleet(t *testing.T, server *standin.Server, programs ...program) (*Fleet, error) {
	var links []link
	for _, p := range programs {
		links = append(links, linkTo(p))
	}
	return assemble(t.Context(), links, server.Endpoint.URI, password, func() error { return nil })
}

func localFleet(t *testing.T, server *standin.Server, programs ...program) *Fleet {
	t.Helper()
	fleet, err := tryFleet(t, server, programs...)
	must(t, err)
	t.Cleanup(func() { must(t, fleet.Close()) })
	return fleet
}

// counting returns a stand-in, and a function that takes how often each key came since its last call.
func counting(t *testing.T, key func(standin.Query) any) (*standin.Server, func() map[any]int) {
	var lock sync.Mutex
	seen := map[any]int{}
	server := standin.Start(t, standin.Config{User: user, Password: password, Answer: func(q standin.Query) standin.Reply {
		lock.Lock()
		defer lock.Unlock()
		seen[key(q)]++
		return standin.Value(1)
	}})
	return server, func() (taken map[any]int) {
		lock.Lock()
		defer lock.Unlock()
		taken, seen = seen, map[any]int{}
		return taken
	}
}

func TestEachJobRunsItsPoolOnce(t *testing.T) {
	server, take := counting(t, func(q standin.Query) any { return q.Params["n"] })
	fleet := localFleet(t, server, serve, serve, serve)
	for _, c := range []struct{ entries, workers int }{{100, 6}, {7, 1}, {11, 2}, {2, 3}} {
		summary, err := fleet.Run(t.Context(), numbered(server.Endpoint, int64(c.entries), c.workers), load.Hooks{})
		must(t, err)
		want := map[any]int{}
		for n := range c.entries {
			want[int64(n)] = 1
		}
		equal(t, take(), want)
		equal(t, []int{int(summary.Successes), summary.Workers}, []int{c.entries, c.workers})
	}
}

func TestAJobGoesOnWhereTheLastStopped(t *testing.T) {
	server, take := counting(t, func(q standin.Query) any { return q.Params["n"] })
	job := numbered(server.Endpoint, 2, 2)
	job.Pool.Parts[0].Queries[0].Params = querygen.Params{"n": {Sequence: []int64{0, 4}}}
	fleet := localFleet(t, server, serve, serve)
	for range 2 {
		summary, err := fleet.Run(t.Context(), job, load.Hooks{})
		must(t, err)
		job.Options.First += summary.Entries
	}
	equal(t, take(), map[any]int{int64(0): 1, int64(1): 1, int64(2): 1, int64(3): 1})
	if _, err := fleet.Run(t.Context(), job, load.Hooks{}); !errors.Is(err, load.ErrPoolExhausted) {
		t.Errorf("two more of five values: %v", err)
	}
}

func TestRateIsATotal(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	job := numbered(server.Endpoint, 31, 3)
	job.Options.Rate.QPS = 100
	summary, err := localFleet(t, server, serve, serve, serve).Run(t.Context(), job, load.Hooks{})
	must(t, err)
	if summary.Seconds < 0.3 || summary.OpenLoop.Rate.QPS != 100 {
		t.Errorf("31 queries at a rate of %g took %g s", summary.OpenLoop.Rate.QPS, summary.Seconds)
	}
}

func TestDatabasesAreSpreadOverAllClients(t *testing.T) {
	server, take := counting(t, func(q standin.Query) any { return q.Extras["db"] })
	job := numbered(server.Endpoint, 30, 3)
	job.Options.Databases = []string{"a", "b", "c"}
	_, err := localFleet(t, server, serve, serve, serve).Run(t.Context(), job, load.Hooks{})
	must(t, err)
	equal(t, take(), map[any]int{"a": 10, "b": 10, "c": 10})
}

func TestHooksBracketTheQueries(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	const delay = 200 * time.Millisecond
	slow := rewriting(func(m *wire.Message) {
		// The start is late by the other client's own start, however late that is.
		for m.Kind == wire.Start && server.Counts().Queries == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		if m.Kind == wire.Run || m.Kind == wire.Start {
			time.Sleep(delay)
		}
	}, unchanged)
	var seen []int
	var ticked int64
	summary, err := localFleet(t, server, serve, slow).Run(t.Context(), numbered(server.Endpoint, 50, 4), load.Hooks{
		Connected: func(context.Context) error {
			seen = append(seen, server.Counts().Connections, server.Counts().Queries)
			return nil
		},
		Interval: func(i results.Interval) bool { ticked += i.Latency.Count; return true },
		Finished: func() { seen = append(seen, server.Counts().Queries) },
	})
	must(t, err)
	equal(t, seen, []int{4, 0, 50})
	equal(t, ticked, 50)
	if summary.StartSkew+summary.StartSkewError < delay.Seconds() {
		t.Errorf("a start that came %v late gave a skew of %g ± %g s", delay, summary.StartSkew, summary.StartSkewError)
	}
}

func TestClocksNeedNotAgree(t *testing.T) {
	offBy := func(d time.Duration) program {
		return rewriting(func(m *wire.Message) { m.Time = m.Time.Add(-d) }, func(m *wire.Message) {
			if m.Time = m.Time.Add(d); m.Summary != nil {
				m.Summary.Started = m.Summary.Started.Add(d)
			}
		})
	}
	server := standin.Start(t, standin.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	summary, err := localFleet(t, server, offBy(time.Hour), serve, offBy(-time.Hour)).Run(ctx, numbered(server.Endpoint, 30, 3), load.Hooks{})
	must(t, err)
	if summary.Seconds > 60 || time.Since(summary.Started).Abs() > time.Minute {
		t.Errorf("the run started at %s and took %g s", summary.Started, summary.Seconds)
	}
}

func TestIntervalHookStopsAllClients(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	calls := 0
	summary, err := localFleet(t, server, serve, serve).Run(t.Context(), endless(server.Endpoint), load.Hooks{
		Interval: func(results.Interval) bool { calls++; return calls < 2 },
	})
	must(t, err)
	equal(t, []int{calls, int(summary.Successes)}, []int{2, server.Counts().Queries})
}

func TestFailuresKeepTheirKindAndTheFleet(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if q.Text == "broken" {
			return standin.Reply{Code: "Neo.ClientError.Statement.SyntaxError", Message: "no"}
		}
		return standin.Value(1)
	}})
	fleet := localFleet(t, server, serve, serve)
	broken := numbered(server.Endpoint, 100_000, 2)
	broken.Pool.Parts[0].Queries[0].Statements = []string{"broken"}
	_, err := fleet.Run(t.Context(), broken, load.Hooks{})
	equal(t, errors.Is(err, load.ErrAllFailed), true)

	job := numbered(server.Endpoint, 10, 2)
	_, err = fleet.Run(t.Context(), job, load.Hooks{Connected: func(context.Context) error { return errors.New("not now") }})
	fails(t, err, fault.ExitRun, "not now")
	_, err = fleet.Run(t.Context(), numbered(server.Endpoint, 10, 5), load.Hooks{})
	fails(t, err, fault.ExitInput, "use a multiple, such as 6")
	broken.Pool.Parts[0].Queries[0].Name = strings.Repeat("x", load.MaxJobBytes)
	_, err = fleet.Run(t.Context(), broken, load.Hooks{})
	fails(t, err, fault.ExitInput, "takes 33 MiB")

	summary, err := fleet.Run(t.Context(), job, load.Hooks{})
	must(t, err)
	equal(t, summary.Successes, 10)
}

func TestNobodyStartsUnlessAllConnect(t *testing.T) {
	server := standin.Start(t, standin.Config{User: user, Password: password})
	lockedOut := rewriting(func(m *wire.Message) { m.Password = "wrong" }, unchanged)
	_, err := localFleet(t, server, serve, lockedOut).Run(t.Context(), numbered(server.Endpoint, 10, 2), load.Hooks{})
	if err == nil || !strings.Contains(err.Error(), "Unauthorized") || server.Counts().Queries > 0 {
		t.Errorf("got %v after %d queries", err, server.Counts().Queries)
	}
}

func TestLostClientBreaksTheFleet(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	fleet := localFleet(t, server, serve, serve)
	finished := 0
	hooks := onFirstTick(func() { _ = fleet.clients[1].Close() })
	hooks.Finished = func() { finished++ }
	for range 2 {
		summary, err := fleet.Run(t.Context(), endless(server.Endpoint), hooks)
		fails(t, err, fault.ExitRun, "lost a client")
		equal(t, summary == nil && finished == 1, true)
	}
}

func TestClientsOfAnotherKindAreRefused(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	_, err := tryFleet(t, server, rewriting(unchanged, func(m *wire.Message) { m.Protocol++ }))
	fails(t, err, fault.ExitInput, "an image of the same release")
	_, err = tryFleet(t, server, func(_ io.Reader, out io.Writer) error { _, err := io.WriteString(out, "Usage:"); return err })
	fails(t, err, fault.ExitRun, "does not answer as boltclient")
	otherPools := rewriting(func(m *wire.Message) { m.Fingerprint = "other" }, unchanged)
	_, err = localFleet(t, server, otherPools).Run(t.Context(), numbered(server.Endpoint, 1, 1), load.Hooks{})
	fails(t, err, fault.ExitInput, "makes other queries")
}

func TestSilentClientIsGivenUp(t *testing.T) {
	mute := linkTo(func(in io.Reader, _ io.Writer) error { _, err := io.Copy(io.Discard, in); return err })
	fleet := newFleet([]link{mute}, "", 20*time.Millisecond, func() error { return nil })
	fails(t, fleet.greet(t.Context(), ""), fault.ExitRun, "said nothing for 20ms")
	must(t, fleet.Close())
}

func TestUnevenShardsHaveACaveat(t *testing.T) {
	equal(t, len(unevenness([]*results.Load{{Seconds: 10}, {Seconds: 9.5}})), 0)
	equal(t, unevenness([]*results.Load{{Seconds: 10}, {Seconds: 8}})[0].Code, CaveatUnevenShards)
}
