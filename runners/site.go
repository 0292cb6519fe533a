package runners

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/benchgraph/benchgraph/results"
)

// A site is what a vendor needs to know of its place in order to set itself up.
type site struct {
	Config
	place     place
	workspace *workspace
	// ram and processors are what the server has at its disposal.
	ram        int64
	processors int
	// hold keeps a lock until the runner closes.
	hold func(release func() error)
}

func (s *site) contained() bool { return s.Place == results.Docker }

func (s *site) measureHost(ctx context.Context) error {
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return err
	}
	// A child inherits the processors that taskset or a container left to this process.
	s.ram, s.processors = int64(memory.Total), cmp.Or(len(s.CPUs), runtime.NumCPU())
	return nil
}

// ask runs a command that only prints something, such as a version.
func (s *site) ask(ctx context.Context, c command) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("no answer within a minute"))
	defer cancel()
	c.home = s.workspace.dir
	output, err := runToEnd(ctx, s.place, c)
	if errors.Is(err, errKilled) {
		err = fmt.Errorf("ask %s: %w", cmp.Or(s.Binary, s.Image), err)
	}
	return output, err
}

// cutShort says that an answer is missing for no fault of the program that the user named.
func cutShort(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, errKilled)
}

// hashFiles identifies a build by the content of its files.
func hashFiles(paths ...string) (string, error) {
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
