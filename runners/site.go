package runners

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/results"
)

// A Site is a place as a vendor sees it: what it needs to know and to do in order to set itself up.
type Site struct {
	Config
	Cache cache.Root
	// RAM and Processors are what the server has at its disposal.
	RAM        int64
	Processors int
	// Scratch is a folder that lasts as long as the runner.
	Scratch string

	place place
	// held releases what the runner holds, in order.
	held []func() error
}

// Contained says that servers run in containers.
func (s *Site) Contained() bool { return s.Place == results.Docker }

// Use keeps an item of the cache from being cleared until the runner closes.
func (s *Site) Use(ctx context.Context, item cache.Item) error {
	release, err := item.Use(ctx)
	if err == nil {
		s.held = append(s.held, release)
	}
	return err
}

func (s *Site) measureHost(ctx context.Context) error {
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return err
	}
	s.RAM = int64(memory.Total)
	// A child inherits the processors that taskset or a container left to this process.
	s.Processors = cmp.Or(len(s.CPUs), runtime.NumCPU())
	return nil
}

// newHome returns a new directory for one start: a reused one can hold stale indexes.
func (s *Site) newHome() (string, error) {
	home, err := os.MkdirTemp(s.Scratch, "server-")
	for _, folder := range []string{DataFolder, LogsFolder, ImportFolder, TempFolder} {
		if err == nil {
			err = os.Mkdir(filepath.Join(home, folder), 0o755)
		}
	}
	return home, WithDiskState(err, s.Cache)
}

// RunTool runs one of the vendor's programs to its end. Its error quotes what the program printed.
func (s *Site) RunTool(ctx context.Context, c Command) error { return runTool(ctx, s.place, c) }

// Ask runs a command that only prints something, such as a version, and gives parse the text whatever the exit code.
// If parse fails, the user has named the wrong program.
func (s *Site) Ask(ctx context.Context, c Command, parse func(output string) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("no answer within a minute"))
	defer cancel()
	c.Home = s.Scratch
	output, err := runToEnd(ctx, s.place, c)
	if errors.Is(err, errKilled) || errors.Is(ctx.Err(), context.Canceled) {
		return fmt.Errorf("ask %s: %w", s.Source(), err)
	}
	if mistake := parse(output); mistake != nil {
		return WithLog(errors.Join(fault.Input("%s %w", s.Source(), mistake), err), output)
	}
	return nil
}

// CheckVersion refuses a server that is not the release that the user asked for.
func (c Config) CheckVersion(found string) error {
	if c.Version != "" && !release.Same(found, c.Version) {
		return fault.Input("--vendor-version is %s, but the server is %s %s", c.Version, c.Vendor, found)
	}
	return nil
}

// HashFiles identifies a build by the content of its files.
func HashFiles(paths ...string) (string, error) {
	hash := sha256.New()
	for _, path := range paths {
		if err := copyFrom(hash, path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), nil
}

func copyFrom(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
