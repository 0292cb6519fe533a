package replay

import (
	"cmp"
	"container/heap"
	"time"
)

// orderWindow is how many bytes of entries are held back for sorting.
const orderWindow = 8 << 20

// An order sorts entries by their starts, since a server logs a query when it ends. A session's entries keep the order of the file.
type order struct {
	held  byStart
	bytes int
	// sessions has the latest of each session's entries that are held.
	sessions map[string]sessionTail

	// origin is the start of the first entry that was given out, and latest that of the last.
	origin, latest int64
	begun          bool
	misplaced      int64
}

type sessionTail struct {
	start int64
	line  int
}

func (o *order) push(e *Entry) {
	if e.Session != "" {
		e.start = max(e.start, o.sessions[e.Session].start)
		o.sessions[e.Session] = sessionTail{e.start, e.Line}
	}
	o.bytes += e.Size()
	heap.Push(&o.held, e)
}

// ready says that no more is to be read before the next pop.
func (o *order) ready() bool { return o.bytes > orderWindow || len(o.held) > 0 && !o.held[0].timed }

// pop returns nil if nothing is held.
func (o *order) pop() *Entry {
	if len(o.held) == 0 {
		return nil
	}
	e := heap.Pop(&o.held).(*Entry)
	o.bytes -= e.Size()
	if o.sessions[e.Session].line == e.Line {
		delete(o.sessions, e.Session)
	}
	if !o.begun {
		o.begun = true
		o.origin = e.start
	}
	if e.start < o.latest {
		o.misplaced++
	}
	o.latest = max(o.latest, e.start)
	e.At = time.Duration(o.latest - o.origin)
	return e
}

type byStart []*Entry

func (b byStart) Len() int      { return len(b) }
func (b byStart) Swap(i, j int) { b[i], b[j] = b[j], b[i] }
func (b *byStart) Push(e any)   { *b = append(*b, e.(*Entry)) }

func (b byStart) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(b[i].start, b[j].start), cmp.Compare(b[i].Line, b[j].Line)) < 0
}

func (b *byStart) Pop() any {
	last := len(*b) - 1
	e := (*b)[last]
	(*b)[last] = nil
	*b = (*b)[:last]
	return e
}
