package cypher

import (
	"errors"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// Check finds the mistakes in a statement that need no server: its first word and its brackets.
func Check(text string) error {
	openers := []string{"CREATE", "MERGE", "MATCH", "OPTIONAL", "UNWIND", "WITH", "CALL", "LOAD", "FOREACH", "RETURN", "INSERT",
		"USING", "CYPHER", "USE", "DROP", "ALTER", "SHOW", "SET", "ANALYZE", "FREE", "STORAGE", "EXPLAIN", "PROFILE", "GRANT", "DENY", "REVOKE"}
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

// SeesOrder reports whether a statement can tell in which order things were created:
// it reads internal ids, numbers or lists its rows, or takes only some of them.
func SeesOrder(text string) bool {
	for c := newCursor(text); !c.done(); {
		if c.next().isAny("id", "elementId", "counter", "collect") && c.token.is("(") {
			return true
		}
	}
	return Uses(text, "SKIP", "LIMIT")
}

// Lookups returns the labelled nodes that a statement matches or merges by a map of properties,
// each with the first of those properties.
func Lookups(text string) []Lookup {
	var lookups []Lookup
	finding := false
	for c := newCursor(text); !c.done(); {
		t := c.next()
		if t.isAny("MATCH", "MERGE", "CREATE", "RETURN", "WITH") {
			finding = t.isAny("MATCH", "MERGE")
		}
		if !finding || !t.is("(") {
			continue
		}
		node := c
		if node.token.isName() {
			node.next()
		}
		var labels []string
		for node.accept(":") {
			labels = append(labels, node.name())
		}
		node.expect("{")
		if key := node.name(); !node.failed && labels != nil {
			lookups = append(lookups, Lookup{labels, []string{key}})
		}
	}
	return lookups
}

// ParseParam reads the cypher-shell command `:param name => value`.
func ParseParam(command string) (name, value string, err error) {
	c := newCursor(command)
	c.expect(":")
	c.next()
	name = c.name()
	if c.expect("=", ">"); c.done() {
		return "", "", errors.New("write a parameter on one line, as :param name => value")
	}
	return name, command[c.token.offset:], nil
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

// IsLiteral reports whether an expression is a value written out, with nothing to compute.
func IsLiteral(expression string) bool {
	c := newCursor(expression)
	c.literal("", 0)
	return c.done() && !c.failed
}
