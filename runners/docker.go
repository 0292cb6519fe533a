package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/containerd/errdefs"
	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// dockerPlace runs commands in containers of one image, on a network of their own.
type dockerPlace struct {
	engine    *docker.Engine
	ref       string
	image     image.InspectResponse
	resources containers.Resources
	network   string
	// port is the server's within a container.
	port nat.Port
	// direct says that the network's bridge is on this machine, so that a client needs no forwarded port.
	direct  bool
	started int
}

func (s *Site) openDocker(ctx context.Context, vendor Installer) error {
	engine, err := docker.Open(ctx, s.Cache)
	if err != nil {
		return err
	}
	s.Image = cmp.Or(s.Image, vendor.Image(s.Version))
	d := &dockerPlace{engine: engine, ref: s.Image, network: engine.Name("net"), resources: resources(s.Config)}
	d.port = nat.Port(strconv.Itoa(vendor.Port()) + "/tcp")
	s.place = d
	if err := d.measureHost(ctx, s); err != nil {
		return err
	}
	if d.image, err = engine.EnsureImage(ctx, s.Image, s.Progress); err != nil {
		return err
	}
	return d.createNetwork(ctx)
}

func resources(c Config) containers.Resources {
	cpus := make([]string, len(c.CPUs))
	for i, cpu := range c.CPUs {
		cpus[i] = strconv.Itoa(cpu)
	}
	return containers.Resources{
		CpusetCpus: strings.Join(cpus, ","),
		NanoCPUs:   int64(c.CPULimit * 1e9),
		Memory:     c.MemoryLimit,
		MemorySwap: c.MemoryLimit, // no swap on top
	}
}

// measureHost asks the engine, which may run in a virtual machine.
func (d *dockerPlace) measureHost(ctx context.Context, s *Site) error {
	host, err := d.engine.Info(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(host.SecurityOptions, func(o string) bool { return o == "name=rootless" || o == "name=userns" }) {
		return fault.Input("this Docker engine remaps users, so a server could not own its data directory: " +
			"use an engine that does not, or --installation-type native or external")
	}
	// An engine that cannot apply a limit only warns.
	if (s.MemoryLimit > 0 && !host.MemoryLimit) || (s.CPULimit > 0 && !host.CPUCfsQuota) || (len(s.CPUs) > 0 && !host.CPUSet) {
		return fault.Input("this Docker engine's kernel cannot apply the CPU or memory limits")
	}
	s.RAM = min(host.MemTotal, cmp.Or(s.MemoryLimit, host.MemTotal))
	s.Processors = cmp.Or(len(s.CPUs), host.NCPU)
	if s.CPULimit > 0 {
		s.Processors = min(s.Processors, int(math.Ceil(s.CPULimit)))
	}
	return nil
}

func (d *dockerPlace) createNetwork(ctx context.Context) error {
	created, err := d.engine.NetworkCreate(ctx, d.network, network.CreateOptions{Driver: "bridge", Labels: d.engine.Labels()})
	if err != nil {
		return fmt.Errorf("create a Docker network: %w", err)
	}
	// The engine names the bridge after the network.
	_, err = net.InterfaceByName(fmt.Sprintf("br-%.12s", created.ID))
	d.direct = err == nil
	return nil
}

// describeContainers adds the image and the limits to what the vendor knows.
func (r *Runner) describeContainers() {
	d := r.site.place.(*dockerPlace)
	r.info.Source, r.info.Build = d.ref, d.image.ID
	if len(d.image.RepoDigests) > 0 {
		_, r.info.Build, _ = strings.Cut(d.image.RepoDigests[0], "@")
	}
	r.info.CPULimit, r.info.MemoryLimit = r.site.CPULimit, r.site.MemoryLimit
	if !d.direct {
		r.warn(results.NewCaveat(ForwardedPort, "Clients on this machine reach the container through Docker's port forwarder, "+
			"whose delay is in every latency. --client-in-docker avoids it."))
	}
}

func (r *Runner) imageID() string {
	if d, ok := r.site.place.(*dockerPlace); ok {
		return d.image.ID
	}
	return ""
}

// Engine returns the connection that the servers' containers were made with, or nil when they are not in Docker.
func (r *Runner) Engine() *docker.Engine {
	if d, ok := r.site.place.(*dockerPlace); ok {
		return d.engine
	}
	return nil
}

func (d *dockerPlace) close() error { return d.engine.Close() }

func (d *dockerPlace) start(ctx context.Context, c Command) (process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// A request that is given up halfway may still create a container.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), docker.Timeout)
	defer cancel()
	d.started++
	name := d.engine.Name(strconv.Itoa(d.started))
	config, host := d.containerConfig(c)
	created, err := d.engine.ContainerCreate(ctx, config, host, nil, nil, name)
	if errdefs.IsInvalidArgument(err) {
		return nil, fault.Input("create a container: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("create a container: %w", err)
	}
	p := &container{engine: d.engine, id: created.ID, name: name, network: d.network, port: d.port, forks: c.Forks, done: make(chan struct{})}
	if err := p.start(ctx, d.direct); err != nil {
		return nil, errors.Join(fmt.Errorf("start a container: %w", err), d.engine.Remove(ctx, p.id))
	}
	return p, nil
}

func (d *dockerPlace) containerConfig(c Command) (*containers.Config, *containers.HostConfig) {
	user, group := c.owner()
	config := &containers.Config{
		Image:      d.image.ID,
		Cmd:        c.Args,
		WorkingDir: c.Dir,
		Env:        append(d.unset(c), c.Env...),
		Labels:     d.engine.Labels(),
		// As this user, the server owns its data directory, and this user can restore and delete it.
		User: fmt.Sprintf("%d:%d", user, group),
	}
	host := &containers.HostConfig{Resources: d.resources, NetworkMode: network.NetworkNone, GroupAdd: d.imageGroup(c.ImageUser)}
	for folder, target := range c.Mounts {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: filepath.Join(c.Home, folder), Target: target})
	}
	if c.serves {
		binding := nat.PortBinding{HostIP: Loopback}
		if c.port != 0 {
			binding.HostPort = strconv.Itoa(c.port)
		}
		config.ExposedPorts = nat.PortSet{d.port: {}}
		host.NetworkMode, host.PortBindings = containers.NetworkMode(d.network), nat.PortMap{d.port: {binding}}
	}
	return config, host
}

// unset lists the image's variables that c scrubs. The engine removes a variable that is named without a value.
func (d *dockerPlace) unset(c Command) (names []string) {
	if d.image.Config == nil {
		return nil
	}
	for _, variable := range d.image.Config.Env {
		if name, _, _ := strings.Cut(variable, "="); c.scrubs(variable) {
			names = append(names, name)
		}
	}
	return names
}

// imageGroup returns the group of the image's own user, for a command that needs that user's files.
func (d *dockerPlace) imageGroup(user string) []string {
	if user == "" || d.image.Config == nil {
		return nil
	}
	if _, group, given := strings.Cut(d.image.Config.User, ":"); given {
		return []string{group}
	} else if d.image.Config.User == user {
		return []string{user}
	}
	return nil
}
