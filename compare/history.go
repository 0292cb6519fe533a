package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A History is the course of every figure over many runs.
type History struct {
	// Machines keeps unlike hardware apart, the one with the most runs first.
	Machines []Machine
	Options  HistoryOptions
	Caveats  []results.Caveat
}

// A Machine is the history of the runs on one kind of hardware.
type Machine struct {
	Label string
	Host  results.Host
	// Runs are in the order of their commits, then of their start. They have no figures,
	// and only as many measurements as show their settings.
	Runs   []*results.Run
	Series []Series

	// failures counts the failed measurements, and lastFailure describes one of the last run.
	failures    int
	lastFailure string
	// lastRecount is where a write last ran for another count or time than before.
	lastRecount event
	// lastDrift is the latest step for the worse that the machine's own speed may explain.
	lastDrift event
}

// An event is a run in which something changed for a measurement.
type event struct {
	run  int
	name string
}

// A Series is one metric of one measurement. A new pool, new data or a new objective starts another series.
type Series struct {
	Key results.Key
	// Name is the same for the series of one measurement, and otherwise unique within the machine.
	Name    string
	Metric  results.Metric
	Points  []Point
	Changes []ChangePoint
}

// A Point is one run's mean and sample deviation.
type Point struct {
	// Run indexes Machine.Runs.
	Run              int
	Value, Deviation float64
}

// A ChangePoint is a lasting step in a series.
type ChangePoint struct {
	// Index is the first of Series.Points at the new level.
	Index int
	// From is the last run at the old level and To the first at the new. The cause lies between them.
	From, To *results.Run
	// Before and After are the levels, and Change is After/Before - 1, or zero if Before is.
	Before, After, Change float64
	// Low and High bound Change with 95% confidence.
	Low, High float64
	// Verdict is Slower or Faster.
	Verdict Verdict
	// Differences are of version and settings between From and To.
	Differences []Difference
}

// HistoryOptions tune the search for change points. Start from DefaultHistoryOptions.
type HistoryOptions struct {
	// Threshold is the least step that counts, as a fraction.
	Threshold float64
	// Metrics are those to follow. Empty means throughput, highest rate, p50, p99, peak RAM, CPU, start-up and import time.
	Metrics []results.Metric
}

// DefaultHistoryOptions returns the options of the command line.
func DefaultHistoryOptions() HistoryOptions {
	return HistoryOptions{Threshold: DefaultOptions().Threshold}
}

// ReadHistory orders the runs in result files and directories, keeps unlike machines
// apart and finds the change points of every series.
func ReadHistory(paths []string, options HistoryOptions) (*History, error) {
	reducer, err := newReducer(options)
	if err != nil {
		return nil, err
	}
	reduced, err := results.ReadAllMeans(paths, reducer.reduce)
	if err != nil {
		return nil, err
	}
	return historyOf(reduced, reducer.options)
}

// NewHistory is ReadHistory for runs that are in memory.
func NewHistory(runs []*results.Run, options HistoryOptions) (*History, error) {
	reducer, err := newReducer(options)
	if err != nil {
		return nil, err
	}
	reduced := make([]*reducedRun, len(runs))
	for i, run := range runs {
		reduced[i] = reducer.reduce(run)
	}
	return historyOf(reduced, reducer.options)
}

func historyOf(reduced []*reducedRun, options HistoryOptions) (*History, error) {
	groups := byMachine(inOrder(reduced))
	h := &History{Options: options, Machines: make([]Machine, len(groups))}
	var tracks []*track
	for i, group := range groups {
		tracks = append(tracks, h.Machines[i].collect(group, options.Metrics)...)
	}
	if len(tracks) == 0 {
		return nil, fault.Input("no successful measurement in these results has %s", labels(options.Metrics, " or "))
	}
	shortest := findChanges(tracks, options.Threshold)
	h.Caveats = append(historyCaveats(h), spikeCaveats(shortest)...)
	for _, d := range slices.Backward(reduced) {
		results.AddCaveats(&h.Caveats, d.caveats...)
	}
	return h, nil
}

// inOrder sorts by commit and then by start. Commit times order commits even in a shallow clone, where
// every depth is 1; depth parts those of one second. Runs without either keep the order of their files.
func inOrder(reduced []*reducedRun) []*reducedRun {
	slices.SortStableFunc(reduced, func(x, y *reducedRun) int {
		a, b := x.run, y.run
		return cmp.Or(commitTime(a).Compare(commitTime(b)), cmp.Compare(a.Git.Depth, b.Git.Depth), a.Started.Compare(b.Started))
	})
	return reduced
}

func commitTime(r *results.Run) time.Time {
	if r.Git.Time.IsZero() {
		return r.Started
	}
	return r.Git.Time
}

func byMachine(reduced []*reducedRun) (groups [][]*reducedRun) {
	for _, d := range reduced {
		i := slices.IndexFunc(groups, func(group []*reducedRun) bool { return sameHardware(group[0].run.Host, d.run.Host) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	slices.SortStableFunc(groups, func(a, b []*reducedRun) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func machineLabel(h results.Host) string {
	parts := []string{cmp.Or(h.CPU, h.OS, "unknown machine")}
	if h.Cores > 0 {
		parts = append(parts, phrase.Counted(h.Cores, "core"))
	}
	if h.RAM > 0 {
		parts = append(parts, fmt.Sprintf("%.0f GiB", math.Ceil(float64(h.RAM)/(1<<30))))
	}
	parts = append(parts, h.Arch)
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
}

// findChanges searches all tracks with one allowance of false alarms for the whole history.
// It returns for how many runs a level of each metric had to hold.
func findChanges(tracks []*track, threshold float64) map[results.Metric]int {
	logs := make([]logSeries, len(tracks))
	byMetric := map[results.Metric][]*logSeries{}
	var points int
	for i, t := range tracks {
		logs[i] = newLogSeries(t.Points)
		byMetric[t.Metric] = append(byMetric[t.Metric], &logs[i])
		points += len(t.Points)
	}
	alpha := falseAlarms / float64(points)
	shortest, jumps := map[results.Metric]int{}, map[results.Metric]float64{}
	for metric, alike := range byMetric {
		shortest[metric], jumps[metric] = shortestLevel(alike, alpha), usualJump(alike)
	}
	between := map[[2]*results.Run][]Difference{}
	for i, t := range tracks {
		logs[i].shortest, logs[i].usualJump = shortest[t.Metric], jumps[t.Metric]
		for _, s := range logs[i].withGaps(logs[i].steps(alpha, threshold), threshold) {
			if t.explainedByWork(s, threshold) {
				continue
			}
			change := t.changePoint(s, logs[i].offset)
			if t.explainedByMachine(s, threshold) {
				if run := t.Points[s.at].Run; change.Verdict == Slower && run >= t.machine.lastDrift.run {
					t.machine.lastDrift = event{run, "the " + t.Metric.Label() + " of " + t.Name}
				}
				continue
			}
			runs := [2]*results.Run{change.From, change.To}
			if _, ok := between[runs]; !ok {
				between[runs] = differences(runs[:1], runs[1:])
			}
			change.Differences = between[runs]
			t.Changes = append(t.Changes, change)
		}
		logs[i] = logSeries{} // frees what the search built
	}
	return shortest
}

// explainedByWork is true for a step at which the count of a write changed, or that goes the way of a step in the number of queries.
func (t *track) explainedByWork(s step, threshold float64) bool {
	// Noise can place a step a few points from its cause.
	if slices.ContainsFunc(t.recounted, func(at int) bool { return s.at-minLevelRuns < at && at < s.at+minLevelRuns }) {
		return true
	}
	if len(t.work) != len(t.Points) {
		return false
	}
	before, after := results.NewSpread(t.work[s.from:s.at]).Mean, results.NewSpread(t.work[s.at:s.to]).Mean
	return unlikeWork(before, after, threshold) && (after > before) == (s.test.difference > 0)
}

func (t *track) changePoint(s step, offset float64) ChangePoint {
	change := ChangePoint{
		Index: s.at, From: t.machine.Runs[t.Points[s.at-1].Run], To: t.machine.Runs[t.Points[s.at].Run],
		Verdict: direction(t.Metric, s.test.difference > 0),
	}
	level := func(log float64) float64 {
		if value := math.Exp(log) - offset; value > 1e-9*offset {
			return value
		}
		return 0
	}
	after, half := s.before+s.test.difference, s.test.halfWidth(1-singleLook().confidence)
	change.Before, change.After = level(s.before), level(after)
	if change.Before > 0 {
		change.Change, change.Low, change.High = change.After/change.Before-1, level(after-half)/change.Before-1, level(after+half)/change.Before-1
	}
	return change
}

func historyCaveats(h *History) (caveats []results.Caveat) {
	var undated, failed int
	for _, m := range h.Machines {
		if len(m.Runs) < 2*minLevelRuns {
			caveats = append(caveats, results.NewCaveat(ShortHistory, "A change point needs at least %d runs before it and %[1]d after, and there are %d in all on %s.",
				minLevelRuns, len(m.Runs), m.Label))
		}
		if m.lastRecount.name != "" {
			caveats = append(caveats, results.NewCaveat(UnlikeCounts, "A step in writes is not judged where their count changed, as that of %s did in %s.",
				m.lastRecount.name, runName(m.Runs[m.lastRecount.run])))
		}
		if m.lastDrift.name != "" {
			caveats = append(caveats, results.NewCaveat(MachineDrift, "A step is not judged where the machine's own speed changed with it, as for %s in %s.",
				m.lastDrift.name, runName(m.Runs[m.lastDrift.run])))
		}
		failed += m.failures
		for _, run := range m.Runs {
			if run.Started.IsZero() && run.Git.Time.IsZero() {
				undated++
			}
		}
	}
	if undated > 0 {
		caveats = append(caveats, results.NewCaveat(Undated, "Results without a commit or a time, such as mgbench's, are in the order of their file names (%d here).", undated))
	}
	if failed > 0 {
		caveats = append(caveats, results.NewCaveat(Gaps, "The series leave out %s.", phrase.Counted(failed, "failed measurement")))
	}
	return caveats
}

func spikeCaveats(shortest map[results.Metric]int) []results.Caveat {
	var spiky []string
	for _, metric := range results.Metrics() {
		if shortest[metric] > minLevelRuns {
			spiky = append(spiky, fmt.Sprintf("%d runs in %s", shortest[metric], metric.Label()))
		}
	}
	if len(spiky) == 0 {
		return nil
	}
	return []results.Caveat{results.NewCaveat(Spiky, "Single runs spike so often that a step shows only once it has held for %s.", strings.Join(spiky, ", "))}
}

func (h *History) newest() Machine {
	return slices.MaxFunc(h.Machines, func(a, b Machine) int {
		return a.Runs[len(a.Runs)-1].Started.Compare(b.Runs[len(b.Runs)-1].Started)
	})
}

// LatestFailure describes a measurement that failed in the latest result, or is empty.
func (h *History) LatestFailure() string { return h.newest().lastFailure }

// RecentErr returns the error of a failed gate, which has exit code 1, if a step for the worse began within the
// last so many runs of the newest machine and still holds, or if a measurement failed in the last of them.
// What could hide such a step leaves no verdict. Zero runs is no gate.
func (h *History) RecentErr(runs int) error {
	newest := h.newest()
	if runs == 0 {
		return nil
	}
	if newest.lastFailure != "" {
		return fault.Gate("a measurement failed in the latest result: %s", newest.lastFailure)
	}
	var found []string
	for _, s := range newest.Series {
		for i, c := range s.Changes {
			if c.Verdict == Slower && s.Points[c.Index].Run >= len(newest.Runs)-runs && !undone(s.Changes[i:], h.Options.Threshold) {
				found = append(found, fmt.Sprintf("%s of %s in %s", s.Metric.Label(), s.Name, c.Range()))
			}
		}
	}
	switch last := newest.lastRecount; {
	case len(found) > 0:
		return fault.Gate("%s within the last %s, the first: %s", phrase.Counted(len(found), "regression"), phrase.Counted(runs, "run"), found[0])
	case last.name != "" && last.run >= len(newest.Runs)-runs:
		return fault.WithCode(fault.ExitNoVerdict, fmt.Errorf("%s is undecided: it writes, and its count changed within the last %s", last.name, phrase.Counted(runs, "run")))
	case newest.lastDrift.name != "" && newest.lastDrift.run >= len(newest.Runs)-runs:
		return fault.WithCode(fault.ExitNoVerdict, fmt.Errorf("%s is undecided: it got slower within the last %s, but so did the machine; a duel would decide",
			newest.lastDrift.name, phrase.Counted(runs, "run")))
	}
	if name := h.begunAgain(newest); name != "" {
		return fault.WithCode(fault.ExitNoVerdict, fmt.Errorf("%s is undecided: its machine, pool or data changed, and a step takes %d runs since then; a duel would decide",
			name, 2*minLevelRuns))
	}
	return nil
}

// begunAgain names a measurement of the machine's latest run that has a past, but in a series too short for a step.
func (h *History) begunAgain(newest Machine) string {
	type identity struct {
		target, id string
		metric     results.Metric
	}
	series := map[identity]int{}
	for _, m := range h.Machines {
		for _, s := range m.Series {
			series[identity{s.Key.Target, s.Key.ID(), s.Metric}]++
		}
	}
	for _, s := range newest.Series {
		first, last := s.Points[0].Run, s.Points[len(s.Points)-1].Run
		if last == len(newest.Runs)-1 && last-first+1 < 2*minLevelRuns && series[identity{s.Key.Target, s.Key.ID(), s.Metric}] > 1 {
			return s.Name
		}
	}
	return ""
}
