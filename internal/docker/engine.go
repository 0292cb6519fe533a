// Package docker is a connection to the Docker engine that leaves no container or network behind.
package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// The labels of all that benchgraph makes in an engine. Together they lead to the lock that its owner holds.
const (
	hostLabel      = "benchgraph.host"
	workspaceLabel = "benchgraph.workspace"
)

// Timeout bounds a request that the engine should answer at once.
const Timeout = time.Minute

// An Engine is a connection to the Docker engine of this machine. The containers and networks
// that carry its Labels are removed by Close or, after a kill, by the next Open.
type Engine struct {
	*client.Client
	host      string
	workspace *cache.Workspace
}

// Open connects to the engine that DOCKER_HOST names.
func Open(ctx context.Context, root cache.Root) (*Engine, error) {
	api, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, fault.Input("DOCKER_HOST: %w", err)
	}
	e := &Engine{Client: api}
	if err := e.open(ctx, root); err != nil {
		api.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) open(ctx context.Context, root cache.Root) (err error) {
	if !strings.HasPrefix(e.DaemonHost(), "unix://") {
		return fault.Input("DOCKER_HOST is %s, but containers need this machine's folders and loopback ports: "+
			"use a unix:// socket, or start the server yourself and use --installation-type external", e.DaemonHost())
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if _, err := e.Ping(ctx); err != nil {
		return fmt.Errorf("no Docker engine answers (start one, or set DOCKER_HOST): %w", err)
	}
	if e.host, err = os.Hostname(); err != nil {
		return err
	}
	if e.workspace, err = root.NewWorkspace(); err != nil {
		return err
	}
	// Another run may be removing the same leftovers, and none of them is in this run's way.
	_ = e.removeOwnedBy(ctx, cache.Abandoned)
	return nil
}

// RemoveAbandoned removes the containers and networks of killed runs, and their folders.
func RemoveAbandoned(ctx context.Context, root cache.Root) error {
	engine, err := Open(ctx, root)
	if err != nil {
		return err
	}
	return engine.Close()
}

// Labels mark a container or network as this connection's. They are not for images, whose labels containers inherit.
func (e *Engine) Labels() map[string]string {
	return map[string]string{hostLabel: e.host, workspaceLabel: e.workspace.Dir}
}

// Name returns a name for a container or network that no other run uses.
func (e *Engine) Name(role string) string { return "benchgraph-" + e.workspace.ID + "-" + role }

// Close removes what carries the Labels, and disconnects.
func (e *Engine) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	err := e.removeOwnedBy(ctx, func(workspace string) bool { return workspace == e.workspace.Dir })
	if err != nil {
		err = fmt.Errorf("clean up in Docker (the next run will try again): %w", err)
	}
	return errors.Join(err, e.workspace.Close(), e.Client.Close())
}

func (e *Engine) removeOwnedBy(ctx context.Context, owner func(workspace string) bool) error {
	ours := filters.NewArgs(filters.Arg("label", hostLabel+"="+e.host), filters.Arg("label", workspaceLabel))
	found, err := e.ContainerList(ctx, containers.ListOptions{All: true, Filters: ours})
	if err != nil {
		return err
	}
	for _, c := range found {
		if owner(c.Labels[workspaceLabel]) {
			err = errors.Join(err, e.Remove(ctx, c.ID))
		}
	}
	networks, listErr := e.NetworkList(ctx, network.ListOptions{Filters: ours})
	for _, n := range networks {
		if owner(n.Labels[workspaceLabel]) {
			err = errors.Join(err, e.NetworkRemove(ctx, n.ID))
		}
	}
	return errors.Join(err, listErr)
}

// Remove kills and removes a container, with its anonymous volumes.
func (e *Engine) Remove(ctx context.Context, id string) error {
	err := e.ContainerRemove(ctx, id, containers.RemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

// EnsureImage pulls an image that the engine does not have.
func (e *Engine) EnsureImage(ctx context.Context, ref string, reporter progress.Reporter) (image.InspectResponse, error) {
	found, err := e.ImageInspect(ctx, ref)
	if errdefs.IsInvalidArgument(err) {
		return found, fault.Input("--vendor-image %s: %w", ref, err)
	} else if !errdefs.IsNotFound(err) {
		return found, err
	}
	messages, err := e.ImagePull(ctx, ref, image.PullOptions{})
	if err == nil {
		defer messages.Close()
		err = followPull(messages, reporter.Begin("pull "+ref, 0, progress.Bytes))
	}
	if err != nil {
		return found, fmt.Errorf("pull %s (one that needs a login must be pulled with docker first): %w", ref, err)
	}
	return e.ImageInspect(ctx, ref)
}

// followPull counts the bytes of all layers. The engine reports a failure as one more message.
func followPull(messages io.Reader, task progress.Task) error {
	defer task.End()
	received := map[string]int64{}
	for decoder := json.NewDecoder(messages); ; {
		var message struct {
			ID, Status, Error string
			ProgressDetail    struct{ Current int64 }
		}
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.Error != "":
			return errors.New(message.Error)
		case message.Status == "Downloading" && message.ProgressDetail.Current > received[message.ID]:
			task.Add(message.ProgressDetail.Current - received[message.ID])
			received[message.ID] = message.ProgressDetail.Current
		}
	}
}
