package cypher

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// Check finds the mistakes in a statement that need no server: its first word and its brackets.
func Check(text string) error {
	openers := []string{"CREATE", "MERGE", "MATCH", "OPTIONAL", "UNWIND", "WITH", "CALL", "LOAD", "FOREACH", "RETURN", "INSERT",
		"USING", "CYPHER", "USE", "DROP", "ALTER", "SHOW", "SET", "ANALYZE", "FREE", "STORAGE", "EXPLAIN", "PROFILE", "GRANT", "DENY", "REVOKE",
		"ENABLE", "DISABLE", "START", "STOP", "EDGE", "LET"}
	c := newCursor(text)
	if !c.token.isAny(openers...) {
		return fmt.Errorf("a Cypher statement cannot begin with %.40q; %s", c.token.text, suggest.Hint(fmt.Sprintf("%.40s", c.token.text), openers[:7]))
	}
	var open []byte
	for !c.done() {
		switch t := c.next(); {
		case t.nesting() > 0:
			open = append(open, ")]}"[strings.IndexByte("([{", t.text[0])])
		case t.nesting() == 0:
		case len(open) == 0 || open[len(open)-1] != t.text[0]:
			return fmt.Errorf("the %s in %q closes nothing", t.text, strings.ToValidUTF8(text[max(0, t.offset-30):t.end()], ""))
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the statement ends where a %c is missing", open[len(open)-1])
	}
	return nil
}

// StartsWith reports whether a statement begins with these keywords and symbols.
func StartsWith(text string, tokens ...string) bool {
	c := newCursor(text)
	return c.accept(tokens...)
}

// StartsWithAny reports whether a statement begins with one of the phrases, whose tokens are separated by spaces.
func StartsWithAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return StartsWith(text, strings.Fields(phrase)...) })
}

// ReadsNothing reports whether a statement creates without looking at the graph: it has UNWIND, and then
// CREATE and SET, with no subquery, no pattern in an expression and no function that could see other data.
func ReadsNothing(text string) bool {
	depth, creates, before := 0, false, token{}
	for c := newCursor(text); !c.done(); {
		t := c.next()
		depth += t.nesting()
		switch {
		case c.token.is("(") && (before.is(".") || t.isAny("id", "elementId", "counter")),
			depth > 0 && t.is(")") && c.token.isAny("-", "<"),
			t.isAny("COUNT", "EXISTS", "COLLECT") && c.token.is("{"):
			return false
		case before.isAny(".", ":"), c.token.is(":"):
		case t.is("CREATE") && c.token.is("("):
			creates = true
		case t.is("UNWIND") && !creates, t.isAny("SET", "RETURN") && creates:
		case startsClause(token{}, t):
			return false
		}
		before = t
	}
	return creates && (StartsWith(text, "CREATE") || StartsWith(text, "UNWIND"))
}

// MissingSemicolon returns the offset of a line that begins another statement, or -1. That is a clause
// after the final RETURN, or a MATCH that only an empty line parts from a write.
func MissingSemicolon(text string) int {
	var clause, before term
	for _, t := range outerTerms(text) {
		if startsClause(before.token, t.token) {
			gap := text[before.end:t.offset]
			joined := before.isAny("UNION", "ALL", "DISTINCT", "NEXT", "THEN", "ELSE")
			afterReturn := clause.is("RETURN") && strings.Contains(gap, "\n") && !t.isAny("UNION", "NEXT")
			afterWrite := isUpdate(clause.token) && t.is("MATCH") && !before.is("ON") && emptyLine.MatchString(gap) && !StartsWith(text, "CYPHER")
			if !joined && (afterReturn || afterWrite) {
				return t.offset
			}
			clause = t
		}
		before = t
	}
	return -1
}

var emptyLine = regexp.MustCompile(`\n\s*\n`)

// expression passes everything up to a comma or a closing bracket of its own level, and returns it.
func (c *cursor) expression() string {
	start, end := c.token.offset, c.token.offset
	for depth := 0; !c.done() && (depth > 0 || !c.token.is(",") && c.token.nesting() >= 0); {
		depth += c.token.nesting()
		end = c.next().end()
	}
	if start == end {
		c.fail()
	}
	return c.text[start:end]
}

// A Param is a parameter that a shell's command sets.
type Param struct{ Name, Expression string }

// ParseParams reads `:param name => value`, `:param name: value` or `:param {name: value, ...}`.
func ParseParams(command string) ([]Param, error) {
	var params []Param
	c := newCursor(command)
	entry := func() {
		var name string
		if c.token.kind == tokenString {
			name, _ = c.literal("", 0).(string)
		} else {
			name = c.name()
		}
		if !c.accept(":") {
			c.expect("=", ">")
		}
		params = append(params, Param{name, c.expression()})
	}
	c.expect(":")
	c.next()
	if c.accept("{") {
		c.sequence("}", entry)
	} else {
		entry()
	}
	if c.failed || !c.done() {
		return nil, errors.New("write parameters as :param name => value or :param {name: value}")
	}
	return params, nil
}

// Sources returns the file or URL of each clause such as LOAD CSV. One that only the server can work out is empty.
func Sources(text string) []string {
	var sources []string
	for c := newCursor(text); !c.done(); {
		if c.next().is("LOAD") && c.token.isAny("CSV", "PARQUET", "JSONL") {
			c.next()
			c.accept("WITH", "HEADERS")
			if c.accept("FROM") {
				sources = append(sources, c.joinedStrings())
			}
		}
	}
	return sources
}

// joinedStrings reads a sum of strings, up to the rest of a LOAD clause. It gives nothing for any other expression.
func (c *cursor) joinedStrings() string {
	var joined strings.Builder
	for !c.token.isAny("AS", "WITH", "NO") {
		switch t := c.next(); {
		case t.kind == tokenString:
			part, ok := unescape(t.text[1 : len(t.text)-1])
			if !ok {
				return ""
			}
			joined.WriteString(part)
		case !t.isAny("(", "+", ")"):
			return ""
		}
	}
	return joined.String()
}

// InTransactions returns the bounds of the first clause IN TRANSACTIONS [OF n ROWS] after a subquery,
// and whether it gives the number of rows. The start is -1 if there is none.
func InTransactions(text string) (start, end int, sized bool) {
	for c := newCursor(text); !c.done(); {
		if t := c.next(); t.is("}") && c.accept("IN") && c.token.is("TRANSACTIONS") {
			last := c.next()
			for sized = c.accept("OF"); sized && !c.done() && !last.isAny("ROW", "ROWS"); {
				last = c.next()
			}
			return t.end(), last.end(), sized
		}
	}
	return -1, -1, false
}

// WithoutUnicodeEscapes returns a statement whose strings have characters in place of escapes such as \u00e9.
func WithoutUnicodeEscapes(text string) string {
	var b strings.Builder
	copied := 0
	for c := newCursor(text); !c.done(); {
		t := c.next()
		if t.kind != tokenString || !strings.Contains(t.text, `\u`) {
			continue
		}
		if value, ok := unescape(t.text[1 : len(t.text)-1]); ok {
			b.WriteString(text[copied:t.offset] + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`)
			copied = t.end()
		}
	}
	return b.String() + text[copied:]
}

// Substitute replaces the parameters of a statement with the given literals or other parameters.
func Substitute(text string, values map[string]string, limit int) (string, error) {
	var b strings.Builder
	copied := 0
	for c := newCursor(text); !c.done(); {
		t := c.next()
		if t.kind != tokenParameter {
			continue
		}
		value, given := values[unquote(t.text[1:])]
		if !given {
			return "", fmt.Errorf("the parameter %s has no value", t.text)
		}
		b.WriteString(text[copied:t.offset] + value)
		if copied = t.end(); b.Len() > limit {
			return "", fmt.Errorf("with its parameters the statement is longer than %d bytes", limit)
		}
	}
	return b.String() + text[copied:], nil
}

// IsLiteral reports whether an expression is a value written out, such as a list of numbers or a date.
func IsLiteral(expression string) bool {
	c := newCursor(expression)
	c.literal("", 0)
	return c.done() && !c.failed
}

// Constant returns the value of a literal of numbers, strings, booleans, nulls, lists and maps.
func Constant(expression string) (value any, ok bool) {
	c := newCursor(expression)
	value = c.literal("", 0)
	return value, c.done() && !c.failed && constant(value)
}

// Spelling returns the tokens of a statement with one space between them and no backticks.
func Spelling(text string) string {
	var words []string
	for c := newCursor(text); !c.done(); {
		words = append(words, unquote(c.next().text))
	}
	return strings.Join(words, " ")
}
