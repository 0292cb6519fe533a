package cypher

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An Effect says how the rows of a template may be scheduled.
type Effect uint8

const (
	// CreatesNodes reads nothing, so its rows can run in any order. It can create edges among its own nodes.
	CreatesNodes Effect = iota
	// CreatesEdges finds nodes and only adds edges. Its rows can run in any order once their nodes exist.
	CreatesEdges
	// Ordered merges or updates, and must keep its place in the script.
	Ordered
)

// A Lookup is how a statement finds a node.
type Lookup struct {
	Labels, Properties []string
}

// A Template is a statement without its literals, which it reads from the list called row.
type Template struct {
	Effect Effect
	// Match finds nodes, and Write is the rest.
	Match, Write string
	Lookups      []Lookup
	// Nodes and Edges count what the CREATE clauses make for each match.
	Nodes, Edges int
	// Links says that it makes an edge at a node that it must find.
	Links bool
	// Alone says that rows of an Ordered template could see each other's work, so none may share a batch.
	Alone bool
}

// A Row is one execution of a template.
type Row struct {
	Template *Template
	Values   []any
	// Keys, as Key gives them, depend on the effect. CreatesNodes: every property of the new nodes.
	// CreatesEdges: one for each node that is looked up. Ordered: rows that share one may not share a batch.
	Keys []uint64
}

// maxTemplates bounds the memory of an Extractor. Past it, equal templates may be different values.
const maxTemplates = 4096

// maxWork bounds the time and memory that the rows of one statement take. Past it, the statement runs as it is.
const maxWork = 1 << 25

// An Extractor turns statements that only load literal data into rows of templates.
// Statements that differ only in literals, variable names and layout get the same template.
type Extractor struct {
	// Scaffold is a label to give every created node and every lookup that has none.
	Scaffold string
	// Alone gives every statement a transaction of its own, in its place in the script.
	Alone bool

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
		// Only rows that cannot see each other mean the same apart as they do together.
		if t := rows[i].Template; !ok || t.Effect == Ordered && (t.Alone || !t.Links || l.touchesNodes()) {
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
	end := len(x.text)
	if x.Alone || l.rekeys() {
		// The text shows neither: rekeying depends on the keys of maps.
		x.text = append(x.text, '!')
	}
	t := x.templates[string(x.text)]
	if t == nil {
		if len(x.templates) >= maxTemplates || len(x.text) > 1<<16 {
			clear(x.templates)
		}
		text := string(x.text)
		t = l.template(text[:matchEnd], text[matchEnd:end])
		if x.Alone {
			t.Effect, t.Alone = Ordered, true
		}
		x.templates[text] = t
	}
	// The spare place is for the number that a batch gives the row.
	values := append(make([]any, 0, len(x.values)+1), x.values...)
	return Row{Template: t, Values: values, Keys: l.keys(t)}, true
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
	if x.Scaffold != "" && !e.edge && (e.verb == verbCreate || len(e.labels) == 0) {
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
