package yamlfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchgraph/benchgraph/internal/fault"
)

type colour string

func (colour) Choices() []string { return []string{"red", "green"} }

type even int

func (e even) Validate() error {
	if e%2 != 0 {
		return errors.New("must be even")
	}
	return nil
}

type item struct {
	At     Position
	Colour colour `yaml:"colour"`
	Size   even   `yaml:"size"`
}

type settings struct {
	Version string          `yaml:"version"`
	Count   int32           `yaml:"count"`
	Seed    uint64          `yaml:"seed"`
	Ratio   float64         `yaml:"ratio"`
	On      bool            `yaml:"on"`
	Tags    []string        `yaml:"tags"`
	Items   map[string]item `yaml:"items"`
	Any     any             `yaml:"any"`
}

func decode(text string) error {
	documents, err := Parse(Position{"f.yaml", 1}, text)
	for _, document := range documents {
		err = errors.Join(err, document.Decode(new(settings)))
	}
	return err
}

const sample = `version: 3.10
count: 1e6
seed: 18_446_744_073_709_551_615
ratio: 1
on: True
tags: only
items:
  a: &base {colour: red, size: 2}
  b:
    size: 4
    <<: *base
any: [1, "1", 1.0, 2020-01-01, ~, no, é]
`

func TestDecode(t *testing.T) {
	want := settings{
		Version: "3.10", Count: 1_000_000, Seed: 1<<64 - 1, Ratio: 1, On: true, Tags: []string{"only"},
		Items: map[string]item{"a": {Position{"f.yaml", 8}, "red", 2}, "b": {Position{"f.yaml", 10}, "red", 4}},
		Any:   []any{int64(1), "1", 1.0, "2020-01-01", nil, "no", "é"},
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"clean": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": wide,
		"empty document": sample + "---\n# nothing\n",
	} {
		if err := os.WriteFile("f.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		documents, err := Read("f.yaml")
		if err != nil || len(documents) != 1 {
			t.Fatalf("%s: %d documents, %v", name, len(documents), err)
		}
		var got settings
		if err := documents[0].Decode(&got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
	if _, err := Read(filepath.Join("no", "such.yaml")); fault.ExitCode(err) != fault.ExitInput {
		t.Errorf("a missing file gave %v", err)
	}
}

func aliasChain(link string, n int) string {
	text := "a0: &a0 x\n"
	for i := range n {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.ReplaceAll(link, "*", fmt.Sprintf("*a%d", i)))
	}
	return text
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"on: true\ncuont: 1", `f.yaml:2: unknown key "cuont": did you mean count?`},
		{"count: 1.5\nratio: x", "f.yaml:1: count: expected a whole number, found \"1.5\"\nf.yaml:2: ratio: expected a number"},
		{"count: 3000000000", "out of range"},
		{"seed: -1", "out of range"},
		{"count: 1e999999999", "f.yaml:1: count"},
		{"on: maybe", "expected true or false"},
		{"version: [1]", "expected text, found a list"},
		{"tags: [a, ~]", "item 2 is empty"},
		{"items: [a]", "expected a mapping"},
		{"items:\n  a: {colour: gren}", `f.yaml:2: unknown colour "gren": did you mean green?`},
		{"items:\n  a:\n    size: 3", "f.yaml:3: size: must be even"},
		{"count: 1\ncount: 2", "f.yaml:2: mapping key \"count\" already defined"},
		{"count:\u00a01\non: true", "no-break space"},
		{"items:\n\ta: 1", "indent with spaces"},
		{"on: true\nversion: MATCH (n {id: 1})", "f.yaml:2: mapping value is not allowed in this context: text that holds"},
		{"tags: [a, ${b}]", `put quotes around "${...}"`},
		{"any: &one 1\ntags: *on", "f.yaml:2: no anchor &on stands above: did you mean one?"},
		{"any: &loop [*loop]", "no anchor &loop"},
		{"any: !!binary aGk=", "YAML tag"},
		{"any: {<<: 1}", "<< takes a mapping"},
		{"any: " + strings.Repeat("[", 10_000), "nested over 32"},
		{strings.Repeat("- ", 10_000), "nested over 32"},
		{aliasChain("*", 40), "nested over 32"},
		{aliasChain("*, *, *, *, *, *, *, *, *", 9), "over 100000 values"},
		{strings.Repeat("-\n", MaxKeys+2), "over 10000 empty list items"},
		{"[" + strings.Repeat("1,", MaxValues+1), "over 100000 values"},
		{strings.Repeat("a: 1\n", MaxKeys+1), "over 10000 keys"},
		{"{" + strings.Repeat("a,", MaxKeys+1), "over 10000 keys"},
		{strings.Repeat("? a\n", MaxKeys+1), "over 10000 keys"},
		{strings.Repeat("---\na\n", MaxKeys+1), "over 10000 documents"},
		{"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 400) + "]", "f.yaml:2: the file has over 32 MiB of text"},
		{strings.ReplaceAll("K:\n  a: 1\n  K:\n    - {b: 1, K: 1}", "K", strings.Repeat("k", 800)), "f.yaml:4: this key"},
		{strings.Repeat("#", MaxBytes+1), "over the limit"},
	} {
		err := decode(c.text)
		if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestEmptyDocumentsHideNothing(t *testing.T) {
	documents, err := Parse(Position{"f.yaml", 1}, "---\n---\na: 1\n---\n# b: 2\n\n# c: 3\n---\nd: 4\n---\n---\n---\ne: 5\n---\n")
	var found []string
	for _, document := range documents {
		found = append(found, fmt.Sprint(document.Fields[0].Key, document.Fields[0].Line))
	}
	if got := strings.Join(found, " "); err != nil || got != "a3 d9 e13" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTabsStayInText(t *testing.T) {
	for text, want := range map[string]string{
		"a:\tRETURN n\tLIMIT 1\t# why": "RETURN n\tLIMIT 1",
		"a: 1\t2":                      "1\t2",
		"a: b\tc \n  d\n\n  e\nf: g":   "b\tc d\ne",
	} {
		documents, err := Parse(Position{"f.yaml", 1}, text)
		if err != nil {
			t.Fatal(err)
		}
		if got := documents[0].Get("a").Text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestKeysSideBySideAreNoPath(t *testing.T) {
	long := strings.Repeat("k", maxPath-10)
	if _, err := Parse(Position{"f.yaml", 1}, strings.ReplaceAll("a:\n  K1: 1\n  K2: 2\nb:\n- K: 1\n- [{K1: 1, K2: 2}, {K: 3}]", "K", long)); err != nil {
		t.Error(err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Add(aliasChain("*, *", 3))
	f.Add("%YAML 1.2\n---\ntags:\n  - |\n    a\n  - >-\n    b\n...\n")
	f.Fuzz(func(t *testing.T, text string) {
		if err := decode(text); err != nil && (fault.ExitCode(err) != fault.ExitInput || !strings.HasPrefix(err.Error(), "f.yaml")) {
			t.Errorf("the error has no position: %v", err)
		}
	})
}
