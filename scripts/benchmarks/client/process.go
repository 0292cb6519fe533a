//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

const unpinned = -1

func command(cpu int, args ...string) *exec.Cmd {
	if cpu != unpinned {
		args = slices.Concat([]string{"taskset", "-c", strconv.Itoa(cpu)}, args)
	}
	return exec.Command(args[0], args[1:]...)
}

// startServer starts the no-work server, which ends when its standard input closes.
func (b *bench) startServer(cpu, nodes int, encrypted bool) (address string, stop func(), err error) {
	cmd := command(cpu, b.self, "serve", fmt.Sprint("-nodes=", nodes), fmt.Sprint("-tls=", encrypted))
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	}
	if address, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		stop()
		return "", nil, fmt.Errorf("the server did not start: %w", err)
	}
	return strings.TrimSpace(address), stop, nil
}

// A result is what a client printed last, with what its process used.
type result struct {
	Count         int64         `json:"count"`
	Executed      int64         `json:"queries_executed"`
	RawThroughput float64       `json:"raw_throughput"`
	Summary       *results.Load `json:"summary,omitempty"`
	wall, cpu     time.Duration
	peakMiB       float64
}

func runClient(cpu int, args ...string) (r result, err error) {
	cmd := command(cpu, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%s: %w\n%s", args[0], err, &stderr)
	}
	r.wall, r.peakMiB = time.Since(began), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024
	r.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if filepath.Base(args[0]) == "redis-benchmark" {
		r.Executed, _ = strconv.ParseInt(args[slices.Index(args, "-n")+1], 10, 64)
		r.RawThroughput, err = parseRedisBenchmark(out)
		return r, err
	}
	// The C++ client also prints log lines.
	for line := range bytes.Lines(out) {
		if bytes.HasPrefix(line, []byte("{")) {
			return r, json.Unmarshal(line, &r)
		}
	}
	return r, fmt.Errorf("%s printed no summary", args[0])
}
