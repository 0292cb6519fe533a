package load

import (
	"context"
	"errors"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
)

func TestAServerThatCannotBeUsedGivesAClearError(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(nil)
	defer web.Close()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	plain, secure := standin.Start(t, standin.Config{User: "u", Password: "right"}), standin.Start(t, standin.Config{TLS: true})
	for want, endpoint := range map[string]database.Endpoint{
		"an HTTP server":        {URI: "bolt://" + web.Listener.Addr().String()},
		"did not answer within": {URI: "bolt://" + silent.Addr().String()},
		"Security.Unauthorized": {URI: plain.Endpoint.URI, User: "u", Password: "mistaken"},
		"may not use TLS":       {URI: "bolt+ssc://" + web.Listener.Addr().String()},
		"TLS":                   {URI: "bolt://" + secure.Address},
		"use +ssc":              {URI: secure.Endpoint.URI},
	} {
		connect := func() error {
			r, err := newRun(endpoint, poolOf(1, read("q")), Options{Workers: 8})
			if err != nil {
				t.Fatal(err)
			}
			if want == "did not answer within" || want == "an HTTP server" {
				r.timeouts.connect = 50 * time.Millisecond
			}
			_, err = r.execute(t.Context(), Hooks{})
			return err
		}
		err := connect()
		// On a loaded machine so short a time-out can pass before the connection is open.
		for tries := 0; tries < 50 && err != nil && strings.Contains(err.Error(), "i/o timeout"); tries++ {
			err = connect()
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "mistaken") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if n := plain.Counts().Connections; n != 1 {
		t.Errorf("a wrong password was tried %d times", n)
	}
}

func TestBadEndpointsAreInputErrors(t *testing.T) {
	for _, e := range []database.Endpoint{
		{}, {URI: "localhost:7687"}, {URI: "http://localhost"}, {URI: "bolt://localhost/db"}, {URI: "bolt://u:secret@localhost"},
		{URI: "bolt://localhost:99999"}, {URI: "bolt://localhost", CA: "x"}, {URI: "bolt+s://localhost", CA: "x"},
	} {
		if err := CheckEndpoint(e, Options{}); fault.ExitCode(err) != fault.ExitInput || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", e, err)
		}
	}
}

// A cluster is stand-ins behind one routing table. Member 0 is the leader at first.
type cluster struct {
	members []*standin.Server
	leader  atomic.Int32
	reads   [3]atomic.Int64
	writes  [3]atomic.Int64
}

func startCluster(t *testing.T, ttl time.Duration, refusal standin.Reply) (*cluster, database.Endpoint) {
	c := &cluster{members: make([]*standin.Server, 3)}
	ready := make(chan struct{})
	defer close(ready)
	for i := range c.members {
		c.members[i] = standin.Start(t, standin.Config{
			Route: func() bolt.RoutingTable {
				<-ready
				followers := []string{c.members[1].Address, c.members[2].Address}
				return bolt.RoutingTable{TTL: ttl, Routers: followers, Readers: followers, Writers: []string{c.members[c.leader.Load()].Address}}
			},
			Answer: func(q standin.Query) standin.Reply {
				switch {
				case (q.Extras["mode"] == "r") != (q.Text == "read"):
					t.Errorf("%s has the extras %v", q.Text, q.Extras)
				case q.Text == "read":
					c.reads[i].Add(1)
				case refusal.Code != "" && int32(i) != c.leader.Load():
					return refusal
				case c.writes[i].Add(1) >= 20:
					c.leader.Store(1)
				}
				return standin.Reply{Delay: time.Millisecond}
			},
		})
	}
	return c, database.Endpoint{URI: "neo4j://" + c.members[0].Address}
}

func TestRoutingFollowsTheTableAndANewLeader(t *testing.T) {
	followsANewLeader(t, standin.Reply{Code: "Neo.ClientError.Cluster.NotALeader"})
}

func TestRoutingFollowsMemgraphToANewMain(t *testing.T) {
	followsANewLeader(t, standin.Reply{Code: "Memgraph.ClientError.MemgraphError.MemgraphError", Message: "Write queries are forbidden on the replica instance."})
}

func followsANewLeader(t *testing.T, refusal standin.Reply) {
	eachClient(t, func(t *testing.T, o Options) {
		c, endpoint := startCluster(t, time.Hour, refusal)
		o.Workers, o.MaxAttempts = 4, 50
		s, err := Run(t.Context(), endpoint, poolOf(200, read("read"), write("write")), o, Hooks{})
		if err != nil || s.Successes != 200 || s.Retries == 0 {
			t.Fatal(err, s)
		}
		if c.reads[0].Load() != 0 || c.reads[1].Load()+c.reads[2].Load() != 100 || c.writes[0].Load()+c.writes[1].Load() != 100 || c.writes[1].Load() < 70 {
			t.Errorf("reads %d, %d, %d; writes %d, %d", c.reads[0].Load(), c.reads[1].Load(), c.reads[2].Load(), c.writes[0].Load(), c.writes[1].Load())
		}
	})
}

func TestAnExpiredTableIsReadAgain(t *testing.T) {
	eachTransport(t, func(t *testing.T, o Options) {
		c, endpoint := startCluster(t, time.Second, standin.Reply{})
		o.Duration, o.Tick, o.Rate = time.Minute, 50*time.Millisecond, results.Rate{QPS: 100}
		s, err := Run(t.Context(), endpoint, poolOf(1, write("write")), o, Hooks{Interval: func(results.Interval) bool { return c.writes[1].Load() == 0 }})
		if err != nil || s.Failures > 0 || c.writes[1].Load() == 0 {
			t.Fatal(err, s)
		}
	})
}

func TestReadsNeedNoServerForWrites(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		reader := standin.Start(t, standin.Config{})
		router := standin.Start(t, standin.Config{Route: func() bolt.RoutingTable {
			return bolt.RoutingTable{TTL: time.Hour, Routers: []string{reader.Address}, Readers: []string{reader.Address}}
		}})
		endpoint := database.Endpoint{URI: "neo4j://" + router.Address}
		if s, err := Run(t.Context(), endpoint, poolOf(5, read("q")), o, Hooks{}); err != nil || s.Successes != 5 {
			t.Fatal(err, s)
		}
		if o.Driver {
			return
		}
		if _, err := Run(t.Context(), endpoint, poolOf(5, read("q"), write("w")), o, Hooks{}); err == nil || !strings.Contains(err.Error(), "no server for writes") {
			t.Error(err)
		}
	})
}

func TestALoginThatGetsFailureAndNothingMoreEnds(t *testing.T) {
	failure, _ := bolt.AppendMessage(nil, bolt.Failure, map[string]any{"code": "Neo.ClientError.Security.Unauthorized", "message": "no"})
	eachClient(t, func(t *testing.T, o Options) {
		// The second server sends no reply to the login, and then the user gives up.
		for timeout, reply := range map[time.Duration][]byte{time.Second: failure, time.Hour: nil} {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				context.AfterFunc(t.Context(), func() { _ = conn.Close() })
				_, _ = conn.Write(append([]byte{0, 0, 4, 5}, reply...))
				if reply == nil {
					cancel()
				}
			}()
			r, err := newRun(database.Endpoint{URI: "bolt://" + listener.Addr().String()}, poolOf(1, read("q")), o)
			if err != nil {
				t.Fatal(err)
			}
			r.timeouts.connect = timeout
			if _, err := r.execute(ctx, Hooks{}); err == nil || errors.Is(err, context.Canceled) != (reply == nil) {
				t.Errorf("with %v: %v", timeout, err)
			}
		}
	})
}
