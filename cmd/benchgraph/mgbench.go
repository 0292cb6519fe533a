package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// mgbenchForms maps the sub-commands of older mgbench releases to installation types.
var mgbenchForms = map[string]string{"vendor-native": "native", "vendor-docker": "docker", "external-vendor": "external"}

// unsupportedFlags says what to do about the flags of mgbench, past or present, that benchgraph lacks.
var unsupportedFlags = map[string]string{
	"--memgraph-binary":        "use --vendor-binary",
	"--bolt-port":              "use --vendor-specific bolt-port=PORT, or --uri for a running server",
	"--no-properties-on-edges": "use --vendor-specific storage-properties-on-edges=false",
	"--warmup-run":             "use --warm-up",
	"--mixed-workload":         "use --workload-realistic or --workload-mixed",
	"--tail-latency":           "leave it out: every measurement has its percentiles",
	"--temporary-directory":    "use --cache-dir",
	"--ha-only":                "benchgraph starts no cluster; start one and give its --uri neo4j://HOST:PORT",
	"--run-ha":                 "benchgraph starts no cluster; start one and give its --uri neo4j://HOST:PORT",
}

// impliesRun says that a first argument is one of mgbench's benchmark.py, which has no `run`.
func impliesRun(word string) bool {
	isFlag := strings.HasPrefix(word, "-") && !slices.Contains([]string{"h", "help", "v", "version"}, strings.TrimLeft(word, "-"))
	return mgbenchForms[word] != "" || isFlag || strings.Contains(word, "/")
}

func fromMgbench(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, word := range args {
		flag, _, _ := strings.Cut(word, "=")
		if advice := unsupportedFlags[flag]; advice != "" {
			return nil, fault.Input("%s is not supported: %s", flag, advice)
		}
		if place := mgbenchForms[word]; place != "" && i == 0 {
			args[i] = "--installation-type=" + place
		}
	}
	return args, nil
}

// mgbenchServer returns the flags that give a normalised command line in mgbench's form the server that mgbench would
// measure. Our own default may be another vendor's, whose figures must not end up in Memgraph's history.
func mgbenchServer(args []string, withoutRun bool) (flags []string) {
	given := map[string]string{}
	for _, word := range args {
		name, value, _ := strings.Cut(word, "=")
		given[name] = strings.ToLower(value)
		withoutRun = withoutRun || strings.HasPrefix(name, "--export-results")
	}
	if !withoutRun || given["--plan"]+given["--uri"]+given["--vendor-binary"]+given["--vendor-image"]+given["--vendor-version"] != "" {
		return nil
	}
	if given["--vendor-name"] == "" {
		flags = []string{"--vendor-name=memgraph"}
	}
	native := slices.Contains([]string{"", "native"}, given["--installation-type"])
	if binary := memgraphBuild(); binary != "" && native && slices.Contains([]string{"", "memgraph"}, given["--vendor-name"]) {
		flags = append(flags, "--vendor-binary="+binary)
	}
	return flags
}

// memgraphBuild returns the binary in the Memgraph checkout that holds the working directory, or nothing.
func memgraphBuild() string {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "tests", "mgbench")); err != nil {
			continue
		}
		for _, folder := range []string{"build_release", "build"} {
			if info, err := os.Stat(filepath.Join(dir, folder, "memgraph")); err == nil && !info.IsDir() {
				return filepath.Join(dir, folder, "memgraph")
			}
		}
		break
	}
	return ""
}
