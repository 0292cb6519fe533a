package answers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/phrase"
)

// A Table is the answer to one statement, with the freedom that the statement leaves.
type Table struct {
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
	// Ordered says that the statement ends in ORDER BY.
	Ordered bool `json:"ordered,omitempty"`
	// SortKeys say which ordered rows tie. Without them, only equal rows do.
	SortKeys []SortKey `json:"sort_keys,omitempty"`
	// Choices are all the rows that could stand where the server had a choice,
	// such as those that tie with the last row before a LIMIT.
	Choices []Row `json:"choices,omitempty"`
	// TooManyChoices says that there were more choices than MaxChoices.
	TooManyChoices bool `json:"too_many_choices,omitempty"`
	// Skips says that SKIP cut the front, which leaves a choice there too.
	Skips bool `json:"skips,omitempty"`
}

// A SortKey is a column, or one property of the node, relationship or map in it.
type SortKey struct {
	Column   int    `json:"column"`
	Property string `json:"property,omitempty"`
}

// key returns the part of a row that decides its place.
func (t *Table) key(row Row) Row {
	if t.Ordered && len(t.SortKeys) == 0 {
		return row
	}
	key := make(Row, len(t.SortKeys))
	for i, k := range t.SortKeys {
		key[i] = row[k.Column]
		if k.Property != "" {
			key[i] = key[i].property(k.Property)
		}
	}
	return key
}

func (t *Table) ties(a, b Row, within tolerance) bool { return within.equal(t.key(a), t.key(b)) }

// tieEnd returns the index after the last row that ties with row start.
func (t *Table) tieEnd(start int, within tolerance) int {
	end := start + 1
	for end < len(t.Rows) && t.ties(t.Rows[start], t.Rows[end], within) {
		end++
	}
	return end
}

// check refuses a table from a file that comparing would trip over.
func (t *Table) check() error {
	for _, row := range slices.Concat(t.Rows, t.Choices) {
		if len(row) != len(t.Columns) {
			return fmt.Errorf("a row has %d values for %d columns", len(row), len(t.Columns))
		}
	}
	for _, k := range t.SortKeys {
		if k.Column < 0 || k.Column >= len(t.Columns) {
			return errors.New("a sort key names no column")
		}
	}
	return nil
}

// A Difference is the first thing in which two answers disagree.
type Difference struct {
	// Where names the execution or the part of the record, with its parameters.
	Where   string
	Problem string
	Columns []string
	// Want and Got are the rows at fault. Either is nil when that side has none.
	Want, Got Row
}

// compareTables returns the first difference, if any. proven is false when
// rows differ that might both be right, because the choices were too many to list.
func compareTables(want, got *Table, within tolerance) (d *Difference, proven bool) {
	// ArcadeDB names the columns of a result only when it has a row.
	if len(want.Rows)+len(got.Rows) == 0 && (len(want.Columns) == 0 || len(got.Columns) == 0) {
		return nil, true
	}
	if len(want.Columns) != len(got.Columns) {
		return &Difference{Problem: fmt.Sprintf("columns %q against %q", want.Columns, got.Columns)}, true
	}
	if len(want.Rows) != len(got.Rows) {
		d := firstUnmatched(want, got, within)
		d.Problem = fmt.Sprintf("%s against %d; %s", phrase.Counted(len(want.Rows), "row"), len(got.Rows), d.Problem)
		return d, true
	}
	proven = true
	for start, end := 0, 0; start < len(want.Rows); start = end {
		end = want.tieEnd(start, within)
		d, sure := compareTie(want, got, start, end, within)
		if d != nil {
			return d, true
		}
		proven = proven && sure
	}
	return nil, proven
}

// compareTie compares rows that may come in any order: a run of ties, or a whole unordered table.
func compareTie(want, got *Table, start, end int, within tolerance) (d *Difference, proven bool) {
	wanted, gotten := want.Rows[start:end], got.Rows[start:end]
	extra := within.stray(gotten, wanted)
	if extra < 0 {
		return nil, true
	}
	for i, row := range gotten {
		if !want.ties(wanted[i], row, within) {
			return want.rowDifference(start+i, wanted[i], row), true
		}
	}
	missing := max(0, within.stray(wanted, gotten))
	if !want.couldChoose(start, end, within) && !got.couldChoose(start, end, within) {
		return want.rowDifference(start+extra, wanted[missing], gotten[extra]), true
	}
	if i := want.refuses(gotten, wanted, within); i >= 0 {
		return want.choiceDifference(wanted[missing], gotten[i]), true
	}
	if i := got.refuses(wanted, gotten, within); i >= 0 {
		return want.choiceDifference(wanted[i], gotten[extra]), true
	}
	return nil, !want.TooManyChoices && !got.TooManyChoices
}

// couldChoose says whether other rows could have stood from start to end.
func (t *Table) couldChoose(start, end int, within tolerance) bool {
	if t.TooManyChoices {
		return end == len(t.Rows) || start == 0 && t.Skips
	}
	return slices.ContainsFunc(t.Choices, func(row Row) bool { return t.ties(row, t.Rows[start], within) })
}

// refuses returns the index of a row that could not have stood in place of t's own, or -1.
func (t *Table) refuses(rows, own []Row, within tolerance) int {
	switch {
	case t.TooManyChoices:
		return -1
	case len(t.Choices) == 0:
		return within.stray(rows, own)
	}
	return within.stray(rows, t.Choices)
}

// firstUnmatched finds a row to show for tables of different lengths.
func firstUnmatched(want, got *Table, within tolerance) *Difference {
	shared := min(len(want.Rows), len(got.Rows))
	for i := range shared {
		if !want.ties(want.Rows[i], got.Rows[i], within) {
			return want.rowDifference(i, want.Rows[i], got.Rows[i])
		}
	}
	d := &Difference{Problem: "this row has no partner", Columns: want.Columns}
	if len(want.Rows) > shared {
		d.Want = want.Rows[within.stray(want.Rows, got.Rows)]
	} else {
		d.Got = got.Rows[within.stray(got.Rows, want.Rows)]
	}
	return d
}

func (t *Table) rowDifference(index int, want, got Row) *Difference {
	d := &Difference{Problem: "these rows have no partner", Columns: t.Columns, Want: want, Got: got}
	if t.Ordered {
		d.Problem = fmt.Sprintf("row %d differs", index+1)
	}
	if t.Ordered && len(t.SortKeys) == 0 {
		d.Problem += " (rows that tie may change places only if the query returns what it sorts by)"
	}
	return d
}

func (t *Table) choiceDifference(want, got Row) *Difference {
	const problem = "the query has several right answers, but one side chose a row that is not among the other's"
	return &Difference{Problem: problem, Columns: t.Columns, Want: want, Got: got}
}
