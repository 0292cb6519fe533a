package dataset

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"sync"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A spool keeps the edges that wait for their nodes on disk, as they can be most of a file.
type spool struct {
	dir string

	mutex  sync.Mutex
	file   *os.File
	writer *bufio.Writer
	count  int
	// first is the row that stands earliest in its file, for the error if it waits for ever.
	first   cypher.Row
	firstAt place
	// kinds has what rows refer to by index.
	kinds []spoolKind
	index map[spoolKind]int64
}

type spoolKind struct {
	template *cypher.Template
	source   string
}

func (s *spool) add(row cypher.Row, at place) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if err := s.create(); err != nil {
			return err
		}
	}
	if s.count++; s.count == 1 || at.source == s.firstAt.source && at.line < s.firstAt.line {
		s.first, s.firstAt = row, at
	}
	kind := spoolKind{row.Template, at.source}
	if _, known := s.index[kind]; !known {
		s.index[kind], s.kinds = int64(len(s.kinds)), append(s.kinds, kind)
	}
	fields := []any{s.index[kind], int64(at.line), row.Values}
	for _, key := range row.Keys {
		fields = append(fields, int64(key))
	}
	entry, err := bolt.AppendValue(make([]byte, 4, 64), fields)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(entry, uint32(len(entry)-4))
	_, err = s.writer.Write(entry)
	return err
}

func (s *spool) create() (err error) {
	if s.file, err = os.CreateTemp(s.dir, "edges-"); err != nil {
		return err
	}
	s.writer, s.kinds, s.index = bufio.NewWriter(s.file), nil, map[spoolKind]int64{}
	// Without a name the file goes with the process, however that ends.
	return os.Remove(s.file.Name())
}

// replay empties the spool into visit, which may add to it again. Nothing else may be adding.
func (s *spool) replay(visit func(cypher.Row, place) error) error {
	file, writer, count, kinds := s.file, s.writer, s.count, s.kinds
	if file == nil {
		return nil
	}
	defer file.Close()
	s.file, s.count = nil, 0
	if err := writer.Flush(); err != nil {
		return err
	}
	reader := bufio.NewReader(io.NewSectionReader(file, 0, 1<<62))
	for range count {
		entry, err := readEntry(reader)
		if err != nil {
			return err
		}
		kind := kinds[entry[0].(int64)]
		row := cypher.Row{Template: kind.template, Values: entry[2].([]any)}
		for _, key := range entry[3:] {
			row.Keys = append(row.Keys, uint64(key.(int64)))
		}
		if err := visit(row, place{source: kind.source, line: int(entry[1].(int64))}); err != nil {
			return err
		}
	}
	return nil
}

func readEntry(r io.Reader) ([]any, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	encoded := make([]byte, size)
	if _, err := io.ReadFull(r, encoded); err != nil {
		return nil, err
	}
	value, err := bolt.DecodeValue(encoded)
	entry, _ := value.([]any)
	return entry, err
}

func (s *spool) firstError() error {
	if s.count == 0 {
		return nil
	}
	return missingNodes(s.first, s.firstAt)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
