package runners_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	psprocess "github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func commandLine(t *testing.T, server *runners.Server) []string {
	t.Helper()
	args, err := (&psprocess.Process{Pid: int32(server.PID())}).CmdlineSlice()
	check(t, err)
	return args
}

func TestSurroundingsCannotChangeTheServer(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		home := t.TempDir()
		writeFile(t, filepath.Join(home, ".memgraph", "config"), "--isolation-level=READ_UNCOMMITTED\n")
		t.Setenv("HOME", home)
		t.Setenv("MEMGRAPH_CONFIG", "/nowhere/memgraph.conf")
		t.Setenv("MEMGRAPH_USER", "somebody")
		t.Setenv("MEMGRAPH_PASSWORD", "secret")
		runner := newRunner(t, config)
		checkPrivacy(t, runner, start(t, runner, prepare(t, runner, &ring{size: 10})))
	})
}

func TestPackagedConfigIsUndone(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		// The server reads this file as it reads /etc/memgraph/memgraph.conf.
		packaged := writeFile(t, filepath.Join(t.TempDir(), "memgraph.conf"), "--isolation-level=READ_UNCOMMITTED\n--storage-wal-enabled=true\n")
		command := fmt.Sprintf("MEMGRAPH_CONFIG='%s' exec '%s'", packaged, config.Binary)
		if output, _ := exec.Command("/bin/sh", "-c", command+" --version").CombinedOutput(); strings.Contains(string(output), "unknown command line flag 'flag-file'") {
			// A build with the system's gflags in place of Memgraph's own reads no such file. Leading flags have the same rank.
			command = fmt.Sprintf("exec '%s' $(cat '%s')", config.Binary, packaged)
		}
		config.Binary = writeFile(t, packaged+".sh", "#!/bin/sh\n"+command+" \"$@\"\n")
		runner := newRunner(t, config)
		if got := runner.Info().Settings; got["isolation-level"] != "SNAPSHOT_ISOLATION" || got["storage-wal-enabled"] != "false" {
			t.Errorf("settings: %v", got)
		}
		checkPrivacy(t, runner, start(t, runner, prepare(t, runner, &ring{size: 10})))
	})
}

func TestSettingsReachTheServer(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		config.DatabaseWorkers = 3
		config.Settings = settings{"storage_wal_enabled": "true", "bolt-server-name-for-init": "Memgraph a=b", "license_key": "mglk-secret"}
		runner, data := newRunner(t, config), &ring{size: 10}
		snapshot := prepare(t, runner, data)
		for range 2 { // the log of the first server must not reach the second
			server := start(t, runner, snapshot)
			wantCounts(t, server, data.counts())
			run(t, server.Conn(), createNode)
			args := commandLine(t, server)
			for _, want := range []string{"--bolt-num-workers=3", "--storage-wal-enabled=true", "--bolt-server-name-for-init=Memgraph a=b"} {
				if !slices.Contains(args, want) {
					t.Errorf("%s is not among %q", want, args)
				}
			}
			manifest, err := os.ReadFile(filepath.Join(snapshot.Dir(), "manifest.json"))
			if shown := fmt.Sprint(args, runner.Info(), string(manifest)); strings.Contains(shown, "mglk-secret") || err != nil {
				t.Errorf("the licence shows in %s (%v)", shown, err)
			}
			check(t, server.Stop())
		}
	})
}

func TestSearchIndexBringsItsModules(t *testing.T) {
	runner := newRunner(t, runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir()})
	if info := runner.Info(); strings.HasPrefix(info.Version, "2.") || len(glob(t, filepath.Dir(info.Source), "query_modules", "text_search*")) == 0 {
		t.Skip("needs Memgraph 3 with its modules")
	}
	const search = "CALL text_search.search_all('names', 'b') YIELD node RETURN count(node)"
	plain := start(t, runner, prepare(t, runner, &ring{size: 10}))
	if args := strings.Join(commandLine(t, plain), " "); strings.Contains(args, "query_modules") {
		t.Errorf("a plain graph got modules: %s", args)
	}
	indexed := &ring{size: 20, during: func(c database.Conn) { run(t, c, "CREATE TEXT INDEX names ON :Item") }}
	if found, err := database.Value[int64](t.Context(), start(t, runner, prepare(t, runner, indexed)).Conn(), search); found != indexed.size {
		t.Errorf("found %d (%v)", found, err)
	}
}

func TestUnknownFlag(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		config.Settings = settings{"isolation_levels": "READ_COMMITTED"}
		_, err := newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitInput, "did you mean isolation-level?")
	})
}

func TestOtherProgramIsRefused(t *testing.T) {
	binary := writeFile(t, filepath.Join(t.TempDir(), "mysqld"), "#!/bin/sh\necho 'mysqld Ver 8.0.36 (MySQL)'\n")
	_, err := vendors.All().Open(t.Context(), runners.Config{Binary: binary, CacheDir: t.TempDir()})
	wantError(t, err, fault.ExitInput, "does not answer --version as Memgraph does", "MySQL")
}

func TestAKilledProbeIsNotTheUsersMistake(t *testing.T) {
	binary := writeFile(t, filepath.Join(t.TempDir(), "memgraph"), "#!/bin/sh\nkill -KILL $$\n")
	_, err := vendors.All().Open(t.Context(), runners.Config{Binary: binary, CacheDir: t.TempDir()})
	wantError(t, err, fault.ExitRun, binary, "killed")
}

func TestDebugBuildIsAnnounced(t *testing.T) {
	config := standIn(t)
	config.Settings = settings{faultFlag: "debug"}
	for _, cached := range []bool{false, true} {
		said := &notes{}
		config.Progress = said
		runner := newRunner(t, config)
		snapshot := prepare(t, runner, &ring{size: 10})
		if info := runner.Info(); snapshot.Import.Cached != cached || len(info.Caveats) != 1 || info.Caveats[0].Code != runners.DebugBuild || !said.has("DEBUG BUILD") {
			t.Errorf("%+v, and said: %s", info, said.text)
		}
	}
}

func TestWrongStorageModeIsRefused(t *testing.T) {
	config := standIn(t)
	config.Settings, config.StorageMode = settings{faultFlag: "transactional"}, results.Analytical
	runner := newRunner(t, config)
	_, err := runner.Start(t.Context(), prepare(t, runner, &ring{size: 10}))
	wantError(t, err, fault.ExitRun, "not in IN_MEMORY_ANALYTICAL")
}

func TestWithoutLicence(t *testing.T) {
	t.Setenv("MEMGRAPH_ENTERPRISE_LICENSE", "")
	onBoth(t, func(t *testing.T, config runners.Config) {
		runner := newRunner(t, config)
		err := start(t, runner, prepare(t, runner, &ring{size: 10})).Authorize(t.Context())
		wantError(t, err, fault.ExitRun, "enterprise licence", runner.WhyNoAuthorization())

		config.Databases = []string{"memgraph"}
		named := newRunner(t, config)
		wantCounts(t, start(t, named, prepare(t, named, &ring{size: 10})), database.Counts{Nodes: 10, Edges: 10})

		config.Databases = []string{"memgraph", "second"}
		_, err = newRunner(t, config).Prepare(t.Context(), &ring{size: 10})
		wantError(t, err, fault.ExitInput, "licensed for several databases")
	})
}

func TestWithLicence(t *testing.T) {
	t.Setenv("MEMGRAPH_ENTERPRISE_LICENSE", standInLicence)
	config, data := standIn(t), &ring{size: 10}
	config.Databases = []string{"one", "two"}
	runner := newRunner(t, config)
	snapshot := prepare(t, runner, data)
	if data.imports != 2 || snapshot.Import.Counts != data.counts() || runner.WhyNoAuthorization() != "" {
		t.Errorf("%d imports of %s; %s", data.imports, snapshot.Import.Counts, runner.WhyNoAuthorization())
	}
	server := start(t, runner, snapshot)
	check(t, server.Authorize(t.Context()))
	if user := server.Endpoint; user.User == "" || user.Password == "" || user.Database != "one" {
		t.Errorf("%+v", user)
	}
	// The stand-in refuses a user without the grants, and others while there is a user.
	wantCounts(t, server, database.Counts{Nodes: 20, Edges: 20})
	check(t, server.Deauthorize(t.Context()))
	wantCounts(t, server, database.Counts{Nodes: 20, Edges: 20})
}

func TestSnapshotKey(t *testing.T) {
	base := standIn(t)
	prepare(t, newRunner(t, base), &ring{size: 10})
	for name, change := range map[string]func(*runners.Config, *ring){
		"data":           func(_ *runners.Config, r *ring) { r.large = true },
		"build":          func(c *runners.Config, _ *ring) { c.Binary = wrap(t, c.Binary, ":") },
		"setting":        func(c *runners.Config, _ *ring) { c.Settings = settings{"isolation-level": "READ_COMMITTED"} },
		"storage mode":   func(c *runners.Config, _ *ring) { c.StorageMode = results.Analytical },
		"import workers": func(c *runners.Config, _ *ring) { c.ImportWorkers = 7 },
		"nothing":        func(*runners.Config, *ring) {},
	} {
		config, data := base, &ring{size: 10}
		change(&config, data)
		if cached := prepare(t, newRunner(t, config), data).Import.Cached; cached != (name == "nothing") {
			t.Errorf("changed %s: cached is %v", name, cached)
		}
	}
}

func TestRunsAtOnceImportOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, config runners.Config) {
		data := &ring{size: 10}
		var runs sync.WaitGroup
		var counter sync.Mutex
		imports := 0
		for range 3 {
			runner, own := newRunner(t, config), *data
			runs.Go(func() {
				snapshot, err := runner.Prepare(t.Context(), &own)
				if err == nil {
					_, err = runner.Start(t.Context(), snapshot)
				}
				if err != nil {
					t.Error(err)
				}
				counter.Lock()
				defer counter.Unlock()
				imports += own.imports
			})
		}
		if runs.Wait(); imports != 1 {
			t.Errorf("%d imports", imports)
		}
	})
}

func TestClearingSparesWhatIsInUse(t *testing.T) {
	config := standIn(t)
	root := rootOf(t, config.CacheDir)
	for _, file := range []string{"counts/a.json", "datasets/downloads/0123/pokec.gz"} {
		writeFile(t, root.Path(file), "content")
	}
	finished, running := newRunner(t, config), newRunner(t, config)
	prepare(t, finished, &ring{size: 10})
	check(t, finished.Close())
	snapshot := prepare(t, running, &ring{size: 20})
	release, err := root.Hold(t.Context())
	check(t, err)

	clearCache := func() (removed []string) {
		for _, entry := range root.List() {
			if err := entry.Remove(); !errors.Is(err, cache.ErrInUse) && entry.Bytes > 0 {
				check(t, err)
				removed = append(removed, string(entry.Kind)+" "+entry.Dataset)
			}
		}
		return removed
	}
	if got := clearCache(); !slices.Equal(got, []string{"snapshot ring/10"}) {
		t.Errorf("beside a run, removed %q", got)
	}
	start(t, running, snapshot)
	check(t, errors.Join(running.Close(), release()))
	if got := clearCache(); !slices.Equal(got, []string{"snapshot ring/20", "download pokec.gz", "counts "}) {
		t.Errorf("alone, removed %q", got)
	}
}

func TestOldSnapshotsAreEvicted(t *testing.T) {
	config := standIn(t)
	first := prepare(t, newRunner(t, config), &ring{size: 10}).Dir()
	var older []string
	for i := range cache.KeptSnapshots - 1 {
		older = append(older, filepath.Join(filepath.Dir(first), fmt.Sprintf("%024x", i)))
		check(t, os.CopyFS(older[i], os.DirFS(first)))
		check(t, os.Chtimes(older[i], time.Time{}, time.Unix(int64(1+i), 0)))
	}
	config.ImportWorkers++
	prepare(t, newRunner(t, config), &ring{size: 10})
	if kept := glob(t, string(rootOf(t, config.CacheDir)), "snapshots", "*"); len(kept) != cache.KeptSnapshots || slices.Contains(kept, older[0]) {
		t.Errorf("kept %q", kept)
	}
}

func TestPeakIsWithinTheWindow(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a high-water mark to reset")
	}
	server, err := newRunner(t, standIn(t)).StartEmpty(t.Context())
	check(t, err)
	peakOf := func(statement string) int64 {
		meter := server.Meter(false)
		run(t, server.Conn(), statement)
		usage, err := meter.Stop()
		check(t, err)
		return usage.PeakRAM
	}
	if during, after := peakOf(spikeQuery), peakOf("RETURN 1"); during-after < spikeBytes/2 {
		t.Errorf("the peak is %d with a spike that is over before the window ends, and %d after it", during, after)
	}
}

func TestServerIsPinned(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux pins")
	}
	allowed := func(pid int) string {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		check(t, err)
		_, rest, _ := strings.Cut(string(status), "Cpus_allowed_list:")
		return strings.Fields(rest)[0]
	}
	config, own := standIn(t), allowed(os.Getpid())
	config.CPUs = []int{0}
	_, err := fmt.Sscan(own, &config.CPUs[0])
	check(t, err)
	runner := newRunner(t, config)
	server, err := runner.StartEmpty(t.Context())
	check(t, err)
	if got := allowed(server.PID()); got != fmt.Sprint(config.CPUs[0]) || allowed(os.Getpid()) != own || runner.Info().Settings["bolt-num-workers"] != "1" {
		t.Errorf("the server may use %s, and this process %s", got, allowed(os.Getpid()))
	}
	config.CPUs = append(config.CPUs, 1023)
	_, err = vendors.All().Open(t.Context(), config)
	wantError(t, err, fault.ExitInput, "does not offer all of the processors")
}

func TestTriggersAreRestored(t *testing.T) {
	runner := newRunner(t, runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir()})
	data := &ring{size: 10, during: func(c database.Conn) {
		run(t, c, "CREATE TRIGGER log ON () CREATE BEFORE COMMIT EXECUTE UNWIND createdVertices AS v WITH v WHERE v:Written CREATE (:Log)")
	}}
	server := start(t, runner, prepare(t, runner, data))
	run(t, server.Conn(), createNode)
	wantCounts(t, server, database.Counts{Nodes: 12, Edges: 10})
}

func TestAnUncacheableDatasetIsImportedInEveryRun(t *testing.T) {
	config, data := standIn(t), &ring{size: 10, uncacheable: true}
	for range 2 {
		runner := newRunner(t, config)
		wantCounts(t, start(t, runner, prepare(t, runner, data)), data.counts())
	}
	if wantNone(t, config.CacheDir, "snapshots"); data.imports != 2 {
		t.Errorf("%d imports", data.imports)
	}
}

// The server parses a statement before it asks for the licence, which these builds lack.
func TestTheGrantsParse(t *testing.T) {
	config := runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir()}
	runner := newRunner(t, config)
	server, err := runner.StartEmpty(t.Context())
	check(t, err)
	_, grants, _ := runner.Installation().(runners.Authorizer).Authorization("somebody", "")
	for _, grant := range grants {
		if _, err := server.Conn().Run(t.Context(), grant, nil); err != nil && !regexp.MustCompile(`(?i)licen|enterprise|exist`).MatchString(err.Error()) {
			t.Errorf("%s: %v", grant, err)
		}
	}
}
