package workloads

import (
	"reflect"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
)

func TestKeeps(t *testing.T) {
	script := []string{"RETURN $id AS id, 1 AS a, 2 AS b, 3 AS unused", "RETURN $a + $b AS a", "RETURN $a, $b, $id, $late", "RETURN 1 AS late"}
	kept, missing := keeps(database.Cypher, script, func(name string) bool { return name == "id" })
	if want := [][]string{{"a", "b"}, {"a"}, nil, nil}; !reflect.DeepEqual(kept, want) || !reflect.DeepEqual(missing, []string{"late"}) {
		t.Errorf("keeps %q and misses %q", kept, missing)
	}
	if kept, _ := keeps(database.Cypher, script, func(string) bool { return true }); kept != nil {
		t.Errorf("keeps %q in place of generators", kept)
	}
}

func TestAValueMustBeReturnedOnEveryVendor(t *testing.T) {
	text := Text{Cypher: Script{"RETURN 1 AS a, 2 AS b", "RETURN $a, $b"}, Neo4j: VendorText{Cypher: Script{"RETURN 1 AS a", "RETURN $a, $b"}}}
	if got := text.alwaysReturned(); !reflect.DeepEqual(got, map[string]bool{"a": true}) {
		t.Errorf("got %v", got)
	}
}
