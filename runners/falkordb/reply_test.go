package falkordb

import (
	"encoding/json"
	"testing"
)

// asReply gives a JSON value the types that the Redis library returns.
func asReply(value any) any {
	switch v := value.(type) {
	case float64:
		return int64(v)
	case []any:
		for i := range v {
			v[i] = asReply(v[i])
		}
	}
	return value
}

func decodeJSON(text string) (columns int, rows [][]any, err error) {
	var reply any
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		return 0, nil, err
	}
	result, err := decodeReply(asReply(reply), func(string) ([][]any, error) { return [][]any{{"only"}}, nil })
	if err != nil {
		return 0, nil, err
	}
	return len(result.Columns), result.Rows, nil
}

func oneCell(cell string) string { return `[[[1, "v"]], [[` + cell + `]], []]` }

func TestMalformedRepliesAreErrors(t *testing.T) {
	for _, text := range []string{
		`"OK"`, `[[], []]`, oneCell(``), oneCell(`[3, 1], [3, 2]`), oneCell(`[99, 1]`), oneCell(`[5, "many"]`),
		oneCell(`[8, [0, [1], []]]`), oneCell(`[8, [0, [-1], []]]`), oneCell(`[9, [[6, []], [6, []]]]`),
	} {
		if _, rows, err := decodeJSON(text); err == nil {
			t.Errorf("%s gave %v", text, rows)
		}
	}
}

// Callers take a row's values by the positions of the columns.
func FuzzDecodeReply(f *testing.F) {
	f.Add(`[["Nodes created: 2", "Relationships deleted: 1"]]`)
	for _, cell := range []string{
		`[1, null]`, `[4, "true"]`, `[5, "-nan"]`, `[6, [[2, "a"], [10, ["k", [3, 1]]]]]`, `[7, [0, 0, 1, 2, [[0, 14, 86400]]]]`,
		`[9, [[6, [[8, [0, [0], []]]]], [6, []]]]`, `[11, ["1", "2"]]`, `[12, ["0.5"]]`, `[16, 60]`,
	} {
		f.Add(oneCell(cell))
	}
	f.Fuzz(func(t *testing.T, text string) {
		columns, rows, _ := decodeJSON(text)
		for _, row := range rows {
			if len(row) != columns {
				t.Errorf("%d values for %d columns", len(row), columns)
			}
		}
	})
}
