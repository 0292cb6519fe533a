//go:build linux

// Campaign breaks many short runs at seeded moments, checks what each left behind, and resumes it.
//
//	unshare --mount --ipc scripts/bench campaign [-runs 48] [-seed 1] [-of run,scenario,profile,duel] [-- SERVER FLAGS]
//	unshare --mount --ipc scripts/with-docker scripts/bench campaign -docker
//
// It needs root, to give each run a small disk of its own. The server is MEMGRAPH_BINARY unless flags name one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

func main() {
	runs := flag.Int("runs", 48, "how many runs of each kind to break")
	of := flag.String("of", "run,scenario,profile,duel", "the kinds of run")
	seed := flag.Uint64("seed", 1, "what the moments of the faults are drawn from")
	inDocker := flag.Bool("docker", false, "run MEMGRAPH_BINARY in a local image")
	flag.Parse()
	scorecard.Main(func(card *scorecard.Card, dir, benchgraph string) (err error) {
		t := trial{dir: dir, benchgraph: benchgraph, server: flag.Args(), inDocker: *inDocker}
		if t.inDocker && os.Getenv("BENCHGRAPH_TEST_DOCKER") != "1" {
			return errors.New("-docker kills containers, so it needs the private engine of scripts/with-docker")
		}
		if len(t.server) == 0 {
			if t.server, err = memgraph(*inDocker); err != nil {
				return err
			}
		}
		if err := prepare(dir); err != nil {
			return err
		}
		for _, t.kind = range kinds() {
			if slices.Contains(strings.Split(*of, ","), t.name) {
				err = errors.Join(err, campaign(card, t, *runs, rand.New(rand.NewPCG(*seed, 0))))
			}
		}
		return err
	})
}

// prepare gives the campaign shared memory of its own, so that all that is found there was left by a run.
func prepare(dir string) error {
	own, _ := os.Readlink("/proc/self/ns/mnt")
	if system, _ := os.Readlink("/proc/1/ns/mnt"); own == system {
		return errors.New("run it under unshare --mount --ipc")
	}
	// A server that refuses to be root has to reach its disk.
	return errors.Join(unix.Mount("tmpfs", "/dev/shm", "tmpfs", 0, ""), os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(workload), 0o644))
}

func memgraph(inDocker bool) (flags []string, err error) {
	const image = "benchgraph-test/memgraph:campaign"
	switch binary := os.Getenv("MEMGRAPH_BINARY"); {
	case binary == "":
		return nil, errors.New("set MEMGRAPH_BINARY, or give a server's flags after --")
	case !inDocker:
		return []string{"--vendor-binary", binary}, nil
	default:
		build := exec.Command("docker/local/build", "memgraph", binary, image)
		build.Stderr = os.Stderr
		return []string{"--vendor-image", image}, build.Run()
	}
}

func campaign(card *scorecard.Card, t trial, runs int, random *rand.Rand) error {
	undisturbed, err := t.run(fault{}, 0)
	if err != nil {
		return fmt.Errorf("an undisturbed run: %w", err)
	}
	type tally struct{ runs, failed, unsound int }
	all, tallies := faults(), make([]tally, len(faults()))
	for run, took := 0, undisturbed.took; run < runs; {
		i, at := run%len(all), time.Duration(random.Float64()*float64(took))
		outcome, err := t.run(all[i], at)
		// A fault that came after the end does not count.
		if !outcome.hit && err == nil {
			took = outcome.took
			continue
		}
		run++
		tallies[i].runs++
		if outcome.exit != undisturbed.exit {
			tallies[i].failed++
		}
		if err != nil {
			tallies[i].unsound++
			fmt.Fprintf(os.Stderr, "%s %d, %s after %s: %v\n", t.name, run, all[i].name, at, err)
		}
	}
	for i, n := range tallies {
		card.Target(t.name+": "+all[i].name, fmt.Sprintf("%d runs, %d broken off, %d unsound", n.runs, n.failed, n.unsound), "0 unsound", n.unsound == 0)
	}
	return nil
}
