// Verdicts checks the calibration and speed targets of compare and history. Given names,
// it prints those calibration tables instead, which docs/method.md sums up. That takes some minutes.
//
//	scripts/bench verdicts [-trials N] [-seed N] [-nights N] [compare] [duel] [history]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/benchgraph/benchgraph/scripts/benchmarks/internal/scorecard"
)

func main() {
	var c calibration
	flag.IntVar(&c.trials, "trials", 1000, "trials behind each figure; history takes half as many, and duels of a whole suite a fifth")
	flag.Uint64Var(&c.seed, "seed", 1_000_000, "seed of the first trial")
	nights := flag.Int("nights", 1000, "results in the timed history, and measurements in the timed comparison")
	flag.Parse()

	var err error
	if flag.NArg() > 0 {
		err = c.tables(flag.Args())
	} else {
		card := scorecard.New(os.Stdout)
		err = errors.Join(c.targets(card), speed(card, *nights), card.Err())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "verdicts:", err)
		os.Exit(1)
	}
}
