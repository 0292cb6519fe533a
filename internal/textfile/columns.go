package textfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// A Column is one cell of a header, such as age, age:int or :START_ID(Person).
type Column struct {
	// Name is without the part after the colon, and can be empty.
	Name string
	// Type is empty unless the header gives one.
	Type Type
	// Role is ID, START_ID, END_ID, LABEL, TYPE or IGNORE in a header for Neo4j's importer.
	Role string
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

func parseColumn(cell string) Column {
	if name, note, found := strings.Cut(cell, ":"); found {
		if t, err := ParseType(note); err == nil {
			return Column{Name: name, Type: t}
		}
		role, _, _ := strings.Cut(strings.ToUpper(note), "(")
		if slices.Contains([]string{"ID", "START_ID", "END_ID", "LABEL", "TYPE", "IGNORE"}, role) {
			return Column{Name: name, Role: role}
		}
	}
	return Column{Name: cell}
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

// A NoColumnError says that a table lacks the column Name.
type NoColumnError struct{ Name, hint string }

func (e NoColumnError) Error() string { return fmt.Sprintf("no column %q; %s", e.Name, e.hint) }
