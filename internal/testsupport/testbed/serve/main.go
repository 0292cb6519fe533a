// Serve runs a command beside one Neo4j, which all tests under it share:
//
//	go run ./internal/testsupport/testbed/serve -- go test ./...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func main() {
	install := flag.Bool("install", false, "only install Neo4j, for tests that will have no network")
	flag.Parse()
	var err error
	if *install {
		_, err = testbed.InstallNeo4j(context.Background())
	} else {
		err = serve(flag.Args())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

func serve(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: serve -- COMMAND [ARGUMENT...]")
	}
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	lock, err := os.CreateTemp("", "benchgraph-test-neo4j-*.lock")
	if err != nil {
		return err
	}
	defer os.Remove(lock.Name())
	defer lock.Close()
	server, stop, err := testbed.StartEmpty(ctx, testbed.Neo4jConfig())
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), testbed.URIVariable+"="+server.Endpoint.URI, testbed.LockVariable+"="+lock.Name())
	return errors.Join(cmd.Run(), stop())
}
