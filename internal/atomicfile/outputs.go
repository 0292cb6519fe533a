package atomicfile

import (
	"io"
	"os"
	"regexp"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Kind is a sort of file that the product writes. Only a file of the same kind may be replaced.
type Kind struct {
	// Name completes "it is not …".
	Name string
	// Pattern is a regular expression that the first 256 KiB of such a file match, whichever release wrote it.
	Pattern string
}

const patternBytes = 256 << 10

// An Output is a file that a command is going to write. An empty path and "-" are standard output.
type Output struct {
	Path string
	Kind Kind
}

// CheckOutputs finds out, before any work, that each output can be written without loss to the user:
// it is no input and no other output, and is new, empty, a device or an earlier file of its kind.
func CheckOutputs(outputs []Output, inputs []string) error {
	named := map[string]bool{}
	for _, o := range outputs {
		if o.Path == "" || o.Path == "-" || isStream(o.Path) {
			continue
		}
		if err := Check(o.Path); err != nil {
			return err
		}
		target := resolve(o.Path)
		if named[target] {
			return fault.Input("%s is named for two outputs", o.Path)
		}
		named[target] = true
		if err := o.checkExisting(inputs); err != nil {
			return err
		}
	}
	return nil
}

func (o Output) checkExisting(inputs []string) error {
	existing, err := os.Stat(o.Path)
	if os.IsNotExist(err) {
		return nil
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fault.Input("will not write over %s: this command reads it as %s; name another file", o.Path, input)
		}
	}
	file, err := os.Open(o.Path)
	if err != nil {
		return fault.Input("will not write over a file that cannot be read: %w", err)
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, patternBytes))
	if err != nil || len(start) > 0 && !regexp.MustCompile(o.Kind.Pattern).Match(start) {
		return fault.Input("will not write over %s: it is not %s; name another file, or remove it", o.Path, o.Kind.Name)
	}
	return nil
}
