package terminal

import (
	"cmp"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/progress"
)

// status says how far a task is and, if its size is known, how long it still needs.
func status(done, total int64, unit progress.Unit, elapsed time.Duration) string {
	shift, name := 0, string(unit)
	if unit == progress.Bytes {
		shift, name = 20, "MiB"
	}
	if max(done, total) == 1 {
		name = cmp.Or(map[progress.Unit]string{progress.Rows: "row", progress.Queries: "query"}[unit], name)
	}
	switch {
	case done == 0:
		return elapsed.Round(time.Second).String()
	case total == 0 || done > total:
		return fmt.Sprintf("%d %s", done>>shift, name)
	}
	left := time.Duration(float64(elapsed) * float64(total-done) / float64(done))
	return fmt.Sprintf("%d of %d %s, %s left", done>>shift, total>>shift, name, left.Round(time.Second))
}
