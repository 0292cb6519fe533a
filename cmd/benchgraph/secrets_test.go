package main

import (
	"fmt"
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
	if strings.Contains(all, "hunter2") || !strings.Contains(string(output), "failed near '(hidden)'") || !strings.Contains(all, "--var &#39;password=(hidden)") {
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

func TestTheRecordedCommandIsAsTyped(t *testing.T) {
	const command = "run shop.yaml --duration 30s --workers=8 --var a=1 password=%[1]s pwd=%[2]s --vendor_specific=license-key=%[1]s --pushg %[3]sgateway:9091 -o x.json"
	typed := strings.Fields("benchgraph " + fmt.Sprintf(command, "s3cret", "s3cret2", "me:s3cret@"))
	normalised, err := normalise(newApp(), typed)
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(asTyped(typed[1:], normalised[1:]), " "); got != fmt.Sprintf(command, "(hidden)", "(hidden)", "") {
		t.Errorf("got %s", got)
	}
	if got := asTyped([]string{"--var", "a=1 password=s3cret"}, []string{"--var=a=1", "--var=password=s3cret"}); strings.Contains(fmt.Sprint(got), "s3cret") {
		t.Errorf("got %s", got)
	}
}
