package runners

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// memgraphReserved are the flags by which the runner finds, isolates and restores a server.
var memgraphReserved = []string{
	"data-directory", "log-file", "also-log-to-stderr", "bolt-address", "bolt-cert-file", "bolt-key-file",
	"data-recovery-on-startup", "storage-recover-on-startup", "flag-file",
}

// memgraphPinned are the flags that matter and whose defaults are wrong here or differ by release.
// The side ports cannot be closed, so the kernel chooses them.
var memgraphPinned = map[string]string{
	"monitoring-address": loopback, "monitoring-port": "0", "metrics-address": loopback, "metrics-port": "0",
	"telemetry-enabled":             "false",
	"log-level":                     "WARNING",
	"also-log-to-stderr":            "true",
	"storage-properties-on-edges":   "true",
	"data-recovery-on-startup":      "true",
	"storage-wal-enabled":           "false",
	"storage-snapshot-interval-sec": "0",
	"storage-snapshot-on-exit":      "false",
}

// memgraphImportFlags apply while a snapshot is built, whatever the user has chosen for the measurements.
var memgraphImportFlags = map[string]string{
	"storage-wal-enabled":           "false",
	"storage-snapshot-interval-sec": "0",
	"storage-snapshot-on-exit":      "false",
	"query-execution-timeout-sec":   "0",
}

// A memgraphFlag is as the server lists it, after it has read its configuration files.
type memgraphFlag struct {
	Name    string `xml:"name"`
	Default string `xml:"default"`
	Current string `xml:"current"`
}

func (m *memgraphVendor) listFlags(ctx context.Context) (map[string]memgraphFlag, error) {
	// Asking for help ends with status 1.
	output, runErr := m.ask(ctx, m.invocation(m.workspace.dir, "--help-xml"))
	known, err := parseMemgraphFlags(output)
	if cutShort(ctx, runErr) {
		return nil, runErr
	} else if err != nil {
		return nil, withLog(fault.Input("%s does not list its flags as Memgraph does: %w", cmp.Or(m.Binary, m.Image), err), output)
	}
	return known, nil
}

func parseMemgraphFlags(output string) (map[string]memgraphFlag, error) {
	start := strings.Index(output, "<AllFlags>")
	if start < 0 {
		return nil, errors.New("--help-xml gave no list")
	}
	var list struct {
		Flags []memgraphFlag `xml:"flag"`
	}
	if err := xml.Unmarshal([]byte(output[start:]), &list); err != nil {
		return nil, err
	}
	known := map[string]memgraphFlag{}
	for _, flag := range list.Flags {
		known[dashed(flag.Name)] = flag
	}
	return known, nil
}

// flags are those of a measured server, without its address and paths.
func (m *memgraphVendor) flags() map[string]string {
	flags := m.undoConfigFiles()
	maps.Copy(flags, memgraphPinned)
	flags["storage-mode"] = string(m.StorageMode)
	flags["bolt-num-workers"] = strconv.Itoa(cmp.Or(m.DatabaseWorkers, m.processors))
	if m.MemoryLimit > 0 {
		// Left alone, the server would go by the machine's memory and be killed at the container's.
		flags["memory-limit"] = strconv.FormatInt(m.MemoryLimit*9/10>>20, 10)
	}
	// Some flags are not listed, so only the server can refuse one.
	for key, value := range m.serverSettings() {
		if licenceVariables[dashed(key)] == "" {
			flags[dashed(key)] = value
		}
	}
	if wal, _ := strconv.ParseBool(flags["storage-wal-enabled"]); wal && flags["storage-snapshot-interval-sec"] == "0" {
		// The server refuses a log without periodic snapshots. A week is the longest period that it takes.
		flags["storage-snapshot-interval-sec"] = strconv.Itoa(7 * 24 * 60 * 60)
	}
	return flags
}

// undoConfigFiles sets back what /etc/memgraph/memgraph.conf changes, since no flag keeps the server from reading it.
func (m *memgraphVendor) undoConfigFiles() map[string]string {
	flags := map[string]string{}
	for name, flag := range m.listed {
		switch {
		case flag.Current == flag.Default, name == "help-xml", name == "flag-file", licenceVariables[name] != "":
		case name == "data-directory", name == "log-file", name == "bolt-address", name == portSetting: // set at each start
		case name == modulesFlag && m.contained(): // an image's modules are what it was chosen for
		default:
			flags[name] = flag.Default
		}
	}
	return flags
}

var memgraphRefusal = regexp.MustCompile(`ERROR: (?:illegal value|failed validation|unknown command line flag '(.*)')`)

func (m *memgraphVendor) blame(failure error) error {
	switch match := memgraphRefusal.FindStringSubmatch(failure.Error()); {
	case match == nil:
		return failure
	case match[1] != "":
		return fault.Input("--vendor-specific: Memgraph %s has no flag %s; %s",
			m.identity.Version, match[1], suggest.Hint(dashed(match[1]), slices.Collect(maps.Keys(m.listed))))
	}
	return fault.Input("check --vendor-specific: %w", failure)
}
