// Package profile reads the stacks that profilers record, and keeps them in pprof files beside a result.
package profile

import (
	"bufio"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/benchgraph/benchgraph/results"
)

// The libraries that are not named after a file. The server's own binary has one name in all builds.
const (
	Kernel = "kernel"
	Server = "server"
)

// PerfFields are the fields that FromPerf wants of perf script.
const PerfFields = "ip,sym,dso"

var perfFrame = regexp.MustCompile(`^\s*([0-9a-f]+) (.*?) \((.*)\)$`)

// FromPerf reads the output of perf script, with its names still mangled. Binary is the path of the server's program.
func FromPerf(script io.Reader, binary string) ([]results.Stack, error) {
	const longestLine = 1 << 20
	var stacks tally
	var frames []results.Frame
	names := map[string]string{}
	lines := bufio.NewScanner(io.MultiReader(script, strings.NewReader("\n\n")))
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		match := perfFrame.FindStringSubmatch(lines.Text())
		if match == nil {
			stacks.addLeafFirst(frames)
			frames = frames[:0]
			continue
		}
		address, symbol, file := match[1], match[2], match[3]
		if _, known := names[symbol]; !known {
			names[symbol] = functionOf(symbol)
		}
		frame := results.Frame{Function: names[symbol], Library: libraryOf(address, file, binary)}
		// The unwinder ends a stack that it cannot follow with a frame that is nowhere.
		nowhere := frame.Function == "" && file == "[unknown]" && (frame.Library != Kernel || strings.Trim(address, "f") == "")
		if len(frames) == 0 || !nowhere && frame != frames[len(frames)-1] {
			frames = append(frames, frame)
		}
	}
	return stacks.stacks, lines.Err()
}

// functionOf leaves out parameters, template arguments and constraints, which make a name unreadable and differ between builds.
func functionOf(symbol string) string {
	if symbol == "[unknown]" {
		return ""
	}
	symbol, _, _ = strings.Cut(symbol, "@@")
	name := demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.NoClones)
	name, _, _ = strings.Cut(name, " requires ")
	return name
}

func libraryOf(address, file, binary string) string {
	switch {
	case len(address) == 16 && strings.HasPrefix(address, "ffff"):
		return Kernel
	case file == binary:
		return Server
	}
	return strings.Trim(path.Base(file), "[]")
}

// A tally counts equal stacks.
type tally struct {
	stacks []results.Stack
	index  map[string]int
}

func (t *tally) addLeafFirst(frames []results.Frame) {
	if len(frames) == 0 {
		return
	}
	var key strings.Builder
	for _, f := range frames {
		key.WriteString(f.Function + "\x00" + f.Library + "\x00")
	}
	i, seen := t.index[key.String()]
	if !seen {
		if t.index == nil {
			t.index = map[string]int{}
		}
		i = len(t.stacks)
		t.index[key.String()] = i
		t.stacks = append(t.stacks, results.Stack{Frames: slices.Clone(frames)})
		slices.Reverse(t.stacks[i].Frames)
	}
	t.stacks[i].Samples++
}
