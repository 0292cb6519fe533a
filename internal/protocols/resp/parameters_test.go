package resp

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

func packed(t testing.TB, parameters map[string]any) []byte {
	t.Helper()
	encoded, err := bolt.AppendValue(nil, parameters)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestParametersBecomeAPrefix(t *testing.T) {
	for want, parameters := range map[string]map[string]any{
		"": {},
		"CYPHER a=-9223372036854775808 b=1.0 c=1e+21 d=0.1 ": {"a": math.MinInt64, "b": 1.0, "c": 1e21, "d": 0.1},
		`CYPHER s="å\"\\n` + "\n\" ":                         {"s": "å\"\\n\n"},
		"CYPHER `0`=[null,true,{`a b`:[],k1:{}}] ":           {"0": []any{nil, true, map[string]any{"a b": []any{}, "k1": map[string]any{}}}},
	} {
		if got, err := AppendParameters([]byte(">"), packed(t, parameters)); string(got) != ">"+want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestAValueThatFalkorDBCannotTakeIsNamed(t *testing.T) {
	for want, value := range map[string]any{
		"NaN": math.NaN(), "Inf": []any{math.Inf(1)}, "byte array": []byte{1}, "date": time.Unix(0, 0), "NUL": "a\x00", "back quote": map[string]any{"`": 1},
	} {
		_, err := AppendParameters(nil, packed(t, map[string]any{"fine": 1, "p": value}))
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), `"p"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzAppendParameters(f *testing.F) {
	f.Add(packed(f, map[string]any{"a": []any{1, 2.5, "x\\", map[string]any{"b c": nil}}}))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		prefix, err := AppendParameters(nil, encoded)
		if _, decodeErr := bolt.DecodeMap(encoded); err == nil && (decodeErr != nil || strings.ContainsRune(string(prefix), 0)) {
			t.Fatalf("got %q, though decoding says %v", prefix, decodeErr)
		}
	})
}
