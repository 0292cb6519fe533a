package workloads

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
)

const (
	// lookupSample is how many values of a parameter, and at first of a property, show their types.
	lookupSample = 200
	// maxFetchedValues is how many values of a property are fetched. Of more, the server names the types.
	maxFetchedValues = 10_000
)

// checkLookups refuses a query that looks for a property by a parameter of another type, such as the id "1" by
// the number 1. It would find nothing, and look fast. The server must hold the data.
func (q *Query) checkLookups(ctx context.Context, conn database.Conn, bound querygen.Query) error {
	lookups := lookupsIn(strings.Join(bound.Statements, ";\n"))
	if len(lookups) == 0 {
		return nil
	}
	parameters, err := bound.Params.Compile(0, bound.Name)
	if err != nil {
		return q.errorf("%w", err)
	}
	for _, l := range lookups {
		var given []any
		for i := range int64(lookupSample) {
			value := parameters.Values(i)[l.Parameter]
			if items, isList := value.([]any); isList && l.AmongItems {
				given = append(given, items...)
			} else {
				given = append(given, value)
			}
		}
		wanted := kindsOf(given)
		stored, err := l.otherKinds(ctx, conn, wanted)
		if err != nil {
			return fmt.Errorf("query %s: ask for the type of %s: %w", q.Name, l.Property, err)
		}
		if len(stored) > 0 {
			return q.errorf("$%s is %s, but the %s of every %s is %s, so the lookup can never match. Give both one type: "+
				"a table's column with columns: {%[3]s: TYPE}, or a parameter from a file with csv: {file: FILE, types: [TYPE]}",
				l.Parameter, strings.Join(wanted, " or "), l.Property, l.owner, strings.Join(stored, " or "))
		}
	}
	return nil
}

// otherKinds returns the kinds of the property's values if it is certain that none is among wanted, and otherwise nothing.
func (l lookup) otherKinds(ctx context.Context, conn database.Conn, wanted []string) ([]string, error) {
	mayEqual := func(kind string) bool { return kind == "" || slices.Contains(wanted, kind) }
	if len(wanted) == 0 || slices.Contains(wanted, "") {
		return nil, nil
	}
	value := "x." + cypher.Quote(l.Property)
	match := fmt.Sprintf("MATCH %s WHERE %s IS NOT NULL ", l.owner.pattern(), value)
	// Only a query that is about to be refused pays for more than the first few values.
	var kinds []string
	for _, step := range []struct {
		distinct string
		limit    int
	}{{"", lookupSample}, {"DISTINCT ", maxFetchedValues}} {
		some, err := conn.Read(ctx, fmt.Sprintf("%sRETURN %s%s LIMIT %d", match, step.distinct, value, step.limit), nil)
		if err != nil {
			return nil, err
		}
		kinds = kindsOf(slices.Concat(some.Rows...))
		if slices.ContainsFunc(kinds, mayEqual) {
			return nil, nil
		}
		if len(some.Rows) < step.limit {
			return kinds, nil
		}
	}
	all, err := conn.Read(ctx, match+"RETURN DISTINCT valueType("+value+")", nil)
	if database.Refused(err) != nil {
		// Not every server has that function, and that of Memgraph 2.14 takes no times.
		return nil, nil //nolint:nilerr // Without the types, nothing is certain.
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(all.Rows...) {
		if mayEqual(kindCalled(fmt.Sprint(name))) {
			return nil, nil
		}
	}
	return kinds, nil
}

// kindsOf returns what the values are, without nulls. Values of two kinds are never equal.
func kindsOf(values []any) []string {
	var kinds []string
	for _, value := range values {
		t := celltype.Of(value)
		if _, isList := value.([]any); isList {
			t = "list"
		}
		if kind := kindCalled(string(t)); value != nil && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// kindCalled takes the name of a type as a table or any server spells it. The empty kind is all others.
func kindCalled(name string) string {
	name, _, _ = strings.Cut(strings.NewReplacer("not null", "", "zoned", "", " ", "", "_", "").Replace(strings.ToLower(name)), "<")
	switch name {
	case "int", "integer", "float":
		return "a number (int or float)"
	case "boolean":
		return "a bool"
	case "string", "bool", "list", "date", "localdatetime", "datetime":
		return "a " + name
	}
	return ""
}

// A lookup finds nodes or edges whose property equals a parameter, or one of its items.
type lookup struct {
	owner owner
	cypher.Equality
}

// An owner is the nodes of a label or the edges of a type. Without a name it is all of them.
type owner struct {
	edge bool
	name string
}

func (o owner) String() string {
	if o.edge {
		return strings.TrimSpace(o.name + " edge")
	}
	return strings.TrimSpace(o.name + " node")
}

func (o owner) pattern() string {
	inside := "x"
	if o.name != "" {
		inside += ":" + cypher.Quote(o.name)
	}
	if o.edge {
		return "()-[" + inside + "]->()"
	}
	return "(" + inside + ")"
}

// lookupsIn returns the lookups on which a MATCH depends, up to the first write, which may store values of any type.
func lookupsIn(text string) (lookups []lookup) {
	if cypher.Uses(text, "UNION") {
		// Its branches may try one type each.
		return nil
	}
	for _, search := range cypher.Searches(text) {
		o := owner{edge: search.Edge}
		if len(search.Labels) > 0 {
			o.name = search.Labels[0]
		}
		for _, equality := range search.Equalities {
			if equality.Parameter != "" && !search.AfterWrite {
				lookups = append(lookups, lookup{o, equality})
			}
		}
	}
	return lookups
}
