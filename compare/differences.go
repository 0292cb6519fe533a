package compare

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

const notSet = "not set"

// A settingValues holds, under each name, the distinct values that a setting has in some runs.
type settingValues struct {
	settings results.SettingList
	values   map[string][]string
}

func (v *settingValues) add(prefix string, settings ...results.Setting) {
	for _, s := range settings {
		s.Name = prefix + s.Name
		if s.Value == "" || slices.Contains(v.values[s.Name], s.Value) {
			continue
		}
		if v.values[s.Name] == nil {
			v.settings = append(v.settings, s)
		}
		v.values[s.Name] = append(v.values[s.Name], s.Value)
	}
}

func settingsOf(runs []*results.Run, byTarget bool) *settingValues {
	v := &settingValues{values: map[string][]string{}}
	for _, run := range runs {
		v.add("", run.Host.List().Affecting(results.AffectsFigures)...)
		for _, target := range run.Targets {
			prefix := ""
			if byTarget {
				prefix = target.Name + ": "
			}
			v.add(prefix, target.List().Affecting(results.AffectsFigures)...)
		}
		v.add("", results.Setting{Name: "tool", Value: run.Tool})
		for _, d := range run.Datasets {
			if !run.FromMgbench() {
				v.add("", results.Setting{Name: "import route", Value: d.Route})
			}
		}
		for i, m := range run.Measurements {
			if i > 0 && sameSetUp(run.Measurements[i-1], m) {
				continue
			}
			v.add("", results.Setting{Name: "warm-up", Value: m.WarmUp}, results.Setting{Name: "storage mode", Value: string(m.StorageMode)})
			for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
				v.add("variable ", results.Setting{Name: name, Value: cmp.Or(m.Variables[name], `""`)})
			}
			v.add("", m.Settings.List().Affecting(results.AffectsFigures)...)
		}
	}
	return v
}

// sameSetUp spares formatting the same settings for each of a thousand measurements.
func sameSetUp(a, b *results.Measurement) bool {
	return a.WarmUp == b.WarmUp && a.StorageMode == b.StorageMode && maps.Equal(a.Variables, b.Variables) && reflect.DeepEqual(&a.Settings, &b.Settings)
}

// differences lists the settings that are not the same on all sides: hardware, then servers, then measurements.
func differences(sides ...[]*results.Run) (found []Difference) {
	byTarget := slices.ContainsFunc(sides, func(runs []*results.Run) bool { return len(targetNames(runs)) > 1 })
	all, union := make([]*settingValues, len(sides)), settingValues{values: map[string][]string{}}
	for i, runs := range sides {
		all[i] = settingsOf(runs, byTarget)
		union.add("", all[i].settings...)
	}
	for _, s := range union.settings {
		d := Difference{Name: s.Name}
		var known []string
		for i, side := range all {
			values := side.values[s.Name]
			value := cmp.Or(strings.Join(slices.Sorted(slices.Values(values)), ", "), notSet)
			sameVendorSetsIt := func(other *settingValues) bool {
				return other.values[s.Name] != nil && slices.Equal(other.values["vendor"], side.values["vendor"])
			}
			switch {
			case values == nil && (s.Reported || slices.ContainsFunc(sides[i], (*results.Run).FromMgbench)):
				value = "unknown"
			case s.OfVendor && !slices.ContainsFunc(all, sameVendorSetsIt): // this vendor may have no such option
			default:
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

// schemaDifferences lists, for each dataset, the indexes and constraints that only one side has.
func schemaDifferences(pairs []pair) (found []Difference) {
	only := func(own, other []string) string {
		own = slices.DeleteFunc(slices.Clone(own), func(item string) bool { return slices.Contains(other, item) })
		return cmp.Or(strings.Join(own, ", "), "nothing more")
	}
	for _, p := range pairs {
		if p.base == nil || p.head == nil || len(p.base.done) == 0 || len(p.head.done) == 0 {
			continue
		}
		before, after := p.base.done[0].dataset(), p.head.done[0].dataset()
		// One graph can still have other SQL of its own. Results without a Content do not list their schema.
		if p.base.done[0].Data == p.head.done[0].Data && (before.Content == "" || after.Content == "") {
			continue
		}
		base, head := before.Schema, after.Schema
		d := Difference{"schema of " + p.key().Dataset + "/" + p.key().Variant, []string{only(base, head), only(head, base)}}
		if d.Values[0] != d.Values[1] && !slices.ContainsFunc(found, func(known Difference) bool { return known.Name == d.Name }) {
			found = append(found, d)
		}
	}
	return found
}

// countDifference sums up the counts that differ.
func countDifference(pairs []pair) []Difference {
	var base, head float64
	var names []string
	for _, p := range pairs {
		if p.base == nil || p.head == nil || len(p.base.done) == 0 || len(p.head.done) == 0 || p.head.done[0].Settings.TimeLimit > 0 || p.head.isSearch() || p.key().IsPart() {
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
	v := settingValues{values: map[string][]string{}}
	for _, run := range runs {
		for _, t := range run.Targets {
			v.add("", results.Setting{Name: "server", Value: strings.TrimSpace(t.Name + " " + t.Version)})
		}
		v.add("", results.Setting{Name: "commit", Value: shortCommit(run)})
	}
	label := cmp.Or(strings.Join(v.values["server"], ", "), strings.Join(targetNames(runs), ", "), "unknown server")
	switch commits := v.values["commit"]; len(commits) {
	case 0:
	case 1:
		label += " at " + commits[0]
	default:
		label += " at " + phrase.Counted(len(commits), "commit")
	}
	return Side{Label: label, Runs: runs}
}

func shortCommit(run *results.Run) string {
	if run.Git.Dirty {
		return run.Git.Short() + "+dirty"
	}
	return run.Git.Short()
}

// ownDifference names the first thing that sets the side's own runs apart, or is empty.
func (s Side) ownDifference() string {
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
