package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

func (r runLayout) dataTable() table {
	t := table{columns: []column{
		{title: "dataset", words: true},
		{title: "nodes"},
		{title: "edges"},
		{title: "import"},
		{title: "route", words: true, spare: 2},
		{title: "on disk", spare: 3},
		{title: "RAM empty", spare: 1},
		{title: "RAM loaded"},
	}}
	for _, d := range r.Datasets {
		name := joinKnown("/", d.Name, d.Variant)
		if len(r.Targets) > 1 {
			name = joinKnown(separator, name, d.Target, storageFacet(results.Key{StorageMode: d.StorageMode}))
		}
		took := absent
		if d.Seconds > 0 {
			took = metricCell(results.ImportTime, d.Seconds)
		}
		route := d.Route + when(d.Cached, ", cached")
		if d.Route == "none" {
			route = "already there"
		}
		t.rows = append(t.rows, row{cells: []cell{
			words(name), figure(phrase.Grouped(d.Nodes), float64(d.Nodes)), figure(phrase.Grouped(d.Edges), float64(d.Edges)),
			took, words(route), sizeCell(d.DiskBytes), sizeCell(d.EmptyRAM), sizeCell(d.LoadedRAM),
		}})
	}
	return t
}

func sizeCell(bytes int64) cell {
	if bytes == 0 {
		return unknown
	}
	return metricCell(results.PeakRAM, float64(bytes))
}

// serverName is a target's product and version, after its own name if that says more.
func serverName(t results.Target) string {
	product := joinKnown(" ", string(t.Vendor), t.Version)
	if product == "" || strings.HasPrefix(product, t.Name) {
		return cmp.Or(product, t.Name)
	}
	return t.Name + " (" + product + ")"
}

// environment says where and how a run was made, and how to make it again.
func environment(run *results.Run) []section {
	return []section{
		{title: "Environment", depth: inDocuments, folded: true, facts: runFacts(run)},
		{title: "Reproduce", depth: inDocuments, folded: true, command: shellCommand(run.Command)},
	}
}

// runFacts leaves out the host's name, because reports get published.
func runFacts(run *results.Run) []fact {
	facts := knownFacts(
		fact{"Run", joinKnown(separator, run.ID, moment(run.Started))},
		fact{"Commit", gitWords(run.Git)},
		fact{"Machine", hostWords(run.Host)},
		fact{"Measured by", run.Tool},
	)
	for _, t := range run.Targets {
		of := when(len(run.Targets) > 1, " of "+joinKnown(", ", t.Name, storageFacet(results.Key{StorageMode: t.StorageMode})))
		facts = append(facts, knownFacts(fact{"Server" + of, serverWords(t)}, fact{"Settings" + of, settingWords(t.Settings)})...)
	}
	data := distinct(mapped(run.Datasets, func(d results.Dataset) string {
		return when(d.Fingerprint != "", joinKnown("/", d.Name, d.Variant)+" "+d.Fingerprint)
	}))
	loads := distinct(mapped(run.Measurements, func(m *results.Measurement) string { return loadWords(m.Settings) }))
	return append(facts, knownFacts(fact{"Data", joinKnown("; ", data...)}, fact{"Load", joinKnown("; ", loads...)})...)
}

func gitWords(g results.Git) string {
	return joinKnown(separator, shortCommit(g.Commit), g.Branch, when(g.Dirty, "with uncommitted changes"))
}

func hostWords(h results.Host) string {
	return joinKnown(separator, h.CPU, ifAny(h.Cores, phrase.Counted(h.Cores, "core")), ifAny(h.RAM, results.PeakRAM.Format(float64(h.RAM))),
		joinKnown(" ", h.OS, h.Kernel, h.Arch), when(h.Governor != "", h.Governor+" governor"))
}

func serverWords(t results.Target) string {
	return joinKnown(separator, joinKnown(" ", string(t.Vendor), t.Version, t.Edition), string(t.Place), t.BuildType,
		when(t.Build != "", "build "+t.Build), t.Runtime, ifAny(len(t.CPUs), "on CPUs "+mixWords(t.CPUs)))
}

func settingWords(settings map[string]string) string {
	return strings.Join(mapped(slices.Sorted(maps.Keys(settings)), func(name string) string { return name + "=" + settings[name] }), ", ")
}

func loadWords(s results.Settings) string {
	if s.Client == "" {
		return ""
	}
	return joinKnown(separator, "seed "+strconv.FormatUint(s.Seed, 10), s.Client+" client", when(s.Restart != "", "restart "+s.Restart),
		when(s.LoadOn != "" && s.LoadOn != "local", "load on "+s.LoadOn), when(s.Replicas > 1, phrase.Counted(s.Replicas, "client")),
		ifAny(s.TimeLimit, fmt.Sprintf("%g s each", s.TimeLimit)), ifAny(s.QueryTimeout, fmt.Sprintf("time-out %g s", s.QueryTimeout)),
		ifAny(s.MaxAttempts, "at most "+phrase.Counted(s.MaxAttempts, "attempt")), when(s.ParallelExecution, "parallel execution"),
		ifAny(len(s.Databases), phrase.Counted(len(s.Databases), "database")), ifAny(len(s.ClientCPUs), "client on CPUs "+mixWords(s.ClientCPUs)))
}
