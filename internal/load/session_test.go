package load

import (
	"bytes"
	"testing"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/querygen"
)

var oneStatement = []querygen.Statement{{Text: "q"}}

// FuzzSession checks that no reply makes a session panic, or report a success that the server did not send.
func FuzzSession(f *testing.F) {
	success, _ := bolt.AppendMessage(nil, bolt.Success, map[string]any{"t_last": 1, "stats": map[string]any{"a": []any{1.5}}})
	row, _ := bolt.AppendMessage(nil, bolt.Record, []any{1, "x"})
	failure, _ := bolt.AppendMessage(nil, bolt.Failure, map[string]any{"code": "c", "message": "m"})
	f.Add(bytes.Join([][]byte{success, row, {0, 0}, row, success, success, success}, nil), uint8(3), uint8(0))
	f.Add(bytes.Join([][]byte{failure, bolt.AppendSignal(nil, bolt.Ignored), success}, nil), uint8(1), uint8(7))
	f.Fuzz(func(t *testing.T, replies []byte, piece, mode uint8) {
		s := session{numbers: &metadata{}}
		s.reader.KeepRecords = mode&1 != 0
		out, _ := s.start(nil, request{statements: oneStatement, rollback: mode&2 != 0})
		if mode&4 != 0 {
			out = s.interrupt(out)
		}
		for rest := replies; len(rest) > 0; {
			n := min(int(piece)+1, len(rest))
			var over bool
			var err error
			if out, over, err = s.receive(out, rest[:n]); err != nil {
				return
			}
			if rest = rest[n:]; over {
				if s.failure == nil && !s.interrupted && bytes.Count(replies, []byte{byte(bolt.Success)}) < 2 {
					t.Fatal("a success without two SUCCESS messages")
				}
				s.finish()
			}
		}
	})
}
