package neo4j_test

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
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// serveTarball publishes a release as Neo4j's site does, on a machine without Maven, and counts its downloads.
func serveTarball(t *testing.T, version string, damage string) *atomic.Int32 {
	t.Helper()
	name, root := "neo4j-community-"+version, t.TempDir()
	check(t, os.Rename(standin.Neo4jInstallation(t, version), filepath.Join(root, name)))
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
	t.Setenv(neo4j.MirrorVariable, server.URL)
	t.Setenv("PATH", t.TempDir())
	return &downloads
}

func TestTarballIsInstalledOnce(t *testing.T) {
	downloads, dir := serveTarball(t, "5.26.1", ""), t.TempDir()
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if home, err := neo4j.InstallRelease(t.Context(), cache.Root(dir), "5.26.1", progress.Discard{}); err != nil || len(glob(home, "lib", "*.jar")) != 2 {
				t.Errorf("no jars in %s (%v)", home, err)
			}
		})
	}
	runs.Wait()
	if downloads.Load() != 1 {
		t.Errorf("%d downloads", downloads.Load())
	}
	wantNone(t, dir, "work")
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	serveTarball(t, "5.26.1", "tampered")
	dir := t.TempDir()
	for version, want := range map[string]string{"5.26.1": "sha256", "5.99.0": "404"} {
		if _, err := neo4j.InstallRelease(t.Context(), cache.Root(dir), version, progress.Discard{}); err == nil || !strings.Contains(strings.ToLower(strings.ReplaceAll(err.Error(), "-", "")), want) {
			t.Errorf("%s: %v", version, err)
		}
	}
	writeFile(t, filepath.Join(os.Getenv("PATH"), "mvn"), "#!/bin/sh\necho '[ERROR] Could not resolve dependencies'; exit 1\n")
	_, err := neo4j.InstallRelease(t.Context(), cache.Root(dir), "5.26.1", progress.Discard{})
	wantError(t, err, fault.ExitRun, "mvn", "Could not resolve dependencies")
	wantNone(t, dir, "neo4j")
	wantNone(t, dir, "work")
}

func TestJavaIsChosenForTheRelease(t *testing.T) {
	java := func(version string) string {
		home := t.TempDir()
		writeFile(t, filepath.Join(home, "bin", "java"), "#!/bin/sh\necho 'openjdk version \""+version+"\" 2025-01-21' >&2\n")
		return home
	}
	neo4j.HideSystemJava(t)
	t.Setenv("JAVA_HOME", java("17.0.14"))
	t.Setenv("PATH", java("21.0.6")+"/bin")
	for version, want := range map[string]string{"5.26.1": "Java 17.0.14", "2025.01.0": "Java 21.0.6"} {
		info := newRunner(t, runners.Config{Binary: standin.Neo4jInstallation(t, version), CacheDir: t.TempDir()}).Info()
		if info.Runtime != want || info.Version != version {
			t.Errorf("Neo4j %s: %+v", version, info)
		}
	}

	t.Setenv("JAVA_HOME", "")
	t.Setenv("PATH", java("1.8.0_442")+"/bin")
	dir := t.TempDir()
	_, err := vendors.All().Open(t.Context(), runners.Config{Vendor: neo4j.Name, CacheDir: dir})
	wantError(t, err, fault.ExitInput, "needs Java 17", "is Java 1.8.0_442", "openjdk-17-jre-headless")
	wantNone(t, dir, "*/neo4j")
}

func TestNeo4jSettingsAreRecorded(t *testing.T) {
	t.Setenv("JAVA_HOME", filepath.Dir(filepath.Dir(writeFile(t, t.TempDir()+"/bin/java", "#!/bin/sh\necho 'version \"25\"'\n"))))
	old := newRunner(t, runners.Config{Binary: standin.Neo4jInstallation(t, "5.12.0"), CacheDir: t.TempDir()}).Info()
	if value, set := old.Settings["server.bolt.telemetry.enabled"]; set {
		t.Errorf("5.12 would refuse to start with a key that it does not know, set to %s", value)
	}
	for version, fleet := range map[string]string{"5.26.1": "", "2026.08.1": "false"} {
		got := newRunner(t, runners.Config{Binary: standin.Neo4jInstallation(t, version), CacheDir: t.TempDir(), Settings: map[string]string{
			"server.memory.heap.max_size": "3g", "server.jvm.additional": "-Dmine=1", "dbms.ssl.policy.bolt.private_key_password": "hunter2",
		}}).Info().Settings
		if flags := got["server.jvm.additional"]; !strings.Contains(flags, "-XX:+UseG1GC") || !strings.HasSuffix(flags, " -Dmine=1") ||
			got["server.memory.heap.initial_size"] != "3g" || got["server.memory.pagecache.size"] == "" || strings.Contains(fmt.Sprint(got), "hunter2") ||
			got["dbms.usage_report.enabled"] != "false" || got["server.bolt.telemetry.enabled"] != "false" || got["server.fleet_discovery.enabled"] != fleet {
			t.Errorf("%s: %v", version, got)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code int, texts ...string) {
	t.Helper()
	if fault.ExitCode(err) != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(err.Error(), text) }) {
		t.Errorf("want exit code %d and %q, got: %v", code, texts, err)
	}
}

func newRunner(t *testing.T, config runners.Config) *runners.Runner {
	t.Helper()
	runner, err := runners.Vendors{neo4j.Vendor{}}.Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, runner.Close()) })
	return runner
}

func glob(parts ...string) []string {
	paths, _ := filepath.Glob(filepath.Join(parts...))
	return paths
}

func wantNone(t *testing.T, dir, folder string) {
	t.Helper()
	if left := glob(dir, folder, "*"); len(left) > 0 {
		t.Errorf("left in the cache: %v", left)
	}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}
