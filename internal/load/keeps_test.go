package load

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
)

// A keepingPool is a testPool whose statements keep columns.
type keepingPool struct {
	testPool
	keeps [][]string
}

func (p keepingPool) Entry(i int64, e *querygen.Entry) {
	p.testPool.Entry(i, e)
	for j, names := range p.keeps {
		e.Statements[j].Keeps = names
	}
}

func TestLaterStatementsGetKeptValues(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		long := strings.Repeat("several chunks ", 10_000)
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			switch i := index(q); {
			case q.Text == "first" && len(q.Params) == 1:
				return standin.Reply{Columns: []string{"unused", "b", "a"}, Rows: [][]any{{[]any{1, "x"}, long, i + 100}}}
			case q.Text == "second" && q.Params["a"] == i+100:
				return standin.Reply{Columns: []string{"a"}, Rows: [][]any{{i + 200}}}
			case q.Text == "third" && q.Params["a"] == i+200 && q.Params["b"] == long && len(q.Params) == 3:
				return standin.Reply{Rows: [][]any{{1}, {2}}}
			}
			return standin.Reply{Code: "Neo.ClientError.Statement.ParameterMissing", Message: q.Text}
		}})
		o.Workers = 3
		s := mustRun(t, server, keepingPool{poolOf(30, write("first", "second", "third")), [][]string{{"a", "b"}, {"a"}}}, o)
		wantCounts(t, s, counts{successes: 30})
		if s.Rows != 4*30 || server.Counts().Commits != 30 {
			t.Errorf("%d rows and %+v", s.Rows, server.Counts())
		}
	})
}

// A job reaches a remote client as JSON.
func TestAJobCarriesWhatItsStatementsKeep(t *testing.T) {
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if q.Text == "second" && q.Params["c0"] != int64(7) {
			t.Errorf("got %v", q.Params)
		}
		return standin.Value(7)
	}})
	query := querygen.Query{Name: "q", Statements: []string{"first", "second"}, Keeps: [][]string{{"c0"}, nil}}
	text, _ := json.Marshal(Job{Endpoint: server.Endpoint, Pool: querygen.Isolated(1, query, 3), Options: Options{Workers: 1}})
	var job Job
	if _, err := job.decode(text); err != nil {
		t.Fatal(err)
	}
	if s, err := job.Run(t.Context(), Hooks{}); err != nil || s.Successes != 3 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestAValueThatCannotBeKeptFailsItsTransaction(t *testing.T) {
	node := bolt.Structure{Tag: 'N', Fields: []any{1, []any{}, map[string]any{}, "1"}}
	eachClient(t, func(t *testing.T, o Options) {
		for _, c := range []struct {
			column        string
			rows          [][]any
			code, message string
		}{
			{"a", nil, protocols.CodeNotOneRow, "gives $a its value returned no row"},
			{"a", [][]any{{1}, {2}, {3}}, protocols.CodeNotOneRow, "returned 3 rows"},
			{"b", [][]any{{1}}, protocols.CodeUnusableValue, "no column of that name"},
			{"a", [][]any{{[]any{map[string]any{"n": node}}}}, protocols.CodeUnusableValue, "$a cannot hold a node"},
		} {
			server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
				switch odd := index(q)%2 == 1; {
				case odd && q.Text == "second":
					t.Error("the transaction went on")
				case odd:
					return standin.Reply{Columns: []string{c.column}, Rows: c.rows}
				}
				return standin.Reply{Columns: []string{"a"}, Rows: [][]any{{1}}}
			}})
			o.MaxAttempts = 3
			s := mustRunRecovering(t, server, keepingPool{poolOf(6, write("first", "second")), [][]string{{"a"}}}, o, time.Minute)
			wantCounts(t, s, counts{successes: 3, failures: 3})
			wantOnlyError(t, s, c.code)
			if seen := server.Counts(); !strings.Contains(s.Errors[0].Sample, c.message) || seen.Commits != 3 || seen.Connections != 1 {
				t.Errorf("%s; %+v", s.Errors[0].Sample, seen)
			}
		}
	})
}
