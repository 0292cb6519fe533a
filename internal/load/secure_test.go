//go:build linux

package load

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// The runners keep auth off, so this test starts its server itself.
const secureSettings = `
server.bolt.listen_address=%[1]s
server.bolt.advertised_address=%[1]s
server.bolt.tls_level=REQUIRED
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.base_directory=.
dbms.ssl.policy.bolt.client_auth=NONE
dbms.security.auth_enabled=true
server.http.enabled=false
server.memory.pagecache.size=32m
db.tx_log.preallocate=false
dbms.usage_report.enabled=false
`

// startSecureNeo4j returns a server that demands TLS and a password, once it has been given that password.
func startSecureNeo4j(t *testing.T) database.Endpoint {
	libraries, home := filepath.Join(testbed.Neo4jHome(t), "lib", "*"), t.TempDir()
	if !strings.Contains(libraries, neo4j.Version) {
		t.Skip("this test starts only the pinned release")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	certificate, err := standin.NewCertificate()
	must(err)
	address := testbed.FreeAddress(t)
	for name, content := range map[string][]byte{"neo4j.conf": fmt.Appendf(nil, secureSettings, address), "public.crt": certificate.PEM, "private.key": certificate.KeyPEM} {
		must(os.WriteFile(filepath.Join(home, name), content, 0o600))
	}
	args := append(strings.Fields("-XX:+UnlockDiagnosticVMOptions "+testbed.Neo4jSettings()["server.jvm.additional"]), "-Xmx512m", "-cp", libraries, "org.neo4j.server.CommunityEntryPoint", "--home-dir="+home, "--config-dir="+home, "--console-mode")
	java := exec.CommandContext(t.Context(), "java", args...)
	var log strings.Builder
	java.Dir, java.Stdout, java.Stderr, java.SysProcAttr = home, &log, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(java.Start())
	exited := make(chan struct{})
	go func() { _ = java.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })

	e := database.Endpoint{URI: "bolt+s://" + address, CA: string(certificate.PEM), User: "neo4j", Password: "neo4j", Database: "system"}
	change := statement(t, "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO 'pässword 1'", nil)
	for deadline := time.After(3 * time.Minute); ; {
		s, err := Run(t.Context(), e, change, Options{Workers: 1}, Hooks{})
		if err == nil && s.Successes == 1 {
			e.Password, e.Database = "pässword 1", ""
			return e
		}
		select {
		case <-exited:
			t.Fatalf("Neo4j ended:\n%s", &log)
		case <-deadline:
			t.Fatalf("Neo4j did not start: %v, %+v", err, s)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func TestTLSAndPasswordsOnRealNeo4j(t *testing.T) {
	t.Parallel()
	e := startSecureNeo4j(t)
	with := func(scheme, ca, password string) database.Endpoint {
		return database.Endpoint{URI: strings.Replace(e.URI, "bolt+s", scheme, 1), CA: ca, User: e.User, Password: password}
	}
	// Each reply spans many TLS records.
	pool := poolOf(4, read("UNWIND range(1, 5000) AS i RETURN i, 'some padding'"))
	for _, good := range []database.Endpoint{e, with("neo4j+s", e.CA, e.Password), with("bolt+ssc", "", e.Password), with("neo4j+ssc", "", e.Password)} {
		for _, o := range []Options{{}, {Portable: true}, {Driver: true}} {
			o.Workers, o.MaxAttempts = 2, 1000 // the database may still be starting
			if s := runOn(t, good, pool, o); s.Rows != 20_000 {
				t.Errorf("%s, %+v: %d rows, %v", good.URI, o, s.Rows, s.Errors)
			}
		}
	}
	for want, bad := range map[string]database.Endpoint{
		"Security.Unauthorized": with("bolt+s", e.CA, "wrong"), "certificate": with("bolt+s", "", e.Password), "TLS": with("bolt", "", e.Password),
	} {
		if _, err := Run(t.Context(), bad, pool, Options{Workers: 2}, Hooks{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
