package runners_test

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// ring is a dataset of items that each point to the next.
type ring struct {
	size int64
	// large invites the vendor's fast route.
	large bool
	// during runs at the start of Import.
	during          func(database.Conn)
	imports, passes int
	uncacheable     bool
	files           map[string]string
}

func (r *ring) Name() string        { return fmt.Sprint("ring/", r.size) }
func (r *ring) Fingerprint() string { return fmt.Sprint(r.size, r.large) }
func (r *ring) Large() bool         { return r.large }

func (r *ring) Cacheable() bool                { return !r.uncacheable }
func (r *ring) ImportFiles() map[string]string { return r.files }

func (r *ring) counts() database.Counts { return database.Counts{Nodes: r.size, Edges: r.size} }

func (r *ring) Verify(got database.Counts) error {
	if got != r.counts() {
		return fmt.Errorf("the ring has %s, want %s", got, r.counts())
	}
	return nil
}

func runAll(ctx context.Context, c database.Conn, params map[string]any, statements ...string) error {
	for _, text := range statements {
		if _, err := c.Run(ctx, text, params); err != nil {
			return err
		}
	}
	return nil
}

func (r *ring) Prepare(ctx context.Context, c database.Conn) error {
	index := cypher.Schema{Label: "Item", Properties: []string{"id"}}
	if c.Dialect().Traits("").UniqueIsIndex {
		index.Kind = cypher.Unique
	}
	return cmp.Or(c.Create(ctx, index), c.AwaitSchema(ctx))
}

const (
	createItems = "UNWIND range(0, $size - 1) AS i CREATE (:Item {id: i, name: 'a,\"b\"\\n' + toString(i)})"
	linkItems   = "UNWIND range(0, $size - 1) AS i MATCH (a:Item {id: i}) MATCH (b:Item {id: (i + 1) % $size}) CREATE (a)-[:NEXT {step: i}]->(b)"
	// soundLinks counts the edges that are, with their ends, as they were made.
	soundLinks = "MATCH (a:Item)-[e:NEXT]->(b:Item) WHERE e.step = a.id AND (b.id = a.id + 1 OR b.id = 0) AND a.name = 'a,\"b\"\\n' + toString(a.id) RETURN count(*)"
)

func (r *ring) Import(ctx context.Context, c database.Conn) error {
	r.imports++
	if r.during != nil {
		r.during(c)
	}
	return runAll(ctx, c, map[string]any{"size": r.size}, createItems, linkItems)
}

func (r *ring) Finish(ctx context.Context, c database.Conn) error {
	constraint := cypher.Schema{Kind: cypher.Unique, Label: "Item", Properties: []string{"id"}, Unindexed: true}
	return cmp.Or(c.Create(ctx, constraint), c.AwaitSchema(ctx))
}

func (r *ring) Tables(_ context.Context, dir string) (*database.Tables, error) {
	r.imports++
	nodes, edges := []byte("id:ID,name,:LABEL\n"), []byte(":START_ID,:END_ID,step:long,:TYPE\n")
	for i := range r.size {
		nodes = fmt.Appendf(nodes, "%d,\"a,\"\"b\"\"\n%[1]d\",Item\n", i)
		edges = fmt.Appendf(edges, "%d,%d,%[1]d,NEXT\n", i, (i+1)%r.size)
	}
	return &database.Tables{Nodes: []string{"nodes.csv"}, Edges: []string{"edges.csv"}, IntegerIDs: true, ArrayDelimiter: '\x1f'},
		cmp.Or(os.WriteFile(filepath.Join(dir, "nodes.csv"), nodes, 0o644), os.WriteFile(filepath.Join(dir, "edges.csv"), edges, 0o644))
}

// notes is a Reporter that keeps what it is told.
type notes struct {
	progress.Discard
	mu   sync.Mutex
	text string
}

func (n *notes) Note(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text += fmt.Sprintf(format, args...) + "\n"
}

func (n *notes) has(text string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return strings.Contains(n.text, text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError demands an error with an exit code and with each of the texts.
func wantError(t *testing.T, err error, code int, texts ...string) {
	t.Helper()
	if got := fault.ExitCode(err); got != code {
		t.Fatalf("exit code %d, want %d; the error is: %v", got, code, err)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q:\n%v", text, err)
		}
	}
}

func newRunner(t *testing.T, config runners.Config) *runners.Runner {
	t.Helper()
	runner, err := vendors.All().Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, runner.Close()) })
	return runner
}

func prepare(t *testing.T, runner *runners.Runner, data runners.Dataset) *runners.Snapshot {
	t.Helper()
	snapshot, err := runner.Prepare(t.Context(), data)
	check(t, err)
	return snapshot
}

func start(t *testing.T, runner *runners.Runner, snapshot *runners.Snapshot) *runners.Server {
	t.Helper()
	server, err := runner.Start(t.Context(), snapshot)
	check(t, err)
	return server
}

func run(t *testing.T, c database.Conn, statements ...string) {
	t.Helper()
	check(t, runAll(t.Context(), c, nil, statements...))
}

func wantCounts(t *testing.T, server *runners.Server, want database.Counts) {
	t.Helper()
	got, err := server.Counts(t.Context())
	if check(t, err); got != want {
		t.Fatalf("the server holds %s, want %s", got, want)
	}
}

func glob(t *testing.T, parts ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	check(t, err)
	return paths
}

// wantNone demands that a folder of the cache is empty.
func wantNone(t *testing.T, dir, folder string) {
	t.Helper()
	if left := glob(t, string(rootOf(t, dir)), folder, "*"); len(left) > 0 {
		t.Errorf("left in the cache: %v", left)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute until %s", what)
		}
	}
}

func listenersBeyondLoopback(t *testing.T, pid int) (addresses []psnet.Addr) {
	t.Helper()
	sockets, err := psnet.ConnectionsPid("inet", int32(pid))
	check(t, err)
	for _, s := range sockets {
		if (s.Status == "LISTEN" || s.Type == syscall.SOCK_DGRAM) && !net.ParseIP(s.Laddr.IP).IsLoopback() {
			addresses = append(addresses, s.Laddr)
		}
	}
	return addresses
}

func rootOf(t *testing.T, dir string) cache.Root {
	t.Helper()
	root, err := cache.Open(dir)
	check(t, err)
	return root
}
