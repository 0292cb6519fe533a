// Flow times the benchgraph binary as users call it, against its targets.
//
//	go run ./scripts/benchmarks/flow [commands] [sizes] [features] [showcase] [warm-up] [turnaround] [memgraph]
//
// The memgraph part, and some of sizes and features, need MEMGRAPH_BINARY.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

type benchmark struct {
	*scorecard.Card
	dir, program string
	env          []string
}

type part struct {
	name string
	run  func() error
}

func main() {
	scorecard.Main(func(card *scorecard.Card, dir, benchgraph string) error {
		return benchmark{Card: card, dir: dir, program: benchgraph}.run(os.Args[1:])
	})
}

func (b benchmark) run(names []string) error {
	parts := []part{
		{"commands", b.commands},
		{"sizes", func() error { return b.sizes("sizes", jobs()) }},
		{"features", func() error { return b.sizes("features", featureJobs()) }},
		{"showcase", b.showcase}, {"warm-up", b.warmUp}, {"turnaround", b.turnaround}, {"memgraph", b.memgraph},
	}
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("unknown part %s", name)
		}
	}
	for _, p := range parts {
		if len(names) > 0 && !slices.Contains(names, p.name) {
			continue
		}
		if err := p.run(); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

type cost struct {
	took    time.Duration
	peakRAM uint64
}

// call runs the program. Its memory is sampled, because the kernel's figure for a child includes the servers that it started.
func (b benchmark) call(args ...string) (c cost, err error) {
	var output bytes.Buffer
	cmd := exec.Command(b.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.dir, append(os.Environ(), b.env...), &output, &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if c.took = time.Since(began); err != nil {
				return c, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
			}
			return c, nil
		case <-time.After(min(time.Millisecond+time.Since(began)/20, 100*time.Millisecond)):
			if memory, err := (&process.Process{Pid: int32(cmd.Process.Pid)}).MemoryInfo(); err == nil {
				c.peakRAM = max(c.peakRAM, memory.RSS)
			}
		}
	}
}

func memgraphBinary() string { return os.Getenv("MEMGRAPH_BINARY") }

// measure runs `benchgraph run` and also returns its result.
func (b benchmark) measure(args ...string) (*results.Run, time.Duration, error) {
	path := filepath.Join(b.dir, "result.json")
	c, err := b.call(slices.Concat([]string{"run", "--output", path}, args)...)
	if err != nil {
		return nil, 0, err
	}
	run, err := results.Read(path)
	return run, c.took, err
}
