package workloads

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

const (
	// soleVariant is the variant of a workload that declares none.
	soleVariant = "default"
	maxVariants = 100
	// maxChain bounds how many workloads lean on each other in a row.
	maxChain = 32
)

// A workload is a definition of which only the header is decoded: the rest depends on variables.
type workload struct {
	header
	root *yamlfile.Node
}

func readWorkload(root *yamlfile.Node) (*workload, error) {
	var mistakes yamlfile.Mistakes
	mistakes.Add(yamlfile.CheckKeys[definition](root))
	w := &workload{root: root}
	if root.Kind != yamlfile.Mapping || mistakes.Add(yamlfile.Part[header](root).Decode(&w.header)) {
		return nil, mistakes.Err()
	}
	if w.Name = cmp.Or(w.Name, nameOfFile(root.File)); len(w.Variants) > maxVariants {
		return nil, w.at("variants").Errorf("there are over %d variants: set variables from outside instead", maxVariants)
	}
	return w, mistakes.Err()
}

// nameOfFile returns a file's name without extensions, as a valid name.
func nameOfFile(path string) name {
	base, _, _ := strings.Cut(filepath.Base(path), ".")
	if n := name(strings.Join(strings.Fields(base), "_")); n.Validate() == nil {
		return n
	}
	return "custom"
}

func (w *workload) name() string { return string(w.Name) }

// at returns where a top-level key stands.
func (w *workload) at(key string) yamlfile.Position {
	return cmp.Or(w.root.Get(key), w.root).Position
}

// lineage returns w, the workload whose dataset it takes, and so on.
func (c *Catalog) lineage(w *workload) ([]*workload, error) {
	line := []*workload{w}
	for w.Dataset != "" {
		owner, _, _ := strings.Cut(w.Dataset, "/")
		next, err := c.find(w.at("dataset"), owner)
		if err != nil {
			return nil, err
		}
		if slices.Contains(line, next) {
			return nil, w.at("dataset").Errorf("%s takes its dataset from itself", owner)
		}
		if len(line) > maxChain {
			return nil, w.at("dataset").Errorf("workloads take their datasets from each other over %d deep", maxChain)
		}
		w, line = next, append(line, next)
	}
	return line, nil
}

// variants returns the variants of w as declared, and its default one.
func (c *Catalog) variants(w *workload) (all []string, standard string, err error) {
	line, err := c.lineage(w)
	if err != nil {
		return nil, "", err
	}
	all, standard = []string{soleVariant}, soleVariant
	choose := func(at yamlfile.Position, variant string) {
		if variant != "" && !slices.Contains(all, variant) {
			err = at.Errorf("unknown variant %q: %s", variant, suggest.Hint(variant, all))
		}
		standard = cmp.Or(variant, standard)
	}
	for _, w := range slices.Backward(line) {
		_, borrowed, _ := strings.Cut(w.Dataset, "/")
		choose(w.at("dataset"), borrowed)
		if len(w.Variants) > 0 {
			all = namesOf(w.root.Get("variants").Fields, func(f yamlfile.Field) string { return f.Key })
			standard = all[0]
		}
		choose(w.at("default"), w.Default)
	}
	return all, standard, err
}

// variables returns the variables of a variant. A workload's own win over
// those of the workload whose dataset it takes.
func (c *Catalog) variables(line []*workload, variant string) variableSet {
	set := variableSet{variantVariable: {Position: line[0].root.Position, Kind: yamlfile.Scalar, Text: variant, Quoted: true}}
	for i, w := range slices.Backward(line) {
		chosen, declared := w.Variants[name(variant)]
		if !declared && len(w.Variants) > 0 {
			// The borrower has variants of its own, which start from the one that it borrowed.
			_, standard, _ := c.variants(w)
			_, borrowed, _ := strings.Cut(line[i-1].Dataset, "/")
			chosen = w.Variants[name(cmp.Or(borrowed, standard))]
		}
		maps.Copy(set, w.Variables)
		maps.Copy(set, chosen)
	}
	return set
}
