package report

import (
	"cmp"
	"maps"
	"slices"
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
			name = joinKnown(separator, name, d.Target, when(d.StorageMode != results.Transactional, storageFacet(d.Key())))
		}
		took := absent
		if d.Seconds > 0 {
			took = metricCell(results.ImportTime, d.Seconds)
		}
		t.rows = append(t.rows, row{cells: []cell{
			words(name), figure(phrase.Grouped(d.Nodes), float64(d.Nodes)), figure(phrase.Grouped(d.Edges), float64(d.Edges)),
			took, words(routeWords(d)), sizeCell(d.DiskBytes), sizeCell(d.EmptyRAM), sizeCell(d.LoadedRAM),
		}})
	}
	return t
}

func routeWords(d results.Dataset) string {
	if d.Route == "none" {
		return "already there"
	}
	return d.Route + when(d.Cached, ", cached")
}

func sizeCell(bytes int64) cell {
	if bytes == 0 {
		return unknown
	}
	return metricCell(results.PeakRAM, float64(bytes))
}

// serverName is a target's product and version, after its own name if that says more.
func serverName(t results.Target) string {
	product := joinKnown(" ", t.Vendor, t.Version)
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

func runFacts(run *results.Run) []fact {
	facts := knownFacts(
		fact{"Run", joinKnown(separator, run.ID, moment(run.Started))},
		fact{"Commit", gitWords(run.Git)},
		fact{"Machine", listWords(run.Host.List())},
		fact{"Measured by", run.Tool},
	)
	for _, t := range run.Targets {
		of := when(len(run.Targets) > 1, " of "+joinKnown(", ", t.Name, storageFacet(results.Key{StorageMode: t.StorageMode})))
		facts = append(facts, knownFacts(fact{"Server" + of, listWords(t.List())}, fact{"Settings" + of, settingWords(t.Settings)})...)
	}
	data := distinct(mapped(run.Datasets, func(d results.Dataset) string {
		return when(d.Fingerprint != "", joinKnown("/", d.Name, d.Variant)+" "+d.Fingerprint)
	}))
	loads := distinct(mapped(run.Measurements, func(m *results.Measurement) string { return listWords(m.Settings.List()) }))
	return append(facts, knownFacts(fact{"Data", joinKnown("; ", data...)}, fact{"Load", joinKnown("; ", loads...)})...)
}

func gitWords(g results.Git) string {
	return joinKnown(separator, g.Short(), g.Branch, when(g.Dirty, "with uncommitted changes"))
}

func settingWords(settings map[string]string) string {
	return strings.Join(mapped(slices.Sorted(maps.Keys(settings)), func(name string) string { return name + "=" + settings[name] }), ", ")
}

// listWords leaves the server's own options to settingWords.
func listWords(list results.SettingList) string {
	return joinKnown(separator, mapped(list.Affecting(results.AffectsFigures), func(s results.Setting) string {
		return when(!s.Private && !s.OfVendor, s.Name+" "+s.Value)
	})...)
}
