package cypher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/release"
)

// A SchemaKind is a kind of index or constraint.
type SchemaKind string

// The kinds of index and constraint.
const (
	// Index finds by label or type and, if it has properties, by their values.
	Index SchemaKind = "index"
	// Unique is a uniqueness constraint with an index, as Neo4j has it.
	Unique SchemaKind = "unique"
	Exists SchemaKind = "exists"
	// Typed is a constraint on the type of a property.
	Typed SchemaKind = "typed"
	// Text is a full-text index.
	Text   SchemaKind = "text"
	Vector SchemaKind = "vector"
	Point  SchemaKind = "point"
)

// A Schema is one index or constraint, in no dialect.
type Schema struct {
	// Kind is Index if empty.
	Kind SchemaKind `yaml:"kind,omitempty" json:"kind,omitempty" doc:"What it is. The default is index."`
	// Name is what queries call a text or vector index.
	Name string `yaml:"name,omitempty" json:"name,omitempty" doc:"What queries call a text or vector index."`
	// Label is set for nodes and Type for edges.
	Label      string   `yaml:"label,omitempty" json:"label,omitempty" doc:"The label of the nodes."`
	Type       string   `yaml:"type,omitempty" json:"type,omitempty" doc:"The type of the edges."`
	Properties []string `yaml:"properties,omitempty" json:"properties,omitempty" doc:"The properties. An index without any finds by label or type."`

	// Dimensions, Similarity (euclidean, the default, or cosine) and Capacity describe a vector index.
	Dimensions int64  `yaml:"dimensions,omitempty" json:"dimensions,omitempty" doc:"The length of the vectors."`
	Similarity string `yaml:"similarity,omitempty" json:"similarity,omitempty" doc:"How vectors are compared: euclidean, the default, or cosine."`
	Capacity   int64  `yaml:"capacity,omitempty" json:"capacity,omitempty" doc:"How many vectors Memgraph reserves room for."`

	// ValueType is what a Typed constraint demands, such as INTEGER.
	ValueType string `yaml:"-" json:"value_type,omitempty"`
	// Unindexed marks a Unique that was written for Memgraph, where it builds no index.
	Unindexed bool `yaml:"-" json:"unindexed,omitempty"`
	// Substrings marks Neo4j's TEXT index, which can stand beside a plain one. Elsewhere a plain index is the nearest.
	Substrings bool `yaml:"-" json:"substrings,omitempty"`
	// Native is a script's own statement for something that only the syntax Only can say exactly.
	Native string `yaml:"-" json:"native,omitempty"`
	Only   Syntax `yaml:"-" json:"only,omitempty"`
}

// Is reports whether s is of that kind.
func (s Schema) Is(kind SchemaKind) bool { return cmp.Or(s.Kind, Index) == kind }

// Covers reports whether s and other are on the same label or type and the same properties.
func (s Schema) Covers(other Schema) bool {
	return s.Label == other.Label && s.Type == other.Type && slices.Equal(s.Properties, other.Properties)
}

// String describes s for a person. It differs for any two that can exist together.
func (s Schema) String() string {
	if s.Label == "" && s.Type == "" && s.Native != "" {
		return s.Native
	}
	noun := map[SchemaKind]string{Unique: "uniqueness constraint", Exists: "existence constraint", Typed: "type constraint",
		Text: "text index " + s.Name, Vector: "vector index " + s.Name, Point: "point index"}[s.Kind]
	if s.Substrings {
		noun = "substring index"
	}
	on := ":" + s.Label
	if s.Type != "" {
		on = "[:" + s.Type + "]"
	}
	if len(s.Properties) > 0 {
		on += "(" + strings.Join(s.Properties, ", ") + ")"
	}
	return strings.TrimSpace(cmp.Or(noun, "index")) + " on " + on
}

// Never stands for the first release with something that a vendor does not have.
const Never = "never"

// Lacking words why a vendor's version cannot have s, given the first release that can, or returns nothing.
func (s Schema) Lacking(title, since, version string) string {
	switch {
	case since == Never:
		return fmt.Sprintf("%s has nothing like the %s", title, s)
	case !release.AtLeast(version, since):
		return fmt.Sprintf("the %s needs %s %s or later", s, title, since)
	}
	return ""
}

// PropertyList returns the quoted properties, each after prefix, separated by commas.
func (s Schema) PropertyList(prefix string) string {
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = prefix + Quote(p)
	}
	return strings.Join(names, ", ")
}

// IsSchema reports whether a statement creates or drops an index or a constraint.
func IsSchema(text string) bool {
	c := newCursor(text)
	if !c.accept("CREATE") && !c.accept("DROP") {
		return false
	}
	for range 3 {
		if t := c.next(); t.kind != tokenWord || t.isAny("INDEX", "CONSTRAINT") {
			return t.kind == tokenWord && !c.token.is("=")
		}
	}
	return false
}

// Choices lists the kinds that a workload can declare.
func (SchemaKind) Choices() []string {
	return []string{string(Index), string(Unique), string(Exists), string(Text), string(Vector), string(Point)}
}

// Validate checks a declared index or constraint.
func (s Schema) Validate() error {
	switch named := s.Is(Text) || s.Is(Vector); {
	case (s.Label == "") == (s.Type == ""):
		return errors.New("give either the label of nodes or the type of edges")
	case slices.Contains(s.Properties, ""):
		return errors.New("a property has no name")
	case len(s.Properties) == 0 && !s.Is(Index) && !s.Is(Text):
		return fmt.Errorf("the kind %s needs properties", s.Kind)
	case len(s.Properties) > 1 && (s.Is(Exists) || s.Is(Vector) || s.Is(Point)):
		return fmt.Errorf("the kind %s takes one property", s.Kind)
	case named && s.Name == "":
		return fmt.Errorf("a %s index needs the name that queries call it by", s.Kind)
	case s.Is(Vector) && (s.Dimensions < 1 || s.Capacity < 0):
		return errors.New("a vector index needs dimensions, and its capacity cannot be negative")
	case !s.Is(Vector) && (s.Dimensions != 0 || s.Capacity != 0 || s.Similarity != ""):
		return errors.New("dimensions, capacity and similarity go only with the kind vector")
	case !slices.Contains([]string{"", "euclidean", "cosine"}, s.Similarity):
		return fmt.Errorf("unknown similarity %q; use euclidean or cosine", s.Similarity)
	}
	return nil
}
