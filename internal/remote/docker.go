package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
)

// dockerHost launches one client on the network of a server in a container.
type dockerHost struct {
	// image is the user's. Without one, ownImage is built.
	image, ownImage string
	progress        progress.Reporter
}

func (d *dockerHost) launch(ctx context.Context, server Server) (*Fleet, error) {
	image := d.image
	if image == "" {
		if err := d.ensureImage(ctx, server.Engine); err != nil {
			return nil, fmt.Errorf("build the client's image: %w", err)
		}
		image = d.ownImage
	}
	c := &containerLink{engine: server.Engine, id: server.Engine.Name("client-" + rand.Text()[:6]), ended: make(chan struct{})}
	if err := c.start(ctx, image, server.Network); errdefs.IsNotFound(err) && d.image != "" {
		return nil, errors.Join(fault.Input("--load-image: %w (pull or build it first)", err), c.remove())
	} else if err != nil {
		return nil, errors.Join(fmt.Errorf("start the client's container: %w", err), c.remove())
	}
	// In the environment, docker inspect would show the password.
	return assemble(ctx, []link{c}, server.NetworkURI, server.Endpoint.Password, c.remove)
}

// A containerLink is attached to a container.
type containerLink struct {
	pipes
	engine *docker.Engine
	id     string
	// stderr is complete once ended is closed.
	stderr bytes.Buffer
	ended  chan struct{}
}

func (c *containerLink) start(ctx context.Context, image, network string) error {
	// A request that is given up halfway may still create a container.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	config := &containers.Config{
		Image: image, Cmd: []string{"--" + wire.Flag}, Labels: c.engine.Labels(), User: fmt.Sprintf("%d:%[1]d", nobody),
		// The input ends with benchgraph's connection, and boltclient with its input.
		OpenStdin: true, StdinOnce: true,
	}
	host := &containers.HostConfig{
		NetworkMode: containers.NetworkMode(network), LogConfig: containers.LogConfig{Type: "none"},
		ReadonlyRootfs: true, CapDrop: []string{"ALL"},
	}
	if _, err := c.engine.ContainerCreate(ctx, config, host, nil, nil, c.id); err != nil {
		return err
	}
	stream, err := c.engine.ContainerAttach(ctx, c.id, containers.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	if err := c.engine.ContainerStart(ctx, c.id, containers.StartOptions{}); err != nil {
		stream.Close()
		return err
	}
	answers, stdout := io.Pipe()
	c.pipes = pipes{answers, stream.Conn, stream.Close}
	go func() {
		_, err := stdcopy.StdCopy(stdout, &c.stderr, stream.Reader)
		close(c.ended)
		_ = stdout.CloseWithError(err)
	}()
	return nil
}

func (c *containerLink) name() string { return "the client's container" }

func (c *containerLink) explain() string {
	ctx, cancel := context.WithTimeout(context.Background(), explainTimeout)
	defer cancel()
	exits, failures := c.engine.ContainerWait(ctx, c.id, containers.WaitConditionNotRunning)
	select {
	case err := <-failures:
		if errdefs.IsNotFound(err) {
			return "was removed"
		}
		return ""
	case exit := <-exits:
		if exit.StatusCode == 0 {
			return ""
		}
		_ = c.Close()
		<-c.ended
		return phrase(fmt.Sprintf("ended with exit code %d", exit.StatusCode), logTail(c.stderr.String()))
	}
}

func (c *containerLink) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return c.engine.Remove(ctx, c.id)
}
