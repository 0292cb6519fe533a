package remote

import (
	"fmt"
	"strings"
	"testing"

	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// onDocker returns a stand-in at the gateway of a new network.
func onDocker(t *testing.T) Server {
	t.Helper()
	engine := testbed.Docker(t)
	name := engine.Name("net")
	_, err := engine.NetworkCreate(t.Context(), name, network.CreateOptions{Labels: engine.Labels()})
	must(t, err)
	found, err := engine.NetworkInspect(t.Context(), name, network.InspectOptions{})
	must(t, err)
	endpoint := standInAt(t, found.IPAM.Config[0].Gateway)
	return Server{Endpoint: endpoint, Engine: engine, Network: name, NetworkURI: endpoint.URI}
}

func TestClientInDocker(t *testing.T) {
	t.Parallel()
	server := onDocker(t)
	launcher, err := Open(t.Context(), Config{On: Docker}, progress.Discard{})
	must(t, err)
	start := func() (*Fleet, string) {
		fleet, err := launcher.Start(t.Context(), server)
		must(t, err)
		return fleet, fleet.clients[0].link.(*containerLink).id
	}

	fleet, id := start()
	summary, err := fleet.Run(t.Context(), numbered(server.Endpoint, 200, 3), load.Hooks{})
	must(t, err)
	equal(t, []int{int(summary.Successes), summary.Workers}, []int{200, 3})
	_, inspected, err := server.Engine.ContainerInspectWithRaw(t.Context(), id, false)
	must(t, err)
	equal(t, strings.Contains(string(inspected), password), false)
	_, err = fleet.Run(t.Context(), endless(server.Endpoint), onFirstTick(func() { must(t, server.Engine.ContainerKill(t.Context(), id, "KILL")) }))
	fails(t, err, fault.ExitRun, "the client's container ended with exit code 137")
	must(t, fleet.Close())
	_, err = server.Engine.ContainerInspect(t.Context(), id)
	equal(t, strings.Contains(fmt.Sprint(err), "No such container"), true)

	// A killed benchgraph does no more than close its connection.
	fleet, id = start()
	_, err = fleet.Run(t.Context(), endless(server.Endpoint), onFirstTick(func() { _ = fleet.clients[0].Close() }))
	fails(t, err, fault.ExitRun, "lost the client's container")
	eventually(t, "the container has ended", func() bool {
		found, err := server.Engine.ContainerInspect(t.Context(), id)
		return err == nil && found.State.Status == containers.StateExited
	})
	must(t, fleet.Close())
}

func TestAbsentImageInDocker(t *testing.T) {
	t.Parallel()
	launcher, err := Open(t.Context(), Config{On: Docker, Image: "benchgraph-test/absent"}, progress.Discard{})
	must(t, err)
	_, err = launcher.Start(t.Context(), onDocker(t))
	fails(t, err, fault.ExitInput, "pull or build it first")
}
