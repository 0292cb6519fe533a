package pgwire

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

func message(kind byte, body string) string {
	return string(binary.BigEndian.AppendUint32([]byte{kind}, uint32(4+len(body)))) + body
}

var (
	ready = message('Z', "I")
	row   = message('D', "\x00\x02\x00\x00\x00\x02"+"42"+"\xff\xff\xff\xff")
	reply = message('2', "") + strings.Repeat(row, 3) + message('N', "SNOTICE\x00\x00") + message('C', "UPDATE 3\x00") + ready
)

func request(t testing.TB, text string) protocols.Request {
	params, err := bolt.AppendValue(nil, map[string]any{"id": 7, "name": "x", "none": nil})
	if err != nil {
		t.Fatal(err)
	}
	return protocols.Request{Statements: []protocols.Statement{{Text: text, Params: params}}, Writes: true}
}

// attempt gives a session an answer in pieces of a size, and returns what it sent first.
func attempt(t testing.TB, s *session, r protocols.Request, answer string, size int) (sent []byte, _ protocols.Outcome, err error) {
	if sent, err = s.Start(nil, r); err != nil {
		t.Fatal(err)
	}
	for piece := range slices.Chunk([]byte(answer), size) {
		if _, _, err = s.Receive(nil, piece); err != nil {
			break
		}
	}
	return sent, s.Finish(), err
}

func TestRepliesComeInPiecesOfAnySize(t *testing.T) {
	for size := 1; size <= len(reply); size++ {
		s := newSession(protocols.Server{})
		s.reader.keepRows = size%2 == 0
		want := protocols.Outcome{Rows: 3, Changed: true, MayHaveCommitted: true}
		if s.reader.keepRows {
			want.Records = slices.Repeat([][]any{{"42", nil}}, 3)
		}
		if _, got, err := attempt(t, s, request(t, "UPDATE"), reply, size); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("in pieces of %d: %+v, %v", size, got, err)
		}
	}
}

func TestATextIsParsedUntilTheServerHasTakenIt(t *testing.T) {
	s, r := newSession(protocols.Server{}), request(t, "SELECT $name, $id")
	for i, c := range []struct {
		answer string
		parses bool
	}{{message('E', "C42P01\x00Mno table\x00\x00") + ready, true}, {message('1', "") + reply, true}, {reply, false}} {
		sent, o, err := attempt(t, s, r, c.answer, 1024)
		if err != nil || bytes.Contains(sent, []byte("SELECT $1, $2")) != c.parses || (o.Failure != nil) != (i == 0) || o.MayHaveCommitted == (i == 0) {
			t.Errorf("attempt %d sent %q: %+v, %v", i, sent, o, err)
		}
	}
}

func TestAWriteWhoseServerGoesAwayMayHaveCommitted(t *testing.T) {
	_, o, _ := attempt(t, newSession(protocols.Server{}), request(t, "UPDATE"), message('E', "SFATAL\x00C57P01\x00Mbye\x00\x00"), 1024)
	if !o.MayHaveCommitted || o.Failure.Remedy != protocols.Reconnect {
		t.Errorf("%+v", o)
	}
}

func TestAFailedProcedureMayHaveCommitted(t *testing.T) {
	deadlock := message('E', "C40P01\x00Mdeadlock\x00\x00") + ready
	for text, want := range map[string]bool{"CALL p()": true, "UPDATE t SET i = 1": false} {
		if _, o, _ := attempt(t, newSession(protocols.Server{}), request(t, text), deadlock, 1024); o.MayHaveCommitted != want {
			t.Errorf("%s: %+v", text, o)
		}
	}
}

func TestAnAttemptAllocatesNothing(t *testing.T) {
	s, r, answer := newSession(protocols.Server{}), request(t, "SELECT $name, $id, $none"), []byte(message('1', "")+reply)
	var out []byte
	if n := testing.AllocsPerRun(10, func() {
		out, _ = s.Start(out[:0], r)
		if _, progress, err := s.Receive(nil, answer); progress != protocols.Over || err != nil || s.Finish().Rows != 3 {
			t.Fatal(progress, err)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzPiecesMakeNoDifference(f *testing.F) {
	f.Add(reply, 1)
	f.Add(message('T', "\x00\x01a\x00")+row+ready, 3)
	f.Add("D\x00\x00\x00\x00", 2)
	f.Fuzz(func(t *testing.T, answer string, size int) {
		r := request(t, "SELECT 1 AS a")
		r.Statements = append(r.Statements, protocols.Statement{Text: "SELECT 2"})
		_, whole, wholeErr := attempt(t, newSession(protocols.Server{}), r, answer, len(answer)+1)
		_, parts, partsErr := attempt(t, newSession(protocols.Server{}), r, answer, max(1, size%64))
		if !cmp.Equal(whole, parts) || (wholeErr == nil) != (partsErr == nil) {
			t.Errorf("whole: %+v, %v; in pieces: %+v, %v", whole, wholeErr, parts, partsErr)
		}
		r.Statements[0].Keeps = []string{"a"}
		_, _, _ = attempt(t, newSession(protocols.Server{}), r, answer, max(1, size%64))
	})
}
