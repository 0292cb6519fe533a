package bolt

import (
	"bytes"
	"testing"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

const (
	memgraphTransient = "Memgraph.TransientError.MemgraphError.MemgraphError"
	memgraphClient    = "Memgraph.ClientError.MemgraphError.MemgraphError"
)

var oneStatement = []protocols.Statement{{Text: "q"}}

type discard struct{}

func (discard) Number([]byte, float64) {}

func TestOnlyWhatARetryCanFixIsRetried(t *testing.T) {
	for _, c := range []struct {
		code, message string
		routed        bool
		want          protocols.Remedy
	}{
		{code: "Neo.TransientError.Transaction.DeadlockDetected", want: protocols.TryAgain},
		{code: "Neo.ClientError.Statement.SyntaxError"},
		{code: "Neo.TransientError.Transaction.Terminated"},
		{code: "Neo.TransientError.General.MemoryPoolOutOfMemoryError"},
		{code: "Neo.ClientError.Transaction.TransactionTimedOutClientConfiguration"},
		{code: "Neo.DatabaseError.General.UnknownError"},
		{code: "Neo.ClientError.Cluster.NotALeader"},
		{code: "Neo.ClientError.Cluster.NotALeader", routed: true, want: protocols.Reconnect},
		{code: "Neo.ClientError.Security.AuthorizationExpired", want: protocols.Reconnect},
		{code: memgraphTransient, message: "Cannot resolve conflicting transactions. Retry this transaction", want: protocols.TryAgain},
		{code: memgraphTransient, message: "Transaction was asked to abort because of transaction timeout."},
		{code: memgraphTransient, message: "Cannot get read only access to the storage.", want: protocols.TryAgain},
		{code: memgraphTransient, message: "Memory limit exceeded!"},
		{code: memgraphClient, message: "Write queries are forbidden on the replica instance."},
		{code: memgraphClient, message: "Write queries currently forbidden on the main instance.", routed: true, want: protocols.Reconnect},
		{},
	} {
		if got := Classify(c.code, c.message, c.routed).Remedy; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnInterruptedWriteIsUnknownUnlessTheServerStoppedIt(t *testing.T) {
	success, _ := AppendMessage(nil, Success, map[string]any{})
	stopped, _ := AppendMessage(nil, Failure, map[string]any{"code": memgraphTransient})
	ignored := AppendSignal(nil, Ignored)
	for _, c := range []struct {
		replies [][]byte
		want    bool
	}{
		{[][]byte{success, success, success}, true},
		{[][]byte{success, stopped, success}, false},
		{[][]byte{stopped, ignored, success}, false},
		{[][]byte{success, ignored, success}, false},
	} {
		var s session
		_, _ = s.Start(nil, protocols.Request{Statements: oneStatement, Writes: true})
		s.Interrupt(nil)
		out, progress, err := s.Receive(nil, bytes.Join(c.replies, nil))
		if err != nil || progress != protocols.Over || len(out) > 0 || s.outcome.MayHaveCommitted != c.want {
			t.Errorf("% X: sent % X, progress %v, error %v, unknown %v", c.replies, out, progress, err, s.outcome.MayHaveCommitted)
		}
	}
}

// FuzzSession checks that no reply makes a session panic, or report a success that the server did not send.
func FuzzSession(f *testing.F) {
	success, _ := AppendMessage(nil, Success, map[string]any{"t_last": 1, "stats": map[string]any{"a": []any{1.5}}})
	row, _ := AppendMessage(nil, Record, []any{1, "x"})
	failure, _ := AppendMessage(nil, Failure, map[string]any{"code": "c", "message": "m"})
	f.Add(bytes.Join([][]byte{success, row, {0, 0}, row, success, success, success}, nil), uint8(3), uint8(0))
	f.Add(bytes.Join([][]byte{failure, AppendSignal(nil, Ignored), success}, nil), uint8(1), uint8(7))
	f.Fuzz(func(t *testing.T, replies []byte, piece, mode uint8) {
		s := session{numbers: discard{}}
		s.reader.KeepRecords = mode&1 != 0
		out, _ := s.Start(nil, protocols.Request{Statements: oneStatement, Rollback: mode&2 != 0})
		if mode&4 != 0 {
			out = s.Interrupt(out)
		}
		for rest := replies; len(rest) > 0; {
			n := min(int(piece)+1, len(rest))
			var progress protocols.Progress
			var err error
			if out, progress, err = s.Receive(out, rest[:n]); err != nil {
				return
			}
			if rest = rest[n:]; progress == protocols.Over {
				if s.outcome.Failure == nil && !s.reset && bytes.Count(replies, []byte{byte(Success)}) < 2 {
					t.Fatal("a success without two SUCCESS messages")
				}
				s.Finish()
			}
		}
	})
}
