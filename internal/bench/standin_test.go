package bench

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

// warmUpOnStandIn measures with 4 workers on a stand-in for Neo4j, and tells during of its connections at each interval of the warm-up.
func warmUpOnStandIn(ctx context.Context, t *testing.T, method Method, during func(connections int)) (*results.Run, error) {
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if strings.HasPrefix(q.Text, "CALL dbms.components") {
			return standin.Reply{Rows: [][]any{{"5.26.0", "community"}}}
		}
		return standin.Reply{Rows: [][]any{{1}}, Delay: 10 * time.Millisecond}
	}})
	catalog, err := workloads.Load()
	must(t, err)
	method.Load, method.Count, method.Restart, method.Repeat = load.Options{Workers: 4}, 10, Each, 1
	b := Benchmark{
		Target:  Target{Name: "stand-in", Config: runners.Config{Place: results.External, Endpoint: server.Endpoint, NoImport: true}},
		Catalog: catalog, Selectors: []string{"demo/default/test/get_node_by_id"},
		Method: method,
	}
	return Run(ctx, casesOf(t, b), Options{CacheDir: t.TempDir(), Interval: func(_ results.Key, warmingUp bool, _ results.Interval) {
		if warmingUp {
			during(server.Counts().Connections)
		}
	}})
}

func TestAJVMSeesConnectionsComeAndGoBeforeItIsMeasured(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var first, opened int
	_, err := warmUpOnStandIn(ctx, t, Method{WarmUp: "20s"}, func(connections int) {
		first = cmp.Or(first, connections)
		if opened = connections - first; opened >= 4 {
			stop()
		}
	})
	if opened < 4 {
		t.Errorf("the warm-up opened %d connections after its first: %v", opened, err)
	}
}

func TestAWarmUpThatReconnectsLastsItsWholeTime(t *testing.T) {
	t.Parallel()
	const length = soonestReconnect + 200*time.Millisecond
	run, err := warmUpOnStandIn(t.Context(), t, Method{WarmUp: WarmUp(length.String())}, func(int) {})
	must(t, err)
	if took := run.Measurements[0].Repetitions[0].WarmUpSeconds; took < length.Seconds() {
		t.Errorf("it took %v s", took)
	}
}
