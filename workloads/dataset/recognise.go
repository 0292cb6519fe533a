package dataset

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	return slices.DeleteFunc(strings.FieldsFunc(string(start[:n]), func(r rune) bool { return r == '\n' || r == '\r' }),
		func(line string) bool { return strings.TrimSpace(line) == "" })
}

var (
	graphML      = regexp.MustCompile(`^\s*<(?s:.*)\bgraphml\b`)
	apocJSON     = regexp.MustCompile(`^\s*(\[\s*)?\{(?s:.*)("type"\s*:\s*"(node|relationship)"|"(nodes|rels)"\s*:)`)
	consoleTable = regexp.MustCompile(`(?m)\A(?:[^\n]*>[^\n]*\n)?\s*(\+-[-+]+\+|[╒┌][═─╤┬]+[╕┐])\s*\n\s*[|│]`)
	// plainDump is what mgconsole writes of DUMP DATABASE as CSV.
	plainDump = regexp.MustCompile(`^"?QUERY"?\n"`)
	edgeRow   = regexp.MustCompile(`^\s*-?\d+[ \t]+-?\d+(\s|$)`)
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
	first := slices.IndexFunc(lines, func(line string) bool { return line[0] != '#' && line[0] != '%' })
	if first < 0 || !edgeRow.MatchString(lines[first]) {
		return Spec{}, nil
	}
	return edgeList(path, lines[:first], strings.Fields(lines[first]))
}

// edgeList describes a file of SNAP's: two ids a line. Further columns need names in the last comment above them.
func edgeList(path string, comments, firstRow []string) (Spec, error) {
	rows := Rows{
		Files: []File{{Path: path}}, Separator: delimited.Blanks, Header: []string{"from", "to"},
		Syntax: delimited.Syntax{HeaderLine: new(uint), Comment: "#"},
	}
	var names []string
	if len(comments) > 0 {
		last := comments[len(comments)-1]
		rows.Comment, names = last[:1], strings.Fields(last[1:])
	}
	if len(firstRow) > 2 {
		namesEnds := len(names) == len(firstRow) && direction(delimited.Column{Name: names[0]}) == 0 && direction(delimited.Column{Name: names[1]}) == 1
		if !namesEnds {
			return Spec{}, fault.Input("%s has %d columns, and no comment such as \"# from to weight\" above them says what they are. Add one, or describe it "+
				"in a .yaml file, as in data: {edges: [{type: %s, from: %s, to: %[4]s, files: %s, header: [from, to, weight], columns: {weight: float}}]}",
				path, len(firstRow), edgeListType, edgeListLabel, filepath.Base(path))
		}
		for i, name := range names[2:] {
			t := ":int"
			if strings.ContainsAny(firstRow[2+i], ".eE") {
				t = ":float"
			}
			rows.Header = append(rows.Header, name+t)
		}
	}
	return Spec{
		Schema: []cypher.Schema{{Label: edgeListLabel, Properties: []string{defaultKey}}},
		Data:   Data{Edges: []Edges{{Type: edgeListType, From: End{Label: edgeListLabel}, To: End{Label: edgeListLabel}, Rows: rows}}},
	}, nil
}
