package pgwire

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// cells yields the texts of a DataRow, with nil for a null. It ends early where the row is cut short.
func cells(row []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := row[min(2, len(row)):]; len(rest) >= 4; {
			size := int(int32(binary.BigEndian.Uint32(rest)))
			var cell []byte
			if rest = rest[4:]; size > len(rest) {
				return
			} else if size >= 0 {
				cell, rest = rest[:size], rest[size:]
			}
			if !yield(cell) {
				return
			}
		}
	}
}

func textsOf(row []byte) (texts []any) {
	for cell := range cells(row) {
		if texts = append(texts, nil); cell != nil {
			texts[len(texts)-1] = string(cell)
		}
	}
	return texts
}

// keep takes columns from the one row of the statement that was described, or leaves a failure.
// They stay text, which the server reads as whatever type a later statement needs.
func (r *reader) keep(names []string, kept *bolt.Kept) {
	for i := 0; i < len(names) && r.outcome.Failure == nil; i++ {
		cell, found := r.cell(names[i])
		switch rows := r.outcome.Rows - r.rowsBefore; {
		case len(r.columns) > 0 && rows != 1:
			r.outcome.Failure = protocols.NotOneRow(names[i], rows)
		case !found:
			r.outcome.Failure = protocols.MissingColumn(names[i])
		case cell == nil:
			kept.Set(names[i], bolt.AppendNull(r.body))
		default:
			kept.Set(names[i], bolt.AppendString(r.body, string(cell)))
		}
	}
	r.columns = r.columns[:0]
}

func (r *reader) cell(name string) (_ []byte, found bool) {
	// afterName is what a RowDescription says of a column's origin and type.
	const afterName = 18
	columns := r.columns[min(2, len(r.columns)):]
	for cell := range cells(r.firstRow) {
		column, rest, _ := bytes.Cut(columns, []byte{0})
		if string(column) == name {
			return cell, true
		}
		columns = rest[min(afterName, len(rest)):]
	}
	return nil, false
}
