package results_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/results"
)

func growingRun() *results.Run {
	run := runOf()
	run.Finished = time.Time{}
	return run
}

func TestOnlyAVeryLongRunBecomesAJournal(t *testing.T) {
	path, run := filepath.Join(t.TempDir(), "result.json"), growingRun()
	run.Command = []string{strings.Repeat("x", 4<<20)}
	w := results.NewWriter(path)
	// Sixteen saves of 4 MiB pass 64 MiB.
	for save := 1; save <= 18; save++ {
		run.Measurements = append(run.Measurements, measurement(key(fmt.Sprint(save)), 1000))
		must(t, w.Write(run))
		if save > 1 && save < 16 {
			continue
		}
		wantRun(t, path, run)
		var document struct{ Samples []any }
		err := json.Unmarshal([]byte(contentOf(t, path)), &document)
		if whole := err == nil && len(document.Samples) == save; whole != (save <= 16) {
			t.Errorf("after save %d the file is one whole document: %t", save, whole)
		}
	}
}

// A crash may cut the file at any byte of the save that was going on.
func TestAJournalHoldsEverySaveWhereverItIsCut(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		path, run := filepath.Join(dir, "result.json"), growingRun()
		w := results.NewJournalWriter(path)
		must(t, w.Write(run))
		for step := range 4 {
			before, err := results.Read(path)
			must(t, err)
			size := len(contentOf(t, path))
			run.Measurements = append(run.Measurements, measurement(key(fmt.Sprint(step)), 1000))
			i := rapid.IntRange(0, len(run.Measurements)-1).Draw(r, "index")
			m := run.Measurements[i]
			switch rapid.IntRange(0, 3).Draw(r, "change") {
			case 0:
				m.Repetitions = append(m.Repetitions, repetition(float64(2000+step)))
			case 1:
				m.Repetitions[0].Error = "the server died afterwards"
			case 2:
				run.Measurements = slices.Delete(run.Measurements, i, i+1)
			case 3:
				run.Caveats = append(run.Caveats, results.NewCaveat("late", "Step %d.", step))
			}
			m.Summarise()
			must(t, w.Write(run))
			wantRun(t, path, run)
			text := contentOf(t, path)
			wantRun(t, fileWith(t, dir, "cut.json", text[:rapid.IntRange(size, len(text)-2).Draw(r, "cut")]), before)
		}
	})
}

func TestEveryReaderSeesAJournal(t *testing.T) {
	dir, run := t.TempDir(), growingRun()
	w := results.NewJournalWriter(filepath.Join(dir, "result.json"))
	for _, name := range []string{"a", "b"} {
		run.Measurements = append(run.Measurements, measurement(key(name), 1000, 3000))
		must(t, w.Write(run))
	}
	runs, err := results.ReadAllMetrics(dir)
	must(t, err)
	means, err := results.ReadAllMeans([]string{dir}, func(run *results.Run) float64 { return run.Measurements[1].Metrics[results.QPS].Mean })
	must(t, err)
	if got := runs[0].Measurements[1].Metrics[results.QPS].Values; len(got) != 2 || means[0] != 2000 || !runs[0].Unfinished() {
		t.Errorf("got %v and %v", got, means)
	}
}

func TestASaveAddsOnlyWhatIsNew(t *testing.T) {
	path, run := filepath.Join(t.TempDir(), "result.json"), growingRun()
	for i := range 50 {
		run.Measurements = append(run.Measurements, measurement(key(fmt.Sprint(i)), 1, 2, 3, 4, 5))
	}
	w := results.NewJournalWriter(path)
	must(t, w.Write(run))
	before, err := os.Stat(path)
	must(t, err)
	m := run.Measurements[7]
	m.Repetitions = append(m.Repetitions, repetition(6))
	m.Summarise()
	must(t, w.Write(run))
	after, err := os.Stat(path)
	must(t, err)
	if added := after.Size() - before.Size(); !os.SameFile(before, after) || added > 2500 {
		t.Errorf("one repetition replaced the file, or added %d bytes", added)
	}

	must(t, os.Remove(path))
	must(t, w.Write(run))
	wantRun(t, path, run)
	run.Finished = run.Started
	must(t, w.Write(run))
	if text := contentOf(t, path); text != contentOf(t, saved(t, run)) || strings.Contains(text, "journal") {
		t.Error("the finished file is not the plain document")
	}
}

// BenchmarkWriter adds to a journal after each of so many measurements. Time and bytes for each should not grow with their number.
func BenchmarkWriter(b *testing.B) {
	for _, n := range []int{750, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "result.json")
			var journal int
			for b.Loop() {
				run, w := growingRun(), results.NewJournalWriter(path)
				for i := range n {
					run.Measurements = append(run.Measurements, measurement(key(fmt.Sprint(i)), 1000))
					must(b, w.Write(run))
				}
				journal = len(contentOf(b, path))
				run.Finished = run.Started
				must(b, w.Write(run))
			}
			b.ReportMetric(float64(journal+len(contentOf(b, path))), "written-B")
		})
	}
}
