// Package plant puts regressions of a known kind and size into real servers. testdata/plant.c lists them.
package plant

import (
	_ "embed"
	"fmt"
	"os/exec"
	"strings"
)

//go:embed testdata/plant.c
var source string

// Build compiles the library that LD_PRELOAD is to name.
func Build(path string) error {
	cc := exec.Command("cc", "-O2", "-shared", "-fPIC", "-o", path, "-x", "c", "-", "-ldl", "-lpthread")
	cc.Stdin = strings.NewReader(source)
	if output, err := cc.CombinedOutput(); err != nil {
		return fmt.Errorf("cc: %w\n%s", err, output)
	}
	return nil
}
