// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

// compared is how many bytes of a name count.
const compared = 200

// Nearest returns up to n of the known names, the most alike first.
func Nearest(name string, known []string, n int) []string {
	distance := make(map[string]int, len(known))
	for _, k := range known {
		distance[k] = edits(name, k)
	}
	sorted := slices.Clone(known)
	slices.SortFunc(sorted, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	sorted = slices.Compact(sorted)
	return sorted[:min(n, len(sorted))]
}

// Hint returns the end of an error message: the likely name if one is close, otherwise the choices.
func Hint[T ~string](given T, choices []T) string {
	const listed = 12
	name, known := string(given), make([]string, len(choices))
	for i, choice := range choices {
		known[i] = string(choice)
	}
	nearest := Nearest(name, known, listed)
	switch {
	case len(nearest) == 0:
		return "there is nothing to choose from"
	case edits(name, nearest[0]) <= min(len(name)-1, max(2, min(len(name), compared)/3)):
		return "did you mean " + nearest[0] + "?"
	case len(known) > listed:
		return "the nearest are " + strings.Join(nearest[:3], ", ")
	}
	return "use one of " + strings.Join(known, ", ")
}

// edits looks only at the start of long texts, because its time is the product of their lengths.
func edits(a, b string) int {
	start := func(s string) string { return strings.ToLower(s[:min(len(s), compared)]) }
	return smetrics.WagnerFischer(start(a), start(b), 1, 1, 1)
}
