package dataset

import (
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
)

// maxIDSlots is 32 MiB of hashes, of which seven in eight may be filled.
const maxIDSlots = 1 << 22

// An idSet finds repeated ids and edges without a node before a server starts. It is a table of
// hashes, a quarter of the size of a map. Once it is full it leaves such edges to the import.
type idSet struct {
	slots    []uint64
	count    int
	overflow bool
}

func (s *idSet) addNode(r record) error {
	for _, label := range r.spaces {
		id := r.values[r.key]
		if t := celltype.Of(id); t != celltype.Int && t != celltype.String {
			return r.at.errorf("the node has no %s, by which edges find it", endpoint{label, r.properties[r.key]}.keyName())
		}
		key := cypher.Key(label, id)
		if s.has(key) {
			return r.at.errorf("another %s", endpoint{label, r.properties[r.key]}.having(id))
		}
		s.add(key)
	}
	return nil
}

func (s *idSet) checkEdge(r record) error {
	for i, end := range r.ends {
		which := [...]string{"start", "end"}[i]
		if r.values[i] == nil {
			return r.at.errorf("the edge has no id for its %s; if such a row has no edge, give %s: {label: LABEL, column: NAME, optional: true}, "+
				"and name the columns that are the edge's own with keep: [...]", which, [...]string{"from", "to"}[i])
		}
		if !s.overflow && !s.has(cypher.Key(end.label, r.values[i])) {
			return r.at.errorf("the edge has no %s: no %s", which, end.having(r.values[i]))
		}
	}
	return nil
}

func (e endpoint) keyName() string {
	if e.key == spaceKey {
		return ":ID"
	}
	return e.key
}

// having describes a node for an error.
func (e endpoint) having(id any) string {
	if group, ok := strings.CutPrefix(e.label, spaceLabel); ok {
		return fmt.Sprintf("node has the %s %s", roleIn(":ID", group), show(id))
	}
	return fmt.Sprintf("%s node has the %s %s", e.label, e.key, show(id))
}

// slot returns where key is, or else the free place for it.
func (s *idSet) slot(key uint64) *uint64 {
	for i := key; ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == key || *slot == 0 {
			return slot
		}
	}
}

func (s *idSet) has(key uint64) bool { return s.count > 0 && *s.slot(key) != 0 }

func (s *idSet) add(key uint64) {
	if s.count >= len(s.slots)/8*7 {
		if len(s.slots) == maxIDSlots {
			s.overflow = true
			return
		}
		old := s.slots
		s.slots = make([]uint64, max(4*len(old), 1<<10))
		for _, k := range old {
			*s.slot(k) |= k
		}
	}
	*s.slot(key) = key
	s.count++
}
