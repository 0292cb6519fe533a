package bench

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

// onStandIn measures with 4 workers on a stand-in that serves one query at a time, for 4 ms each, and so at most 250 a second.
func onStandIn(t *testing.T, method Method) (*results.Run, standin.Counts) {
	var serving sync.Mutex
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if strings.HasPrefix(q.Text, "CALL dbms.components") {
			return standin.Reply{Rows: [][]any{{"5.26.0", "community"}}}
		}
		serving.Lock()
		defer serving.Unlock()
		time.Sleep(4 * time.Millisecond)
		return standin.Value(1)
	}})
	catalog, err := workloads.Load()
	if err != nil {
		t.Fatal(err)
	}
	method.Load, method.LowerBound, method.Restart, method.Repeat = load.Options{Workers: 4}, 30, Each, 1
	var agenda Agenda
	err = agenda.Add(Benchmark{
		Target:  Target{Name: "stand-in", Config: runners.Config{Place: results.External, Endpoint: server.Endpoint, NoImport: true}},
		Catalog: catalog, Selectors: []string{"demo/default/test/get_node_by_id"},
		Method: method,
	})
	if err != nil {
		t.Fatal(err)
	}
	run, err := Run(t.Context(), agenda.Cases, Options{CacheDir: t.TempDir(), Progress: progress.Discard{}})
	if err != nil {
		t.Fatal(err)
	}
	return run, server.Counts()
}

func TestAJVMSeesConnectionsComeAndGoBeforeItIsMeasured(t *testing.T) {
	t.Parallel()
	_, cold := onStandIn(t, Method{WarmUp: Cold, Count: 10})
	run, warm := onStandIn(t, Method{WarmUp: "3s", Count: 10})
	if more := warm.Connections - cold.Connections; more < 2*4 || run.Measurements[0].Repetitions[0].WarmUpSeconds < 3 {
		t.Errorf("the warm-up opened %d connections: %+v", more, run.Measurements[0].Repetitions[0])
	}
}
