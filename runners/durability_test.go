package runners_test

import (
	"slices"
	"testing"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func TestDurabilityIsAsTheServerReportsIt(t *testing.T) {
	const on, off = results.Durable, results.NotDurable
	type settings = map[string]string
	for _, c := range []struct {
		name   string
		binary func(testing.TB) string
		config runners.Config
		want   results.Durability
		basis  string
	}{
		{"memgraph/default", testbed.MemgraphBinary, runners.Config{}, off, "storage-wal-enabled=false"},
		{"memgraph/on", testbed.MemgraphBinary, runners.Config{Durability: on}, on, "storage-wal-enabled=true, storage-wal-file-flush-every-n-tx=1"},
		{"memgraph/log without flushes", testbed.MemgraphBinary, runners.Config{Settings: settings{"storage-wal-enabled": "true"}},
			off, "storage-wal-enabled=true, storage-wal-file-flush-every-n-tx=100000"},
		{"memgraph/analytical", testbed.MemgraphBinary, runners.Config{Durability: on, StorageMode: results.Analytical},
			off, "IN_MEMORY_ANALYTICAL mode flushes no log at a commit"},
		{"falkordb/off", testbed.FalkorDBModule, runners.Config{Durability: off}, off, "appendonly=no"},
		{"falkordb/on", testbed.FalkorDBModule, runners.Config{Durability: on}, on, "appendonly=yes, appendfsync=always"},
		{"falkordb/docker", testbed.FalkorDBImage, runners.Config{Durability: on, Place: results.Docker}, on, "appendonly=yes, appendfsync=always"},
		{"falkordb/overruled", testbed.FalkorDBModule, runners.Config{Durability: on, Settings: settings{"appendfsync": "everysec"}},
			off, "appendonly=yes, appendfsync=everysec"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.config.Binary, c.config.CacheDir = c.binary(t), t.TempDir()
			if c.config.Place == results.Docker {
				c.config.Image, c.config.Binary = c.config.Binary, ""
			}
			runner, data := newRunner(t, c.config), &ring{size: 50}
			snapshot := prepare(t, runner, data)
			// The second server shows that the log of the first left the snapshot alone.
			for range 2 {
				server := start(t, runner, snapshot)
				checkGraph(t, server, data)
				run(t, server.Conn(), createNode)
				check(t, server.Stop())
			}
			info := runner.Info()
			if info.Durability != c.want || info.DurabilityBasis != c.basis {
				t.Errorf("durability is %q (%s), want %q (%s)", info.Durability, info.DurabilityBasis, c.want, c.basis)
			}
			warned := slices.ContainsFunc(info.Caveats, func(c results.Caveat) bool { return c.Code == runners.OtherDurability })
			if asked := c.config.Durability; warned != (asked != "" && asked != c.want) {
				t.Errorf("asked for %q and got %q, with the caveats %v", asked, c.want, info.Caveats)
			}
		})
	}
}

func TestExternalServerOfOtherDurabilityIsRefused(t *testing.T) {
	config := runners.Config{Endpoint: testbed.FalkorDB(t)}
	if got := newRunner(t, config).Info().Durability; got != results.NotDurable {
		t.Fatalf("durability is %q", got)
	}
	config.Durability = results.Durable
	_, err := vendors.All().Open(t.Context(), config)
	wantError(t, err, fault.ExitInput, "--durability on", "appendonly=no")
}
