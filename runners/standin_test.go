package runners_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// The stand-in is this test binary under the name "memgraph". It has Memgraph's flags, configuration
// files, snapshot files and traps, but its graph is only two counts. The tests that run onBoth keep it honest.

const (
	// faultFlag makes the stand-in "hang", start "late", stay "recovering", claim to be a "debug" build, or stay "transactional".
	faultFlag      = "stand-in-fault"
	standInLicence = "stand-in licence"
	// askedAgain is a file in the home of a stand-in that has twice said that it is recovering.
	askedAgain = "asked-again"
	// spikeQuery makes the stand-in take spikeBytes for a moment.
	spikeQuery = "SPIKE"
	spikeBytes = 64 << 20
)

func executable(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func standInBinary(t testing.TB) string {
	t.Helper()
	link := filepath.Join(t.TempDir(), "memgraph")
	if err := os.Symlink(executable(t), link); err != nil {
		t.Fatal(err)
	}
	return link
}

func standIn(t *testing.T) runners.Config {
	t.Helper()
	return runners.Config{Binary: standInBinary(t), CacheDir: t.TempDir()}
}

func standInDefaults() settings {
	flags := settings{"isolation-level": "SNAPSHOT_ISOLATION", "storage-mode": string(results.Transactional), "storage-wal-enabled": "false"}
	for name := range strings.FieldsSeq(`version help-xml data-directory log-file log-level also-log-to-stderr telemetry-enabled
		bolt-address bolt-port bolt-num-workers bolt-server-name-for-init monitoring-address monitoring-port metrics-address metrics-port
		storage-properties-on-edges data-recovery-on-startup storage-snapshot-interval-sec storage-snapshot-on-exit
		query-execution-timeout-sec memory-limit ` + faultFlag) {
		flags[name] = ""
	}
	return flags
}

func standInFlags(args []string) (settings, error) {
	var lines []string
	for _, file := range []string{"/etc/memgraph/memgraph.conf", os.Getenv("HOME") + "/.memgraph/config", os.Getenv("MEMGRAPH_CONFIG")} {
		text, err := os.ReadFile(file)
		if err != nil && file != "" && file == os.Getenv("MEMGRAPH_CONFIG") {
			return nil, err
		}
		lines = append(lines, strings.Split(string(text), "\n")...)
	}
	flags := standInDefaults()
	for i, line := range append(lines, args...) {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(line, "--"), "=")
		if _, known := flags[name]; !known && i >= len(lines) {
			return nil, fmt.Errorf("ERROR: unknown command line flag '%s'", name)
		} else if known && !hasValue {
			flags[name] = "true"
		} else if known {
			flags[name] = value
		}
	}
	return flags, nil
}

func beMemgraph(args []string) error {
	flags, err := standInFlags(args)
	switch {
	case err != nil:
		return err
	case flags["version"] != "":
		fmt.Println("memgraph version 3.12.0-stand-in")
		return nil
	case flags["help-xml"] != "":
		fmt.Println("<AllFlags>")
		for name, value := range standInDefaults() {
			fmt.Printf("<flag><name>%s</name><default>%s</default><current>%s</current></flag>\n", strings.ReplaceAll(name, "-", "_"), value, flags[name])
		}
		fmt.Println("</AllFlags>")
		return nil
	}
	if flags[faultFlag] == "late" {
		time.Sleep(5 * time.Second)
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM)
	fmt.Println("You are running Memgraph's stand-in")
	m := &standInMemgraph{flags: flags, graphs: map[string]*standInGraph{}}
	m.recover()
	m.admit(os.Getenv("MEMGRAPH_USER"), os.Getenv("MEMGRAPH_PASSWORD"))
	// Like Memgraph, it lives on without its port.
	if listener, err := net.Listen("tcp", flags["bolt-address"]+":"+flags["bolt-port"]); err == nil {
		go relay(listener, m.dial)
	}
	<-ended
	return nil
}

// relay joins each connection to one from dial. When the listener closes, it cuts them all.
func relay(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		defer near.Close()
		if far, err := dial(); err == nil {
			defer far.Close()
			go func() { _, _ = io.Copy(far, near) }()
			go func() { _, _ = io.Copy(near, far); near.Close() }()
		}
	}
}

type standInGraph struct {
	database.Counts
	Constrained bool
}

type standInMemgraph struct {
	mu     sync.Mutex
	flags  settings
	graphs map[string]*standInGraph
	// door serves new connections. It is replaced when the user changes.
	door *standin.Server
	// ungranted are the privileges that the user still lacks.
	ungranted []string
	asked     bool
}

func (m *standInMemgraph) admit(user, password string) {
	m.door, _ = standin.Listen(standin.Config{Agent: "Neo4j/v5.11.0 compatible - Memgraph", Answer: m.answer, User: user, Password: password})
}

func (m *standInMemgraph) dial() (net.Conn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return net.Dial("tcp", m.door.Address)
}

func (m *standInMemgraph) snapshots(name string) string {
	if name == "memgraph" {
		return filepath.Join(m.flags["data-directory"], "snapshots")
	}
	return filepath.Join(m.flags["data-directory"], "databases", name, "snapshots")
}

// recover starts empty on a snapshot that it cannot read, as Memgraph does.
func (m *standInMemgraph) recover() {
	others, _ := filepath.Glob(filepath.Join(m.flags["data-directory"], "databases", "*"))
	for _, dir := range append(others, "memgraph") {
		name, graph := filepath.Base(dir), &standInGraph{}
		m.graphs[name] = graph
		if files, _ := filepath.Glob(m.snapshots(name) + "/*"); len(files) > 0 {
			text, _ := os.ReadFile(files[len(files)-1])
			_ = json.Unmarshal(text, graph)
		}
	}
}

func refusal(message any) standin.Reply {
	return standin.Reply{Code: "Memgraph.ClientError.MemgraphError.MemgraphError", Message: fmt.Sprint(message)}
}

func (m *standInMemgraph) answer(q standin.Query) standin.Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	name, _ := q.Extras["db"].(string)
	licensed := os.Getenv("MEMGRAPH_ENTERPRISE_LICENSE") == standInLicence
	if !licensed || name == "" {
		name = "memgraph" // without a licence, every name is that of the one database
	}
	fault, mode := m.flags[faultFlag], m.flags["storage-mode"]
	if fault == "recovering" {
		if m.asked {
			_ = os.WriteFile(filepath.Join(m.flags["data-directory"], "..", askedAgain), nil, 0o644)
		}
		m.asked = true
		return refusal("still recovering")
	}
	if fault == "transactional" {
		mode = string(results.Transactional)
	}
	switch q.Text {
	case "RETURN 1", busyQuery, "FREE MEMORY":
		return standin.Reply{Rows: [][]any{{1}}, Hang: fault == "hang"}
	case spikeQuery:
		return spike()
	case "SHOW VERSION":
		return standin.Value("3.12.0-stand-in")
	case "SHOW BUILD INFO":
		return standin.Reply{Rows: [][]any{{"build_type", cmp.Or(fault, "Release")}}}
	case "SHOW LICENSE INFO":
		return standin.Reply{Rows: [][]any{{"is_valid", licensed}}}
	case "SHOW STORAGE INFO":
		return standin.Reply{Rows: [][]any{{"storage_mode", mode}, {"global_isolation_level", m.flags["isolation-level"]}}}
	}
	if regexp.MustCompile(`DATABASE|USER|^GRANT|^DENY`).MatchString(q.Text) {
		if !licensed {
			return refusal("you need an Enterprise license")
		}
		return m.administer(q.Text)
	}
	if m.graphs[name] == nil || len(m.ungranted) > 0 {
		return refusal(fmt.Sprintf("no database %s, or no grant of %q", name, m.ungranted))
	}
	return m.query(q, name, mode == string(results.Analytical))
}

func spike() standin.Reply {
	memory, err := syscall.Mmap(-1, 0, spikeBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return refusal(err)
	}
	for i := 0; i < len(memory); i += 4096 {
		memory[i] = 1
	}
	return standin.Value(syscall.Munmap(memory) == nil)
}

func (m *standInMemgraph) administer(text string) (reply standin.Reply) {
	switch words := strings.Fields(text); words[0] + " " + words[1] {
	case "SHOW DATABASES":
		for name := range maps.Keys(m.graphs) {
			reply.Rows = append(reply.Rows, []any{name})
		}
	case "CREATE DATABASE":
		m.graphs[strings.Trim(words[2], "`")] = &standInGraph{}
	case "CREATE USER":
		m.admit(words[2], strings.Trim(words[5], "'"))
		m.ungranted = []string{"ALL PRIVILEGES", "LABELS *", "TYPE *", "DATABASE *"}
	case "DROP USER":
		m.admit("", "")
	default:
		m.ungranted = slices.DeleteFunc(m.ungranted, func(privilege string) bool { return strings.Contains(text, privilege) })
	}
	return reply
}

func (m *standInMemgraph) query(q standin.Query, name string, analytical bool) (reply standin.Reply) {
	graph := m.graphs[name]
	size, _ := q.Params["size"].(int64)
	switch text := q.Text; {
	case text == "MATCH (n) RETURN 1 LIMIT 1":
		reply.Metadata = map[string]any{"db": name}
	case text == "MATCH (n) RETURN count(n)":
		return standin.Value(graph.Nodes)
	case text == "MATCH ()-[e]->() RETURN count(e)", text == soundLinks:
		return standin.Value(graph.Edges)
	case text == createItems:
		graph.Nodes += size
	case text == linkItems:
		graph.Edges += size
	case text == createNode && (analytical || !q.InTransaction): // the tests roll back every transaction
		graph.Nodes++
	case strings.HasPrefix(text, "CREATE CONSTRAINT"):
		if graph.Constrained = !analytical; analytical {
			return refusal("Constraints are not supported in analytical storage mode")
		}
	case text == "SHOW CONSTRAINT INFO" && graph.Constrained:
		reply.Rows = [][]any{{"unique", "Item", []any{"id"}}}
	case strings.HasPrefix(text, "STORAGE MODE "):
		m.flags["storage-mode"] = strings.TrimPrefix(text, "STORAGE MODE ")
		return m.writeSnapshot(name)
	case text == "CREATE SNAPSHOT":
		return m.writeSnapshot(name)
	}
	return reply
}

func (m *standInMemgraph) writeSnapshot(name string) standin.Reply {
	text, _ := json.Marshal(m.graphs[name])
	file := filepath.Join(m.snapshots(name), fmt.Sprint(time.Now().UnixNano()))
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, text, 0o644)); err != nil {
		return refusal(err)
	}
	return standin.Reply{}
}
