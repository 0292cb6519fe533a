package dataset

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/delimited"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// The label and the type in the graph of an edge list.
const (
	edgeListLabel = "Node"
	edgeListType  = "EDGE"
)

// SpecOf describes a graph that needs no workload file: a folder for neo4j-admin database import, or an edge list.
// Its paths are absolute. It refuses the exports that cannot be imported, and recognises nothing else.
func SpecOf(path string) (spec Spec, recognised bool, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return Spec{}, false, nil //nolint:nilerr // It may be a glob, a URL or the name of a built-in graph.
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Spec{}, false, err
	}
	if info.IsDir() {
		spec.Data, err = importerFolder(absolute)
	} else {
		spec, err = specOfFile(absolute)
	}
	if err != nil || len(spec.Data.Nodes)+len(spec.Data.Edges) == 0 {
		return Spec{}, false, err
	}
	spec.Name, _, _ = strings.Cut(filepath.Base(absolute), ".")
	return spec, true, nil
}

// firstLines returns the start of a file, or nothing if that is no text.
func firstLines(path string) []string {
	f, err := textfile.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	// A JSON or XML export may be one line of any length.
	start := make([]byte, 64<<10)
	n, _ := io.ReadFull(f, start)
	if last := bytes.LastIndexByte(start, '\n'); n == len(start) && last > n/2 {
		n = last // what follows is only a piece of a line
	}
	return slices.DeleteFunc(strings.FieldsFunc(string(start[:n]), func(r rune) bool { return r == '\n' || r == '\r' }),
		func(line string) bool { return strings.TrimSpace(line) == "" })
}

var (
	graphML      = regexp.MustCompile(`^\s*<(?s:.*)\bgraphml\b`)
	apocJSON     = regexp.MustCompile(`^\s*(\[\s*)?\{(?s:.*)("type"\s*:\s*"(node|relationship)"|"(nodes|rels)"\s*:)`)
	consoleTable = regexp.MustCompile(`(?m)\A(?:[^\n]*>[^\n]*\n)?\s*(\+-[-+]+\+|[╒┌][═─╤┬]+[╕┐])\s*\n\s*[|│]`)
	// plainDump is what mgconsole writes of DUMP DATABASE as CSV.
	plainDump = regexp.MustCompile(`^"?QUERY"?\n"`)
	edgeRow   = regexp.MustCompile(`^\s*-?\d+(?:[ \t]+|([,;]) *)-?\d+(?:[\s,;]|$)`)
)

func specOfFile(path string) (Spec, error) {
	lines := firstLines(path)
	const instead = "export the graph as Cypher, with CALL apoc.export.cypher.all('graph.cypher')"
	switch start := strings.Join(lines, "\n"); {
	case graphML.MatchString(start):
		return Spec{}, fault.Input("%s is GraphML, which cannot be imported: %s, or as CSV files of nodes and edges", path, instead)
	case apocJSON.MatchString(start):
		return Spec{}, fault.Input("%s is JSON as APOC exports it, which loses the types of values: %s", path, instead)
	case consoleTable.MatchString(start), plainDump.MatchString(start):
		return Spec{}, fault.Input("%s is a table saved from a console, not a script: on Memgraph write the dump with "+
			"echo 'DUMP DATABASE;' | mgconsole --output-format=cypherl, and on Neo4j %s", path, instead)
	case strings.HasPrefix(start, "%%MatrixMarket"):
		return Spec{}, fault.Input("%s is a Matrix Market file, whose first row is no edge: save its edges as two ids a line", path)
	}
	return edgeList(path, lines)
}

// edgeList describes a file such as SNAP's: comments, and then two ids a line. It returns the empty Spec for any other.
func edgeList(path string, lines []string) (Spec, error) {
	first := slices.IndexFunc(lines, func(line string) bool { return line[0] != '#' && line[0] != '%' })
	if first < 0 {
		return Spec{}, nil
	}
	rows := Rows{Files: []File{{Path: path}}, Syntax: delimited.Syntax{Comment: "#"}}
	var names []string
	if first > 0 {
		rows.Comment, names = lines[first-1][:1], cellsOf(lines[first-1][1:])
	}
	if namesEnds(cellsOf(lines[first])) && first+1 < len(lines) {
		// A header, which the reader finds by its names.
		names = cellsOf(lines[first])
		first++
	} else {
		rows.HeaderLine = new(uint)
	}
	cells, separator := cellsOf(lines[first]), edgeRow.FindStringSubmatch(lines[first])
	named := len(names) == len(cells) && namesEnds(names)
	const describe = "describe it in a .yaml file, as in data: {edges: [{type: E, from: V, to: V, files: FILE, header: [from, to, weight], columns: {weight: float}}]}"
	switch {
	case separator == nil && lines[0][0] == '#':
		return Spec{}, fault.Input("%s begins like an edge list, but %.60q is not two whole numbers; %s", path, lines[first], describe)
	case separator == nil, separator[1] != "" && first == 0:
		// Bare numbers between commas may be any table.
		return Spec{}, nil
	case !named && len(cells) > 2:
		return Spec{}, fault.Input("%s has %d columns, and no line such as \"# from to weight\" above them says what they are. Add one, or %s", path, len(cells), describe)
	case !named:
		names = []string{"from", "to"}
	}
	rows.Separator, rows.Header = cmp.Or(separator[1], delimited.Blanks), slices.Clone(names)
	for i := 2; i < len(names); i++ {
		if !strings.Contains(names[i], ":") {
			rows.Header[i] += ":" + string(typeOfColumn(lines[first:], i, len(names)))
		}
	}
	return Spec{
		Schema: []cypher.Schema{{Label: edgeListLabel, Properties: []string{defaultKey}}},
		Data:   Data{Edges: []Edges{{Type: edgeListType, From: End{Label: edgeListLabel}, To: End{Label: edgeListLabel}, Rows: rows}}},
	}, nil
}

// typeOfColumn returns the narrowest type that takes a column's cells in all the lines of that width.
func typeOfColumn(lines []string, column, width int) celltype.Type {
	found := celltype.Int
	for _, line := range lines {
		cells := cellsOf(line)
		if len(cells) != width || !edgeRow.MatchString(line) {
			continue
		}
		if _, err := (celltype.Parser{Type: celltype.Float}).Parse(cells[column]); err != nil {
			return celltype.String
		} else if _, err := strconv.ParseInt(cells[column], 10, 64); err != nil {
			found = celltype.Float
		}
	}
	return found
}

func cellsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;", r) })
}

// namesEnds reports whether the first two names are those of a start and an end, in either order.
func namesEnds(names []string) bool {
	if len(names) < 2 {
		return false
	}
	first, second := direction(delimited.Column{Name: names[0]}), direction(delimited.Column{Name: names[1]})
	return first+second == 1
}
