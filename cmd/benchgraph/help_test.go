package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/benchgraph/benchgraph/internal/cliargs"
)

func helpOf(t *testing.T, args ...string) string {
	t.Helper()
	text, err := outputAt(t, "80", args...)
	if err != nil {
		t.Fatal(args, err)
	}
	return text
}

func TestHelpIsShortAndLeadsToEveryFlag(t *testing.T) {
	for _, command := range newApp().VisibleCommands() {
		short, all := helpOf(t, command.Name, "social/small", "--help"), helpOf(t, command.Name, "--help-all")
		if shown := strings.Count(short, "\n  --"); shown > 13 || strings.Count(short, "\n") > 50 || short != helpOf(t, "help", command.Name) {
			t.Errorf("%d flags in\n%s", shown, short)
		}
		if short != all && !strings.Contains(short, command.Name+" --help-all") {
			t.Errorf("no way to the other flags in\n%s", short)
		}
		for _, name := range commonFlags[command.Name] {
			if !strings.Contains(short, "\n  --"+name+" ") {
				t.Errorf("%s --help lacks --%s", command.Name, name)
			}
		}
		for _, flag := range command.VisibleFlags() {
			if !strings.Contains(all, "\n  --"+flag.Names()[0]) {
				t.Errorf("%s --help-all lacks --%s", command.Name, flag.Names()[0])
			}
		}
	}
}

func TestHelpFitsTheTerminal(t *testing.T) {
	lines := [][]string{{}, {"--help"}}
	for _, command := range newApp().VisibleCommands() {
		lines = append(lines, []string{command.Name, "-h"}, []string{command.Name, "--help-all"})
	}
	for _, args := range lines {
		text, err := outputAt(t, "60", args...)
		if err != nil || !strings.Contains(text, "Usage:") {
			t.Fatal(args, err, text)
		}
		for line := range strings.SplitSeq(text, "\n") {
			if utf8.RuneCountInString(line) > 60 {
				t.Errorf("%v: %q is too wide", args, line)
			}
		}
	}
}

// Each line of the file has a command, and then the flags that it had in the first release.
func TestReleasedPrefixesKeepTheirMeaning(t *testing.T) {
	for line := range strings.Lines(readFile(t, "testdata/released-flags.txt")) {
		words := strings.Fields(line)
		flags, released := newApp().Command(words[0]).Flags, slices.Concat(words[1:], []string{"help"})
		meaning := func(name string) string {
			args, err := cliargs.Normalise([]string{"--" + name + "=1"}, flags, cliargs.Syntax{Later: laterFlags})
			if err != nil {
				return err.Error()
			}
			return args[0]
		}
		for _, name := range released {
			want := meaning(name)
			if !strings.HasSuffix(want, "=1") {
				t.Errorf("%s: %s", words[0], want)
			}
			for length := 1; length < len(name); length++ {
				prefix := name[:length]
				shared := slices.ContainsFunc(released, func(other string) bool { return strings.HasPrefix(other, prefix) && meaning(other) != want })
				if got := meaning(prefix); !shared && prefix != "h" && got != want {
					t.Errorf("%s --%s meant --%s, and now: %s", words[0], prefix, name, got)
				}
			}
		}
	}
}

// outputAt returns what a command line writes to a stream of so many columns.
func outputAt(t *testing.T, columns string, args ...string) (string, error) {
	t.Helper()
	t.Setenv("COLUMNS", columns)
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	app := newApp()
	app.Writer = file
	err = dispatch(app, append([]string{"benchgraph"}, args...))
	return readFile(t, file.Name()), err
}
