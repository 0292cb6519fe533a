package runners_test

import (
	"archive/zip"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// fakeNeo4j lays out as much of an installation as is read before a start.
func fakeNeo4j(t *testing.T, version string) string {
	t.Helper()
	home := t.TempDir()
	writeFile(t, filepath.Join(home, "bin", "neo4j"), "#!/bin/sh\n")
	writeFile(t, filepath.Join(home, "lib", "neo4j-kernel-"+version+".jar"), "")
	file, err := os.Create(filepath.Join(home, "lib", "neo4j-"+version+".jar"))
	check(t, err)
	defer file.Close()
	jar := zip.NewWriter(file)
	_, err = jar.Create("org/neo4j/server/CommunityEntryPoint.class")
	check(t, err)
	check(t, jar.Close())
	return home
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

type settings = map[string]string

func TestImpliedVendor(t *testing.T) {
	neo4j, memgraph := fakeNeo4j(t, "5.26.1"), writeFile(t, filepath.Join(t.TempDir(), "memgraph"), "")
	link := filepath.Join(t.TempDir(), "graph")
	check(t, os.Symlink(filepath.Join(neo4j, "bin", "neo4j"), link))
	t.Setenv("PATH", filepath.Dir(memgraph))
	for want, configs := range map[database.Dialect][]runners.Config{
		database.Neo4j: {
			{Binary: neo4j}, {Binary: neo4j + "/bin/neo4j"}, {Binary: link}, {Version: "2026.08.1"}, {Image: "neo4j:5.26"},
			{Image: "memgraph-mirror.example/neo4j"}, {Settings: settings{"server.memory.pagecache.size": "1g"}},
		},
		database.Memgraph: {
			{}, {Binary: memgraph}, {Place: results.Docker}, {Place: results.Docker, Version: "2.14.1"},
			{Image: "memgraph/memgraph-mage:3.2"}, {Settings: settings{"bolt_port": "7000"}},
		},
	} {
		for _, config := range configs {
			if got, err := config.Resolve(); got.Vendor != want || err != nil {
				t.Errorf("%+v: got %s (%v), want %s", config, got.Vendor, err, want)
			}
		}
	}
}

func TestFallbackOnlyWithoutVendorFlags(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if got, err := (runners.Config{}).Resolve(); got.Vendor != database.Neo4j || got.Place != results.Native || err != nil {
		t.Errorf("got %+v (%v)", got, err)
	}
	for _, config := range []runners.Config{
		{Vendor: database.Memgraph}, {Version: "3.12.0"}, {Settings: settings{"query_modules_directory": "/modules"}},
		{StorageMode: results.Analytical}, {DatabaseWorkers: 4},
	} {
		wantError(t, config.Validate(), fault.ExitInput, "no memgraph on PATH")
	}
}

func TestRelativePathsStartHere(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	given := settings{"query_modules_directory": "build/modules,/usr/lib/modules"}
	got, err := runners.Config{Binary: writeFile(t, "build/memgraph", ""), Settings: given}.Resolve()
	if err != nil || got.Binary != here+"/build/memgraph" || got.Settings["query_modules_directory"] != here+"/"+given["query_modules_directory"] {
		t.Errorf("%+v (%v)", got, err)
	}
}

func TestValidateRefuses(t *testing.T) {
	type config = runners.Config
	const neo4j, docker, external = database.Neo4j, results.Docker, results.External
	for want, c := range map[string]config{
		"did you mean docker?":                {Place: "dokcer"},
		"--installation-type external --uri":  {Vendor: "falkordb"},
		"unknown storage mode":                {StorageMode: "fast"},
		"full release number":                 {Version: "../../5.26.1"},
		"Neo4j 5 and later":                   {Version: "4.4.40"},
		"is Neo4j 4.4.1":                      {Binary: fakeNeo4j(t, "4.4.1")},
		"but the server is neo4j 5.26.1":      {Binary: fakeNeo4j(t, "5.26.1"), Version: "5.26.2"},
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
		"storage mode of Memgraph":            {Vendor: neo4j, StorageMode: results.OnDisk},
		"--database-workers is Memgraph's":    {Vendor: neo4j, DatabaseWorkers: 2},
		"empty or repeated":                   {Databases: []string{"a", "a"}},
	} {
		t.Run(want, func(t *testing.T) { wantError(t, c.Validate(), fault.ExitInput, want) })
	}
}
