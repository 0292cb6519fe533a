package celltype

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// A Unit is what a time that is written as a number counts.
type Unit string

// The units of times since 1970.
const (
	Seconds      Unit = "seconds"
	Milliseconds Unit = "milliseconds"
	Microseconds Unit = "microseconds"
)

// Choices lists the units.
func (Unit) Choices() []string {
	return []string{string(Seconds), string(Milliseconds), string(Microseconds)}
}

// ErrUnit says that the size of a number does not show which time it is.
var ErrUnit = errors.New("a number of this size need not be milliseconds since 1970")

// atOffset returns a zone that the driver sends as an offset. It sends any other by its name.
func atOffset(seconds int) *time.Location { return time.FixedZone("Offset", seconds) }

// loadedZones spares a read of the zone's file for every cell.
var loadedZones sync.Map

func parseZone(name string) (*time.Location, error) {
	for _, layout := range []string{"Z07:00", "Z0700", "Z07"} {
		if at, err := time.Parse(layout, name); err == nil {
			_, offset := at.Zone()
			return atOffset(offset), nil
		}
	}
	if zone, known := loadedZones.Load(name); known {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%.60q is not a time zone; write it like Europe/Oslo or +01:00", name)
	}
	loadedZones.Store(strings.Clone(name), zone)
	return zone, nil
}

func (p Parser) instant(t Type, cell string) (any, error) {
	var at time.Time
	var ok bool
	if count, err := strconv.ParseInt(cell, 10, 64); err == nil && !p.Importer {
		if at, ok = p.sinceEpoch(count); !ok {
			return nil, fmt.Errorf("%s is not a %s: %w", cell, t, ErrUnit)
		}
	} else if at, ok = p.parseInstant(cell); !ok {
		return nil, fmt.Errorf("%.60q is not a %s; write it like 2024-01-31 or 2024-01-31T12:00:00Z", cell, t)
	}
	switch t {
	case Date:
		return dbtype.Date(time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)), nil
	case LocalDateTime:
		return dbtype.LocalDateTime(at.UTC()), nil
	}
	return at, nil
}

func (p Parser) sinceEpoch(count int64) (time.Time, bool) {
	at, ok := time.UnixMilli(count), true
	switch p.Unit {
	case Seconds:
		at = time.Unix(count, 0)
	case Microseconds:
		at = time.UnixMicro(count)
	case "":
		// As seconds, these would be after the year 2286. Smaller ones may be seconds, a spreadsheet's days or 20240131.
		size := max(count, -count)
		ok = size < 1e13 && (size >= 1e10 || count%(1000*secondsPerDay) == 0)
	}
	return at.In(atOffset(0)), ok
}

// parseInstant reads ISO 8601 as Cypher does, and also with a space before the time.
func (p Parser) parseInstant(cell string) (time.Time, bool) {
	// Large files nearly always have this form, which is several times faster to read.
	if at, err := time.Parse(time.RFC3339, cell); err == nil {
		_, offset := at.Zone()
		return at.In(atOffset(offset)), true
	}
	date, rest, timed := strings.Cut(strings.Replace(cell, " ", "T", 1), "T")
	day, ok := p.parseDate(date)
	if !timed {
		rest = "00"
	}
	at, isTime := p.onDay(day, rest)
	return at, ok && isTime
}

var weekOrQuarter = regexp.MustCompile(`^(\d{4})-?(?:W(\d\d)-?([1-7])?|Q([1-4])-?(\d\d)?)$`)

func (p Parser) parseDate(text string) (time.Time, bool) {
	layouts := []string{time.DateOnly, "2006/01/02"}
	if p.Importer {
		// Elsewhere these are more likely other numbers, or a date that lost a part.
		layouts = append(layouts, "2006-1-2", "20060102", "2006-01", "200601", "2006-002", "2006002", "2006")
	}
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, true
		}
	}
	match := weekOrQuarter.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}, false
	}
	year, week, quarter, day := digits(match[1]), digits(match[2]), digits(match[4]), digits(cmp.Or(match[3], match[5], "1"))
	if quarter > 0 {
		at := time.Date(year, time.Month(3*quarter-2), day, 0, 0, 0, 0, time.UTC)
		return at, (int(at.Month())+2)/3 == quarter
	}
	// The 4th of January is always in week 1.
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	at := fourth.AddDate(0, 0, 7*(week-1)+day-1-(int(fourth.Weekday())+6)%7)
	_, got := at.ISOWeek()
	return at, got == week
}

// digits returns the number that a pattern has matched, or zero.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// onDay returns the moment of a day at a time such as 12:30, 123000.5+01:00 or 12:30[Europe/Oslo].
func (p Parser) onDay(day time.Time, text string) (time.Time, bool) {
	text, name, named := strings.Cut(text, "[")
	zone, offset := cmp.Or(p.zone, atOffset(0)), ""
	var err error
	if i := strings.IndexAny(text, "Z+-"); i >= 0 {
		text, offset = text[:i], text[i:]
		if zone, err = parseZone(offset); err != nil {
			return day, false
		}
	}
	shown := zone
	if named {
		if shown, err = parseZone(strings.TrimSuffix(name, "]")); err != nil {
			return day, false
		}
	}
	if offset == "" {
		zone = shown
	}
	for _, layout := range []string{"15:04:05", "15:04", "150405", "1504", "15"} {
		if clock, err := time.Parse(layout, text); err == nil {
			return inZone(day.Add(clock.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC))), zone).In(shown), true
		}
	}
	return day, false
}

// inZone returns the moment at which a zone's clocks show wall. Around a change of the clocks
// it takes the offset before the change, as Cypher does; time.Date leaves that open.
func inZone(wall time.Time, zone *time.Location) time.Time {
	_, before := wall.Add(-24 * time.Hour).In(zone).Zone()
	early := wall.Add(-time.Duration(before) * time.Second)
	_, after := early.In(zone).Zone()
	late := wall.Add(-time.Duration(after) * time.Second)
	if _, offset := late.In(zone).Zone(); offset == after {
		return late
	}
	return early
}

func (p Parser) timeOfDay(t Type, cell string) (any, error) {
	at, ok := p.onDay(time.Unix(0, 0).UTC(), strings.TrimPrefix(cell, "T"))
	switch {
	case !ok || t == LocalTime && strings.ContainsAny(cell, "Z+-[") || !p.Importer && !strings.Contains(cell, ":"):
		return nil, fmt.Errorf("%.60q is not a %s; write it like 08:30:00", cell, t)
	case t == LocalTime:
		return dbtype.LocalTime(at), nil
	case at.Location().String() != "Offset" && at.Location() != time.UTC:
		return nil, fmt.Errorf("%.60q has no date, so the offset of %s is not known; write one such as +01:00", cell, at.Location())
	}
	_, offset := at.Zone()
	return dbtype.Time(at.In(atOffset(offset))), nil
}
