package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A facet is one aspect of a key in words, or nothing where it does not apply.
type facet func(results.Key) string

func targetFacet(k results.Key) string { return k.Target }

func dataFacet(k results.Key) string { return joinKnown("/", k.Dataset, k.Variant, k.Group) }

func workersFacet(k results.Key) string { return ifAny(k.Workers, phrase.Counted(k.Workers, "worker")) }

// rateFacet tells the rate at which a search began from a rate that was held.
func rateFacet(runs []*results.Run) facet {
	searches := map[string]bool{}
	for _, run := range runs {
		for _, m := range run.Measurements {
			if m.Capacity != nil {
				searches[m.ID()] = true
			}
		}
	}
	return func(k results.Key) string {
		if len(searches) == 0 || !searches[k.ID()] {
			return rateWords(k.Rate)
		}
		return joinKnown(" ", when(k.Rate.Poisson, "Poisson"), "search", ifAny(k.Rate.QPS, "from "+rateWords(results.Rate{QPS: k.Rate.QPS})))
	}
}

func warmUpFacet(k results.Key) string { return when(k.WarmUp != "", k.WarmUp+" warm-up") }

func storageFacet(k results.Key) string {
	return strings.ToLower(strings.ReplaceAll(string(k.StorageMode), "_", " "))
}

func authorizedFacet(k results.Key) string { return when(k.Authorized, "authorized") }

func mixFacet(k results.Key) string {
	return when(k.Mode == results.Mixed, "mixed into "+k.MixWords())
}

func realisticFacet(k results.Key) string {
	return when(k.Mode == results.Realistic, "mix of "+k.MixWords())
}

func variableFacet(name string) facet {
	return func(k results.Key) string {
		value, set := k.Variables[name]
		// A swept setting of the server is in the target's name already.
		inTarget := strings.FieldsFunc(k.Target, func(r rune) bool { return strings.ContainsRune("[ ]", r) })
		return when(set && !slices.Contains(inTarget, strings.TrimPrefix(name, "vendor-specific.")+"="+value), results.SettingName(name)+"="+value)
	}
}

func numberWords(mix []int) string { return strings.Trim(fmt.Sprint(mix), "[]") }

func rateWords(r results.Rate) string {
	if r == (results.Rate{}) {
		return ""
	}
	exact := func(qps float64) string { return strconv.FormatFloat(qps, 'f', -1, 64) }
	return exact(r.QPS) + ifAny(r.RampTo, " to "+exact(r.RampTo)) + "/s" + when(r.Poisson, " Poisson")
}

// A namer names the keys of one document as briefly as tells them apart. What
// they all share is said once, in the document's context.
type namer struct {
	shared []string
	// bands and qualifiers are the facets that vary, shown above and after a query's name.
	bands, qualifiers []facet
}

// newNamer takes the runs that the keys come from.
func newNamer(keys []results.Key, runs ...*results.Run) namer {
	var n namer
	keys = mapped(filtered(keys, func(k results.Key) bool { return !isDataset(k) }), results.Key.Whole)
	if len(keys) == 0 {
		return n
	}
	classify := func(varying *[]facet, facets ...facet) {
		for _, f := range facets {
			first := f(keys[0])
			if slices.ContainsFunc(keys, func(k results.Key) bool { return f(k) != first }) {
				*varying = append(*varying, f)
			} else if first != "" {
				n.shared = append(n.shared, first)
			}
		}
	}
	classify(&n.bands, dataFacet, targetFacet)
	if slices.ContainsFunc(keys, func(k results.Key) bool { return k.StorageModeOrDefault() != results.Transactional }) {
		classify(&n.bands, storageFacet)
	}
	classify(&n.bands, mixFacet)
	// The only realistic mix is spelt out once, whatever else was measured.
	if mixes := known(distinct(mapped(keys, realisticFacet))...); len(mixes) > 1 {
		n.qualifiers = append(n.qualifiers, func(k results.Key) string { return strings.TrimPrefix(realisticFacet(k), "mix of ") })
	} else {
		n.shared = append(n.shared, mixes...)
	}
	classify(&n.qualifiers, workersFacet, rateFacet(runs), warmUpFacet, authorizedFacet)
	for _, name := range variableNames(keys) {
		classify(&n.qualifiers, variableFacet(name))
	}
	return n
}

// newSideNamer is for rows that span several sides. Their target matters only if it tells two rows apart.
func newSideNamer(keys []results.Key, sides ...compare.Side) namer {
	if len(distinct(mapped(keys, results.Key.ID))) == len(keys) {
		keys = mapped(keys, func(k results.Key) results.Key { k.Target = ""; return k })
	}
	return newNamer(keys, slices.Concat(mapped(sides, func(s compare.Side) []*results.Run { return s.Runs })...)...)
}

// isDataset is true of the key of a dataset's own figures.
func isDataset(k results.Key) bool { return k.Mode == "" }

func variableNames(keys []results.Key) []string {
	names := map[string]string{}
	for _, k := range keys {
		maps.Copy(names, k.Variables)
	}
	return slices.Sorted(maps.Keys(names))
}

func (n namer) band(k results.Key) string { return describe(k, "", n.bands) }

// name tells a key apart within its band.
func (n namer) name(k results.Key) string {
	if isDataset(k) {
		return "import of " + k.Path()
	}
	query := k.Query
	if k.Mode == results.Realistic {
		query = "realistic mix"
	}
	if k.Mode == results.Scenario {
		query = scenarioName(k)
	}
	return describe(k, query+when(k.Part != "", ": "+k.Part), n.qualifiers)
}

// full tells a key apart within the document.
func (n namer) full(k results.Key) string {
	band := n.band(k)
	return n.name(k) + when(band != "", " ("+band+")")
}

// row starts the row of a key.
func (n namer) row(k results.Key, cells ...cell) row {
	return row{band: n.band(k), cells: append([]cell{words(n.name(k))}, cells...)}
}

func describe(k results.Key, lead string, facets []facet) string {
	parts := []string{lead}
	for _, f := range facets {
		// A stream's name tells it apart, whatever its workers and rate.
		parts = append(parts, f(k.Whole()))
	}
	return joinKnown(separator, parts...)
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func filtered[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
