package cypher

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

func TestSplit(t *testing.T) {
	for script, want := range map[string][]string{
		"":                                              nil,
		";;\n ; // nothing\n":                           nil,
		"RETURN 1;RETURN 2 ;\n\n  RETURN\n3":            {"1 RETURN 1", "1 RETURN 2", "3 RETURN\n3"},
		"RETURN 1;\r\nRETURN\r\n2;\rRETURN 3;":          {"1 RETURN 1", "2 RETURN\n2", "4 RETURN 3"},
		`RETURN 'a;\';', "b;//", ` + "`c;``\\`;":        {`1 RETURN 'a;\';', "b;//", ` + "`c;``\\`"},
		"RETURN 'a\n:begin\n;b';":                       {"1 RETURN 'a\n:begin\n;b'"},
		"/* a;\n'b */ RETURN 4 /* ; */ / 2 // it's;\n;": {"2 RETURN 4 /* ; */ / 2"},
		"CREATE (n\n:Label);":                           {"1 CREATE (n\n:Label)"},
		":begin\nCREATE ();\n:COMMIT;\nBEGIN\nSCHEMA AWAIT\ncommit;": {"1 :begin", "2 CREATE ()", "3 :COMMIT", "4 :begin", "5 :schema", "6 :commit"},
		":param p => ['a;b'] // c\nRETURN $p;":                       {"1 :param p => ['a;b']", "2 RETURN $p"},
		":param {\n a: '}', // c\n b: [1]\n}\nRETURN 1; :commit":     {"1 :param {\n a: '}', // c\n b: [1]\n}", "5 RETURN 1", "5 :commit"},
		":auto RETURN\n1;\n:AUTO\nRETURN 2;":                         {"1 RETURN\n1", "4 RETURN 2"},
		"RETURN 'a\r\n\rb\x00',\r\n`c\r`;":                           {"1 RETURN 'a\r\n\rb\x00',\n`c\r`"},

		// One on each line.
		"MERGE (n:A)\nMERGE (n:B)":    {"1 MERGE (n:A)", "2 MERGE (n:B)"},
		":begin\nMERGE (:A)\n:commit": {"1 :begin", "2 MERGE (:A)", "3 :commit"},
		"CREATE (n:A {id: 1})\nCREATE (n:A {id: 2})\n;\nMATCH (n:A), (m:A) CREATE (n)-[:E]->(m)": {
			"1 CREATE (n:A {id: 1})", "2 CREATE (n:A {id: 2})", "4 MATCH (n:A), (m:A) CREATE (n)-[:E]->(m)"},
		"MATCH (n) RETURN n // all\nRETURN ';'\nCREATE INDEX ON :A(id)": {"1 MATCH (n) RETURN n", "2 RETURN ';'", "3 CREATE INDEX ON :A(id)"},
		// Lines that belong together, or may.
		"MATCH (a:A) SET a.x = 1\nCREATE (:B)":               {"1 MATCH (a:A) SET a.x = 1\nCREATE (:B)"},
		"MERGE (:A)\nCREATE (:B)":                            {"1 MERGE (:A)\nCREATE (:B)"},
		"CREATE (a:A)\nCREATE (:B) SET a:C":                  {"1 CREATE (a:A)\nCREATE (:B) SET a:C"},
		"CREATE (a:A)\nMATCH (b:B) CREATE (a)-[:E]->(b)":     {"1 CREATE (a:A)\nMATCH (b:B) CREATE (a)-[:E]->(b)"},
		"CREATE (a:A) WITH a\nMATCH (b:B) SET b.x = 1":       {"1 CREATE (a:A) WITH a\nMATCH (b:B) SET b.x = 1"},
		"RETURN 1 AS a UNION\nRETURN 2 AS a":                 {"1 RETURN 1 AS a UNION\nRETURN 2 AS a"},
		"CALL { RETURN 1 AS a }\nRETURN a":                   {"1 CALL { RETURN 1 AS a }\nRETURN a"},
		"CREATE (a:A)\nCREATE (b:B)\nCREATE (a)-[:E]->(b)":   {"1 CREATE (a:A)\nCREATE (b:B)\nCREATE (a)-[:E]->(b)"},
		"CREATE (a:A {n: 1})\nCREATE (:B {n: a.n})":          {"1 CREATE (a:A {n: 1})\nCREATE (:B {n: a.n})"},
		"CREATE (a)\nCREATE (a)-[:E]->()":                    {"1 CREATE (a)\nCREATE (a)-[:E]->()"},
		"MATCH (n)\nRETURN n":                                {"1 MATCH (n)\nRETURN n"},
		"CREATE (n)\nRETURN n":                               {"1 CREATE (n)\nRETURN n"},
		"MERGE (n:A)\nSET n.x = 1":                           {"1 MERGE (n:A)\nSET n.x = 1"},
		"UNWIND [1, 2] AS i CREATE (:A)\nCREATE (:B {n: i})": {"1 UNWIND [1, 2] AS i CREATE (:A)\nCREATE (:B {n: i})"},
		"CREATE (:A)\nCREATE (:B);":                          {"1 CREATE (:A)\nCREATE (:B)"},
	} {
		statements, err := Split(script, "f")
		var got []string
		for _, s := range statements {
			if got = append(got, fmt.Sprint(s.Line, " ", s.Text)); s.Command != (s.Text[0] == ':') {
				t.Errorf("%q: Command is %v for %q", script, s.Command, s.Text)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestOneLongCreateStaysWhole(t *testing.T) {
	var script strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&script, "CREATE (n%d:A {id: %[1]d})\n", i)
	}
	script.WriteString("CREATE (n0)-[:E]->(n1);")
	if statements, err := Split(script.String(), "f"); err != nil || len(statements) != 1 {
		t.Errorf("got %d statements, %v", len(statements), err)
	}
}

func TestCommentsGoWithTheNextStatement(t *testing.T) {
	statements, err := Split("// name: a\n/* two\n * lines */\nRETURN 1; // about a\n// name: b\nRETURN 2;", "f")
	if err != nil || fmt.Sprintf("%q %q", statements[0].Comments, statements[1].Comments) != `["name: a" "two" "lines"] ["name: b"]` {
		t.Errorf("got %+v, %v", statements, err)
	}
}

func TestSplitRefuses(t *testing.T) {
	for script, want := range map[string]string{
		"RETURN 1;\nRETURN 'a;\nRETURN 2;": "f:2: a quote (')",
		"R\x00E\x00":                       "f:1: a NUL byte",
		"RETURN 1;\n\n/* a":                "f:3: the comment",
		"RETURN 1;\nRETURN 'caf\xe9';":     "f:2: this is not UTF-8",
		"RETURN 1;\nRETURN\n" + strings.Repeat(strings.Repeat("1", 1<<16)+"\n", textfile.MaxLine>>16): "f:2: the statement is longer",
		"RETURN 1;\nRETURN\n" + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5):                   "f:3: the brackets of the Cypher are nested deeper than the limit of 200",
		":param p => " + strings.Repeat(")", 99) + strings.Repeat("([{", 67):                          "f:1: the brackets",
	} {
		if _, err := Split(script, "f"); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", script, err, want)
		}
	}
}

func TestMissingSemicolon(t *testing.T) {
	for text, want := range map[string]string{
		"MATCH (n)\nRETURN n\nORDER BY n.x\nMATCH (m) RETURN m":                  "MATCH (m) RETURN m",
		"MATCH (n)\nSET n.x = 1\n\n// next\nMATCH (m) RETURN m":                  "MATCH (m) RETURN m",
		"RETURN 1 AS a\nUNION ALL\nMATCH (m)\nRETURN 2 AS a":                     "",
		"CALL {\nRETURN 1 AS a\n}\nMATCH (m)\nRETURN m.s STARTS\nWITH 'a',\nset": "",
		"CREATE (n)\n\nWITH n\n\nMATCH (m) RETURN m":                             "",
		"MERGE (n)\nON CREATE SET n.x = 1\n\nON MATCH SET n.x = 2":               "",
	} {
		got := ""
		if at := MissingSemicolon(text); at >= 0 {
			got = text[at:]
		}
		if got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestParseParams(t *testing.T) {
	for command, want := range map[string]string{
		":param a => [1, {b: 2}]":               "[{a [1, {b: 2}]}]",
		":param `a b`: 1 + $c":                  "[{a b 1 + $c}]",
		":params {\"a\": 1, // c\n b: f(1, 2)}": "[{a 1} {b f(1, 2)}]",
		":param {a: 1":                          "[]",
		":param a =>":                           "[]",
	} {
		if got, err := ParseParams(command); fmt.Sprint(got) != want || (err != nil) != (want == "[]") {
			t.Errorf("%s: got %v, %v", command, got, err)
		}
	}
}

func TestOnlyOpenBracketsCountAsNesting(t *testing.T) {
	many := strings.Repeat("(", 1000)
	deepest := strings.Repeat("[", maxNesting) + "'" + many + "', `" + many + "` /* " + many + " */" + strings.Repeat("]", maxNesting)
	if _, err := Split("RETURN "+deepest+", "+deepest, "f"); err != nil {
		t.Error(err)
	}
}

func tokensOf(text string) (tokens []string) {
	for c := newCursor(text); !c.done(); {
		if t := c.next(); !t.is(";") {
			tokens = append(tokens, t.text)
		}
	}
	return tokens
}

// The lexer is a second reading of quotes and comments: splitting must neither lose nor change a token.
func FuzzSplit(f *testing.F) {
	f.Add("// c\nCREATE (:`a;` {s: 'x\\';', t: \"//\"}); /* ; */ RETURN 4/2")
	f.Add("CREATE (:A)\n;\nMATCH (n) RETURN n\n:begin")
	f.Fuzz(func(t *testing.T, script string) {
		script = strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(script), "\n") + "\n"
		statements, err := Split(script, "f")
		if err != nil || strings.Contains(strings.ToLower(script), "auto") {
			return
		}
		var got []string
		for _, s := range statements {
			if s.Command {
				return
			}
			if rest := strings.SplitN(script, "\n", s.Line); s.Text == "" || !strings.Contains(rest[s.Line-1], s.Text) {
				t.Fatalf("%q is not on line %d", s.Text, s.Line)
			}
			got = append(got, tokensOf(s.Text)...)
		}
		if want := tokensOf(script); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
