package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/testsupport/simulate"
	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

const (
	queries = 50
	// regression is planted in duels and histories, and savedRegression in saved runs, whose drift hides small ones.
	regression, savedRegression = 0.06, 0.15
	noiseSize                   = 0.02
)

type calibration struct {
	trials int
	seed   uint64
}

type namedNoise struct {
	name string
	simulate.Noise
}

func normal() simulate.Noise { return simulate.Noise{Shape: simulate.Normal, Size: noiseSize} }

func noises() []namedNoise {
	return []namedNoise{
		{"normal", normal()},
		{"skewed", simulate.Noise{Shape: simulate.Skewed, Size: noiseSize}},
		{"outliers", simulate.Noise{Shape: simulate.Outliers, Size: noiseSize}},
		{"two modes", simulate.Noise{Shape: simulate.TwoModes, Size: noiseSize}},
		{"two values", simulate.Noise{Shape: simulate.TwoValues, Size: noiseSize}},
		{"wide apart", simulate.Noise{Shape: simulate.Normal, Size: noiseSize, Unlike: simulate.WideApart}},
		{"a few noisy", simulate.Noise{Shape: simulate.Normal, Size: noiseSize, Unlike: simulate.AFewNoisy}},
	}
}

// both repeats a trial on identical sides and on sides with the regression.
func (c *calibration) both(trials int, s simulate.Scenario, size float64, trial func(simulate.Scenario, uint64) (simulate.Outcome, error)) (same, planted simulate.Rates, err error) {
	run := func(seed uint64) (simulate.Outcome, error) { return trial(s, seed) }
	if same, err = simulate.Repeat(c.seed, trials, run); err != nil {
		return same, planted, err
	}
	s.Regression = size
	planted, err = simulate.Repeat(c.seed+uint64(trials), trials, run)
	return same, planted, err
}

func (c *calibration) targets(card *scorecard.Card) error {
	for _, n := range append(noises()[:3], nightly()) {
		same, planted, err := c.both(c.trials, simulate.Scenario{Noise: n.Noise, Queries: queries}, savedRegression, func(s simulate.Scenario, seed uint64) (simulate.Outcome, error) {
			return s.Compare(seed, 1, 1, 10)
		})
		if err != nil {
			return err
		}
		card.Target("identical pairs with any alarm, noise: "+n.name, fmt.Sprintf("%.1f%%", 100*same.FalseAlarm), "at most 2%", same.FalseAlarm <= 0.02)
		if figure := "15% regression caught, noise: " + n.name; strings.HasPrefix(n.name, "normal") {
			card.Target(figure, fmt.Sprintf("%.1f%%", 100*planted.Caught), "at least 90%", planted.Caught >= 0.9)
		} else {
			card.Figure(figure, "%.1f%%", 100*planted.Caught)
		}
	}
	return nil
}

func (c *calibration) tables(names []string) error {
	for _, name := range names {
		table, ok := map[string]func() error{"compare": c.compare, "duel": c.duel, "history": c.history}[name]
		if !ok {
			return fmt.Errorf("unknown table %q: use compare, duel or history", name)
		}
		if err := table(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func (c *calibration) compare() error {
	type row struct {
		namedNoise
		baseFiles, headFiles, repetitions int
	}
	var rows []row
	for _, n := range noises() {
		rows = append(rows, row{n, 1, 1, 10})
	}
	all := noises()
	rows = append(rows,
		row{all[0], 1, 1, 3}, row{all[1], 1, 1, 3}, row{all[5], 1, 1, 3}, row{all[0], 1, 1, 5}, row{all[6], 1, 1, 5},
		row{all[0], 1, 1, 20}, row{all[2], 1, 1, 20}, row{all[0], 2, 2, 5}, row{nightly(), 4, 4, 5}, row{nightly(), 2, 2, 5}, row{nightly(), 1, 1, 10},
	)
	fmt.Println("| Noise | Files × runs, base and head | Identical: any alarm | Identical: figures decided | 15% caught | 15% called no change |")
	fmt.Println("|---|---|--:|--:|--:|--:|")
	for _, r := range rows {
		same, planted, err := c.both(c.trials, simulate.Scenario{Noise: r.Noise, Queries: queries}, savedRegression, func(s simulate.Scenario, seed uint64) (simulate.Outcome, error) {
			return s.Compare(seed, r.baseFiles, r.headFiles, r.repetitions)
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d × %d, %d × %[3]d | %.1[5]f%% | %.0f%% | %.1f%% | %.1f%% |\n", r.name, r.baseFiles, r.repetitions, r.headFiles,
			100*same.FalseAlarm, 100*same.Decided, 100*planted.Caught, 100*planted.Dismissed)
	}
	return nil
}

func (c *calibration) duel() error {
	type row struct {
		namedNoise
		queries int
		drift   float64
	}
	var rows []row
	for _, n := range noises()[:3] {
		rows = append(rows, row{n, queries, 0})
	}
	rows = append(rows, row{noises()[5], queries, 0}, row{namedNoise{"normal, 1% slower each round", normal()}, queries, 0.01})
	for _, n := range noises()[:3] {
		rows = append(rows, row{n, 1, 0})
	}
	fmt.Println("| Noise | Queries | Identical: any alarm | Identical: figures decided | Identical: mean rounds | 6% caught | 6% called no change |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range rows {
		trials := c.trials
		if r.queries > 1 {
			trials /= 5
		}
		same, planted, err := c.both(trials, simulate.Scenario{Noise: r.Noise, Queries: r.queries}, regression, func(s simulate.Scenario, seed uint64) (simulate.Outcome, error) {
			return s.Duel(context.Background(), seed, r.drift)
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.1f%% | %.0f%% | %.1f | %.1f%% | %.1f%% |\n", r.name, r.queries,
			100*same.FalseAlarm, 100*same.Decided, same.Runs, 100*planted.Caught, 100*planted.Dismissed)
	}
	return nil
}

func (c *calibration) history() error {
	type row struct {
		namedNoise
		nights, regressed int
	}
	var rows []row
	for _, n := range noises() {
		rows = append(rows, row{n, 60, 20})
	}
	rows = append(rows, row{noises()[0], 60, 10}, row{noises()[0], 60, 5}, row{noises()[0], 20, 10}, row{noises()[3], 20, 10}, row{noises()[0], 200, 20})
	fmt.Println("| Noise | Nights | Of them after the step | No step: any change point | 6% found, within two nights |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for _, r := range rows {
		same, planted, err := c.both(c.trials/2, simulate.Scenario{Noise: r.Noise, Queries: queries}, regression, func(s simulate.Scenario, seed uint64) (simulate.Outcome, error) {
			return s.History(seed, r.nights, r.regressed)
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %.1f%% | %.1f%% |\n", r.name, r.nights, r.regressed, 100*same.FalseAlarm, 100*planted.Caught)
	}
	return nil
}

func nightly() namedNoise {
	return namedNoise{"normal, and 1% shared by a file", simulate.Noise{Shape: simulate.Normal, Size: noiseSize, PerFile: 0.01}}
}
