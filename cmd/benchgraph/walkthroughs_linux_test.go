package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// A walkThrough is the code blocks under one heading of docs/walkthroughs.md.
type walkThrough [][]string

func readWalkThrough(t *testing.T, heading string) walkThrough {
	t.Helper()
	_, rest, found := strings.Cut(readFile(t, "../../docs/walkthroughs.md"), "\n## "+heading)
	if !found {
		t.Fatalf("no walk-through is called %q", heading)
	}
	section, _, _ := strings.Cut(rest, "\n## ")
	return codeBlock.FindAllStringSubmatch(section, -1)
}

// follow writes the files and runs the commands as they stand. The last command must exit with the code,
// and each key line must be both in what it printed and in what the page quotes.
func (w walkThrough) follow(s shop, code int, keyLines ...string) {
	s.Helper()
	var script, quoted string
	for _, block := range w {
		switch block[1] {
		case "yaml":
			s.check(os.WriteFile(filepath.Join(s.dir, fileName.FindStringSubmatch(block[2])[1]), []byte(block[2]), 0o644))
		case "sh":
			script += block[2]
		case "text":
			quoted += block[2]
		}
	}
	cmd := commandIn(s.T, s.dir, "sh", "-ec", script)
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		s.Fatalf("%sexit code %d, want %d\n%s", script, got, code, output)
	}
	wantKeyLines(s.T, "the output", string(output), keyLines)
	wantKeyLines(s.T, "the page", quoted, keyLines)
}

// wantKeyLines ignores where a text is wrapped and how its columns are padded.
func wantKeyLines(t *testing.T, name, text string, patterns []string) {
	t.Helper()
	joined := strings.Join(strings.Fields(text), " ")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(joined) {
			t.Errorf("%s lacks %s:\n%s", name, pattern, text)
		}
	}
}

func (s shop) wantInFile(name string, patterns ...string) {
	s.Helper()
	content := readFile(s.T, filepath.Join(s.dir, name))
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(content) {
			s.Errorf("%s lacks %s", name, pattern)
		}
	}
}

func TestWalkThroughOfTheGate(t *testing.T) {
	t.Parallel()
	module, s := testbed.FalkorDBModule(t), shop{t, t.TempDir()}
	testbed.Perf(t)
	s.planted(module, "old", "")
	s.planted(module, "build", "PLANT_SLOWER=0.4")
	keyLines := []string{
		`measurement metric base head change 99% interval verdict`,
		`(count|min_max_avg) (typical throughput|CPU per query) [^a-z]*(.s [^a-z]*)*to \S+ (slower|higher)`,
		`Regression: [^:]*(count|min_max_avg) [^:]*in the head`, `Likely cause in \w+: planted_work takes`, `In all: [12] slower`,
	}
	gate := readWalkThrough(t, "Gate a pull request")
	gate.follow(s, 1, keyLines...)
	s.wantInFile("verdict.md", `Regression`)

	// The README opens with the same duel.
	session := codeBlock.FindStringSubmatch(readFile(t, "../../README.md"))[2]
	command, quoted, _ := strings.Cut(strings.TrimPrefix(session, "$ "), "\n")
	if !strings.HasPrefix(gate[0][2], command) {
		t.Errorf("the README's %s is not the walk-through's command", command)
	}
	wantKeyLines(t, "the README", quoted, keyLines)
}

// The third walk-through goes on with the files of the second.
func TestWalkThroughsOfTwoVendorsAndACause(t *testing.T) {
	t.Parallel()
	module, s := testbed.FalkorDBModule(t), shop{t, t.TempDir()}
	if testbed.PostgreSQLBinary(t); os.Getenv("POSTGRES_BINARY") != "" {
		t.Skip("the walk-through uses the installed PostgreSQL")
	}
	s.check(os.Symlink(filepath.Dir(module), filepath.Join(s.dir, "build")))
	readWalkThrough(t, "Benchmark your own CSV files").follow(s, 0,
		`people.csv: header on line 1, separated by ","; nodes with the labels Person, found by id; properties id \(int\), name \(string\)`,
		`query and server speed \(95% interval\) QPS`, `(FalkorDB|PostgreSQL) (maybe )?[\d.]+ times slower \(`,
		`not equal: Query texts`, `equal: Answers: checked before measuring: the same for 1 query`)
	s.wantInFile("people.html", `FalkorDB`, `PostgreSQL`)

	readWalkThrough(t, "Find the cause").follow(s, 1,
		`index on :Person\(id\) index on :Person\(name\)`, `Regression: [^:]*friends [^:]*in the head`,
		`Likely cause in friends: the plan changed: Node By Index Scan became Node By Label Scan and Filter`)
	s.wantInFile("why.html", `Node By Index Scan`, `Node By Label Scan`)
}
