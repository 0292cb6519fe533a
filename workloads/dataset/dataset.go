package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// version is part of every fingerprint, so raising it keeps all earlier results from being compared with later
// ones. Raise it when the same Spec and files mean another graph or schema.
const version = 1

// Options says where a dataset's files are kept and how it is imported.
type Options struct {
	// CacheDir gets the folder datasets, with downloads and what is known about files.
	CacheDir string
	// DatasetDir is a directory or archive that takes the place of downloads.
	DatasetDir string
	// Workers is the number of connections that import. The default is the number of processors.
	Workers int
	// NoImport says that the graph is already in the database. Only Find then downloads anything.
	NoImport bool
	// Progress may be nil.
	Progress progress.Reporter
}

// A Dataset is a graph that is ready to import, into any number of databases.
type Dataset struct {
	spec        Spec
	options     Options
	finder      *finder
	fingerprint string
	content     string
	survey      survey
	// importFiles has the paths of the files that scripts load, and loaded their digests.
	importFiles, loaded map[string]string
	// unknownSource says what else scripts may read.
	unknownSource string
	// temporary has the indexes that Prepare made for the import alone, on each connection.
	temporary map[database.Conn]database.Schema
}

// Open finds the sources of a graph and fingerprints them. The first time that it meets a
// fingerprint, it fetches them and reads them through, so that mistakes show before a server starts.
func Open(ctx context.Context, spec Spec, options Options) (*Dataset, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	if options.CacheDir == "" {
		return nil, errors.New("a dataset needs a cache directory")
	}
	if options.Progress == nil {
		options.Progress = progress.Discard{}
	}
	options.Workers = min(cmp.Or(max(options.Workers, 0), runtime.NumCPU()), maxWorkers)
	finder, err := newFinder(spec, options)
	if err != nil {
		return nil, err
	}
	d := &Dataset{spec: spec, options: options, finder: finder, temporary: map[database.Conn]database.Schema{}}
	if options.NoImport && spec.Downloads() {
		d.leaveUnread()
		return d, nil
	}
	if d.fingerprint, err = d.identify(ctx); err != nil {
		return nil, err
	}
	if err := d.loadSurvey(ctx); err != nil {
		return nil, err
	}
	if err := d.findScriptSources(ctx); err != nil {
		return nil, err
	}
	if options.NoImport && d.survey.Rows == 0 {
		// Queries that come without data say nothing about the graph.
		d.survey.Uncertain = true
	}
	return d, d.checkDeclaredCounts()
}

// leaveUnread knows the graph by its Spec alone.
func (d *Dataset) leaveUnread() {
	d.fingerprint, d.survey.Uncertain = hashOf(version, d.spec)[:32], true
	if d.finder.replacesArchives() {
		d.spec.Counts = nil
	}
}

// Name is the name in the Spec.
func (d *Dataset) Name() string { return d.spec.Name }

// Fingerprint identifies the content, the schema and the version of the generators.
// It does not depend on the vendor, or on where the files are.
func (d *Dataset) Fingerprint() string {
	if len(d.loaded) == 0 {
		return d.fingerprint
	}
	return hashOf(d.fingerprint, d.loaded)[:32]
}

// Content is Fingerprint without the declared schema. It is empty for data that has not been read.
func (d *Dataset) Content() string {
	if d.content == "" {
		return ""
	}
	return hashOf(d.content, d.loaded)[:32]
}

// DeclaredSchema names the indexes and constraints of the Spec.
func (d *Dataset) DeclaredSchema() (items []string) {
	for _, item := range d.spec.Schema {
		items = append(items, item.String())
	}
	return items
}

// Downloads says that opening the dataset may fetch a URL.
func (s Spec) Downloads() bool {
	return slices.ContainsFunc(slices.Concat(append(s.sources(), s.Data.Archives)...), func(f File) bool { return f.URL != "" })
}

// sources returns the files of each source.
func (s Spec) sources() [][]File {
	groups := [][]File{s.Data.Cypher}
	for _, n := range s.Data.Nodes {
		groups = append(groups, n.Files)
		for _, name := range sortedKeys(n.Lists) {
			groups = append(groups, n.Lists[name].Files)
		}
	}
	for _, e := range s.Data.Edges {
		groups = append(groups, e.Files)
	}
	return groups
}

func (d *Dataset) identify(ctx context.Context) (string, error) {
	groups := d.spec.sources()
	contents := make([][]string, len(groups))
	for i, files := range groups {
		var err error
		if contents[i], err = d.finder.identify(ctx, files); err != nil {
			return "", err
		}
	}
	d.content = hashOf(version, d.spec.Data, contents)
	return hashOf(version, d.spec, contents)[:32], nil
}

// checkDeclaredCounts compares the Spec's counts with what the sources hold.
func (d *Dataset) checkDeclaredCounts() error {
	if d.spec.Counts == nil {
		return nil
	}
	declared := database.Counts(*d.spec.Counts)
	switch {
	case d.finder.replacesArchives():
		if !d.survey.allows(declared) {
			d.options.Progress.Note("%s holds %s, not the %s of %s", d.options.DatasetDir, d.survey.Counts, declared, d.Name())
		}
		d.spec.Counts = nil
	case !d.survey.allows(declared):
		return fault.Input("%s must have %s, but its sources hold %s", d.Name(), declared, d.survey.Counts)
	}
	return nil
}

// Verify checks the size of an imported graph against the Spec and against what the sources hold.
func (d *Dataset) Verify(counts database.Counts) error {
	if d.spec.Counts != nil && counts != database.Counts(*d.spec.Counts) {
		return fmt.Errorf("%s must have %s, but the database has %s", d.Name(), d.spec.Counts, counts)
	}
	if !d.survey.allows(counts) {
		return fmt.Errorf("the sources of %s hold %s, but the database has %s", d.Name(), d.survey.Counts, counts)
	}
	return nil
}

// Import loads the graph into an empty database, after Prepare.
func (d *Dataset) Import(ctx context.Context, conn database.Conn) error {
	d.showReadings()
	if !d.Cacheable() {
		d.options.Progress.Note("%s is imported again in every run, because %s", d.Name(), d.unknownSource)
	}
	task := d.options.Progress.Begin("import "+d.Name(), d.survey.Rows, progress.Rows)
	defer task.End()
	l, err := newLoader(ctx, conn, d.options, task)
	if err != nil {
		return err
	}
	defer l.close()
	if err := d.readTables(ctx, func(r record) error { return l.add(r.row()) }); err != nil {
		return err
	}
	if err := l.drain(); err != nil {
		return err
	}
	if err := d.leaveSpaces(ctx, conn); err != nil {
		return err
	}
	if d.survey.AsWritten != "" {
		err = d.importAsWritten(ctx, conn, task)
	} else {
		err = d.importBatches(ctx, l)
	}
	if err != nil {
		return err
	}
	return d.finder.store.checkUnchanged()
}

// Find returns the absolute paths of the files of the first glob that matches any, sorted, or none.
// It looks where the dataset's own files are, and generates a Parquet file of the Spec.
func (d *Dataset) Find(ctx context.Context, globs ...string) ([]string, error) {
	finder := *d.finder
	finder.oneArchive = true
	for _, glob := range globs {
		for _, p := range d.spec.Data.Parquet {
			if p.Name == glob {
				path, err := d.finder.store.generate(ctx, p, d.spec.Data.Seed)
				return []string{path}, err
			}
		}
		if paths, err := finder.locate(ctx, []File{ParseFile(glob)}); err != nil || len(paths) > 0 {
			return paths, err
		}
	}
	return nil, nil
}
