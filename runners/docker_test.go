package runners_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	containers "github.com/docker/docker/api/types/container"

	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func standInImage(t *testing.T) runners.Config {
	t.Helper()
	image, err := testbed.BuildImage(t.Context(), testbed.Docker(t), memgraph.Name, executable(t))
	check(t, err)
	return runners.Config{Image: image, CacheDir: t.TempDir()}
}

func TestOnlyLeftoversAreRemoved(t *testing.T) {
	config, engine := standInImage(t), testbed.Docker(t)
	// These belong to the user, and to a benchgraph on another machine that shares the engine.
	for name, labels := range map[string]map[string]string{
		"bystander-user":    nil,
		"bystander-machine": {"benchgraph.host": "another-machine", "benchgraph.workspace": "/nowhere"},
	} {
		created, err := engine.ContainerCreate(t.Context(), &containers.Config{Image: config.Image, Labels: labels}, nil, nil, nil, engine.Name(name))
		check(t, err)
		defer func() { check(t, engine.Remove(t.Context(), created.ID)) }()
	}
	victim := startVictim(t, config)
	victims := strings.TrimSuffix(victim.Network, "net")
	config.CacheDir = t.TempDir()

	check(t, newRunner(t, config).Close())
	if n := inDocker(t, engine, victims); n != 2 {
		t.Errorf("a living run has %d of its container and network", n)
	}
	victim.kill()
	check(t, newRunner(t, config).Close())
	awaitRemoval(t, engine, victims)
	if spared := inDocker(t, engine, engine.Name("bystander")); spared != 2 {
		t.Errorf("%d of 2 bystanders stayed", spared)
	}
}

// awaitRemoval allows for another package's test, which may have begun to remove the same leftovers first.
func awaitRemoval(t *testing.T, engine *docker.Engine, name string) {
	t.Helper()
	eventually(t, "the leftovers are gone", func() bool { return inDocker(t, engine, name) == 0 })
}

// A container may wait for its disk or for a name before it listens.
func TestOnlyAContainerThatListensCanBeSilent(t *testing.T) {
	for behavior, replaced := range map[string]bool{"late": false, "hang": true} {
		t.Run(behavior, func(t *testing.T) {
			t.Parallel()
			config := standInImage(t)
			config.Settings = settings{faultFlag: behavior}
			said := &notes{}
			config.Progress = said
			ctx, cancel := context.WithCancel(t.Context())
			var starting sync.WaitGroup
			runner, ready := newRunner(t, config), make(chan error, 1)
			starting.Go(func() { _, err := runner.StartEmpty(ctx); ready <- err })
			eventually(t, "an answer or a replacement", func() bool { return len(ready) > 0 || said.has("replaced") })
			cancel()
			starting.Wait()
			if err := <-ready; said.has("replaced") != replaced || !replaced && err != nil {
				t.Errorf("got %v, and it said: %s", err, said.text)
			}
		})
	}
}

// relayEngine puts a relay between the runners of a test and the engine, and returns what cuts it.
func relayEngine(t *testing.T) (cut func()) {
	t.Helper()
	engine, socket := strings.TrimPrefix(testbed.Docker(t).DaemonHost(), "unix://"), filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	check(t, err)
	t.Setenv("DOCKER_HOST", "unix://"+socket)
	var relaying sync.WaitGroup
	relaying.Go(func() { relay(listener, func() (net.Conn, error) { return net.Dial("unix", engine) }) })
	cut = func() { listener.Close(); relaying.Wait() }
	t.Cleanup(cut)
	return cut
}

func TestEngineGone(t *testing.T) {
	config, observer, host := standInImage(t), testbed.Docker(t), os.Getenv("DOCKER_HOST")
	cut := relayEngine(t)
	runner, err := vendors.All().Open(t.Context(), config)
	check(t, err)
	defer runner.Close()
	name, snapshot := runner.Engine().Name(""), prepare(t, runner, &ring{size: 10})
	server := start(t, runner, snapshot)

	cut()
	<-server.Died()
	wantError(t, server.Err(), fault.ExitRun, "Docker engine is gone", "You are running Memgraph")
	_, err = runner.Start(t.Context(), snapshot)
	wantError(t, err, fault.ExitRun, "Cannot connect to the Docker daemon")
	wantError(t, runner.Close(), fault.ExitRun, "the next run will try again")
	_, err = vendors.All().Open(t.Context(), config)
	wantError(t, err, fault.ExitRun, "no Docker engine answers")
	wantNone(t, config.CacheDir, "work")

	t.Setenv("DOCKER_HOST", host)
	if next := newRunner(t, config); !prepare(t, next, &ring{size: 10}).Import.Cached {
		t.Error("the next run lost the snapshot")
	}
	awaitRemoval(t, observer, name)
}

func TestPublishedPort(t *testing.T) {
	runner, data := newRunner(t, standInImage(t)), &ring{size: 10}
	runner.AsOnDockerDesktop()
	server := start(t, runner, prepare(t, runner, data))
	if !strings.HasPrefix(server.Endpoint.URI, "bolt://127.0.0.1:") {
		t.Errorf("reached at %s", server.Endpoint.URI)
	}
	wantCounts(t, server, data.counts())
}

func TestFailedPull(t *testing.T) {
	testbed.Docker(t)
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	config := runners.Config{Image: registry.Listener.Addr().String() + "/memgraph:0", CacheDir: t.TempDir()}
	_, err := vendors.All().Open(t.Context(), config)
	wantError(t, err, fault.ExitRun, "pull "+config.Image)
	wantNone(t, config.CacheDir, "work")
}

func TestRemoteEngineIsRefused(t *testing.T) {
	engine := httptest.NewServer(http.NotFoundHandler())
	defer engine.Close()
	t.Setenv("DOCKER_HOST", "tcp://"+engine.Listener.Addr().String())
	_, err := vendors.All().Open(t.Context(), runners.Config{Place: results.Docker, CacheDir: t.TempDir()})
	wantError(t, err, fault.ExitInput, "unix://", "--installation-type external")
}
