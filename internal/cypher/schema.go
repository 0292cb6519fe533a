package cypher

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/suggest"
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
	// Native is a script's own statement for something that only its dialect Only can say exactly.
	Native string           `yaml:"-" json:"native,omitempty"`
	Only   database.Dialect `yaml:"-" json:"only,omitempty"`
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
	on := ":" + s.Label
	if s.Type != "" {
		on = "[:" + s.Type + "]"
	}
	if len(s.Properties) > 0 {
		on += "(" + strings.Join(s.Properties, ", ") + ")"
	}
	return strings.TrimSpace(cmp.Or(noun, "index")) + " on " + on
}

// Unsupported returns why a server cannot have s, or nothing. An empty version is the newest.
func (s Schema) Unsupported(dialect database.Dialect, version string) string {
	vendor, since := "Memgraph", s.memgraphSince()
	if dialect == database.Neo4j {
		vendor, since = "Neo4j", s.neo4jSince()
	}
	switch {
	case s.Only == dialect && since == never:
		return ""
	case since == never:
		return fmt.Sprintf("%s has nothing like the %s", vendor, s)
	case !AtLeast(version, since):
		return fmt.Sprintf("the %s needs %s %s or later", s, vendor, since)
	}
	return ""
}

const never = "never"

func (s Schema) memgraphSince() string {
	edge := s.Type != ""
	switch {
	case s.Label == "" && !edge:
		return never
	case s.Is(Text):
		return "3.6"
	case s.Is(Vector) && edge:
		return "3.4"
	case s.Is(Vector):
		return "3.0"
	case edge && (!s.Is(Index) || len(s.Properties) > 1):
		return never
	case edge:
		return "2.20"
	case s.Is(Point), s.Is(Typed):
		return "2.21"
	case s.Is(Index) && len(s.Properties) > 1:
		return "3.2"
	}
	return ""
}

func (s Schema) neo4jSince() string {
	switch {
	case s.Label == "" && s.Type == "", s.Is(Text) && len(s.Properties) == 0:
		return never
	case s.Is(Vector):
		return "5.18"
	case s.Is(Typed), s.Is(Unique) && s.Type != "":
		return "5.9"
	}
	return ""
}

// AtLeast reports whether a version such as v3.12.0 is minimum or later. One without numbers is.
func AtLeast(version, minimum string) bool {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(regexp.MustCompile(`\d+(\.\d+)*`).FindString(version), ".") {
			if n, err := strconv.Atoi(part); err == nil {
				parts = append(parts, n)
			}
		}
		return parts
	}
	have := numbers(version)
	return have == nil || slices.Compare(append(have, 0, 0), numbers(minimum)) >= 0
}

// Create returns the statements that create s: none for what the server has built in.
// Running them again does no harm, except for Memgraph's named indexes.
func (s Schema) Create(dialect database.Dialect) []string {
	switch {
	case s.Only == dialect:
		return []string{s.Native}
	case dialect == database.Memgraph:
		return s.forMemgraph()
	case len(s.Properties) == 0:
		return nil
	}
	return []string{s.forNeo4j()}
}

func (s Schema) forMemgraph() []string {
	edge, on := "", ":"+Quote(s.Label+s.Type)
	if s.Type != "" {
		edge = "EDGE "
	}
	constraint := "CREATE CONSTRAINT ON (n" + on + ") ASSERT "
	if len(s.Properties) > 0 {
		on += "(" + s.list("") + ")"
	}
	switch s.Kind {
	case Unique:
		statements := []string{constraint + s.list("n.") + " IS UNIQUE"}
		if !s.Unindexed {
			// Releases before 3.2 have no composite index, and all can use the first property.
			statements = append(statements, Schema{Label: s.Label, Properties: s.Properties[:1]}.forMemgraph()...)
		}
		return statements
	case Exists:
		return []string{constraint + "EXISTS (" + s.list("n.") + ")"}
	case Typed:
		return []string{constraint + s.list("n.") + " IS TYPED " + s.ValueType}
	case Text:
		return []string{"CREATE TEXT " + edge + "INDEX " + Quote(s.Name) + " ON " + on}
	case Vector:
		metric := map[bool]string{true: "cos", false: "l2sq"}[s.Similarity == "cosine"]
		return []string{fmt.Sprintf(`CREATE VECTOR %sINDEX %s ON %s WITH CONFIG {"dimension": %d, "capacity": %d, "metric": %q}`,
			edge, Quote(s.Name), on, s.Dimensions, cmp.Or(s.Capacity, 1000), metric)}
	case Point:
		return []string{"CREATE POINT INDEX ON " + on}
	}
	return []string{"CREATE " + edge + "INDEX ON " + on}
}

func (s Schema) forNeo4j() string {
	target := "IF NOT EXISTS FOR (n:" + Quote(s.Label) + ")"
	if s.Type != "" {
		target = "IF NOT EXISTS FOR ()-[n:" + Quote(s.Type) + "]-()"
	}
	if s.Name != "" {
		target = Quote(s.Name) + " " + target
	}
	properties := s.list("n.")
	switch s.Kind {
	case Unique:
		return "CREATE CONSTRAINT " + target + " REQUIRE (" + properties + ") IS UNIQUE"
	case Exists:
		return "CREATE CONSTRAINT " + target + " REQUIRE " + properties + " IS NOT NULL"
	case Typed:
		return "CREATE CONSTRAINT " + target + " REQUIRE " + properties + " IS :: " + s.ValueType
	case Text:
		return "CREATE FULLTEXT INDEX " + target + " ON EACH [" + properties + "]"
	case Vector:
		return fmt.Sprintf("CREATE VECTOR INDEX %s ON (%s) OPTIONS {indexConfig: {`vector.dimensions`: %d, `vector.similarity_function`: %q}}",
			target, properties, s.Dimensions, cmp.Or(s.Similarity, "euclidean"))
	case Point:
		return "CREATE POINT INDEX " + target + " ON (" + properties + ")"
	}
	return "CREATE INDEX " + target + " ON (" + properties + ")"
}

// DropIndex returns the statement that drops a plain index on nodes. Neo4j needs its name.
func (s Schema) DropIndex(dialect database.Dialect) string {
	if dialect == database.Memgraph {
		return "DROP INDEX ON :" + Quote(s.Label) + "(" + s.list("") + ")"
	}
	return "DROP INDEX " + Quote(s.Name) + " IF EXISTS"
}

func (s Schema) list(prefix string) string {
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
	case s.Kind != "" && !slices.Contains(s.Kind.Choices(), string(s.Kind)):
		return fmt.Errorf("unknown kind %q; %s", s.Kind, suggest.Hint(string(s.Kind), s.Kind.Choices()))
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
