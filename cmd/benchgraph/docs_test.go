package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"
)

var update = flag.Bool("update", false, "rewrite docs/flags.md")

func TestFlagReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/flags.md"
	var page strings.Builder
	page.WriteString("# Flags\n\nFlags may stand before or after the operands, with `-` or `_` between their words, and be cut to a unique prefix.\n" +
		"[client.md](client.md) has those of `boltclient`.\n")
	listed := map[string]bool{}
	for _, command := range newApp().VisibleCommands() {
		fmt.Fprintf(&page, "\n## %s\n\n`benchgraph %s`: %s.\n", command.Name, strings.TrimSpace(command.Name+" "+command.ArgsUsage), command.Usage)
		writeFlags(&page, command, listed)
		if command.Name == "validate" {
			fmt.Fprintf(&page, "\nEach of these from the groups Server and Connection holds for both targets. With `%s` or `%s` after its name, as in\n"+
				"`--vendor-binary%[2]s`, it holds for the first or the second only.\n", firstTarget, secondTarget)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, path), page.String()); diff != "" {
		t.Errorf("run this test with -update:\n%s", diff)
	}
}

// writeFlags describes each of run's settings once, and only names them for the commands that share them.
func writeFlags(page *strings.Builder, command *cli.Command, listed map[string]bool) {
	var shared []string
	tables := map[string][]string{}
	var groups []string
	for _, f := range command.VisibleFlags() {
		names, meaning, _ := strings.Cut(f.String(), "\t")
		names, _, _ = strings.Cut(names, " [ ")
		group := f.(cli.CategorizableFlag).GetCategory()
		if listed[f.String()] {
			shared = append(shared, "`--"+f.Names()[0]+"`")
			continue
		}
		listed[f.String()] = command.Name == "run"
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
		meaning = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(meaning)
		tables[group] = append(tables[group], fmt.Sprintf("| `%s` | %s |\n", names, meaning))
	}
	for _, group := range groups {
		if len(groups) > 1 && group != "" {
			fmt.Fprintf(page, "\n### %s\n", group)
		}
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n" + strings.Join(tables[group], ""))
	}
	if len(shared) > 0 {
		fmt.Fprintf(page, "\nAs for `run`: %s.\n", strings.Join(shared, ", "))
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func manual(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages", err)
	}
	return append(pages, "../../README.md")
}

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	fileName  = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	link      = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// These pages' commands need no server, so they run as they stand.
func TestDocumentedCommandsRun(t *testing.T) {
	for _, page := range []string{"running.md", "plans.md", "mgbench.md", "replay.md"} {
		dir := t.TempDir()
		// mgbench's command lines run in a Memgraph checkout. A dry run does not start its binary.
		err := errors.Join(os.MkdirAll(filepath.Join(dir, "tests/mgbench"), 0o755), os.Mkdir(filepath.Join(dir, "build"), 0o755),
			os.WriteFile(filepath.Join(dir, "build/memgraph"), nil, 0o755))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlock.FindAllStringSubmatch(readFile(t, "../../docs/"+page), -1) {
			name := fileName.FindStringSubmatch(block[2])
			if block[1] == "jsonl" {
				// JSON has no comment to name its file.
				name = []string{"", "app.jsonl"}
			}
			if name != nil {
				if err := os.WriteFile(filepath.Join(dir, name[1]), []byte(block[2]), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if block[1] == "sh" {
				cmd := exec.Command("sh", "-ec", block[2])
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "BENCHGRAPH_CACHE_DIR="+filepath.Join(dir, "cache"))
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %s%v\n%s", page, block[2], err, output)
				}
			}
		}
	}
}

// The others may need a server or a file, so the shell splits them and only their flags are checked.
func TestDocumentedFlagsExist(t *testing.T) {
	checked := 0
	for _, page := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", " ")) {
				command, isOurs := strings.CutPrefix(strings.Replace(strings.TrimPrefix(line, "$ "), "go run ./cmd/", "", 1), "benchgraph ")
				if !isOurs || block[1] != "sh" {
					continue
				}
				command, _, _ = strings.Cut(command, " >")
				words, err := exec.Command("sh", "-fc", `printf '%s\n' benchgraph `+command).Output()
				if err == nil {
					_, err = normalise(newApp(), strings.Split(strings.TrimSpace(string(words)), "\n"))
				}
				if checked++; err != nil {
					t.Errorf("%s: %s%v", page, line, err)
				}
			}
		}
	}
	if checked < 20 {
		t.Errorf("found only %d commands", checked)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(readFile(t, page), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
