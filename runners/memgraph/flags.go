package memgraph

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// reservedFlags are the flags by which the runner finds, isolates and restores a server.
var reservedFlags = []string{
	"data-directory", "log-file", "also-log-to-stderr", "bolt-address", "bolt-cert-file", "bolt-key-file",
	"data-recovery-on-startup", "storage-recover-on-startup", "flag-file",
}

// pinnedFlags are the flags that matter and whose defaults are wrong here or differ by release.
// The side ports cannot be closed, so the kernel chooses them.
var pinnedFlags = map[string]string{
	"monitoring-address": runners.Loopback, "monitoring-port": "0", "metrics-address": runners.Loopback, "metrics-port": "0",
	"telemetry-enabled":             "false",
	"log-level":                     "WARNING",
	"also-log-to-stderr":            "true",
	"storage-properties-on-edges":   "true",
	"data-recovery-on-startup":      "true",
	"storage-wal-enabled":           "false",
	"storage-snapshot-interval-sec": "0",
	"storage-snapshot-on-exit":      "false",
}

// importFlags apply while a snapshot is built, whatever the user has chosen for the measurements.
var importFlags = map[string]string{
	"storage-wal-enabled":           "false",
	"storage-snapshot-interval-sec": "0",
	"storage-snapshot-on-exit":      "false",
	"query-execution-timeout-sec":   "0",
}

// A flag is as the server lists it, after it has read its configuration files.
type flag struct {
	Name    string `xml:"name"`
	Default string `xml:"default"`
	Current string `xml:"current"`
}

func parseFlags(output string) (map[string]flag, error) {
	start := strings.Index(output, "<AllFlags>")
	if start < 0 {
		return nil, errors.New("does not list its flags as Memgraph does")
	}
	var list struct {
		Flags []flag `xml:"flag"`
	}
	if err := xml.Unmarshal([]byte(output[start:]), &list); err != nil {
		return nil, fmt.Errorf("lists its flags in another form than Memgraph: %w", err)
	}
	known := map[string]flag{}
	for _, flag := range list.Flags {
		known[runners.Dashed(flag.Name)] = flag
	}
	return known, nil
}

// flags are those of a measured server, without its address and paths.
func (m *installation) flags() map[string]string {
	flags := m.undoConfigFiles()
	maps.Copy(flags, pinnedFlags)
	if m.Durability == results.Durable {
		maps.Copy(flags, durableFlags)
	}
	flags["storage-mode"] = string(m.StorageMode)
	flags["bolt-num-workers"] = strconv.Itoa(cmp.Or(m.DatabaseWorkers, m.Processors))
	if m.MemoryLimit > 0 {
		// Left alone, the server would go by the machine's memory and be killed at the container's.
		flags["memory-limit"] = strconv.FormatInt(m.MemoryLimit*9/10>>20, 10)
	}
	// Some flags are not listed, so only the server can refuse one.
	for key, value := range m.ServerSettings() {
		if licenceVariables[runners.Dashed(key)] == "" {
			flags[runners.Dashed(key)] = value
		}
	}
	if wal, _ := strconv.ParseBool(flags["storage-wal-enabled"]); wal && flags["storage-snapshot-interval-sec"] == "0" {
		// The server refuses a log without periodic snapshots. A week is the longest period that it takes.
		flags["storage-snapshot-interval-sec"] = strconv.Itoa(7 * 24 * 60 * 60)
	}
	return flags
}

// undoConfigFiles sets back what /etc/memgraph/memgraph.conf changes, since no flag keeps the server from reading it.
func (m *installation) undoConfigFiles() map[string]string {
	flags := map[string]string{}
	for name, flag := range m.listed {
		switch {
		case flag.Current == flag.Default, name == "help-xml", name == "flag-file", licenceVariables[name] != "":
		case name == "data-directory", name == "log-file", name == "bolt-address", name == "bolt-port": // set at each start
		case m.Contained() && (name == modulesFlag || name == "query-callable-mappings-path"): // an image's modules and their aliases are what it was chosen for
		default:
			flags[name] = flag.Default
		}
	}
	return flags
}

var flagRefusal = regexp.MustCompile(`ERROR: (?:illegal value|failed validation|unknown command line flag '(.*)')`)

func (m *installation) Blame(failure error) error {
	switch match := flagRefusal.FindStringSubmatch(failure.Error()); {
	case match == nil:
		return failure
	case match[1] != "":
		return fault.Input("--vendor-specific: Memgraph %s has no flag %s; %s",
			m.identity.Version, match[1], suggest.Hint(runners.Dashed(match[1]), slices.Collect(maps.Keys(m.listed))))
	}
	return fault.Input("check --vendor-specific: %w", failure)
}
