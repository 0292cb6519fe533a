package profile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/grafana/jfr-parser/parser"

	"github.com/benchgraph/benchgraph/results"
)

// lambdaNumber matches the part of a lambda's class that differs in every start.
var lambdaNumber = regexp.MustCompile(`(\$\$Lambda|Form\$\w+)[$+./].*`)

// FromJFR reads the samples of Java code in a flight recording. The first parts of a package's name stand for its library.
func FromJFR(recording []byte) ([]results.Stack, error) {
	var stacks tally
	p := parser.NewParser(recording, parser.Options{})
	for {
		event, err := p.ParseEvent()
		if errors.Is(err, io.EOF) {
			return stacks.stacks, nil
		} else if err != nil {
			return nil, fmt.Errorf("read the flight recording: %w", err)
		}
		trace := p.GetStacktrace(p.ExecutionSample.StackTrace)
		if event != p.TypeMap.T_EXECUTION_SAMPLE || trace == nil {
			continue
		}
		var frames []results.Frame
		for _, frame := range trace.Frames {
			if method := p.GetMethod(frame.Method); method != nil && p.GetClass(method.Type) != nil {
				frames = append(frames, javaFrame(p.GetSymbolString(p.GetClass(method.Type).Name), p.GetSymbolString(method.Name)))
			}
		}
		stacks.addLeafFirst(frames)
	}
}

func javaFrame(class, method string) results.Frame {
	parts := strings.Split(lambdaNumber.ReplaceAllString(class, "$1"), "/")
	return results.Frame{Function: strings.Join(parts, ".") + "." + method, Library: strings.Join(parts[:min(3, max(1, len(parts)-1))], ".")}
}
