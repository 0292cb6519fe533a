package cypher

import "unicode/utf8"

// The layout of a script is judged on this many lines or bytes.
const (
	sampleLines = 2000
	sampleBytes = 1 << 20
)

// manyVariables is more names than a list of separate statements uses. One statement that
// creates a whole graph names every node, and may not refer to any until after the sample.
const manyVariables = 50

// onePerLine reports whether a script has a statement on each line and no semicolons after
// them, as mgbench's client allows. Lines that only make sense together are one statement.
func onePerLine(sample []string) bool {
	variables := map[string]bool{}
	open := false // the line before could go on
	for _, line := range sample {
		c := newCursor(line)
		if c.accept(";"); c.done() || shellCommand(line) != "" {
			continue
		}
		starts := c.token.isAny("CREATE", "MERGE", "MATCH", "OPTIONAL", "UNWIND", "DROP") ||
			!open && c.token.isAny("RETURN", "WITH", "CALL", "LOAD", "SHOW", "USING")
		returns := Uses(line, "RETURN", "SHOW") || c.token.is("CALL") && !Uses(line, "YIELD")
		if !starts || !returns && !Writes(line) || !closed(line) {
			return false
		}
		if borrows(line, variables) && open && c.token.isAny("CREATE", "MERGE") || len(variables) > manyVariables && !returns {
			return false
		}
		if open = !returns && !IsSchema(line); !open {
			clear(variables)
		}
	}
	return true
}

// closed reports whether a line closes all that it opens and has no semicolon.
func closed(line string) bool {
	depth, last := 0, token{}
	for c := newCursor(line); !c.done(); {
		last = c.next()
		depth += last.nesting()
		if unclosed := last.kind == tokenSymbol && len(last.text) > 1 && last.text[0] < utf8.RuneSelf; unclosed || last.is(";") {
			return false
		}
	}
	return depth == 0 && !last.isAny(",", "-", ">", "=", "+")
}

// borrows reports whether a line uses a variable of an earlier line, and adds its own to them.
func borrows(line string, variables map[string]bool) bool {
	own := map[string]bool{}
	borrowed := false
	var before token
	for c := newCursor(line); !c.done(); {
		t := c.next()
		if name := unquote(t.text); t.isName() && !before.is(".") {
			declares := before.is("AS") || before.isAny("(", "[") && c.token.isAny(":", "{")
			uses := !c.token.isAny(":", "(")
			borrowed = borrowed || !declares && uses && variables[name] && !own[name]
			if declares || before.is("(") && c.token.is(")") {
				own[name] = true
			}
		}
		before = t
	}
	for name := range own {
		variables[name] = true
	}
	return borrowed
}
