package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

type testKey struct{}

// use is the script command that provides a real server, or skips the script:
//
//	use neo4j      an empty Neo4j that runs at $URI
//	use memgraph   a binary at $MEMGRAPH
func use(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(testKey{}).(testing.TB)
	switch args[0] {
	case "neo4j":
		ts.Setenv("URI", testbed.Neo4j(t).URI)
	case "memgraph":
		ts.Setenv("MEMGRAPH", testbed.MemgraphBinary(t))
	default:
		ts.Fatalf("no such server: %s", args[0])
	}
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
