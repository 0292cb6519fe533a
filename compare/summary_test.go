package compare_test

import (
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

func TestAPercentileOfTooFewQueriesGetsOneRemedy(t *testing.T) {
	short := func() []*results.Run {
		return side(query("a", samples{results.P99: nil}), query("b", samples{results.P99: nil}))
	}
	c, err := compare.Compare(short(), short(), compare.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	const want = "The gate did not cover p99 in 2 measurements, the first being social/small/basic/a: it takes 100 queries in a run; raise --query-count or --duration."
	if len(c.Caveats) != 1 || c.Caveats[0].Message != want {
		t.Errorf("got %v", c.Caveats)
	}
}
