package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/bits"
	"os"
	"slices"
)

const (
	// maxDistinctBytes bounds the memory of the ids. Those numbered densely take less than two bytes each.
	maxDistinctBytes = 32 << 20
	blockBytes       = 80
	spillFiles       = 1024
)

// derivesNodes reports whether the nodes are those that the edges mention, because nothing else could make any.
func (d Data) derivesNodes() bool {
	return len(d.Nodes) == 0 && d.Social == nil && len(d.Cypher) == 0 && d.Format == "" &&
		len(d.Edges) > 0 && !slices.ContainsFunc(d.Edges, Edges.generated)
}

// derivedNodes reads the edges once ahead, and visits a node for each id in them.
func (r *tableReader) derivedNodes() error {
	if !r.data.derivesNodes() {
		return nil
	}
	ids := &distinctIDs{dir: r.finder.store.dir, limit: maxDistinctBytes}
	defer ids.close()
	var nodes []*shape
	ahead := *r
	ahead.visit = func(edge record) error {
		for i, end := range edge.ends {
			label := slices.IndexFunc(nodes, func(s *shape) bool { return s.labels[0] == end.label })
			if label < 0 {
				label = len(nodes)
				nodes = append(nodes, &shape{labels: []string{end.label}, spaces: []string{end.label}, properties: []string{end.key}})
			}
			if err := ids.add(label, edge.values[i]); err != nil {
				return err
			}
		}
		return r.ctx.Err()
	}
	for _, e := range r.data.Edges {
		if err := ahead.edgesFromFiles(e); err != nil {
			return err
		}
	}
	at := place{source: "the nodes of the edges", generated: true}
	return ids.each(func(label int, id any) error {
		at.line++
		return r.visit(record{nodes[label], []any{id}, at})
	})
}

// distinctIDs collects ids without repeats. Past its limit it sorts them into files by their
// hash, each of which is small enough to be made distinct on its own.
type distinctIDs struct {
	dir         string
	limit, size int
	// blocks has a bit for each id of a block.
	blocks  map[idBlock]uint64
	files   []*os.File
	writers []*bufio.Writer
}

// An idBlock is 64 integers in a row, or one string.
type idBlock struct {
	label, first int64
	text         string
}

func (d *distinctIDs) add(label int, id any) error {
	switch v := id.(type) {
	case int64:
		d.merge(idBlock{label: int64(label), first: v &^ 63}, 1<<(v&63))
	case string:
		d.merge(idBlock{label: int64(label), text: v}, 1)
	}
	if d.size > d.limit {
		return d.spill()
	}
	return nil
}

func (d *distinctIDs) merge(block idBlock, members uint64) {
	if d.blocks == nil {
		d.blocks = map[idBlock]uint64{}
	}
	before := d.blocks[block]
	if before == 0 {
		d.size += blockBytes + len(block.text)
	}
	if before|members != before {
		d.blocks[block] = before | members
	}
}

func (d *distinctIDs) spill() error {
	if err := os.MkdirAll(d.dir, 0o755); err != nil {
		return err
	}
	for len(d.files) < spillFiles {
		f, err := os.CreateTemp(d.dir, "ids-")
		if err != nil {
			return err
		}
		d.files, d.writers = append(d.files, f), append(d.writers, bufio.NewWriterSize(f, 4<<10))
		// Without a name, the file goes with the process however that ends.
		if err := os.Remove(f.Name()); err != nil {
			return err
		}
	}
	var entry []byte
	for block, members := range d.blocks {
		entry = entry[:0]
		for _, n := range []uint64{members, uint64(block.label), uint64(block.first), uint64(len(block.text))} {
			entry = binary.LittleEndian.AppendUint64(entry, n)
		}
		entry = append(entry, block.text...)
		if _, err := d.writers[crc32.ChecksumIEEE(entry[8:])%spillFiles].Write(entry); err != nil {
			return err
		}
	}
	clear(d.blocks)
	d.size = 0
	return nil
}

// each visits the ids, in an order that is the same on every run.
func (d *distinctIDs) each(visit func(label int, id any) error) error {
	if d.files == nil {
		return d.drain(visit)
	}
	if err := d.spill(); err != nil {
		return err
	}
	// A cleared map keeps its memory, and one file needs far less.
	d.blocks = nil
	for i := range d.files {
		if err := d.reload(i); err != nil {
			return fmt.Errorf("sort the ids of the nodes in %s: %w", d.dir, err)
		}
		if err := d.drain(visit); err != nil {
			return err
		}
	}
	return nil
}

func (d *distinctIDs) reload(file int) error {
	if err := d.writers[file].Flush(); err != nil {
		return err
	}
	r := bufio.NewReader(io.NewSectionReader(d.files[file], 0, 1<<62))
	var head [32]byte
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(head[8*i:]) }
	for {
		if _, err := io.ReadFull(r, head[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		text := make([]byte, number(3))
		if _, err := io.ReadFull(r, text); err != nil {
			return err
		}
		d.merge(idBlock{int64(number(1)), int64(number(2)), string(text)}, number(0))
	}
}

func (d *distinctIDs) drain(visit func(label int, id any) error) error {
	defer clear(d.blocks)
	for _, block := range slices.SortedFunc(maps.Keys(d.blocks), func(a, b idBlock) int {
		return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.first, b.first), cmp.Compare(a.text, b.text))
	}) {
		for members := d.blocks[block]; members != 0; members &= members - 1 {
			var id any = block.first + int64(bits.TrailingZeros64(members))
			if block.text != "" {
				id = block.text
			}
			if err := visit(int(block.label), id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *distinctIDs) close() {
	for _, f := range d.files {
		f.Close()
	}
}
