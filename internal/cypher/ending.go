package cypher

import (
	"slices"
	"strings"
)

// An Ending is a statement's final RETURN clause, which decides the order and the number of its rows.
type Ending struct {
	// Columns are the returned expressions. They are nil with RETURN *.
	Columns []Projection
	// SortKeys are the expressions after ORDER BY.
	SortKeys []Projection
	// Skips and Limits say that the clause has a SKIP or a LIMIT.
	Skips, Limits bool
	// Uncut is the statement without that SKIP and LIMIT.
	Uncut string
	// SortsEarlier says that an ORDER BY comes before the clause.
	SortsEarlier bool
}

// A Projection is an expression, written so that spacing and backticks make no difference.
type Projection struct {
	Text string
	// Function is the lower-case name of the function, if the whole expression is one call.
	Function string
	// Owner and Property are set if the expression is owner.property.
	Owner, Property string
}

// ReadEnding returns the zero Ending for a statement that has no final RETURN, or a UNION of several.
func ReadEnding(text string) Ending {
	terms := outerTerms(text)
	at := slices.IndexFunc(terms, func(t term) bool { return t.is("RETURN") })
	if at < 0 || slices.ContainsFunc(terms, func(t term) bool { return t.is("UNION") }) {
		return Ending{}
	}
	end := Ending{Uncut: text[:terms[len(terms)-1].end], SortsEarlier: sorts(text[:terms[at].offset])}
	clause, cut := cutAt(terms[at+1:], "SKIP", "OFFSET", "LIMIT")
	if len(cut) > 0 && len(clause) > 0 {
		end.Uncut = text[:clause[len(clause)-1].end]
		end.Skips = !cut[0].is("LIMIT")
		end.Limits = slices.ContainsFunc(cut, func(t term) bool { return t.is("LIMIT") })
	}
	columns, order := cutAt(clause, "ORDER")
	if len(columns) > 0 && columns[0].is("DISTINCT") {
		columns = columns[1:]
	}
	if len(columns) > 0 && !columns[0].is("*") {
		end.Columns = projections(columns, "AS")
	}
	if len(order) > 2 {
		end.SortKeys = projections(order[2:], "ASC", "ASCENDING", "DESC", "DESCENDING")
	}
	return end
}

// A term is a token outside all brackets, or one whole bracket with what is inside.
type term struct {
	token
	end int
	// plain is the text without spacing and backticks.
	plain string
}

func outerTerms(text string) []term {
	var terms []term
	previous := token{}
	for c := newCursor(text); !c.done() && !c.token.is(";"); {
		t := term{token: c.token}
		// Where a name is expected, a keyword is only a name.
		isName := previous.isAny(".", ":", ",", "AS", "BY", "RETURN", "DISTINCT", "MEMORY") && !t.is("DISTINCT") || t.is("ORDER") && !c.peek().is("BY")
		if t.kind == tokenWord && isName {
			t.kind = tokenQuoted
		}
		previous = t.token
		var plain []string
		for depth := 0; !c.done() && (depth > 0 || plain == nil); {
			next := c.next()
			depth += next.nesting()
			plain, t.end = append(plain, unquote(next.text)), next.end()
		}
		t.plain = strings.Join(plain, " ")
		terms = append(terms, t)
	}
	return terms
}

func sorts(text string) bool {
	for c := newCursor(text); !c.done(); c.next() {
		if c.accept("ORDER", "BY") {
			return true
		}
	}
	return false
}

// cutAt splits terms before the first of the keywords or symbols.
func cutAt(terms []term, words ...string) (before, from []term) {
	if at := slices.IndexFunc(terms, func(t term) bool { return t.isAny(words...) }); at >= 0 {
		return terms[:at], terms[at:]
	}
	return terms, nil
}

// projections reads a list of expressions, each of which ends at a comma or at one of the suffixes.
func projections(terms []term, suffixes ...string) []Projection {
	var list []Projection
	for len(terms) > 0 {
		item, rest := cutAt(terms, ",")
		item, _ = cutAt(item, suffixes...)
		list = append(list, projection(item))
		terms = rest[min(1, len(rest)):]
	}
	return list
}

func projection(terms []term) Projection {
	var plain []string
	for _, t := range terms {
		plain = append(plain, t.plain)
	}
	p := Projection{Text: strings.Join(plain, " ")}
	switch {
	case len(terms) == 2 && terms[0].isName() && terms[1].is("("):
		p.Function = strings.ToLower(plain[0])
	case len(terms) == 3 && terms[0].isName() && terms[1].is("."):
		p.Owner, p.Property = plain[0], plain[2]
	}
	return p
}
