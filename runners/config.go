package runners

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/results"
)

// A Config says which server to run, and where. What it leaves open, Vendors.Resolve fills in.
type Config struct {
	// Vendor may be empty: Binary, Image, Version or Settings then tell it.
	Vendor string
	// Place may be empty: an Endpoint means External and an Image means Docker.
	Place                  results.Place
	Binary, Version, Image string
	// Endpoint is where an external server listens. Without a URI, that is the vendor's port on Host or on this machine.
	Endpoint database.Endpoint
	Host     string
	// Settings are the vendor's own, and "bolt-port" for any.
	Settings    map[string]string
	StorageMode results.StorageMode
	// Durability is what each vendor maps to its own settings, below those of the user. Empty leaves the vendor's choice.
	Durability results.Durability
	// DatabaseWorkers is the number of threads that run queries. Zero means one for each processor.
	DatabaseWorkers int
	// ImportWorkers is how many connections the datasets import on. It only keys the cached import figures.
	ImportWorkers int
	// Databases each get the whole graph. None means the server's default.
	Databases []string
	// CPUs are the processors that the server may use. None means those that this process may use.
	CPUs []int
	// CPULimit, in processors, and MemoryLimit, in bytes, bound a container.
	CPULimit    float64
	MemoryLimit int64
	// NoImport uses the data that an external server holds, and Wipe deletes it.
	NoImport, Wipe bool
	// StartTimeout bounds a start. Zero means three minutes, and more for a large graph.
	StartTimeout time.Duration
	// CacheDir is the standard one when empty.
	CacheDir string
	Progress progress.Reporter
}

// Source is the binary or image that the user named.
func (c Config) Source() string { return cmp.Or(c.Binary, c.Image) }

func (c Config) impliedPlace() results.Place {
	switch {
	case c.Place != "":
		return c.Place
	case c.Endpoint.URI != "":
		return results.External
	case c.Image != "":
		return results.Docker
	}
	return results.Native
}

func (c Config) checkNames() error {
	if err := oneOf("installation type", c.Place, results.Native, results.Docker, results.External); err != nil {
		return err
	}
	if err := oneOf("storage mode", c.StorageMode, results.Transactional, results.Analytical, results.OnDisk); err != nil {
		return err
	}
	if err := oneOf("durability", c.Durability, results.Durable, results.NotDurable); err != nil {
		return err
	}
	for i, name := range c.Databases {
		if name == "" || slices.Contains(c.Databases[:i], name) {
			return fault.Input("--databases %s: a name is empty or repeated", strings.Join(c.Databases, ","))
		}
	}
	for key, value := range c.Settings {
		if key == "" || strings.ContainsAny(key, "= \t\r\n") || strings.ContainsAny(value, "\r\n\x00") {
			return fault.Input("--vendor-specific %q: want key=value on one line", key)
		}
	}
	return nil
}

func oneOf[T ~string](what string, value T, known ...T) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return fault.Input("unknown %s %q: %s", what, value, suggest.Hint(value, known))
}

func (c Config) checkNumbers() error {
	if _, err := c.FixedPort(); err != nil {
		return err
	}
	if c.DatabaseWorkers < 0 || !(c.CPULimit >= 0) || c.MemoryLimit < 0 {
		return fault.Input("the server's workers, CPU limit and memory limit cannot be negative")
	}
	if slices.ContainsFunc(c.CPUs, func(cpu int) bool { return cpu < 0 }) {
		return fault.Input("--server-cpus: processors are numbered from 0")
	}
	return nil
}

// checkPlace refuses what the place would ignore, since the result would claim it nevertheless.
func (c Config) checkPlace() error {
	external := c.Place == results.External
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{c.Binary != "" && c.Place != results.Native, "--vendor-binary needs --installation-type native"},
		{c.Image != "" && c.Place != results.Docker, "--vendor-image needs --installation-type docker"},
		{c.Image != "" && c.Version != "", "give --vendor-image or --vendor-version, not both"},
		{(c.CPULimit > 0 || c.MemoryLimit > 0) && c.Place != results.Docker,
			"CPU and memory limits need --installation-type docker; bound a native server with --server-cpus and its own memory settings"},
		{len(c.CPUs) > 0 && c.Place == results.Native && runtime.GOOS != "linux", "--server-cpus needs Linux or --installation-type docker"},
		{c.Endpoint.URI != "" && !external, "--uri needs --installation-type external"},
		{(c.NoImport || c.Wipe) && !external, "--no-import and --wipe need --installation-type external"},
		{c.NoImport && c.Wipe, "give --no-import or --wipe, not both"},
		{external && (c.Version != "" || c.DatabaseWorkers > 0 || len(c.CPUs) > 0 || len(c.ServerSettings()) > 0),
			"an external server keeps its own version, settings, workers and processors: " +
				"leave out --vendor-version, --vendor-specific (but for bolt-port), --database-workers and --server-cpus"},
	} {
		if rule.broken {
			return fault.Input("%s", rule.message)
		}
	}
	return nil
}
