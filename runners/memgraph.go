package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// MemgraphVersion is the release whose image is pulled unless another is asked for.
const MemgraphVersion = "3.12.0"

// oldestMemgraph is the first release that takes its storage mode as a flag.
const oldestMemgraph = "2.12"

// licenceVariables carry the licence, which on the command line every user of the machine could read.
var licenceVariables = map[string]string{
	"license-key":       "MEMGRAPH_ENTERPRISE_LICENSE",
	"organization-name": "MEMGRAPH_ORGANIZATION_NAME",
}

type memgraphVendor struct {
	site
	identity results.Info
	// listed are the flags that the server admits to, by their names with dashes.
	listed map[string]memgraphFlag
}

func resolveMemgraph(c Config) (Config, error) {
	c.StorageMode = cmp.Or(c.StorageMode, results.Transactional)
	for key := range c.serverSettings() {
		if dashed(key) == "storage-mode" {
			return c, fault.Input("--vendor-specific %s: choose the mode with --storage-mode, so that results are filed under it", key)
		} else if slices.Contains(memgraphReserved, dashed(key)) {
			return c, reservedSetting(key)
		}
	}
	if c.Place != results.Native {
		return c, nil
	}
	binary, err := exec.LookPath(cmp.Or(c.Binary, "memgraph"))
	if err != nil && c.Binary == "" {
		return c, fault.Input("there is no memgraph on PATH: name your build with --vendor-binary, " +
			"or use --installation-type docker or --vendor-name neo4j")
	} else if err != nil {
		return c, fault.Input("--vendor-binary: want Memgraph's binary or a Neo4j installation: %w", err)
	}
	c.Binary, err = filepath.Abs(binary)
	return c, err
}

// licence returns the variables that give the server its licence.
func licence(c Config) (env []string) {
	values := map[string]string{}
	for key, value := range c.Settings {
		values[dashed(key)] = value
	}
	for _, flag := range slices.Sorted(maps.Keys(licenceVariables)) {
		if value := cmp.Or(values[flag], os.Getenv(licenceVariables[flag])); value != "" {
			env = append(env, licenceVariables[flag]+"="+value)
		}
	}
	return env
}

var memgraphVersionLine = regexp.MustCompile(`(?m)^\S+ version "?v?(\d+\.\d+\.\d+[^\s"]*)`)

func newMemgraph(ctx context.Context, s site) (vendor, error) {
	m := &memgraphVendor{site: s, identity: results.Info{Vendor: database.Memgraph, Source: s.Binary, StorageMode: s.StorageMode}}
	name := cmp.Or(s.Binary, s.Image)
	output, err := m.ask(ctx, m.invocation(s.workspace.dir, "--version"))
	match := memgraphVersionLine.FindStringSubmatch(output)
	if cutShort(ctx, err) {
		return nil, err
	} else if match == nil {
		return nil, withLog(errors.Join(fault.Input("%s does not answer --version as Memgraph does", name), err), output)
	}
	m.identity.Version = match[1]
	if m.listed, err = m.listFlags(ctx); err != nil {
		return nil, err
	}
	// A development build may have any number, so the flag tells the age.
	if _, ok := m.listed["storage-mode"]; !ok {
		return nil, fault.Input("%s is version %s; benchgraph starts Memgraph %s and later, so use --installation-type external", name, match[1], oldestMemgraph)
	}
	if err := checkVersion(s.Config, m.identity.Version); err != nil {
		return nil, err
	}
	m.identity.Settings = m.flags()
	if !s.contained() {
		m.identity.Build, err = hashFiles(s.Binary)
	}
	return m, err
}

func (m *memgraphVendor) info() results.Info { return m.identity }

// invocation keeps the user's variables and ~/.memgraph/config away from the server.
func (m *memgraphVendor) invocation(home string, flags ...string) command {
	c := command{args: flags, env: licence(m.Config), scrub: []string{"MEMGRAPH_"}}
	if !m.contained() {
		c.args = append([]string{m.Binary}, flags...)
		c.env = append(c.env, "HOME="+home)
	}
	return c
}

func (m *memgraphVendor) command(l launch) (command, error) {
	flags := maps.Clone(m.identity.Settings)
	if l.importing {
		maps.Copy(flags, memgraphImportFlags)
		if m.StorageMode == results.Analytical {
			flags["storage-mode"] = string(results.Transactional) // analytical mode refuses constraints and text indexes
		}
	}
	if l.restored.Facts.SearchIndexes && flags[modulesFlag] == "" && !m.contained() {
		flags[modulesFlag] = modulesBeside(m.Binary)
	}
	data, logs, address, port := filepath.Join(l.home, dataFolder), filepath.Join(l.home, logsFolder), loopback, l.port
	if m.contained() {
		data, logs, address, port = "/var/lib/memgraph", "/var/log/memgraph", "0.0.0.0", defaultBoltPort
	}
	flags["data-directory"], flags["log-file"] = data, logs+"/memgraph.log"
	flags["bolt-address"], flags["bolt-port"] = address, strconv.Itoa(port)
	var args []string
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		args = append(args, "--"+name+"="+flags[name])
	}
	c := m.invocation(l.home, args...)
	c.mounts = map[string]string{dataFolder: data, logsFolder: logs}
	return c, nil
}

const modulesFlag = "query-modules-directory"

// modulesBeside finds the query modules of a source build or a package. They slow every
// start and take memory, so only a graph that is searched through them gets them unasked.
func modulesBeside(binary string) string {
	binary, _ = filepath.EvalSymlinks(binary)
	dir := filepath.Join(filepath.Dir(binary), "query_modules")
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

func (*memgraphVendor) probe() string { return "RETURN 1" }

// check asks for the mode, since files in the data directory can overrule the flag.
func (m *memgraphVendor) check(ctx context.Context, client *database.Client, importing bool) error {
	if importing && m.StorageMode == results.Analytical {
		return nil
	}
	mode, err := storageMode(ctx, client)
	if err == nil && mode != m.StorageMode {
		err = fmt.Errorf("it is in %s mode, not in %s", mode, m.StorageMode)
	}
	return err
}

func storageMode(ctx context.Context, client *database.Client) (results.StorageMode, error) {
	info, err := namedValues(ctx, client, "SHOW STORAGE INFO")
	if err == nil && info["storage_mode"] == "" {
		// From 3.11 the plain form has only the mode that the server was started with.
		info, err = namedValues(ctx, client, "SHOW STORAGE INFO ON CURRENT DATABASE")
	}
	return results.StorageMode(info["storage_mode"]), err
}

func describeMemgraph(ctx context.Context, client *database.Client) (f facts, err error) {
	if f.Version, err = database.Value[string](ctx, client, "SHOW VERSION"); err != nil {
		return f, err
	}
	build, err := namedValues(ctx, client, "SHOW BUILD INFO")
	f.BuildType, f.Edition = build["build_type"], community
	if hasLicence(ctx, client) {
		f.Edition = enterprise
	}
	return f, err
}

func hasLicence(ctx context.Context, client *database.Client) bool {
	if info, err := namedValues(ctx, client, "SHOW LICENSE INFO"); err == nil {
		return info["is_valid"] == "true"
	}
	// Releases without that statement refuse this one without a licence.
	return statement("SHOW DATABASES")(ctx, client) == nil
}
