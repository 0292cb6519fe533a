// Package celltype turns the text of a table's cell into a Cypher value, as the official driver takes it.
package celltype

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// A Type is a kind of Cypher value. With [] after it, it is a list of that type.
type Type string

// The types of cells.
const (
	String Type = "string"
	Int    Type = "int"
	Float  Type = "float"
	Bool   Type = "bool"
	Date   Type = "date"
	// LocalDateTime has no zone; a time with an offset is converted to UTC.
	LocalDateTime Type = "localdatetime"
	// DateTime keeps its offset or zone.
	DateTime  Type = "datetime"
	LocalTime Type = "localtime"
	Time      Type = "time"
	Duration  Type = "duration"
	Point     Type = "point"
)

// Named returns the type of a name in any letter case, also as Neo4j's importer spells it.
func Named(name string) (Type, error) {
	item, list := strings.CutSuffix(strings.ToLower(strings.TrimSpace(name)), "[]")
	switch item {
	case "integer", "long", "short", "byte":
		item = string(Int)
	case "double":
		item = string(Float)
	case "boolean":
		item = string(Bool)
	case "char":
		item = string(String)
	}
	known := []string{"string", "int", "float", "bool", "date", "localdatetime", "datetime", "localtime", "time", "duration", "point"}
	if !slices.Contains(known, item) {
		return "", fmt.Errorf("unknown type %q; %s", name, suggest.Hint(item, known))
	}
	if list {
		item += "[]"
	}
	return Type(item), nil
}

// Item returns the type of a list's items, and whether t is a list.
func (t Type) Item() (Type, bool) {
	item, list := strings.CutSuffix(string(t), "[]")
	return Type(item), list
}

// A Parser reads the cells of one column. The zero value reads strings.
type Parser struct {
	Type Type
	// ListSeparator stands between the items of a list. The default is a semicolon.
	ListSeparator string
	// Unit is what a time that is written as a number counts since 1970. Without it, that must be clear from its size.
	Unit Unit
	// Importer reads cells as neo4j-admin does, where that differs.
	Importer bool

	// spelling is the type's name in a header, in lower case. The importer tells float[] from double[].
	spelling string
	// crs and zone are for the cells that name none.
	crs  string
	zone *time.Location
}

// ForHeader returns the parser for what follows the colon in a header, such as point and {crs: WGS-84}.
func ForHeader(typeName string, options map[string]string) (p Parser, err error) {
	if p.Type, err = Named(typeName); err != nil {
		return p, err
	}
	p.spelling, p.crs = strings.ToLower(strings.TrimSpace(typeName)), options["crs"]
	if name := options["timezone"]; name != "" {
		p.zone, err = parseZone(name)
	}
	return p, err
}

// bracketedList matches ["a"], ['a', 'b'] and {a,b}, as JSON, Python and PostgreSQL write a list. A point has colons.
var bracketedList = regexp.MustCompile(`^(\[(["'].*["']|[^][]*,[^][]*)?]|\{([^{}:]*,[^{}:]*)?})$`)

// Parse returns the value of a cell. An empty cell is nil.
func (p Parser) Parse(cell string) (any, error) {
	item, list := cmp.Or(p.Type, String).Item()
	if item != String || list && !p.Importer {
		cell = strings.TrimSpace(cell)
	}
	if cell == "" {
		return nil, nil
	}
	if !list {
		return p.scalar(item, cell)
	}
	if !p.Importer && bracketedList.MatchString(cell) {
		return nil, fmt.Errorf("%.60q is a list in brackets, which would become part of its items; export it as a%sb", cell, cmp.Or(p.ListSeparator, ";"))
	}
	var values []any
	for part := range strings.SplitSeq(cell, cmp.Or(p.ListSeparator, ";")) {
		if item != String || !p.Importer {
			part = strings.TrimSpace(part)
		}
		value, err := p.scalar(item, part)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	if p.Importer {
		return p.narrowed(values), nil
	}
	return values, nil
}

// narrowed returns a list as the importer stores it. Unlike single values, its items keep their width.
func (p Parser) narrowed(values []any) any {
	switch p.spelling {
	case "float[]":
		for i, value := range values {
			values[i] = float64(float32(value.(float64)))
		}
	case "byte[]":
		bytes := make([]byte, len(values))
		for i, value := range values {
			bytes[i] = byte(value.(int64))
		}
		return bytes
	}
	return values
}

func (p Parser) scalar(t Type, cell string) (any, error) {
	switch t {
	case String:
		if p.spelling == "char" && utf8.RuneCountInString(cell) != 1 {
			return nil, fmt.Errorf("%.60q is not a char, which is one character", cell)
		}
		return cell, nil
	case Int:
		n, err := parseInt(cell)
		if err != nil {
			return nil, fmt.Errorf("%.60q is not an int; write up to 19 digits without separators or decimals", cell)
		}
		return n, nil
	case Float:
		f, err := strconv.ParseFloat(cell, 64)
		if err != nil || !p.Importer && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return nil, fmt.Errorf("%.60q is not a float; write it like 1234.5, with a decimal point and no other separators", cell)
		}
		return f, nil
	case Bool:
		return p.boolean(cell)
	case Point:
		return p.point(cell)
	case Duration:
		return parseDuration(cell)
	case LocalTime, Time:
		return p.timeOfDay(t, cell)
	}
	return p.instant(t, cell)
}

func (p Parser) boolean(cell string) (any, error) {
	if p.Importer {
		return cell == "true", nil
	}
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1":
		return true, nil
	case "false", "f", "no", "n", "0":
		return false, nil
	}
	return nil, fmt.Errorf("%.60q is not a bool; write true or false", cell)
}

// parseInt also takes 12.0 and 1.2E+01. It refuses 1.000, which may be a thousand,
// and 1.2E+10, whose last digits a spreadsheet has cut off.
func parseInt(cell string) (int64, error) {
	if mantissa, exponent, found := strings.Cut(strings.ToUpper(cell), "E+"); found {
		whole, fraction, _ := strings.Cut(mantissa, ".")
		if n, err := strconv.Atoi(exponent); err == nil && n == len(fraction) {
			cell = whole + fraction
		}
	}
	return strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
}

// Of returns the type of a string, number, bool, date or date with a time, or of a list of one of them. Any other value has none.
func Of(value any) Type {
	switch v := value.(type) {
	case string:
		return String
	case int64:
		return Int
	case float64:
		return Float
	case bool:
		return Bool
	case dbtype.Date:
		return Date
	case dbtype.LocalDateTime:
		return LocalDateTime
	case time.Time:
		return DateTime
	case []any:
		return ofList(v)
	}
	return ""
}

func ofList(list []any) Type {
	if len(list) == 0 {
		return ""
	}
	item := Of(list[0])
	if _, nested := item.Item(); nested || item == "" || slices.ContainsFunc(list, func(other any) bool { return Of(other) != item }) {
		return ""
	}
	return item + "[]"
}
