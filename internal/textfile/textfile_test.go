package textfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func save(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func packed(text string, open func(io.Writer) io.WriteCloser) string {
	var b bytes.Buffer
	w := open(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

func gzipped(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }

func TestOpenGivesUTF8(t *testing.T) {
	const text = "größe\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	zstded := func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }
	for _, content := range []string{text, "\ufeff" + text, utf16, packed(text, gzipped), packed(utf16, zstded)} {
		if got, err := ReadAll(save(t, content), 100); string(got) != text || err != nil {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	if _, err := ReadAll(save(t, text), 3); fault.ExitCode(err) != fault.ExitInput {
		t.Errorf("past the limit: %v", err)
	}
}

func TestTruncatedFileIsNotAShortOne(t *testing.T) {
	whole := packed("id\n"+strings.Repeat("12345\n", 1000), gzipped)
	table, err := OpenTable(save(t, whole[:len(whole)-9]), Layout{})
	for err == nil {
		_, err = table.Next()
	}
	if !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func readAll(text string, layout Layout) (rows [][]string, err error) {
	table, err := ReadTable(strings.NewReader(text), "f", layout)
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
	if got, _ := readAll("name,Bob\nAnn,Cy\n", Layout{Header: []string{"name", "friend"}}); len(got) != 2 {
		t.Errorf("got %q", got)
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
		if got, err := readAll(text, Layout{}); !strings.Contains(fmt.Sprint(err), "f:3: the row has more cells") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestColumnsAreFound(t *testing.T) {
	columns := ParseHeader([]string{"Person.id", "Person.id", "First Name:string", ":LABEL", "a", "A", "x#1"})
	for name, want := range map[string]int{"person.id#2": 1, "#1": 0, "first_name": 2, ":label": 3, "a": 4, "A": 5, "x#1": 6} {
		if got, err := columns.Index(name); got != want || err != nil {
			t.Errorf("%s: got %d, %v", name, got, err)
		}
	}
}

func TestCellsBecomeValues(t *testing.T) {
	for _, c := range [][3]string{
		{"long", " +12 ", "12"}, {"string", " a ", " a "}, {"int", "", "<nil>"}, {"boolean", "TRUE", "true"}, {"Float[]", "1; 2.5", "[1 2.5]"},
		{"date", "558921600000", "1987-09-18"}, {"date", "0", "1970-01-01"}, {"date", "2024-01-31 00:00:00", "2024-01-31"},
		{"localdatetime", "2010-10-10T11:08:01.500+0200", "2010-10-10T09:08:01.5"}, {"localdatetime", "1990-01-01", "1990-01-01T00:00:00"},
		{"datetime", "2010-10-10T11:08:01+02:00", "2010-10-10 11:08:01 +0200 Offset"},
		{"int", "1,234", ""}, {"int", "1.000", ""}, {"int", "12.0", "12"}, {"int", "1.2E+01", "12"}, {"int", "8.79609E+12", ""}, {"float", "1,5", ""}, {"float", "NaN", ""}, {"bool", "maybe", ""},
		{"date", "01/02/2024", ""}, {"date", "20240131", ""}, {"date", "45000", ""}, {"datetime", "1700000000", ""}, {"int[]", "1;;2", ""},
	} {
		as, err := ParseType(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got, err := as.Parse(c[1], ""); (err != nil) != (c[2] == "") || err == nil && fmt.Sprint(got) != c[2] {
			t.Errorf("%q: got %v, %v", c, got, err)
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
