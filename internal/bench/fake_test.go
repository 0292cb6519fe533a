package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/workloads"
)

const shop = `
name: shop
variables: {password: none, items: 5}
data:
  nodes: [{labels: Item, count: $items, properties: {id: {sequence: 1}}}]
queries:
  main:
    buy: {cypher: "CREATE (:Order {id: $id})", parameters: {id: {sequence: 1}}}
    find: MATCH (n) RETURN count(n)
  more:
    log_in: RETURN '${password}'
    use_up: {cypher: "MATCH (i {id: $id}) DELETE i", parameters: {id: {unique: [1, 5000]}}}
`

// A fake stands for a database and its runner. Its clock is simulated, so nothing waits and every figure is exact.
type fake struct {
	info   results.Info
	traits runners.Traits
	// foreign says that benchgraph did not import the data, and licensed that the authorization pass can run.
	foreign, licensed bool
	nodes             int64
	// cost is the seconds that a query takes after so many writes. The default is a millisecond.
	cost func(written int) float64
	// before runs before each timed load, and its error fails that.
	before func(querygen.Spec) error
	// unbound is the error of binding any query.
	unbound error
	// refuse says that a server does not start, and inSlice runs in each slice and gives its seconds for one query.
	refuse  func() bool
	inSlice func(query string) float64

	// events has a word for all that was asked of the fake, and loads what each timed load met.
	events []string
	loads  []fakeLoad
	// rehearsed has the time that each warm-up was given.
	rehearsed []time.Duration
	// written has the pool entries that the graph holds, and checked the runs that each check was told of.
	written    []int64
	checked    []int64
	graph      string
	up, mostUp int
	paused     bool
}

type fakeLoad struct {
	graph          string
	first, written int64
}

func newFake(place results.Place) *fake {
	return &fake{
		info:   results.Info{Vendor: "memgraph", Place: place, Build: "first"},
		traits: runners.Traits{Traits: memgraph.Vendor{}.Traits(""), Restartable: place != results.External},
	}
}

func (f *fake) note(event string)       { f.events = append(f.events, event) }
func (f *fake) story() string           { return strings.Join(f.events, " ") }
func (f *fake) Info() results.Info      { return f.info }
func (f *fake) Traits() runners.Traits  { return f.traits }
func (*fake) Dialect() database.Dialect { return memgraph.Vendor{} }
func (f *fake) Close() error            { return nil }

func (f *fake) WhyNoAuthorization() string {
	if f.licensed {
		return ""
	}
	return "there is no licence"
}

func (f *fake) Prepare(_ context.Context, data runners.Dataset) (*runners.Snapshot, error) {
	f.note("import")
	f.graph = data.Fingerprint()
	if !f.foreign {
		f.written = nil
	}
	snapshot := &runners.Snapshot{Imported: !f.foreign}
	snapshot.Import.Nodes = f.nodes
	return snapshot, nil
}

func (f *fake) start(ctx context.Context, _ *runners.Snapshot) (server, error) {
	if f.refuse != nil && f.refuse() {
		return nil, runners.StartError{Err: errors.New("out of memory")}
	}
	if f.traits.Restartable {
		f.note("start")
		f.written = nil
	}
	f.up++
	f.mostUp = max(f.mostUp, f.up)
	return fakeServer{f}, ctx.Err()
}

type fakeServer struct{ *fake }

func (fakeServer) Conn() database.Conn                                { return nil }
func (fakeServer) RAM() (int64, bool)                                 { return 1 << 20, true }
func (fakeServer) Meter(bool) *runners.Meter                          { return &runners.Meter{} }
func (fakeServer) CompilerCPU() (time.Duration, bool)                 { return 0, false }
func (fakeServer) Tidy(context.Context) error                         { return nil }
func (s fakeServer) Pause(paused bool)                                { s.paused = paused }
func (fakeServer) Confine([]int) func()                               { return func() {} }
func (fakeServer) Grew(database.Counts)                               {}
func (fakeServer) Err() error                                         { return nil }
func (fakeServer) startup() time.Duration                             { return time.Second }
func (fakeServer) useClients(context.Context, *remote.Launcher) error { return nil }

func (fakeServer) LiveMemory(context.Context) (*results.LiveMemory, error) { return nil, nil }

func (s fakeServer) Profiler(context.Context, time.Duration) (runners.Profiler, error) {
	s.note("profile")
	return nil, errors.ErrUnsupported
}

func (fakeServer) StartTool(string, ...string) (*runners.Tool, error) {
	return nil, errors.ErrUnsupported
}

func (s fakeServer) Stop() error {
	s.up--
	return nil
}

func (s fakeServer) Authorize(context.Context) error {
	s.note("authorize")
	return nil
}

func (s fakeServer) Deauthorize(context.Context) error {
	s.note("deauthorize")
	return nil
}

func (s fakeServer) bind(_ context.Context, _ workloads.Gate, q *workloads.Query, _ workloads.Files) (querygen.Query, error) {
	return q.Outline(s.info.Vendor), s.unbound
}

func (s fakeServer) check(_ context.Context, _ workloads.Gate, q *workloads.Query, outcome workloads.Outcome) ([]workloads.Check, error) {
	s.checked = append(s.checked, outcome.Successes)
	passed := !q.Writes || outcome.Successes == int64(len(s.written))
	return []workloads.Check{{Condition: "after " + q.Text.For(s.info.Vendor)[0], Passed: passed}}, nil
}

func (s fakeServer) load(ctx context.Context, pool querygen.Spec, o load.Options, hooks load.Hooks) (*results.Load, error) {
	switch {
	case !pool.Rehearsing:
		s.note(pool.Parts[0].Queries[0].Name)
		s.loads = append(s.loads, fakeLoad{s.graph, o.First, int64(len(s.written))})
		if s.before != nil {
			if err := errors.Join(s.before(pool), ctx.Err()); err != nil {
				return nil, err
			}
		}
	case o.Duration == calibrationTime:
		s.note("calibrate")
	default:
		s.rehearsed = append(s.rehearsed, o.Duration)
	}
	l, commits, limit := &results.Load{}, writes(pool) && !o.Rehearse, pool.Limit()
	if o.Rate.QPS > 0 {
		l.OpenLoop = &results.OpenLoop{Rate: o.Rate, Held: true, Limit: load.LimitServer}
	}
	for tick, going := (results.Interval{}), true; going; {
		if o.First+l.Entries >= limit {
			l.Caveats = append(l.Caveats, results.Caveat{Code: load.CaveatPoolExhausted})
			break
		}
		took := 0.001
		if s.cost != nil {
			took = s.cost(len(s.written))
		}
		l.Latency.Mean = took
		if l.OpenLoop != nil {
			l.OpenLoop.Held = l.OpenLoop.Held && took <= 1/o.Rate.QPS
			took = max(took, 1/o.Rate.QPS)
		}
		if commits {
			s.written = append(s.written, o.First+l.Entries)
		}
		l.Entries++
		l.Seconds += took
		tick.Successes++
		tick.Seconds += took
		going = o.Duration == 0 && l.Entries < pool.Count || l.Seconds < o.Duration.Seconds()
		if tick.Seconds >= 0.125 && hooks.Interval != nil {
			going = hooks.Interval(tick) && going
			tick = results.Interval{Offset: l.Seconds}
		}
	}
	l.Successes = l.Entries
	l.Latency.Count = l.Entries
	l.Throughput = float64(l.Entries) / l.Seconds
	return l, nil
}

func (s fakeServer) slice(ctx context.Context, pool querygen.Spec, o load.Options) (slicedLoad, error) {
	s.note(pool.Parts[0].Queries[0].Name)
	s.loads = append(s.loads, fakeLoad{s.graph, o.First, int64(len(s.written))})
	return &fakeSlices{fake: s.fake, pool: pool, ended: ctx.Done()}, nil
}

// fakeSlices sleeps, so it belongs in a bubble of synctest.
type fakeSlices struct {
	*fake
	pool  querygen.Spec
	load  results.Load
	ended <-chan struct{}
}

func (s *fakeSlices) Next(entries int64) (time.Duration, error) {
	took := s.inSlice(s.pool.Parts[0].Queries[0].Name) * float64(entries)
	if took < 0 {
		return 0, errors.New("the server died")
	}
	for range entries {
		if writes(s.pool) {
			s.written = append(s.written, s.load.Entries)
		}
		s.load.Entries++
	}
	s.load.Seconds += took
	select {
	case <-time.After(seconds(took)):
		return seconds(took), nil
	case <-s.ended:
		return 0, context.Canceled
	}
}

func (s *fakeSlices) Close() *results.Load {
	s.load.Successes = s.load.Entries
	s.load.Throughput = float64(s.load.Entries) / s.load.Seconds
	return &s.load
}

// benchmark measures queries of the shop on a fake: cold, once, and ten of each.
func (f *fake) benchmark(t *testing.T, selectors ...string) Benchmark {
	path := filepath.Join(t.TempDir(), "shop.yaml")
	must(t, os.WriteFile(path, []byte(shop), 0o644))
	catalog, err := workloads.Load(path)
	must(t, err)
	for i, selector := range selectors {
		selectors[i] = "shop/default/" + selector
	}
	return Benchmark{
		Target:  Target{Name: "fake", Config: runners.Config{Place: f.info.Place, NoImport: f.foreign}, AllowWrites: true},
		Catalog: catalog, Selectors: selectors,
		Method: Method{
			Load: load.Options{Workers: 1}, Count: 10, LowerBound: 30, SingleThreaded: time.Second,
			WarmUp: Cold, WarmUpLimit: time.Minute, Restart: Each, Repeat: 1,
		},
	}
}

func (f *fake) options(t *testing.T) Options {
	return Options{
		CacheDir: t.TempDir(), LoadCounts: true, SaveCounts: true,
		newRunner: func(context.Context, runners.Config) (runner, error) { return f, nil },
	}
}

func casesOf(t *testing.T, benchmarks ...Benchmark) []*Case {
	t.Helper()
	var agenda Agenda
	for _, b := range benchmarks {
		must(t, agenda.Add(b))
	}
	return agenda.Cases
}

// measured runs the benchmarks, and wants all of them to pass.
func measured(t *testing.T, options Options, benchmarks ...Benchmark) *results.Run {
	t.Helper()
	run, err := Run(t.Context(), casesOf(t, benchmarks...), options)
	must(t, err)
	must(t, Outcome(run))
	return run
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func byStorageMode(fakes map[results.StorageMode]*fake) func(context.Context, runners.Config) (runner, error) {
	return func(_ context.Context, config runners.Config) (runner, error) { return fakes[config.StorageMode], nil }
}
