// Package results is the model of what a run measured, and its files.
//
// A Run has measurements; a Measurement has repetitions, each on a freshly
// started server, and Metrics, which hold one value per repetition. Times are
// seconds and sizes are bytes.
package results

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Run is everything that one invocation measured.
type Run struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	// Finished is zero while the run goes on, and after it was killed.
	Finished    time.Time `json:"finished,omitzero"`
	Interrupted bool      `json:"interrupted,omitempty"`
	// Tool is the program and version that measured.
	Tool string `json:"tool"`
	// Command reproduces the run. It holds no secret.
	Command      []string       `json:"command,omitempty"`
	Git          Git            `json:"git,omitzero"`
	Host         Host           `json:"host"`
	Targets      []Target       `json:"targets"`
	Datasets     []Dataset      `json:"datasets"`
	Measurements []*Measurement `json:"measurements"`
	Caveats      []Caveat       `json:"caveats,omitempty"`
	// ExportOf is the ID of the run that a file in mgbench's form was exported from, if benchgraph wrote it.
	ExportOf string `json:"-"`
	// Path is the file that the run was read from.
	Path string `json:"-"`
}

// FromMgbench says that the run was read from a file in mgbench's form.
func (r *Run) FromMgbench() bool { return r.Tool == mgbenchTool }

// Unfinished says that the run was interrupted or killed, or was saved while it went on.
func (r *Run) Unfinished() bool { return r.Interrupted || r.Finished.IsZero() && !r.Started.IsZero() }

// TargetOf returns the server that a key was measured on, or nil.
func (r *Run) TargetOf(k Key) *Target {
	var named *Target
	for i := range r.Targets {
		if t := &r.Targets[i]; t.Name == k.Target && (named == nil || t.StorageMode == k.StorageMode) {
			named = t
		}
	}
	return named
}

// DatasetOf returns the graph that a key was measured on, or nil.
func (r *Run) DatasetOf(k Key) *Dataset {
	var named *Dataset
	for i := range r.Datasets {
		d := &r.Datasets[i]
		if d.Target == k.Target && d.Name == k.Dataset && d.Variant == k.Variant && (named == nil || d.StorageMode == k.StorageMode) {
			named = d
		}
	}
	return named
}

// Git identifies the commit under test.
type Git struct {
	Commit string    `json:"commit"`
	Branch string    `json:"branch,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// Depth is the number of commits that lead to this one.
	Depth int  `json:"depth,omitempty"`
	Dirty bool `json:"dirty,omitempty"`
}

// Short is the commit as reports show it. A name that is no hash stays whole.
func (g Git) Short() string {
	if len(g.Commit) > 12 && strings.Trim(g.Commit, "0123456789abcdef") == "" {
		return g.Commit[:10]
	}
	return g.Commit
}

// Host is the machine that benchgraph ran on.
type Host struct {
	Name     string `json:"name,omitempty"`
	OS       string `json:"os"`
	Kernel   string `json:"kernel,omitempty"`
	Arch     string `json:"arch,omitempty"`
	CPU      string `json:"cpu,omitempty"`
	Cores    int    `json:"cores,omitempty"`
	RAM      int64  `json:"ram,omitempty"`
	Governor string `json:"governor,omitempty"`
}

// A Target is a server under test. A server that ran in several storage modes has an item for each.
type Target struct {
	Name string `json:"name"`
	// Title is the product as a sentence spells it.
	Title string `json:"title,omitempty"`
	Info
}

// A Dataset is a graph as one target held it.
type Dataset struct {
	Target      string      `json:"target"`
	StorageMode StorageMode `json:"storage_mode,omitempty"`
	Name        string      `json:"name"`
	Variant     string      `json:"variant"`
	// Fingerprint is the same for the same graph on every vendor.
	Fingerprint string `json:"fingerprint"`
	// Content is the same for the same data under any Schema, which lists the declared indexes and constraints.
	Content string   `json:"content,omitempty"`
	Schema  []string `json:"schema,omitempty"`
	Import
	// LoadedRAM is the resident memory after a restart on the graph. Zero means unknown.
	LoadedRAM int64 `json:"loaded_ram,omitempty"`
}

// CaveatsOf returns every caveat that bears on a measurement: the run's, its server's and its own.
func (r *Run) CaveatsOf(m *Measurement) []Caveat {
	return slices.Concat(r.Caveats, cmp.Or(r.TargetOf(m.Key), &Target{}).Caveats, m.Caveats)
}
