// Package release compares the release numbers of servers, including calendar ones such as 2026.08.1, which semver refuses.
package release

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	full    = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)
	numbers = regexp.MustCompile(`\d+(\.\d+)*`)
)

// IsFull reports whether text names one release, as 5.26.30 does and 5.26 does not.
func IsFull(text string) bool { return full.MatchString(text) }

// AtLeast reports whether a version such as v3.12.0+dirty is minimum or later. One without numbers is the newest.
func AtLeast(version, minimum string) bool {
	return !numbers.MatchString(version) || compare(version, minimum) >= 0
}

// Same reports whether two versions have the same numbers.
func Same(a, b string) bool { return compare(a, b) == 0 }

func compare(a, b string) int { return slices.Compare(parts(a), parts(b)) }

func parts(version string) []int {
	parts := make([]int, 3)
	for i, part := range strings.Split(numbers.FindString(version), ".") {
		if i < len(parts) {
			parts[i], _ = strconv.Atoi(part)
		}
	}
	return parts
}
