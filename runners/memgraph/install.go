package memgraph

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
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// oldest is the first release that takes its storage mode as a flag.
const oldest = "2.12"

// licenceVariables carry the licence, which on the command line every user of the machine could read.
var licenceVariables = map[string]string{
	"license-key":       "MEMGRAPH_ENTERPRISE_LICENSE",
	"organization-name": "MEMGRAPH_ORGANIZATION_NAME",
}

type installation struct {
	*runners.Site
	identity results.Info
	// listed are the flags that the server admits to, by their names with dashes.
	listed map[string]flag
}

// Suggested takes whatever has no other vendor's form.
func (Vendor) Suggested(c runners.Config) runners.Fit {
	_, missing := exec.LookPath(Name)
	if missing == nil || c.Binary != "" || c.Version != "" || len(c.ServerSettings()) > 0 || c.Place == results.Docker ||
		c.DatabaseWorkers > 0 || c.StorageMode == results.Analytical || c.StorageMode == results.OnDisk {
		return runners.Likely
	}
	return runners.Unfit
}

var pathFlag = regexp.MustCompile(`-(directory|file|path)$`)

func (Vendor) Resolve(c runners.Config) (runners.Config, error) {
	c.AnchorPaths(pathFlag)
	c.StorageMode = cmp.Or(c.StorageMode, results.Transactional)
	for key := range c.ServerSettings() {
		if runners.Dashed(key) == "storage-mode" {
			return c, fault.Input("--vendor-specific %s: choose the mode with --storage-mode, so that results are filed under it", key)
		} else if slices.Contains(reservedFlags, runners.Dashed(key)) {
			return c, runners.Reserved(key)
		}
	}
	if c.Place != results.Native {
		return c, nil
	}
	binary, err := exec.LookPath(cmp.Or(c.Binary, Name))
	if err != nil && c.Binary == "" {
		return c, fault.Input("there is no memgraph on PATH: name your build with --vendor-binary, " +
			"or use --installation-type docker or --vendor-name neo4j")
	} else if err != nil {
		return c, fault.Input("--vendor-binary: want Memgraph's binary, a Neo4j installation or FalkorDB's module: %w", err)
	}
	c.Binary, err = filepath.Abs(binary)
	return c, err
}

// licence returns the variables that give the server its licence.
func licence(c runners.Config) (env []string) {
	values := map[string]string{}
	for key, value := range c.Settings {
		values[runners.Dashed(key)] = value
	}
	for _, flag := range slices.Sorted(maps.Keys(licenceVariables)) {
		if value := cmp.Or(values[flag], os.Getenv(licenceVariables[flag])); value != "" {
			env = append(env, licenceVariables[flag]+"="+value)
		}
	}
	return env
}

func (Vendor) HasLicence(c runners.Config) bool { return len(licence(c)) > 0 }

var versionLine = regexp.MustCompile(`(?m)^\S+ version "?v?(\d+\.\d+\.\d+[^\s"]*)`)

func (Vendor) Install(ctx context.Context, s *runners.Site) (runners.Installation, error) {
	m := &installation{Site: s, identity: results.Info{Source: s.Binary, StorageMode: s.StorageMode, Edition: runners.Community}}
	if (Vendor{}).HasLicence(s.Config) {
		m.identity.Edition = runners.Enterprise // until the server has said whether the licence holds
	}
	err := s.Ask(ctx, m.invocation(s.Scratch, "--version"), func(output string) error {
		match := versionLine.FindStringSubmatch(output)
		if match == nil {
			return errors.New("does not answer --version as Memgraph does")
		}
		m.identity.Version = match[1]
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = s.Ask(ctx, m.invocation(s.Scratch, "--help-xml"), func(output string) (err error) {
		m.listed, err = parseFlags(output)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A development build may have any number, so the flag tells the age.
	if _, ok := m.listed["storage-mode"]; !ok {
		return nil, fault.Input("%s is version %s; benchgraph starts Memgraph %s and later, so use --installation-type external", s.Source(), m.identity.Version, oldest)
	}
	m.identity.Settings = m.flags()
	if err = s.CheckVersion(m.identity.Version); err == nil && !s.Contained() {
		m.identity.Build, err = runners.HashFiles(s.Binary)
	}
	return m, err
}

func (m *installation) Info() results.Info { return m.identity }

// The official images keep the Python packages of their modules in the home of their own user, which its group may read.
const imagePython = "PYTHONUSERBASE=/home/memgraph/.local"

// invocation keeps the user's variables and ~/.memgraph/config away from the server.
func (m *installation) invocation(home string, flags ...string) runners.Command {
	c := runners.Command{Args: flags, Env: licence(m.Config), Scrub: []string{"MEMGRAPH_"}}
	if m.Contained() {
		c.Env, c.ImageUser = append(c.Env, imagePython), Name
	} else {
		c.Args = append([]string{m.Binary}, flags...)
		c.Env = append(c.Env, "HOME="+home)
	}
	return c
}

func (m *installation) Command(l runners.Launch) (runners.Command, error) {
	flags := maps.Clone(m.identity.Settings)
	if l.Importing {
		maps.Copy(flags, importFlags)
		if m.StorageMode == results.Analytical {
			flags["storage-mode"] = string(results.Transactional) // analytical mode refuses constraints and text indexes
		}
	}
	if count(l.Restored.Schema, "DROP TEXT INDEX", "DROP VECTOR INDEX") > 0 && flags[modulesFlag] == "" && !m.Contained() {
		flags[modulesFlag] = modulesBeside(m.Binary)
	}
	home, address, port := l.Home, runners.Loopback, l.Port
	if m.Contained() {
		// The data lies below the mount's root, which Docker Desktop can show as root's. The server must own its data directory.
		home, address, port = "/var/lib/memgraph", "0.0.0.0", boltdriver.Port
	}
	flags["data-directory"], flags["log-file"] = filepath.Join(home, runners.DataFolder), filepath.Join(home, runners.LogsFolder, "memgraph.log")
	flags["bolt-address"], flags["bolt-port"] = address, strconv.Itoa(port)
	var args []string
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		args = append(args, "--"+name+"="+flags[name])
	}
	c := m.invocation(l.Home, args...)
	c.Mounts = map[string]string{".": home}
	if l.Importing {
		c.Dir = filepath.Join(home, runners.ImportFolder) // where LOAD CSV looks for a relative path
	}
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

func (*installation) Probe() string { return "RETURN 1" }

// Check asks for the mode, since files in the data directory can overrule the flag, and for the triggers, which a failed restore only logs.
func (m *installation) Check(ctx context.Context, conn database.Conn, l runners.Launch) error {
	if l.Importing && m.StorageMode == results.Analytical {
		return nil
	}
	if mode, err := conn.StorageMode(ctx); err != nil {
		return err
	} else if mode != m.StorageMode {
		return fmt.Errorf("it is in %s mode, not in %s", mode, m.StorageMode)
	}
	want := count(l.Restored.Schema, dropTrigger)
	if want == 0 || !onlyDefault(m.Databases) {
		return nil
	}
	triggers, err := database.Rows(ctx, conn, "SHOW TRIGGERS")
	if err == nil && len(triggers) != want {
		err = fmt.Errorf("it restored %d of the dataset's %d triggers", len(triggers), want)
	}
	return err
}

func onlyDefault(databases []string) bool {
	return len(databases) == 0 || slices.Equal(databases, []string{Name})
}

// UnenforcedConstraints is the caveat of a graph with constraints in analytical mode.
const UnenforcedConstraints results.CaveatCode = "unenforced-constraints"

func (m *installation) Caveats(graph runners.Stored) []results.Caveat {
	if m.StorageMode != results.Analytical || count(graph.Schema, "DROP CONSTRAINT") == 0 {
		return nil
	}
	return []results.Caveat{results.NewCaveat(UnenforcedConstraints,
		"Analytical mode does not enforce the constraints of %s, so writes do less work than in the other modes.", graph.Dataset)}
}

func (m *installation) Tidy(ctx context.Context, conn database.Conn) error {
	if m.StorageMode == results.OnDisk {
		return nil // which refuses the statement
	}
	return database.Execute(ctx, conn, "FREE MEMORY")
}
