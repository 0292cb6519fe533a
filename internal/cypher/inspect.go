package cypher

import (
	"iter"
	"slices"
	"strings"
)

// Quote returns a label, type or property name as an identifier, whatever it holds.
func Quote(name string) string {
	// Neo4j reads the escape of a backtick as one.
	return "`" + strings.NewReplacer("`", "``", `\u0060`, "``").Replace(name) + "`"
}

// Parameters returns the names of the parameters that a statement uses, in order of first use.
func Parameters(text string) []string {
	var names []string
	seen := map[string]bool{}
	for c := newCursor(text); !c.done(); {
		if t := c.next(); t.kind == tokenParameter && !seen[unquote(t.text[1:])] {
			names = append(names, unquote(t.text[1:]))
			seen[unquote(t.text[1:])] = true
		}
	}
	return names
}

func writingWords() []string {
	return []string{"CREATE", "MERGE", "SET", "DELETE", "REMOVE", "DROP", "INSERT"}
}

// Writes reports whether a statement has a clause that changes the graph or its schema.
// It cannot see into procedures; Procedures lists those.
func Writes(text string) bool { return Uses(text, writingWords()...) }

// OnlyReads proves that a statement cannot write, where Writes only looks: it opens with a reading clause,
// no word in it could be a writing one, and it calls only procedures that are known to read.
func OnlyReads(text string, reads func(procedure string) bool) bool {
	var before token
	for c := newCursor(text); !c.done(); {
		t := c.next()
		isKey := before.is(".") || c.token.is(":")
		if (t.isAny(writingWords()...) || t.is("TERMINATE")) && !isKey || t.is("CALL") && c.token.isName() && !reads(procedureAt(c)) {
			return false
		}
		before = t
	}
	return StartsWithAny(text, "MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL", "SHOW")
}

func procedureAt(c cursor) string {
	parts := []string{c.name()}
	for c.accept(".") {
		parts = append(parts, c.name())
	}
	return strings.Join(parts, ".")
}

// Uses reports whether a statement has one of the keywords, other than as a label, key or variable.
func Uses(text string, words ...string) bool {
	for t := range keywords(text) {
		if t.isAny(words...) {
			return true
		}
	}
	return false
}

// CommitsInParts reports whether a statement has a clause that makes transactions of its own.
func CommitsInParts(text string) bool {
	// IN TRANSACTIONS counts only after a subquery: elsewhere it tests against a variable of that name.
	afterSubquery := false
	for c := newCursor(text); !c.done(); c.next() {
		afterSubquery = afterSubquery || c.token.is("}") && c.peek().is("IN")
		if c.accept("PERIODIC", "COMMIT") || c.accept("}", "IN", "TRANSACTIONS") || afterSubquery && c.accept("CONCURRENT", "TRANSACTIONS") {
			return true
		}
	}
	return false
}

// Procedures returns the names of the procedures that a statement calls.
func Procedures(text string) []string {
	var names []string
	for t := range keywords(text) {
		if c := (cursor{text: text, token: t}); c.accept("CALL") && c.token.isName() {
			names = append(names, procedureAt(c))
		}
	}
	return slices.Compact(names)
}

// keywords yields the words of a statement that stand where a keyword can.
func keywords(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var before token
		for c := newCursor(text); !c.done(); {
			t := c.next()
			name := before.isAny(".", ":", "AS") || c.token.isAny(":", ".", ",", ")", "]", "}", "=")
			// AS follows an expression. Where one begins, it is a variable.
			name = name || t.is("AS") && before.isAny("WITH", "DISTINCT", "RETURN", "UNWIND", "YIELD", "WHERE", "BY", "AND", "OR", "NOT", "IN", ",", "=")
			if t.kind == tokenWord && !name && !yield(t) {
				return
			}
			// A name that is spelt AS must not hide the keyword after it.
			if before = t; name {
				before = token{}
			}
			if t.kind == tokenSymbol {
				before = t
			}
		}
	}
}
