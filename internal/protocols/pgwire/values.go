package pgwire

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// values turns a PackStream map into the values of a Bind message. Scalars cost no allocation.
type values struct{ scalars []scalar }

type scalar struct {
	bolt.Token
	name, text []byte
}

func (v *values) append(out []byte, names []string, packed []byte) ([]byte, error) {
	if len(names) == 0 {
		return out, nil
	}
	if !v.readScalars(packed) {
		return appendDecoded(out, names, packed)
	}
	for _, name := range names {
		i := slices.IndexFunc(v.scalars, func(s scalar) bool { return string(s.name) == name })
		if i < 0 {
			return out, missing(name)
		}
		start, s := len(out), v.scalars[i]
		out = append(out, 0xff, 0xff, 0xff, 0xff)
		switch s.Kind {
		case bolt.KindNull:
			continue
		case bolt.KindBool:
			out = strconv.AppendBool(out, s.N == 1)
		case bolt.KindInt:
			out = strconv.AppendInt(out, s.N, 10)
		case bolt.KindFloat:
			out = appendFloat(out, s.Float())
		default:
			out = append(out, s.text...)
		}
		binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	}
	return out, nil
}

// readScalars reports whether packed is a map of nothing else.
func (v *values) readScalars(packed []byte) bool {
	c := bolt.NewCursor(packed)
	entries := c.Next()
	v.scalars = v.scalars[:0]
	for i := int64(0); entries.Kind == bolt.KindMap && i < entries.N; i++ {
		s := scalar{name: c.Key()}
		switch s.Token = c.Next(); s.Kind {
		case bolt.KindString:
			s.text = c.Take(s.Token)
		case bolt.KindBytes, bolt.KindList, bolt.KindMap, bolt.KindStruct:
			return false
		}
		v.scalars = append(v.scalars, s)
	}
	return entries.Kind == bolt.KindMap && c.End() == nil
}

func appendDecoded(out []byte, names []string, packed []byte) ([]byte, error) {
	params, err := bolt.DecodeMap(packed)
	if err != nil {
		return out, err
	}
	texts, err := Texts(names, params)
	for _, text := range texts {
		size := uint32(len(text))
		if text == nil {
			size = math.MaxUint32
		}
		out = append(binary.BigEndian.AppendUint32(out, size), text...)
	}
	return out, err
}

func missing(name string) error { return fault.Input("the parameter $%s has no value", name) }

// Texts returns the named parameters as the server reads them. A null is nil.
func Texts(names []string, params map[string]any) (texts [][]byte, err error) {
	texts = make([][]byte, len(names))
	for i, name := range names {
		value, given := params[name]
		if !given {
			return nil, missing(name)
		} else if value == nil {
			continue
		}
		if texts[i], err = AppendText([]byte{}, value); err != nil {
			return nil, fault.Input("PostgreSQL cannot take the parameter %q: %w", name, err)
		}
	}
	return texts, nil
}

// AppendText appends a value that is not null. A list becomes an array, and a map, or a list with maps, JSON.
func AppendText(dst []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case string:
		return append(dst, v...), nil
	case int64:
		return strconv.AppendInt(dst, v, 10), nil
	case float64:
		return appendFloat(dst, v), nil
	case bool:
		return strconv.AppendBool(dst, v), nil
	case []byte:
		return hex.AppendEncode(append(dst, `\x`...), v), nil
	case dbtype.Date:
		return v.Time().AppendFormat(dst, time.DateOnly), nil
	case dbtype.LocalDateTime:
		return v.Time().AppendFormat(dst, "2006-01-02T15:04:05.999999999"), nil
	case dbtype.LocalTime:
		return v.Time().AppendFormat(dst, "15:04:05.999999999"), nil
	case dbtype.Time:
		return v.Time().AppendFormat(dst, "15:04:05.999999999-07:00"), nil
	case time.Time:
		return v.AppendFormat(dst, time.RFC3339Nano), nil
	case dbtype.Duration:
		return fmt.Appendf(dst, "%+d mons %+d days %+d secs %+d microseconds", v.Months, v.Days, v.Seconds, v.Nanos/1000), nil
	case map[string]any:
		return appendJSON(dst, v)
	case []any:
		if slices.ContainsFunc(v, func(item any) bool { _, isMap := item.(map[string]any); return isMap }) {
			return appendJSON(dst, v)
		}
		return appendArray(dst, v)
	}
	return dst, fmt.Errorf("it has no type for a %T", value)
}

// appendFloat spells the infinities and NaN as Go does, which the server also reads.
func appendFloat(dst []byte, v float64) []byte { return strconv.AppendFloat(dst, v, 'g', -1, 64) }

func appendArray(dst []byte, items []any) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch v := item.(type) {
		case nil:
			dst = append(dst, "NULL"...)
		case []any, int64, float64, bool:
			dst, err = AppendText(dst, v)
		default:
			var text []byte
			text, err = AppendText(nil, v)
			dst = append(append(append(dst, '"'), itemEscapes.Replace(string(text))...), '"')
		}
		if err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

var itemEscapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

func appendJSON(dst []byte, value any) ([]byte, error) {
	plain, err := forJSON(value)
	text, marshalErr := json.Marshal(plain)
	return append(dst, text...), errors.Join(err, marshalErr)
}

// forJSON replaces what JSON lacks with its text.
func forJSON(value any) (_ any, err error) {
	switch v := value.(type) {
	case nil, string, int64, float64, bool:
		return v, nil
	case []any:
		items := make([]any, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			items[i], err = forJSON(v[i])
		}
		return items, err
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key, item := range v {
			if entries[key], err = forJSON(item); err != nil {
				return nil, err
			}
		}
		return entries, nil
	}
	text, err := AppendText(nil, value)
	return string(text), err
}
