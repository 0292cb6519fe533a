package falkordb

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

const (
	redisProgram    = "redis-server"
	rowLimitSetting = "RESULTSET_SIZE"
	// longestTimeout is in milliseconds.
	longestTimeout = math.MaxInt32
	snapshotFile   = "dump.rdb"
)

// reservedSettings are those by which the runner finds, isolates and restores a server. Redis ignores their case.
var reservedSettings = []string{
	"bind", "port", "tls-port", "unixsocket", "dir", "dbfilename", "logfile", "pidfile", "daemonize", "include", "loadmodule", "requirepass",
	"protected-mode", "replicaof", "slaveof", "BOLT_PORT", "DELAY_INDEXING", "IMPORT_FOLDER",
}

// ofModule tells the module's settings, which are in capitals, from those of Redis.
func ofModule(key string) bool { return key == strings.ToUpper(key) }

func (Vendor) Suggested(c runners.Config) runners.Fit {
	if strings.HasSuffix(c.Binary, ".so") {
		return runners.Sure
	}
	return runners.Unfit
}

func (Vendor) Resolve(c runners.Config) (_ runners.Config, err error) {
	for key, value := range c.ServerSettings() {
		if slices.ContainsFunc(reservedSettings, func(reserved string) bool { return strings.EqualFold(key, reserved) }) {
			return c, runners.Reserved(key)
		} else if strings.ContainsAny(value, `"'*?[`) || strings.Contains(" "+value, " --") {
			return c, fault.Input("--vendor-specific %s=%s: want plain words", key, value)
		}
	}
	if c.Place != results.Native {
		return c, nil
	}
	switch info, err := os.Stat(c.Binary); {
	case c.Binary == "":
		return c, fault.Input("name FalkorDB's module with --vendor-binary falkordb.so, or use --installation-type docker")
	case err != nil:
		return c, fault.Input("--vendor-binary: want FalkorDB's module: %w", err)
	case !info.Mode().IsRegular() || info.Mode()&0o111 == 0:
		return c, fault.Input("--vendor-binary %s: Redis loads only a module file that is executable (chmod +x)", c.Binary)
	}
	if c.Binary, err = filepath.Abs(c.Binary); err == nil {
		_, err = findRedis(c.Binary)
	}
	return c, err
}

// findRedis prefers the server that lies beside the module.
func findRedis(module string) (string, error) {
	for _, name := range []string{filepath.Join(filepath.Dir(module), redisProgram), redisProgram} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fault.Input("FalkorDB runs in Redis 8 or later, but there is no %s beside %s or on PATH", redisProgram, module)
}

type installation struct {
	*runners.Site
	// redis is empty in a container.
	redis    string
	identity results.Info
}

var redisVersion = regexp.MustCompile(`(?:redis_version:|server v=)(\S+)`)

func (Vendor) Install(ctx context.Context, s *runners.Site) (_ runners.Installation, err error) {
	threads := strconv.Itoa(s.Processors)
	f := &installation{Site: s, identity: results.Info{Source: s.Binary, Settings: map[string]string{
		"save": "", logSetting: "no",
		"THREAD_COUNT": strconv.Itoa(cmp.Or(s.DatabaseWorkers, s.Processors)), "OMP_THREAD_COUNT": threads,
		rowLimitSetting: "-1",
		// Without a maximum, the server ignores the time-out of a write.
		"TIMEOUT_MAX": strconv.Itoa(longestTimeout),
		// It would log every query to a stream.
		"CMD_INFO": "no",
	}}}
	if s.Durability == results.Durable {
		maps.Copy(f.identity.Settings, durableSettings)
	}
	maps.Copy(f.identity.Settings, s.ServerSettings())
	if s.Contained() {
		return f, nil
	}
	if f.redis, err = findRedis(s.Binary); err != nil {
		return nil, err
	}
	err = s.Ask(ctx, runners.Command{Args: []string{f.redis, "--version"}}, func(output string) error {
		match := redisVersion.FindStringSubmatch(output)
		if match == nil {
			return errors.New("needs Redis, but " + f.redis + " does not answer --version as Redis does")
		}
		f.identity.Runtime = "Redis " + match[1]
		return nil
	})
	if err == nil {
		f.identity.Build, err = runners.HashFiles(s.Binary)
	}
	return f, err
}

func (f *installation) Info() results.Info { return f.identity }

func (f *installation) Command(l runners.Launch) (runners.Command, error) {
	home := l.Home
	if f.Contained() {
		home = "/var/lib/falkordb/benchgraph"
	}
	data := filepath.Join(home, runners.DataFolder)
	settings := maps.Clone(f.identity.Settings)
	if l.Importing {
		settings[logSetting] = "no"
	} else if err := beginLog(l, settings); err != nil {
		return runners.Command{}, err
	}
	var server, module []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if words := strings.Fields(settings[key]); ofModule(key) {
			module = slices.Concat(module, []string{key}, words)
		} else {
			server = slices.Concat(server, []string{"--" + key}, words)
		}
	}
	server = append(server, "--dir", data)
	module = append(module, "IMPORT_FOLDER", filepath.Join(home, runners.ImportFolder)+"/")
	if f.Contained() {
		// These replace the image's own limits on rows, time and waiting queries, and leave its web interface off.
		return runners.Command{Mounts: map[string]string{".": home}, Env: []string{
			"REDIS_ARGS=" + strings.Join(server, " "), "FALKORDB_ARGS=" + strings.Join(module, " "), "FALKORDB_DATA_PATH=" + data, "BROWSER=0",
		}}, nil
	}
	address := []string{"--bind", runners.Loopback, "--port", strconv.Itoa(l.Port)}
	return runners.Command{Args: slices.Concat([]string{f.redis}, server, address, []string{"--loadmodule", f.Binary}, module)}, nil
}

// Probe is refused while the server loads its data and builds its indexes.
func (*installation) Probe() string { return "RETURN 1" }

// Check asks for the version, which the module tells only once it is loaded.
func (f *installation) Check(ctx context.Context, conn database.Conn, _ runners.Launch) error {
	if f.Version == "" {
		return nil
	}
	facts, err := Vendor{}.Describe(ctx, conn)
	return cmp.Or(err, f.CheckVersion(facts.Version))
}

var loadRefusal = regexp.MustCompile(`FATAL CONFIG FILE ERROR|Unresolved Configuration|Can't load module from`)

func (f *installation) Blame(failure error) error {
	if loadRefusal.MatchString(failure.Error()) {
		return fault.Input("check the module, the release of Redis and --vendor-specific: %w", failure)
	}
	return failure
}

func (*installation) Import(ctx context.Context, j *runners.Importer) error { return j.ByCypher(ctx) }

func (*installation) Seal(ctx context.Context, s *runners.Server) error {
	if _, err := s.Conn().(*conn).redis.do(ctx, "SAVE"); err != nil {
		return s.WithLog(err)
	}
	return s.Kill()
}

// Unchanging holds because Redis writes a new file and renames it.
func (*installation) Unchanging(file string) bool { return file == snapshotFile }
