package main

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
)

// onStandIn measures queries.cypher 10 times a repetition on a stand-in, whose replies to it come from answer.
func onStandIn(t *testing.T, answer func() standin.Reply) []string {
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		switch {
		case strings.HasPrefix(q.Text, "CALL dbms.components"):
			return standin.Reply{Rows: [][]any{{"5.26.0", "community"}}}
		case strings.HasPrefix(q.Text, "RETURN 'measured'"):
			return answer()
		}
		return standin.Value(1)
	}})
	return []string{
		"benchgraph", "run", "--uri", server.Endpoint.URI, "--no-import", "--queries=queries.cypher",
		"--query-count=10", "--warm-up=cold", "--output=run.json",
	}
}

func TestResumeGoesOnFromWhereAMeasurementFailed(t *testing.T) {
	for name, c := range map[string]struct {
		mend []string
		kept bool
	}{
		"the same work": {nil, true},
		"other work":    {[]string{"--query-timeout=1m"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var sent atomic.Int64
			dir, command := withQueries(t, "RETURN 'measured';"), append(onStandIn(t, func() standin.Reply {
				if sent.Add(1) == 15 {
					return standin.Reply{Code: "Neo.ClientError.Statement.ArithmeticError"}
				}
				return standin.Value(1)
			}), "--repeat=3")
			output, _ := commandIn(t, dir, command...).CombinedOutput()
			failed := onlyMeasurement(t, dir, "run.json")
			if failed.Status != results.Failed || len(failed.Repetitions) != 2 {
				t.Fatalf("%d repetitions:\n%s", len(failed.Repetitions), output)
			}
			runIn(t, dir, slices.Concat(command, c.mend, []string{"--resume=run.json"})...)
			m := onlyMeasurement(t, dir, "run.json")
			kept := m.Repetitions[0].Started.Equal(failed.Repetitions[0].Started)
			if m.Status != results.Done || len(m.Repetitions) != 3 || len(m.Metrics[results.QPS].Values) != 3 || kept != c.kept {
				t.Errorf("%s with %d repetitions, the first of them kept: %v", m.Status, len(m.Repetitions), kept)
			}
		})
	}
}

func TestARunOutlivesTheReaderOfItsOutput(t *testing.T) {
	dir := withQueries(t, "RETURN 'measured';")
	cmd := commandIn(t, dir, append(onStandIn(t, func() standin.Reply { return standin.Value(1) }), "--report=report.md")...)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	_ = cmd.Run()
	if report := readFile(t, filepath.Join(dir, "report.md")); !strings.Contains(report, "/s") {
		t.Errorf("the report is %q", report)
	}
}

func TestAnInterruptedSearchKeepsItsSteps(t *testing.T) {
	dir := withQueries(t, "RETURN 'measured';")
	words := slices.DeleteFunc(onStandIn(t, func() standin.Reply { return standin.Value(1) }), func(word string) bool { return word == "--query-count=10" })
	cmd := commandIn(t, dir, append(words, "--find-max-rate", "--slo=mean<10s", "--rate=200", "--step-duration=100ms")...)
	var table strings.Builder
	cmd.Stdout = &table
	progress, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines, sent := bufio.NewScanner(progress), false; lines.Scan(); {
		if !sent && strings.Contains(lines.Text(), "at 200/s") {
			sent = cmd.Process.Signal(os.Interrupt) == nil
		}
	}
	_ = cmd.Wait()
	if m := onlyMeasurement(t, dir, "run.json"); m.Capacity.Steps[0].Rate != 200 || !strings.Contains(table.String(), "the search did not finish") {
		t.Errorf("saved %+v, and printed\n%s", m, &table)
	}
}
