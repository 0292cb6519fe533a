package bolt

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// MaxDepth bounds how deeply lists, maps and structures nest in one value.
const MaxDepth = 128

// ErrTooDeep says that a value nests deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("lists and maps nest more than %d deep", MaxDepth)

// A Structure is a PackStream structure without a Go type of its own, such as a node or a message.
type Structure struct {
	Tag    byte
	Fields []any
}

// AppendValue appends a Cypher value: nil, a bool, a number, a string, []byte, a
// slice, a map with string keys, a time.Time, or one of the official driver's
// temporal and spatial types. Map keys are sorted, so equal values give equal bytes.
func AppendValue(dst []byte, v any) ([]byte, error) { return appendValue(dst, v, 0) }

func appendValue(dst []byte, v any, depth int) ([]byte, error) {
	if depth > MaxDepth {
		return dst, ErrTooDeep
	}
	switch v := v.(type) {
	case nil:
		return AppendNull(dst), nil
	case int64:
		return AppendInt(dst, v), nil
	case string:
		return AppendString(dst, v), nil
	case []byte:
		return AppendBytes(dst, v), nil
	case []any:
		return appendItems(AppendListHeader(dst, len(v)), v, depth)
	case map[string]any:
		return appendMap(dst, v, depth)
	case Structure:
		return appendItems(AppendStructHeader(dst, v.Tag, len(v.Fields)), v.Fields, depth)
	case time.Time:
		return appendDateTime(dst, v), nil
	case dbtype.Date:
		return AppendDate(dst, wallClock(v.Time()).Truncate(24*time.Hour).Unix()/secondsPerDay), nil
	case dbtype.LocalDateTime:
		return AppendLocalDateTime(dst, wallClock(v.Time()).Unix(), int64(v.Time().Nanosecond())), nil
	case dbtype.LocalTime:
		return appendInts(dst, tagLocalTime, sinceMidnight(v.Time())), nil
	case dbtype.Time:
		_, offset := v.Time().Zone()
		return appendInts(dst, tagTime, sinceMidnight(v.Time()), int64(offset)), nil
	case dbtype.Duration:
		return appendInts(dst, tagDuration, v.Months, v.Days, v.Seconds, int64(v.Nanos)), nil
	case dbtype.Point2D:
		return appendPoint(dst, tagPoint2D, v.SpatialRefId, v.X, v.Y), nil
	case dbtype.Point3D:
		return appendPoint(dst, tagPoint3D, v.SpatialRefId, v.X, v.Y, v.Z), nil
	}
	return appendReflected(dst, reflect.ValueOf(v), depth)
}

// appendReflected covers the other widths of number, and typed slices and maps.
func appendReflected(dst []byte, v reflect.Value, depth int) ([]byte, error) {
	switch {
	case v.Kind() == reflect.Bool:
		return AppendBool(dst, v.Bool()), nil
	case v.Kind() == reflect.String:
		return AppendString(dst, v.String()), nil
	case v.CanInt():
		return AppendInt(dst, v.Int()), nil
	case v.CanUint():
		if v.Uint() > math.MaxInt64 {
			return dst, fmt.Errorf("%d is too large for a 64-bit integer", v.Uint())
		}
		return AppendInt(dst, int64(v.Uint())), nil
	case v.CanFloat():
		return AppendFloat(dst, v.Float()), nil
	case v.Kind() == reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = v.Index(i).Interface()
		}
		return appendValue(dst, items, depth)
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		entries := make(map[string]any, v.Len())
		for key, value := range v.Seq2() {
			entries[key.String()] = value.Interface()
		}
		return appendMap(dst, entries, depth)
	}
	return dst, fmt.Errorf("a %s cannot be a Cypher parameter", v.Type())
}

func appendItems(dst []byte, items []any, depth int) (_ []byte, err error) {
	for _, item := range items {
		if dst, err = appendValue(dst, item, depth+1); err != nil {
			break
		}
	}
	return dst, err
}

func appendMap(dst []byte, m map[string]any, depth int) (_ []byte, err error) {
	dst = AppendMapHeader(dst, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if dst, err = appendValue(AppendString(dst, key), m[key], depth+1); err != nil {
			break
		}
	}
	return dst, err
}
