package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

type testKey struct{}

// use is the script command that provides a real server, or skips the script:
//
//	use neo4j             an empty Neo4j that runs at $URI
//	use memgraph          a binary at $MEMGRAPH
//	use memgraph-server   an empty Memgraph that runs at $URI
//	use falkordb          a module at $FALKORDB
//	use falkordb-server   an empty FalkorDB that runs at $URI, with any further arguments as its settings
//	use falkordb-image    an image at $IMAGE, and the Docker engine that has it
//	use postgresql        a binary at $POSTGRES
//	use postgresql-server an empty PostgreSQL that runs at $URI
//	use postgresql-image  an image at $IMAGE, and the Docker engine that has it
//	use arcadedb          an empty ArcadeDB that runs at $URI, for $USER
func use(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(testKey{}).(testing.TB)
	switch args[0] {
	case "neo4j":
		ts.Setenv("URI", testbed.Neo4j(t).URI)
	case "memgraph":
		ts.Setenv("MEMGRAPH", testbed.MemgraphBinary(t))
	case "memgraph-server":
		ts.Setenv("URI", testbed.Memgraph(t).URI)
	case "falkordb":
		ts.Setenv("FALKORDB", testbed.FalkorDBModule(t))
	case "falkordb-server":
		ts.Setenv("URI", testbed.FalkorDB(t, args[1:]...).URI)
	case "falkordb-image":
		ts.Setenv("IMAGE", testbed.FalkorDBImage(t))
		ts.Setenv("DOCKER_HOST", os.Getenv("DOCKER_HOST"))
	case "postgresql":
		ts.Setenv("POSTGRES", testbed.PostgreSQLBinary(t))
	case "postgresql-server":
		ts.Setenv("URI", testbed.PostgreSQL(t).URI)
	case "postgresql-image":
		ts.Setenv("IMAGE", testbed.PostgreSQLImage(t))
		ts.Setenv("DOCKER_HOST", os.Getenv("DOCKER_HOST"))
	case "arcadedb":
		endpoint := testbed.ArcadeDB(t)
		ts.Setenv("URI", endpoint.URI)
		ts.Setenv("USER", endpoint.User)
		ts.Setenv("BENCHGRAPH_PASSWORD", endpoint.Password)
	default:
		ts.Fatalf("no such server: %s", args[0])
	}
}

// ask is the script command `ask STATEMENT`, which runs it at $URI as an application would, and prints its rows.
func ask(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(testKey{}).(testing.TB)
	conn := testbed.Connect(t, database.Endpoint{URI: ts.Getenv("URI"), User: ts.Getenv("USER"), Password: ts.Getenv("BENCHGRAPH_PASSWORD")})
	rows, err := database.Rows(t.Context(), conn, args[0])
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), rows)
}

// jq is the script command `jq FILE KEY...`, which prints the JSON value at a path.
func jq(ts *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(ts.ReadFile(args[0]))
	for _, key := range args[1:] {
		var list []json.RawMessage
		var object map[string]json.RawMessage
		if index, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &list) == nil && index < len(list) {
			value = list[index]
		} else if json.Unmarshal(value, &object) == nil && object[key] != nil {
			value = object[key]
		} else {
			ts.Fatalf("no %s in %s", key, strings.Join(args, " "))
		}
	}
	fmt.Fprintln(ts.Stdout(), string(value))
}
