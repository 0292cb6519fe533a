package querygen

import (
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A timeType is a temporal type that counts units since 1970.
type timeType struct {
	name    string
	seconds int64 // in one unit
	encode  func(dst []byte, units int64) []byte
}

func dateType() timeType { return timeType{"date", 24 * 60 * 60, bolt.AppendDate} }

func localDateTimeType() timeType {
	return timeType{"localdatetime", 1, func(dst []byte, s int64) []byte { return bolt.AppendLocalDateTime(dst, s, 0) }}
}

func dateTimeType() timeType {
	return timeType{"datetime", 1, func(dst []byte, s int64) []byte { return bolt.AppendDateTime(dst, s, 0, 0) }}
}

func (t timeType) source(key uint64, ends []string) (*Source, error) {
	units := make([]int64, len(ends))
	for i, end := range ends {
		parsed, err := celltype.Parser{Type: celltype.DateTime}.Parse(end)
		moment, ok := parsed.(time.Time)
		if err != nil || !ok {
			return nil, fmt.Errorf("%q is not a date: write it as 2024-12-31 or 2024-12-31T23:59:00", end)
		}
		units[i] = moment.Truncate(time.Duration(t.seconds)*time.Second).Unix() / t.seconds
	}
	if len(units) == 2 && units[0] > units[1] {
		return nil, fmt.Errorf("%s is after %s", ends[0], ends[1])
	}
	first, n, err := span(units)
	if err != nil {
		return nil, err
	}
	return &Source{limit: Unlimited, size: 1, encode: func(dst []byte, i uint64) []byte {
		s := streamAt(key, i)
		return t.encode(dst, first+int64(s.below(n)))
	}}, nil
}
