package cypher

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/benchgraph/benchgraph/internal/database"
)

// Quote returns a label, type or property name as an identifier, whatever it holds.
func Quote(name string) string { return database.Quote(name) }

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

// Writes reports whether a statement has a clause that changes the graph or its schema.
// It cannot see into procedures; Procedures lists those.
func Writes(text string) bool {
	return Uses(text, "CREATE", "MERGE", "SET", "DELETE", "REMOVE", "DROP", "INSERT")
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

// batchingClause takes IN TRANSACTIONS only after a subquery: elsewhere it tests against a variable of that name.
var batchingClause = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\}(\s|//.*|/\*(?s:.*?)\*/)*IN\s+((?s:.*)\bCONCURRENT\s+)?TRANSACTIONS\b|\bPERIODIC\s+COMMIT\b`)
})

// CommitsInParts reports whether a statement has a clause that makes transactions of its own.
func CommitsInParts(text string) bool {
	return Uses(text, "PERIODIC", "TRANSACTIONS") && batchingClause().MatchString(text)
}

// Procedures returns the names of the procedures that a statement calls.
func Procedures(text string) []string {
	var names []string
	for t := range keywords(text) {
		if c := (cursor{text: text, token: t}); c.accept("CALL") && c.token.isName() {
			parts := []string{c.name()}
			for c.accept(".") {
				parts = append(parts, c.name())
			}
			names = append(names, strings.Join(parts, "."))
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
