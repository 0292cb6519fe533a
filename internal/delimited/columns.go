package delimited

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// The roles of columns in a header for Neo4j's importer.
const (
	ID      = "ID"
	StartID = "START_ID"
	EndID   = "END_ID"
	Label   = "LABEL"
	Type    = "TYPE"
	Ignore  = "IGNORE"
)

// A Column is one cell of a header, such as age, age:int or :START_ID(Person).
type Column struct {
	// Name is without the part after the colon, and can be empty.
	Name string
	// Parser has no Type unless the header gives one.
	celltype.Parser
	// Role is empty for a property. Group is the ID space in brackets after it.
	Role, Group string
	// Mistake says why what follows the colon is neither a type nor a role, and so stayed in Name.
	Mistake error
}

// Columns is a header.
type Columns []Column

// ParseHeader reads the cells of a header.
func ParseHeader(cells []string) Columns {
	columns := make(Columns, used(cells))
	for i := range columns {
		columns[i] = parseColumn(strings.TrimSpace(cells[i]))
	}
	return columns
}

// annotated matches name:kind(group){options}.
var annotated = regexp.MustCompile(`^([^{]*?):\s*(\w+(?:\[\])?)\s*(?:\(([^)]*)\))?\s*(\{.*\})?$`)

func parseColumn(cell string) Column {
	match := annotated.FindStringSubmatch(cell)
	if match == nil {
		return Column{Name: cell}
	}
	c, role := Column{Name: match[1], Group: match[3]}, strings.ToUpper(match[2])
	options, _ := celltype.ParseMap(match[4])
	var err error
	if slices.Contains([]string{ID, StartID, EndID, Label, Type, Ignore}, role) {
		c.Role = role
		if idType := options["id-type"]; idType != "" {
			c.Parser, err = celltype.ForHeader(idType, nil)
		}
	} else {
		c.Parser, err = celltype.ForHeader(match[2], options)
	}
	if err != nil {
		return Column{Name: cell, Mistake: err}
	}
	return c
}

// WithRole returns the indexes of the columns that have a role.
func (cs Columns) WithRole(role string) []int {
	var found []int
	for i, c := range cs {
		if c.Role == role {
			found = append(found, i)
		}
	}
	return found
}

func (c Column) String() string {
	if c.Name == "" && c.Role != "" {
		return ":" + c.Role
	}
	return c.Name
}

// Index finds a column by name, by role (:LABEL), by position (#1 is the first), or as a repeat
// (Person.id#2 is the second of that name). Letter case, spaces, - and _ matter only to break a tie.
func (cs Columns) Index(name string) (int, error) {
	matches := cs.named(name)
	if base, nth, ok := cutOrdinal(name); ok && len(matches) == 0 {
		if base == "" && nth <= len(cs) {
			return nth - 1, nil
		}
		if repeats := cs.named(base); nth <= len(repeats) {
			return repeats[nth-1], nil
		}
	}
	switch len(matches) {
	case 0:
		names := make([]string, len(cs))
		for i, c := range cs {
			names[i] = fmt.Sprintf("%.60s", c)
		}
		return 0, NoColumnError{name, suggest.Hint(name, names)}
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%d columns are called %q; write %s#1 or %[3]s#2", len(matches), name, name)
}

func (cs Columns) named(name string) []int {
	var exact, alike []int
	want := parseColumn(name)
	for i, c := range cs {
		switch {
		case want.Name == "" && want.Role != "" && c.Role == want.Role, want.Name != "" && c.Name == want.Name:
			exact = append(exact, i)
		case want.Name != "" && Fold(c.Name) == Fold(want.Name):
			alike = append(alike, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}

func cutOrdinal(name string) (base string, nth int, ok bool) {
	at := strings.LastIndexByte(name, '#')
	nth, err := strconv.Atoi(name[at+1:])
	return name[:max(at, 0)], nth, at >= 0 && err == nil && nth > 0
}

// Fold returns a name without letter case, spaces, - and _.
func Fold(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r == ' ' || r == '\u00a0' || r == '-' || r == '_'
	}), ""))
}

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pL+`)

// Words returns the words of a name in lower case: FromNodeId has three, and person_1 has one.
func Words(name string) []string {
	words := word.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// A NoColumnError says that a table lacks the column Name.
type NoColumnError struct{ Name, hint string }

func (e NoColumnError) Error() string { return fmt.Sprintf("no column %q; %s", e.Name, e.hint) }
