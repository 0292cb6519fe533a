package dataset

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// maxListed bounds the search of a directory tree.
const maxListed = 1_000_000

// A finder turns the paths, globs and URLs of a Spec into local files. A path is looked for
// beside the definition, and then at any depth of --dataset-dir or else of the archives.
type finder struct {
	dir, datasetDir string
	archives        []File
	store           *store
	// oneArchive ends a search at the last archive with a match. Small ones, such as parameters,
	// come last, so that finding those does not fetch the data.
	oneArchive bool
}

func newFinder(spec Spec, options Options) (*finder, error) {
	cache, err := filepath.Abs(filepath.Join(options.CacheDir, CacheFolder))
	if err != nil {
		return nil, err
	}
	f := &finder{dir: spec.Dir, archives: slices.Clone(spec.Data.Archives), store: &store{dir: cache, report: options.Progress}}
	for i, archive := range f.archives {
		if archive.Path != "" {
			f.archives[i].Path = f.absolute(archive.Path)
		}
	}
	if options.DatasetDir != "" {
		if f.datasetDir, err = filepath.Abs(options.DatasetDir); err == nil {
			f.datasetDir, err = filepath.EvalSymlinks(f.datasetDir)
		}
		if err != nil {
			return nil, fault.Input("--dataset-dir: %w", err)
		}
	}
	return f, nil
}

func (f *finder) replacesArchives() bool { return f.datasetDir != "" && len(f.archives) > 0 }

func (f *finder) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(f.dir, path))
	}
	return path
}

// identify returns texts that change with the content of the files. It fetches as little as it can.
func (f *finder) identify(ctx context.Context, files []File) ([]string, error) {
	var identities []string
	for _, file := range files {
		found, err := f.local(ctx, file)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && f.datasetDir == "" && len(f.archives) > 0 {
			identities, found = append(identities, file.Path), f.archives
		}
		for _, one := range found {
			digest, err := f.store.digestOf(ctx, one)
			if err != nil {
				return nil, err
			}
			identities = append(identities, digest)
		}
	}
	return identities, nil
}

// local returns the files that an entry stands for, short of those in the Spec's archives.
func (f *finder) local(ctx context.Context, file File) (found []File, err error) {
	var paths []string
	if file.URL != "" {
		if copied := filepath.Join(f.datasetDir, download.Name(file.URL)); f.datasetDir != "" && exists(copied) {
			file = File{Path: copied, SHA256: file.SHA256}
		}
		return []File{file}, nil
	}
	// A built-in definition has no directory, and must not pick up files from the working one.
	if f.dir != "" || len(f.archives) == 0 {
		paths, err = f.beside(file.Path)
	}
	if err == nil && len(paths) == 0 && f.datasetDir != "" && !filepath.IsAbs(file.Path) {
		paths, err = f.inDatasetDir(ctx, file.Path)
	}
	for _, path := range paths {
		found = append(found, File{Path: path, SHA256: file.SHA256})
	}
	return found, err
}

func (f *finder) beside(glob string) ([]string, error) {
	path := f.absolute(glob)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, fault.Input("%s is a directory, pipe or device; name files, such as data/*.csv", path)
		}
		return []string{path}, nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
	names, err := doublestar.Glob(os.DirFS(f.absolute(base)), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fault.Input("%s: %w", glob, err)
	}
	var paths []string
	for _, name := range names {
		if !slices.ContainsFunc(strings.Split(name, "/"), hidden) {
			paths = append(paths, filepath.Join(f.absolute(base), name))
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// hidden reports whether a name is that of an editor's, Spark's or macOS's own file.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX" || name == "_SUCCESS"
}

// inDatasetDir searches the directory and then the archives that lie directly in it.
func (f *finder) inDatasetDir(ctx context.Context, glob string) ([]string, error) {
	if download.IsArchive(f.datasetDir) {
		return f.inArchives(ctx, []File{{Path: f.datasetDir}}, glob)
	}
	paths, err := search(f.datasetDir, glob)
	if err != nil || len(paths) > 0 {
		return paths, err
	}
	var named, others []File
	for _, archive := range f.archives {
		if path := filepath.Join(f.datasetDir, download.Name(archive.URL)); exists(path) {
			named = append(named, File{Path: path, SHA256: archive.SHA256})
		}
	}
	entries, _ := os.ReadDir(f.datasetDir)
	for _, entry := range entries {
		path := filepath.Join(f.datasetDir, entry.Name())
		if download.IsArchive(path) && !hidden(entry.Name()) && !slices.ContainsFunc(named, func(archive File) bool { return archive.Path == path }) {
			others = append(others, File{Path: path})
		}
	}
	// An archive that is missing may lie there under another name.
	if paths, err := f.inArchives(ctx, named, glob); err != nil || len(paths) > 0 || len(named) > 0 && len(named) == len(f.archives) {
		return paths, err
	}
	return f.inOneOf(ctx, others, glob)
}

// inArchives returns the matches as if the archives were unpacked over each other, in their order.
func (f *finder) inArchives(ctx context.Context, archives []File, glob string) (found []string, _ error) {
	later := map[string]bool{}
	for _, archive := range slices.Backward(archives) {
		dir, err := f.store.unpack(ctx, archive)
		if err != nil {
			return nil, err
		}
		paths, err := search(dir, glob)
		if err != nil || f.oneArchive && len(paths) > 0 {
			return paths, err
		}
		paths = slices.DeleteFunc(paths, func(path string) bool { return later[strings.TrimPrefix(path, dir)] })
		for _, path := range paths {
			later[strings.TrimPrefix(path, dir)] = true
		}
		found = append(paths, found...)
	}
	return found, nil
}

// inOneOf is inArchives for archives that nobody named, of which only one may match.
func (f *finder) inOneOf(ctx context.Context, archives []File, glob string) (found []string, err error) {
	var holder string
	for _, archive := range archives {
		paths, err := f.inArchives(ctx, []File{archive}, glob)
		switch {
		case err != nil:
			return nil, err
		case len(paths) > 0 && holder != "":
			return nil, fault.Input("both %s and %s hold %s; give one of them as --dataset-dir", holder, archive.Path, glob)
		case len(paths) > 0:
			found, holder = paths, archive.Path
		}
	}
	return found, nil
}

// search returns the files under root whose paths end in a match of glob. They must
// all start from one directory, or they would be parts of different datasets.
func search(root, glob string) ([]string, error) {
	pattern := strings.TrimPrefix(filepath.ToSlash(filepath.Clean(glob)), "**/")
	if !doublestar.ValidatePattern(pattern) {
		return nil, fault.Input("%s: %w", glob, doublestar.ErrBadPattern)
	}
	all, err := filesUnder(root)
	if err != nil {
		return nil, err
	}
	var paths []string
	start := ""
	for _, path := range all {
		if before, ok := matchEnd(pattern, path); ok {
			if start = cmp.Or(start, before); before != start {
				return nil, fault.Input("%s matches files in both %s and %s; name one of them", glob, start, before)
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// filesUnder returns the files at any depth of root, other than hidden ones, in a fixed order. It follows a link to a folder, once.
func filesUnder(root string) (paths []string, _ error) {
	listed := 0
	links, walked := []string{root}, map[string]bool{}
	visit := func(path string, entry fs.DirEntry, err error) error {
		skip := path != root && hidden(filepath.Base(path))
		switch listed++; {
		case skip && entry.IsDir():
			return fs.SkipDir
		case err != nil:
			return fault.Input("%w", err)
		case listed > maxListed:
			return fault.Input("%s holds more than %d files; name a directory nearer to the data", root, maxListed)
		case entry.IsDir():
			target, _ := filepath.EvalSymlinks(path)
			if walked[target] {
				return fs.SkipDir
			}
			walked[target] = true
		case skip:
		case entry.Type()&fs.ModeSymlink != 0 && exists(path+"/."):
			links = append(links, path+"/")
		default:
			paths = append(paths, path)
		}
		return nil
	}
	// Links come last, so that a folder within root keeps its own name.
	for i := 0; i < len(links); i++ {
		if err := filepath.WalkDir(links[i], visit); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// matchEnd returns what comes before the shortest end of path that matches.
func matchEnd(pattern, path string) (before string, ok bool) {
	for at := len(path) - 1; at >= 0; at-- {
		if path[at] == '/' && doublestar.MatchUnvalidated(pattern, path[at+1:]) {
			return path[:at+1], true
		}
	}
	return "", false
}

// locate returns the local files for the entries in their order, each once, and fetches what is missing.
func (f *finder) locate(ctx context.Context, files []File) ([]string, error) {
	var all []string
	for _, file := range files {
		found, err := f.local(ctx, file)
		var paths []string
		if err == nil && len(found) == 0 && f.datasetDir == "" {
			paths, err = f.inArchives(ctx, f.archives, file.Path)
		}
		for _, one := range found {
			if one.URL != "" {
				one.Path, err = f.store.fetch(ctx, one)
			}
			paths = append(paths, one.Path)
		}
		if err != nil {
			return nil, err
		}
		// Among several entries a glob is one of the layouts that the data may have, but a plain path is a file that it has.
		if len(paths) == 0 && len(files) > 1 && len(f.archives) == 0 && !strings.ContainsAny(file.Path, "*?[{") {
			return nil, f.notFound([]File{file})
		}
		all = append(all, slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(all, path) })...)
	}
	return all, nil
}

// require is locate for entries of which at least one must match.
func (f *finder) require(ctx context.Context, files []File) ([]string, error) {
	paths, err := f.locate(ctx, files)
	if err == nil && len(paths) == 0 && len(files) > 0 {
		return nil, f.notFound(files)
	}
	return paths, err
}

func (f *finder) notFound(files []File) error {
	var globs, names []string
	for _, file := range files {
		globs = append(globs, file.Path)
	}
	wanted := strings.Join(globs, " or ")
	if f.datasetDir != "" || len(f.archives) > 0 {
		return fault.Input("no file matches %s in %s", wanted, cmp.Or(f.datasetDir, "the dataset's archives"))
	}
	path := f.absolute(globs[0])
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return fault.Input("no file matches %s in %s; %s", wanted, f.absolute("."), suggest.Hint(filepath.Base(path), names))
}
