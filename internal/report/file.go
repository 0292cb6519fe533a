package report

import (
	"bytes"
	"fmt"
	"io"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
)

// WriteFile saves what render writes, creating the directory. A reader sees the old file or the whole new one.
func WriteFile(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	if err := atomicfile.Write(path, content.Bytes()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
