package bolt

import (
	"bytes"
	"testing"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

func TestKeepingAValueAllocatesNothing(t *testing.T) {
	replies := func(fields ...any) (data []byte) {
		for _, field := range fields {
			tag := Success
			if _, isRow := field.([]any); isRow {
				tag = Record
			}
			data, _ = AppendMessage(data, tag, field)
		}
		return data
	}
	none := map[string]any{}
	first := replies(none, map[string]any{"fields": []any{"x", "name"}}, []any{1, "Ada"}, none)
	second, commit := replies(none, []any{1}, none), replies(none)
	request := protocols.Request{Statements: []protocols.Statement{{Text: "first", Keeps: []string{"name"}}, {Text: "second"}}}
	want := appendQuery(nil, "second", []byte("\xA1\x84name\x83Ada"), nil)
	var s session
	var out []byte
	allocations := testing.AllocsPerRun(10, func() {
		out, _ = s.Start(out[:0], request)
		out = out[:0]
		for i := range first {
			out, _, _ = s.Receive(out, first[i:i+1])
		}
		if !bytes.Equal(out, want) {
			t.Fatalf("sent % X, want % X", out, want)
		}
		out, _, _ = s.Receive(out[:0], second)
		_, progress, err := s.Receive(out[:0], commit)
		if o := s.Finish(); err != nil || progress != protocols.Over || o.Failure != nil || o.Rows != 2 {
			t.Fatal(progress, err, o)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
