package workloads

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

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
			value := parameters.Values(i)[l.parameter]
			if items, isList := value.([]any); isList && l.amongItems {
				given = append(given, items...)
			} else {
				given = append(given, value)
			}
		}
		wanted := kindsOf(given)
		stored, err := l.otherKinds(ctx, conn, wanted)
		if err != nil {
			return fmt.Errorf("query %s: ask for the type of %s: %w", q.Name, l.property, err)
		}
		if len(stored) > 0 {
			return q.errorf("$%s is %s, but the %s of every %s is %s, so the lookup can never match. Give both one type: "+
				"a table's column with columns: {%[3]s: TYPE}, or a parameter from a file with csv: {file: FILE, types: [TYPE]}",
				l.parameter, strings.Join(wanted, " or "), l.property, l.owner, strings.Join(stored, " or "))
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
	value := "x." + cypher.Quote(l.property)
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
		return nil, nil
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
		if kind := kindCalled(typeName(value)); value != nil && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func typeName(value any) string {
	switch value.(type) {
	case int64, float64:
		return "INTEGER"
	case string:
		return "STRING"
	case bool:
		return "BOOLEAN"
	case []any:
		return "LIST"
	case dbtype.Date:
		return "DATE"
	case dbtype.LocalDateTime:
		return "LOCALDATETIME"
	case time.Time:
		return "ZONEDDATETIME"
	}
	return ""
}

// kindCalled takes the name of a type as any server spells it. The empty kind is all others.
func kindCalled(name string) string {
	name, _, _ = strings.Cut(strings.NewReplacer("NOT NULL", "", " ", "", "_", "").Replace(name), "<")
	return map[string]string{
		"INTEGER": "a number (int or float)", "FLOAT": "a number (int or float)", "STRING": "a string", "BOOLEAN": "a bool", "LIST": "a list",
		"DATE": "a date", "LOCALDATETIME": "a localdatetime", "ZONEDDATETIME": "a datetime",
	}[name]
}

// A lookup finds nodes or edges whose property equals a parameter, or one of its items.
type lookup struct {
	owner               owner
	property, parameter string
	amongItems          bool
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

// The patterns below read a text in which comments are gone and strings are empty. NAME is an identifier.
func cypherPattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(strings.ReplaceAll(pattern, " ", `\s*`), "NAME", "(?:[\\pL\\pN_]+|`[^`]*`)"))
}

var (
	stringOrComment = regexp.MustCompile("`[^`]*`" + `|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|//.*|(?s:/\*.*?\*/)`)
	stringOperator  = regexp.MustCompile(`(?i)\b(?:STARTS|ENDS)\s+WITH\b`)
	clauseStart     = regexp.MustCompile(`(?i)(?:^|[\s;(){}])(MATCH|RETURN|WITH|UNWIND|CALL|UNION|CREATE|MERGE|SET|REMOVE|FOREACH|INSERT|DELETE)\b`)
	element         = cypherPattern(`(\(|- \[) (NAME)? (?:: (NAME) (?:: NAME )*)?(?:\{([^{}]*)\})? [)\]]`)
	mapEntry        = cypherPattern(`^ (NAME) : \$(NAME) $`)
	condition       = cypherPattern(`(?i)^ (?:(NAME)\.(NAME) (=|\bIN\b) \$(NAME)|\$(NAME) = (NAME)\.(NAME)) ;? $`)
	conjunction     = regexp.MustCompile(`(?i)\b(?:WHERE|AND|OPTIONAL)\b`)
)

// lookupsIn returns the lookups on which a MATCH depends, up to the first write, which may store values of any type.
// It leaves out what it does not understand.
func lookupsIn(text string) (lookups []lookup) {
	text = stringOrComment.ReplaceAllStringFunc(text, func(part string) string {
		if part[0] == '`' {
			return part
		}
		return " "
	})
	// Its WITH begins no clause.
	text = stringOperator.ReplaceAllString(text, "CONTAINS")
	if cypher.Uses(text, "UNION") {
		// Its branches may try one type each.
		return nil
	}
	starts := clauseStart.FindAllStringSubmatchIndex(text, -1)
	for i, start := range starts {
		keyword, clause := strings.ToUpper(text[start[2]:start[3]]), text[start[1]:]
		if i+1 < len(starts) {
			clause = text[start[1]:starts[i+1][2]]
		}
		switch keyword {
		case "MATCH":
			lookups = append(lookups, lookupsOfMatch(clause)...)
		case "CREATE", "MERGE", "SET", "FOREACH", "INSERT":
			return lookups
		}
	}
	return lookups
}

func lookupsOfMatch(clause string) (lookups []lookup) {
	unquoted := func(name string) string { return strings.Trim(name, "`") }
	parts := conjunction.Split(clause, -1)
	owners := map[string]owner{}
	for _, found := range element.FindAllStringSubmatch(parts[0], -1) {
		o := owner{edge: found[1] != "(", name: unquoted(found[3])}
		if known, seen := owners[found[2]]; found[2] != "" && (!seen || known.name == "") {
			owners[found[2]] = o
		}
		for entry := range strings.SplitSeq(found[4], ",") {
			if pair := mapEntry.FindStringSubmatch(entry); pair != nil {
				lookups = append(lookups, lookup{owner: o, property: unquoted(pair[1]), parameter: unquoted(pair[2])})
			}
		}
	}
	if cypher.Uses(clause, "OR", "XOR", "CASE") {
		return lookups
	}
	depth := 0
	for _, part := range parts[1:] {
		if found := condition.FindStringSubmatch(part); found != nil && depth == 0 {
			// Only the groups of one of the two forms hold text.
			if o, known := owners[found[1]+found[6]]; known {
				lookups = append(lookups, lookup{o, unquoted(found[2] + found[7]), unquoted(found[4] + found[5]), len(found[3]) > 1})
			}
		}
		for _, brackets := range []string{"()", "[]", "{}"} {
			depth += strings.Count(part, brackets[:1]) - strings.Count(part, brackets[1:])
		}
	}
	return lookups
}
