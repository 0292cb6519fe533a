package runners

import (
	"cmp"
	"maps"
	"os/exec"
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

// A Config says which server to run, and where. The zero value is a native
// Memgraph from PATH or, without one, a Neo4j that is installed into the cache.
type Config struct {
	// Vendor may be empty: Binary, Image, Version or Settings then tell it.
	Vendor database.Dialect
	// Place may be empty: an Endpoint means External and an Image means Docker.
	Place                  results.Place
	Binary, Version, Image string
	// Endpoint is where an external server listens.
	Endpoint database.Endpoint
	// Settings are Memgraph's flags or Neo4j's settings, and "bolt-port" for either.
	Settings    map[string]string
	StorageMode results.StorageMode
	// DatabaseWorkers is the number of Memgraph's Bolt workers. Zero means one for each processor.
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
	// CacheDir is DefaultCacheDir when empty.
	CacheDir string
	Progress progress.Reporter
}

// Resolve fills in the place and the vendor, and finds the mistakes that show without starting anything.
// The vendor of an external server stays empty unless it was given.
func (c Config) Resolve() (Config, error) {
	c.Place = c.impliedPlace()
	c.Settings = maps.Clone(c.Settings)
	if c.Progress == nil {
		c.Progress = progress.Discard{}
	}
	for _, check := range []func() error{c.checkNames, c.checkNumbers, c.checkPlace} {
		if err := check(); err != nil {
			return c, err
		}
	}
	if c.Place == results.External {
		return c, nil
	}
	if c.Place == results.Native {
		anchorPaths(c.Settings)
	}
	c.Vendor = cmp.Or(c.Vendor, c.impliedVendor())
	switch c.Vendor {
	case database.Memgraph:
		return resolveMemgraph(c)
	case database.Neo4j:
		return resolveNeo4j(c)
	}
	return c, fault.Input("cannot tell which vendor the image %s holds: add --vendor-name memgraph or --vendor-name neo4j", c.Image)
}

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

// impliedVendor falls back to Neo4j only when nothing at all points to Memgraph.
func (c Config) impliedVendor() database.Dialect {
	neo4jIf := func(is bool) database.Dialect {
		if is {
			return database.Neo4j
		}
		return database.Memgraph
	}
	keys := slices.Collect(maps.Keys(c.serverSettings()))
	switch {
	case c.Binary != "":
		_, found := findNeo4jJars(c.Binary)
		return neo4jIf(found)
	case c.Image != "":
		return vendorOfImage(c.Image)
	case c.Version != "":
		return neo4jIf(atLeast(c.Version, "4.0"))
	case len(keys) > 0:
		return neo4jIf(slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, ".") }))
	case c.Place == results.Docker, c.DatabaseWorkers > 0, c.StorageMode == results.Analytical, c.StorageMode == results.OnDisk:
		return database.Memgraph
	}
	_, err := exec.LookPath("memgraph")
	return neo4jIf(err != nil)
}

// vendorOfImage goes by the vendor that the reference names last, as in neo4j-mirror/memgraph.
func vendorOfImage(image string) database.Dialect {
	image = strings.ToLower(image)
	memgraph, neo4j := strings.LastIndex(image, "memgraph"), strings.LastIndex(image, "neo4j")
	switch {
	case memgraph > neo4j:
		return database.Memgraph
	case neo4j > memgraph:
		return database.Neo4j
	}
	return ""
}

func (c Config) checkNames() error {
	if err := oneOf("installation type", c.Place, results.Native, results.Docker, results.External); err != nil {
		return err
	}
	if err := oneOf("storage mode", c.StorageMode, results.Transactional, results.Analytical, results.OnDisk); err != nil {
		return err
	}
	if err := oneOf("vendor", c.Vendor, database.Memgraph, database.Neo4j); err != nil {
		return fault.Input("%w\nAny other server that speaks Bolt runs with --installation-type external --uri URI", err)
	}
	if c.Version != "" && !releasePattern.MatchString(c.Version) {
		return fault.Input("--vendor-version %q: want a full release number, such as %s", c.Version, Neo4jVersion)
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
	if _, err := c.fixedPort(); err != nil {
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
		{external && (c.Version != "" || c.DatabaseWorkers > 0 || len(c.CPUs) > 0 || len(c.serverSettings()) > 0),
			"an external server keeps its own version, settings, workers and processors: " +
				"leave out --vendor-version, --vendor-specific (but for bolt-port), --database-workers and --server-cpus"},
	} {
		if rule.broken {
			return fault.Input("%s", rule.message)
		}
	}
	return nil
}
