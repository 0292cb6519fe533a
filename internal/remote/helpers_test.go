package remote

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// TestMain lets the test binary be the program in its own image, and the process that a test kills.
func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) == 3 && os.Args[1] == ClientCommand:
		err = wire.Serve(context.Background(), os.Stdin, os.Stdout, "")
	case len(os.Args) == 4 && os.Args[1] == "orphan":
		err = orphan(os.Args[2], os.Args[3])
	default:
		// These tests wait for a cluster far more than they compute.
		if err = flag.Set("test.parallel", "16"); err == nil {
			os.Exit(m.Run())
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(fault.ExitCode(err))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func fails(t *testing.T, err error, code int, want string) {
	t.Helper()
	if fault.ExitCode(err) != code || !strings.Contains(fmt.Sprint(err), want) {
		t.Fatalf("got exit code %d and %v, want %d and %q", fault.ExitCode(err), err, code, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

const user, password = "tester", "sw0rd-f1sh"

// standInAt returns a stand-in that wants the password, and that containers reach at the address of their bridge.
func standInAt(t testing.TB, bridge string) database.Endpoint {
	t.Helper()
	server := standin.Start(t, standin.Config{User: user, Password: password})
	return database.Endpoint{URI: testbed.Relay(t, bridge, server.Endpoint.URI), User: user, Password: password}
}

// numbered returns a job whose entries have the parameter n, from 0 up.
func numbered(e database.Endpoint, entries int64, workers int) load.Job {
	q := querygen.Query{Name: "numbered", Statements: []string{"RETURN $n"}, Params: querygen.Params{"n": {Sequence: []int64{0}}}}
	return load.Job{Endpoint: e, Pool: querygen.Isolated(1, q, entries), Options: load.Options{Workers: workers}}
}

// endless returns a light job that outlasts any test.
func endless(e database.Endpoint) load.Job {
	job := numbered(e, 30, 2)
	job.Options.Duration, job.Options.Rate.QPS, job.Options.Tick = time.Hour, 50, 100*time.Millisecond
	return job
}

// onFirstTick calls act once, when queries have succeeded.
func onFirstTick(act func()) load.Hooks {
	once := sync.OnceFunc(act)
	return load.Hooks{Interval: func(interval results.Interval) bool {
		if interval.Successes > 0 {
			once()
		}
		return true
	}}
}
