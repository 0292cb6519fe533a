package dataset

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// maxScriptSources bounds the files that scripts may load.
const maxScriptSources = 10_000

// A scriptSource is a file that a script has the server read.
type scriptSource struct {
	// Script is the index of the script, and Path starts from its folder unless it is absolute.
	Script int
	Path   string
}

// noteSources finds what a statement reads from outside the graph. text has the values of its parameters.
func (s *surveyor) noteSources(st statement, text string) error {
	for _, name := range cypher.Procedures(text) {
		if !strings.HasPrefix(name, "db.") && !strings.HasPrefix(name, "dbms.") {
			s.UnknownSource = fmt.Sprintf("line %d calls %.60s, which may read anything", st.at.line, name)
		}
	}
	for _, address := range cypher.Sources(text) {
		source := scriptSource{st.script, pathOf(address)}
		if source.Path == "" {
			s.UnknownSource = fmt.Sprintf("line %d loads a URL, or a file whose name is computed", st.at.line)
		} else if !slices.Contains(s.Sources, source) {
			s.Sources = append(s.Sources, source)
		}
		if len(s.Sources) > maxScriptSources {
			return st.at.errorf("scripts may load %d files", maxScriptSources)
		}
	}
	return nil
}

// pathOf returns the path in an address of LOAD CSV, or nothing. A file URL starts from the server's import folder.
func pathOf(address string) string {
	if len(address) > 5 && strings.EqualFold(address[:5], "file:") {
		if u, err := url.Parse(address); err == nil && u.Host == "" {
			return strings.TrimLeft(u.Path, "/")
		}
		return ""
	}
	if strings.Contains(address, "://") {
		return ""
	}
	return address
}

// findScriptSources finds and hashes the files that the scripts load.
func (d *Dataset) findScriptSources(ctx context.Context) error {
	d.unknownSource = d.survey.UnknownSource
	if len(d.survey.Sources) == 0 {
		return nil
	}
	scripts, err := d.finder.require(ctx, d.spec.Data.Cypher)
	if err != nil {
		return err
	}
	d.importFiles, d.loaded = map[string]string{}, map[string]string{}
	for _, source := range d.survey.Sources {
		name := filepath.Clean(source.Path)
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(filepath.Dir(scripts[source.Script]), name)
		}
		// A server that we do not start may have the file all the same.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) && !filepath.IsAbs(name) {
			d.unknownSource = fmt.Sprintf("it loads %s, which is not in the script's folder", name)
			continue
		}
		digest, err := d.finder.store.digest(ctx, path)
		if err != nil {
			return err
		}
		if other, seen := d.loaded[name]; seen && other != digest {
			return fault.Input("two scripts load %s, but %s and %s differ; rename one", name, d.importFiles[name], path)
		}
		d.loaded[name] = digest
		if filepath.IsLocal(name) {
			d.importFiles[filepath.ToSlash(name)] = path
		}
	}
	return nil
}

// ImportFiles returns the files that the scripts load, which must be in the server's import folder
// before Import. The key is the path in that folder, which may have subfolders, and the value is the path here.
func (d *Dataset) ImportFiles() map[string]string { return maps.Clone(d.importFiles) }

// Cacheable reports whether the fingerprint covers all that the import reads, so that its graph can be used again.
func (d *Dataset) Cacheable() bool { return d.unknownSource == "" }
