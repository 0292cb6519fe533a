package cypher

import "slices"

// A loading is a statement that only creates, from literal data:
//
//	[UNWIND list AS item] {MATCH node {, node} [WHERE v.p = value {AND ...}]}
//	{CREATE path {, path} | SET change {, change}} [RETURN names]
//
// SET changes only what the statement creates, and after a MATCH it creates only edges.
// So no execution can find or change what another one of the same statement made.
type loading struct {
	// item is the variable of the UNWIND over items.
	item  string
	items []any
	// entities are the nodes and edges, in order of first mention.
	entities []entity
	clauses  []clause
	named    map[string]int
	// body is the length of the text after the UNWIND.
	body int

	// parsed says that the statement was read whole. Its text is that of the slots, and then tail.
	parsed bool
	slots  []slot
	tail   string
}

// Past these a statement runs as it is, as its parts would take far more memory or time than its text.
const (
	// maxParts bounds its nodes, edges and values together.
	maxParts = 100_000
	// maxConditions bounds the properties that a WHERE may give one node.
	maxConditions = 100
)

func (l *loading) checkSize(c *cursor) {
	if len(l.entities)+len(l.slots) > maxParts {
		c.fail()
	}
}

// The verbs of clauses, as templates write them.
const (
	verbMatch  = "MATCH"
	verbCreate = "CREATE"
	verbSet    = "SET"
)

type entity struct {
	// found marks a node of a MATCH.
	found      bool
	edge       bool
	labels     []string
	properties []property
	// used says that a later part of the statement refers to it.
	used bool
}

type property struct {
	key   string
	value any
}

// A clause has one path, or changes.
type clause struct {
	verb    string
	path    []step
	changes []change
}

// A step is a node or an edge of a path, with the symbols around it.
type step struct {
	entity        int
	introduces    bool
	before, after string
}

// A change sets a label, the property key, or with the operator = or += a map of properties.
type change struct {
	entity               int
	label, key, operator string
	value                any
}

// parse reads a statement into l, and reports whether it has the form of a loading.
func (l *loading) parse(text string) bool {
	clear(l.named)
	*l = loading{entities: l.entities[:0], clauses: l.clauses[:0], named: l.named, slots: l.slots[:0], tail: text}
	c := newCursor(text)
	if c.accept("UNWIND") {
		l.unwind(&c)
	}
	l.body = len(text) - c.token.offset
	for c.accept("MATCH") {
		l.paths(&c, verbMatch)
		if c.accept("WHERE") {
			l.conditions(&c)
		}
	}
	matches := len(l.clauses)
	for !c.done() {
		l.write(&c)
	}
	createsNode := slices.ContainsFunc(l.entities, func(e entity) bool { return !e.found && !e.edge })
	l.parsed = !c.failed && len(l.clauses) > matches && (matches == 0 || !createsNode)
	return l.parsed
}

func (l *loading) unwind(c *cursor) {
	var isList bool
	if l.items, isList = c.literal("", 0).([]any); !isList {
		c.fail()
	}
	c.expect("AS")
	l.item = c.name()
}

func (l *loading) write(c *cursor) {
	switch {
	case c.accept("CREATE"):
		l.paths(c, verbCreate)
	case c.accept("SET"):
		l.changes(c)
	case c.accept("RETURN"):
		l.returned(c)
	default:
		c.fail()
	}
}

// returned passes a list of variables and properties, which an import has no use for.
func (l *loading) returned(c *cursor) {
	for more := !c.accept("*"); more; more = c.accept(",") {
		if _, known := l.named[c.name()]; !known {
			c.fail()
		}
		if c.accept(".") {
			c.name()
		}
	}
	if !c.done() {
		c.fail()
	}
}

func (l *loading) paths(c *cursor, verb string) {
	for l.path(c, verb); c.accept(","); {
		l.path(c, verb)
	}
}

func (l *loading) path(c *cursor, verb string) {
	path := []step{l.node(c, verb)}
	for verb != verbMatch && c.token.isAny("-", "<") {
		path = append(path, l.edge(c), l.node(c, verb))
	}
	if len(path) == 1 && !path[0].introduces {
		c.fail()
	}
	l.clauses = append(l.clauses, clause{verb: verb, path: path})
}

func (l *loading) node(c *cursor, verb string) step {
	l.checkSize(c)
	c.expect("(")
	s := step{before: "(", after: ")"}
	if _, known := l.named[unquote(c.token.text)]; known && c.token.isName() {
		if s.entity = l.variable(c); c.failed || l.entities[s.entity].edge {
			c.fail()
		}
	} else {
		s.entity, s.introduces = l.introduce(c, entity{found: verb == verbMatch}), true
	}
	c.expect(")")
	return s
}

func (l *loading) edge(c *cursor) step {
	s := step{before: "-[", after: "]-", introduces: true}
	left := c.accept("<")
	c.expect("-", "[")
	s.entity = l.introduce(c, entity{edge: true})
	c.expect("]", "-")
	right := c.accept(">")
	switch {
	case len(l.entities[s.entity].labels) != 1, left == right:
		c.fail()
	case left:
		s.before = "<-["
	case right:
		s.after = "]->"
	}
	return s
}

// introduce reads the variable, labels and properties of a new entity.
func (l *loading) introduce(c *cursor, e entity) int {
	if c.token.isName() {
		name := c.name()
		if _, known := l.named[name]; known || name == l.item {
			c.fail()
		}
		l.named[name] = len(l.entities)
	}
	for c.accept(":") {
		e.labels = append(e.labels, c.name())
	}
	if c.accept("{") {
		c.sequence("}", func() {
			key := c.name()
			c.expect(":")
			e.properties = append(e.properties, property{key, l.value(c, slot{owner: len(l.entities), index: len(e.properties)})})
		})
	}
	l.entities = append(l.entities, e)
	return len(l.entities) - 1
}

// variable reads a reference to an entity.
func (l *loading) variable(c *cursor) int {
	index, known := l.named[c.name()]
	if !known {
		c.fail()
		return 0
	}
	l.entities[index].used = true
	return index
}

// conditions reads equalities as properties of the nodes that are matched.
func (l *loading) conditions(c *cursor) {
	for more := true; more; more = c.accept("AND") {
		index := l.variable(c)
		c.expect(".")
		key := c.name()
		c.expect("=")
		e := &l.entities[index]
		if e.has(key) || len(e.properties) >= maxConditions {
			c.fail()
		}
		e.properties = append(e.properties, property{key, l.value(c, slot{owner: index, index: len(e.properties)})})
	}
}

func (e entity) has(key string) bool {
	return slices.ContainsFunc(e.properties, func(p property) bool { return p.key == key })
}

func (l *loading) changes(c *cursor) {
	var changes []change
	for more := true; more; more = c.accept(",") {
		ch := change{entity: l.variable(c), operator: "="}
		if c.failed || l.entities[ch.entity].found {
			c.fail()
		}
		if c.token.is(":") {
			for c.accept(":") {
				changes = append(changes, change{entity: ch.entity, label: c.name()})
			}
			continue
		}
		if c.accept(".") {
			if ch.key = c.name(); ch.key == "" {
				c.fail()
			}
		} else if c.accept("+") {
			ch.operator = "+="
		}
		c.expect("=")
		ch.value = l.value(c, slot{inChange: true, owner: len(l.clauses), index: len(changes)})
		changes = append(changes, ch)
	}
	l.clauses = append(l.clauses, clause{verb: verbSet, changes: changes})
}
