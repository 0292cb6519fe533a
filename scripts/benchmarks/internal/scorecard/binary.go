package scorecard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Main runs a benchmark with a card, a scratch directory and a benchgraph built into it, and exits 1 if it fails or misses a target.
func Main(run func(card *Card, dir, benchgraph string) error) {
	if err := inScratch(run); err != nil {
		fmt.Fprintln(os.Stderr, filepath.Base(os.Args[0])+":", err)
		os.Exit(1)
	}
}

// Build compiles one of the commands into dir, and returns its path.
func Build(dir, command string) (string, error) {
	binary := filepath.Join(dir, command)
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/benchgraph/benchgraph/cmd/"+command).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", command, err, output)
	}
	return binary, nil
}

func inScratch(run func(card *Card, dir, benchgraph string) error) error {
	dir, err := os.MkdirTemp("", "benchgraph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := Build(dir, "benchgraph")
	if err != nil {
		return err
	}
	card := New(os.Stdout)
	if err := run(card, dir, binary); err != nil {
		return err
	}
	return card.Err()
}
