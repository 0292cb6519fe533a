package cypher

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExtract(t *testing.T) {
	for text, want := range map[string]string{
		"create (n:A:B {id: -1, s: 'x', l: [1.5e3, null]}) return n":                        "nodes CREATE (:A:B {id: row[0], s: row[1], l: row[2]}) [-1 x [1500 <nil>]]",
		"CREATE (a {d: DATE('2020-01-01')}), (b)<-[:E]-(a)":                                 "nodes CREATE (v0 {d: date(row[0])}) CREATE ()<-[:E]-(v0) [2020-01-01]",
		"MATCH (a:A), (b:B {k: true}) WHERE a.id = 1 CREATE (a)-[e:E]->(b) SET e += {w: 2}": "edges MATCH (v0:A {id: row[0]}) MATCH (v1:B {k: row[1]}) CREATE (v0)-[v2:E]->(v1) SET v2 += row[2] [1 true map[w:2]]",
		"UNWIND [{id: 1, p: {a: 2}}] AS r CREATE (n {id: r.id, no: r.no}) SET n = r.p, n:L": "nodes CREATE (v0 {id: row[0], no: row[1]}) SET v0 = row[2], v0:L [1 <nil> map[a:2]]",
		"CREATE ({s: Status::Good})":                                                        "nodes CREATE ( {s: Status::Good}) []",

		// One row could find or change what another one made.
		"MERGE (n:A {id: 1})": "", "MATCH (n:A {id: 1}) SET n.x = 2": "", "MATCH (a:A {id: 1}) CREATE (a)-[:E]->(:B)": "",
		"MATCH (a), (b) MERGE (a)-[:E]->(b)": "", "MATCH (a), (b) CREATE (a)-[:E]->(b) SET a:L": "", "MATCH (a {l: [null]}) CREATE (a)-[:E]->(a)": "",

		"CREATE ({n: 1 + 1})": "", "CREATE ({n: 010})": "", "CREATE ({n: 0x10})": "", "CREATE ({n: 9223372036854775808})": "",
		"CREATE ({at: datetime()})": "", "CREATE ({n: rand()})": "", "CREATE ({n: $p})": "", `CREATE ({s: '\q'})`: "", `CREATE ({s: '\ud83d'})`: "",
		"CREATE (a {n: 1}), (b {n: a.n})": "", "CREATE (a)-[:E]-(b)": "", "CREATE (a), (a:B)": "", "CREATE (a) RETURN b": "",
		"MATCH (a)-->(b) CREATE (b)-[:E]->(a)": "", "MATCH (a), (b) WHERE a.id = 1 OR b.id = 2 CREATE (a)-[:E]->(b)": "",
		"CREATE (n) SET n.`` = {a: 1}": "", "MATCH (n {id: 1}) DELETE n": "", "MATCH (n {id: 1}) RETURN n": "", "CREATE INDEX ON :A(id)": "",
		"UNWIND range(1, 3) AS i CREATE ({i: i})": "", "UNWIND [1] AS i MERGE (:A {id: i})": "",
		"UNWIND [0" + strings.Repeat(",0", 1e4) + "] AS i CREATE ({l: [i" + strings.Repeat(",i", 1e4) + "]})": "",
		"CREATE (n) SET n:A" + strings.Repeat(", n:A", 1e4):                                                   "",
		"CREATE ()" + strings.Repeat(",()", 2*maxParts):                                                       "",
		"CREATE ({l: " + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5) + "})":                           "",
	} {
		var got string
		if rows, ok := new(Extractor).Extract(text); ok {
			tpl := rows[0].Template
			got = fmt.Sprint(map[bool]string{false: "nodes ", true: "edges "}[tpl.Links()], strings.ReplaceAll(tpl.Match+tpl.Write, "`", ""), rows[0].Values)
		}
		if got != want {
			t.Errorf("%.100s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func extractOne(t interface{ Fatalf(string, ...any) }, x *Extractor, text string) Row {
	rows, ok := x.Extract(text)
	if !ok || len(rows) != 1 {
		t.Fatalf("%s gave %v, %v", text, rows, ok)
	}
	return rows[0]
}

func TestLikeStatementsShareATemplate(t *testing.T) {
	x := new(Extractor)
	a := extractOne(t, x, "MATCH (n:U {id: 1}), (m:U {id: 2}) CREATE (n)-[e:F]->(m)")
	b := extractOne(t, x, "match (x:`U`) match (y:U) where x.id = 1.0 and y.id = '2' // why\ncreate (x)-[:F]->(y)")
	if a.Template != b.Template || a.Keys[0] != b.Keys[0] || a.Keys[1] == b.Keys[1] {
		t.Errorf("got %+v and %+v", a, b)
	}
	if node := extractOne(t, x, "CREATE (n:U) SET n += {id: 2}"); !strings.Contains(fmt.Sprint(node.Keys), fmt.Sprint(a.Keys[1])) {
		t.Errorf("the node's keys %v lack %v, by which the edge finds it", node.Keys, a.Keys[1])
	}
}

func TestLargeNumbersThatMayBeEqualShareAKey(t *testing.T) {
	x := new(Extractor)
	if extractOne(t, x, "CREATE ({id: 9007199254740993})").Keys[0] != extractOne(t, x, "CREATE ({id: 9007199254740992.0})").Keys[0] {
		t.Error("a node could go ahead of an edge that finds it")
	}
}

// An extractor that has seen other statements must give what a new one gives.
func TestEarlierStatementsChangeNothing(t *testing.T) {
	forms := rapid.SampledFrom([]string{
		"CREATE (:A {a: #, b:#})-[:E {c: # }]->()", "CREATE (:A {a: #, b:#})", "CREATE ()", "CREATE (:A {a: #",
		"MATCH (a:A {k: #}), (b:B) WHERE b.id = # AND a.id =# CREATE (a)-[:E]->(b)",
		"CREATE (a:A {id: #}) SET a:L, a.x = # SET a += #", "UNWIND [#] AS i CREATE ({i: i, j: #})",
	})
	values := rapid.SampledFrom([]string{"1", "-2.5", " 'x' ", "'})'", "null", "[1, date('2020-01-01')]", "{id: 1}", "{x: 1}", "1 + 1", "i", "", "1, z: 2", "1 // c\n"})
	rapid.Check(t, func(t *rapid.T) {
		used, form := new(Extractor), ""
		for i := range 20 {
			if i%4 == 0 {
				form = forms.Draw(t, "form")
			}
			text := form
			for strings.Contains(text, "#") {
				text = strings.Replace(text, "#", values.Draw(t, "value"), 1)
			}
			got, gotOK := used.Extract(text)
			if want, ok := new(Extractor).Extract(text); gotOK != ok || ok && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %+v, want %+v", text, got, want)
			}
		}
	})
}

func write(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "😀", `\ud83d\ude00`).Replace(v) + "'"
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64)
	case []any:
		for _, item := range v {
			parts = append(parts, write(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		for key, item := range v {
			parts = append(parts, Quote(key)+":"+write(item))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return fmt.Sprint(value)
}

func TestLiteralsKeepTheirValues(t *testing.T) {
	scalar := rapid.OneOf(rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Just[any]("😀"))
	values := rapid.OneOf(scalar, rapid.SliceOfN(scalar, 1, 3).AsAny(), rapid.MapOfN(rapid.String(), scalar, 0, 3).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		want := values.Draw(t, "value")
		if got := extractOne(t, new(Extractor), "CREATE ({p: "+write(want)+"})").Values[0]; !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

// A template with its values written back in must give the same template and values again.
func FuzzExtract(f *testing.F) {
	f.Add("CREATE (a:`A b` {s: 'x\\n', d: date('2020-01-01')})-[:E {w: [1, -2.5e3]}]->(b) SET b += {k: null}")
	f.Add("UNWIND [{a: {id: 1}, p: {}}] AS r MATCH (s:A {id: r.a.id}), (e) WHERE e.k = true CREATE (s)-[x:E]->(e) SET x = r.p")
	f.Add("CREATE CONSTRAINT c FOR (n:L) REQUIRE (n.p, n.q) IS UNIQUE OPTIONS {a: {b: 1}}")
	slot := regexp.MustCompile("`[^`]*`|row\\[\\d+]")
	f.Fuzz(func(t *testing.T, text string) {
		ParseSchema(text)
		Searches(text)
		Sources(text)
		InTransactions(text)
		MissingSemicolon(text)
		_, _ = ParseParams(text)
		_ = Check(text)
		rows, ok := new(Extractor).Extract(text)
		if !ok || len(rows) == 0 || strings.Contains(text, `\u0060`) {
			return
		}
		row := rows[0]
		again := extractOne(t, new(Extractor), slot.ReplaceAllStringFunc(row.Template.Match+row.Template.Write, func(part string) string {
			if i, err := strconv.Atoi(strings.Trim(part, "row[]")); err == nil {
				return write(row.Values[i])
			}
			return part
		}))
		if again.Template.Links() != row.Template.Links() || !reflect.DeepEqual(again.Values, row.Values) {
			t.Fatalf("%+v %#v became %+v %#v", row.Template, row.Values, again.Template, again.Values)
		}
	})
}

func BenchmarkSplitAndExtract(b *testing.B) {
	script := strings.Repeat("MATCH (n:User {id: 123456}), (m:User {id: 654321}) CREATE (n)-[e:Friend]->(m);\n", 10_000)
	b.SetBytes(int64(len(script)))
	for b.Loop() {
		x, s := new(Extractor), NewSplitter(strings.NewReader(script), "f", false)
		for statement, err := s.Next(); err == nil; statement, err = s.Next() {
			extractOne(b, x, statement.Text)
		}
	}
}
