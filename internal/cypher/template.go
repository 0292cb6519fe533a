package cypher

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Lookup is how a statement finds a node.
type Lookup struct {
	Labels, Properties []string
}

// A Template is a statement without its literals, which it reads from the list called row.
type Template struct {
	// Match finds nodes, and Write is the rest.
	Match, Write string
	Lookups      []Lookup
	// Nodes and Edges count what the CREATE clauses make for each match.
	Nodes, Edges int
	// Element is set if the statement makes just one node or edge.
	Element *Element
}

// Links reports whether t only adds edges to nodes that it finds. Its rows can run in any order once those exist.
// Any other template creates nodes, and perhaps edges among them. It reads nothing, so its rows can run in any order.
func (t *Template) Links() bool { return t.Match != "" }

// A Row is one execution of a template.
type Row struct {
	Template *Template
	Values   []any
	// Keys, as Key gives them, are one for each node that is looked up, or else one for every property of the new nodes.
	Keys []uint64
}

// maxTemplates bounds the memory of an Extractor. Past it, equal templates may be different values.
const maxTemplates = 4096

// maxWork bounds the time and memory that the rows of one statement take. Past it, the statement runs as it is.
const maxWork = 1 << 25

// An Extractor turns statements that only create, from literal data, into rows of templates.
// Statements that differ only in literals, variable names and layout get the same template.
type Extractor struct {
	// Scaffold is a label to give every created node and every lookup that has none.
	Scaffold string

	statement loading
	templates map[string]*Template
	text      []byte
	values    []any
}

// Extract returns a row for a statement, or for each item of the list that it unwinds.
// It reports false for any other statement, which must run as it is.
func (x *Extractor) Extract(text string) ([]Row, bool) {
	if x.templates == nil {
		x.templates, x.statement.named = map[string]*Template{}, map[string]int{}
	}
	l := &x.statement
	if !l.refill(text) && !l.parse(text) || l.work() > maxWork {
		return nil, false
	}
	if l.item == "" {
		row, ok := x.row(l)
		return []Row{row}, ok
	}
	rows := make([]Row, len(l.items))
	for i, item := range l.items {
		resolved, ok := l.at(item)
		if ok {
			rows[i], ok = x.row(resolved)
		}
		if !ok {
			return nil, false
		}
	}
	return rows, true
}

// work is the bytes of statement to go through: once for each item, and once for each change.
func (l *loading) work() int {
	times := len(l.items)
	for _, c := range l.clauses {
		times += len(c.changes)
	}
	return times * l.body
}

// at returns the statement for one item of its UNWIND.
func (l *loading) at(item any) (*loading, bool) {
	resolved := &loading{entities: slices.Clone(l.entities), clauses: slices.Clone(l.clauses)}
	ok := true
	fill := func(value *any) {
		if ok {
			*value, ok = resolve(*value, item)
		}
	}
	for i := range resolved.entities {
		e := &resolved.entities[i]
		e.properties = slices.Clone(e.properties)
		for j := range e.properties {
			fill(&e.properties[j].value)
		}
	}
	for i := range resolved.clauses {
		c := &resolved.clauses[i]
		c.changes = slices.Clone(c.changes)
		for j := range c.changes {
			fill(&c.changes[j].value)
		}
	}
	return resolved, ok
}

func (x *Extractor) row(l *loading) (Row, bool) {
	if slices.ContainsFunc(l.entities, entity.findsByCollection) {
		return Row{}, false
	}
	x.text, x.values = x.text[:0], x.values[:0]
	matchEnd := 0
	for _, c := range l.clauses {
		if !x.appendClause(l, c) {
			return Row{}, false
		}
		if c.verb == verbMatch {
			matchEnd = len(x.text)
		}
	}
	t := x.templates[string(x.text)]
	if t == nil {
		if len(x.templates) >= maxTemplates || len(x.text) > 1<<16 {
			clear(x.templates)
		}
		text := string(x.text)
		t = l.template(text[:matchEnd], text[matchEnd:])
		x.templates[text] = t
	}
	// The spare place is for the number that a batch gives the row.
	values := append(make([]any, 0, len(x.values)+1), x.values...)
	return Row{Template: t, Values: values, Keys: l.keys(t.Links())}, true
}

func (l *loading) template(match, write string) *Template {
	t := &Template{Match: match, Write: write}
	for _, e := range l.entities {
		switch {
		case e.found:
			lookup := Lookup{Labels: e.labels}
			for _, p := range e.properties {
				lookup.Properties = append(lookup.Properties, p.key)
			}
			t.Lookups = append(t.Lookups, lookup)
		case e.edge:
			t.Edges++
		default:
			t.Nodes++
		}
	}
	t.Element = l.element(t)
	return t
}

func (l *loading) keys(links bool) []uint64 {
	keys := make([]uint64, 0, max(2, len(l.entities[0].properties)))
	add := func(name string, value any) {
		// A server may compare an integer with a float as two floats.
		if n, isInteger := value.(int64); isInteger && float64(max(n, -n)) >= 1<<53 {
			value = float64(n)
		}
		keys = append(keys, Key(name, value))
	}
	if links {
		for _, e := range l.entities {
			if e.found && len(e.properties) == 0 {
				keys = append(keys, AnyNode)
			} else if e.found {
				add(e.properties[0].key, e.properties[0].value)
			}
		}
		return keys
	}
	for _, e := range l.entities {
		for _, p := range e.properties {
			add(p.key, p.value)
		}
	}
	for _, c := range l.clauses {
		for _, ch := range c.changes {
			add(ch.key, ch.value)
			entries, _ := ch.value.(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				add(key, entries[key])
			}
		}
	}
	return keys
}

// findsByCollection reports whether a node is looked up by a list or a map.
// An index and a scan compare those differently, as when they hold a null.
func (e entity) findsByCollection() bool {
	return e.found && slices.ContainsFunc(e.properties, func(p property) bool {
		_, isList := p.value.([]any)
		_, isMap := p.value.(map[string]any)
		return isList || isMap
	})
}

func (x *Extractor) append(parts ...string) {
	for _, part := range parts {
		x.text = append(x.text, part...)
	}
}

func (x *Extractor) appendClause(l *loading, c clause) bool {
	x.append(c.verb, " ")
	for _, s := range c.path {
		x.append(s.before)
		if e := l.entities[s.entity]; e.used {
			x.appendVariable(s.entity)
		}
		if s.introduces {
			x.appendEntity(l.entities[s.entity])
		}
		x.append(s.after)
	}
	for i, ch := range c.changes {
		if i > 0 {
			x.append(", ")
		}
		x.appendVariable(ch.entity)
		if _, isMap := ch.value.(map[string]any); ch.label != "" {
			x.appendName(":", ch.label)
			continue
		} else if ch.key != "" {
			x.appendName(".", ch.key)
		} else if !isMap {
			return false
		}
		x.append(" ", ch.operator, " ")
		x.appendValue(ch.value)
	}
	x.append(" ")
	return true
}

func (x *Extractor) appendVariable(entity int) {
	x.text = strconv.AppendInt(append(x.text, 'v'), int64(entity), 10)
}

func (x *Extractor) appendName(prefix, name string) {
	if strings.IndexByte(name, '`') < 0 && strings.IndexByte(name, '\\') < 0 {
		x.append(prefix, "`", name, "`")
	} else {
		x.append(prefix, Quote(name))
	}
}

func (x *Extractor) appendEntity(e entity) {
	for _, label := range e.labels {
		x.appendName(":", label)
	}
	if x.Scaffold != "" && !e.edge && (!e.found || len(e.labels) == 0) {
		x.appendName(":", x.Scaffold)
	}
	if len(e.properties) > 0 {
		x.append(" ")
		x.appendProperties(e.properties)
	}
}

func (x *Extractor) appendProperties(properties []property) {
	separator := "{"
	for _, p := range properties {
		x.appendName(separator, p.key)
		x.append(": ")
		x.appendValue(p.value)
		separator = ", "
	}
	x.append("}")
}

func (x *Extractor) appendValue(value any) {
	if constant(value) {
		x.text = append(strconv.AppendInt(append(x.text, "row["...), int64(len(x.values)), 10), ']')
		x.values = append(x.values, value)
		return
	}
	switch v := value.(type) {
	case enumValue:
		x.append(string(v))
	case call:
		x.append(v.function, "(")
		x.appendValue(v.argument)
		x.append(")")
	case []any:
		separator := "["
		for _, item := range v {
			x.append(separator)
			x.appendValue(item)
			separator = ", "
		}
		x.append("]")
	case map[string]any:
		var properties []property
		for _, key := range slices.Sorted(maps.Keys(v)) {
			properties = append(properties, property{key, v[key]})
		}
		x.appendProperties(properties)
	}
}
