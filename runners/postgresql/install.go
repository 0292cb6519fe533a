package postgresql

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
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/pause"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

const (
	serverProgram = "postgres"
	initProgram   = "initdb"
	// debianPrograms are not on PATH.
	debianPrograms = "/usr/lib/postgresql/*/bin/postgres"
	containerHome  = "/benchgraph"
	// oldest is the first release that can plan a statement for any values.
	oldest = "12"
)

// reservedSettings are those by which the runner finds, isolates and restores a server. The server ignores their case.
var reservedSettings = []string{
	"listen-addresses", "port", "unix-socket-directories", "data-directory", "config-file", "hba-file", "ident-file", "external-pid-file", "logging-collector",
}

func (Vendor) Suggested(c runners.Config) runners.Fit {
	if filepath.Base(c.Binary) == serverProgram {
		return runners.Sure
	}
	return runners.Unfit
}

var releaseNumber = regexp.MustCompile(`^\d+\.\d+$`)

func (Vendor) IsRelease(version string) bool { return releaseNumber.MatchString(version) }

func (Vendor) Resolve(c runners.Config) (_ runners.Config, err error) {
	for key := range c.ServerSettings() {
		if slices.Contains(reservedSettings, strings.ToLower(runners.Dashed(key))) {
			return c, runners.Reserved(key)
		}
	}
	if c.Place != results.Native {
		return c, nil
	}
	if c.Binary == "" {
		if c.Binary = installed(c.Version); c.Binary == "" {
			return c, fault.Input("PostgreSQL is not installed: name its program postgres with --vendor-binary, or use --installation-type docker")
		}
	}
	if c.Binary, err = exec.LookPath(c.Binary); err != nil {
		return c, fault.Input("--vendor-binary: want PostgreSQL's program postgres: %w", err)
	}
	c.Binary, err = filepath.Abs(c.Binary)
	return c, err
}

// installed returns the server on PATH, or else Debian's of a release or the newest, or nothing.
func installed(version string) (binary string) {
	if path, err := exec.LookPath(serverProgram); err == nil {
		return path
	}
	wanted, _, _ := strings.Cut(version, ".")
	newest := "0"
	paths, _ := filepath.Glob(debianPrograms)
	for _, path := range paths {
		if major := filepath.Base(filepath.Dir(filepath.Dir(path))); major == wanted {
			return path
		} else if release.AtLeast(major, newest) {
			binary, newest = path, major
		}
	}
	return binary
}

type installation struct {
	*runners.Site
	identity results.Info
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\S+)`)

// Install sets what an administrator would for data in memory. PostgreSQL's own defaults suit a machine with 512 MB.
func (Vendor) Install(ctx context.Context, s *runners.Site) (_ runners.Installation, err error) {
	workers := cmp.Or(s.DatabaseWorkers, s.Processors)
	durable := "on"
	if s.Durability == results.NotDurable {
		durable = "off"
	}
	p := &installation{Site: s, identity: results.Info{Source: s.Binary, Settings: map[string]string{
		"shared_buffers": sizedBuffers, "effective_cache_size": megabytes(s.RAM / 4 * 3),
		"work_mem": megabytes(min(s.RAM/64, 256<<20)), "maintenance_work_mem": megabytes(min(s.RAM/16, 1<<30)),
		"random_page_cost": "1.1", "max_connections": "300", "max_wal_size": "4GB",
		"max_parallel_workers": strconv.Itoa(workers), "max_worker_processes": strconv.Itoa(max(workers, 8)),
		// The planner overrates recursive queries, and would compile them at every execution.
		"jit":   "off",
		"fsync": durable, "synchronous_commit": durable,
	}}}
	for key, value := range s.ServerSettings() {
		p.identity.Settings[strings.ToLower(strings.ReplaceAll(runners.Dashed(key), "-", "_"))] = value
	}
	err = s.Ask(ctx, runners.Command{Args: []string{cmp.Or(s.Binary, serverProgram), "--version"}}, func(output string) error {
		match := versionLine.FindStringSubmatch(output)
		if match == nil {
			return errors.New("does not answer --version as PostgreSQL's program postgres does")
		} else if p.identity.Version = match[1]; !release.AtLeast(match[1], oldest) {
			return fmt.Errorf("is PostgreSQL %s, and benchgraph needs %s or later", match[1], oldest)
		}
		return nil
	})
	if err == nil && !s.Contained() {
		p.identity.Build, err = runners.HashFiles(s.Binary)
	}
	return p, cmp.Or(err, s.CheckVersion(p.identity.Version))
}

func (p *installation) Info() results.Info { return p.identity }

// command runs one of PostgreSQL's programs on the data in a home.
func (p *installation) command(home, program string, args ...string) (runners.Command, error) {
	// The server refuses a folder that others can read.
	if err := os.Chmod(filepath.Join(home, runners.DataFolder), 0o700); err != nil {
		return runners.Command{}, err
	}
	c, path, err := p.Unprivileged(home, containerHome)
	c.Args = append([]string{program}, args...)
	c.Scrub = []string{"PG", "LC_", "LANG"}
	c.Env = []string{"PGDATA=" + filepath.Join(path, runners.DataFolder)}
	c.Forks = true
	return c, err
}

// Initialize makes an empty cluster with the databases. Texts sort by their bytes, as they do in Cypher.
func (p *installation) Initialize(ctx context.Context, home string) error {
	program := initProgram
	if !p.Contained() {
		server, err := filepath.EvalSymlinks(p.Binary)
		if program = filepath.Join(filepath.Dir(server), initProgram); err != nil {
			return err
		}
	}
	c, err := p.command(home, program, "--username", pgwire.Default, "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	if err == nil {
		// It takes a second, and leaves shared memory behind if it is interrupted.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		err = p.runInitdb(ctx, c)
	}
	if err != nil {
		return fmt.Errorf("run %s: %w", program, err)
	}
	// Clients of a container come from its network.
	return os.WriteFile(filepath.Join(home, runners.DataFolder, "pg_hba.conf"), []byte("host all all all trust\n"), 0o600)
}

func (p *installation) Command(l runners.Launch) (runners.Command, error) {
	settings := maps.Clone(p.identity.Settings)
	maps.Copy(settings, map[string]string{"listen_addresses": runners.Loopback, "port": strconv.Itoa(l.Port), "unix_socket_directories": ""})
	if settings["shared_buffers"] == sizedBuffers {
		settings["shared_buffers"] = buffersFor(l.Restored.Import.DiskBytes, p.RAM)
	}
	if p.Contained() {
		// A container's /dev/shm is too small for parallel queries.
		maps.Copy(settings, map[string]string{"listen_addresses": "*", "port": strconv.Itoa(port), "dynamic_shared_memory_type": "sysv"})
	}
	if l.Importing {
		// A table that is made and filled in one transaction then stays out of the log, and so the log out of the snapshot.
		maps.Copy(settings, map[string]string{"wal_level": "minimal", "max_wal_senders": "0", "archive_mode": "off", "min_wal_size": "32MB"})
	}
	var args []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", key+"="+settings[key])
	}
	return p.command(l.Home, cmp.Or(p.Binary, serverProgram), args...)
}

// Probe can be anything, since the server refuses logins until it is ready.
func (*installation) Probe() string { return database.SQL.Ping() }

// Check creates the databases that an empty server lacks.
func (p *installation) Check(ctx context.Context, c database.Conn, _ runners.Launch) error {
	for _, name := range p.Databases {
		found, err := c.Run(ctx, "SELECT 1 FROM pg_database WHERE datname = $name", map[string]any{"name": name})
		if err == nil && len(found.Rows) == 0 {
			err = database.Execute(ctx, c, "CREATE DATABASE "+sql.Quote(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var settingRefusal = regexp.MustCompile(`unrecognized configuration parameter|invalid value for parameter|outside the valid range|requires a Boolean value`)

func (*installation) Blame(failure error) error {
	if settingRefusal.MatchString(failure.Error()) {
		return fault.Input("check --vendor-specific: %w", failure)
	}
	return failure
}

func (*installation) Import(ctx context.Context, j *runners.Importer) error {
	return Vendor{}.Load(ctx, j)
}

func (*installation) Seal(ctx context.Context, s *runners.Server) error { return s.ShutDown(ctx) }

// Sweep starts the server alone and without input. It frees the shared memory that it finds of its folder, and ends.
// It refuses while a child of the killed server has yet to notice, and is then started again.
func (p *installation) Sweep(ctx context.Context, home string) {
	c, err := p.command(home, p.Binary, "--single", "-F", pgwire.Default)
	for err == nil {
		if refusal := p.RunTool(ctx, c); refusal == nil || !strings.Contains(refusal.Error(), "is still in use") {
			return
		}
		err = pause.For(ctx, 50*time.Millisecond)
	}
}

// Unchanging never holds, because the server writes its files in place.
func (*installation) Unchanging(string) bool { return false }

// Tidy removes the dead rows that rolled-back writes leave, so that the measurement meets neither them nor autovacuum's work on them.
func (*installation) Tidy(ctx context.Context, c database.Conn) error {
	return c.(*conn).vacuum(ctx, "VACUUM ", true)
}
