package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// A VendorView sets two or more servers side by side. Their order decides nothing, and nothing in it is gated.
type VendorView struct {
	Vendors []Side
	// Names are the shortest that tell the vendors apart.
	Names []string
	// Runs are those of all the vendors, each once.
	Runs       []*results.Run
	Confidence float64
	// Standings sum up the rows: the speed at each kind of work, and then memory.
	Standings  []Standing
	Rows       []VendorRow
	Conditions []Condition
	Caveats    []results.Caveat
}

// A VendorRow is one measurement, or one query of a mix, on every vendor.
type VendorRow struct {
	Key  results.Key
	Name string
	// Cells has an item for each vendor.
	Cells []VendorCell
	// Speed is nil where fewer than two vendors have figures, or NoRatio says why those cannot be held against each other.
	Speed   *Ranking
	NoRatio *NoRatio

	// items has an item, or nil, for each vendor.
	items []*item
	// deltas hold each vendor as the head against each earlier one as the base.
	deltas map[[2]int]Row
}

// NoRatio says why the vendors of a row did not do the same work: Cause in two words, and Detail in a sentence.
type NoRatio struct{ Cause, Detail string }

// A VendorCell is one measurement on one vendor.
type VendorCell struct {
	// Absent says why the vendor has no figures here. It is empty when it has some.
	Absent  string
	Samples map[results.Metric]Sample
	Caveats []results.Caveat
}

// Vendors sets servers side by side. Each target within each of the sides is a vendor,
// so one run of two targets is enough. It refuses what Compare refuses.
func Vendors(sides [][]*results.Run, options Options) (*VendorView, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	view := &VendorView{Confidence: singleLook().confidence}
	var vendors [][]*results.Run
	for _, runs := range sides {
		for _, target := range targetsInOrder(runs) {
			vendors = append(vendors, onlyTarget(runs, target))
		}
		view.Runs = append(view.Runs, runs...)
	}
	if len(vendors) < 2 {
		return nil, fault.Input("setting vendors side by side needs results of two servers or more, but these are of %d", len(vendors))
	}
	view.Vendors = vendorSides(vendors)
	view.Names = vendorNames(view.Vendors)
	if err := view.alignRows(options.Exclude); err != nil {
		return nil, err
	}
	if view.turnCondition().Equality == Equal {
		view.forgetMachineSpeed()
	}
	view.judge(options)
	keys := make([]results.Key, len(view.Rows))
	for i := range view.Rows {
		view.finish(&view.Rows[i])
		keys[i] = view.Rows[i].Key
	}
	for i, name := range results.Names(keys) {
		view.Rows[i].Name = name
	}
	view.Standings = view.standings()
	view.Conditions = view.conditions(differences(vendors...))
	if slices.ContainsFunc(view.Rows, func(r VendorRow) bool { return r.Speed != nil && !r.Speed.HasIntervals() }) {
		view.Caveats = append(view.Caveats, singleSampleCaveat())
	}
	view.Caveats = append(view.Caveats, sideCaveats(view.Vendors...)...)
	return view, nil
}

// useNeededMemory files under one metric what each server needs, which is its peak unless that is a configured size.
func (it *item) useNeededMemory() {
	if len(it.done) == 0 {
		return
	}
	needed := it.values[it.done[0].target().RAMMetric()]
	delete(it.values, MemoryMetric)
	if needed != nil {
		it.values[MemoryMetric] = needed
	}
}

func (s Side) targets() (targets []results.Target) {
	for _, run := range s.Runs {
		targets = append(targets, run.Targets...)
	}
	return targets
}

// targetsInOrder keeps the order in which the user named the targets, which need not be that of their turns.
func targetsInOrder(runs []*results.Run) []string {
	names, targets := targetNames(runs), Side{Runs: runs}.targets()
	place := func(name string) uint {
		return uint(slices.IndexFunc(targets, func(t results.Target) bool { return t.Name == name }))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return names
}

// onlyTarget returns the runs as if they had measured nothing but one target.
func onlyTarget(runs []*results.Run, name string) (only []*results.Run) {
	for _, run := range runs {
		part := *run
		part.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(t results.Target) bool { return t.Name != name })
		part.Datasets = slices.DeleteFunc(slices.Clone(run.Datasets), func(d results.Dataset) bool { return d.Target != name })
		part.Measurements = slices.DeleteFunc(slices.Clone(run.Measurements), func(m *results.Measurement) bool { return m.Target != name })
		if len(part.Measurements) > 0 {
			only = append(only, &part)
		}
	}
	return only
}

// vendorSides numbers the labels that would otherwise be the same.
func vendorSides(vendors [][]*results.Run) []Side {
	sides, uses := make([]Side, len(vendors)), map[string]int{}
	for i, runs := range vendors {
		sides[i] = newSide(runs)
		if targets := sides[i].targets(); len(targets) > 0 && targets[0].Title != "" {
			if rest, named := strings.CutPrefix(sides[i].Label, strings.ToLower(targets[0].Title)); named {
				sides[i].Label = targets[0].Title + rest
			}
		}
		uses[sides[i].Label]++
	}
	for i := range sides {
		if uses[sides[i].Label] > 1 {
			sides[i].Label += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return sides
}

// vendorNames are the labels' first words if those tell the sides apart, or else their first two, or else the whole labels.
func vendorNames(sides []Side) (names []string) {
	for words := 1; ; words++ {
		names = nil
		for _, side := range sides {
			fields := strings.Fields(side.Label)
			if words > 2 {
				names = append(names, side.Label)
			} else {
				names = append(names, strings.Join(fields[:min(words, len(fields))], " "))
			}
		}
		if words > 2 || len(distinct(names)) == len(sides) {
			return names
		}
	}
}

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// alignRows matches every two vendors, so that two of them can be compared on what a third lacks.
func (v *VendorView) alignRows(exclude []string) error {
	items, rowOf := make([][]*item, len(v.Vendors)), map[*item]int{}
	for j, side := range v.Vendors {
		items[j] = slices.DeleteFunc(gather(side.Runs, exclude), (*item).isImport)
		for _, it := range items[j] {
			it.useNeededMemory()
		}
		for i := range j {
			pairs, err := match(items[i], items[j], false)
			if err == nil && i == 0 {
				err = checkOverlap(pairs, false)
			}
			if err != nil {
				return fmt.Errorf("%s against %s: %w", side.Label, v.Vendors[i].Label, err)
			}
			for _, p := range pairs {
				if _, placed := rowOf[p.head]; p.base != nil && p.head != nil && !placed && v.Rows[rowOf[p.base]].items[j] == nil {
					rowOf[p.head] = rowOf[p.base]
					v.Rows[rowOf[p.head]].items[j] = p.head
				}
			}
		}
		for _, it := range items[j] {
			if _, placed := rowOf[it]; !placed {
				rowOf[it] = len(v.Rows)
				v.Rows = append(v.Rows, VendorRow{Key: it.key, items: make([]*item, len(v.Vendors)), deltas: map[[2]int]Row{}})
				v.Rows[rowOf[it]].items[j] = it
			}
		}
	}
	v.putPartsAfterMixes()
	return nil
}

// putPartsAfterMixes mends the order where the first vendor to have a mix has no figures of it.
func (v *VendorView) putPartsAfterMixes() {
	wholeOf := func(r VendorRow) string {
		r.Key.StorageMode = r.Key.StorageModeOrDefault()
		return r.Key.Whole().ID()
	}
	first := map[string]int{}
	for i, r := range slices.Backward(v.Rows) {
		first[wholeOf(r)] = i
	}
	slices.SortStableFunc(v.Rows, func(a, b VendorRow) int { return cmp.Compare(first[wholeOf(a)], first[wholeOf(b)]) })
}

// forgetMachineSpeed is for vendors that took turns. The machine's changes are then in the spread of each one's
// repetitions already, and allowing for them as between runs from different hours would count them twice.
func (v *VendorView) forgetMachineSpeed() {
	for _, r := range v.Rows {
		for _, vendor := range r.present() {
			delete(r.items[vendor].values, results.MachineSpeed)
		}
	}
}

// judge tests every two vendors. Any of them may come out as the fastest, so the pairs share the risk of a false interval.
func (v *VendorView) judge(options Options) {
	count := len(v.Vendors) * (len(v.Vendors) - 1) / 2
	how := design{confidence: 1 - (1-v.Confidence)/float64(count), looks: count}
	for j := range v.Vendors {
		for i := range j {
			var pairs []pair
			var rows []*VendorRow
			for k := range v.Rows {
				if r := &v.Rows[k]; r.has(i) && r.has(j) {
					pairs = append(pairs, pair{r.items[i], r.items[j]})
					rows = append(rows, r)
				}
			}
			for k, judged := range judgeRows(pairs, options, how) {
				rows[k].deltas[[2]int{i, j}] = judged
			}
		}
	}
}

// has says that a vendor has figures in the row.
func (r *VendorRow) has(vendor int) bool {
	return r.items[vendor].measured() && r.items[vendor].failure == ""
}

// present returns the vendors that have figures in the row.
func (r *VendorRow) present() (vendors []int) {
	for vendor := range r.items {
		if r.has(vendor) {
			vendors = append(vendors, vendor)
		}
	}
	return vendors
}

func (v *VendorView) finish(r *VendorRow) {
	r.Key.Target = ""
	if r.Key.StorageMode == results.Transactional {
		// A product without storage modes has the default one.
		r.Key.StorageMode = ""
	}
	for vendor, it := range r.items {
		r.Cells = append(r.Cells, r.cell(vendor, cmp.Or(it, &item{})))
	}
	// A search that found no rate does not keep the others from their ratio.
	ranked := slices.DeleteFunc(r.present(), func(vendor int) bool { return slices.ContainsFunc(r.items[vendor].done, origin.HeldNoRate) })
	if len(ranked) > 1 {
		if r.NoRatio = v.whyNoRatio(r, ranked); r.NoRatio == nil && r.HasSpeed() {
			r.Speed = rank([]*VendorRow{r}, ranked, (*VendorRow).SpeedMetric)
		}
	}
}

func (r *VendorRow) cell(vendor int, it *item) VendorCell {
	cell := VendorCell{Caveats: it.caveats}
	switch {
	case it.failure != "":
		cell.Absent = "failed: " + it.failure
	case r.has(vendor):
		cell.Samples = map[results.Metric]Sample{}
		for metric, files := range it.values {
			var alone Delta
			newFigure(&alone, nil, files, false)
			cell.Samples[metric] = alone.Head
		}
	case it.skip != "":
		cell.Absent = "skipped: " + it.skip
	default:
		cell.Absent = "not measured"
	}
	return cell
}

// HasSpeed is false for a whole scenario, whose streams each have a speed of their own.
func (r *VendorRow) HasSpeed() bool {
	return r.Key.Mode != results.Scenario || r.Key.IsPart() || r.SpeedMetric() == results.MaxRate
}

// SpeedMetric is the figure by which a row ranks its vendors.
func (r *VendorRow) SpeedMetric() results.Metric {
	switch {
	case slices.ContainsFunc(r.items, (*item).isSearch):
		return results.MaxRate
	case speedIsLatency(r.Key):
		return results.Mean
	}
	return results.QPS
}
