package runners

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/fault"
)

var releasePattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

var digits = regexp.MustCompile(`\d+`)

// atLeast compares release numbers, including calendar ones such as 2026.08.1, which semver refuses.
func atLeast(version, minimum string) bool {
	return slices.CompareFunc(digits.FindAllString(version, 3), digits.FindAllString(minimum, 3), func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return cmp.Compare(x, y)
	}) >= 0
}

func checkVersion(c Config, found string) error {
	if c.Version != "" && (!atLeast(found, c.Version) || !atLeast(c.Version, found)) {
		return fault.Input("--vendor-version is %s, but the server is %s %s", c.Version, c.Vendor, found)
	}
	return nil
}
