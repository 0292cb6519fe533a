package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
)

func TestASecretThatTheServerQuotesIsInNoOutput(t *testing.T) {
	dir := t.TempDir()
	const workload = `{name: w, variables: {password: none}, queries: {g: {q: "RETURN 'measured', '${password}'"}}}`
	if err := os.WriteFile(filepath.Join(dir, "w.yaml"), []byte(workload), 0o644); err != nil {
		t.Fatal(err)
	}
	command := slices.DeleteFunc(onStandIn(t, func() standin.Reply {
		return standin.Reply{Code: "Neo.ClientError.Statement.ArithmeticError", Message: "failed near 'hunter2'"}
	}), func(word string) bool { return strings.HasPrefix(word, "--queries") })
	command = append(command, "--customer-workloads=w.yaml", "--var", "password=hunter2", "--report=r.html", "--report=r.csv", "--metrics-file=r.prom")
	output, _ := commandIn(t, dir, command...).CombinedOutput()
	all := string(output)
	for _, name := range []string{"run.json", "r.html", "r.csv", "r.prom"} {
		all += readFile(t, filepath.Join(dir, name))
	}
	if strings.Contains(all, "hunter2") || !strings.Contains(string(output), "failed near '(hidden)'") {
		t.Errorf("the output is\n%s", output)
	}
}

func TestRecordedCommandHoldsNoSecret(t *testing.T) {
	for word, want := range map[string]string{
		"--pushgateway=me:s3cret@gateway:9091":          "--pushgateway=gateway:9091",
		"--pushgateway=https://me:s3cret@gateway":       "--pushgateway=https://gateway",
		"--dataset=https://files/a.cypher?token=s3cret": "--dataset=https://files/a.cypher",
		"--var=mirror=https://me:s3cret@files/pokec":    "--var=mirror=https://files/pokec",
		"--var=password=s3cret":                         "--var=password=(hidden)",
		"--password-file=p.txt":                         "--password-file=p.txt",
		"--vendor-specific-2=license-key=s3cret":        "--vendor-specific-2=license-key=(hidden)",
		"--vendor-specific=license-key=s3cret":          "--vendor-specific=license-key=(hidden)",
		"--head=build/memgraph\tlicense-key=s3cret":     "--head=build/memgraph license-key=(hidden)",
		"--uri=neo4j://cluster?policy=east":             "--uri=neo4j://cluster?policy=east",
		"social/small/match/pattern_?":                  "social/small/match/pattern_?",
	} {
		if got := strings.Join(withoutSecrets([]string{word}), " "); got != want {
			t.Errorf("%s is recorded as %s", word, got)
		}
	}
}
