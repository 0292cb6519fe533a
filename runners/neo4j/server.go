package neo4j

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// The settings that size the JVM. Natively they become its flags, as Neo4j's launcher would make them.
const (
	initialHeapSetting = "server.memory.heap.initial_size"
	maxHeapSetting     = "server.memory.heap.max_size"
	pageCacheSetting   = "server.memory.pagecache.size"
	jvmSetting         = "server.jvm.additional"
)

// reservedSettings are the settings by which the runner finds and isolates a server.
var reservedSettings = []string{
	"server.bolt.enabled", "server.bolt.listen_address", "server.bolt.advertised_address", "server.default_listen_address",
	"server.directories.data", "server.directories.logs", "server.directories.run", "server.directories.transaction.logs.root",
	"dbms.security.auth_enabled", "initial.dbms.default_database",
}

type installation struct {
	*runners.Site
	// library is nil in a container.
	library  *library
	identity results.Info
}

// Suggested is also the fall-back, since Neo4j can be installed without anything from the user.
func (Vendor) Suggested(c runners.Config) runners.Fit {
	var ours bool
	switch {
	case c.Binary != "":
		_, ours = findJars(c.Binary)
	case c.Version != "":
		ours = release.AtLeast(c.Version, "4")
	default:
		ours = slices.ContainsFunc(slices.Collect(maps.Keys(c.Settings)), func(key string) bool { return strings.Contains(key, ".") })
	}
	if ours {
		return runners.Sure
	}
	return runners.FallBack
}

var pathSetting = regexp.MustCompile(`^server\.directories\.|-(directory|file|path)$`)

func (Vendor) Resolve(c runners.Config) (runners.Config, error) {
	c.AnchorPaths(pathSetting)
	switch {
	case c.DatabaseWorkers > 0:
		return c, fault.Input("--database-workers does not apply: Neo4j has a thread for each busy connection, so bound it with --server-cpus")
	case c.Version != "" && !release.AtLeast(c.Version, "5"):
		return c, fault.Input("--vendor-version %s: benchgraph starts Neo4j 5 and later; use --installation-type external for an older one", c.Version)
	}
	for key, value := range c.ServerSettings() {
		if slices.Contains(reservedSettings, key) {
			return c, runners.Reserved(key)
		}
		if _, ok := parseSize(value); !ok && (key == initialHeapSetting || key == maxHeapSetting || key == pageCacheSetting) {
			return c, fault.Input("--vendor-specific %s=%s: want a size such as 512m or 4g", key, value)
		}
	}
	if c.Binary != "" {
		install, err := inspectLibrary(c.Binary)
		if err != nil {
			return c, err
		}
		return c, c.CheckVersion(install.version)
	}
	return c, nil
}

func parseSize(size string) (int64, bool) {
	bytes, err := units.RAMInBytes(size)
	return bytes, err == nil && bytes > 0
}

func (Vendor) Install(ctx context.Context, s *runners.Site) (runners.Installation, error) {
	n := &installation{Site: s}
	identify := n.setUpNative
	if s.Contained() {
		identify = n.identifyImage
	}
	if err := identify(ctx); err != nil {
		return nil, err
	}
	n.identity.Settings = n.settings()
	n.identity.Heap = n.identity.Settings[initialHeapSetting]
	return n, nil
}

var versionLine = regexp.MustCompile(`(?m)^(?:neo4j )?(\d+\.\d+\.\d+\S*)\s*$`)

func (n *installation) identifyImage(ctx context.Context) error {
	// The image starts the server for any command that begins with "neo4j".
	return n.Ask(ctx, runners.Command{Args: []string{"neo4j-admin", "--version"}, Env: licence()}, func(output string) error {
		match := versionLine.FindStringSubmatch(output)
		if match == nil || !release.AtLeast(match[1], "5") {
			return errors.New("is not an image of Neo4j 5 or later")
		}
		n.identity.Version = match[1]
		return nil
	})
}

// licence passes on the user's own acceptance, which an enterprise image needs.
func licence() []string {
	const name = "NEO4J_ACCEPT_LICENSE_AGREEMENT"
	if value, ok := os.LookupEnv(name); ok {
		return []string{name + "=" + value}
	}
	return nil
}

func (n *installation) Info() results.Info { return n.identity }

// settings are those of a measured server, without its address.
func (n *installation) settings() map[string]string {
	share := func(most int64) string { return strconv.FormatInt(min(most, n.RAM/4)>>20, 10) + "m" }
	given := n.ServerSettings()
	heap := cmp.Or(given[maxHeapSetting], given[initialHeapSetting], share(2<<30))
	settings := map[string]string{
		initialHeapSetting:           heap,
		maxHeapSetting:               heap,
		pageCacheSetting:             share(4 << 30),
		"dbms.security.auth_enabled": "false",
		"server.http.enabled":        "false",
		"server.https.enabled":       "false",
		"client.allow_telemetry":     "false",
	}
	// A release refuses the keys that it does not know.
	for _, s := range []struct{ since, key, value string }{
		{"5.13", "server.bolt.telemetry.enabled", "false"},
		{"5.20", "dbms.usage_report.enabled", "false"},
		{"2025.06", "db.query.default_language", "CYPHER_5"},
		{"2025.11", "dbms.fleet_manager.enabled", "false"},
		{"2026.05", "server.fleet_discovery.enabled", "false"},
	} {
		if release.AtLeast(n.identity.Version, s.since) {
			settings[s.key] = s.value
		}
	}
	maps.Copy(settings, given)
	if !n.Contained() {
		settings[jvmSetting] = strings.Join(append(shippedJVMFlags(n.identity.Version), strings.Fields(given[jvmSetting])...), " ")
	}
	return settings
}

// quickShutdown spares an import ten idle seconds. The keys are internal, so they go only to releases known to have them.
func quickShutdown(version string) map[string]string {
	const key = "internal.dbms.bolt.netty_server_shutdown_quiet_period"
	switch {
	case strings.HasPrefix(version, "5.26."):
		return map[string]string{key: "0"}
	case strings.HasPrefix(version, "2026.08."):
		return map[string]string{key + "_duration": "0s"}
	}
	return nil
}

func (n *installation) Command(l runners.Launch) (runners.Command, error) {
	settings := maps.Clone(n.identity.Settings)
	if l.Importing {
		maps.Copy(settings, importSettings)
		maps.Copy(settings, quickShutdown(n.identity.Version))
	} else if err := reserveLogs(l.Home, settings); err != nil {
		return runners.Command{}, err
	}
	if n.Contained() {
		return containerCommand(settings), nil
	}
	address := net.JoinHostPort(runners.Loopback, strconv.Itoa(l.Port))
	settings["server.bolt.listen_address"] = address
	settings["server.bolt.advertised_address"] = address
	settings["server.default_listen_address"] = runners.Loopback
	settings["server.directories.import"] = cmp.Or(settings["server.directories.import"], runners.ImportFolder)
	c := n.javaCommand(l.Home, settings, n.library.mainClass, "--home-dir="+l.Home, "--config-dir="+l.Home, "--console-mode")
	return c, writeConfig(l.Home, settings)
}

func containerCommand(settings map[string]string) runners.Command {
	c := runners.Command{
		Env:    append(licence(), "NEO4J_AUTH=none"),
		Mounts: map[string]string{runners.DataFolder: "/data", runners.LogsFolder: "/logs", runners.ImportFolder: "/import"},
	}
	variable := strings.NewReplacer("_", "__", ".", "_")
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		c.Env = append(c.Env, "NEO4J_"+variable.Replace(key)+"="+settings[key])
	}
	return c
}

func writeConfig(home string, settings map[string]string) error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s=%s\n", key, strings.ReplaceAll(settings[key], `\`, `\\`))
	}
	return os.WriteFile(filepath.Join(home, "neo4j.conf"), []byte(text.String()), 0o600)
}

// Probe reads the store: Bolt opens even when the database has failed to start.
func (*installation) Probe() string { return "MATCH (n) RETURN count(n)" }

var settingRefusal = regexp.MustCompile(`Unrecognized setting|Error evaluating value for setting|Invalid memory configuration|Could not create the Java Virtual Machine|Error occurred during initialization of VM`)

func (n *installation) Blame(failure error) error {
	if len(n.ServerSettings()) > 0 && settingRefusal.MatchString(failure.Error()) {
		return fault.Input("check --vendor-specific: %w", failure)
	}
	return failure
}

func (*installation) Unchanging(string) bool { return false }

func (*installation) Seal(ctx context.Context, s *runners.Server) error {
	// With fresh statistics in the store, every start plans alike.
	if err := s.OnEach(ctx, retireLastBatch, runners.Statement("CALL db.prepareForReplanning()")); err != nil {
		return err
	}
	if err := s.ShutDown(ctx); err != nil {
		return err
	}
	// Neo4j exits with 0 after any signal, also when its last checkpoint failed.
	if !strings.Contains(s.Output(), "Stopped.") {
		return s.WithLog(errors.New("the server did not stop cleanly"))
	}
	return eachNewestLog(s.Home, trimZeros)
}

// SmallPageCache is the caveat of a store that does not fit the page cache.
const SmallPageCache results.CaveatCode = "small-page-cache"

func (n *installation) Caveats(graph runners.Stored) []results.Caveat {
	if size, ok := parseSize(n.identity.Settings[pageCacheSetting]); !ok || size >= graph.Import.DiskBytes {
		return nil
	}
	return []results.Caveat{results.NewCaveat(SmallPageCache, "%s takes %d MiB, more than Neo4j's page cache: raise it with --vendor-specific %s=SIZE.",
		graph.Dataset, graph.Import.DiskBytes>>20, pageCacheSetting)}
}
