package bolt

import (
	"fmt"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// The tags of temporal and spatial values.
const (
	tagDate          = 'D'
	tagTime          = 'T'
	tagLocalTime     = 't'
	tagLocalDateTime = 'd'
	tagDuration      = 'E'
	tagPoint2D       = 'X'
	tagPoint3D       = 'Y'
	// From Bolt 5.0, and under 4.x's utc patch, a date-time counts seconds in UTC.
	tagOffsetDateTime = 'I'
	tagZonedDateTime  = 'i'
	// Before that it counts them on the local clock.
	tagLegacyOffsetDateTime = 'F'
	tagLegacyZonedDateTime  = 'f'
)

const secondsPerDay = 24 * 60 * 60

// offsetZone is the name by which the official driver knows a bare offset from a named zone.
const offsetZone = "Offset"

// AppendDate appends the date that is days after 1970-01-01.
func AppendDate(dst []byte, days int64) []byte { return appendInts(dst, tagDate, days) }

// AppendLocalDateTime appends a date-time without a zone, counted from 1970-01-01T00:00.
func AppendLocalDateTime(dst []byte, seconds, nanoseconds int64) []byte {
	return appendInts(dst, tagLocalDateTime, seconds, nanoseconds)
}

// AppendDateTime appends a Unix time that is shown offset seconds east of UTC.
func AppendDateTime(dst []byte, seconds, nanoseconds, offset int64) []byte {
	return appendInts(dst, tagOffsetDateTime, seconds, nanoseconds, offset)
}

// appendDateTime names the zone as the official driver does, unless no server would know the name.
func appendDateTime(dst []byte, t time.Time) []byte {
	zone := t.Location().String()
	if _, offset := t.Zone(); zone == offsetZone || zone == "Local" || zone == "" {
		return AppendDateTime(dst, t.Unix(), int64(t.Nanosecond()), int64(offset))
	}
	dst = AppendStructHeader(dst, tagZonedDateTime, 3)
	return AppendString(AppendInt(AppendInt(dst, t.Unix()), int64(t.Nanosecond())), zone)
}

func appendInts(dst []byte, tag byte, fields ...int64) []byte {
	dst = AppendStructHeader(dst, tag, len(fields))
	for _, field := range fields {
		dst = AppendInt(dst, field)
	}
	return dst
}

func appendPoint(dst []byte, tag byte, system uint32, coordinates ...float64) []byte {
	dst = AppendInt(AppendStructHeader(dst, tag, 1+len(coordinates)), int64(system))
	for _, c := range coordinates {
		dst = AppendFloat(dst, c)
	}
	return dst
}

// wallClock returns the time in UTC whose clock reads as t's does.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC()
}

func sinceMidnight(t time.Time) int64 {
	hour, minute, second := t.Clock()
	return int64(hour*3600+minute*60+second)*int64(time.Second) + int64(t.Nanosecond())
}

// typed returns a temporal or spatial structure as the official driver's type, and any other as it is.
func (s Structure) typed() (any, error) {
	n := func(i int) int64 { return s.Fields[i].(int64) }
	x := func(i int) float64 { return s.Fields[i].(float64) }
	switch {
	case s.is(tagDate, "i"):
		return dbtype.Date(time.Unix(n(0)*secondsPerDay, 0).UTC()), nil
	case s.is(tagLocalDateTime, "ii"):
		return dbtype.LocalDateTime(time.Unix(n(0), n(1)).UTC()), nil
	case s.is(tagLocalTime, "i"):
		return dbtype.LocalTime(time.Unix(0, n(0)).UTC()), nil
	case s.is(tagTime, "ii"):
		midnight := time.Date(1970, 1, 1, 0, 0, 0, 0, time.FixedZone(offsetZone, int(n(1))))
		return dbtype.Time(midnight.Add(time.Duration(n(0)))), nil
	case s.is(tagOffsetDateTime, "iii"):
		return time.Unix(n(0), n(1)).In(time.FixedZone(offsetZone, int(n(2)))), nil
	case s.is(tagZonedDateTime, "iis"):
		zone, err := time.LoadLocation(s.Fields[2].(string))
		if err != nil {
			return nil, fmt.Errorf("date-time: %w", err)
		}
		return time.Unix(n(0), n(1)).In(zone), nil
	case s.is(tagDuration, "iiii"):
		return dbtype.Duration{Months: n(0), Days: n(1), Seconds: n(2), Nanos: int(n(3))}, nil
	case s.is(tagPoint2D, "iff"):
		return dbtype.Point2D{SpatialRefId: uint32(n(0)), X: x(1), Y: x(2)}, nil
	case s.is(tagPoint3D, "ifff"):
		return dbtype.Point3D{SpatialRefId: uint32(n(0)), X: x(1), Y: x(2), Z: x(3)}, nil
	}
	return s, nil
}

// is checks the tag, and the fields against a letter each: i for an integer, f for a float, s for a string.
func (s Structure) is(tag byte, shape string) bool {
	if s.Tag != tag || len(s.Fields) != len(shape) {
		return false
	}
	for i, field := range s.Fields {
		var letter byte
		switch field.(type) {
		case int64:
			letter = 'i'
		case float64:
			letter = 'f'
		case string:
			letter = 's'
		}
		if letter != shape[i] {
			return false
		}
	}
	return true
}
