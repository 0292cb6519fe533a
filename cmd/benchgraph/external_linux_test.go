package main

import (
	"bytes"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// A textWatcher calls seen before it lets a text pass.
type textWatcher struct {
	text string
	seen func()
}

func (w textWatcher) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(w.text)) {
		w.seen()
	}
	return len(p), nil
}

// relay returns another address of a server, at which the watcher sees every request first.
func relay(t *testing.T, uri string, watcher textWatcher) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	scheme, address, _ := strings.Cut(uri, "://")
	serve := func(client net.Conn) {
		defer client.Close()
		if server, err := net.Dial("tcp", address); err == nil {
			defer server.Close()
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, io.TeeReader(client, watcher))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return scheme + "://" + listener.Addr().String()
}

func TestWhatAnApplicationWroteIsNotDeleted(t *testing.T) {
	// Only the server can tell how many nodes this script makes.
	const script = "UNWIND range(1, 50) AS id MERGE (:Item {id: id});"
	for during, text := range map[string]string{"a measurement": "CREATE (:Mark)", "the import": "MERGE (:Item"} {
		t.Run(during, func(t *testing.T) {
			application := testbed.Connect(t, testbed.FalkorDB(t))
			uri := relay(t, application.Endpoint().URI, textWatcher{text, sync.OnceFunc(func() {
				if err := database.Execute(t.Context(), application, "CREATE (:Order)"); err != nil {
					t.Error(err)
				}
			})})
			trial := newTrial(t, t.TempDir(), []string{"--uri", uri})
			trial.write("items.cypher", script)
			trial.write("marks.yaml", "data: {cypher: items.cypher}\nqueries: {g: {first: 'CREATE (:Mark)', second: 'CREATE (:Mark)'}}")
			output, err := trial.command("marks", "--query-count=10", "--warm-up=cold").CombinedOutput()
			if err == nil || !bytes.Contains(output, []byte("so it deletes nothing")) {
				t.Errorf("%v:\n%s", err, output)
			}
			if counts, err := application.Counts(t.Context()); counts.Nodes != 50+10+1 {
				t.Errorf("the server holds %s: %v", counts, err)
			}
		})
	}
}

func TestCtrlCEndsAnUntimedStatement(t *testing.T) {
	const sampled = `
name: sampled
data: {nodes: [{labels: A, count: 1}]}
queries: {g: {q: {cypher: RETURN $id, parameters: {id: {sample: "UNWIND range(1, 30000) AS a UNWIND range(1, 30000) AS b RETURN max(a + b)"}}}}}
`
	for name, server := range map[string]func(t *testing.T, waiting func()) string{
		"a slow sample": func(t *testing.T, waiting func()) string {
			// The first to pass is the request for its plan.
			calls := 0
			return relay(t, testbed.FalkorDB(t).URI, textWatcher{"max(a + b)", func() {
				if calls++; calls == 2 {
					waiting()
				}
			}})
		},
		"a stand-in that sends no IGNORED": func(t *testing.T, waiting func()) string {
			return standin.Start(t, standin.Config{OmitsIgnored: true, Answer: func(standin.Query) standin.Reply {
				waiting()
				return standin.Reply{Code: "Neo.ClientError.Statement.SyntaxError"}
			}}).Endpoint.URI
		},
	} {
		t.Run(name, func(t *testing.T) {
			waiting := make(chan struct{})
			trial := newTrial(t, t.TempDir(), []string{"--uri", server(t, sync.OnceFunc(func() { close(waiting) }))})
			trial.write("marks.yaml", sampled)
			cmd := trial.command("sampled")
			var output bytes.Buffer
			cmd.Stderr = &output
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// The statements' own time-outs are a minute and more.
			kill := time.AfterFunc(45*time.Second, func() { _ = cmd.Process.Kill() })
			defer kill.Stop()
			go func() {
				select {
				case <-waiting:
					_ = cmd.Process.Signal(os.Interrupt)
				case <-t.Context().Done():
				}
			}()
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(output.String(), "interrupted") {
				t.Errorf("%v:\n%s", err, &output)
			}
		})
	}
}
