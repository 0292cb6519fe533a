package runners_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/runners"
)

// serveTarball publishes a release as Neo4j's site does, on a machine without Maven, and counts its downloads.
func serveTarball(t *testing.T, version string, damage string) *atomic.Int32 {
	t.Helper()
	name, root := "neo4j-community-"+version, t.TempDir()
	check(t, os.Rename(fakeNeo4j(t, version), filepath.Join(root, name)))
	var tarball bytes.Buffer
	zipper := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipper)
	check(t, archive.AddFS(os.DirFS(root)))
	check(t, archive.Close())
	check(t, zipper.Close())

	var downloads atomic.Int32
	site := http.NewServeMux()
	site.HandleFunc("/"+name+"-unix.tar.gz", func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		fmt.Fprint(w, tarball.String(), damage)
	})
	site.HandleFunc("/"+name+"-unix.tar.gz.sha256", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "%x  %s\n", sha256.Sum256(tarball.Bytes()), name)
	})
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	t.Setenv(runners.Neo4jMirrorVariable, server.URL)
	t.Setenv("PATH", t.TempDir())
	return &downloads
}

func TestTarballIsInstalledOnce(t *testing.T) {
	downloads, cache, said := serveTarball(t, "5.26.1", ""), t.TempDir(), &notes{}
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if home, err := runners.InstallNeo4j(t.Context(), cache, "5.26.1", said); err != nil || len(glob(t, home, "lib", "*.jar")) != 2 {
				t.Errorf("no jars in %s (%v)", home, err)
			}
		})
	}
	runs.Wait()
	if downloads.Load() != 1 || !said.has("installing Neo4j Community 5.26.1") {
		t.Errorf("%d downloads, and said: %s", downloads.Load(), said.text)
	}
	wantNone(t, cache, "work")
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	serveTarball(t, "5.26.1", "tampered")
	cache := t.TempDir()
	for version, want := range map[string]string{"5.26.1": "sha256", "5.99.0": "404"} {
		if _, err := runners.InstallNeo4j(t.Context(), cache, version, &notes{}); err == nil || !strings.Contains(strings.ToLower(strings.ReplaceAll(err.Error(), "-", "")), want) {
			t.Errorf("%s: %v", version, err)
		}
	}
	writeFile(t, filepath.Join(os.Getenv("PATH"), "mvn"), "#!/bin/sh\necho '[ERROR] Could not resolve dependencies'; exit 1\n")
	_, err := runners.InstallNeo4j(t.Context(), cache, "5.26.1", &notes{})
	wantError(t, err, fault.ExitRun, "mvn", "Could not resolve dependencies")
	wantNone(t, cache, "neo4j")
	wantNone(t, cache, "work")
}

func TestJavaIsChosenForTheRelease(t *testing.T) {
	java := func(version string) string {
		home := t.TempDir()
		writeFile(t, filepath.Join(home, "bin", "java"), "#!/bin/sh\necho 'openjdk version \""+version+"\" 2025-01-21' >&2\n")
		return home
	}
	runners.HideSystemJava(t)
	t.Setenv("JAVA_HOME", java("17.0.14"))
	t.Setenv("PATH", java("21.0.6")+"/bin")
	for version, want := range map[string]string{"5.26.1": "Java 17.0.14", "2025.01.0": "Java 21.0.6"} {
		info := newRunner(t, runners.Config{Binary: fakeNeo4j(t, version), CacheDir: t.TempDir()}).Info()
		if info.Runtime != want || info.Version != version {
			t.Errorf("Neo4j %s: %+v", version, info)
		}
	}

	t.Setenv("JAVA_HOME", "")
	t.Setenv("PATH", java("1.8.0_442")+"/bin")
	cache := t.TempDir()
	_, err := runners.New(t.Context(), runners.Config{Vendor: database.Neo4j, CacheDir: cache})
	wantError(t, err, fault.ExitInput, "needs Java 17", "is Java 1.8.0_442", "openjdk-17-jre-headless")
	wantNone(t, cache, "neo4j")
}

func TestNeo4jSettingsAreRecorded(t *testing.T) {
	t.Setenv("JAVA_HOME", filepath.Dir(filepath.Dir(writeFile(t, t.TempDir()+"/bin/java", "#!/bin/sh\necho 'version \"25\"'\n"))))
	for version, fleet := range map[string]string{"5.26.1": "", "2026.08.1": "false"} {
		got := newRunner(t, runners.Config{Binary: fakeNeo4j(t, version), CacheDir: t.TempDir(), Settings: settings{
			"server.memory.heap.max_size": "3g", "server.jvm.additional": "-Dmine=1", "dbms.ssl.policy.bolt.private_key_password": "hunter2",
		}}).Info().Settings
		if flags := got["server.jvm.additional"]; !strings.Contains(flags, "-XX:+UseG1GC") || !strings.HasSuffix(flags, " -Dmine=1") ||
			got["server.memory.heap.initial_size"] != "3g" || got["server.memory.pagecache.size"] == "" || strings.Contains(fmt.Sprint(got), "hunter2") ||
			got["dbms.usage_report.enabled"] != "false" || got["server.fleet_discovery.enabled"] != fleet {
			t.Errorf("%s: %v", version, got)
		}
	}
}
