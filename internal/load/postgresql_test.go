package load

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func mustExecute(t *testing.T, c database.Conn, statements ...string) {
	t.Helper()
	if err := database.Execute(t.Context(), c, statements...); err != nil {
		t.Fatal(err)
	}
}

func TestOnRealPostgreSQL(t *testing.T) {
	t.Parallel()
	e := testbed.PostgreSQL(t, "deadlock_timeout=10ms", "fsync=off")
	c := testbed.Connect(t, e)
	o := Options{Workers: 3}
	run := func(name string, test func(t *testing.T)) {
		mustExecute(t, c, "DROP TABLE IF EXISTS t", "CREATE TABLE t (i bigint)")
		t.Run(name, test)
	}
	run("rows and changes", func(t *testing.T) {
		const hidden = "WITH a AS (INSERT INTO t VALUES (-1)) SELECT 1"
		s := runOn(t, e, poolOf(50, write("INSERT INTO t VALUES ($i)"), write("DELETE FROM t WHERE i = -2"), write(hidden), read("SELEC"),
			read("SELECT i, repeat('x', 100) FROM generate_series(1, 5000) i")), o)
		wantCounts(t, s, counts{successes: 40, failures: 10})
		wantOnlyError(t, s, "PostgreSQL.42601")
		if q := s.Queries; *q[0].Changed != 10 || *q[1].Changed != 0 || q[2].Changed != nil || q[4].Rows != 50_000 {
			t.Errorf("%+v", q)
		}
		wantValue(t, c, "SELECT sum(i) FROM t", 5*45-10)
	})
	run("transactions", func(t *testing.T) {
		pool := poolOf(12, write("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (10)"), write("INSERT INTO t VALUES (100)", "SELECT 1 / ($i - $i::int)"))
		rehearsing := o
		rehearsing.Rehearse = true
		wantCounts(t, runOn(t, e, pool, rehearsing), counts{successes: 6, failures: 6})
		wantValue(t, c, "SELECT count(*) FROM t", 0)
		wantCounts(t, runOn(t, e, pool, o), counts{successes: 6, failures: 6})
		wantValue(t, c, "SELECT sum(i) FROM t", 66)
	})
	run("kept values", func(t *testing.T) {
		const use = "INSERT INTO t VALUES ($n)"
		s := runOn(t, e, keepingPool{poolOf(12, write("SELECT 0 AS m, $i + 100 AS n", use), write("INSERT INTO t VALUES (1), (1) RETURNING i AS n", use)), [][]string{{"n"}}}, o)
		wantCounts(t, s, counts{successes: 6, failures: 6})
		wantOnlyError(t, s, protocols.CodeNotOneRow)
		wantValue(t, c, "SELECT sum(i) FROM t", 630)
	})
	run("deadlocks are tried again", func(t *testing.T) {
		// Each transaction holds its row until the other has its own. A sequence counts across transactions.
		mustExecute(t, c, "INSERT INTO t VALUES (0), (1)", "CREATE SEQUENCE arrivals", `CREATE FUNCTION meet() RETURNS void LANGUAGE plpgsql AS
			'BEGIN PERFORM nextval(''arrivals''); WHILE (SELECT last_value < 2 FROM arrivals) LOOP PERFORM pg_sleep(0.005); END LOOP; END'`)
		s := runOn(t, e, poolOf(2, write("UPDATE t SET i = i WHERE i = $i", "SELECT meet()", "UPDATE t SET i = i WHERE i <> $i")), Options{Workers: 2, MaxAttempts: 50})
		if s.Successes != 2 || s.Retries == 0 {
			t.Errorf("%+v, %v", s.Tally, s.Errors)
		}
	})
	run("a time-out ends the query", func(t *testing.T) {
		s, _ := Run(t.Context(), e, poolOf(1, read("SELECT pg_sleep(600)")), Options{Workers: 1, QueryTimeout: 50 * time.Millisecond}, Hooks{})
		wantCounts(t, s, counts{failures: 1})
		const sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if n, err := database.Value[int64](t.Context(), c, sleeping); err == nil && n == 0 {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("%d queries still run: %v", n, err)
			}
		}
	})
	run("values", func(t *testing.T) {
		text, day := "å\"\\\n\t'😀{,}", time.Date(2020, 1, 2, 3, 4, 5, 6000, time.UTC)
		scalars := map[string]any{"text": text, "bigint": int64(math.MinInt64), "float8": 0.30000000000000004, "bool": true, "int": nil}
		others := map[string]any{
			"date": dbtype.Date(day.Truncate(24 * time.Hour)), "timestamp": dbtype.LocalDateTime(day), "timestamptz": day, "bytea": []byte{0, 255},
			"interval": dbtype.Duration{Months: 14, Days: -2, Seconds: 90_000, Nanos: 5000}, "real": math.Inf(-1),
			"texts": []any{text, nil, "NULL", ""}, "matrix": []any{[]any{int64(1), int64(2)}, []any{int64(3), int64(4)}},
			"jsonb": []any{map[string]any{"a": []any{int64(1), 0.5, text}}},
		}
		for _, params := range []map[string]any{scalars, others} {
			var columns []string
			for name := range params {
				columns = append(columns, "$"+name+"::"+strings.NewReplacer("texts", "text[]", "matrix", "int[]").Replace(name)+" AS "+sql.Quote(name))
			}
			mustExecute(t, c, "DROP TABLE t")
			runOn(t, e, statement(t, "CREATE TABLE t AS SELECT "+strings.Join(columns, ", "), params), Options{Workers: 1})
			node, err := database.Value[dbtype.Node](t.Context(), c, "SELECT t FROM t")
			delete(params, "int")
			times := cmp.Options{cmp.Transformer("date", dbtype.Date.Time), cmp.Transformer("local", dbtype.LocalDateTime.Time)}
			if diff := cmp.Diff(params, node.Props, times); err != nil || diff != "" {
				t.Error(err, diff)
			}
		}
	})
	run("passwords and TLS", func(t *testing.T) { testPostgreSQLLogins(t, e, c) })
}

func testPostgreSQLLogins(t *testing.T, e database.Endpoint, c database.Conn) {
	one, o := poolOf(1, read("SELECT 1")), Options{Workers: 1}
	e.URI = strings.Replace(e.URI, "postgres", "postgres+s", 1) + "/other"
	if _, err := Run(t.Context(), e, one, o, Hooks{}); err == nil || !strings.Contains(err.Error(), "does not use TLS") {
		t.Errorf("got %v", err)
	}
	certificate, err := standin.NewCertificate()
	if err != nil {
		t.Fatal(err)
	}
	// The server's folder is its working directory, and writing over a file keeps its owner and mode.
	backend, _ := database.Value[string](t.Context(), c, "SELECT pg_backend_pid()::text")
	mustExecute(t, c, "COPY t TO PROGRAM 'cat >server.crt; touch server.key; chmod 600 server.key'", "CREATE USER alice PASSWORD 'sécret'", "CREATE DATABASE other")
	for name, content := range map[string][]byte{
		"server.crt": certificate.PEM, "server.key": certificate.KeyPEM, "pg_hba.conf": []byte("hostssl other alice all scram-sha-256\n"),
	} {
		if err := os.WriteFile(filepath.Join("/proc", backend, "cwd", name), content, 0o600); err != nil {
			t.Skip("cannot reach the server's folder:", err)
		}
	}
	mustExecute(t, c, "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")
	e.User, e.Password, e.CA = "alice", "wrong", string(certificate.PEM)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, err = Run(t.Context(), e, one, o, Hooks{}); err != nil && strings.Contains(err.Error(), "PostgreSQL.28P01") {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("a wrong password gave %v", err)
		}
	}
	e.Password = "sécret"
	wantCounts(t, runOn(t, e, one, o), counts{successes: 1})
	wantValue(t, testbed.Connect(t, e), "SELECT count(*) FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid() AND current_database() = 'other'", 1)
}
