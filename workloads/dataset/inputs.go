package dataset

import "slices"

// Inputs returns the local files that the graph's sources, and any further globs, match beside the definition
// or in datasetDir. It fetches and unpacks nothing, and leaves it to Open to report what is wrong with a path.
func (s Spec) Inputs(datasetDir string, globs ...string) (paths []string) {
	for _, file := range slices.Concat(append(s.sources(), s.Data.Archives)...) {
		if file.Path != "" {
			globs = append(globs, file.Path)
		}
	}
	for _, glob := range slices.Compact(slices.Sorted(slices.Values(globs))) {
		found, _ := (&finder{dir: s.Dir}).beside(glob)
		if len(found) == 0 && datasetDir != "" {
			found, _ = search(datasetDir, glob)
		}
		paths = append(paths, found...)
	}
	return paths
}
