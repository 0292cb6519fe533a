// Package dataset turns the description of a graph into that graph in a database.
//
// A Spec names the sources: generators, delimited files and Cypher scripts. Open finds and
// fingerprints them and, once for each fingerprint, reads them through to find mistakes, counts
// and the indexes that the import needs. Every source is a stream of rows for parameterised
// statements, which the loader sends in parallel batches.
package dataset

import (
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/delimited"
	"github.com/benchgraph/benchgraph/querygen"
)

// A Spec describes a graph. The zero value is the empty graph.
type Spec struct {
	// Name is for people, such as social/small. Dir is where relative paths start.
	Name string `yaml:"-" json:"-"`
	Dir  string `yaml:"-" json:"-"`

	Schema []cypher.Schema `yaml:"schema,omitempty" doc:"Indexes and constraints, for every vendor."`
	Data   Data            `yaml:"data,omitempty" doc:"Where the graph comes from."`
	SQL    []string        `yaml:"sql,omitempty" json:"-" doc:"SQL that PostgreSQL runs once the graph is in its tables, such as the tables that queries write to."`
	Counts *Counts         `yaml:"counts,omitempty" json:"-" doc:"The size that the imported graph must have."`
}

// Counts is the size of a graph.
type Counts struct {
	Nodes int64 `yaml:"nodes" doc:"The number of nodes."`
	Edges int64 `yaml:"edges" doc:"The number of edges."`
}

func (c Counts) String() string { return database.Counts(c).String() }

// Data lists the sources of a graph, in the order in which they are imported.
type Data struct {
	Archives []File    `yaml:"archives,omitempty" json:"-" doc:"Archives that hold the files of this dataset, at any depth. --dataset-dir replaces them."`
	Seed     uint64    `yaml:"seed,omitempty" doc:"The seed of generated data."`
	Social   *Social   `yaml:"social,omitempty" doc:"A generated social network with Pokec's schema."`
	Nodes    []Nodes   `yaml:"nodes,omitempty" doc:"Nodes from delimited files or generators."`
	Edges    []Edges   `yaml:"edges,omitempty" doc:"Edges from delimited files or generators."`
	Cypher   []File    `yaml:"cypher,omitempty" doc:"Cypher scripts and dumps."`
	Parquet  []Parquet `yaml:"parquet,omitempty" json:"-" doc:"Generated Parquet files for queries to load."`

	// Keys that were added after the first release stay out of the fingerprint unless they are set.
	Format Format        `yaml:"format,omitempty" json:",omitzero" doc:"neo4j-admin reads the files of nodes and edges as Neo4j's importer does."`
	IDType celltype.Type `yaml:"id_type,omitempty" json:",omitzero" doc:"With that format, the type of the ids whose header gives none: string, the default, or int."`
}

// A Format is a convention that the tables of a graph follow.
type Format string

// Neo4jAdmin is the format of neo4j-admin database import, whose headers say everything.
const Neo4jAdmin Format = "neo4j-admin"

// Choices lists the formats.
func (Format) Choices() []string { return []string{string(Neo4jAdmin)} }

// A File is a path, a glob or a URL. In YAML it can be just that text.
type File struct {
	Path   string `yaml:"path,omitempty" json:"-" doc:"A path or a glob."`
	URL    string `yaml:"url,omitempty" json:"-" doc:"An http or https address. The download is cached."`
	SHA256 string `yaml:"sha256,omitempty" json:"-" doc:"The checksum that the file must have."`
}

// ParseFile reads a path, or a URL that may end in #sha256=CHECKSUM.
func ParseFile(text string) File {
	if !strings.Contains(text, "://") {
		return File{Path: text}
	}
	address, checksum, _ := strings.Cut(text, "#sha256=")
	return File{URL: address, SHA256: checksum}
}

// UnmarshalYAML reads the short or the long form.
func (f *File) UnmarshalYAML(decode func(any) error) error {
	type fields File
	var text string
	if decode(&text) != nil {
		return decode((*fields)(f))
	}
	*f = ParseFile(text)
	return nil
}

// Rows is where nodes or edges come from: Files, or Count rows of generated Properties.
type Rows struct {
	Files            []File            `yaml:"files,omitempty" doc:"Delimited files. At least one entry must match a file."`
	Separator        string            `yaml:"separator,omitempty" doc:"One character, tab, or blanks for any run of spaces and tabs. The default is the comma, semicolon, tab or bar that the file uses."`
	ListSeparator    string            `yaml:"list_separator,omitempty" doc:"What stands between the items of a list. The default is a semicolon."`
	NoQuotes         bool              `yaml:"no_quotes,omitempty" doc:"Read double quotes as ordinary characters."`
	Header           []string          `yaml:"header,omitempty" doc:"The names of the columns in order, for files with no header or another one."`
	Columns          map[string]Column `yaml:"columns,omitempty" doc:"The types of columns. Any other column is a string, or of the type in its header."`
	delimited.Syntax `yaml:",inline"`

	Count      int64           `yaml:"count,omitempty" doc:"How many to generate."`
	Properties querygen.Params `yaml:"properties,omitempty" doc:"A generator for each property."`
}

// Skip is the type of a column that is not imported.
const Skip celltype.Type = "skip"

// A Column says what becomes of a column. In YAML it can be just the type.
type Column struct {
	Type     celltype.Type `yaml:"type,omitempty" short:"true" doc:"string, int, float, bool, date, localdatetime, datetime, localtime, time, duration or point; with [] for a list; or skip."`
	Property string        `yaml:"property,omitempty" doc:"The property's name, if it is not the column's."`
	Optional bool          `yaml:"optional,omitempty" doc:"A file may lack this column."`
	Unit     celltype.Unit `yaml:"unit,omitempty" json:",omitzero" doc:"What a time that is written as a number counts since 1970."`
}

// Nodes is a set of nodes.
type Nodes struct {
	Labels           []string `yaml:"labels,omitempty" doc:"The labels of every node."`
	ID               string   `yaml:"id,omitempty" doc:"The property by which edges find a node. The default is id."`
	LabelColumn      string   `yaml:"label_column,omitempty" doc:"A column that holds further labels."`
	CapitaliseLabels bool     `yaml:"capitalise_labels,omitempty" doc:"Give the labels of label_column a capital first letter."`
	Rows             `yaml:",inline"`
	Lists            map[string]List `yaml:"lists,omitempty" doc:"List properties whose items stand in files of their own."`
}

// A List gathers a property from files with two columns: a node's id and one item.
type List struct {
	Files    []File        `yaml:"files" doc:"Delimited files with a header."`
	Type     celltype.Type `yaml:"type,omitempty" doc:"The type of the items. The default is string."`
	Optional bool          `yaml:"optional,omitempty" doc:"The files may be absent."`
}

// Edges is a set of edges.
type Edges struct {
	Type       string `yaml:"type,omitempty" doc:"The type of every edge."`
	TypeColumn string `yaml:"type_column,omitempty" doc:"A column that holds the type."`
	From       End    `yaml:"from,omitempty" doc:"The start node."`
	To         End    `yaml:"to,omitempty" doc:"The end node."`
	Rows       `yaml:",inline"`
	Keep       []string `yaml:"keep,omitempty" json:",omitzero" doc:"The columns that become properties. The default is all that have no other use."`
}

// An End finds a node by label and id. In YAML it can be just the label.
type End struct {
	Label    string              `yaml:"label" short:"true" doc:"One of the labels of a set of nodes. If there is no such set at all, the edges create their nodes."`
	Column   string              `yaml:"column,omitempty" doc:"The column that holds the id: a name, or a position such as '#1'."`
	ID       *querygen.Generator `yaml:"id,omitempty" doc:"The generator of the id, for generated edges."`
	Optional bool                `yaml:"optional,omitempty" json:",omitzero" doc:"A row without this id has no edge."`
}

// Parquet is a generated file, which Dataset.Find finds by its name.
type Parquet struct {
	Name    string          `yaml:"name" doc:"The file's name."`
	Count   int64           `yaml:"count" doc:"The number of rows."`
	Columns querygen.Params `yaml:"columns" doc:"A generator of integers, floats, booleans or strings for each column."`
}

// Unsupported returns why a server cannot hold this dataset, or nothing. An empty version is the
// newest. Only text and vector indexes count, because no query depends on the others for its answer.
func (s Spec) Unsupported(dialect database.Dialect, version string) string {
	for _, item := range s.Schema {
		if reason := dialect.Lacks(item, version); reason != "" && (item.Is(cypher.Text) || item.Is(cypher.Vector)) {
			return reason
		}
	}
	return ""
}
