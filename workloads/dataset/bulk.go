package dataset

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

const (
	// bulkRows is the size from which the bulk importer makes up for the restart that it costs.
	bulkRows = 500_000
	// maxBulkFiles bounds the open files and the importer's command line.
	maxBulkFiles = 200
	// maxBulkText is well inside the importer's buffer.
	maxBulkText = 256 << 10
	// listDelimiter is ASCII's unit separator.
	listDelimiter = '\x1f'
)

// A bulkLayout has the type of each value of each shape, by the shape's signature.
type bulkLayout struct {
	Types      map[string][]celltype.Type
	IntegerIDs bool
}

func (s *shape) signature() string {
	if s.signed == "" {
		s.signed = fmt.Sprintf("%q %q %q %q %q", s.labels, s.spaces, s.edgeType, s.ends, s.properties)
	}
	return s.signed
}

// A bulkPlanner learns the layout from the records, or that the importer would change something.
type bulkPlanner struct {
	types map[string][]celltype.Type
	// unfit says that the graph must go through Cypher.
	unfit, stringIDs bool
}

func (p *bulkPlanner) note(r record) {
	if p.unfit {
		return
	}
	types, known := p.types[r.signature()]
	if !known {
		types = make([]celltype.Type, len(r.values))
		p.types[r.signature()] = types
		// The importer keeps a node in one id space, and its headers have no quoting.
		names := slices.Concat(r.labels, r.properties, []string{r.edgeType})
		p.unfit = len(r.spaces) > 1 || len(p.types) > maxBulkFiles || slices.ContainsFunc(names, unfitName)
	}
	for i, value := range r.values {
		if value == nil {
			continue
		}
		t := celltype.Of(value)
		p.unfit = p.unfit || t == "" || types[i] != "" && types[i] != t || !survivesBulk(value, false)
		types[i] = t
	}
	p.stringIDs = p.stringIDs || len(r.spaces) > 0 && types[r.key] != celltype.Int
}

func unfitName(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`:,"(){}[]`, r) })
}

// survivesBulk reports whether the importer reads a value back exactly.
func survivesBulk(value any, inList bool) bool {
	switch v := value.(type) {
	case string:
		return len(v) <= maxBulkText && !strings.ContainsAny(v, "\r\\") && v != "" &&
			(!inList || !strings.ContainsRune(v, listDelimiter) && strings.TrimSpace(v) == v)
	case []any:
		return weigh(v) <= maxBulkText && !slices.ContainsFunc(v, func(item any) bool { return !survivesBulk(item, true) })
	case float64:
		// Java spells infinity otherwise.
		return !math.IsInf(v, 0)
	case time.Time:
		return v.Location().String() == "Offset"
	}
	return true
}

func (p *bulkPlanner) layout() *bulkLayout {
	if p.unfit {
		return nil
	}
	return &bulkLayout{Types: p.types, IntegerIDs: !p.stringIDs}
}

// Large reports whether the graph is all tables and generators, and big enough that a vendor's
// faster way in pays. Tables returns files exactly then.
func (d *Dataset) Large() bool { return d.survey.Bulk != nil && d.survey.Rows >= bulkRows }

// Tables writes the graph into dir for Neo4j's bulk importer, which must allow line breaks
// in fields. It returns nil unless the dataset is Large.
func (d *Dataset) Tables(ctx context.Context, dir string) (*database.Tables, error) {
	if !d.Large() {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	d.showReadings()
	task := d.options.Progress.Begin("write "+d.Name()+" for the bulk importer", d.survey.Rows, progress.Rows)
	defer task.End()
	w := &bulkWriter{dir: dir, layout: d.survey.Bulk, task: task, files: map[string]*bulkFile{},
		tables: database.Tables{IntegerIDs: d.survey.Bulk.IntegerIDs, ArrayDelimiter: listDelimiter}}
	err := d.readTables(ctx, w.write)
	for _, file := range w.files {
		err = errors.Join(err, file.Flush(), file.file.Close())
	}
	if err != nil {
		return nil, err
	}
	return &w.tables, d.finder.store.checkUnchanged()
}

type bulkWriter struct {
	dir    string
	layout *bulkLayout
	task   progress.Task
	tables database.Tables
	files  map[string]*bulkFile
	rows   int
}

type bulkFile struct {
	*bufio.Writer
	file *os.File
	// kind is the cell with the labels or the type.
	kind []byte
}

func (w *bulkWriter) write(r record) error {
	file, err := w.open(r.shape)
	if err != nil {
		return err
	}
	line := file.AvailableBuffer()
	if len(r.spaces) > 0 {
		line = append(appendCell(line, r.values[r.key]), ',')
	}
	values := r.values
	if r.inSpace() {
		values = values[:r.key]
	}
	for _, value := range values {
		line = append(appendCell(line, value), ',')
	}
	if w.rows++; w.rows%4096 == 0 {
		w.task.Add(4096)
	}
	_, err = file.Write(append(append(line, file.kind...), '\n'))
	return err
}

// open returns the file of a shape, and creates it the first time.
func (w *bulkWriter) open(s *shape) (*bulkFile, error) {
	if file := w.files[s.signature()]; file != nil {
		return file, nil
	}
	labels := s.labels
	if s.inSpace() {
		labels = labels[:len(labels)-1]
	}
	names, kind := &w.tables.Nodes, strings.Join(labels, string(listDelimiter))
	if s.isEdge() {
		names, kind = &w.tables.Edges, s.edgeType
	}
	name := fmt.Sprintf("part-%d.csv", len(w.files))
	f, err := os.Create(filepath.Join(w.dir, name))
	if err != nil {
		return nil, err
	}
	file := &bulkFile{Writer: bufio.NewWriterSize(f, 64<<10), file: f, kind: []byte(kind)}
	if kind == "" {
		// A line must not be blank.
		file.kind = []byte(`""`)
	}
	w.files[s.signature()], *names = file, append(*names, name)
	_, err = file.WriteString(s.bulkHeader(w.layout.Types[s.signature()]))
	return file, err
}

func (s *shape) bulkHeader(types []celltype.Type) string {
	var cells []string
	last := ":LABEL"
	if s.isEdge() {
		cells, last = []string{":START_ID(" + s.ends[0].label + ")", ":END_ID(" + s.ends[1].label + ")"}, ":TYPE"
	} else if len(s.spaces) > 0 {
		cells = []string{":ID(" + s.spaces[0] + ")"}
	}
	// The importer's int and float have 32 bits.
	widths := strings.NewReplacer("int", "long", "float", "double", "bool", "boolean")
	for i, name := range s.properties {
		if s.inSpace() && i == s.key {
			continue
		}
		if t := types[len(types)-len(s.properties)+i]; t != "" {
			name += ":" + widths.Replace(string(t))
		}
		cells = append(cells, name)
	}
	return strings.Join(append(cells, last), ",") + "\n"
}

func appendCell(dst []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return append(appendItem(append(dst, '"'), v), '"')
	case []any:
		separator := byte('"')
		for _, item := range v {
			dst, separator = appendItem(append(dst, separator), item), listDelimiter
		}
		return append(dst, '"')
	}
	return appendItem(dst, value)
}

func appendItem(dst []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return append(dst, strings.ReplaceAll(v, `"`, `""`)...)
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case float64:
		return strconv.AppendFloat(dst, v, 'g', -1, 64)
	case bool:
		return strconv.AppendBool(dst, v)
	case dbtype.Date:
		return v.Time().AppendFormat(dst, time.DateOnly)
	case dbtype.LocalDateTime:
		return v.Time().AppendFormat(dst, "2006-01-02T15:04:05.999999999")
	case time.Time:
		return v.AppendFormat(dst, time.RFC3339Nano)
	}
	return dst
}
