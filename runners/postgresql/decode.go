package postgresql

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// A decoder turns the texts of one result into the values of a database.Result. A whole row of a table is a node or an edge.
type decoder struct {
	ctx     context.Context
	pg      *pgconn.PgConn
	library *pgtype.Map
	// asked has what the server said of the types that are not built in.
	asked map[uint32]*ownType
}

// An ownType is the row of a table, an array of item, or neither.
type ownType struct {
	table string
	item  uint32
	// columns and types are the table's.
	columns []string
	types   []uint32
}

func newDecoder(ctx context.Context, pg *pgconn.PgConn) *decoder {
	return &decoder{ctx: ctx, pg: pg, library: pgtype.NewMap(), asked: map[uint32]*ownType{}}
}

func (d *decoder) value(oid uint32, text []byte) (any, error) {
	if text == nil {
		return nil, nil
	}
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.NumericOID:
		// The sum of integers is a numeric without a point.
		return number(string(text))
	case pgtype.Float4OID, pgtype.Float8OID:
		return strconv.ParseFloat(string(text), 64)
	case pgtype.BoolOID, pgtype.ByteaOID, pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID, pgtype.TimeOID, pgtype.IntervalOID:
		return d.byLibrary(oid, text)
	case pgtype.TimetzOID:
		return zonedTime(string(text))
	case pgtype.JSONOID, pgtype.JSONBOID:
		return fromJSON(text)
	}
	if t, known := d.library.TypeForOID(oid); known {
		if array, ok := t.Codec.(*pgtype.ArrayCodec); ok {
			return d.list(array.ElementType.OID, text)
		}
		return string(text), nil
	}
	switch t, err := d.ask(oid); {
	case err != nil:
		return nil, err
	case t.table != "":
		return d.element(t, text)
	case t.item != 0:
		return d.list(t.item, text)
	}
	return string(text), nil
}

func number(text string) (any, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	return strconv.ParseFloat(text, 64)
}

func (d *decoder) byLibrary(oid uint32, text []byte) (any, error) {
	t, _ := d.library.TypeForOID(oid)
	value, err := t.Codec.DecodeValue(d.library, oid, pgtype.TextFormatCode, text)
	switch v := value.(type) {
	case time.Time:
		return map[uint32]any{pgtype.DateOID: dbtype.Date(v), pgtype.TimestampOID: dbtype.LocalDateTime(v), pgtype.TimestamptzOID: v.UTC()}[oid], err
	case pgtype.Time:
		return dbtype.LocalTime(time.UnixMicro(v.Microseconds).UTC()), err
	case pgtype.Interval:
		clock := time.UnixMicro(v.Microseconds)
		return dbtype.Duration{Months: int64(v.Months), Days: int64(v.Days), Seconds: clock.Unix(), Nanos: clock.Nanosecond()}, err
	case pgtype.InfinityModifier:
		return v.String(), err
	}
	return value, err
}

func zonedTime(text string) (any, error) {
	t, err := time.Parse("15:04:05-07", text)
	if err != nil {
		t, err = time.Parse("15:04:05-07:00", text)
	}
	return dbtype.Time(t), err
}

func fromJSON(text []byte) (value any, err error) {
	reader := json.NewDecoder(bytes.NewReader(text))
	reader.UseNumber()
	err = reader.Decode(&value)
	return withNumbers(value), err
}

func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		value, _ = number(v.String())
	case []any:
		for i := range v {
			v[i] = withNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withNumbers(v[key])
		}
	}
	return value
}

func (d *decoder) list(item uint32, text []byte) (_ any, err error) {
	var array pgtype.Array[[]byte]
	if err := d.library.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, text, &array); err != nil {
		return nil, err
	}
	items := make([]any, len(array.Elements))
	for i, element := range array.Elements {
		if items[i], err = d.value(item, element); err != nil {
			return nil, err
		}
	}
	// Each further dimension is a level of lists.
	for i := len(array.Dims) - 1; i > 0; i-- {
		var lists []any
		for size := int(array.Dims[i].Length); len(items) > 0; items = items[size:] {
			lists = append(lists, items[:size:size])
		}
		items = lists
	}
	return items, nil
}

func (d *decoder) ask(oid uint32) (*ownType, error) {
	if t := d.asked[oid]; t != nil {
		return t, nil
	}
	result, err := query(d.ctx, d.pg, `
		SELECT coalesce(c.relname, '')::text, CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE 0 END, a.attname::text, a.atttypid
		FROM pg_type t LEFT JOIN pg_class c ON c.oid = t.typrelid
		LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE t.oid = $oid ORDER BY a.attnum`, map[string]any{"oid": int64(oid)})
	if err != nil {
		return nil, err
	}
	t := &ownType{}
	for _, row := range result.Rows {
		t.table, t.item = row[0].(string), uint32(row[1].(int64))
		if name, ok := row[2].(string); ok {
			t.columns, t.types = append(t.columns, name), append(t.types, uint32(row[3].(int64)))
		}
	}
	d.asked[oid] = t
	return t, nil
}

// element reads a table's row. An edge knows its ends by the texts of their keys, and a node by that of its idColumn.
func (d *decoder) element(t *ownType, text []byte) (any, error) {
	properties, keys := map[string]any{}, map[string]string{}
	cells := pgtype.NewCompositeTextScanner(d.library, text)
	for i, name := range t.columns {
		if !cells.Next() {
			return nil, fmt.Errorf("%.60q is not a row of %s", text, t.table)
		}
		value, err := d.value(t.types[i], cells.Bytes())
		switch {
		case err != nil:
			return nil, err
		case isKeyColumn(name):
			keys[name] = string(cells.Bytes())
		case value != nil:
			properties[name] = value
		}
	}
	if start, isEdge := keys[fromColumn]; isEdge {
		edgeType, _, _ := strings.Cut(t.table, "(")
		return dbtype.Relationship{Type: edgeType, Props: properties, StartElementId: start, EndElementId: keys[toColumn]}, nil
	}
	return dbtype.Node{Labels: labelsOf(t.table), Props: properties, ElementId: keys[idColumn]}, nil
}
