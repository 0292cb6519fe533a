package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"boltclient": main})
}

// answer echoes the parameters, and misbehaves where the statement says so.
func answer(q standin.Query) standin.Reply {
	switch q.Text {
	case "FAIL":
		return standin.Reply{Code: "Neo.ClientError.Statement.SyntaxError", Message: "Invalid input"}
	case "HANG":
		return standin.Reply{Hang: true}
	case "EXTRAS":
		return standin.Value(q.Extras)
	}
	return standin.Reply{Rows: [][]any{{q.Params}}, Metadata: map[string]any{"parsing_time": 0.5}}
}

// runScripts gives scripts an open stand-in at $URI or $PORT, and one with TLS and a password at $SECURE_PORT.
func runScripts(t *testing.T, dir string) {
	open := standin.Start(t, standin.Config{Answer: answer})
	secure := standin.Start(t, standin.Config{TLS: true, User: "me", Password: "open sesame"})
	port := func(s *standin.Server) string { return s.Address[strings.LastIndex(s.Address, ":")+1:] }
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "URI="+open.Endpoint.URI, "PORT="+port(open), "SECURE_PORT="+port(secure), "GORACE=atexit_sleep_ms=0")
			return os.WriteFile(filepath.Join(env.WorkDir, "ca.pem"), []byte(secure.Endpoint.CA), 0o600)
		},
	})
}

// exits is the script command `exits CODE ARGS...`, which runs boltclient and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("boltclient", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit code %s", err, args[0])
	}
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/client.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range flags() {
		if name := flag.Names()[0]; name != "remote" && !strings.Contains(string(manual), "`--"+name+"`") {
			t.Errorf("--%s is not in the manual", name)
		}
	}
	dir := t.TempDir()
	for i, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		script := "[!exec:sh] skip\nexec sh -e example\n-- example --\n" + block[1]
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".txtar"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, dir)
}

func TestTheExamplesOfTheHelp(t *testing.T) {
	quick := strings.NewReplacer("boltclient --uri bolt://localhost:7687", "boltclient --uri $URI", "boltclient", "boltclient --uri $URI", "30s", "50ms")
	dir, script := t.TempDir(), `exec boltclient --help
stdout '(?s)Examples:.*--rate 500.*--workers N.*boltclient --help-all'
! stdout max-retries
exec boltclient --help-all
stdout '(?s)Connection:\n.*Load:\n.*max-retries'
exec boltclient --version
stdout '^boltclient version \S+$'
[!exec:sh] stop
exec sh -e example
stdout -count=3 '"errors":0,"rows":[1-9]'
-- queries.txt --
RETURN 1
-- example --
`
	_, examples, _ := strings.Cut(description, "\n\n")
	if err := os.WriteFile(filepath.Join(dir, "help.txtar"), []byte(script+quick.Replace(examples)), 0o600); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir)
}

func TestRowsReadAsInMgbench(t *testing.T) {
	a := bolt.Structure{Tag: 'N', Fields: []any{int64(1), []any{"A", "B"}, map[string]any{"x": int64(1), "s": "t"}}}
	b := bolt.Structure{Tag: 'N', Fields: []any{int64(2), []any{}, map[string]any{}}}
	r := bolt.Structure{Tag: 'r', Fields: []any{int64(3), "R", map[string]any{"w": 2.5}}}
	path := bolt.Structure{Tag: 'P', Fields: []any{[]any{a, b}, []any{r}, []any{int64(1), int64(1), int64(-1), int64(1)}}}
	day := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	got := valueText([]any{path, 2.0, 1234567.0, "a\"b\n", nil, dbtype.Date(day), dbtype.LocalDateTime(day), dbtype.Duration{Days: 1, Seconds: 2}, bolt.Structure{Tag: 'P'}})
	want := `[(:A:B {s: "t", x: 1})-[R {w: 2.5}]->()<-[R {w: 2.5}]-(), 2, 1.23457e+06, "a\"b\n", Null, 2020-01-02, 2020-01-02T03:04:05.000000, P1DT0H0M2.000000S, Null]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
