package shards_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/shards"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// line returns what boltclient prints for a shard of a pool of that many entries, less the keys that a merge ignores.
func line(t *testing.T, server *standin.Server, entries int64, shard results.Shard, change ...func(*results.Load)) string {
	t.Helper()
	pool := querygen.Isolated(1, querygen.Query{Name: "q", Statements: []string{"RETURN 1"}}, entries)
	summary, err := load.Job{Endpoint: server.Endpoint, Pool: pool, Options: load.Options{Workers: 2, Shard: shard}}.Run(t.Context(), load.Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range change {
		f(summary)
	}
	text, err := json.Marshal(summary)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("{\"count\":%d,\"summary\":%s}\n", summary.Successes, text)
}

func files(t *testing.T, texts ...string) (paths []string) {
	t.Helper()
	for _, text := range texts {
		paths = append(paths, filepath.Join(t.TempDir(), "shard.json"))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

var first, second = results.Shard{Index: 1, Count: 2}, results.Shard{Index: 2, Count: 2}

func TestBatchesMergeHoweverTheyWereCollected(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	a1, a2, b1, b2 := line(t, server, 11, first), line(t, server, 11, second), line(t, server, 40, first), line(t, server, 40, second)
	nothing := func(s *results.Load) { s.Tally, s.Intervals = results.Tally{}, nil }
	for name, texts := range map[string][]string{
		"a file each":  {a2 + b2, a1 + b1},
		"a blank line": {a1 + b1 + line(t, server, 1, first, nothing), a2 + b2 + line(t, server, 1, second)},
		"labelled":     {"0: " + a1 + "1: boltclient: warning\n\n1: " + a2 + "1: " + b2 + "0: " + b1},
		"Windows":      {"\uFEFF" + strings.ReplaceAll(a1+b1, "\n", "\r\n"), strings.ReplaceAll(a2+b2, "\n", "\r")},
	} {
		run, err := shards.Merge(files(t, texts...)...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []string
		for _, m := range run.Measurements {
			got = append(got, fmt.Sprintf("%s %s %d/%d", m.Name(), m.Status, m.Repetitions[0].Load.Latency.Count, m.Workers))
		}
		if want := "[boltclient/shards/batch/1 done 11/4 boltclient/shards/batch/2 done 40/4]"; fmt.Sprint(got) != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	one, two := line(t, server, 10, first), line(t, server, 10, second)
	for want, texts := range map[string][]string{
		"shard 2/2 is missing":     {one},
		"shard 1/2 is there twice": {one, two, one},
		"differ in their pool":     {one, line(t, server, 12, second)},
		":2: the summary is cut":   {one + two[:len(two)/2]},
		"not of a shard":           {line(t, server, 10, results.Shard{})},
		"limit of 4000000 values":  {strings.Repeat(",", 4_000_001)},
		"holds no summary":         {one, two, "connection refused\n"},
	} {
		if _, err := shards.Merge(files(t, texts...)...); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInterruptedShardFailsTheMeasurement(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	interrupted := line(t, server, 10, second, func(s *results.Load) {
		s.Caveats = append(s.Caveats, results.NewCaveat(load.CaveatEndedEarly, "The run did not finish."))
	})
	run, err := shards.Merge(files(t, line(t, server, 10, first), interrupted)...)
	if err != nil {
		t.Fatal(err)
	}
	if m := run.Measurements[0]; m.Status != results.Failed || len(m.Metrics) > 0 {
		t.Errorf("it is %s, with metrics %v", m.Status, m.Metrics)
	}
}
