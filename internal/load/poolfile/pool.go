package poolfile

import (
	"encoding/binary"
	"unsafe"

	"github.com/benchgraph/benchgraph/querygen"
)

// A Pool is one batch of a file, held as wire bytes. Past its end it starts again.
type Pool struct {
	kinds []querygen.Kind
	// texts are the statements that entries share.
	texts []string
	// blocks hold the encoded entries. Each is its kind and then, for every statement, a text and
	// the sized parameters; a zero ends it. A text is inlineText and the sized text, or the
	// text's place in texts after firstSharedText. All numbers are varints.
	blocks [][]byte
	places []place
}

const (
	endOfEntry = iota
	inlineText
	firstSharedText
)

type place struct{ block, offset uint32 }

// Len returns the number of entries.
func (p *Pool) Len() int64 { return int64(len(p.places)) }

// Kinds returns "read", "write" or both.
func (p *Pool) Kinds() []querygen.Kind { return p.kinds }

// Entry fills e with entry i, without copying.
func (p *Pool) Entry(i int64, e *querygen.Entry) {
	if i >= p.Len() {
		i %= p.Len()
	}
	at := p.places[i]
	rest := encoded(p.blocks[at.block][at.offset:])
	e.Kind, e.Statements = int(rest.number()), e.Statements[:0]
	for text := rest.number(); text != endOfEntry; text = rest.number() {
		var s querygen.Statement
		if text == inlineText {
			// A block never changes once it is written.
			b := rest.sized()
			s.Text = unsafe.String(unsafe.SliceData(b), len(b))
		} else {
			s.Text = p.texts[text-firstSharedText]
		}
		s.Params = rest.sized()
		e.Statements = append(e.Statements, s)
	}
}

type encoded []byte

func (e *encoded) number() uint64 {
	n, width := binary.Uvarint(*e)
	*e = (*e)[width:]
	return n
}

func (e *encoded) sized() []byte {
	n := e.number()
	content := (*e)[:n:n]
	*e = (*e)[n:]
	return content
}
