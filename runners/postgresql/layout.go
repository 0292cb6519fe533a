package postgresql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/sql"
)

const (
	// maxName is where the server would cut a name short, in bytes.
	maxName = 63
	// maxTables keeps the locks of one transaction within the server's default.
	maxTables = 1000
)

// A layout is the tables of a graph, as one pass over its records finds them.
type layout struct {
	tables []*newTable
	// targets are by the signature of a shape. last is that of lastShape, since records come in runs.
	targets   map[string]*target
	last      *target
	lastShape *database.Shape
}

// A newTable is a table that is to be created.
type newTable struct {
	table
	// shape is that of its first record, and spaces are where edges find its nodes.
	shape  *database.Shape
	spaces []string
	// types has each column's, once a value has shown it.
	types map[string]string
}

// A target is where the records of one shape go.
type target struct {
	*newTable
	// filled has a column for each value of a record.
	filled []string
	// rows have not been sent yet.
	rows []byte
}

func unsupported(format string, args ...any) error {
	return &database.UnsupportedError{Reason: "PostgreSQL cannot hold this graph as tables: " + fmt.Sprintf(format, args...)}
}

func (l *layout) target(s *database.Shape) (*target, error) {
	if s == l.lastShape {
		return l.last, nil
	}
	signature := fmt.Sprintf("%q", *s)
	if l.targets[signature] == nil {
		t, err := l.newTarget(s)
		if err != nil {
			return nil, err
		}
		l.targets[signature] = t
	}
	l.last, l.lastShape = l.targets[signature], s
	return l.last, nil
}

func (l *layout) newTarget(s *database.Shape) (*target, error) {
	if i := slices.IndexFunc(s.Properties, func(name string) bool { return isKeyColumn(name) || len(name) > maxName }); i >= 0 {
		return nil, unsupported("the name of the property %q is reserved, or longer than %d bytes", s.Properties[i], maxName)
	}
	t := &target{filled: s.Properties}
	if s.Type != "" {
		t.filled = slices.Concat([]string{fromColumn, toColumn}, s.Properties)
	} else if s.Space != "" {
		t.filled = slices.Concat(s.Properties, []string{idColumn})
	}
	labels := slices.Sorted(slices.Values(s.Labels))
	i := slices.IndexFunc(l.tables, func(other *newTable) bool {
		return other.shape.Type == s.Type && other.shape.Ends == s.Ends && slices.Equal(slices.Sorted(slices.Values(other.shape.Labels)), labels)
	})
	if i < 0 {
		i, l.tables = len(l.tables), append(l.tables, &newTable{shape: s, types: map[string]string{}})
	}
	if t.newTable = l.tables[i]; len(l.tables) > maxTables {
		return nil, unsupported("it has over %d kinds of nodes and edges", maxTables)
	}
	for _, column := range t.filled {
		if !slices.Contains(t.columns, column) {
			t.columns = append(t.columns, column)
		}
	}
	t.spaces = append(t.spaces, s.Space)
	return t, nil
}

// note learns the types of a record's columns.
func (l *layout) note(r database.Record) error {
	t, err := l.target(r.Shape)
	for i := 0; i < len(r.Values) && err == nil; i++ {
		column := t.filled[i]
		found, ok := typeOf(r.Values[i])
		switch known := t.types[column]; {
		case !ok:
			err = unsupported("no column can hold the %s %.60q", column, fmt.Sprint(r.Values[i]))
		case found == known || found == "":
		case known == "" || known == anyList && strings.HasSuffix(found, anyList):
			t.types[column] = found
		case found != anyList || !strings.HasSuffix(known, anyList):
			err = unsupported("%s is a %s here, and a %s in earlier rows", column, found, known)
		}
	}
	return err
}

// anyList is the type of an empty list.
const anyList = "[]"

// typeOf is empty for a null.
func typeOf(value any) (name string, ok bool) {
	switch v := value.(type) {
	case nil:
		return "", true
	case string:
		return "text", true
	case int64:
		return "bigint", true
	case float64:
		return "double precision", true
	case bool:
		return "boolean", true
	case dbtype.Date:
		return "date", true
	case dbtype.LocalDateTime:
		return "timestamp", true
	case time.Time:
		return "timestamptz", true
	case dbtype.LocalTime:
		return "time", true
	case dbtype.Time:
		return "timetz", true
	case dbtype.Duration:
		return "interval", true
	case map[string]any:
		return "jsonb", true
	case []any:
		for _, item := range v {
			found, ok := typeOf(item)
			if name = cmp.Or(name, found); !ok || cmp.Or(found, name) != name || found == "jsonb" || strings.HasSuffix(found, anyList) {
				return "", false
			}
		}
		return name + anyList, true
	}
	return "", false
}

// name gives the tables their names and comments, once all are known.
func (l *layout) name() error {
	taken := map[string]bool{}
	for _, t := range l.tables {
		s := t.shape
		t.name = cmp.Or(s.Type, strings.Join(s.Labels, ":"), unlabelled)
		if slices.ContainsFunc(l.tables, func(other *newTable) bool { return other != t && s.Type != "" && other.shape.Type == s.Type }) {
			t.name += "(" + s.Ends[0].Label + "," + s.Ends[1].Label + ")"
		}
		if s.Ends[0].Key != "" && s.Ends[1].Key != "" {
			t.comment = s.Ends[0].Label + "." + s.Ends[0].Key + endsSeparator + s.Ends[1].Label + "." + s.Ends[1].Key
		}
		want := s.Labels
		if s.Type != "" {
			want = []string{s.Type}
		}
		if taken[t.name] || len(t.name) > maxName || !slices.Equal(t.labels(), want) {
			return unsupported("a table cannot be called %q, which must be unique, within %d bytes, and say its labels or type", t.name, maxName)
		}
		taken[t.name] = true
	}
	return nil
}

func (t *newTable) create() string {
	columns := make([]string, len(t.columns))
	for i, column := range t.columns {
		columnType := t.types[column]
		if columnType == "" || columnType == anyList {
			columnType = "text" + columnType
		}
		columns[i] = sql.Quote(column) + " " + columnType
	}
	return fmt.Sprintf("CREATE TABLE %s (%s); COMMENT ON TABLE %[1]s IS %[3]s", sql.Quote(t.name), strings.Join(columns, ", "), sql.Literal(t.comment))
}

// nodesAt returns the tables in which edges find an end, and the column of its key.
func (l *layout) nodesAt(end database.End) (tables []string, column string) {
	column = cmp.Or(end.Key, idColumn)
	for _, t := range l.tables {
		names := t.shape.Labels
		if end.Key == "" {
			names = t.spaces
		}
		if slices.Contains(names, end.Label) && slices.Contains(t.columns, column) {
			tables = append(tables, t.name)
		}
	}
	return tables, column
}
