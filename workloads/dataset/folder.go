package dataset

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
)

var (
	tableSuffix = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zst|\.zip)?$`)
	roleCell    = regexp.MustCompile(`(?i):(ID|LABEL|START_ID)\s*([(,;|{"\t]|$)`)
	headerWord  = regexp.MustCompile(`[-_.]?head(ers?)?$|^head(ers?)?[-_.]`)
	// partSuffix is what sets the name of a part apart from that of its table.
	partSuffix = regexp.MustCompile(`^[-_.\d]*(part.*|data[-_.\d]*)?$`)
)

// A headedTable is a file with a header for the importer, and the files without one that continue it.
type headedTable struct {
	files []File
	// stem is the path with which those of its parts begin.
	stem  string
	edges bool
	// hasRows says that rows stand below the header.
	hasRows bool
}

// hasPart reports whether a file of that name, without its extensions, is named after the table.
func (t *headedTable) hasPart(dir, name string) bool {
	rest, ok := strings.CutPrefix(dir+"/"+name, t.stem)
	return ok && partSuffix.MatchString(rest)
}

// importerFolder finds the files that neo4j-admin database import would be given, or none if no header is for it.
func importerFolder(dir string) (Data, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Data{}, fault.Input("%w", err)
	}
	paths, err := filesUnder(root)
	if err != nil {
		return Data{}, err
	}
	var tables []*headedTable
	var parts, others []string
	for _, path := range paths {
		if !tableSuffix.MatchString(path) {
			others = append(others, path)
		} else if table := headed(path); table != nil {
			tables = append(tables, table)
		} else {
			parts = append(parts, path)
		}
	}
	if len(tables) == 0 {
		return Data{}, nil
	}
	for _, part := range parts {
		if err := continueTable(tables, part); err != nil {
			return Data{}, err
		}
	}
	data := Data{Format: Neo4jAdmin}
	for _, table := range tables {
		if err := table.checkUnread(others); err != nil {
			return Data{}, err
		}
		if table.edges {
			data.Edges = append(data.Edges, Edges{Rows: Rows{Files: table.files}})
		} else {
			data.Nodes = append(data.Nodes, Nodes{Rows: Rows{Files: table.files}})
		}
	}
	return data, nil
}

// checkUnread refuses a header without rows if a file that is not read is named after it.
func (t *headedTable) checkUnread(paths []string) error {
	if t.hasRows || len(t.files) > 1 {
		return nil
	}
	for _, path := range paths {
		if name, _, _ := strings.Cut(nameOfPart(path), "."); t.hasPart(filepath.Dir(path), name) {
			return fault.Input("%s has no rows. If %s holds them, save it as .csv, .csv.gz or .csv.zst, and otherwise move it away", t.files[0].Path, path)
		}
	}
	return nil
}

// headed returns the table that a file begins, or nil if it has no header for the importer.
func headed(path string) *headedTable {
	lines := firstLines(path)
	// The header is the first line, but reading it may pass over comments and a title.
	at := slices.IndexFunc(lines[:min(len(lines), 4)], roleCell.MatchString)
	if at < 0 {
		return nil
	}
	name := nameOfPart(path)
	stem := headerWord.ReplaceAllString(name, "")
	hasRows := at+1 < len(lines)
	if hasRows {
		// A header above rows stands in the first part.
		stem = strings.TrimRight(name, "-_.0123456789")
	}
	return &headedTable{
		files: []File{{Path: path}}, stem: filepath.Dir(path) + "/" + stem, hasRows: hasRows,
		edges: strings.Contains(strings.ToUpper(lines[at]), ":START_ID"),
	}
}

func nameOfPart(path string) string {
	return strings.ToLower(tableSuffix.ReplaceAllString(filepath.Base(path), ""))
}

// continueTable adds a file without a header to the table that it is named after.
func continueTable(tables []*headedTable, path string) error {
	if strings.HasSuffix(strings.ToLower(path), ".zip") {
		return fault.Input("%s: unpack it, or compress it with gzip", path)
	}
	var fitting []*headedTable
	for _, table := range tables {
		if table.hasPart(filepath.Dir(path), nameOfPart(path)) {
			fitting = append(fitting, table)
		}
	}
	slices.SortStableFunc(fitting, func(a, b *headedTable) int { return len(b.stem) - len(a.stem) })
	if len(fitting) == 0 || len(fitting) > 1 && fitting[0].stem == fitting[1].stem {
		return fault.Input("%s has no header with :ID or :START_ID, and its name does not show which header is its own, as people.csv does "+
			"beside people_header.csv. Rename or move it, or list the files in a .yaml file, "+
			"as in data: {format: neo4j-admin, nodes: [{files: [HEADER, PART]}], edges: [{files: [HEADER, PART]}]}", path)
	}
	fitting[0].files = append(fitting[0].files, File{Path: path})
	return nil
}
