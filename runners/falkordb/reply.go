package falkordb

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
)

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

// item returns a member of a reply's array, or the zero value if it is missing or of another type.
func item[T any](array any, i int) (value T) {
	if items := list(array); i < len(items) {
		value, _ = items[i].(T)
	}
	return value
}

// decodeReply reads a compact reply: the header, the rows and the statistics, or only the last.
// That form has numbers for labels, types and keys, whose names lookUp gets from a procedure.
func decodeReply(reply any, lookUp func(procedure string) ([][]any, error)) (*database.Result, error) {
	parts := list(reply)
	if len(parts) != 1 && len(parts) != 3 {
		return nil, fmt.Errorf("%w: %.200v", database.ErrUnexpectedAnswer, fmt.Sprint(reply))
	}
	result := &database.Result{Growth: growth(list(parts[len(parts)-1]))}
	if len(parts) == 1 {
		return result, nil
	}
	for _, column := range list(parts[0]) {
		result.Columns = append(result.Columns, item[string](column, 1))
	}
	d := decoder{lookUp: lookUp, names: map[string][][]any{}}
	for _, row := range list(parts[1]) {
		if len(list(row)) != len(result.Columns) {
			return nil, fmt.Errorf("%w: %d values for %d columns", database.ErrUnexpectedAnswer, len(list(row)), len(result.Columns))
		}
		result.Rows = append(result.Rows, d.cells(row))
	}
	return result, d.err
}

func growth(statistics []any) database.Counts {
	counts := map[string]int64{}
	for _, line := range statistics {
		name, number, _ := strings.Cut(fmt.Sprint(line), ": ")
		counts[name], _ = strconv.ParseInt(number, 10, 64)
	}
	return database.Counts{
		Nodes: counts["Nodes created"] - counts["Nodes deleted"],
		Edges: counts["Relationships created"] - counts["Relationships deleted"],
	}
}

// The types of a cell.
const (
	typeNull = iota + 1
	typeString
	typeInteger
	typeBoolean
	typeFloat
	typeList
	typeEdge
	typeNode
	typePath
	typeMap
	typePoint
	typeVector
	typeDateTime
	typeDate
	typeTime
	typeDuration
)

// A decoder turns cells into values, and keeps the first error.
type decoder struct {
	lookUp func(procedure string) ([][]any, error)
	names  map[string][][]any
	err    error
}

func (d *decoder) cells(array any) []any {
	values := make([]any, len(list(array)))
	for i, cell := range list(array) {
		values[i] = d.cell(cell)
	}
	return values
}

func (d *decoder) cell(cell any) any { return d.value(item[int64](cell, 0), item[any](cell, 1)) }

func (d *decoder) value(kind int64, raw any) any {
	seconds, _ := raw.(int64)
	switch moment := time.Unix(seconds, 0).UTC(); kind {
	case typeNull, typeString, typeInteger:
		return raw
	case typeBoolean:
		return raw == "true"
	case typeFloat:
		return d.float(raw)
	case typeList:
		return d.cells(raw)
	case typeMap:
		entries := map[string]any{}
		for i := 0; i < len(list(raw)); i += 2 {
			entries[item[string](raw, i)] = d.cell(item[any](raw, i+1))
		}
		return entries
	case typeNode:
		return d.node(raw)
	case typeEdge:
		return d.edge(raw)
	case typePath:
		return d.path(raw)
	case typePoint:
		const wgs84 = 4326
		return dbtype.Point2D{SpatialRefId: wgs84, X: d.float(item[any](raw, 1)), Y: d.float(item[any](raw, 0))}
	case typeVector:
		numbers := make([]any, len(list(raw)))
		for i, text := range list(raw) {
			numbers[i] = d.float(text)
		}
		return numbers
	case typeDateTime:
		return dbtype.LocalDateTime(moment)
	case typeDate:
		return dbtype.Date(moment)
	case typeTime:
		return dbtype.LocalTime(moment)
	case typeDuration:
		return dbtype.Duration{Seconds: seconds}
	}
	d.err = cmp.Or(d.err, fmt.Errorf("%w: a value of type %d", database.ErrUnexpectedAnswer, kind))
	return nil
}

func (d *decoder) float(raw any) float64 {
	// C gives NaN a sign.
	number, err := strconv.ParseFloat(strings.Replace(fmt.Sprint(raw), "-nan", "nan", 1), 64)
	d.err = cmp.Or(d.err, err)
	return number
}

func (d *decoder) name(procedure string, number any) string {
	if d.names[procedure] == nil && d.err == nil {
		d.names[procedure], d.err = d.lookUp(procedure)
	}
	if i, ok := number.(int64); ok && i >= 0 && i < int64(len(d.names[procedure])) {
		return item[string](d.names[procedure][i], 0)
	}
	d.err = cmp.Or(d.err, fmt.Errorf("%w: db.%s() has no number %v", database.ErrUnexpectedAnswer, procedure, number))
	return ""
}

func (d *decoder) properties(array any) map[string]any {
	properties := map[string]any{}
	for _, p := range list(array) {
		properties[d.name("propertyKeys", item[any](p, 0))] = d.value(item[int64](p, 1), item[any](p, 2))
	}
	return properties
}

func id(array any, i int) string { return strconv.FormatInt(item[int64](array, i), 10) }

func (d *decoder) node(raw any) dbtype.Node {
	node := dbtype.Node{ElementId: id(raw, 0), Props: d.properties(item[any](raw, 2))}
	for _, label := range item[[]any](raw, 1) {
		node.Labels = append(node.Labels, d.name("labels", label))
	}
	return node
}

func (d *decoder) edge(raw any) dbtype.Relationship {
	return dbtype.Relationship{
		ElementId: id(raw, 0), Type: d.name("relationshipTypes", item[any](raw, 1)),
		StartElementId: id(raw, 2), EndElementId: id(raw, 3), Props: d.properties(item[any](raw, 4)),
	}
}

func (d *decoder) path(raw any) (path dbtype.Path) {
	for _, cell := range list(item[any](item[any](raw, 0), 1)) {
		path.Nodes = append(path.Nodes, d.node(item[any](cell, 1)))
	}
	for _, cell := range list(item[any](item[any](raw, 1), 1)) {
		path.Relationships = append(path.Relationships, d.edge(item[any](cell, 1)))
	}
	if len(path.Nodes) != len(path.Relationships)+1 {
		d.err = cmp.Or(d.err, fmt.Errorf("%w: a path of %d nodes and %d edges", database.ErrUnexpectedAnswer, len(path.Nodes), len(path.Relationships)))
		return dbtype.Path{}
	}
	return path
}
