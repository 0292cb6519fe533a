package cypher

import "slices"

// Columns returns the names that a statement's final RETURN gives its columns: aliases and bare variables.
func Columns(text string) (names []string) {
	_, clause := cutAt(outerTerms(text), "RETURN")
	if len(clause) == 0 {
		return nil
	}
	// All the branches of a UNION have the same columns.
	items, _ := cutAt(clause[1:], "ORDER", "SKIP", "OFFSET", "LIMIT", "UNION")
	if len(items) > 0 && items[0].is("DISTINCT") {
		items = items[1:]
	}
	for len(items) > 0 {
		item, rest := cutAt(items, ",")
		if _, alias := cutAt(item, "AS"); len(alias) > 1 {
			item = alias[1:2]
		}
		if len(item) == 1 && item[0].isName() && !slices.Contains(names, item[0].plain) {
			names = append(names, item[0].plain)
		}
		items = rest[min(1, len(rest)):]
	}
	return names
}
