//go:build linux

package load

import (
	"crypto/tls"
	"io"
	"math"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/resp"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// redisCommands returns a function that sends a command through another client than ours.
func redisCommands(t *testing.T, e database.Endpoint) func(...any) any {
	client := redis.NewClient(&redis.Options{Addr: strings.TrimPrefix(e.URI, "redis://"), Protocol: 2, ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	return func(command ...any) any {
		t.Helper()
		reply, err := client.Do(t.Context(), command...).Result()
		if err != nil {
			t.Fatal(command, err)
		}
		return reply
	}
}

func TestRowsValuesAndChangesOnRealFalkorDB(t *testing.T) {
	eachTransport(t, func(t *testing.T, o Options) {
		e := testbed.FalkorDB(t)
		do := redisCommands(t, e)
		o.Workers = 3
		s := runOn(t, e, poolOf(40, write("CREATE (:N {i: $i, s: 'some longer text'})-[:E {w: 0.5}]->()"), write("MATCH (n:None) DELETE n"), write("MERGE (:One)"), read("RETURN")), o)
		wantCounts(t, s, counts{successes: 30, failures: 10})
		wantOnlyError(t, s, "FalkorDB.SyntaxError")
		if took := s.Metadata[resp.ExecutionTime]; *s.Changed != 11 || *s.Queries[1].Changed != 0 || took.Count != 30 || took.Minimum <= 0 || took.Maximum > s.Latency.Max {
			t.Errorf("%d changed, in %+v", *s.Changed, took)
		}
		const everyType = "MATCH p = (n:N)-[e]->() UNWIND range(1, 500) AS i RETURN p, n, e, [i, null, true], {a: -i}, point({latitude: 1, longitude: 2}), date('2020-01-02'), ''"
		if s = runOn(t, e, poolOf(6, read(everyType), read("MATCH (n:None) RETURN n")), o); s.Rows != 15_000 || s.MaxRows != 5000 || s.Successes != 6 {
			t.Errorf("%+v, %v", s.Tally, s.Errors)
		}

		text := "å\"\\n\\u00e5\n\r\t'😀\\" + strings.Repeat("long ", 100_000)
		e.Database = "other"
		runOn(t, e, statement(t, "CREATE ({text: $text, n: $m.`a b`[0], same: $f = 0.1 + 0.2, type: typeOf($one)})", map[string]any{
			"text": text, "m": map[string]any{"a b": []any{math.MinInt64}}, "f": 0.30000000000000004, "one": 1.0,
		}), o)
		row := do("GRAPH.QUERY", "other", "MATCH (n) RETURN n.text, n.n, n.same, n.type").([]any)[1].([]any)[0].([]any)
		if row[0] != text || row[1] != int64(math.MinInt64) || row[2] != "true" || row[3] != "Float" {
			t.Errorf("stored %.40v", row)
		}
	})
}

func TestTheLimitsOfRealFalkorDB(t *testing.T) {
	t.Parallel()
	e := testbed.FalkorDB(t)
	do := redisCommands(t, e)
	const slow = "UNWIND range(1, 30000) AS a UNWIND range(1, 30000) AS b WITH a, b WHERE a + b < 0 RETURN a"
	var spares Spares
	defer spares.Close()
	run := func(pool Pool, o Options, want counts, code string) {
		t.Helper()
		o.Workers = max(o.Workers, 1)
		s, err := Run(t.Context(), e, pool, o, Hooks{Spares: &spares})
		if err != nil {
			t.Fatal(err)
		}
		wantCounts(t, s, want)
		wantOnlyError(t, s, code)
	}
	do("GRAPH.CONFIG", "SET", "RESULTSET_SIZE", 10)
	run(poolOf(2, read("UNWIND range(1, 9) AS i RETURN i"), read("UNWIND range(1, 11) AS i RETURN i")), Options{}, counts{successes: 1, failures: 1}, "FalkorDB.RowLimit")
	run(poolOf(1, read(slow)), Options{QueryTimeout: 50 * time.Millisecond}, counts{failures: 1}, CodeTimeout)

	// The server refuses a time-out above its own, and with its own it also stops a write.
	do("GRAPH.CONFIG", "SET", "TIMEOUT_MAX", 50)
	run(poolOf(1, write("CREATE () WITH 1 AS x "+slow)), Options{QueryTimeout: time.Hour}, counts{failures: 1}, "FalkorDB.Timeout")

	do("GRAPH.CONFIG", "SET", "TIMEOUT_MAX", 0)
	do("GRAPH.CONFIG", "SET", "MAX_QUEUED_QUERIES", 1)
	s := runOn(t, e, poolOf(200, read("UNWIND range(1, 5000) AS i RETURN sum(i)")), Options{Workers: 100, MaxAttempts: 10_000})
	if s.Successes != 200 || s.Retries == 0 {
		t.Errorf("with a full queue: %+v, %v", s.Tally, s.Errors)
	}

	// Without TIMEOUT_MAX nothing stops a write, so its outcome stays unknown.
	run(poolOf(1, write("CREATE () WITH 1 AS x "+slow)), Options{QueryTimeout: 50 * time.Millisecond}, counts{failures: 1, unknown: 1}, CodeTimeout)
}

func TestPasswordsAndTLSOnRealFalkorDB(t *testing.T) {
	t.Parallel()
	plain := testbed.FalkorDB(t)
	do := redisCommands(t, plain)
	do("ACL", "SETUSER", "me", "on", ">pässword 1", "~*", "+@all")
	do("CONFIG", "SET", "requirepass", "default's")
	secure := behindTLS(t, plain)
	as := func(e database.Endpoint, user, password string) database.Endpoint {
		e.User, e.Password = user, password
		return e
	}
	pool := poolOf(4, read("UNWIND range(1, 5000) AS i RETURN i"))
	for i, good := range []database.Endpoint{as(plain, "", "default's"), as(secure, "me", "pässword 1"), as(secure, "", "default's")} {
		if s := runOn(t, good, pool, Options{Workers: 2, Portable: i == 2}); s.Rows != 20_000 {
			t.Errorf("%s: %d rows, %v", good.URI, s.Rows, s.Errors)
		}
	}
	for want, bad := range map[string]database.Endpoint{"WRONGPASS": as(plain, "me", "mistaken"), "NOAUTH": plain, "certificate": {URI: secure.URI}} {
		if _, err := Run(t.Context(), bad, pool, Options{Workers: 2}, Hooks{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// behindTLS relays to a server from a port that speaks TLS, which not every build of Redis does.
func behindTLS(t *testing.T, e database.Endpoint) database.Endpoint {
	certificate, err := standin.NewCertificate()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", certificate.Config)
	if err != nil {
		t.Fatal(err)
	}
	var relays sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); relays.Wait() })
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", strings.TrimPrefix(e.URI, "redis://"))
			if err != nil {
				t.Error(err, client.Close())
				continue
			}
			relays.Go(func() { _, _ = io.Copy(server, client); _ = server.Close() })
			relays.Go(func() { _, _ = io.Copy(client, server); _ = client.Close() })
		}
	})
	return database.Endpoint{URI: "rediss://" + listener.Addr().String(), CA: string(certificate.PEM)}
}

func TestWhatFalkorDBCannotDoIsRefusedBeforeConnecting(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	for want, c := range map[string]struct {
		pool Pool
		o    Options
	}{
		"query a: FalkorDB has no transactions": {poolOf(2, write("w"), write("a", "b")), Options{}},
		"query w: FalkorDB cannot roll":         {poolOf(2, read("q"), write("w")), Options{Rehearse: true}},
		`parameter "at"`:                        {statement(t, "q", map[string]any{"at": time.Now()}), Options{}},
		"--client driver":                       {poolOf(1, read("q")), Options{Driver: true}},
	} {
		c.o.Workers = 1
		_, err := Run(t.Context(), database.Endpoint{URI: "redis://" + server.Address}, c.pool, c.o, Hooks{})
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) || server.Counts().Connections > 0 {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
