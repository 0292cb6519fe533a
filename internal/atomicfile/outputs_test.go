package atomicfile_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
)

func TestCheckOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"earlier": "ours 1", "input": "ours 2", "foreign": "not ours", "empty": "", "empty-input": ""} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("input", "soft"), os.Link("input", "hard"), os.Symlink("new", "dangling"), os.Symlink(".", "here")); err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[string]string{
		"new earlier empty deep/er/new - -": "",
		"/dev/null /dev/null /dev/stdout":   "",
		"input":                             "reads it",
		"soft":                              "reads it",
		"hard":                              "reads it",
		"empty-input":                       "reads it",
		"new foreign":                       "it is not one of ours",
		"new dangling":                      "two outputs",
		"deep/new here/deep/new":            "two outputs",
		"here":                              "name a file",
		"foreign/new":                       "not a directory",
	} {
		var outputs []atomicfile.Output
		for _, path := range strings.Fields(paths) {
			outputs = append(outputs, atomicfile.Output{Path: path, Kind: atomicfile.Kind{Name: "one of ours", Pattern: "^ours"}})
		}
		err := atomicfile.CheckOutputs(outputs, []string{"here/input", "empty-input", "absent"})
		if (err == nil) != (want == "") || err != nil && (fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", paths, err, want)
		}
	}
}

func TestWriteReplacesWhatALinkPointsTo(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("file", []byte("old"), 0o644), os.Symlink("file", "link"), os.Link("file", "reader")); err != nil {
		t.Fatal(err)
	}
	if err := atomicfile.Write("link", []byte("new")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"file": "new", "link": "new", "reader": "old"} {
		if got, err := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}
