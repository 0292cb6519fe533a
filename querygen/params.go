package querygen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// Params has a generator for each name. A key of several names, such as
// "from, to", draws their values together.
type Params map[string]Generator

// Names splits a key of Params.
func Names(key string) []string {
	names := strings.Split(key, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// A Record is a source of maps.
type Record struct{ *Source }

// Values returns map i in the official driver's types.
func (r Record) Values(i int64) map[string]any {
	values, _ := r.Value(i).(map[string]any)
	return values
}

// Compile returns the values of p for a seed. Records of different names are independent.
func (p Params) Compile(seed uint64, name string) (Record, error) {
	source, err := p.compile(subkey(seed, name))
	return Record{source}, err
}

func (p Params) compile(key uint64) (*Source, error) {
	record := &Source{limit: Unlimited}
	var names []string
	var values []appender
	taken := map[string]bool{"": true}
	for _, k := range slices.Sorted(maps.Keys(p)) {
		g, together := p[k], Names(k)
		sources, err := g.compile(subkey(key, strings.Join(together, ",")), len(together))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k, err)
		}
		for i, name := range together {
			if taken[name] {
				return nil, fmt.Errorf("%s: a name is empty or given twice", k)
			}
			taken[name] = true
			names, values = append(names, name), append(values, sources[i].encode)
			record.limit, record.size = min(record.limit, sources[i].limit), record.size+sources[i].size
		}
	}
	record.encode = func(dst []byte, index uint64) []byte {
		dst = bolt.AppendMapHeader(dst, len(names))
		for i, name := range names {
			dst = values[i](bolt.AppendString(dst, name), index)
		}
		return dst
	}
	return record, nil
}

func (g *Generator) record(key uint64) (*Source, error) { return g.Map.compile(key) }

func (g *Generator) list(key uint64) (*Source, error) {
	if g.Length == nil {
		return nil, errors.New("length is missing")
	}
	shortest, longest, err := lengths(g.Length)
	if err != nil {
		return nil, err
	}
	item, err := g.List.Compile(key, "item")
	if err != nil {
		return nil, err
	}
	list := &Source{limit: Unlimited, size: max(item.size, 1) * int64(longest)}
	if item.limit != Unlimited && longest > 0 {
		if list.limit = item.limit / int64(longest); list.limit == 0 {
			return nil, fmt.Errorf("%d values cannot fill a list of %d", item.limit, longest)
		}
	}
	list.encode = func(dst []byte, i uint64) []byte {
		s := streamAt(key, i)
		length := shortest + s.below(longest-shortest+1)
		dst = bolt.AppendListHeader(dst, int(length))
		for j := range length {
			// Each list has indexes of its own, so values without replacement differ across lists too.
			dst = item.encode(dst, i*longest+j)
		}
		return dst
	}
	return list, nil
}

func (g *Generator) vector(key uint64) (*Source, error) {
	floats := Generator{List: &Generator{Float: []float64{0, 1}}, Length: []int64{int64(g.Vector)}}
	return floats.list(key)
}
