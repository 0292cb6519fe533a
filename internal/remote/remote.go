// Package remote runs a load.Job somewhere else: in the pods of an Indexed Job on Kubernetes, or in
// a container on the server's Docker network.
//
// A Launcher starts a Fleet of boltclients and attaches to their standard input and output. From there on
// the place makes no difference: the fleet speaks the protocol of package wire, gives each client a shard,
// starts them together and merges what they measured.
package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/version"
	"github.com/benchgraph/benchgraph/results"
)

// A Place is where the load comes from.
type Place string

// The places, spelt as --load-on takes them.
const (
	Local      Place = "local"
	Docker     Place = "docker"
	Kubernetes Place = "kubernetes"
)

// MaxReplicas bounds the pods of a Job, to each of which benchgraph holds a connection.
const MaxReplicas = 500

// A Config says where and how clients run. Its zero value is load from this process.
type Config struct {
	On Place
	// Image has boltclient as its entry point. Docker can do without one.
	Image string

	// The rest is for Kubernetes.
	Replicas int
	// URI is the server's address as the pods see it, where that is not the one that benchgraph uses.
	URI                            string
	Kubeconfig, Context, Namespace string
	// Requests are quantities by resource, such as cpu: 500m.
	Requests     map[string]string
	NodeSelector map[string]string
	// StartTimeout is how long pods may take to run.
	StartTimeout time.Duration
}

// Remote says that the load does not come from this process.
func (c Config) Remote() bool { return c.On == Docker || c.On == Kubernetes }

// Clients is the size of a fleet.
func (c Config) Clients() int { return max(c.Replicas, 1) }

// Validate says why these clients could not load a server in that place, and at that URI if it is external. It starts nothing.
func (c Config) Validate(server results.Place, uri string) error {
	switch {
	case c.On == Docker && server != results.Docker:
		return fault.Input("--client-in-docker puts the client on the server's Docker network, so it needs --installation-type docker")
	case c.On != Kubernetes:
		return nil
	case server != results.External:
		return fault.Input("--load-on kubernetes needs a server that pods can reach: use --installation-type external with --uri")
	case c.Image == "":
		return fault.Input("--load-on kubernetes needs --load-image, an image of boltclient that the cluster can pull (see docs/distributed.md)")
	case c.Replicas < 1 || c.Replicas > MaxReplicas:
		return fault.Input("--load-replicas must be from 1 to %d", MaxReplicas)
	}
	_, err := c.requests()
	return cmp.Or(err, c.checkSelector(), checkReachable(cmp.Or(c.URI, uri)))
}

// RoundWorkers returns the next number of workers that the clients can share equally.
func (c Config) RoundWorkers(workers int) int { return ((workers-1)/c.Clients() + 1) * c.Clients() }

// CheckWorkers refuses unequal shares: shards are equally long, so a client with fewer workers would finish alone.
func (c Config) CheckWorkers(workers int) error {
	if next := c.RoundWorkers(workers); next != workers {
		return fault.Input("--workers %d cannot be divided equally among %d replicas: use a multiple, such as %d", workers, c.Clients(), next)
	}
	return nil
}

func checkReachable(uri string) error {
	if err := load.CheckEndpoint(database.Endpoint{URI: uri}, load.Options{}); err != nil {
		return err
	}
	parsed, err := url.Parse(uri)
	if err != nil {
		return err
	}
	if ip := net.ParseIP(parsed.Hostname()); strings.EqualFold(parsed.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified() {
		return fault.Input("in a pod, %s would be the pod itself: give the server's address inside the cluster as --load-uri", uri)
	}
	return nil
}

// A Server is what a fleet is to load.
type Server struct {
	// Endpoint has the password that all jobs of the fleet log in with.
	Endpoint database.Endpoint
	// Engine, Network and NetworkURI are those of a server in a container.
	Engine              *docker.Engine
	Network, NetworkURI string
}

// A Launcher starts fleets.
type Launcher struct {
	progress progress.Reporter
	launch   func(context.Context, Server) (*Fleet, error)
	// noted is the clients' release, once the user knows of it.
	noted string
}

// Open returns a launcher for a Config that is Remote. It asks a cluster whether it would take the Job, and creates nothing.
func Open(ctx context.Context, c Config, reporter progress.Reporter) (*Launcher, error) {
	l := &Launcher{progress: reporter, noted: version.String()}
	if c.On == Docker {
		l.launch = (&dockerHost{image: c.Image, progress: reporter}).launch
		return l, nil
	}
	k, err := openCluster(ctx, c, reporter)
	if err != nil {
		return nil, err
	}
	l.launch = k.launch
	return l, nil
}

// Start returns once every client runs and answers.
func (l *Launcher) Start(ctx context.Context, server Server) (*Fleet, error) {
	fleet, err := l.launch(ctx, server)
	if err == nil && fleet.version != l.noted {
		l.noted = fleet.version
		l.progress.Note("The clients run boltclient %s, and this is benchgraph %s.", fleet.version, version.String())
	}
	return fleet, err
}

// assemble makes a fleet of the links, or else removes the clients.
func assemble(ctx context.Context, links []link, uri, password string, remove func() error) (*Fleet, error) {
	fleet := newFleet(links, uri, maxSilence, remove)
	if err := fleet.greet(ctx, password); err != nil {
		return nil, errors.Join(err, fleet.Close())
	}
	return fleet, nil
}

// pipes are the two ends of a link whose stream is copied by a library.
type pipes struct {
	*io.PipeReader
	io.Writer
	disconnect func()
}

func (p pipes) Close() error {
	p.disconnect()
	return p.PipeReader.Close()
}
