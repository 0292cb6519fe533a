package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

const settingPrefix, notSet = "setting ", "not set"

// facts holds, under each name, the distinct values that it has in some runs.
type facts struct {
	names  []string
	values map[string][]string
}

func (f *facts) add(name, value string) {
	if value == "" || slices.Contains(f.values[name], value) {
		return
	}
	if f.values[name] == nil {
		f.names = append(f.names, name)
	}
	f.values[name] = append(f.values[name], value)
}

func (f *facts) addMap(prefix string, values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f.add(prefix+name, cmp.Or(values[name], `""`))
	}
}

// text leaves a zero value empty, which stands for unknown or not set.
func text[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

func list[T any](values []T) string { return strings.Trim(fmt.Sprint(values), "[]") }

func factsOf(runs []*results.Run, byTarget bool) *facts {
	f := &facts{values: map[string][]string{}}
	for _, run := range runs {
		f.addHost(run.Host)
		for _, target := range run.Targets {
			prefix := ""
			if byTarget {
				prefix = target.Name + ": "
			}
			f.addTarget(prefix, target)
		}
		f.add("tool", run.Tool)
		for _, d := range run.Datasets {
			if !run.FromMgbench() {
				f.add("import route", d.Route)
			}
		}
		var last *results.Measurement
		for _, m := range run.Measurements {
			if last == nil || !sameSetUp(last, m) {
				f.addMeasurement(m)
			}
			last = m
		}
	}
	return f
}

// sameSetUp spares formatting the same settings for each of a thousand measurements.
func sameSetUp(a, b *results.Measurement) bool {
	return a.WarmUp == b.WarmUp && a.StorageMode == b.StorageMode && maps.Equal(a.Variables, b.Variables) && reflect.DeepEqual(&a.Settings, &b.Settings)
}

func (f *facts) addHost(h results.Host) {
	f.add("CPU", h.CPU)
	f.add("cores", text(h.Cores))
	f.add("machine RAM", machineRAM(h))
	f.add("architecture", h.Arch)
	f.add("OS", h.OS)
	f.add("kernel", h.Kernel)
	f.add("CPU governor", h.Governor)
	f.add("host", h.Name)
}

// machineRAM is rounded because machines of one type report slightly different totals.
func machineRAM(h results.Host) string {
	if h.RAM == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f GiB", math.Ceil(float64(h.RAM)/(1<<30)))
}

func (f *facts) addTarget(prefix string, t results.Target) {
	f.add(prefix+"vendor", string(t.Vendor))
	f.add(prefix+"version", t.Version)
	f.add(prefix+"edition", t.Edition)
	f.add(prefix+"build type", t.BuildType)
	f.add(prefix+"build", t.Build)
	f.add(prefix+"installation", string(t.Place))
	f.add(prefix+"runtime", t.Runtime)
	f.add(prefix+"server CPUs", list(t.CPUs))
	f.addMap(prefix+settingPrefix, t.Settings)
}

func (f *facts) addMeasurement(m *results.Measurement) {
	s := m.Settings
	f.add("warm-up", m.WarmUp)
	f.add("storage mode", string(m.StorageMode))
	f.addMap("variable ", m.Variables)
	f.add("seed", text(s.Seed))
	f.add("restart", s.Restart)
	f.add("client", s.Client)
	f.add("load runs on", s.LoadOn)
	f.add("client replicas", text(s.Replicas))
	f.add("single-threaded runtime (s)", text(s.SingleThreadedSeconds))
	f.add("time limit (s)", text(s.TimeLimit))
	f.add("query time-out (s)", text(s.QueryTimeout))
	f.add("attempts", text(s.MaxAttempts))
	f.add("parallel execution", text(s.ParallelExecution))
	f.add("databases", list(s.Databases))
	f.add("client CPUs", list(s.ClientCPUs))
}

// differences lists the facts that are not the same on all sides: hardware, then servers, then settings.
func differences(sides ...[]*results.Run) (found []Difference) {
	byTarget := slices.ContainsFunc(sides, func(runs []*results.Run) bool { return len(targetNames(runs)) > 1 })
	all, union := make([]*facts, len(sides)), facts{values: map[string][]string{}}
	for i, runs := range sides {
		all[i] = factsOf(runs, byTarget)
		for _, name := range all[i].names {
			union.add(name, name)
		}
	}
	for _, name := range union.names {
		d := Difference{Name: name}
		var known []string
		for i, f := range all {
			value := cmp.Or(strings.Join(slices.Sorted(slices.Values(f.values[name])), ", "), notSet)
			if f.values[name] == nil && slices.ContainsFunc(sides[i], (*results.Run).FromMgbench) {
				value = "unknown"
			} else {
				known = append(known, value)
			}
			d.Values = append(d.Values, value)
		}
		if len(slices.Compact(known)) > 1 {
			found = append(found, d)
		}
	}
	return found
}

// countDifference sums up the counts that differ. They are calibrated for each build, so they often do.
func countDifference(pairs []pair) []Difference {
	var base, head float64
	var names []string
	for _, p := range pairs {
		if p.base == nil || p.head == nil || len(p.base.done) == 0 || len(p.head.done) == 0 || p.head.done[0].Settings.TimeLimit > 0 || p.head.isSearch() {
			continue
		}
		if b, h := p.base.work(), p.head.work(); b != h {
			base, head, names = base+b, head+h, append(names, p.key().Name())
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return []Difference{{"query count of " + names[0], []string{count(base), count(head)}}}
	}
	return []Difference{{fmt.Sprintf("query count, summed over %d measurements", len(names)), []string{count(base), count(head)}}}
}

func newSide(runs []*results.Run) Side {
	f := facts{values: map[string][]string{}}
	for _, run := range runs {
		for _, t := range run.Targets {
			f.add("server", strings.TrimSpace(t.Name+" "+t.Version))
		}
		f.add("commit", shortCommit(run))
	}
	label := cmp.Or(strings.Join(f.values["server"], ", "), "unknown server")
	switch commits := f.values["commit"]; len(commits) {
	case 0:
	case 1:
		label += " at " + commits[0]
	default:
		label += " at " + phrase.Counted(len(commits), "commit")
	}
	return Side{Label: label, Runs: runs}
}

func shortCommit(run *results.Run) string {
	commit := run.Git.Commit[:min(len(run.Git.Commit), 10)]
	if run.Git.Dirty {
		commit += "+dirty"
	}
	return commit
}

// mixture names the first thing that sets the side's own runs apart, or is empty.
func (s Side) mixture() string {
	first := map[string]results.Target{}
	for _, run := range s.Runs {
		if !sameHardware(run.Host, s.Runs[0].Host) {
			return "hardware"
		}
		for _, t := range run.Targets {
			id := t.Name + " " + string(t.StorageMode)
			known, ok := first[id]
			switch {
			case !ok:
				first[id] = t
			case known.Version != t.Version || known.Build != t.Build:
				return "the server's build"
			case !maps.Equal(known.Settings, t.Settings):
				return "the server's settings"
			}
		}
	}
	return ""
}

// sameHardware leaves out the host's name, which CI runners change with every job, and the versions of its software.
func sameHardware(a, b results.Host) bool {
	const tolerance = 1.05
	return a.CPU == b.CPU && a.Cores == b.Cores && a.Arch == b.Arch && (a.CPU != "" || a.OS == b.OS) &&
		float64(max(a.RAM, b.RAM)) <= tolerance*float64(min(a.RAM, b.RAM))
}
