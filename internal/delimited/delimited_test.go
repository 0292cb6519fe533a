package delimited

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func readAll(text string, layout Layout) (rows [][]string, err error) {
	table, err := Read(strings.NewReader(text), "f", layout)
	for err == nil {
		var row []string
		if row, err = table.Next(); err == nil {
			rows = append(rows, slices.Clone(row))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"id,name\n1,\"a;b, c\"\n2,d\n",
		"ID;Name\r\n1;\"a;b, c\"\r\n2;d",
		"id\tname\r1\ta;b, c\r2\td\r",
		"id:ID(P)|name:STRING\n1|a;b, c\n2|d\n",
		"sep=|\nid|name\n1|a;b, c\n2|d\n",
		"\nPeople of 2024\n,\nid,name,,\n\n1,\"a;b, c\",,\n,,,\n2,d,,\n\n",
		"# exported\n\"id\",\"name\"\n\"1\",\"a;b, c\"\n\"id\",\"name\"\n\"2\",\"d\"\n",
		"id, name\n1, \"a;b, c\"\n2, d \n",
	} {
		for _, layout := range []Layout{{}, {Want: []string{"id", "name"}}, {Header: []string{"id:int", "name"}}} {
			if got, err := readAll(text, layout); fmt.Sprintf("%q", got) != `[["1" "a;b, c"] ["2" "d"]]` || err != nil {
				t.Errorf("%q with %+v: got %q, %v", text, layout, got, err)
			}
		}
	}
}

func TestGivenHeaderNeverCostsARowOfData(t *testing.T) {
	layout := Layout{Header: []string{"at:date", "from:int", "to:int"}}
	for text, rows := range map[string]int{
		"2020-01-01|1|2\n2020-01-01|3|4\n": 2, "at|x|y\n2020-01-01|3|4\n": 1, "when|:START_ID(P)|:END_ID(P)\n": 0, "": 0,
		"broken|1|2\n2020-01-01|3|4\n": 2,
	} {
		if got, err := readAll(text, layout); len(got) != rows || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestTableMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "f: the file is empty",
		"1,a\n2,b\n":                 "f:1: this row holds data",
		"id,nome\n1,a\n":             `f:1: no column "name"; did you mean nome?`,
		"id,name,name\n1,a,b\n":      "write name#1 or name#2",
		"id,name\n1,a\n\n2\n":        "f:4: the row has 1 cells",
		"id,name\n1,a,b\n":           "f:2: the row has 3 cells",
		"id,name\n1,\"a\n2,b\n":      "f:2: the quote that opens cell 2 is never closed",
		"id,name\n1,\"a\"b\n":        "f:2: text follows the closing quote",
		"id,name\n1,caf\xe9\n":       "f:2: this is not UTF-8",
		"id,name\n1,\"a\nb\"\n2,c,d": "f:4:",
	} {
		if _, err := readAll(text, Layout{Want: []string{"id", "name"}}); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWideLastRowIsNotTakenForTheHeader(t *testing.T) {
	for _, text := range []string{"name,city\nAnn,Oslo\nBo,Paris, TX\n", "name\nAnn\nSmith, Bo\n"} {
		if got, err := readAll(text, Layout{}); !strings.Contains(fmt.Sprint(err), "f:3: the row has") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func onLine(n uint) Syntax { return Syntax{HeaderLine: &n} }

func TestNoLineIsUsedOnAGuess(t *testing.T) {
	named, wanted := Layout{Header: []string{"id", "name"}}, Layout{Want: []string{"id"}}
	for _, c := range []struct {
		text   string
		layout Layout
		// want is the rows, or the start of the error and the key in it.
		want, key string
	}{
		{"city,land\nann,paris\nbo,rome,italy\ncy,oslo,norway\n", Layout{}, "f:3: the row has 3 cells", "header_line"},
		{"city,land\nbo,rome,italy\ncy,oslo,5\n", Layout{}, "f:2: the row has 3 cells", "header_line"},
		{"city,\nann,paris\nbo,rome\n", Layout{}, "f:2: the row has 2 cells", "header_line"},
		{"city\nann,paris\nbo,rome\n", Layout{}, "f:2: the row has 2 cells", "header_line"},
		{"city\nann,paris\nbo,rome\n", Layout{Syntax: onLine(2)}, "[[bo rome]]", ""},
		{"Title\n\nid,name\n1,a\n2,b,c\n", Layout{}, "f:5: the row has 3 cells", "quotes"},
		{"tags\na;b\nc;d\n", Layout{}, "[[a;b] [c;d]]", ""},
		{"tags\na\n\nb|c\nd|e\n", Layout{}, "[[a] [b|c] [d|e]]", ""},
		{"tags;\na;b\nc;d\n", Layout{}, "f:2: the row has 2 cells", "header_line"},
		{"```csv\ntags\na\n```\n", Layout{}, "f:1: this line could be a title", "header_line: 2"},
		{"Towns\ncity|land\noslo|no\n", Layout{}, "f:1: this line could be a title", "header_line: 2"},
		{"Towns\nsize\n1\n2\n", Layout{}, "f:1: this line could be a title", "header_line: 2"},
		{"Towns\nid\n1\n2\n", wanted, "[[1] [2]]", ""},
		{"Towns,,\ncity,land,tags\noslo,no,a;b\n", Layout{}, "[[oslo no a;b]]", ""},
		{"# exported\ncity,tags\noslo,a;b\nrome,c;d\n", Layout{}, "[[oslo a;b] [rome c;d]]", ""},
		{"p1\ta;b\np2\tc;d\n", named, "[[p1 a;b] [p2 c;d]]", ""},
		{"sizes\n1;2\n3;4\n", Layout{}, "[[1;2] [3;4]]", ""},
		{"word\nid\nname\nto\n", Layout{}, "[[id] [name] [to]]", ""},
		{"All towns\ncity;land\noslo;no\n", Layout{}, "f:1: this line could be a title", "header_line: 2 or 1"},
		{"All towns\n\ncity;land\noslo;no\n", Layout{}, "[[oslo no]]", ""},
		{"All towns\n\ncity\noslo\n", Layout{}, "f:1: this line could be a title", "header_line: 3 or 1"},
		{"All towns\n\nname\noslo\n", Layout{}, "[[oslo]]", ""},
		{"Towns\ncity,size\noslo,7\n", Layout{}, "[[oslo 7]]", ""},
		{"Towns\nname;land\noslo;no\n", Layout{}, "[[oslo no]]", ""},
		{"Exported,2024-01-31\n\ncity,size,land\noslo,7,no\n", Layout{}, "[[oslo 7 no]]", ""},
		{"# Exported: May 4, 2024\nid,name\n1,a\n", Layout{}, "[[1 a]]", ""},
		{"# of items,price\n1,2\n", Layout{}, "[[1 2]]", ""},
		{"Report,final\nid,name\n1,a\n", Layout{}, "f:1: this line or the next", "header_line: 1 or 2"},
		{"p1,Rex\np2,Tom\n", Layout{}, "f:1: this row holds data", "header"},
		{"2023,2024\n1,2\n", Layout{Syntax: onLine(1)}, "[[1 2]]", ""},
		{"a,b;c\n1,2;3\n", Layout{}, "f:2: both", "separator"},
		{"name;price, EUR\nx;1,5\n", Layout{}, "[[x 1,5]]", ""},
		{"1,Ann\nid,name\n2,Bo\n", wanted, "f:1: this line could be data", "header_line: 2"},
		{"p1,\nid,name\np2,Bo\n", wanted, "f:1: this line could be data", "header_line: 2"},
		{"ann\nid\nzoe\n", wanted, "f:1: this line could be data", "header_line: 2"},
		{"People,\nid,name\np2,Bo\n", wanted, "[[p2 Bo]]", ""},
		{"Pet code,Pet name\nrex,Rex\n", named, "f:1: is this line a header or data", "header_line: 1"},
		{"Kennung,Tier\np1,Rex\n", named, "f:1: is this line a header or data", "header_line: 0"},
		{"Pet code,Pet name\np1,Rex\n", Layout{Header: named.Header, Syntax: onLine(1)}, "[[p1 Rex]]", ""},
		{"id,name\np1,Rex\n", Layout{Header: named.Header, Syntax: onLine(0)}, "[[id name] [p1 Rex]]", ""},
		{"Pets,\n,\np1,Rex\n", named, "f:1: is this line a title or data", "header_line: 1"},
		{"p1,Rex\np2,Tom\n", named, "[[p1 Rex] [p2 Tom]]", ""},
		{"rex,Rex\ntom,Tom\n", named, "[[rex Rex] [tom Tom]]", ""},
		{"#go,Go\n#c,C\n", named, "[[#go Go] [#c C]]", ""},
		{"p1\np2,Tom\n", named, "f:1: the row has 1 cells", ""},
		{"# Toy\n# from to\n1  2\n3 4\n", Layout{Header: []string{"from:int", "to:int"}}, "[[1 2] [3 4]]", ""},
		{"p1,a;b\np2,c;d\n", Layout{Header: []string{"id", "tags:string[]"}}, "[[p1 a;b] [p2 c;d]]", ""},
		{"a,b\n1,2\n", Layout{Syntax: onLine(0)}, "f:1: header_line: 0", "header"},
		{"a,b\n\n1,2\n", Layout{Syntax: onLine(2)}, "f:2: header_line names this line", ""},
		{"a,b\n" + `"x\"y\\","C:\d"` + "\n", Layout{Syntax: Syntax{QuoteEscape: Backslash}}, `[[x"y\ C:\d]]`, ""},
		{"a,b\nNULL,\"NULL\"\n", Layout{Syntax: Syntax{NullMarkers: []string{"NULL"}}}, "[[ NULL]]", ""},
	} {
		rows, err := readAll(c.text, c.layout)
		got := fmt.Sprint(rows)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) || !strings.Contains(got, c.key) {
			t.Errorf("%q: got %s, want %s ... %s", c.text, got, c.want, c.key)
		}
	}
}

// Whatever the cells of a table hold, it is read as it was written or refused.
func TestPlainTablesLoseNoRow(t *testing.T) {
	cell := rapid.SampledFrom([]string{"", "ann", "Bo Ek", "p1", "7", "2020-01-02", "a;b", "c|d", "x, y", "#go", "id", "name"})
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"first", "second", "third"}[:rapid.IntRange(2, 3).Draw(t, "width")]
		want := slices.DeleteFunc(rapid.SliceOfN(rapid.SliceOfN(cell, len(header), len(header)), 0, 6).Draw(t, "rows"),
			func(cells []string) bool { return used(cells) == 0 })
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;|\t")).Draw(t, "separator")
		_ = w.WriteAll(append([][]string{header}, want...))
		if got, err := readAll(text.String(), Layout{}); err == nil && !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q: got %q", text.String(), got)
		}
	})
}

func TestColumnsAreFound(t *testing.T) {
	columns := ParseHeader([]string{"Person.id", "Person.id", "First Name:string", ":LABEL", "a", "A", "x#1"})
	for name, want := range map[string]int{"person.id#2": 1, "#1": 0, "first_name": 2, ":label": 3, "a": 4, "A": 5, "x#1": 6} {
		if got, err := columns.Index(name); got != want || err != nil {
			t.Errorf("%s: got %d, %v", name, got, err)
		}
	}
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	cell := rapid.StringOf(rapid.RuneFrom([]rune("a1é ,;|\t\"\n")))
	rapid.Check(t, func(t *rapid.T) {
		var want [][]string
		for _, pair := range rapid.SliceOf(rapid.SliceOfN(cell, 2, 2)).Draw(t, "cells") {
			want = append(want, append(pair, "x"))
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;|\t")).Draw(t, "separator")
		_ = w.WriteAll(append([][]string{{"one", "two", "three"}}, want...))
		if got, err := readAll(text.String(), Layout{Want: []string{"one"}}); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func FuzzTable(f *testing.F) {
	f.Add("Title\nid; name\n1; \"a\n\"\"b\"\n", true)
	f.Add("sep=|\n1|2\n", false)
	f.Fuzz(func(t *testing.T, text string, named bool) {
		layout := Layout{}
		if named {
			layout.Header = []string{"id:int", "name"}
		}
		rows, err := readAll(text, layout)
		if err != nil && fault.ExitCode(err) != fault.ExitInput {
			t.Fatal(err)
		}
		if slices.ContainsFunc(rows, func(row []string) bool { return len(row) != len(rows[0]) }) {
			t.Fatalf("uneven rows %q", rows)
		}
	})
}
