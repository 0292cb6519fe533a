// Package poolfile reads pools of queries from text, in the two forms of mgbench's client.
//
// In plain text, each line is a statement, and a line that is blank or only ";" ends a batch.
// In JSON, each line is ["statement", {"name": value}], or a list of such pairs for a
// transaction, and [] ends a batch.
package poolfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// maxBatch bounds the memory of a batch, which is held whole so that no reading is timed.
const maxBatch = 1 << 30

// A Reader reads one batch at a time, and nothing beyond it.
type Reader struct {
	lines *textfile.Lines
	json  *transcoder
	limit int
}

// NewReader reads UTF-8 text, which has the given name in errors.
func NewReader(text io.Reader, name string, json bool) *Reader {
	r := &Reader{lines: textfile.NewLines(text, name), limit: maxBatch}
	if json {
		r.json = &transcoder{}
	}
	return r
}

// Next returns the next batch, which may be empty, and whether it is the last.
func (r *Reader) Next() (pool *Pool, last bool, err error) {
	b := newBuilder()
	for more := true; more; {
		line, err := r.lines.Next()
		if last = errors.Is(err, io.EOF); last {
			break
		}
		if err != nil {
			return nil, false, err
		}
		if more, err = r.add(b, line); err == nil && b.size > r.limit {
			err = fmt.Errorf("the batch takes more than the limit of %d MiB: cut it into several, or generate the pool with --job", r.limit>>20)
		}
		if err != nil {
			return nil, false, textfile.Errorf(r.lines.Name, r.lines.Number, "%w", err)
		}
	}
	return new(b.pool), last, nil
}

// add reports whether the batch goes on.
func (r *Reader) add(b *builder, line string) (more bool, err error) {
	trimmed := strings.TrimSpace(line)
	switch {
	case r.json != nil && trimmed == "":
		return true, nil
	case r.json != nil:
		return r.json.entry(b, line)
	case trimmed == "" || trimmed == ";":
		return false, nil
	case trimmed[0] == '[':
		return false, errors.New("this line is JSON, not Cypher: add --queries-json")
	}
	b.addStatement(strings.TrimRight(line, "\r\n"), nil)
	b.endEntry()
	return true, nil
}
