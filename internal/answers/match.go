package answers

import (
	"cmp"
	"math"
	"slices"
)

// DefaultTolerance is the relative error within which two floats are equal.
// It forgives a different order of summation and nothing that a user would see.
const DefaultTolerance = 1e-9

// nearZero is the absolute error that is always forgiven: a sum that should be zero has no relative one.
const nearZero = 1e-12

// A tolerance is a relative error.
type tolerance float64

func (t tolerance) close(a, b float64) bool {
	if !isFinite(a) || !isFinite(b) {
		return cmp.Compare(a, b) == 0
	}
	return math.Abs(a-b) <= max(nearZero, float64(t)*max(math.Abs(a), math.Abs(b)))
}

// A shape is a row split into the part that must match exactly and its floats.
type shape struct {
	exact  string
	floats []float64
}

func shapeOf(row Row) shape {
	p := printer{apart: true}
	p.value(compound(List, row...))
	return shape{p.String(), p.floats}
}

func (a shape) compare(b shape) int {
	return cmp.Or(cmp.Compare(a.exact, b.exact), slices.Compare(a.floats, b.floats))
}

func (t tolerance) same(a, b shape) bool {
	return a.exact == b.exact && slices.EqualFunc(a.floats, b.floats, t.close)
}

func (t tolerance) equal(a, b Row) bool { return t.same(shapeOf(a), shapeOf(b)) }

// passed says that a sorts so far before b that it cannot match b or anything after it.
func (t tolerance) passed(a, b shape) bool {
	if a.exact != b.exact || len(a.floats) == 0 {
		return a.exact < b.exact
	}
	return cmp.Less(a.floats[0], b.floats[0]) && !t.close(a.floats[0], b.floats[0])
}

// A placed shape remembers the index of its row.
type placed struct {
	shape
	index int
}

func sortedShapes(rows []Row) []placed {
	shapes := make([]placed, len(rows))
	for i, row := range rows {
		shapes[i] = placed{shapeOf(row), i}
	}
	slices.SortStableFunc(shapes, func(a, b placed) int { return a.compare(b.shape) })
	return shapes
}

// stray returns the index of a row that pool does not hold as often as rows does, or -1.
func (t tolerance) stray(rows, pool []Row) int {
	left := sortedShapes(pool)
	for _, row := range sortedShapes(rows) {
		for len(left) > 0 && t.passed(left[0].shape, row.shape) {
			left = left[1:]
		}
		// Floats that are nearly equal can sort either way, so the partner need not be the first.
		at := 0
		for at < len(left) && !t.passed(row.shape, left[at].shape) && !t.same(row.shape, left[at].shape) {
			at++
		}
		if at == len(left) || !t.same(row.shape, left[at].shape) {
			return row.index
		}
		copy(left[1:at+1], left[:at])
		left = left[1:]
	}
	return -1
}

// sortRows puts rows that have no order into one that does not depend on the server.
func sortRows(rows []Row) []Row {
	sorted := make([]Row, len(rows))
	for i, s := range sortedShapes(rows) {
		sorted[i] = rows[s.index]
	}
	return sorted
}

// asSet does the same for the items of a list.
func asSet(v Value) Value {
	if v.Kind != List {
		return v
	}
	set := Value{Kind: List}
	for _, row := range sortRows(slices.Collect(slices.Chunk(Row(v.Items), 1))) {
		set.Items = append(set.Items, row[0])
	}
	return set
}
