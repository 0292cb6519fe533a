// Summarize turns the output of go test -json back into that of go test, and ends it with what was skipped and why:
//
//	go test -json ARGUMENT... | summarize ARGUMENT...
//
// Of the arguments it heeds only -v. The exit code that counts is that of go test.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// namedSkips is how many tests are named for one reason.
const namedSkips = 3

type event struct{ Action, Package, Test, Output string }

type summary struct {
	w       io.Writer
	verbose bool
	// held has each package's output that is not yet known to be of a test that passed or was skipped.
	held map[string][]event
	// skipped has the tests by their reason.
	skipped map[string][]string
}

func main() { summarize(os.Stdout, os.Stdin, slices.Contains(os.Args[1:], "-v")) }

func summarize(w io.Writer, r io.Reader, verbose bool) {
	s := summary{w: w, verbose: verbose, held: map[string][]event{}, skipped: map[string][]string{}}
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Output: string(line)}
		}
		s.take(e)
		if err != nil {
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.held)) {
		s.release(name)
	}
	s.listSkipped()
}

func (s *summary) take(e event) {
	if s.verbose || e.Package == "" {
		fmt.Fprint(s.w, e.Output)
	}
	switch ended := slices.Contains([]string{"pass", "skip", "fail"}, e.Action); {
	case !ended:
		s.held[e.Package] = append(s.held[e.Package], e)
	case e.Test == "":
		s.release(e.Package)
	case e.Action != "fail":
		if e.Action == "skip" {
			reason := s.reason(e)
			s.skipped[reason] = append(s.skipped[reason], path.Base(e.Package)+"."+e.Test)
		}
		s.held[e.Package] = slices.DeleteFunc(s.held[e.Package], func(held event) bool { return held.Test == e.Test })
	}
}

var (
	onlyVerbose = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |PASS\n)`)
	logLine     = regexp.MustCompile(`^\s+(\S+\.go):\d+: (.*)`)
)

// release prints a package's own lines and those of its tests that failed or never ended.
func (s *summary) release(name string) {
	for _, e := range s.held[name] {
		if !s.verbose && name != "" && !onlyVerbose.MatchString(e.Output) {
			fmt.Fprint(s.w, e.Output)
		}
	}
	delete(s.held, name)
}

// reason is the last that a test logged. A script's own log comes after that.
func (s *summary) reason(skip event) (reason string) {
	for _, e := range s.held[skip.Package] {
		if match := logLine.FindStringSubmatch(e.Output); e.Test == skip.Test && match != nil && (reason == "" || match[1] != "testscript.go") {
			reason = match[2]
		}
	}
	return cmp.Or(reason, "no reason given")
}

func (s *summary) listSkipped() {
	if len(s.skipped) == 0 {
		fmt.Fprintln(s.w, "\nNo test was skipped.")
		return
	}
	fmt.Fprintln(s.w, "\nSkipped:")
	for _, reason := range slices.Sorted(maps.Keys(s.skipped)) {
		tests := slices.Sorted(slices.Values(s.skipped[reason]))
		names := strings.Join(tests[:min(len(tests), namedSkips)], ", ")
		if len(tests) > namedSkips {
			names += ", ..."
		}
		fmt.Fprintf(s.w, "%4d  %s\n        %s\n", len(tests), reason, names)
	}
}
