package runners_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

const victimVariable = "BENCHGRAPH_TEST_VICTIM"

// TestMain lets this binary also be the stand-in for Memgraph, and a run that is to be killed.
func TestMain(m *testing.M) {
	var err error
	switch {
	case filepath.Base(os.Args[0]) == "memgraph":
		err = beMemgraph(os.Args[1:])
	case os.Getenv(victimVariable) != "":
		err = beVictim(os.Getenv(victimVariable))
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	syscall.Exit(0) // under the race detector, os.Exit(0) sleeps for a second
}

// A victim is another process that has started a server.
type victim struct {
	URI, Network string
	kill         func()
}

func beVictim(configText string) error {
	var config runners.Config
	if err := json.Unmarshal([]byte(configText), &config); err != nil {
		return err
	}
	runner, err := vendors.All().Open(context.Background(), config)
	if err != nil {
		return err
	}
	defer runner.Close()
	server, err := runner.StartEmpty(context.Background())
	if err != nil {
		return err
	}
	if err := json.NewEncoder(os.Stdout).Encode(victim{URI: server.Endpoint.URI, Network: server.Network}); err != nil {
		return err
	}
	_, err = io.ReadAll(os.Stdin)
	return err
}

func startVictim(t *testing.T, config runners.Config) (v victim) {
	t.Helper()
	configText, err := json.Marshal(config)
	check(t, err)
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), victimVariable+"="+string(configText)), os.Stderr
	_, err = cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	v.kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(v.kill)
	check(t, json.NewDecoder(output).Decode(&v))
	return v
}
