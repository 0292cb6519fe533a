package workloads

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

func TestMistakes(t *testing.T) {
	const some = "\nqueries: {g: {q: RETURN 1}}"
	// query puts its lines from line 4 on.
	query := func(lines ...string) string {
		return "queries:\n  g:\n    q:\n      " + strings.Join(lines, "\n      ")
	}
	parameter := func(text string) string { return query("cypher: RETURN $x", "parameters:", "  "+text) }
	bomb := "variables:\n  v0: [1]"
	for i := range 9 {
		bomb += fmt.Sprintf("\n  v%d: [%s]", i+1, strings.Repeat(fmt.Sprintf("$v%d, ", i), 9))
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing", "defines no workload"},
		{"- a list", "w.yaml:1: expected keys such as name"},
		{"name: w", "w.yaml:1: the workload w has no query"},
		{"name: social" + some, "w.yaml:1: the workload social is already defined at builtin/social.yaml"},
		{"name: a/b" + some, `"a/b" cannot be a name`},
		{"name: w\nquerys: {}", `w.yaml:2: unknown key "querys": did you mean queries?`},
		{"dataset: socail" + some, "did you mean social?"},
		{"dataset: social/huge" + some, `unknown variant "huge"`},
		{"dataset: w" + some, "takes its dataset from itself"},
		{"dataset: social\ndata: {seed: 1}" + some, "w.yaml:2: data cannot stand beside dataset"},
		{"variants: {a: {}}\ndefault: b" + some, `w.yaml:2: unknown variant "b"`},
		{"variants: {a: {n: 1}, b: {}}\n" + query("RETURN ${n}"), "w.yaml:5: unknown variable n"},
		{"variables: {a: $b, b: $a}\n" + query("RETURN ${a}"), "defined by itself"},
		{"variables: {a: [1]}\n" + query("RETURN ${a}"), "needs a single value"},
		{"variables: {a: x}\n" + query("RETURN ${a + 1}"), `w.yaml:5: ${a + 1}: "x" is no number`},
		{"variables: {a-b: 1}" + some, "cannot be a variable"},
		{query("RETURN ${1 / 0}"), "division by zero"},
		{bomb + "\n" + parameter("x: $v9"), "variables expand to over"},
		{"include: w" + some, "takes queries from itself"},
		{"dataset: social\ninclude: social/arango/expansoin_1", "w.yaml:2: no group/query matches \"arango/expansoin_1\": did you mean arango/expansion_1?"},
		{"dataset: social\ninclude: {from: social, group: g}", "two included queries are called g/vertex_on_property"},
		{"data:\n  nodes: {labels: A, cuont: 1}" + some, `w.yaml:2: unknown key "cuont": did you mean count?`},
		{"data:\n  nodes: {labels: A, count: 1, properties: {id: 1}}\n  edges:\n    - type: E\n      count: 1\n" +
			"      from: {label: A, id: 1}\n      to: {label: B, id: 1}" + some, "w.yaml:7: data.edges[0].to"},
		{"queries:\n  q:\n    cypher: RETURN 1\n    class: read", "w.yaml:3: cypher is a key of a query, not a name"},
		{"queries:\n  q: RETURN 1", "w.yaml:2: q: queries stand in a group"},
		{query("class: read"), "w.yaml:3: query q: there is no text"},
		{query("cypher: RETURN 1", "class: raed"), `w.yaml:5: unknown class "raed": did you mean read?`},
		{query("cypher: RETURN 1", "weight: 0"), "w.yaml:5: weight: use a number above 0"},
		{query("cypher: RETURN 1", "neo4j: {since: new}"), "not a release number"},
		{query("cypher: RETURN 'open"), "w.yaml:4: cypher: a quote or a comment in the Cypher is never closed"},
		{query("cypher: [BEGIN, RETURN 1]"), "leave out :begin"},
		{query("cypher: [RETURN 1, USING PERIODIC COMMIT 1 CREATE ()]"), "cannot run in a transaction with others"},
		{query("cypher: CREATE ()", "writes: false"), "has a clause that writes"},
		{query("like: other"), "like: no query g/other is defined above"},
		{query("cypher: RETURN 1", "expect: {rows: [2, 1]}"), "no number of rows"},
		{query("cypher: RETURN 1", "expect: {invariants: CREATE ()}"), "must not write"},
		{query("cypher: RETURN 1", "expect: {invariants: RETURN $n}"), "only parameter of an invariant"},
		{query("RETURN $x"), "w.yaml:3: query q: nothing gives $x a value: add parameters"},
		{"parameters: {userId: 1}\n" + query("memgraph: RETURN $userid"), "did you mean userId?"},
		{"dataset: social\n" + query("cypher: RETURN $id", "parameters: {ID: 1}"), "w.yaml:6: query q does not use the parameter ID"},
		{"dataset: social\n" + query("cypher: RETURN $from, $to", "parameters: {to: 1}"), "$to comes from both"},
		{parameter("x: {unifrom: [1, 2]}"), `w.yaml:6: unknown key "unifrom": did you mean uniform?`},
		{parameter("x: {uniform: [2, 1]}"), "w.yaml:6: x: uniform: the range from 2 to 1 is empty"},
		{parameter("x: {list: {zipf: [1, two]}, length: 2}"), `w.yaml:6: zipf: expected a whole number, found "two"`},
		{parameter("x: {csv: absent.csv}"), "w.yaml:6: x: open"},
		{parameter("x: {csv: {file: '*', types: itn}}"), "did you mean int?"},
		{parameter("x: {sample: MATCH (n) RETURN n.id LIMIT 5}"), "needs ORDER BY"},
		{parameter("x: {sample: CREATE (n) RETURN 1}"), "must not write"},
		{parameter("x: {sample: RETURN 1, uniform: [1, 2]}"), "cannot stand beside"},
		{parameter("x: {sample: RETURN 1, skew: 2}"), "skew goes only with zipf"},
	} {
		_, err := Load(write(t, "w.yaml", c.text))
		wantInputError(t, err, c.want)
	}
}

// Each of these files is small, and would take minutes or gigabytes to resolve.
func TestFilesThatMultiplyAreRefused(t *testing.T) {
	each := func(n int, format string) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i+1, i)
		}
		return text
	}
	const first, copied = "name: w0\nqueries:\n  g:\n    q0: RETURN 1", "repeat over 128 MiB"
	for _, c := range []struct{ text, want string }{
		{first + strings.Repeat("1", 200_000) + each(400, "\n    q%d: {like: q%d}"), copied},
		{first + each(800, "\n    q%d: {like: q%d, expect: {invariants: RETURN %[1]d}}"), copied},
		{first + each(1000, "\n    q%d: RETURN %d") + "\n---\ninclude: {from: [" + strings.Repeat("w0,", 300) + "]}", copied},
		{first + each(40, "\n---\nname: w%d\ninclude: w%d"), "take queries from each other over 32 deep"},
		{first + each(40, "\n---\nname: w%d\ndataset: w%d\ninclude: w0"), "take their datasets from each other over 32 deep"},
		{first + "\nvariables: {a: 1" + strings.Repeat("_000", 25_000) + "}\nparameters: {x: [" + strings.Repeat("$a,", 100) + "]}", "variables expand to over"},
	} {
		_, err := Load(write(t, "w.yaml", c.text))
		wantInputError(t, err, c.want)
	}
}

func TestAnswerRules(t *testing.T) {
	for rule, want := range map[string]string{
		"tolerance: 5":                  "w.yaml:1: query q: tolerance is 5",
		"among: MATCH (n) DELETE n":     "w.yaml:1: among: this statement must not write",
		"among: {memgraph: DROP GRAPH}": "must not write",
		"among: 'RETURN 1; RETURN 2'":   "give one statement",
	} {
		wantInputError(t, define(t, "queries: {g: {q: {cypher: RETURN 1, answer: {"+rule+"}}}}").query("g/q").CheckAnswer(), want)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	_, err := Load(write(t, "w.yaml", `descr: x
variants: {a: {}, b: {}}
schema: {lable: A}
queries:
  g:
    one: {cypher: RETURN 1, wieght: 2}
    two: RETURN $x
    three: {cypher: RETURN $y, parameters: {y: {zipf: 1}}}
    four: {like: three}`))
	var lines []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		lines = append(lines, strings.Split(line, ":")[1])
	}
	if got := strings.Join(lines, " "); got != "1 3 6 7 8" {
		t.Errorf("mistakes on lines %s:\n%v", got, err)
	}
}

func FuzzDefinition(f *testing.F) {
	f.Add(example)
	f.Add("dataset: social\ninclude: {from: social/match, except: '*/p*', group: g}\nqueries: {g: {q: {like: vertex_on_property}}}")
	f.Add("variables: {a: 2, b: '${a * (a - 1.5)}'}\nqueries: {g: {q: {cypher: 'RETURN ${b}, $x', parameters: {x: {list: $a, length: $a}}}}}")
	builtIn := must(Load())
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "csv") {
			t.Skip("it would read files")
		}
		c := &Catalog{workloads: map[string]*workload{"social": builtIn.workloads["social"]}}
		documents, err := yamlfile.Parse(yamlfile.Position{File: "w.yaml", Line: 1}, text)
		errs := []error{err}
		for _, document := range documents {
			errs = append(errs, c.add(document, false))
		}
		for _, err := range append(errs, c.check()) {
			if err != nil && (fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), ".yaml")) {
				t.Errorf("the error has no position: %v", err)
			}
		}
	})
}
