package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/testsupport/simulate"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

// speed times history and compare from files in the page cache to verdicts.
func speed(card *scorecard.Card, nights int) error {
	dir, err := os.MkdirTemp("", "verdicts")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, job := range []struct {
		name                             string
		files, measurements, repetitions int
		run                              func(dir string) error
	}{
		{"history", nights, 100, 1, history},
		{"history", nights, 100, 10, history},
		{"compare", 2, nights, 10, comparison},
		{"compare", 2, 10 * nights, 10, comparison},
	} {
		folder := filepath.Join(dir, fmt.Sprint(job.name, job.measurements, job.repetitions))
		if err := writeRuns(folder, job.files, job.measurements, job.repetitions); err != nil {
			return err
		}
		seconds, err := medianOfThree(folder, job.run)
		if err != nil {
			return err
		}
		figure := fmt.Sprintf("%s, %d files of %d measurements x %d runs", job.name, job.files, job.measurements, job.repetitions)
		if job.name == "history" {
			card.Target(figure, fmt.Sprintf("%.2f s", seconds), "under 3 s", seconds < 3)
		} else {
			card.Figure(figure, "%.2f s", seconds)
		}
	}
	return nil
}

// writeRuns gives each measurement every metric that a real one on Memgraph has.
func writeRuns(dir string, files, measurements, repetitions int) error {
	suite := simulate.NewSuite(1, measurements, normal())
	suite.Metrics = slices.DeleteFunc(results.Metrics(), func(m results.Metric) bool { return m == results.MaxRate || m == results.ImportTime })
	for i := range files {
		var effect simulate.Effect
		if i >= files/2 {
			effect = simulate.Regression(0.1)
		}
		if err := results.Write(filepath.Join(dir, fmt.Sprintf("%04d.json", i)), suite.Run(repetitions, effect)); err != nil {
			return err
		}
	}
	return nil
}

func medianOfThree(dir string, job func(string) error) (float64, error) {
	times := make([]float64, 3)
	for i := range times {
		started := time.Now()
		if err := job(dir); err != nil {
			return 0, err
		}
		times[i] = time.Since(started).Seconds()
	}
	return scorecard.Median(times), nil
}

func history(dir string) error {
	h, err := compare.ReadHistory([]string{dir}, compare.DefaultHistoryOptions())
	if err == nil && len(h.Machines[0].Series[0].Changes) == 0 {
		return fmt.Errorf("history missed the planted step: %s", h.Headline())
	}
	return err
}

func comparison(dir string) error {
	runs, err := results.ReadAllMetrics(dir)
	if err != nil {
		return err
	}
	c, err := compare.Compare(runs[:1], runs[1:], compare.DefaultOptions())
	if err == nil && c.Passed() {
		return fmt.Errorf("compare missed the planted regression: %s", c.Headline())
	}
	return err
}
