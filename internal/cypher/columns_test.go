package cypher

import (
	"slices"
	"testing"
)

func TestColumns(t *testing.T) {
	for text, want := range map[string][]string{
		"MATCH (n) RETURN n.id AS id, n.age, n":                          {"id", "n"},
		"MATCH (n) WITH n.id AS id RETURN DISTINCT id ORDER BY id":       {"id"},
		"RETURN 1 as `a b`, [x IN [1, 2] | x] AS limit LIMIT 1":          {"a b", "limit"},
		"CALL { RETURN 1 AS inner } RETURN inner + 1 AS outer":           {"outer"},
		"RETURN 1 AS x UNION RETURN 2 AS x":                              {"x"},
		"MATCH (n) RETURN n.as AS x QUERY MEMORY LIMIT 1 MB":             {"x"},
		"MATCH (n) WITH n.id AS id RETURN *":                             nil,
		"MATCH (n) WITH n.id AS id SET n.note = 'RETURN 1 AS x' // AS y": nil,
		"RETURN": nil,
	} {
		if got := Columns(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
