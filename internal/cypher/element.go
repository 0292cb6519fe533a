package cypher

import "slices"

// An Element is the one node, or the one edge between two nodes that it finds, which a template creates from literals.
type Element struct {
	// Labels has the type of an edge.
	Labels, Properties []string
	// Ends is set for an edge, whose values begin with those of the two lookups. Reversed says that the second finds its start.
	Ends     []Lookup
	Reversed bool
}

// element returns nil if the statement does anything else.
func (l *loading) element(t *Template) *Element {
	computed := func(e entity) bool {
		return slices.ContainsFunc(e.properties, func(p property) bool { return !constant(p.value) })
	}
	last, made := l.clauses[len(l.clauses)-1], l.entities[len(l.entities)-1]
	if t.Nodes+t.Edges != 1 || len(last.path) == 0 || len(l.clauses) != len(t.Lookups)+1 || slices.ContainsFunc(l.entities, computed) {
		return nil
	}
	e := &Element{Labels: slices.Clone(made.labels)}
	for _, p := range made.properties {
		e.Properties = append(e.Properties, p.key)
	}
	if !made.edge {
		return e
	}
	vague := func(l Lookup) bool { return len(l.Labels) != 1 || len(l.Properties) != 1 }
	if len(t.Lookups) != 2 || last.path[0].entity == last.path[2].entity || slices.ContainsFunc(t.Lookups, vague) {
		return nil
	}
	e.Ends = t.Lookups
	e.Reversed = (last.path[0].entity == 1) != (last.path[1].before == "<-[")
	return e
}
