package report

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// FuzzEveryReport holds that whatever opens as a result can be shown, compared and followed.
func FuzzEveryReport(f *testing.F) {
	seeds, err := filepath.Glob("../../results/testdata/*.json")
	check(f, err)
	for _, seed := range seeds {
		content, err := os.ReadFile(seed)
		check(f, err)
		f.Add(content)
	}
	path := filepath.Join(f.TempDir(), "fuzz.json")
	f.Fuzz(func(t *testing.T, content []byte) {
		check(t, os.WriteFile(path, content, 0o644))
		runs, err := results.ReadAll(path)
		if err != nil {
			return
		}
		subjects := []Subject{Runs(runs...)}
		if c, err := compare.Compare(runs, runs, compare.DefaultOptions()); err == nil {
			subjects = append(subjects, Comparison(c))
		}
		if v, err := compare.Vendors([][]*results.Run{runs, runs}, compare.DefaultOptions()); err == nil {
			subjects = append(subjects, Vendors(v))
		}
		if h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions()); err == nil {
			subjects = append(subjects, History(h))
		}
		for _, s := range subjects {
			outputs := []Output{{Format: AsDetails}, {Format: AsMarkdown}, {Format: AsHTML}}
			for format := range s.others {
				outputs = append(outputs, Output{Format: format})
			}
			check(t, s.Write(io.Discard, outputs))
		}
	})
}
