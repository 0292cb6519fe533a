//go:build linux

// Client measures boltclient against its targets of speed, memory and punctuality, and prints a table.
// It needs two processors, taskset and redis-benchmark. It fails if a target is missed.
//
//	go run ./scripts/benchmarks/client [-cpp PATH] [-cases REGEXP] [-uri URI]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

func main() {
	err := execute(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "client benchmark:", err)
	}
	os.Exit(fault.ExitCode(err))
}

// A bench holds what every case needs.
type bench struct {
	self, boltclient, cpp, uri, dir string
	seconds, rounds                 int
	clientCPU, serverCPU            int
	card                            *scorecard.Card
}

// A benchCase adds figures to the card.
type benchCase struct {
	name string
	run  func(b *bench, name string) error
}

func execute(args []string) (err error) {
	// The program runs itself for the parts that need a process of their own.
	parts := map[string]func([]string) error{"serve": serve, "drive": drive, "decode": decode, "job": runJobFile}
	if len(args) > 0 && parts[args[0]] != nil {
		return parts[args[0]](args[1:])
	}
	b := &bench{}
	flags := flag.NewFlagSet("client", flag.ExitOnError)
	flags.StringVar(&b.cpp, "cpp", "", "also compare with mgbench's C++ client at `PATH`")
	flags.StringVar(&b.boltclient, "boltclient", "", "measure the binary at `PATH` instead of building one")
	flags.StringVar(&b.uri, "uri", "", "also compare on the real, warmed-up server at `URI`; only RETURN and UNWIND are sent")
	flags.IntVar(&b.seconds, "seconds", 1, "the length of each run")
	flags.IntVar(&b.rounds, "rounds", 3, "how often each client runs; the median counts")
	pattern := flags.String("cases", "", "run only the cases whose names match `REGEXP`")
	_ = flags.Parse(args)
	selected, err := regexp.Compile(*pattern)
	if err != nil || b.seconds < 1 || b.rounds < 1 {
		return fault.Input("-cases must be a regular expression, and -seconds and -rounds at least 1")
	}
	if b.dir, err = os.MkdirTemp("", "client-benchmark-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.prepare(); err != nil {
		return err
	}
	return b.runCases(selected)
}

func (b *bench) prepare() (err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		return errors.New("two processors are needed")
	}
	// The first and the last are the least likely to be threads of one core.
	for cpu, seen := 0, 0; seen < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			if seen++; seen == 1 {
				b.serverCPU = cpu
			}
			b.clientCPU = cpu
		}
	}
	if b.self, err = os.Executable(); err != nil || b.boltclient != "" {
		return err
	}
	b.boltclient, err = scorecard.Build(b.dir, "boltclient")
	return err
}

func (b *bench) runCases(selected *regexp.Regexp) error {
	b.card = scorecard.New(os.Stdout)
	ran := false
	for _, c := range slices.Concat(b.speedCases(), limitCases(), scenarioCases()) {
		if !selected.MatchString(c.name) {
			continue
		}
		ran = true
		if err := c.run(b, c.name); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if !ran {
		return fault.Input("no case matches %s", selected)
	}
	return b.card.Err()
}
