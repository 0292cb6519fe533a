package querygen

import (
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Pool computes its entries on demand. It is safe for concurrent use.
//
// The queries lie side by side in the places 0 to Len-1, and a permutation
// takes an index to a place. The offset within a query's places is its
// occurrence number, which alone decides its parameters.
type Pool struct {
	kinds      []Kind
	statements [][]Statement
	params     []Record
	strides    []Stride
	// starts holds each kind's first place, and then the length.
	starts []int64
	order  uint64
	limit  int64
}

// New compiles a pool. It refuses one that needs more values without replacement than there are.
func New(s Spec) (*Pool, error) {
	if s.Count < 1 {
		return nil, fault.Input("a pool needs a count of at least 1, not %d", s.Count)
	}
	seed := s.Seed
	if s.Rehearsing {
		seed = subkey(seed, "rehearsal")
	}
	p := &Pool{starts: []int64{0}, order: subkey(seed, "order"), limit: s.Limit()}
	for _, m := range s.members() {
		params, err := m.Params.Compile(seed, m.Name)
		switch {
		case err != nil:
			return nil, fault.Input("query %s: parameter %w", m.Name, err)
		case len(m.Statements) == 0:
			return nil, fault.Input("query %s has no statement", m.Name)
		case m.count > m.Limit() && !s.Rehearsing:
			return nil, fault.Input("query %s would run %d times, but its parameters have only %d values that do not repeat: "+
				"lower the count or widen the range", m.Name, m.count, m.Limit())
		case m.count == 0:
			continue
		}
		p.kinds = append(p.kinds, Kind{Name: m.Name, Writes: m.Writes})
		p.statements, p.params = append(p.statements, m.statements()), append(p.params, params)
		p.strides = append(p.strides, m.Stride)
		p.starts = append(p.starts, p.Len()+m.count)
	}
	if p.Len() != s.Count {
		return nil, fault.Input("every share of a pool needs a query, and shares and weights must be above 0")
	}
	return p, nil
}

// Len is the number of entries in one pass.
func (p *Pool) Len() int64 { return p.starts[len(p.starts)-1] }

// Kinds returns the queries that occur in the pool.
func (p *Pool) Kinds() []Kind { return p.kinds }

// Limit is the first index at which values without replacement may repeat. See Spec.Limit.
func (p *Pool) Limit() int64 { return p.limit }

// Entry fills e with entry i. Past Len the mix repeats, in a new order and with fresh values.
func (p *Pool) Entry(i int64, e *Entry) {
	kind, occurrence := p.locate(i)
	e.Kind = kind
	e.Scratch = p.params[kind].Append(e.Scratch[:0], occurrence)
	e.Statements = e.Statements[:0]
	for _, s := range p.statements[kind] {
		s.Params = e.Scratch
		e.Statements = append(e.Statements, s)
	}
}

// Statements returns entry i for the official driver.
func (p *Pool) Statements(i int64) (Kind, []database.Statement) {
	kind, occurrence := p.locate(i)
	params := p.params[kind].Values(occurrence)
	statements := make([]database.Statement, len(p.statements[kind]))
	for j, s := range p.statements[kind] {
		statements[j] = database.Statement{Text: s.Text, Params: params, Keeps: s.Keeps}
	}
	return p.kinds[kind], statements
}

func (p *Pool) locate(i int64) (kind int, occurrence int64) {
	if len(p.kinds) == 1 {
		return 0, p.strides[0].at(i)
	}
	length := p.Len()
	pass := i / length
	place := int64(NewPermutation(p.order+uint64(pass), uint64(length)).At(uint64(i % length)))
	kind, isFirst := slices.BinarySearch(p.starts, place)
	if !isFirst {
		kind--
	}
	return kind, p.strides[kind].at(pass*(p.starts[kind+1]-p.starts[kind]) + place - p.starts[kind])
}
