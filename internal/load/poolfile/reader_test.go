package poolfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/querygen"
)

// describe returns every batch as a list of entries.
func describe(t *testing.T, text string, isJSON bool) (batches [][]string) {
	t.Helper()
	r := NewReader(strings.NewReader(text), "pool", isJSON)
	for last := false; !last; {
		pool, isLast, err := r.Next()
		if last = isLast; err != nil {
			t.Fatal(err)
		}
		entries := []string{}
		var e querygen.Entry
		for i := range pool.Len() {
			pool.Entry(i+3*pool.Len(), &e)
			entry := pool.Kinds()[e.Kind].Name
			for _, s := range e.Statements {
				params, _ := bolt.DecodeMap(s.Params)
				entry += fmt.Sprintf(" <%s> %v", s.Text, params)
			}
			entries = append(entries, entry)
		}
		batches = append(batches, entries)
	}
	return batches
}

func TestPlainTextIsCutIntoBatches(t *testing.T) {
	got := describe(t, "CREATE ();\r\n RETURN 'set 1'\n ; \n\nCALL db.x() YIELD y RETURN y\nCALL { RETURN 1 AS x } RETURN x\nFREE MEMORY", false)
	want := [][]string{
		{"write <CREATE ();> map[]", "read < RETURN 'set 1'> map[]"},
		{},
		{"write <CALL db.x() YIELD y RETURN y> map[]", "read <CALL { RETURN 1 AS x } RETURN x> map[]", "write <FREE MEMORY> map[]"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSONHoldsParametersTransactionsAndBatches(t *testing.T) {
	got := describe(t, `["RETURN\t$a", {"a": ["\u00e5", {"b": null}]}]

 [["RETURN\t1", {}], ["CREATE\t($p)", {"p": true}]]
[ ]
["RETURN 2"]
`, true)
	want := [][]string{
		{"read <RETURN\t$a> map[a:[å map[b:<nil>]]]", "write <RETURN\t1> map[] <CREATE\t($p)> map[p:true]"},
		{"read <RETURN 2> map[]"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestManyDifferentAndLongLinesAreKeptWhole(t *testing.T) {
	var lines []string
	for i := range maxRemembered + 500 {
		lines = append(lines, fmt.Sprintf("RETURN %d%s", i, strings.Repeat(" ", i%1500/1499*blockSize/4+i/maxRemembered*3000)))
	}
	for i, entry := range describe(t, strings.Join(lines, "\n"), false)[0] {
		if entry != "read <"+lines[i]+"> map[]" {
			t.Fatalf("entry %d is %.40s", i, entry)
		}
	}
}

func TestAMalformedLineIsReportedWithItsPlace(t *testing.T) {
	for line, want := range map[string]string{
		`RETURN 1`:                          `column 1: want ["statement"`,
		`["å", {"a" 1}]`:                    "column 12: want a colon",
		`["q", {"a": 1,}]`:                  "want a name",
		`["q", {"a": NaN}]`:                 "want a JSON value",
		`["q", {"a": 9223372036854775808}]`: "column 13: the number does not fit",
		`["q", {"a": "\ud83d"}]`:            "surrogate",
		`["q", [1]]`:                        "want an object",
		`["q", {}, 1]`:                      "want ] after",
		`["q", {}] x`:                       "end of the line",
		`["q`:                               "does not end",
		`[[]]`:                              "want a statement",
		"[\"\xff\"]":                        "not UTF-8",
		`["q", {"a": ` + strings.Repeat("[", 100_000): "nest more than",
	} {
		_, _, err := NewReader(strings.NewReader("[\"q\"]\n"+line+"\n"), "pool.jsonl", true).Next()
		if fault.ExitCode(err) != fault.ExitInput || !strings.HasPrefix(err.Error(), "pool.jsonl:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", line, err, want)
		}
	}
}

// endless gives lines that differ, for ever.
type endless struct {
	format string
	lines  int
	rest   []byte
}

func (e *endless) Read(p []byte) (int, error) {
	if len(e.rest) == 0 {
		e.lines++
		e.rest = fmt.Appendf(nil, e.format+"\n", e.lines)
	}
	n := copy(p, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

func TestABatchHasALimit(t *testing.T) {
	const limit = 2 << 20
	long := strings.Repeat("x", 100_000)
	for format, least := range map[string]int{`["RETURN 1", {"a": %d}]`: placeSize, `["RETURN %d AS ` + long + `"]`: len(long), `["", {"%d": "` + long + `"}]`: len(long)} {
		input := &endless{format: format}
		r := NewReader(input, "pool", true)
		r.limit = limit
		_, _, err := r.Next()
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), "limit of 2 MiB") || input.lines > limit/least+2 {
			t.Errorf("%.30s: after %d lines: %v", format, input.lines, err)
		}
	}
}

// FuzzTranscoder checks the transcoder against encoding/json.
func FuzzTranscoder(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0, 1.0, -2.5e-3, 1E2, 9223372036854775807, "\"\\\/\b\f\n\r\t\u00e5\ud83d\ude00", true, false, null], "": {}}`,
		`[0,1,2,3,4,5,6,7,8,9,[0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5],1,2,3,4,5,6]`, `01`, `1.`, `-`, `1e`, `"\u+123"`, `[1,]`, `"\ud83d\n"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tr := transcoder{line: text}
		tr.value(0)
		tr.peek()
		accepted := tr.err == nil && tr.at == len(text)
		if !utf8.ValidString(text) || tr.err != nil && beyondLimits(tr.err.Error()) {
			t.Skip()
		}
		if accepted != json.Valid([]byte(text)) {
			t.Fatalf("accepted: %v, %v", accepted, tr.err)
		}
		if !accepted {
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&want)
		got, err := bolt.DecodeValue(tr.out)
		if diff := cmp.Diff(typedNumbers(want), got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func beyondLimits(message string) bool {
	return strings.Contains(message, "64 bits") || strings.Contains(message, "surrogate") || strings.Contains(message, "nest")
}

func typedNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		value, _ = v.Float64()
	case []any:
		for i := range v {
			v[i] = typedNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = typedNumbers(v[key])
		}
	}
	return value
}
