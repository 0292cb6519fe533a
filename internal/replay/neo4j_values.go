package replay

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// encodeParameters turns the parameters as Neo4j logs them into a PackStream map. They look like
// Cypher and are not: nothing in a string or key is escaped, null is <null>, and a date is {date: '2020-01-02'}.
func encodeParameters(text string) ([]byte, error) {
	if text == "" || text == "{}" {
		return nil, nil
	}
	p := printed{rest: text}
	var entries map[string]any
	if p.expect("{"); !p.failed {
		entries = p.entries(0)
	}
	if p.failed || p.rest != "" {
		return nil, fmt.Errorf("queryParameters cannot be read from its character %d on: a value may be cut short (see db.logs.query.max_parameter_length), or nested over %d deep",
			utf8.RuneCountInString(strings.TrimSuffix(text, p.rest))+1, bolt.MaxDepth)
	}
	return bolt.AppendValue(nil, entries)
}

// A printed is the unread part of a logged value. After a failure it reads no further.
type printed struct {
	rest   string
	failed bool
}

func (p *printed) accept(start string) bool {
	if p.failed || !strings.HasPrefix(p.rest, start) {
		return false
	}
	p.rest = p.rest[len(start):]
	return true
}

func (p *printed) expect(start string) { p.failed = !p.accept(start) }

// value reads an item of a list, or else of a map.
func (p *printed) value(inList bool, depth int) any {
	p.failed = p.failed || depth >= bolt.MaxDepth
	switch {
	case p.failed, p.accept("<null>"):
		return nil
	case p.accept("true"):
		return true
	case p.accept("false"):
		return false
	case p.accept("'"):
		return p.text(inList)
	case p.accept("["):
		return p.items(depth + 1)
	case strings.HasPrefix(p.rest, `{geometry: {type: "Point"`):
		return p.point()
	case p.accept("{"):
		return temporal(p.entries(depth + 1))
	}
	return p.number()
}

func (p *printed) items(depth int) []any {
	items := []any{}
	if p.accept("]") {
		return items
	}
	for more := true; more; more = p.accept(", ") {
		items = append(items, p.value(true, depth))
	}
	p.expect("]")
	return items
}

func (p *printed) entries(depth int) map[string]any {
	entries := map[string]any{}
	if p.accept("}") {
		return entries
	}
	for more := true; more; more = p.accept(", ") {
		key := keyAt(p.rest)
		if p.expect(key + ": "); !p.failed {
			entries[key] = p.value(false, depth)
		}
	}
	p.expect("}")
	return entries
}

// keyAt returns the start of a text up to the first character that a key is taken not to have.
func keyAt(text string) string {
	return text[:max(0, strings.IndexAny(text, ":,'{}[]"))]
}

// text ends a string at the first quote after which its list or map can go on, so that O'Brien stays whole.
func (p *printed) text(inList bool) string {
	for i := range len(p.rest) {
		if p.rest[i] == '\'' && canFollow(p.rest[i+1:], inList) {
			text := p.rest[:i]
			p.rest = p.rest[i+1:]
			return text
		}
	}
	p.failed = true
	return ""
}

var valueStart = regexp.MustCompile(`^(['[{\d-]|<null>|true|false|NaN|Infinity)`)

func canFollow(rest string, inList bool) bool {
	next, more := strings.CutPrefix(rest, ", ")
	switch {
	case more && inList:
		return valueStart.MatchString(next[:min(len(next), len("Infinity"))])
	case more:
		return strings.HasPrefix(next[len(keyAt(next)):], ": ")
	case inList && strings.HasPrefix(rest, "]"), !inList && strings.HasPrefix(rest, "}"):
		return len(rest) == 1 || strings.IndexByte(",]}", rest[1]) >= 0
	}
	return false
}

func (p *printed) number() any {
	text := p.rest[:max(0, strings.IndexAny(p.rest, ",]}"))]
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		p.expect(text)
		return n
	}
	x, err := strconv.ParseFloat(text, 64)
	p.failed = err != nil
	p.expect(text)
	return x
}

var pointEnd = regexp.MustCompile(`^, crs: \{type: link, properties: \{href: "[^"]*", code: (\d{1,9})\}\}\}\}`)

func (p *printed) point() any {
	p.expect(`{geometry: {type: "Point", coordinates: [`)
	var at []float64
	for more := !p.failed; more; more = p.accept(", ") {
		x, _ := p.number().(float64)
		at = append(at, x)
	}
	p.expect("]")
	end := pointEnd.FindStringSubmatch(p.rest)
	if p.failed = p.failed || end == nil || len(at) < 2 || len(at) > 3; p.failed {
		return nil
	}
	p.expect(end[0])
	system, _ := strconv.ParseUint(end[1], 10, 32)
	if len(at) == 2 {
		return dbtype.Point2D{SpatialRefId: uint32(system), X: at[0], Y: at[1]}
	}
	return dbtype.Point3D{SpatialRefId: uint32(system), X: at[0], Y: at[1], Z: at[2]}
}

// temporal returns the date, time or duration that a map stands for, or else the map.
func temporal(entries map[string]any) any {
	if len(entries) != 1 {
		return entries
	}
	for _, key := range []string{"date", "localDateTime", "datetime", "localTime", "time"} {
		if text, _ := entries[key].(string); isoTime.MatchString(text) {
			if value, err := (celltype.Parser{Type: celltype.Type(strings.ToLower(key))}).Parse(text); err == nil {
				return value
			}
		}
	}
	parts, _ := entries["duration"].(map[string]any)
	var numbers []int64
	for _, key := range []string{"months", "days", "seconds", "nanos"} {
		if n, ok := parts[key].(int64); ok {
			numbers = append(numbers, n)
		}
	}
	if len(parts) != 4 || len(numbers) != 4 {
		return entries
	}
	return dbtype.Duration{Months: numbers[0], Days: numbers[1], Seconds: numbers[2], Nanos: int(numbers[3])}
}

// isoTime matches the start of a date or a time of day as Java writes it.
var isoTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d(T|$)|\d\d:\d\d)`)
