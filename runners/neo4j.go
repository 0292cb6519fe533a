package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// Neo4jVersion is the release that is installed or pulled unless another is asked for.
const Neo4jVersion = "5.26.30"

// The settings that size the JVM. Natively they become its flags, as Neo4j's launcher would make them.
const (
	initialHeapSetting = "server.memory.heap.initial_size"
	maxHeapSetting     = "server.memory.heap.max_size"
	pageCacheSetting   = "server.memory.pagecache.size"
	jvmSetting         = "server.jvm.additional"
)

// neo4jReserved are the settings by which the runner finds and isolates a server.
var neo4jReserved = []string{
	"server.bolt.enabled", "server.bolt.listen_address", "server.bolt.advertised_address", "server.default_listen_address",
	"server.directories.data", "server.directories.logs", "server.directories.run", "server.directories.transaction.logs.root",
	"dbms.security.auth_enabled", "initial.dbms.default_database",
}

type neo4jVendor struct {
	site
	// install is nil in a container.
	install  *neo4jInstall
	identity results.Info
}

func resolveNeo4j(c Config) (Config, error) {
	switch {
	case c.StorageMode == results.Analytical || c.StorageMode == results.OnDisk:
		return c, fault.Input("%s is a storage mode of Memgraph, and Neo4j has only its own", c.StorageMode)
	case c.DatabaseWorkers > 0:
		return c, fault.Input("--database-workers is Memgraph's; Neo4j has a thread for each busy connection, so bound it with --server-cpus")
	case c.Version != "" && !atLeast(c.Version, "5"):
		return c, fault.Input("--vendor-version %s: benchgraph starts Neo4j 5 and later; use --installation-type external for an older one", c.Version)
	}
	for key, value := range c.serverSettings() {
		if slices.Contains(neo4jReserved, key) {
			return c, reservedSetting(key)
		}
		if _, ok := neo4jBytes(value); !ok && (key == initialHeapSetting || key == maxHeapSetting || key == pageCacheSetting) {
			return c, fault.Input("--vendor-specific %s=%s: want a size such as 512m or 4g", key, value)
		}
	}
	if c.Binary != "" {
		install, err := inspectNeo4j(c.Binary)
		if err != nil {
			return c, err
		}
		return c, checkVersion(c, install.version)
	}
	return c, nil
}

func neo4jBytes(size string) (int64, bool) {
	bytes, err := units.RAMInBytes(size)
	return bytes, err == nil && bytes > 0
}

func newNeo4j(ctx context.Context, s site) (vendor, error) {
	n := &neo4jVendor{site: s, identity: results.Info{Vendor: database.Neo4j}}
	identify := n.setUpNative
	if s.contained() {
		identify = n.identifyImage
	}
	if err := identify(ctx); err != nil {
		return nil, err
	}
	n.identity.Settings = n.settings()
	return n, nil
}

var neo4jVersionLine = regexp.MustCompile(`(?m)^(?:neo4j )?(\d+\.\d+\.\d+\S*)\s*$`)

func (n *neo4jVendor) identifyImage(ctx context.Context) error {
	// The image starts the server for any command that begins with "neo4j".
	output, err := n.ask(ctx, command{args: []string{"neo4j-admin", "--version"}, env: neo4jLicence()})
	match := neo4jVersionLine.FindStringSubmatch(output)
	if cutShort(ctx, err) {
		return err
	} else if match == nil || !atLeast(match[1], "5") {
		return withLog(errors.Join(fault.Input("%s is not an image of Neo4j 5 or later", n.Image), err), output)
	}
	n.identity.Version = match[1]
	return nil
}

// neo4jLicence passes on the user's own acceptance, which an enterprise image needs.
func neo4jLicence() []string {
	const name = "NEO4J_ACCEPT_LICENSE_AGREEMENT"
	if value, ok := os.LookupEnv(name); ok {
		return []string{name + "=" + value}
	}
	return nil
}

func (n *neo4jVendor) info() results.Info { return n.identity }

// settings are those of a measured server, without its address.
func (n *neo4jVendor) settings() map[string]string {
	share := func(most int64) string { return strconv.FormatInt(min(most, n.ram/4)>>20, 10) + "m" }
	given := n.serverSettings()
	heap := cmp.Or(given[maxHeapSetting], given[initialHeapSetting], share(2<<30))
	settings := map[string]string{
		initialHeapSetting:              heap,
		maxHeapSetting:                  heap,
		pageCacheSetting:                share(4 << 30),
		"dbms.security.auth_enabled":    "false",
		"server.http.enabled":           "false",
		"server.https.enabled":          "false",
		"server.bolt.telemetry.enabled": "false",
		"client.allow_telemetry":        "false",
	}
	// A release refuses the keys that it does not know.
	for _, s := range []struct{ since, key, value string }{
		{"5.20", "dbms.usage_report.enabled", "false"},
		{"2025.06", "db.query.default_language", "CYPHER_5"},
		{"2025.11", "dbms.fleet_manager.enabled", "false"},
		{"2026.05", "server.fleet_discovery.enabled", "false"},
	} {
		if atLeast(n.identity.Version, s.since) {
			settings[s.key] = s.value
		}
	}
	maps.Copy(settings, given)
	if !n.contained() {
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

func (n *neo4jVendor) command(l launch) (command, error) {
	settings := maps.Clone(n.identity.Settings)
	if l.importing {
		maps.Copy(settings, neo4jImportSettings)
		maps.Copy(settings, quickShutdown(n.identity.Version))
	} else if err := reserveLogs(l.home, settings); err != nil {
		return command{}, err
	}
	if n.contained() {
		return neo4jContainerCommand(settings), nil
	}
	settings["server.bolt.listen_address"] = loopbackAddress(l.port)
	settings["server.bolt.advertised_address"] = loopbackAddress(l.port)
	settings["server.default_listen_address"] = loopback
	settings["server.directories.import"] = cmp.Or(settings["server.directories.import"], importFolder)
	c := n.javaCommand(l.home, settings, n.install.mainClass, "--home-dir="+l.home, "--config-dir="+l.home, "--console-mode")
	return c, writeNeo4jConfig(l.home, settings)
}

func neo4jContainerCommand(settings map[string]string) command {
	c := command{
		env:    append(neo4jLicence(), "NEO4J_AUTH=none"),
		mounts: map[string]string{dataFolder: "/data", logsFolder: "/logs", importFolder: "/import"},
	}
	variable := strings.NewReplacer("_", "__", ".", "_")
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		c.env = append(c.env, "NEO4J_"+variable.Replace(key)+"="+settings[key])
	}
	return c
}

func writeNeo4jConfig(home string, settings map[string]string) error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s=%s\n", key, strings.ReplaceAll(settings[key], `\`, `\\`))
	}
	return os.WriteFile(filepath.Join(home, "neo4j.conf"), []byte(text.String()), 0o600)
}

// probe reads the store: Bolt opens even when the database has failed to start.
func (*neo4jVendor) probe() string { return "MATCH (n) RETURN count(n)" }

func (*neo4jVendor) check(context.Context, *database.Client, bool) error { return nil }

var neo4jRefusal = regexp.MustCompile(`Unrecognized setting|Error evaluating value for setting|Invalid memory configuration|Could not create the Java Virtual Machine|Error occurred during initialization of VM`)

func (n *neo4jVendor) blame(failure error) error {
	if len(n.serverSettings()) > 0 && neo4jRefusal.MatchString(failure.Error()) {
		return fault.Input("check --vendor-specific: %w", failure)
	}
	return failure
}

func (*neo4jVendor) unchanging(string) bool { return false }

func (*neo4jVendor) seal(ctx context.Context, s *Server) error {
	// With fresh statistics in the store, every start plans alike.
	if err := s.onEach(ctx, retireLastBatch, statement("CALL db.prepareForReplanning()")); err != nil {
		return s.explain(ctx, err)
	}
	if err := s.shutDown(ctx); err != nil {
		return err
	}
	// Neo4j exits with 0 after any signal, also when its last checkpoint failed.
	if !strings.Contains(s.process.output(), "Stopped.") {
		return s.withLog(errors.New("the server did not stop cleanly"))
	}
	return eachNewestLog(s.home, trimZeros)
}

func describeNeo4j(ctx context.Context, client *database.Client) (facts, error) {
	const components = "CALL dbms.components() YIELD name, versions, edition WHERE name = 'Neo4j Kernel' RETURN versions[0], edition"
	kernel, err := namedValues(ctx, client, components)
	var f facts
	for version, edition := range kernel {
		f.Version, f.Edition = version, edition
	}
	const java = "CALL dbms.queryJmx('java.lang:type=Runtime') YIELD attributes RETURN 'Java ' + attributes.VmVersion.value"
	f.Runtime, _ = database.Value[string](ctx, client, java)
	return f, err
}
