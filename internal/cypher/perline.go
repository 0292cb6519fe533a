package cypher

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// maxVariables bounds the names that are remembered. A script with more is not cut into lines.
const maxVariables = 100_000

// OnePerLine reports whether a script is known to have a statement on each line and no semicolons
// after them, as mgbench's client allows. It reads until a line says otherwise.
//
// Each line must be a whole statement that uses no variable of an earlier line. That is not enough, as
// "MATCH (a) SET a.x = 1" and "CREATE (:B)" mean something else together. So either the lines are
// no valid Cypher together, or they all just create, and mean the same both ways.
func OnePerLine(r io.Reader) bool {
	l := layout{earlier: map[string]bool{}, own: map[string]bool{}}
	for lines := linesOf(r, ""); ; {
		line, err := lines.Next()
		if err != nil {
			return errors.Is(err, io.EOF) && (l.invalidTogether || !l.reads)
		}
		if !l.admits(line) {
			return false
		}
	}
}

// A layout is what the lines so far show.
type layout struct {
	invalidTogether bool
	// reads says that some line does more than create.
	reads bool
	// last is the last clause of the line before, and ended says that nothing can follow it in a statement.
	last  token
	ended bool
	// earlier has the variables of the lines that could be of the same statement, and own those of this line.
	earlier, own map[string]bool
}

func (l *layout) admits(line string) bool {
	c := newCursor(line)
	open := l.last.kind != tokenEnd && !l.ended
	switch command := c.token.is(":") && !c.peek().is("auto") || oldCommand(line) != ""; {
	case c.done():
		return true
	case command, c.token.is(";") && c.peek().kind == tokenEnd:
		l.invalidTogether = l.invalidTogether || command && l.last.kind != tokenEnd
		l.last, l.ended = token{}, false
		clear(l.earlier)
		return true
	case c.token.isAny("MATCH", "OPTIONAL", "UNWIND"):
		l.invalidTogether = l.invalidTogether || isUpdate(l.last)
	case !c.token.isAny("CREATE", "MERGE", "DROP") && (open || !c.token.isAny("RETURN", "WITH", "CALL", "LOAD", "SHOW", "USING")):
		return false
	}
	schema := IsSchema(line)
	l.invalidTogether = l.invalidTogether || l.ended || open && schema
	l.reads = l.reads || !c.token.is("CREATE") || !ReadsNothing(line)
	if schema {
		clear(l.earlier)
	}
	if !l.scan(line) {
		return false
	}
	procedure := c.token.is("CALL") && l.last.is("CALL") && c.peek().isName()
	if l.ended = schema || procedure || l.last.is("RETURN") || c.token.is("SHOW"); l.ended {
		clear(l.earlier)
		return true
	}
	for name := range l.own {
		if !l.earlier[name] {
			l.earlier[strings.Clone(name)] = true
		}
	}
	return (isUpdate(l.last) || l.last.is("CALL") && Writes(line)) && len(l.earlier) <= maxVariables
}

// scan reports whether a line closes all that it opens, has no semicolon and needs no earlier variable.
func (l *layout) scan(line string) bool {
	clear(l.own)
	depth, before := 0, token{}
	for c := newCursor(line); !c.done(); {
		t := c.next()
		depth += t.nesting()
		unclosed := t.kind == tokenSymbol && len(t.text) > 1 && t.text[0] < utf8.RuneSelf
		switch {
		case unclosed, t.is(";"):
			return false
		case depth == 0 && startsClause(before, t):
			l.last = t
		case t.isName() && !l.variable(before, t, c.token, depth):
			return false
		}
		before = t
	}
	return depth == 0 && !before.isAny(",", "-", ">", "=", "+", "ON")
}

// variable notes a name that a line declares, and reports false for one that it takes from an earlier line.
func (l *layout) variable(before, t, after token, depth int) bool {
	name, inPattern := unquote(t.text), before.isAny("(", "[")
	switch {
	case l.own[name], before.is("."), after.is("("), depth > 0 && before.isAny("{", ",") && after.is(":"):
	case inPattern && after.isAny(":", "{") && depth == 1 && l.last.isAny("CREATE", "MERGE"):
		l.invalidTogether = l.invalidTogether || l.earlier[name]
		l.own[name] = true
	case before.is("AS"), l.last.is("YIELD"), inPattern && l.last.is("MATCH") && after.isAny(":", "{", ")", "]", "*"):
		l.own[name] = true
	case l.earlier[name]:
		return false
	case inPattern && after.is(")"), depth == 0 && after.is("="):
		l.own[name] = true
	}
	return true
}

// startsClause reports whether a token is the keyword of a clause.
func startsClause(before, t token) bool {
	return t.kind == tokenWord && !before.isAny(".", ":", "AS", "STARTS", "ENDS") &&
		(isUpdate(t) || t.isAny("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "YIELD", "LOAD", "SHOW", "DROP", "UNION", "NEXT"))
}

func isUpdate(t token) bool {
	return t.isAny("CREATE", "MERGE", "SET", "DELETE", "REMOVE", "FOREACH", "INSERT")
}
