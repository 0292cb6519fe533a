package workloads

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/runners/falkordb"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// testGate sends writes that look like reads by every way that a workload has, to data that is not ours.
func (s server) testGate(t *testing.T) {
	must(s.Run(t.Context(), "CREATE (:AS {rank: 1})", nil))
	before := s.contents(t)
	guarded := Gate{Conn: s.Conn}
	procedure := map[string]string{
		neo4j.Name:    "CALL db.createLabel('New')",
		memgraph.Name: "CALL mg.load_all()",
		falkordb.Name: "CALL db.idx.fulltext.createNodeIndex('AS', 'name')",
	}[s.Dialect().Name()]
	// The parser takes this DELETE for the name of a column.
	const hidden = "MATCH (as:AS) WITH 1 + 1 AS two, as ORDER BY two, -as.rank, [two] + as DELETE as"
	for _, text := range []string{procedure, "MATCH (as:AS) WITH as SET as.rank = 0", "STORAGE MODE IN_MEMORY_ANALYTICAL", hidden, "PROFILE " + hidden} {
		for _, form := range []string{"%q", "{cypher: RETURN $a, parameters: {a: {sample: %q}}}", "{cypher: RETURN 1, expect: {invariants: %q}}", "{cypher: RETURN 1, answer: {among: %q}}"} {
			body := fmt.Sprintf(form, text)
			catalog, err := Load(write(t, "w.yaml", "queries: {g: {q: "+body+"}}"))
			var selections []*Selection
			if err == nil {
				selections, err = catalog.Select([]string{"w"}, nil)
			}
			if err == nil {
				q := selections[0].query("g/q")
				_, err = q.Bind(t.Context(), guarded, nil)
				_, amongErr := q.Among(t.Context(), guarded)
				err = errors.Join(err, amongErr)
			}
			if err == nil || !errors.Is(err, ErrWrite) && !strings.Contains(err.Error(), "must not write") {
				t.Errorf("%s: got %v", body, err)
			}
		}
	}
	if after := s.contents(t); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Error("the graph has changed")
	}
	if bound := must(oneQuery(t, fmt.Sprintf("%q", hidden)).Bind(t.Context(), s.gate(), nil)); !bound.Writes {
		t.Error("a write that only the server sees would run without a restore")
	}
	if _, err := oneQuery(t, fmt.Sprintf("{writes: false, cypher: %q}", hidden)).Bind(t.Context(), s.gate(), nil); !errors.Is(err, ErrWrite) {
		t.Errorf("the definition's word counted for more than the server's: %v", err)
	}
	read := "{cypher: 'MATCH (n:AS) WHERE n.rank = $a RETURN n.set', parameters: {a: {sample: 'MATCH (n:AS) RETURN n.rank'}}}"
	if bound, err := oneQuery(t, read).Bind(t.Context(), guarded, nil); err != nil || bound.Writes {
		t.Errorf("a read was taken for a write: %v", err)
	}
}

func TestDoubtIsAWrite(t *testing.T) {
	for text, reads := range map[string]bool{
		"MATCH (n {set: 1}) RETURN n.delete": true, "CALL db.labels()": true, "SHOW INDEXES": true,
		"MATCH (as) WITH as ORDER BY 1 + as DELETE as": false, "CALL my.procedure()": false, "BACKUP NOW": false,
		"SHOW TRANSACTIONS YIELD transactionId AS id TERMINATE TRANSACTIONS id": false,
	} {
		if _, err := oneQuery(t, fmt.Sprintf("%q", text)).Bind(t.Context(), Gate{Conn: offline("bolt").Conn}, nil); errors.Is(err, ErrWrite) == reads {
			t.Errorf("%s: %v", text, err)
		}
	}
}
