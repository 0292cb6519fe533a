package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// An Effect is a set of things that depend on a setting.
type Effect uint8

// The effects.
const (
	// AffectsFigures marks what reports list, and what a comparison shows when its sides differ in it.
	AffectsFigures Effect = 1 << iota
	// AffectsResume marks what must be unchanged for a run to go on. It is known before a server starts.
	AffectsResume
	// AffectsCount marks what a cached query count is kept under. Nothing that comes with
	// a build or its tuning has it, because writes can only be compared at one count.
	AffectsCount
)

// A Setting is one thing about a host, a server or a measurement that could change a figure.
type Setting struct {
	Name, Value string
	Affects     Effect
	// Private keeps a setting out of a report's environment, because reports get published.
	Private bool
	// OfVendor marks an option of the server itself, which another vendor may not have.
	OfVendor bool
	// Reported marks what only a running server tells, or older results lack. Without a value it is unknown, and so differs from nothing.
	Reported bool
}

// A SettingList holds the settings that have a value, in the order that reports show them.
type SettingList []Setting

// The three List methods are the only declaration of the settings. A test holds them to the structs' fields.
const (
	affectsRun = AffectsFigures | AffectsResume
	affectsAll = affectsRun | AffectsCount
)

// List returns the settings of the machine.
func (h Host) List() SettingList {
	// Machines of one type report slightly different totals.
	gibibytes := math.Ceil(float64(h.RAM) / (1 << 30))
	return SettingList{
		{Name: "CPU", Value: h.CPU, Affects: affectsAll},
		{Name: "cores", Value: textOf(h.Cores), Affects: affectsAll},
		{Name: "machine RAM", Value: withUnit(gibibytes, "GiB"), Affects: affectsRun},
		{Name: "architecture", Value: h.Arch, Affects: affectsAll},
		{Name: "OS", Value: h.OS, Affects: affectsAll},
		{Name: "kernel", Value: h.Kernel, Affects: affectsRun},
		{Name: "CPU governor", Value: h.Governor, Affects: affectsRun},
		{Name: "host", Value: h.Name, Affects: affectsRun, Private: true},
	}.withValues()
}

// List returns the settings of the server.
func (i Info) List() SettingList {
	// An external server has no build to know it by.
	var address string
	if i.Place == External {
		address = strings.TrimSpace(i.Source + " " + i.Version)
	}
	list := SettingList{
		{Name: "vendor", Value: i.Vendor, Affects: affectsAll},
		{Name: "version", Value: i.Version, Affects: AffectsFigures},
		{Name: "edition", Value: i.Edition, Affects: AffectsFigures},
		{Name: "build type", Value: i.BuildType, Affects: AffectsFigures},
		{Name: "build", Value: i.Build, Affects: affectsRun},
		{Name: "installation", Value: string(i.Place), Affects: affectsAll},
		{Name: "address", Value: address, Affects: AffectsResume, Private: true},
		{Name: "runtime", Value: i.Runtime, Affects: affectsRun},
		{Name: "server CPUs", Value: textOfList(i.CPUs), Affects: affectsRun},
		{Name: "CPU limit", Value: textOf(i.CPULimit), Affects: affectsRun},
		{Name: "memory limit", Value: withUnit(float64(i.MemoryLimit)/(1<<20), "MiB"), Affects: affectsRun},
		{Name: "durability", Value: string(i.Durability), Affects: AffectsFigures, Reported: true},
		{Name: "durability basis", Value: i.DurabilityBasis},
		// A measurement's key shows the storage mode, and the server's own options show the heap.
		{Name: "storage mode", Value: string(i.StorageMode), Affects: AffectsCount},
		{Name: "heap", Value: i.Heap},
	}
	for _, name := range slices.Sorted(maps.Keys(i.Settings)) {
		list = append(list, Setting{Name: "setting " + name, Value: cmp.Or(i.Settings[name], `""`), Affects: affectsRun, OfVendor: true})
	}
	return list.withValues()
}

// List returns the settings of the measurement.
func (s Settings) List() SettingList {
	return SettingList{
		{Name: "seed", Value: textOf(s.Seed), Affects: affectsRun},
		{Name: "restart", Value: s.Restart, Affects: affectsRun},
		{Name: "client", Value: s.Client, Affects: affectsAll},
		{Name: "busy polling", Value: textOf(s.BusyPoll), Affects: affectsAll},
		{Name: "load runs on", Value: s.LoadOn, Affects: affectsAll},
		{Name: "client replicas", Value: textOf(s.Replicas), Affects: affectsRun},
		{Name: "single-threaded runtime", Value: withUnit(s.SingleThreadedSeconds, "s"), Affects: affectsRun},
		{Name: "time limit", Value: withUnit(s.TimeLimit, "s"), Affects: affectsRun},
		{Name: "query time-out", Value: withUnit(s.QueryTimeout, "s"), Affects: affectsRun},
		{Name: "attempts", Value: textOf(s.MaxAttempts), Affects: affectsRun},
		{Name: "parallel execution", Value: textOf(s.ParallelExecution), Affects: affectsAll},
		{Name: "databases", Value: textOfList(s.Databases), Affects: affectsRun},
		{Name: "client CPUs", Value: textOfList(s.ClientCPUs), Affects: affectsRun},
		{Name: "warm-up limit", Value: withUnit(s.WarmUpLimit, "s"), Affects: affectsRun, Reported: true},
		{Name: "step duration", Value: withUnit(s.StepSeconds, "s"), Affects: affectsRun, Reported: true},
		{Name: "errors that a step may have", Value: textOf(s.StepErrorRate), Affects: affectsRun},
	}.withValues()
}

// Affecting returns the settings that have an effect.
func (l SettingList) Affecting(effect Effect) SettingList {
	return slices.DeleteFunc(slices.Clone(l), func(s Setting) bool { return s.Affects&effect == 0 })
}

// Changed returns the name of a setting in which two lists differ, or nothing.
func (l SettingList) Changed(other SettingList) string {
	for _, s := range slices.Concat(l, other) {
		named := func(known Setting) bool { return known.Name == s.Name }
		unknown := s.Reported && (!slices.ContainsFunc(l, named) || !slices.ContainsFunc(other, named))
		if !unknown && (!slices.Contains(l, s) || !slices.Contains(other, s)) {
			return s.Name
		}
	}
	return ""
}

func (l SettingList) withValues() SettingList {
	return slices.DeleteFunc(l, func(s Setting) bool { return s.Value == "" })
}

// textOf leaves a zero value empty, which stands for unknown or not set.
func textOf[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

func textOfList[T any](values []T) string { return strings.Trim(fmt.Sprint(values), "[]") }

func withUnit(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf("%.12g %s", value, unit)
}
