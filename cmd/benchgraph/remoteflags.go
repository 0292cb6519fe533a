package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/querygen"
)

const remoteCategory = "Load from elsewhere"

// remoteFlags are those that placeLoad reads.
func remoteFlags() []cli.Flag {
	const category = remoteCategory
	return append([]cli.Flag{
		&cli.StringFlag{Category: category, Name: "load-on", Value: string(remote.Local), Usage: "send the load from this `PLACE`: local, docker or kubernetes"},
		&cli.BoolFlag{Category: category, Name: "client-in-docker", Usage: "send the load from a container on the server's Docker network; the same as --load-on docker"},
		&cli.StringFlag{Category: category, Name: "load-image", Usage: "the `IMAGE` of boltclient (default in Docker: one built from this program)"},
	}, kubernetesFlags()...)
}

func kubernetesFlags() []cli.Flag {
	const category = remoteCategory
	return []cli.Flag{
		&cli.IntFlag{Category: category, Name: "load-replicas", Value: 1, Usage: "divide the pool, the workers and the rate among `N` pods"},
		&cli.StringFlag{Category: category, Name: "load-uri", Usage: "the server's `URI` as the pods see it (default: --uri)"},
		&cli.StringFlag{Category: category, Name: "load-requests", Usage: "each pod's `RESOURCES` (default: cpu=1,memory=256Mi)"},
		&cli.StringFlag{Category: category, Name: "load-node-selector", Usage: "run pods only on nodes with these `LABELS`, such as pool=load,zone=b"},
		&cli.StringFlag{Category: category, Name: "load-timeout", Value: "5m", Usage: "wait this `TIME` for the pods to run"},
		&cli.StringFlag{Category: category, Name: "kubeconfig", TakesFile: true, Usage: "the cluster's `FILE` (default: $KUBECONFIG, or ~/.kube/config)"},
		&cli.StringFlag{Category: category, Name: "kube-context", Usage: "the kubeconfig's context `NAME` (default: the current one)"},
		&cli.StringFlag{Category: category, Name: "kube-namespace", Usage: "create Jobs in the namespace `NAME` (default: the context's)"},
	}
}

// placeLoad completes a benchmark whose target and method are known.
func placeLoad(c *cli.Context, b *bench.Benchmark) error {
	config, err := remoteConfig(c)
	if err != nil {
		return err
	}
	if err := config.Validate(b.Target.Config.Place, b.Target.Config.Endpoint.URI); err != nil {
		return err
	}
	options := &b.Method.Load
	if config.On == remote.Kubernetes && options.CPUs != nil {
		return fault.Input("--client-cpus names processors of this machine: for pods, use --load-requests")
	}
	if !c.IsSet("num-workers-for-benchmark") {
		options.Workers = config.RoundWorkers(options.Workers)
	}
	b.Method.LoadOn = config
	return config.CheckWorkers(options.Workers)
}

// writeManifests shows each different Job that the steps would create.
func writeManifests(w io.Writer, steps []*bench.Step) error {
	shown := map[string]bool{}
	for _, step := range steps {
		config, withPassword := step.Method.LoadOn, step.Target.Config.Endpoint.Password != ""
		if id := querygen.Digest(config, withPassword); config.On == remote.Kubernetes && !shown[id] {
			shown[id] = true
			if err := config.WriteManifests(w, withPassword); err != nil {
				return err
			}
		}
	}
	return nil
}

func remoteConfig(c *cli.Context) (config remote.Config, err error) {
	config.Image = c.String("load-image")
	if config.On, err = loadPlace(c); err != nil {
		return config, err
	}
	if config.Image != "" && !config.Remote() {
		return config, fault.Input("--load-image needs --load-on kubernetes or --client-in-docker")
	}
	if config.On == remote.Kubernetes {
		return kubernetesConfig(c, config)
	}
	for _, flag := range kubernetesFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			return config, fault.Input("--%s needs --load-on kubernetes", name)
		}
	}
	return config, nil
}

func loadPlace(c *cli.Context) (remote.Place, error) {
	places := []remote.Place{remote.Local, remote.Docker, remote.Kubernetes}
	place := remote.Place(strings.ToLower(c.String("load-on")))
	switch {
	case !slices.Contains(places, place):
		return "", fault.Input("--load-on %s: %s", c.String("load-on"), suggest.Hint(place, places))
	case !c.Bool("client-in-docker"):
		return place, nil
	case c.IsSet("load-on") && place != remote.Docker:
		return "", fault.Input("--client-in-docker contradicts --load-on %s", place)
	}
	return remote.Docker, nil
}

func kubernetesConfig(c *cli.Context, config remote.Config) (_ remote.Config, err error) {
	config.Replicas, config.URI = c.Int("load-replicas"), c.String("load-uri")
	config.Kubeconfig, config.Context, config.Namespace = c.String("kubeconfig"), c.String("kube-context"), c.String("kube-namespace")
	if config.StartTimeout, err = loadflags.ParseDuration(c.String("load-timeout")); err != nil || config.StartTimeout == 0 {
		return config, fault.Input("--load-timeout %s: want a time above zero, such as 90s or 10m", c.String("load-timeout"))
	}
	if config.Requests, err = commaPairs(c, "load-requests"); err != nil {
		return config, err
	}
	config.NodeSelector, err = commaPairs(c, "load-node-selector")
	return config, err
}

// commaPairs reads NAME=VALUE,NAME=VALUE, as kubectl writes labels.
func commaPairs(c *cli.Context, flag string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range strings.FieldsFunc(c.String(flag), func(r rune) bool { return r == ',' || r == ' ' }) {
		name, value, found := strings.Cut(pair, "=")
		if _, twice := pairs[name]; !found || name == "" || twice {
			return nil, fault.Input("--%s %s: want NAME=VALUE pairs with commas between them, and each name once", flag, c.String(flag))
		}
		pairs[name] = value
	}
	return pairs, nil
}

// clientCommand lets this program be the client in the image that it builds of itself.
func clientCommand() *cli.Command {
	return &cli.Command{
		Name:   remote.ClientCommand,
		Hidden: true,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: wire.Flag, Required: true}},
		Action: func(c *cli.Context) error {
			return wire.Serve(c.Context, c.App.Reader, c.App.Writer, os.Getenv(loadflags.PasswordVariable))
		},
	}
}
