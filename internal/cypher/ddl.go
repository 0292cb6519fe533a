package cypher

import (
	"cmp"
	"slices"
	"strings"
)

// A Syntax is one of the two ways to write schema statements.
type Syntax string

// The syntaxes, after CREATE INDEX ON :Label and CREATE INDEX FOR (n:Label).
const (
	OnSyntax  Syntax = "on"
	ForSyntax Syntax = "for"
)

// A SchemaChange is what a statement does to the schema.
type SchemaChange struct {
	Drop bool
	// Items that are dropped can have just a name.
	Items []Schema
}

// Apply returns the schema after the change.
func (c SchemaChange) Apply(schema []Schema) []Schema {
	for _, item := range c.Items {
		same := func(s Schema) bool {
			if item.Label == "" && item.Type == "" {
				return item.Name != "" && s.Name == item.Name || item.Native != "" && s.Native == item.Native
			}
			return s.Is(cmp.Or(item.Kind, Index)) && s.Covers(item) && s.Substrings == item.Substrings && (s.Name == item.Name || !s.Is(Text) && !s.Is(Vector))
		}
		if c.Drop {
			schema = slices.DeleteFunc(schema, same)
		} else if !slices.ContainsFunc(schema, same) {
			schema = append(schema, item)
		}
	}
	return schema
}

// ParseSchema reads a statement that creates or drops an index or constraint, as Memgraph or
// Neo4j 3 to 5 and later write it. It reports false for anything else.
func ParseSchema(text string) (SchemaChange, bool) {
	if !IsSchema(text) {
		return SchemaChange{}, false
	}
	d := &ddl{cursor: newCursor(text), syntax: OnSyntax}
	d.drop = d.next().is("DROP")
	if Writes(text[d.token.offset:]) {
		// A semicolon is missing, and the next statement would be lost among the options.
		return SchemaChange{}, false
	}
	var modifiers []string
	for !d.token.isAny("INDEX", "CONSTRAINT") {
		modifiers = append(modifiers, strings.ToUpper(d.next().text))
	}
	constraint := d.next().is("CONSTRAINT")
	d.nameAndCondition()
	var items []Schema
	switch {
	case d.drop && d.done():
		items = []Schema{d.item}
	case constraint:
		items = d.constraint()
	default:
		items = d.index(modifiers)
	}
	return SchemaChange{Drop: d.drop, Items: items}, !d.failed && d.done()
}

type ddl struct {
	cursor
	drop   bool
	syntax Syntax
	item   Schema
	// exotic says that only the statement's own syntax can express it.
	exotic bool
}

func (d *ddl) skipRest() { d.token = token{offset: len(d.text)} }

func (d *ddl) nameAndCondition() {
	if !d.token.isAny("ON", "FOR", "IF") {
		d.item.Name = d.name()
	}
	_ = d.accept("IF", "NOT", "EXISTS") || d.accept("IF", "EXISTS")
}

// target reads (n:Label) or ()-[r:TYPE]-().
func (d *ddl) target() {
	edge := d.accept("(", ")")
	if edge {
		d.accept("<")
		d.expect("-", "[")
	} else {
		d.expect("(")
	}
	if d.token.isName() {
		d.next()
	}
	d.expect(":")
	name := d.name()
	for d.accept("|") {
		d.name()
		d.exotic = true
	}
	if !edge {
		d.item.Label = name
		d.expect(")")
		return
	}
	d.item.Type = name
	d.expect("]", "-")
	d.accept(">")
	d.expect("(", ")")
}

// properties reads names such as p or n.p, bare or in brackets.
func (d *ddl) properties() {
	one := func() {
		path := []string{d.name()}
		for d.accept(".") {
			path = append(path, d.name())
		}
		d.item.Properties = append(d.item.Properties, path[len(path)-1])
		// Without a variable before it, a path leads into a map.
		d.exotic = d.exotic || len(path) > 1 && d.syntax == OnSyntax
	}
	switch {
	case d.accept("("):
		d.sequence(")", one)
	case d.accept("EACH", "["):
		d.sequence("]", one)
	default:
		for one(); d.accept(","); {
			one()
		}
	}
}

func (d *ddl) index(modifiers []string) []Schema {
	has := func(word string) bool { return slices.Contains(modifiers, word) }
	switch {
	case has("LOOKUP"), has("GLOBAL") && d.drop:
		// Neo4j has its lookup indexes from the start.
		d.skipRest()
		return nil
	case has("GLOBAL"):
		d.skipRest()
		return []Schema{{Native: d.text, Only: OnSyntax}}
	case d.accept("FOR"):
		d.syntax = ForSyntax
		d.target()
		d.expect("ON")
		d.properties()
	default:
		d.expect("ON", ":")
		if d.item.Label = d.name(); has("EDGE") {
			d.item.Label, d.item.Type = "", d.item.Label
		}
		if d.token.is("(") {
			d.properties()
		}
	}
	options := d.options()
	switch {
	case has("VECTOR"):
		d.vector(options)
	case has("POINT"):
		d.item.Kind = Point
	case has("FULLTEXT"), has("TEXT") && d.syntax == OnSyntax:
		d.item.Kind = Text
		d.item.Name = cmp.Or(d.item.Name, "text_"+d.item.Label+d.item.Type)
	}
	d.item.Substrings = has("TEXT") && d.syntax == ForSyntax
	if d.exotic || len(options) > 0 && !has("BTREE") || d.item.Substrings {
		d.item.Native, d.item.Only = d.text, d.syntax
	}
	if d.exotic || d.item.Is(Vector) && d.item.Dimensions == 0 && !d.drop {
		return []Schema{{Name: d.item.Name, Native: d.text, Only: d.syntax}}
	}
	return []Schema{d.item}
}

// options reads the settings at the end, from all levels of their map. Memgraph quotes the keys.
func (d *ddl) options() map[string]any {
	options := map[string]any{}
	if !d.accept("OPTIONS") && !d.accept("WITH", "CONFIG") {
		return options
	}
	for !d.done() {
		key := d.next()
		if d.token.is(":") && !d.peek().is("{") {
			d.next()
			options[strings.Trim(key.text, "`'\"")] = d.literal("", 0)
		}
	}
	return options
}

func (d *ddl) vector(options map[string]any) {
	d.item.Kind = Vector
	d.item.Name = cmp.Or(d.item.Name, "vector_"+d.item.Label+d.item.Type)
	d.item.Capacity, _ = options["capacity"].(int64)
	dimensions, similarity := options["dimension"], options["metric"]
	if d.syntax == ForSyntax {
		dimensions, similarity = options["vector.dimensions"], options["vector.similarity_function"]
	}
	d.item.Dimensions, _ = dimensions.(int64)
	switch name, _ := similarity.(string); strings.ToLower(name) {
	case "cos", "cosine":
		d.item.Similarity = "cosine"
	case "":
		if d.syntax == ForSyntax {
			d.item.Similarity = "cosine"
		}
	case "l2sq", "euclidean":
	default:
		d.exotic = true
	}
}

func (d *ddl) constraint() []Schema {
	if !d.accept("FOR") {
		d.expect("ON")
	}
	d.target()
	// Only ForSyntax names constraints, requires, or puts the properties of a unique one in brackets.
	written := OnSyntax
	if d.item.Name != "" || d.token.is("REQUIRE") || d.peek().is("(") {
		written = ForSyntax
	}
	if !d.accept("REQUIRE") {
		d.expect("ASSERT")
	}
	d.syntax = ForSyntax // so that n.p is not a path
	exists := d.token.is("EXISTS") && d.peek().is("(") && d.accept("EXISTS")
	d.properties()
	defer d.options()
	_ = d.accept("IS") && (d.accept("NODE") || d.accept("RELATIONSHIP") || d.accept("REL"))
	switch {
	case exists, d.accept("NOT", "NULL"):
		d.item.Kind = Exists
	case d.accept("UNIQUE"):
		d.item.Kind, d.item.Unindexed = Unique, written == OnSyntax
	case d.accept("KEY"):
		d.item.Kind = Unique
		items := []Schema{d.item}
		for _, p := range d.item.Properties {
			items = append(items, Schema{Kind: Exists, Label: d.item.Label, Type: d.item.Type, Properties: []string{p}})
		}
		return items
	case d.accept("TYPED"), d.accept(":", ":"):
		return d.typed(written)
	default:
		d.fail()
	}
	return []Schema{d.item}
}

func (d *ddl) typed(written Syntax) []Schema {
	d.item.Kind, d.item.ValueType = Typed, strings.ToUpper(d.text[d.token.offset:])
	d.skipRest()
	if slices.Contains([]string{"STRING", "INTEGER", "FLOAT", "BOOLEAN", "DATE", "DURATION", "POINT"}, d.item.ValueType) || d.drop {
		return []Schema{d.item}
	}
	return []Schema{{Name: d.item.Name, Native: d.text, Only: written}}
}
