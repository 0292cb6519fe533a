package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// A VendorView sets two or more servers side by side. The first is the reference. Nothing in it is gated.
type VendorView struct {
	Vendors     []Side
	Differences []Difference
	Confidence  float64
	Metrics     []results.Metric
	Rows        []VendorRow
	// Overall has an item for each vendor, against the reference; the reference's own is empty.
	Overall [][]Overall
	Caveats []results.Caveat
}

// A VendorRow is one measurement on every vendor.
type VendorRow struct {
	Key  results.Key
	Name string
	// Cells has an item for each vendor.
	Cells []VendorCell
}

// A VendorCell is one measurement on one vendor.
type VendorCell struct {
	// Absent says why the vendor has no figures here. It is empty when it has some.
	Absent string
	// Deltas hold the vendor's figures as Head and the reference's as Base. The reference's own have only Head.
	Deltas  []Delta
	Caveats []results.Caveat
}

// Vendors sets servers side by side. Each target within each of the sides is a vendor,
// so one run of two targets is enough. It refuses what Compare refuses.
func Vendors(sides [][]*results.Run, options Options) (*VendorView, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	var vendors [][]*results.Run
	for _, runs := range sides {
		for _, target := range targetNames(runs) {
			vendors = append(vendors, onlyTarget(runs, target))
		}
	}
	if len(vendors) < 2 {
		return nil, fault.Input("setting vendors side by side needs results of two servers or more, but these are of %d", len(vendors))
	}
	view := &VendorView{
		Vendors: vendorSides(vendors), Differences: differences(vendors...),
		Confidence: singleLook().confidence, Overall: make([][]Overall, len(vendors)),
	}
	table := vendorTable{view: view, index: map[string]int{}}
	reference := gather(vendors[0], options.Exclude)
	alone := make([]pair, len(reference))
	for i, it := range reference {
		alone[i] = pair{head: it}
	}
	table.addColumn(0, alone, options)
	for i := 1; i < len(vendors); i++ {
		pairs, err := match(reference, gather(vendors[i], options.Exclude), false)
		if err == nil {
			err = checkOverlap(pairs, false)
		}
		if err != nil {
			return nil, fmt.Errorf("%s against %s: %w", view.Vendors[i].Label, view.Vendors[0].Label, err)
		}
		table.addColumn(i, pairs, options)
	}
	table.finish()
	return view, nil
}

// heapCaveats warns of a RAM figure that says what a JVM was given, and not what it needs.
func heapCaveats(vendors []Side) []results.Caveat {
	for _, side := range vendors {
		for _, run := range side.Runs {
			for _, t := range run.Targets {
				if t.Heap != "" {
					return []results.Caveat{results.NewCaveat(ResidentHeap, "The RAM of %s includes its whole heap of %s, used or not, "+
						"so it shows a setting more than a need.", side.Label, t.Heap)}
				}
			}
		}
	}
	return nil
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
		uses[sides[i].Label]++
	}
	for i := range sides {
		if uses[sides[i].Label] > 1 {
			sides[i].Label += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return sides
}

// A vendorTable fills a view column by column.
type vendorTable struct {
	view  *VendorView
	index map[string]int
	// judged holds the rows of every column.
	judged []Row
}

func (t *vendorTable) addColumn(vendor int, pairs []pair, options Options) {
	// The columns share the allowance of false verdicts.
	rows := judgeRows(pairs, options, design{confidence: t.view.Confidence, looks: len(t.view.Vendors) - 1})
	for i, p := range pairs {
		for j := range rows[i].Deltas {
			d := &rows[i].Deltas[j]
			d.Gated, d.Fails, d.Lack = false, false, ""
		}
		if p.head == nil || p.key().Part != "" {
			continue
		}
		cell := VendorCell{Caveats: p.head.caveats}
		switch {
		case p.head.failure != "":
			cell.Absent = "failed: " + p.head.failure
		case p.head.measured():
			cell.Deltas = rows[i].Deltas
		case p.head.skip != "":
			cell.Absent = "skipped: " + p.head.skip
		default:
			continue
		}
		t.row(cmp.Or(p.base, p.head).key).Cells[vendor] = cell
	}
	t.view.Overall[vendor], t.judged = overall(rows), append(t.judged, rows...)
}

func (t *vendorTable) row(key results.Key) *VendorRow {
	key.Target = ""
	same := key
	same.StorageMode = key.StorageModeOrDefault()
	id := same.ID()
	if _, ok := t.index[id]; !ok {
		t.index[id] = len(t.view.Rows)
		t.view.Rows = append(t.view.Rows, VendorRow{Key: key, Cells: slices.Repeat([]VendorCell{{Absent: "not measured"}}, len(t.view.Vendors))})
	}
	return &t.view.Rows[t.index[id]]
}

func (t *vendorTable) finish() {
	view := t.view
	keys := make([]results.Key, len(view.Rows))
	for i, r := range view.Rows {
		keys[i] = r.Key
	}
	for i, name := range results.Names(keys) {
		view.Rows[i].Name = name
	}
	view.Metrics = metricsOf(t.judged)
	if slices.ContainsFunc(t.judged, func(r Row) bool { d := r.Delta(results.QPS); return d != nil && d.Verdict == Unproven }) {
		view.Caveats = append(view.Caveats, singleSampleCaveat())
	}
	view.Caveats = slices.Concat(view.Caveats, heapCaveats(view.Vendors), sideCaveats(view.Vendors...))
}
