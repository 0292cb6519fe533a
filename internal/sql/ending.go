package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

// ReadEnding returns what a query's outermost SELECT says about the order and the number of its rows.
func ReadEnding(text string) cypher.Ending {
	terms, _ := cutAt(outerTerms(text), ";")
	before, query := cutAt(terms, "SELECT")
	if _, write := cutAt(before, "INSERT", "UPDATE", "DELETE", "MERGE"); len(query) == 0 || len(write) > 0 {
		return cypher.Ending{}
	}
	clause, cut := cutAt(query, "LIMIT", "OFFSET", "FETCH")
	end := cypher.Ending{Uncut: text[:clause[len(clause)-1].end()]}
	end.Skips = slices.ContainsFunc(cut, func(t token) bool { return t.is("OFFSET") })
	end.Limits = slices.ContainsFunc(cut, func(t token) bool { return t.is("LIMIT", "FETCH") })
	_, order := cutAt(clause, "ORDER")
	order, _ = cutAt(order, "FOR")
	end.Columns = projections(selected(clause), "AS")
	if len(order) > 2 {
		end.SortKeys = projections(order[2:], "ASC", "DESC", "NULLS")
	}
	for i, key := range end.SortKeys {
		if n, err := strconv.Atoi(key.Text); err == nil && n >= 1 && n <= len(end.Columns) {
			end.SortKeys[i] = end.Columns[n-1]
		}
	}
	if slices.ContainsFunc(end.Columns, func(p cypher.Projection) bool { return strings.HasSuffix(p.Text, "*") }) {
		end.Columns = nil
	}
	return end
}

// Columns returns the names that a statement's outermost SELECT or RETURNING gives its columns: aliases and columns' own.
func Columns(text string) (names []string) {
	terms := outerTerms(text)
	_, clause := cutAt(terms, "RETURNING")
	if _, write := cutAt(terms, "INSERT"); len(clause)+len(write) == 0 {
		_, clause = cutAt(terms, "SELECT")
	}
	for items := selected(clause); len(items) > 0; {
		item, rest := cutAt(items, ",")
		n := len(item)
		if n == 1 || n > 2 && item[n-2].is("AS", ".") {
			names = append(names, item[n-1].plain())
		}
		items = rest[min(1, len(rest)):]
	}
	return names
}

// selected returns the list of columns with which a SELECT or RETURNING clause begins.
func selected(clause []token) []token {
	columns, _ := cutAt(clause[min(1, len(clause)):], "FROM", "WHERE", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT")
	if len(columns) > 2 && columns[1].is("ON") {
		return columns[3:]
	} else if len(columns) > 0 && columns[0].is("DISTINCT", "ALL") {
		return columns[1:]
	}
	return columns
}

// outerTerms returns the tokens outside all brackets, with each whole bracket as one string.
func outerTerms(text string) (terms []token) {
	depth := 0
	for _, t := range lex(text) {
		if depth == 0 {
			terms = append(terms, t)
		} else {
			last := &terms[len(terms)-1]
			last.kind = tokenString
			last.text = text[last.offset:t.end()]
		}
		if t.is("(", "[") {
			depth++
		} else if t.is(")", "]") {
			depth = max(depth-1, 0)
		}
	}
	return terms
}

// projections reads a list of expressions, each of which ends at a comma or at one of the suffixes.
func projections(terms []token, suffixes ...string) (list []cypher.Projection) {
	for len(terms) > 0 {
		item, rest := cutAt(terms, ",")
		item, _ = cutAt(item, suffixes...)
		plain := make([]string, len(item))
		for i, t := range item {
			plain[i] = t.plain()
		}
		p := cypher.Projection{Text: strings.Join(plain, " ")}
		switch {
		case len(item) == 3 && item[1].is("."):
			p.Owner, p.Property = plain[0], plain[2]
		case len(item) == 2 && item[0].is("array_agg") && !slices.ContainsFunc(lex(item[1].text), func(t token) bool { return t.is("ORDER") }):
			// Its list has no order, like that of Cypher's function.
			p.Function = "collect"
		}
		list = append(list, p)
		terms = rest[min(1, len(rest)):]
	}
	return list
}
