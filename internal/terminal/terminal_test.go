package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/progress"
)

func TestPlainLinesGiveTheTimeLeftWithoutControlCodes(t *testing.T) {
	var out strings.Builder
	now := time.Unix(0, 0)
	display := newLines(&out, func(text string) string { return text })
	display.now = func() time.Time { return now }

	display.Note("name \x1b[2J")
	task := display.Begin("import", 400, progress.Rows)
	task.Add(50)
	now = now.Add(20 * time.Second)
	task.Add(50)
	task.Add(50)
	task.End()

	if want := "name  [2J\n  import: 100 of 400 rows, 1m0s left\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestStatus(t *testing.T) {
	for want, got := range map[string]string{
		"3s":                  status(0, 10, progress.Rows, 3*time.Second),
		"1 of 1 row, 0s left": status(1, 1, progress.Rows, time.Second),
		"7 queries":           status(7, 0, progress.Queries, time.Second),
		"1 of 3 MiB, 2s left": status(1<<20, 3<<20, progress.Bytes, time.Second),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
