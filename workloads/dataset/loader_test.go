package dataset

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// A recorder is a stand-in server that accepts batches, unless fault has another reply.
type recorder struct {
	mode  string
	fault func(batch int) *standin.Reply

	mutex          sync.Mutex
	batches, edges int
	touched        map[any]bool
	clashes        int
}

func (r *recorder) importInto(t *testing.T, spec Spec) error {
	r.touched = map[any]bool{}
	server, err := standin.Listen(standin.Config{Answer: r.answer})
	must(t, err)
	// Close waits for the server's goroutines, after which the counts can be read.
	defer server.Close()
	var vendor runners.Vendor = neo4j.Vendor{}
	if r.mode != "" {
		vendor = memgraph.Vendor{}
	}
	conn, err := vendor.Connect(t.Context(), server.Endpoint)
	must(t, err)
	defer conn.Close()
	return open(t, spec).Import(t.Context(), conn)
}

func (r *recorder) answer(q standin.Query) standin.Reply {
	rows, _ := q.Params["rows"].([]any)
	if !strings.Contains(q.Text, "MATCH") {
		return standin.Reply{Rows: [][]any{{"storage_mode", r.mode}}}
	}
	nodes := map[any]bool{}
	for _, row := range rows {
		nodes[row.([]any)[0]], nodes[row.([]any)[1]] = true, true
	}
	number := r.hold(nodes, true)
	time.Sleep(time.Millisecond)
	r.hold(nodes, false)
	if r.fault != nil && r.fault(number) != nil {
		return *r.fault(number)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.edges += len(rows)
	return standin.Reply{Rows: [][]any{{int64(len(rows)), int64(len(rows))}}}
}

func (r *recorder) hold(nodes map[any]bool, begin bool) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for node := range nodes {
		if begin && r.touched[node] {
			r.clashes++
		}
		r.touched[node] = begin
	}
	if begin {
		r.batches++
	}
	return r.batches
}

func smallSocial() Spec { return Spec{Data: Data{Social: &Social{200, 1000}}} }

func TestBatchesNeverMeetAtANode(t *testing.T) {
	r := &recorder{}
	if must(t, r.importInto(t, smallSocial())); r.edges != 1000 || r.clashes > 0 || r.batches != 21 {
		t.Errorf("%d edges in %d batches with %d clashes", r.edges, r.batches, r.clashes)
	}
	r = &recorder{mode: "ON_DISK_TRANSACTIONAL"}
	if must(t, r.importInto(t, smallSocial())); r.edges != 1000 || r.batches != 1 {
		t.Errorf("on disk: %d edges in %d batches", r.edges, r.batches)
	}
}

func TestImportSaysHowTablesWereRead(t *testing.T) {
	server, err := standin.Listen(standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{} }})
	must(t, err)
	defer server.Close()
	d := open(t, specOf(t, "data: {nodes: {labels: N, files: n.csv}, cypher: s.cypher}",
		files{"n.csv": "id\na\n", "s.cypher": "LOAD CSV FROM 'n.csv' NO HEADER AS row CREATE ();"}))
	must(t, d.Import(t.Context(), testbed.Connect(t, server.Endpoint)))
	if !strings.Contains(d.notes(), "nodes with the labels N") {
		t.Errorf("the notes are %q", d.notes())
	}
}

func TestOnlyWhatWasRolledBackIsSentAgain(t *testing.T) {
	deadlock := standin.Reply{Code: "Neo.TransientError.Transaction.DeadlockDetected", Message: "deadlock"}
	conflict := standin.Reply{Code: "Memgraph.TransientError.MemgraphError.MemgraphError", Message: "Cannot resolve conflicting transactions."}
	for _, c := range []struct {
		mode     string
		reply    standin.Reply
		faults   int
		attempts int
		succeeds bool
	}{
		{"", deadlock, 2, 3, true},
		{"", deadlock, 100, maxAttempts, false},
		{"IN_MEMORY_TRANSACTIONAL", conflict, 1, 2, true},
		{"IN_MEMORY_ANALYTICAL", conflict, 1, 1, false},
		{"", standin.Reply{Drop: true}, 1, 1, false},
	} {
		r := &recorder{mode: c.mode, fault: func(batch int) *standin.Reply {
			if batch <= c.faults {
				return &c.reply
			}
			return nil
		}}
		err := r.importInto(t, Spec{Data: Data{Social: &Social{100, 1}}})
		if (err == nil) != c.succeeds || r.batches != c.attempts || c.succeeds && r.edges != 1 {
			t.Errorf("%+v: %d attempts, %d edges, %v", c, r.batches, r.edges, err)
		}
	}
}

func TestInterleavedStatementsAreStillBatched(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "CREATE (:N {id: %d});\nMATCH (a:N {id: %[1]d}), (b:N {id: 0}) CREATE (a)-[:E]->(b);\n", i)
	}
	r := &recorder{}
	if must(t, r.importInto(t, script(t, text.String()))); r.edges != 500 || r.batches > 6 {
		t.Errorf("%d edges in %d batches", r.edges, r.batches)
	}
}
