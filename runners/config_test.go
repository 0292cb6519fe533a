package runners_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/falkordb"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

type settings = map[string]string

func TestImpliedVendor(t *testing.T) {
	installed, binary := standin.Neo4jInstallation(t, "5.26.1"), writeFile(t, filepath.Join(t.TempDir(), "memgraph"), "")
	module := writeFile(t, filepath.Join(t.TempDir(), "falkordb.so"), "")
	writeFile(t, filepath.Join(filepath.Dir(module), "redis-server"), "")
	link := filepath.Join(t.TempDir(), "graph")
	check(t, os.Symlink(filepath.Join(installed, "bin", "neo4j"), link))
	t.Setenv("PATH", filepath.Dir(binary))
	for want, configs := range map[string][]runners.Config{
		neo4j.Name: {
			{Binary: installed}, {Binary: installed + "/bin/neo4j"}, {Binary: link}, {Version: "2026.08.1"}, {Image: "neo4j:5.26"},
			{Image: "memgraph-mirror.example/neo4j"}, {Settings: settings{"server.memory.pagecache.size": "1g"}},
		},
		falkordb.Name: {{Image: "falkordb/falkordb:v4.22.1"}, {Binary: module}, {Endpoint: database.Endpoint{URI: "redis://localhost"}}},
		memgraph.Name: {
			{}, {Binary: binary}, {Place: results.Docker}, {Place: results.Docker, Version: "2.14.1"},
			{Image: "memgraph/memgraph-mage:3.2"}, {Settings: settings{"bolt_port": "7000"}},
		},
	} {
		for _, config := range configs {
			if got, err := vendors.All().Resolve(config); got.Vendor != want || err != nil {
				t.Errorf("%+v: got %s (%v), want %s", config, got.Vendor, err, want)
			}
		}
	}
}

func TestFallbackOnlyWithoutVendorFlags(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if got, err := vendors.All().Resolve(runners.Config{}); got.Vendor != neo4j.Name || got.Place != results.Native || err != nil {
		t.Errorf("got %+v (%v)", got, err)
	}
	for _, config := range []runners.Config{
		{Vendor: memgraph.Name}, {Version: "3.12.0"}, {Settings: settings{"query_modules_directory": "/modules"}},
		{StorageMode: results.Analytical}, {DatabaseWorkers: 4},
	} {
		wantError(t, resolveError(config), fault.ExitInput, "no memgraph on PATH")
	}
}

func TestRelativePathsStartHere(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	given := settings{"query_modules_directory": "build/modules,/usr/lib/modules"}
	got, err := vendors.All().Resolve(runners.Config{Binary: writeFile(t, "build/memgraph", ""), Settings: given})
	if err != nil || got.Binary != here+"/build/memgraph" || got.Settings["query_modules_directory"] != here+"/"+given["query_modules_directory"] {
		t.Errorf("%+v (%v)", got, err)
	}
}

func TestValidateRefuses(t *testing.T) {
	type config = runners.Config
	const neo4j, docker, external = neo4j.Name, results.Docker, results.External
	for want, c := range map[string]config{
		"did you mean docker?":                {Place: "dokcer"},
		"--installation-type external --uri":  {Vendor: "arangodb"},
		"cannot start a server":               {Vendor: "bolt"},
		"name FalkorDB's module":              {Vendor: "falkordb"},
		"begins with redis://":                {Vendor: "falkordb", Endpoint: database.Endpoint{URI: "bolt://localhost"}},
		"Daemonize: benchgraph sets":          {Vendor: "falkordb", Place: docker, Settings: settings{"Daemonize": "yes"}},
		"bind: benchgraph sets":               {Vendor: "falkordb", Place: docker, Settings: settings{"bind": "0.0.0.0"}},
		"unknown storage mode":                {StorageMode: "fast"},
		"full release number":                 {Version: "../../5.26.1"},
		"Neo4j 5 and later":                   {Version: "4.4.40"},
		"is Neo4j 4.4.1":                      {Binary: standin.Neo4jInstallation(t, "4.4.1")},
		"but the server is neo4j 5.26.1":      {Binary: standin.Neo4jInstallation(t, "5.26.1"), Version: "5.26.2"},
		"found no lib/neo4j-kernel":           {Vendor: neo4j, Binary: t.TempDir()},
		"no such file":                        {Binary: "/nowhere/memgraph"},
		"add --vendor-name":                   {Image: "example/graph"},
		"needs --installation-type native":    {Place: docker, Binary: "memgraph"},
		"needs --installation-type docker":    {Place: results.Native, Image: "neo4j"},
		"limits need --installation-type":     {Vendor: neo4j, MemoryLimit: 1 << 30},
		"cannot be negative":                  {Place: docker, CPULimit: math.NaN()},
		"--wipe need --installation-type":     {Vendor: neo4j, Wipe: true},
		"--no-import or --wipe, not both":     {Place: external, Wipe: true, NoImport: true},
		"keeps its own version":               {Place: external, Settings: settings{"storage-gc-cycle-sec": "1"}},
		"a port from 1 to 65535":              {Settings: settings{"bolt-port": "70000"}},
		"on one line":                         {Vendor: neo4j, Settings: settings{"a.b": "1\nserver.directories.data=/"}},
		"server.directories.data: benchgraph": {Settings: settings{"server.directories.data": "/var/lib/neo4j"}},
		"data_directory: benchgraph":          {Place: docker, Settings: settings{"data_directory": "/var/lib/memgraph"}},
		"choose the mode with":                {Place: docker, Settings: settings{"storage-mode": "IN_MEMORY_ANALYTICAL"}},
		"a size such as":                      {Settings: settings{"server.memory.heap.max_size": "lots"}},
		"Neo4j has no storage mode":           {Vendor: neo4j, StorageMode: results.OnDisk},
		"--database-workers does not apply":   {Vendor: neo4j, DatabaseWorkers: 2},
		"empty or repeated":                   {Databases: []string{"a", "a"}},
	} {
		t.Run(want, func(t *testing.T) { wantError(t, resolveError(c), fault.ExitInput, want) })
	}
}

func resolveError(c runners.Config) error {
	_, err := vendors.All().Resolve(c)
	return err
}
