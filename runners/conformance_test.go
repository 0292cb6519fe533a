package runners_test

import (
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"
	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/anybolt"
	"github.com/benchgraph/benchgraph/runners/falkordb"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/postgresql"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// TestConformance holds every vendor in every place to the same behaviour.
func TestConformance(t *testing.T) {
	type config = runners.Config
	onMemgraph := func(mode results.StorageMode) func(*testing.T) config {
		return func(t *testing.T) config {
			return config{Binary: testbed.MemgraphBinary(t), StorageMode: mode, CacheDir: t.TempDir()}
		}
	}
	for _, c := range []struct {
		name   string
		route  string
		config func(*testing.T) config
	}{
		{"neo4j/native", runners.RouteCypher, func(t *testing.T) config {
			return config{Binary: testbed.Neo4jHome(t), Settings: testbed.Neo4jSettings(), CacheDir: t.TempDir()}
		}},
		{"neo4j/docker", runners.RouteBulk, func(t *testing.T) config {
			return config{Image: testbed.Neo4jImage(t), Settings: testbed.Neo4jSettings(), CacheDir: t.TempDir()}
		}},
		{"neo4j/external", runners.RouteCypher, func(t *testing.T) config { return config{Endpoint: testbed.Neo4j(t)} }},
		{"memgraph/native", runners.RouteCypher, onMemgraph(results.Transactional)},
		{"memgraph/native/analytical", runners.RouteAnalytical, onMemgraph(results.Analytical)},
		{"memgraph/docker", runners.RouteAnalytical, func(t *testing.T) config {
			return config{Image: testbed.MemgraphImage(t), MemoryLimit: 2 << 30, CPULimit: 1, CacheDir: t.TempDir()}
		}},
		{"memgraph/external", runners.RouteCypher, func(t *testing.T) config { return config{Endpoint: testbed.Memgraph(t)} }},
		{"falkordb/native", runners.RouteCypher, func(t *testing.T) config { return config{Binary: testbed.FalkorDBModule(t), CacheDir: t.TempDir()} }},
		{"falkordb/docker", runners.RouteCypher, func(t *testing.T) config { return config{Image: testbed.FalkorDBImage(t), CacheDir: t.TempDir()} }},
		{"falkordb/external", runners.RouteCypher, func(t *testing.T) config { return config{Endpoint: testbed.FalkorDB(t)} }},
		{"postgresql/native", postgresql.RouteCopy, func(t *testing.T) config {
			return config{Binary: testbed.PostgreSQLBinary(t), CacheDir: t.TempDir() + "/a b'é"}
		}},
		{"postgresql/docker", postgresql.RouteCopy, func(t *testing.T) config {
			return config{Image: testbed.PostgreSQLImage(t), MemoryLimit: 512 << 20, CacheDir: t.TempDir()}
		}},
		{"postgresql/external", postgresql.RouteCopy, func(t *testing.T) config { return config{Endpoint: testbed.PostgreSQL(t)} }},
		{"arcadedb/external", runners.RouteCypher, func(t *testing.T) config { return config{Endpoint: testbed.ArcadeDB(t)} }},
		{"stand-in/native", runners.RouteAnalytical, standIn},
		{"stand-in/native/analytical", runners.RouteCypher, func(t *testing.T) config {
			return config{Binary: standInBinary(t), StorageMode: results.Analytical, CacheDir: t.TempDir()}
		}},
		{"stand-in/docker", runners.RouteCypher, standInImage},
	} {
		t.Run(c.name, func(t *testing.T) {
			data := &ring{size: 500, large: c.route != runners.RouteCypher}
			if config := c.config(t); config.Endpoint.URI != "" {
				conformExternal(t, config, data)
			} else {
				conformOwned(t, config, data, c.route)
			}
		})
	}
}

func conformOwned(t *testing.T, config runners.Config, data *ring, route string) {
	first := newRunner(t, config)
	snapshot := prepare(t, first, data)
	figures := snapshot.Import
	if figures.Counts != data.counts() || figures.Route != route || figures.Cached || !snapshot.Imported ||
		figures.Seconds <= 0 || figures.DiskBytes <= 0 || figures.EmptyRAM <= 0 {
		t.Errorf("import figures: %+v", figures)
	}
	// An empty PostgreSQL has three catalogues and a segment of its log.
	if empty := map[string]int64{postgresql.Name: 36 << 20}[first.Info().Vendor]; figures.DiskBytes > empty+8<<20 {
		t.Errorf("the snapshot of a tiny graph takes %d bytes", figures.DiskBytes)
	}
	info := first.Info()
	if info.Version == "" || info.Edition == "" || info.Build == "" || info.Source == "" || info.BuildType+info.Runtime == "" || len(info.Settings) == 0 {
		t.Errorf("incomplete: %+v", info)
	}
	server := start(t, first, snapshot)
	checkGraph(t, server, data)
	checkPrivacy(t, first, server)
	checkTraits(t, first, server)
	checkUsage(t, first, server)
	if !strings.Contains(t.Name(), "stand-in") {
		checkPlans(t, first, server, spoken(server.Conn(), createNode))
		checkProfile(t, first, server, spoken(server.Conn(), busyQuery))
	}
	check(t, server.Stop())
	check(t, first.Close())

	second := newRunner(t, config)
	snapshot = prepare(t, second, data)
	figures.Cached = true
	if diff := cmp.Diff(figures, snapshot.Import) + cmp.Diff(info, second.Info()); diff != "" || data.imports != 1 {
		t.Errorf("a second run imported (%d in all), or knows other things:\n%s", data.imports, diff)
	}
	server = start(t, second, snapshot)
	checkGraph(t, server, data) // the first server's writes are gone
	check(t, server.Err())
	check(t, server.Crash(t.Context()))
	// A large process takes a while to end, and PostgreSQL's backends answer for a moment after that.
	<-server.Died()
	wantError(t, server.Err(), fault.ExitRun, "died", "Its log ends")
	checkCleanUp(t, second, config)
}

func checkGraph(t *testing.T, server *runners.Server, data *ring) {
	t.Helper()
	wantCounts(t, server, data.counts())
	if sound, err := database.Value[int64](t.Context(), server.Conn(), spoken(server.Conn(), soundLinks)); sound != data.size {
		t.Errorf("%d of %d edges are as they were imported (%v)", sound, data.size, err)
	}
	if database.LanguageOf(server.Conn()) == database.SQL {
		_, err := server.Conn().Run(t.Context(), `INSERT INTO "Item" (id) VALUES (0)`, nil)
		wantError(t, err, fault.ExitRun, "unique constraint")
	} else if schema, err := server.Conn().Schema(t.Context()); !strings.Contains(strings.Join(schema, ""), "DROP CONSTRAINT") {
		t.Errorf("the constraint is missing from %q (%v)", schema, err)
	}
}

// checkPrivacy makes sure that nothing can reach the server from outside, and no configuration file from inside.
func checkPrivacy(t *testing.T, runner *runners.Runner, server *runners.Server) {
	t.Helper()
	if engine := runner.Engine(); engine != nil {
		address, err := url.Parse(server.NetworkURI)
		check(t, err)
		found, err := engine.ContainerInspect(t.Context(), address.Hostname())
		check(t, err)
		if ports := found.HostConfig.PortBindings; len(ports) != 1 || ports[nat.Port(address.Port()+"/tcp")][0].HostIP != "127.0.0.1" {
			t.Errorf("published ports: %v", ports)
		}
		if info := runner.Info(); found.NetworkSettings.Networks[server.Network] == nil ||
			found.HostConfig.Memory != info.MemoryLimit || found.HostConfig.NanoCPUs != int64(info.CPULimit*1e9) {
			t.Errorf("the container is not on %s, or lacks its limits: %+v", server.Network, found.HostConfig)
		}
	} else if exposed := listenersBeyondLoopback(t, server.PID()); len(exposed) > 0 {
		t.Errorf("the server listens on %v", exposed)
	}
	if runner.Info().Vendor == memgraph.Name {
		info, err := server.Conn().Run(t.Context(), "SHOW STORAGE INFO", nil)
		check(t, err)
		if slices.ContainsFunc(info.Rows, func(row []any) bool { return row[1] == "READ_UNCOMMITTED" }) {
			t.Error("a configuration file has changed the isolation level")
		}
	}
}

const createNode = "CREATE (:Written)"

// checkTraits leaves committed writes behind, and tells the server's runner of them.
func checkTraits(t *testing.T, runner *runners.Runner, server *runners.Server) {
	t.Helper()
	want, err := server.Counts(t.Context())
	check(t, err)
	// Of an unknown server, benchgraph only assumes that a rollback may fail.
	if traits := runner.Traits(); traits.Transactions && runner.Info().Vendor != anybolt.Name {
		_, err = server.Conn().Transact(t.Context(), []database.Statement{{Text: spoken(server.Conn(), createNode)}}, false)
		check(t, err)
		if !traits.Rollback {
			want.Nodes++
		}
	}
	check(t, server.Tidy(t.Context()))
	result, err := server.Conn().Run(t.Context(), spoken(server.Conn(), createNode), nil)
	check(t, err)
	server.Grew(result.Growth)
	want.Nodes++
	wantCounts(t, server, want)
}

const busyQuery = "UNWIND range(1, 300000) AS i RETURN sum(i)"

func checkUsage(t *testing.T, runner *runners.Runner, server *runners.Server) {
	t.Helper()
	meters := []*runners.Meter{server.Meter(true)}
	if runner.Engine() != nil {
		meters = append(meters, server.MeterThroughEngine(true))
	}
	run(t, server.Conn(), spoken(server.Conn(), busyQuery))
	ram, known := server.RAM()
	for _, meter := range meters {
		usage, err := meter.Stop()
		check(t, err)
		// Virtual size would be gigabytes, and the memory of a container's init a megabyte.
		if !known || usage.CPUSeconds <= 0 || usage.PeakRAM < max(ram/8, 2<<20) || usage.PeakRAM > 3*ram || len(usage.Track) < 2 {
			t.Errorf("usage %+v of a server with %d bytes", usage, ram)
		}
	}
	if cpu, known := server.CompilerCPU(); runtime.GOOS == "linux" && (known != runner.Traits().JIT || known != (cpu > 0)) {
		t.Errorf("compiler time %v, known %v", cpu, known)
	}
	if server.Startup <= 0 || server.Restore <= 0 {
		t.Errorf("start-up took %v and restoring %v", server.Startup, server.Restore)
	}
}

func checkCleanUp(t *testing.T, runner *runners.Runner, config runners.Config) {
	t.Helper()
	var observer *docker.Engine
	engine := runner.Engine()
	if engine != nil {
		observer = testbed.Docker(t) // opened later, it would sweep up what Close had missed
	}
	check(t, runner.Close())
	if engine != nil {
		if left := inDocker(t, observer, engine.Name("")); left > 0 {
			t.Errorf("%d containers and networks are left", left)
		}
	}
	wantNone(t, config.CacheDir, "work")
	entries := rootOf(t, config.CacheDir).List()
	if len(entries) != 1 {
		t.Fatalf("the cache holds %+v", entries)
	}
	check(t, entries[0].Remove())
}

func inDocker(t *testing.T, engine *docker.Engine, name string) (count int) {
	t.Helper()
	named := filters.NewArgs(filters.Arg("name", name))
	found, err := engine.ContainerList(t.Context(), containers.ListOptions{All: true, Filters: named})
	check(t, err)
	networks, err := engine.NetworkList(t.Context(), network.ListOptions{Filters: named})
	check(t, err)
	return len(found) + len(networks)
}

const createTheirs, deleteTheirs = "CREATE (:Theirs {key: 1})", "MATCH (n:Theirs) DELETE n"

func conformExternal(t *testing.T, config runners.Config, data *ring) {
	user := testbed.Connect(t, config.Endpoint)
	inTables := database.LanguageOf(user) == database.SQL
	if inTables {
		run(t, user, "CREATE TABLE theirs (key int)")
	}
	check(t, user.Create(t.Context(), cypher.Schema{Label: "Theirs", Properties: []string{"key"}}))
	theirs, err := user.Schema(t.Context())
	check(t, err)

	said := &notes{}
	config.Progress = said
	runner := newRunner(t, config)
	info := runner.Info()
	if info.Vendor != user.Dialect().Name() || info.Version == "" || runner.Traits().Restartable || info.Caveats[0].Code != runners.NotRestarted || runner.WhyNoAuthorization() == "" {
		t.Errorf("%+v", info)
	}
	snapshot := prepare(t, runner, data)
	if !snapshot.Imported || snapshot.Import.Counts != data.counts() || snapshot.Import.Usage != nil || !said.has(" at "+config.Endpoint.URI) {
		t.Errorf("%+v, and said: %s", snapshot, said.text)
	}
	server := start(t, runner, snapshot)
	checkGraph(t, server, data)
	checkTraits(t, runner, server)
	usage, err := server.Meter(true).Stop()
	if _, known := server.RAM(); known || usage != nil || err != nil || server.Err() != nil {
		t.Errorf("usage %v (%v), RAM known: %v", usage, err, known)
	}

	next := &ring{size: 20, during: func(c database.Conn) {
		if schema, _ := c.Schema(t.Context()); len(schema) < 2 || !slices.Contains(schema, theirs[0]) {
			t.Errorf("want the user's index and the one from Prepare, got %q", schema)
		}
	}}
	checkGraph(t, start(t, runner, prepare(t, runner, next)), next)

	// What an application wrote meanwhile is not the run's to delete.
	run(t, user, spoken(user, createTheirs))
	_, err = runner.Prepare(t.Context(), data)
	left := next.counts().Plus(database.Counts{Nodes: 1})
	wantError(t, err, fault.ExitRun, left.String(), "deletes nothing")
	wantCounts(t, server, left)
	if inTables {
		// After writes, which the server does not count, the run goes by the tables that it made.
		server.Grew(database.Counts{})
		_, err = runner.Prepare(t.Context(), data)
		wantError(t, err, fault.ExitRun, "deletes nothing")
		wantCounts(t, server, database.Counts{Nodes: 1})
	}
	run(t, user, spoken(user, deleteTheirs))
	if inTables {
		prepare(t, runner, next)
	}
	check(t, runner.Close())
	checkOthersData(t, config, next, data)
}

// checkOthersData runs on a server that holds a graph from before the run.
func checkOthersData(t *testing.T, config runners.Config, held, wanted *ring) {
	t.Helper()
	refusing := newRunner(t, config)
	for range 2 { // a refusal must not count as a claim
		_, err := refusing.Prepare(t.Context(), wanted)
		wantError(t, err, fault.ExitInput, held.counts().String(), "--no-import", "--wipe")
	}

	config.NoImport = true
	adopting := newRunner(t, config)
	if snapshot := prepare(t, adopting, held); snapshot.Imported || snapshot.Import.Route != runners.RouteNone || len(snapshot.Caveats) > 0 {
		t.Errorf("%+v", snapshot)
	}
	snapshot := prepare(t, adopting, wanted)
	if len(snapshot.Caveats) != 1 {
		t.Errorf("other data passed for the dataset: %+v", snapshot)
	}
	wantCounts(t, start(t, adopting, snapshot), held.counts())

	config.NoImport, config.Wipe = false, true
	wiping := newRunner(t, config)
	checkGraph(t, start(t, wiping, prepare(t, wiping, wanted)), wanted)

	// A server that has no such database, or ignores its name, must not lose the one that it has.
	other := config
	other.Endpoint.Database = "scratch"
	if wiping.Info().Vendor == postgresql.Name {
		_, err := vendors.All().Open(t.Context(), other)
		wantError(t, err, fault.ExitInput, "scratch")
	} else if _, err := newRunner(t, other).Prepare(t.Context(), &ring{size: 5}); wiping.Info().Vendor != falkordb.Name && wiping.Info().Edition != runners.Enterprise {
		wantError(t, err, fault.ExitInput, "scratch")
	}
	checkGraph(t, start(t, adopting, snapshot), wanted)

	if config.Vendor = neo4j.Name; wiping.Info().Vendor == neo4j.Name {
		config.Vendor = memgraph.Name
	}
	_, err := vendors.All().Open(t.Context(), config)
	wantError(t, err, fault.ExitInput, config.Vendor)
}

// TestNeo4jBulkImport has the route that TestConformance takes only in Docker, in a folder with an awkward name.
func TestNeo4jBulkImport(t *testing.T) {
	settings := testbed.Neo4jSettings()
	delete(settings, "db.tx_log.preallocate")
	runner := newRunner(t, runners.Config{Binary: testbed.Neo4jHome(t), Settings: settings, CacheDir: t.TempDir() + "/a b,(c)é"})
	data := &ring{size: 500, large: true}
	snapshot := prepare(t, runner, data)
	if snapshot.Import.Route != runners.RouteBulk || snapshot.Import.DiskBytes > 8<<20 {
		t.Errorf("%+v", snapshot.Import)
	}
	server := start(t, runner, snapshot)
	checkGraph(t, server, data)
	const lookups = "SHOW INDEXES YIELD type, state WHERE type = 'LOOKUP' AND state = 'ONLINE' RETURN count(*)"
	if n, err := database.Value[int64](t.Context(), server.Conn(), lookups); n != 2 {
		t.Errorf("%d of the two indexes that any other database has (%v)", n, err)
	}
	// The settings that keep a snapshot small must not reach a measured server.
	const rotation = "SHOW SETTINGS YIELD name, value WHERE name = 'db.tx_log.rotation.size' RETURN value"
	if size, err := database.Value[string](t.Context(), server.Conn(), rotation); size != "256.00MiB" {
		t.Errorf("logs rotate at %s (%v)", size, err)
	}
	if logs := cache.DiskUsage(server.Home + "/data/transactions/neo4j"); runtime.GOOS == "linux" && logs < 256<<20 {
		t.Errorf("the log has %d bytes, so commits have to extend it", logs)
	}
	run(t, server.Conn(), createNode)
}

// TestMemgraphOnDisk stands apart because that mode loses edges and overwrites nodes, which fails TestConformance.
func TestMemgraphOnDisk(t *testing.T) {
	runner := newRunner(t, runners.Config{Binary: testbed.MemgraphBinary(t), StorageMode: results.OnDisk, CacheDir: t.TempDir()})
	data := &ring{size: 3, large: true}
	snapshot := prepare(t, runner, data)
	if snapshot.Import.Route != runners.RouteCypher || len(glob(t, snapshot.Dir(), "data", "rocksdb_main_storage")) == 0 {
		t.Errorf("not on disk: %+v", snapshot.Import)
	}
	for range 2 {
		server := start(t, runner, snapshot)
		wantCounts(t, server, data.counts())
		run(t, server.Conn(), "MATCH (n) DETACH DELETE n")
		wantCounts(t, server, database.Counts{})
		check(t, server.Tidy(t.Context()))
		check(t, server.Stop())
	}
}

func TestMemgraphUnderNeo4jsName(t *testing.T) {
	config := runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir(), StorageMode: results.Analytical}
	config.Settings = settings{"bolt-server-name-for-init": "Neo4j/5.2.0"}
	server, err := newRunner(t, config).StartEmpty(t.Context())
	check(t, err)
	if found := newRunner(t, runners.Config{Endpoint: server.Endpoint}); found.Info().Vendor != memgraph.Name || found.Traits().Rollback {
		t.Errorf("taken for %+v", found.Info())
	}
}

func TestAnUnknownServerHasItsOwnName(t *testing.T) {
	server := standin.Start(t, standin.Config{Agent: "Neo4j/5.26.0 compatible (OtherDB 1.2)"})
	if info := newRunner(t, runners.Config{Endpoint: server.Endpoint}).Info(); info.Vendor != anybolt.Name || info.Version != "OtherDB 1.2" {
		t.Errorf("%+v", info)
	}
}

// A server that sends FAILURE and no IGNORED leaves the driver waiting.
func TestTheFirstQuestionHasADeadline(t *testing.T) {
	failure, err := bolt.AppendMessage(nil, bolt.Failure, map[string]any{"code": "Other.ClientError.A.B", "message": "no"})
	check(t, err)
	server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Raw: failure} }})
	_, err = vendors.All().Open(t.Context(), runners.Config{Endpoint: server.Endpoint, StartTimeout: time.Second})
	wantError(t, err, fault.ExitRun, "no answer within 1s")
}
