package load

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A testPool cycles through its queries, and gives entry i the parameter i.
type testPool struct {
	count   int64
	queries []testQuery
}

type testQuery struct {
	writes     bool
	statements []string
}

func read(statements ...string) testQuery  { return testQuery{statements: statements} }
func write(statements ...string) testQuery { return testQuery{writes: true, statements: statements} }

func poolOf(count int64, queries ...testQuery) testPool { return testPool{count, queries} }

func (p testPool) Len() int64 { return p.count }

func (p testPool) Kinds() (kinds []querygen.Kind) {
	for _, q := range p.queries {
		kinds = append(kinds, querygen.Kind{Name: q.statements[0], Writes: q.writes})
	}
	return kinds
}

func (p testPool) Entry(i int64, e *querygen.Entry) {
	e.Kind = int(i % int64(len(p.queries)))
	e.Scratch = bolt.AppendInt(bolt.AppendString(bolt.AppendMapHeader(e.Scratch[:0], 1), "i"), i)
	e.Statements = e.Statements[:0]
	for _, text := range p.queries[e.Kind].statements {
		e.Statements = append(e.Statements, querygen.Statement{Text: text, Params: e.Scratch})
	}
}

func index(q standin.Query) int64 { return q.Params["i"].(int64) }

// sightings counts how often a server saw each entry.
type sightings struct {
	mu   sync.Mutex
	seen map[int64]int
}

// note returns the number of this sighting, from 1.
func (s *sightings) note(q standin.Query) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen == nil {
		s.seen = map[int64]int{}
	}
	s.seen[index(q)]++
	return s.seen[index(q)]
}

func (s *sightings) want(t *testing.T, entries int64) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range entries {
		if s.seen[i] != 1 {
			t.Fatalf("entry %d was sent %d times", i, s.seen[i])
		}
	}
	if int64(len(s.seen)) != entries {
		t.Fatalf("%d entries were sent, want %d", len(s.seen), entries)
	}
}

// eachClient runs a test in parallel on the default transport, the portable one and the official driver.
func eachClient(t *testing.T, test func(*testing.T, Options)) {
	eachTransport(t, test)
	t.Run("driver", func(t *testing.T) {
		t.Parallel()
		test(t, Options{Workers: 1, Driver: true})
	})
}

func eachTransport(t *testing.T, test func(*testing.T, Options)) {
	t.Parallel()
	for name, portable := range map[string]bool{runtime.GOOS: false, "portable": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, Options{Workers: 1, Portable: portable})
		})
	}
}

func mustRun(t *testing.T, server *standin.Server, pool Pool, o Options) *results.Load {
	t.Helper()
	s, err := Run(t.Context(), server.Endpoint, pool, o, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type counts struct{ successes, failures, unknown, retries int64 }

func wantCounts(t *testing.T, s *results.Load, want counts) {
	t.Helper()
	if got := (counts{s.Successes, s.Failures, s.Unknown, s.Retries}); got != want {
		t.Fatalf("got %+v, want %+v; errors: %+v", got, want, s.Errors)
	}
	var inIntervals counts
	for _, interval := range s.Intervals {
		inIntervals.successes += interval.Successes
		inIntervals.failures += interval.Failures
	}
	if s.Latency.Count != want.successes || inIntervals != (counts{successes: want.successes, failures: want.failures}) {
		t.Fatalf("the latency has %d samples and the intervals %+v, want %+v", s.Latency.Count, inIntervals, want)
	}
}

func wantOnlyError(t *testing.T, s *results.Load, code string) {
	t.Helper()
	if len(s.Errors) != 1 || s.Errors[0].Code != code || s.Errors[0].Count != s.Failures {
		t.Fatalf("errors are %+v, want %d of %s", s.Errors, s.Failures, code)
	}
}

func hasCaveat(s *results.Load, code results.CaveatCode) bool {
	return slices.ContainsFunc(s.Caveats, func(c results.Caveat) bool { return c.Code == code })
}
