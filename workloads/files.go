package workloads

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// filesGroup is the group of a single queries file.
const filesGroup = "queries"

var (
	tableName  = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zst)?$`)
	cypherName = regexp.MustCompile(`(?i)\.(cypherl?|cql|cyp)(\.gz|\.zst)?$`)
)

// FromQueryFiles returns a catalog whose workload has the statements of files, globs and folders as its
// queries. Its data are Cypher scripts and what dataset.SpecOf recognises. They may be left out, or
// be those of a built-in workload, such as social/small, or of a workload file.
// Select needs no selector here.
func FromQueryFiles(datasetPaths, queriesPaths []string) (*Catalog, error) {
	if len(queriesPaths) == 0 {
		return nil, fault.Input("--dataset gives only the graph: add --queries FILE with the Cypher statements to run on it")
	}
	return onData(datasetPaths, nameOfFile(queriesPaths[0]), func() (*yamlfile.Node, error) { return readGroups(queriesPaths, datasetPaths) })
}

// Graph returns data as FromQueryFiles takes them, as a selection without queries.
func Graph(datasetPaths []string, variables map[string]string) (*Selection, error) {
	c, err := onData(datasetPaths, "graph", func() (*yamlfile.Node, error) {
		// A workload cannot do without a query.
		documents, err := yamlfile.Parse(yamlfile.Position{File: "--dataset", Line: 1}, "{none: {none: RETURN 1}}")
		if err != nil {
			return nil, err
		}
		return documents[0], nil
	})
	if err != nil {
		return nil, err
	}
	selections, err := c.Select(nil, variables)
	if err != nil {
		return nil, err
	}
	graph := selections[0]
	graph.Name, _, _ = strings.Cut(graph.Data.Name, "/")
	graph.Groups = nil
	return graph, nil
}

// onData returns a catalog with one workload of the user's, which has the title unless its data are files.
func onData(datasetPaths []string, title name, queries func() (*yamlfile.Node, error)) (*Catalog, error) {
	c, err := Load()
	if err != nil {
		return nil, err
	}
	root := &yamlfile.Node{Position: yamlfile.Position{File: "--dataset", Line: 1}, Kind: yamlfile.Mapping}
	lender, err := c.lenderOf(datasetPaths)
	if err != nil {
		return nil, err
	}
	if lender != "" {
		set(root, "dataset", literal(root.Position, lender))
	} else if len(datasetPaths) > 0 {
		if root.Fields, err = describeData(root.Position, datasetPaths); err != nil {
			return nil, err
		}
		title = nameOfFile(datasetPaths[0])
	}
	if c.workloads[string(title)] != nil {
		title += "_custom"
	}
	set(root, "name", literal(root.Position, string(title)))
	groups, err := queries()
	if err != nil {
		return nil, err
	}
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

// readGroups gives each file a group of its own name, so that the names of its queries
// do not depend on the other files. A file that is named alone has filesGroup.
func readGroups(patterns, datasetPaths []string) (*yamlfile.Node, error) {
	var paths []string
	for _, pattern := range patterns {
		found, err := queryFiles(pattern, datasetPaths)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	groups := &yamlfile.Node{Position: yamlfile.Position{File: paths[0], Line: 1}, Kind: yamlfile.Mapping}
	for _, path := range paths {
		group := string(nameOfFile(path))
		if slices.Equal(paths, patterns) && len(paths) == 1 {
			group = filesGroup
		}
		if other := groups.Get(group); other != nil && sameFile(other.File, path) {
			continue
		} else if other != nil {
			return nil, fault.Input("--queries: %s and %s would both be the group %s; rename one", other.File, path, group)
		}
		queries, err := readQueries(path)
		if err != nil {
			return nil, err
		}
		set(groups, group, queries)
	}
	return groups, nil
}

// queryFiles returns the files that a path, a folder or a glob stands for. The last two leave out hidden files and the data.
func queryFiles(pattern string, datasetPaths []string) ([]string, error) {
	var paths []string
	switch info, err := os.Stat(pattern); {
	case err == nil && info.IsDir():
		entries, err := os.ReadDir(pattern)
		if err != nil {
			return nil, fault.Input("--queries: %w", err)
		}
		for _, entry := range entries {
			if cypherName.MatchString(entry.Name()) && !entry.IsDir() {
				paths = append(paths, filepath.Join(pattern, entry.Name()))
			}
		}
	case err == nil || !strings.ContainsAny(pattern, "*?[{"):
		return []string{pattern}, nil
	default:
		if paths, err = doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()); err != nil {
			return nil, fault.Input("--queries %s: %w", pattern, err)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return strings.HasPrefix(filepath.Base(path), ".") || slices.ContainsFunc(datasetPaths, func(data string) bool { return sameFile(data, path) })
	})
	if len(paths) == 0 {
		return nil, fault.Input("--queries %s matches no file of queries; in a folder, their names end in .cypher, .cypherl, .cql or .cyp", pattern)
	}
	slices.Sort(paths)
	return paths, nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// lenderOf returns the workload whose graph the paths stand for, or nothing if they are data.
func (c *Catalog) lenderOf(paths []string) (string, error) {
	for _, path := range paths {
		switch {
		case isDefinitionFile(path) && len(paths) > 1:
			return "", fault.Input("--dataset %s describes the whole graph: list the other files in it, under data", path)
		case isDefinitionFile(path):
			return c.addLender(path)
		}
	}
	if c.isBuiltInDataset(paths) {
		return paths[0], nil
	}
	return "", nil
}

// describeData returns the keys of a workload file for scripts, and for one graph that needs no such file.
func describeData(at yamlfile.Position, paths []string) ([]yamlfile.Field, error) {
	var spec dataset.Spec
	var scripts []dataset.File
	graph := ""
	for _, path := range paths {
		switch found, recognised, err := dataset.SpecOf(path); {
		case err != nil:
			return nil, err
		case recognised && graph != "":
			return nil, fault.Input("--dataset: %s and %s are each a whole graph; to join them, describe both in a .yaml file", graph, path)
		case recognised && len(found.Data.Nodes) == 0 && len(paths) > 1:
			return nil, fault.Input("--dataset %s is an edge list, which makes all the nodes: give it alone", path)
		case recognised:
			spec, graph = found, path
		case tableName.MatchString(path):
			return nil, fault.Input("--dataset %s: a table does not say which nodes or edges it holds. "+
				"Give --dataset a .yaml file that does, as in data: {nodes: [{labels: Person, files: people.csv}]}", path)
		default:
			scripts = append(scripts, dataset.ParseFile(path))
		}
	}
	spec.Data.Cypher = scripts
	text, err := yaml.MarshalWithOptions(spec, yaml.JSON())
	if err != nil {
		return nil, err
	}
	documents, err := yamlfile.Parse(at, strings.ReplaceAll(string(text), "${", "$${"))
	if err != nil {
		return nil, err
	}
	return documents[0].Fields, nil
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
