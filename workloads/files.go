package workloads

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// The group of a queries file, and the limits of its size.
const (
	filesGroup      = "queries"
	maxQueriesBytes = 4 << 20
	// maxQueriesValues is more than a file of that size can hold without aliases.
	maxQueriesValues = maxQueriesBytes / 2
)

// FromFiles returns a catalog whose workload has Cypher scripts as its data and
// the statements of a file as its queries. The data may be left out, or
// be that of a built-in workload, such as social/small, or of a workload file.
// Select needs no selector here.
func FromFiles(datasetPaths []string, queriesPath string) (*Catalog, error) {
	if queriesPath == "" {
		return nil, fault.Input("--dataset gives only the graph: add --queries FILE with the Cypher statements to run on it")
	}
	c, err := Load()
	if err != nil {
		return nil, err
	}
	root, title := &yamlfile.Node{Position: yamlfile.Position{File: "--dataset", Line: 1}, Kind: yamlfile.Mapping}, nameOfFile(queriesPath)
	lender, err := c.lenderOf(datasetPaths)
	if err != nil {
		return nil, err
	}
	if lender != "" {
		set(root, "dataset", literal(root.Position, lender))
	} else if len(datasetPaths) > 0 {
		data := &yamlfile.Node{Position: root.Position, Kind: yamlfile.Mapping}
		set(data, "cypher", literals(root.Position, datasetPaths))
		set(root, "data", data)
		title = nameOfFile(datasetPaths[0])
	}
	if c.workloads[string(title)] != nil {
		title += "_custom"
	}
	set(root, "name", literal(root.Position, string(title)))
	queries, err := readQueries(queriesPath)
	if err != nil {
		return nil, err
	}
	groups := &yamlfile.Node{Position: queries.Position, Kind: yamlfile.Mapping}
	set(groups, filesGroup, queries)
	set(root, "queries", groups)
	if err := c.add(root, false); err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	c.adHoc = true
	return c, nil
}

// lenderOf returns the workload whose graph the paths stand for, or nothing if they are Cypher scripts.
func (c *Catalog) lenderOf(paths []string) (string, error) {
	for _, path := range paths {
		switch {
		case isDefinitionFile(path) && len(paths) > 1:
			return "", fault.Input("--dataset %s describes the whole graph: list the other files in it, under data", path)
		case isDefinitionFile(path):
			return c.addLender(path)
		case tableName.MatchString(path):
			return "", fault.Input("--dataset %s: a table does not say which nodes or edges it holds. "+
				"Give --dataset a .yaml file that does, as in data: {nodes: [{labels: Person, files: people.csv}]}", path)
		}
	}
	if c.isBuiltInDataset(paths) {
		return paths[0], nil
	}
	return "", nil
}

// addLender reads a workload file for its graph alone.
func (c *Catalog) addLender(path string) (string, error) {
	documents, err := yamlfile.Read(path)
	if err != nil {
		return "", err
	}
	if len(documents) != 1 {
		return "", fault.Input("--dataset %s must define one workload, not %d", path, len(documents))
	}
	if err := c.add(documents[0], false); err != nil {
		return "", err
	}
	lender := c.own[0]
	c.own = nil
	return lender, nil
}

func (c *Catalog) isBuiltInDataset(paths []string) bool {
	if len(paths) != 1 {
		return false
	}
	name, _, _ := strings.Cut(paths[0], "/")
	_, err := os.Stat(paths[0])
	return err != nil && c.workloads[name] != nil && !strings.Contains(strings.ToLower(paths[0]), ".cy")
}

func set(mapping *yamlfile.Node, key string, value *yamlfile.Node) {
	mapping.Fields = append(mapping.Fields, yamlfile.Field{Position: value.Position, Key: key, Value: value})
}

// literal returns text in which nothing is taken for a variable.
func literal(at yamlfile.Position, text string) *yamlfile.Node {
	return &yamlfile.Node{Position: at, Kind: yamlfile.Scalar, Text: strings.ReplaceAll(text, "${", "$${"), Quoted: true}
}

func literals(at yamlfile.Position, texts []string) *yamlfile.Node {
	list := &yamlfile.Node{Position: at, Kind: yamlfile.List}
	for _, text := range texts {
		list.Items = append(list.Items, literal(at, text))
	}
	return list
}

// readQueries returns the queries of a Cypher file as a definition would have them.
func readQueries(path string) (*yamlfile.Node, error) {
	text, err := textfile.ReadAll(path, maxQueriesBytes)
	if err != nil {
		return nil, err
	}
	statements, err := cypher.Split(string(text), path)
	if err != nil {
		return nil, err
	}
	queries := &yamlfile.Node{Position: yamlfile.Position{File: path, Line: 1}, Kind: yamlfile.Mapping}
	taken, values := map[string]bool{}, 0
	for len(statements) > 0 {
		var unit []cypher.Statement
		if unit, statements, err = nextUnit(path, statements); err != nil {
			return nil, err
		}
		title, query, err := describe(path, unit, len(queries.Fields)+1, taken)
		if err != nil {
			return nil, err
		}
		if set(queries, title, query); len(queries.Fields) > maxQueries {
			return nil, query.Errorf("a queries file may have %d queries: to vary values, use $parameters", maxQueries)
		}
		if values += query.Size(); values > maxQueriesValues {
			return nil, query.Errorf("the comments hold over %d values, counting those that aliases repeat", maxQueriesValues)
		}
		taken[title] = true
	}
	if len(queries.Fields) == 0 {
		return nil, fault.Input("%s holds no query", path)
	}
	return queries, nil
}

// nextUnit cuts off one statement, or all from :begin to :commit.
func nextUnit(path string, statements []cypher.Statement) (unit, rest []cypher.Statement, err error) {
	first := statements[0]
	if !first.Command {
		return statements[:1], statements[1:], nil
	}
	is := func(s cypher.Statement, command string) bool {
		return strings.EqualFold(strings.TrimRight(s.Text, "; "), command)
	}
	at := yamlfile.Position{File: path, Line: first.Line}
	if !is(first, ":begin") {
		return nil, nil, at.Errorf("%.60s cannot stand here: of the shell's commands, a queries file takes :begin and then :commit, "+
			"and parameters come from a comment such as // parameters: {id: 1}", first.Text)
	}
	end := 1 + slices.IndexFunc(statements[1:], func(s cypher.Statement) bool { return s.Command })
	if end < 2 || !is(statements[end], ":commit") {
		return nil, nil, at.Errorf(":begin needs statements and then :commit")
	}
	return statements[:end], statements[end+1:], nil
}

var (
	// setting matches a comment that holds a key of the query, in YAML.
	setting   = regexp.MustCompile(`(?i)^(name|class|weight|writes|parameters|expect|answer)\s*:\s*(.*)$`)
	tableName = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zst)?$`)
	bareName  = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)
)

// describe names a query and gives it the settings in the comments above it.
func describe(path string, unit []cypher.Statement, number int, taken map[string]bool) (string, *yamlfile.Node, error) {
	at := yamlfile.Position{File: path, Line: unit[0].Line}
	title, named, query := fmt.Sprintf("query_%d", number), false, &yamlfile.Node{Position: at, Kind: yamlfile.Mapping}
	var texts []string
	for _, statement := range unit {
		if !statement.Command {
			texts = append(texts, statement.Text)
		}
	}
	set(query, "cypher", literals(at, texts))
	comments := unit[0].Comments
	if unit[0].Command {
		comments = slices.Concat(comments, unit[1].Comments)
	}
	for _, comment := range comments {
		comment = strings.TrimSpace(comment)
		switch match := setting.FindStringSubmatch(comment); {
		case match == nil && !named && len(comment) <= maxNameBytes && bareName.MatchString(comment) && !taken[comment]:
			title = comment
		case match != nil && strings.EqualFold(match[1], "name"):
			title, named = strings.Join(strings.Fields(match[2]), "_"), true
		case match != nil:
			if err := addSetting(query, strings.ToLower(match[1]), match[2]); err != nil {
				return "", nil, err
			}
		}
	}
	if taken[title] {
		return "", nil, at.Errorf("there is already a query called %s", title)
	}
	return title, query, nil
}

func addSetting(query *yamlfile.Node, key, text string) error {
	documents, err := yamlfile.Parse(query.Position, text)
	if err != nil {
		return err
	}
	if len(documents) != 1 || query.Get(key) != nil {
		return query.Errorf("the comments above this query must give %s one value, on one line", key)
	}
	set(query, key, documents[0])
	return nil
}
