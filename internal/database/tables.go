package database

// Tables is a graph as comma-separated files with headers, in the form that Neo4j's bulk importer reads.
type Tables struct {
	// Nodes and Edges are file names relative to the directory that was written.
	// Labels and types are columns of the files.
	Nodes, Edges []string
	// IntegerIDs says that every id column holds integers.
	IntegerIDs bool
	// ArrayDelimiter separates the items of list values.
	ArrayDelimiter rune
}
