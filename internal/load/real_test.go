package load

import (
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

func runOn(t *testing.T, e database.Endpoint, pool Pool, o Options) *results.Load {
	t.Helper()
	s, err := Run(t.Context(), e, pool, o, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantValue(t *testing.T, c database.Conn, text string, want int64) {
	t.Helper()
	if got, err := database.Value[int64](t.Context(), c, text); got != want || err != nil {
		t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
	}
}

// offering relays to a server, and makes every client offer only one version of Bolt.
func offering(t *testing.T, e database.Endpoint, v bolt.Version) database.Endpoint {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := strings.TrimPrefix(e.URI, "bolt://")
	var relays sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); relays.Wait() })
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", address)
			if err != nil {
				t.Error(err, client.Close())
				continue
			}
			_, _ = io.CopyN(io.Discard, client, int64(len(bolt.Handshake)))
			_, _ = server.Write(append([]byte(bolt.Magic), 0, 0, v.Minor, v.Major, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
			relays.Go(func() { _, _ = io.Copy(server, client); _ = server.Close() })
			relays.Go(func() { _, _ = io.Copy(client, server); _ = client.Close() })
		}
	})
	e.URI = "bolt://" + listener.Addr().String()
	return e
}

// properties has a value of every type that both servers can store.
func properties() map[string]any {
	day := time.Date(1999, 7, 20, 20, 17, 40, 123456000, time.UTC)
	return map[string]any{
		"no": false, "yes": true, "tiny": -16, "byte": -128, "short": 32767, "int": -2147483648, "long": math.MaxInt64, "float": -0.1,
		"empty": "", "text": "å\"\\😀", "chunked": strings.Repeat("long ", 30_000), "list": []any{1, 2, 3}, "floats": make([]float64, 300),
		"date": dbtype.Date(day.Truncate(24 * time.Hour)), "local_time": dbtype.LocalTime(day), "local_date_time": dbtype.LocalDateTime(day),
		"duration": dbtype.Duration{Days: 2, Seconds: 3, Nanos: 4000},
	}
}

func neo4jProperties(t *testing.T) map[string]any {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	at, p := time.Date(2024, 7, 1, 12, 0, 0, 1, time.FixedZone("Offset", -5400)), properties()
	p["bytes"], p["time"], p["offset"], p["zoned"], p["utc"] = []byte{0, 255}, dbtype.Time(at), at, at.In(paris), at.UTC()
	early := time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC)
	p["early_date"], p["early_time"] = dbtype.Date(early), dbtype.LocalDateTime(early.Add(1))
	p["months"], p["flat"], p["deep"] = dbtype.Duration{Months: -1}, dbtype.Point2D{SpatialRefId: 7203, X: 1, Y: 2}, dbtype.Point3D{SpatialRefId: 4979, X: 1, Y: 2, Z: 3}
	return p
}

// checkAgainstDriver has both clients store the same values, and the server compare what they stored.
func checkAgainstDriver(t *testing.T, e database.Endpoint, values map[string]any, versions ...bolt.Version) {
	client := testbed.Connect(t, e)
	const store = "CREATE (n:Stored {by: $by}) SET n += $nested.list[1] WITH n WHERE $nested.list[0] IS NULL UNWIND range(1, 300) AS i RETURN i, CASE i % 100 WHEN 0 THEN n END"
	params := map[string]any{"by": "driver", "nested": map[string]any{"list": []any{nil, values}}}
	want, err := client.Run(t.Context(), store, params)
	if err != nil {
		t.Fatal(err)
	}
	for i, version := range versions {
		params["by"] = version.String()
		s := runOn(t, offering(t, e, version), statement(t, store, params), Options{Workers: 1, Portable: i%2 == 1})
		if s.Successes != 1 || s.Rows != int64(len(want.Rows)) || len(s.Metadata) == 0 {
			t.Errorf("Bolt %v: %d rows, want %d; %v, %v", version, s.Rows, len(want.Rows), s.Metadata, s.Errors)
		}
		s = runOn(t, offering(t, e, version), poolOf(3, read("RETURN"), read("UNWIND [1, 0] AS i RETURN 1 / i"), read("RETURN 1")), Options{Workers: 1, MaxAttempts: 3})
		if wantCounts(t, s, counts{successes: 1, failures: 2}); !strings.Contains(s.Errors[0].Code, ".ClientError.") || s.Errors[0].Sample == "" {
			t.Errorf("Bolt %v: %+v", version, s.Errors)
		}
	}
	params["by"] = "our driver client"
	runOn(t, e, statement(t, store, params), Options{Workers: 1, Driver: true})
	wantValue(t, client, fmt.Sprintf(`MATCH (a:Stored {by: 'driver'}), (b:Stored) WHERE size(keys(b)) = %d
		AND all(key IN keys(a) WHERE key = 'by' OR properties(a)[key] = properties(b)[key]) RETURN count(b)`, len(values)+1), int64(len(versions)+2))
}

// checkEffects compares the client's counts with the graph, under contention, rehearsal and time-outs.
func checkEffects(t *testing.T, e database.Endpoint) {
	client := testbed.Connect(t, e)
	runOn(t, e, poolOf(2, write("CREATE (:Counter {id: $i, n: 0})")), Options{Workers: 1})
	// Opposite orders make Neo4j deadlock, and any overlap makes Memgraph conflict.
	first, second := "MATCH (c:Counter {id: 0}) SET c.n = c.n + 1", "MATCH (c:Counter {id: 1}) SET c.n = c.n + 1"
	contended := poolOf(24, write(first, second), write(second, first))
	var committed, retries int64
	for _, o := range []Options{{}, {Driver: true}, {Rehearse: true}} {
		o.Workers, o.MaxAttempts = 3, 200
		s := runOn(t, e, contended, o)
		if retries += s.Retries; !o.Rehearse {
			committed += s.Successes
		}
		wantCounts(t, s, counts{successes: 24, retries: s.Retries})
	}
	if wantValue(t, client, "MATCH (c:Counter) RETURN sum(c.n)", 2*committed); retries == 0 {
		t.Error("there was no contention")
	}

	const endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b WITH a, b WHERE a + b < 0 WITH count(*) AS n "
	s := runOn(t, e, poolOf(2, read(endless+"RETURN n"), write("CREATE (:Late) WITH 1 AS x "+endless+"RETURN n")), Options{Workers: 1, MaxAttempts: 5, QueryTimeout: 300 * time.Millisecond})
	t.Logf("time-outs: %.2f s, %d unknown, %+v", s.Seconds, s.Unknown, s.Errors)
	wantCounts(t, s, counts{failures: 2, unknown: s.Unknown})
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		running, err := client.Run(t.Context(), "SHOW TRANSACTIONS", nil)
		if err == nil && !strings.Contains(fmt.Sprint(running.Rows), "100000) AS a") {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the server still runs the queries: %v", err)
		}
	}
	wantValue(t, client, "MATCH (n:Late) RETURN count(n)", 0)
}

// checkChanges holds Changed against what each write really does. An unknown count is -1.
func checkChanges(t *testing.T, e database.Endpoint) {
	runOn(t, e, poolOf(1, write("CREATE (:Changing {same: 1})-[:E]->()")), Options{Workers: 1})
	const node, edge = "MATCH (n:Changing) ", "MATCH (:Changing)-[e]->() "
	for _, driver := range []bool{false, true} {
		for _, c := range []struct {
			want  int64
			query testQuery
		}{
			{1, write("CREATE (:Made)")},
			{1, write("MATCH (n:Made) DELETE n", "RETURN 1")},
			{0, write("MATCH (n:Made) DELETE n")},
			{0, write("MATCH (n:Made) SET n.p = 1")},
			{0, write("MERGE (:Changing)")},
			{1, write(node + "SET n.p = rand()")},
			{1, write(node + "SET n.p = rand(), n.q = rand()")},
			{1, write(node + "SET n += {p: rand()}")},
			{1, write(node + "SET n = {same: 1, p: rand()}")},
			{1, write(node + "SET n.p = null")},
			{1, write(node + "SET n.same = 1")},
			{1, write("MERGE (n:Changing) ON MATCH SET n.p = rand()")},
			{1, write(node + "FOREACH (i IN [1] | SET n.p = rand())")},
			{1, write(node + "CALL { WITH n SET n.p = rand() RETURN 1 AS x } RETURN x")},
			{1, write(edge + "SET e.p = rand()")},
			{1, write(edge + "SET e += {p: rand()}")},
			{-1, write(node + "SET n:Changing")},
			{-1, write(node + "REMOVE n.absent")},
		} {
			s := runOn(t, e, poolOf(1, c.query), Options{Workers: 1, Driver: driver})
			got := int64(-1)
			if s.Changed != nil {
				got = *s.Changed
			}
			if got != c.want || s.Successes != 1 {
				t.Errorf("%v, driver %v: %d changed, want %d; %v", c.query.statements, driver, got, c.want, s.Errors)
			}
		}
	}
}

func TestOnRealNeo4j(t *testing.T) {
	e := testbed.Neo4j(t)
	t.Run("values and rows", func(t *testing.T) {
		versions := []bolt.Version{{Major: 4, Minor: 3}, {Major: 4, Minor: 4}}
		for _, minor := range []byte{0, 1, 2, 3, 4, 6, 7, 8} { // no server has 5.5
			versions = append(versions, bolt.Version{Major: 5, Minor: minor})
		}
		checkAgainstDriver(t, e, neo4jProperties(t), versions...)
	})
	t.Run("effects", func(t *testing.T) { checkEffects(t, e) })
	t.Run("changes", func(t *testing.T) { checkChanges(t, e) })
	t.Run("routing", func(t *testing.T) {
		for _, version := range []bolt.Version{{Major: 4, Minor: 3}, {Major: 5, Minor: 8}} {
			routed := offering(t, e, version)
			routed.URI, routed.Database = strings.Replace(routed.URI, "bolt", "neo4j", 1), "neo4j"
			s := runOn(t, routed, poolOf(3, read("RETURN 1"), write("CREATE ()"), read("CREATE (:NotARead)")), Options{Workers: 2})
			wantCounts(t, s, counts{successes: 2, failures: 1})
			wantOnlyError(t, s, "Neo.ClientError.Statement.AccessMode")
		}
	})
}

func TestOnRealMemgraph(t *testing.T) {
	e := testbed.Memgraph(t)
	t.Run("values and rows", func(t *testing.T) {
		checkAgainstDriver(t, e, properties(), bolt.Version{Major: 4, Minor: 3}, bolt.Version{Major: 5, Minor: 2})
	})
	t.Run("effects", func(t *testing.T) { checkEffects(t, e) })
	t.Run("changes", func(t *testing.T) { checkChanges(t, e) })
}
