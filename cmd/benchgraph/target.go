package main

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/docker/go-units"
	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// targetOf reads the server's flags. It also returns the client's processors, which depend on the server's.
func targetOf(combination plan.Combination) (target bench.Target, clientCPUs []int, err error) {
	c := combination.Flags
	config, err := serverConfig(c)
	if err != nil {
		return target, nil, err
	}
	if config, err = config.Resolve(); err != nil {
		return target, nil, err
	}
	if err := completeEndpoint(c, &config); err != nil {
		return target, nil, err
	}
	if config.CPUs, clientCPUs, err = processors(c, config.Place); err != nil {
		return target, nil, err
	}
	if config, err = config.Resolve(); err != nil {
		return target, nil, err
	}
	name := cmp.Or(combination.Target, string(config.Vendor), string(config.Place)) + variation(combination)
	return bench.Target{Name: name, Config: config, AllowWrites: c.Bool("allow-writes")}, clientCPUs, nil
}

// variation tells apart the servers that one target entry gives. The storage mode has a place of its own in results.
func variation(combination plan.Combination) string {
	var items []string
	values := runners.HideSecrets(combination.Variation)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != "storage-mode" {
			items = append(items, strings.TrimPrefix(name, "vendor-specific.")+"="+values[name])
		}
	}
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, " ") + "]"
}

func serverConfig(c *cli.Context) (config runners.Config, err error) {
	vendor, inDocker := strings.CutSuffix(strings.ToLower(c.String("vendor-name")), "-docker")
	config = runners.Config{
		Vendor: database.Dialect(vendor), Place: results.Place(strings.ToLower(c.String("installation-type"))),
		Binary: c.String("vendor-binary"), Version: c.String("vendor-version"), Image: c.String("vendor-image"),
		Settings: pairs(c, "vendor-specific"), StorageMode: storageMode(c.String("storage-mode")),
		DatabaseWorkers: c.Int("database-workers"), ImportWorkers: defaultImportWorkers(),
		CPULimit: c.Float64("cpu-limit"), StartTimeout: c.Duration("start-timeout"),
		NoImport: c.Bool("no-import"), Wipe: c.Bool("wipe"),
	}
	if inDocker && config.Place == "" {
		config.Place = results.Docker
	}
	// mgbench's default names the database that every Memgraph has and no Neo4j does.
	if names := c.String("databases"); names != "" && names != "memgraph" {
		config.Databases = strings.Split(strings.ReplaceAll(names, " ", ""), ",")
	}
	if c.IsSet("num-workers-for-import") {
		if config.ImportWorkers = c.Int("num-workers-for-import"); config.ImportWorkers < 1 {
			return config, fault.Input("--num-workers-for-import must be at least 1")
		}
	}
	if limit := c.String("memory-limit"); limit != "" {
		if config.MemoryLimit, err = units.RAMInBytes(limit); err != nil {
			return config, fault.Input("--memory-limit %s: want a size such as 4GiB", limit)
		}
	}
	config.Endpoint, err = loadflags.Endpoint(c)
	return config, err
}

func storageMode(name string) results.StorageMode {
	short := map[string]results.StorageMode{"transactional": results.Transactional, "analytical": results.Analytical, "on-disk": results.OnDisk}
	return cmp.Or(short[strings.ToLower(name)], results.StorageMode(strings.ToUpper(name)))
}

// completeEndpoint applies mgbench's way to name an external server, and refuses a login for any other.
func completeEndpoint(c *cli.Context, config *runners.Config) error {
	host := c.String("client-bolt-address")
	switch external := config.Place == results.External; {
	case external && host != "" && c.IsSet("uri"):
		return fault.Input("--client-bolt-address: give it or --uri, not both")
	case external && !c.IsSet("uri"):
		port := cmp.Or(config.Settings["bolt-port"], config.Settings["bolt_port"], "7687")
		config.Endpoint.URI = "bolt://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	case external:
	case !slices.Contains([]string{"", "127.0.0.1", "localhost"}, host):
		return fault.Input("--client-bolt-address needs --installation-type external")
	default:
		for _, flag := range loadflags.ConnectionFlags() {
			if name := flag.Names()[0]; c.IsSet(name) {
				return fault.Input("--%s needs --installation-type external", name)
			}
		}
		config.Endpoint = database.Endpoint{}
	}
	return nil
}

// processors gives the server and the client disjoint sets, unless the user says otherwise.
func processors(c *cli.Context, place results.Place) (server, client []int, err error) {
	if server, err = cpuList(c, "server-cpus"); err != nil {
		return nil, nil, err
	}
	if client, err = cpuList(c, "client-cpus"); err != nil {
		return nil, nil, err
	}
	if place != results.External {
		server, client = bench.PartCPUs(bench.CPUChoice{Given: c.IsSet("server-cpus"), CPUs: server}, bench.CPUChoice{Given: c.IsSet("client-cpus"), CPUs: client})
	}
	return server, client, nil
}

func cpuList(c *cli.Context, flag string) ([]int, error) {
	if text := c.String(flag); text == "" || text == "all" {
		return nil, nil
	}
	cpus, err := loadflags.ParseCPUs(c.String(flag))
	if err != nil {
		return nil, fault.Input("--%s: %w", flag, err)
	}
	return cpus, nil
}

func pairs(c *cli.Context, flag string) map[string]string {
	items := map[string]string{}
	for _, item := range c.StringSlice(flag) {
		key, value, _ := strings.Cut(item, "=")
		items[key] = value
	}
	return items
}
