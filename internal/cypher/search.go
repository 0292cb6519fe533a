package cypher

import "slices"

// A Search is a node or an edge that a MATCH or MERGE finds by the values of its properties.
type Search struct {
	Edge bool
	// Labels has the type of an edge.
	Labels     []string
	Equalities []Equality
	// AfterWrite says that this clause or an earlier one writes.
	AfterWrite bool
}

// An Equality is a property that must equal a value or, with AmongItems, one of its items.
type Equality struct {
	Property string
	// Parameter is empty unless the value is just a parameter.
	Parameter  string
	AmongItems bool
}

// Searches returns the searches of a statement, with the equalities in their maps and those that a WHERE
// always demands. It leaves out what it does not understand.
func Searches(text string) []*Search {
	var searches []*Search
	named, written := map[string]*Search{}, false
	// unwound has the parameter whose items a variable takes.
	unwound := map[string]string{}
	var clause, before token
	for c := newCursor(text); !c.done(); {
		t := c.next()
		switch rest := c; {
		case startsClause(before, t):
			clause, written = t, written || isUpdate(t)
			if !t.isAny("MATCH", "OPTIONAL") {
				// A name may now stand for something else.
				clear(named)
				clear(unwound)
			}
			if list := rest.next(); t.is("UNWIND") && rest.accept("AS") {
				unwound[rest.name()] = parameterIn(list.text)
			}
		case !clause.isAny("MATCH", "MERGE"):
		case t.is("WHERE"):
			clause = t
			for _, condition := range rest.conjuncts() {
				if variable, equality, ok := readEquality(condition, unwound); ok && named[variable] != nil {
					named[variable].Equalities = append(named[variable].Equalities, equality)
				}
			}
		case t.is("("), t.is("[") && before.is("-"):
			s := &Search{Edge: t.is("["), AfterWrite: written}
			if variable := rest.element(s, unwound); !rest.failed {
				c, searches = rest, append(searches, s)
				if named[variable] == nil || named[variable].Labels == nil {
					named[variable] = s
				}
			}
		}
		before = t
	}
	return slices.DeleteFunc(searches, func(s *Search) bool { return s.Equalities == nil })
}

// element reads what follows the opening bracket of a node or an edge.
func (c *cursor) element(s *Search, unwound map[string]string) (variable string) {
	if c.token.isName() {
		variable = c.name()
	}
	for c.accept(":") {
		s.Labels = append(s.Labels, c.name())
	}
	if c.accept("{") {
		c.sequence("}", func() {
			property := c.name()
			c.expect(":")
			s.Equalities = append(s.Equalities, equalityOf(property, c.expression(), unwound))
		})
	}
	if !c.accept(")") {
		c.expect("]")
	}
	return variable
}

// conjuncts returns the conditions that AND joins up to the end of the clause, or none if they need not all hold.
func (c *cursor) conjuncts() (conditions []string) {
	start, before := c.token.offset, token{}
	for depth := 0; !c.done(); before = c.next() {
		if depth += c.token.nesting(); depth < 0 || c.token.is(";") || depth == 0 && startsClause(before, c.token) {
			break
		}
		switch {
		case depth > 0:
		case c.token.isAny("OR", "XOR", "CASE"):
			return nil
		case c.token.is("AND"):
			conditions, start = append(conditions, c.text[start:c.token.offset]), c.token.end()
		}
	}
	return append(conditions, c.text[start:c.token.offset])
}

// readEquality reads v.p = value, v.p IN value or $name = v.p.
func readEquality(condition string, unwound map[string]string) (variable string, e Equality, ok bool) {
	c := newCursor(condition)
	if c.token.kind == tokenParameter {
		e.Parameter = parameterIn(c.next().text)
		c.expect("=")
	}
	variable = c.name()
	c.expect(".")
	e.Property = c.name()
	if e.Parameter == "" {
		if e.AmongItems = c.accept("IN"); e.AmongItems {
			e.Parameter = parameterIn(c.expression())
		} else {
			c.expect("=")
			e = equalityOf(e.Property, c.expression(), unwound)
		}
	}
	return variable, e, c.done() && !c.failed
}

func equalityOf(property, expression string, unwound map[string]string) Equality {
	if list := unwound[expression]; list != "" {
		return Equality{Property: property, Parameter: list, AmongItems: true}
	}
	return Equality{Property: property, Parameter: parameterIn(expression)}
}

// parameterIn returns the name of the parameter that an expression is, or nothing.
func parameterIn(expression string) string {
	if t := lex(expression, 0); t.kind == tokenParameter && t.text == expression {
		return unquote(t.text[1:])
	}
	return ""
}
