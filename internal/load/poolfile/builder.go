package poolfile

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/querygen"
)

const (
	blockSize = 1 << 20
	// maxRemembered bounds the tables of texts, which gain nothing when every line differs.
	maxRemembered = 4096
	// placeSize is what an entry takes in places, with room for that slice to grow.
	placeSize = 16
)

// A builder makes a Pool, one statement at a time.
type builder struct {
	pool   Pool
	shared map[string]sharedText
	// shapes says whether a text writes, by the text without its numbers.
	shapes map[string]bool
	shape  []byte
	// entry holds the current entry's statements, and writes says whether any does.
	entry  []byte
	writes bool
	// size is about the memory that the pool and these tables take.
	size int
}

type sharedText struct {
	index  uint64
	writes bool
}

func newBuilder() *builder {
	return &builder{shared: map[string]sharedText{}, shapes: map[string]bool{}}
}

// addStatement adds to the current entry. It keeps neither argument.
func (b *builder) addStatement(text string, params []byte) {
	known, ok := b.shared[text]
	if !ok {
		known.writes = b.mayWrite(text)
	}
	if !ok && len(b.shared) < maxRemembered {
		text, b.size = strings.Clone(text), b.size+len(text)
		known.index, ok = uint64(len(b.pool.texts)), true
		b.shared[text], b.pool.texts = known, append(b.pool.texts, text)
	}
	if ok {
		b.entry = binary.AppendUvarint(b.entry, firstSharedText+known.index)
	} else {
		b.entry = append(binary.AppendUvarint(append(b.entry, inlineText), uint64(len(text))), text...)
	}
	b.entry = append(binary.AppendUvarint(b.entry, uint64(len(params))), params...)
	b.writes = b.writes || known.writes
}

// mayWrite is true unless the statement is known to be a read. Lines mostly differ
// only in their numbers, so each shape is parsed once.
func (b *builder) mayWrite(text string) bool {
	b.shape = b.shape[:0]
	for i := range len(text) {
		if !isDigit(text[i]) {
			b.shape = append(b.shape, text[i])
		} else if i == 0 || !isDigit(text[i-1]) {
			b.shape = append(b.shape, '0')
		}
	}
	writes, known := b.shapes[string(b.shape)]
	if !known {
		writes = cypher.Writes(text) || !cypher.Uses(text, "RETURN", "SHOW") || len(cypher.Procedures(text)) > 0
		if len(b.shapes) < maxRemembered {
			b.shapes[string(b.shape)], b.size = writes, b.size+len(b.shape)
		}
	}
	return writes
}

func (b *builder) endEntry() {
	p := &b.pool
	kind := querygen.Kind{Name: "read"}
	if b.writes {
		kind = querygen.Kind{Name: "write", Writes: true}
	}
	index := slices.Index(p.kinds, kind)
	if index < 0 {
		index, p.kinds = len(p.kinds), append(p.kinds, kind)
	}
	last, size := len(p.blocks)-1, len(b.entry)+2
	if last < 0 || len(p.blocks[last])+size > cap(p.blocks[last]) {
		// An entry of a block's order of size gets its own, so little room is ever wasted.
		if size < blockSize/8 {
			size = blockSize
		}
		p.blocks, last = append(p.blocks, make([]byte, 0, size)), last+1
		b.size += size
	}
	b.size += placeSize
	p.places = append(p.places, place{uint32(last), uint32(len(p.blocks[last]))})
	p.blocks[last] = append(append(append(p.blocks[last], byte(index)), b.entry...), endOfEntry)
	b.entry, b.writes = b.entry[:0], false
}
