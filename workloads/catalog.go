// Package workloads reads workload definitions: a dataset in some variants, and
// groups of queries on it. The built-in workloads are files in the same format.
//
// Load gives a Catalog, Select picks variants and queries from it with their
// variables applied, and Bind turns a Query into what querygen needs for one server.
package workloads

import (
	"embed"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// A Catalog is a set of workloads. It is not safe for concurrent use.
type Catalog struct {
	workloads map[string]*workload
	// own names the workloads that are not built in, which are selected when nothing else is.
	own []string
	// adHoc says that the user gave a file of queries, so that a glob does not stand for any other workload.
	adHoc bool
	// built holds the variants that Select has resolved, as a plan selects from the same ones again and again.
	built map[buildKey]*Selection
}

type buildKey struct{ workload, variant, overrides string }

// Load returns the built-in workloads and those in the given files and
// directories. It reports the mistakes in every variant of the latter.
func Load(paths ...string) (*Catalog, error) {
	c := &Catalog{workloads: map[string]*workload{}, built: map[buildKey]*Selection{}}
	if err := c.addBuiltIn(); err != nil {
		return nil, err
	}
	var mistakes yamlfile.Mistakes
	files, err := definitionFiles(paths)
	mistakes.Add(err)
	for _, file := range files {
		documents, err := yamlfile.Read(file)
		if !mistakes.Add(err) && len(documents) == 0 {
			mistakes.Add(fault.Input("%s defines no workload: benchgraph init writes an example", file))
		}
		for _, document := range documents {
			mistakes.Add(c.add(document, false))
		}
	}
	if mistakes.Add(c.check()); mistakes.Err() != nil {
		return nil, mistakes.Err()
	}
	return c, nil
}

func (c *Catalog) addBuiltIn() error {
	documents, err := builtInDocuments()
	var mistakes yamlfile.Mistakes
	mistakes.Add(err)
	for _, document := range documents {
		mistakes.Add(c.add(document, true))
	}
	return mistakes.Err()
}

// builtInDocuments parses the embedded files side by side, as that is most of what a listing takes.
var builtInDocuments = sync.OnceValues(func() ([]*yamlfile.Node, error) {
	files, err := fs.Glob(builtin, "builtin/*.yaml")
	if err != nil {
		return nil, err
	}
	documents := make([][]*yamlfile.Node, len(files))
	var parsing errgroup.Group
	for i, file := range files {
		parsing.Go(func() error {
			text, err := builtin.ReadFile(file)
			if err == nil {
				documents[i], err = yamlfile.Parse(yamlfile.Position{File: file, Line: 1}, string(text))
			}
			return err
		})
	}
	err = parsing.Wait()
	return slices.Concat(documents...), err
})

// definitionFiles replaces each directory by its YAML files, and names no file twice.
func definitionFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil {
			if strings.EqualFold(filepath.Ext(path), ".py") {
				return nil, fault.Input("%s: workloads are YAML files, not Python: benchgraph init writes an example", path)
			}
			files = append(files, filepath.Clean(path))
			continue
		}
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
			return strings.HasPrefix(e.Name(), ".") || !isDefinitionFile(e.Name())
		})
		if len(entries) == 0 {
			return nil, fault.Input("%s holds no .yaml or .yml file", path)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func isDefinitionFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// add keeps even a faulty workload where it can, so that its other mistakes are found too.
func (c *Catalog) add(document *yamlfile.Node, builtIn bool) error {
	w, err := readWorkload(document)
	if w == nil {
		return err
	}
	if other := c.workloads[w.name()]; other != nil {
		return w.at("name").Errorf("the workload %s is already defined at %s: give this one another name", w.name(), other.root.Position)
	}
	if c.workloads[w.name()] = w; !builtIn {
		c.own = append(c.own, w.name())
	}
	return err
}

// check builds every variant of the user's workloads.
func (c *Catalog) check() error {
	var mistakes yamlfile.Mistakes
	for _, name := range c.own {
		w := c.workloads[name]
		variants, _, err := c.variants(w)
		if mistakes.Add(err) && mistakes.Full() {
			break
		}
		for _, variant := range variants {
			if _, err := c.build(w, variant, nil); mistakes.Add(err) && mistakes.Full() {
				return mistakes.Err()
			}
		}
	}
	return mistakes.Err()
}

func (c *Catalog) names() []string { return slices.Sorted(maps.Keys(c.workloads)) }

// find returns the workload that a definition refers to.
func (c *Catalog) find(at yamlfile.Position, name string) (*workload, error) {
	if w := c.workloads[name]; w != nil {
		return w, nil
	}
	return nil, at.Errorf("unknown workload %q: %s", name, suggest.Hint(name, c.names()))
}
