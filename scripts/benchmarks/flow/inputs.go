package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/testsupport/simulate"
	"github.com/benchgraph/benchgraph/results"
)

func writeInputs(dir string, scale int) error {
	lines := func(n int, line func(i int) string) string {
		var text strings.Builder
		for i := range n * scale {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	numbered := func(n int, format string) string {
		return lines(n, func(i int) string { return fmt.Sprintf(format, i) })
	}
	edges := func(format string) string {
		return lines(30_000, func(i int) string { return fmt.Sprintf(format, i/3, i*7919%(10_000*scale)) })
	}
	const read = "MATCH (n:User {id: %[1]d + 1}) RETURN n"
	const data = "  nodes: [{labels: User, files: users.csv, columns: {id: int}}]\n  edges: [{type: KNOWS, from: User, to: User, files: knows.csv}]\n"
	const inBoth = `    q%[1]d: {cypher: "MATCH (n:User {id: %[1]d}) RETURN n.name AS name", sql: 'SELECT name FROM "User" WHERE id = %[1]d'}`
	const tables = data + "queries: {all: {one: 'MATCH (n:User) RETURN n LIMIT 1'}}\n"
	files := map[string]string{
		"many.yaml":   "queries:\n  all:\n" + numbered(100, `    q%[1]d: "`+read+`"`),
		"many.cypher": numbered(100, read+";"),
		"one.cypher":  "MATCH (n:User) RETURN n LIMIT 1;",
		"plan.yaml":   "benchmarks:\n" + numbered(100, "- {select: social/tiny/match, rate: 1%03d}"),
		"dump.cypherl": numbered(10_000, "CREATE (:User {id: %[1]d, name: 'user %[1]d'});") +
			edges("MATCH (a:User {id: %d}), (b:User {id: %d}) CREATE (a)-[:KNOWS]->(b);"),
		"users.csv":     "id,name\n" + numbered(10_000, "%[1]d,user %[1]d"),
		"knows.csv":     "from,to\n" + edges("%d,%d"),
		"csv.yaml":      "data:\n" + tables,
		"archived.yaml": "data:\n  archives: [tables.tar.gz]\n" + tables,
		"tables.yaml":   "schema: [{label: User, properties: [id]}]\ndata:\n" + data + "queries:\n  one:\n" + fmt.Sprintf(inBoth, 1) + "\n  many:\n" + numbered(1, inBoth),
		"day.yaml": "data:\n  nodes: [{labels: User, count: 1000, properties: {id: {sequence: 1}}}]\nqueries:\n  all:\n" + numbered(99, `    q%[1]d: "`+read+`"`) +
			"scenarios:\n  day:\n    duration: 1s\n    streams:\n      back: {queries: {q0: 1}}\n      front:\n        rate: 1000\n        queries:\n" + numbered(99, "          q%d: 1"),
		"log.jsonl": lines(50_000, func(i int) string {
			return fmt.Sprintf(`["MATCH (n:User {id: $id}) RETURN n.age AS a%d", {"id": %d}, {"time": %d, "session": %d}]`, i%80, i%1000, i, i%500)
		}),
		"pool.cypher": numbered(20_000, read),
		"pool.jsonl":  numbered(20_000, `["MATCH (n:User {id: $id}) RETURN n", {"id": %d}]`),
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	if output, err := exec.Command("tar", "-C", dir, "-czf", filepath.Join(dir, "tables.tar.gz"), "users.csv", "knows.csv").CombinedOutput(); err != nil {
		return fmt.Errorf("tar: %w: %s", err, output)
	}
	return writeResults(dir, scale)
}

func writeResults(dir string, scale int) error {
	suite := func(measurements int) *simulate.Suite {
		s := simulate.NewSuite(1, measurements, simulate.Noise{Shape: simulate.Normal, Size: 0.02})
		s.Metrics = slices.DeleteFunc(results.Metrics(), func(m results.Metric) bool { return m == results.MaxRate || m == results.ImportTime })
		return s
	}
	wide, nightly := suite(100*scale), suite(100)
	for _, name := range []string{"base.json", "base2.json"} {
		if err := results.Write(filepath.Join(dir, name), wide.Run(10, nil)); err != nil {
			return err
		}
	}
	for night := range 100 * scale {
		if err := results.Write(filepath.Join(dir, "nights", fmt.Sprint(night, ".json")), nightly.Run(1, nil)); err != nil {
			return err
		}
	}
	return nil
}
