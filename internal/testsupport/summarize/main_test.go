package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
)

const sample = `package sample

import ("os"; "testing")

func TestPasses(t *testing.T) { t.Log("quiet") }
func TestFails(t *testing.T)  { t.Run("part", func(t *testing.T) { t.Error("wrong sum") }) }
func TestSkips(t *testing.T) {
	for _, name := range []string{"a", "b", "c", "d"} {
		t.Run(name, func(t *testing.T) { t.Log("looking"); t.Skip("no server") })
	}
}
func TestNeverEnds(t *testing.T) { t.Log("last words"); os.Exit(1) }
`

func TestKeepsFailuresAndListsSkips(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":           {Data: []byte("module sample\n")},
		"a_test.go":        {Data: []byte(sample)},
		"good/a_test.go":   {Data: []byte("package good\nimport \"testing\"\nfunc TestGood(*testing.T) {}\n")},
		"broken/a_test.go": {Data: []byte("package broken\nvar _ = missing\n")},
	}); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "test", "-json", "-vet=off", "./...")
	cmd.Dir = dir
	events, _ := cmd.Output()
	for _, verbose := range []bool{false, true} {
		var out strings.Builder
		summarize(&out, bytes.NewReader(append([]byte("not JSON\n"), events...)), verbose)
		got := out.String()
		for _, want := range []string{"not JSON\n", "--- FAIL: TestFails/part", "wrong sum", "last words", "FAIL\tsample\t", "ok  \tsample/good", "undefined: missing"} {
			if strings.Count(got, want) != 1 {
				t.Errorf("want %q once in:\n%s", want, got)
			}
		}
		if strings.Contains(got, "quiet") != verbose || strings.Contains(got, "=== RUN") != verbose ||
			!strings.HasSuffix(got, "Skipped:\n   4  no server\n        sample.TestSkips/a, sample.TestSkips/b, sample.TestSkips/c, ...\n") {
			t.Errorf("verbose is %v, and the output:\n%s", verbose, got)
		}
	}
}
