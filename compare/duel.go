package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A Contender is one side of a duel.
type Contender int

// The contenders.
const (
	Base Contender = iota
	Head
)

func (c Contender) String() string {
	if c == Base {
		return "base"
	}
	return "head"
}

// A MeasureFunc runs, once each and on a freshly started server, the measurements of one side whose
// Key.ID is in ids, or all of them if ids is nil. It returns a new Run each time, with Metrics filled in.
// A measurement that fails has that status in the run; an error ends the duel.
type MeasureFunc func(ctx context.Context, side Contender, ids []string) (*results.Run, error)

// duelLooks lists the rounds after which a duel judges. Judging after every
// round would spread the allowance of false alarms too thin.
func duelLooks() []int { return []int{3, 5, 7, 10, 14, 20, 30} }

// Duel lets two sides take turns until each measurement is decided, the budget is spent or 30 rounds are
// over. The side that goes first alternates, and only undecided measurements run again. If measuring
// fails after a whole round, Duel returns the comparison so far together with the error.
func Duel(ctx context.Context, measure MeasureFunc, options Options) (*Comparison, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	d := duel{measure: measure, options: options, decided: map[string]Row{}}
	looks, started := duelLooks(), time.Now()
	for {
		roundStarted, ran := time.Now(), d.open
		if err := d.round(ctx); err != nil {
			return d.finishAfterError(err)
		}
		// The first round, and one with a failure, show what is no matter of statistics.
		if look := slices.Contains(looks, d.rounds); look || d.rounds == 1 || d.lastRoundFailed() {
			if err := d.assess(look); err != nil {
				return nil, err
			}
		}
		if options.Round != nil {
			options.Round(d.rounds, d.open)
		}
		next := time.Since(roundStarted)
		if ran > 0 {
			next = next * time.Duration(d.open) / time.Duration(ran)
		}
		switch {
		case d.open == 0:
			return d.finish("")
		case d.rounds == looks[len(looks)-1]:
			return d.finish("that is the most that a duel runs")
		case options.Budget > 0 && time.Since(started)+next > options.Budget:
			return d.finish(fmt.Sprintf("another would pass the budget of %s", options.Budget))
		}
	}
}

type duel struct {
	measure MeasureFunc
	options Options
	rounds  int
	runs    [2][]*results.Run
	// ids are the undecided measurements as each side knows them, and open is their number.
	ids  [2][]string
	open int
	// decided keeps each row as it was when it was decided, by name. latest has them in place.
	decided map[string]Row
	latest  *Comparison
}

// round keeps both turns or neither, so that the samples stay in pairs.
func (d *duel) round(ctx context.Context) (err error) {
	order := []Contender{Base, Head}
	if d.rounds%2 == 1 {
		slices.Reverse(order)
	}
	var runs [2]*results.Run
	for _, side := range order {
		if runs[side], err = d.measure(ctx, side, d.ids[side]); err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("round %d, %s: %w", d.rounds+1, side, err)
		}
	}
	d.runs[Base], d.runs[Head] = append(d.runs[Base], runs[Base]), append(d.runs[Head], runs[Head])
	d.rounds++
	return nil
}

func (d *duel) lastRoundFailed() bool {
	failed := func(m *results.Measurement) bool { return failureOf(m) != "" }
	return slices.ContainsFunc(d.runs[Base][d.rounds-1].Measurements, failed) || slices.ContainsFunc(d.runs[Head][d.rounds-1].Measurements, failed)
}

// assess compares all the samples so far. Verdicts become final only at a look,
// or when the duel ends, which takes the share of the look that it did not reach.
func (d *duel) assess(look bool) error {
	// The intervals are wider than Compare's because each look is another chance to conclude "no change" wrongly.
	how := design{confidence: 0.99, looks: len(duelLooks()), interleaved: true}
	c, pairs, err := compareRuns(d.runs[Base], d.runs[Head], d.options, how)
	if err != nil {
		return err
	}
	c.Rounds = d.rounds
	d.latest, d.ids, d.open = c, [2][]string{}, 0
	for i, row := range c.Rows {
		if final, ok := d.decided[row.Name]; ok {
			c.Rows[i] = final
			continue
		}
		switch {
		case row.Key.Mode == "": // an import happens once
		case row.State != Compared || look && row.isDecided():
			d.decided[row.Name] = row
		default:
			d.open++
			d.ids[Base], d.ids[Head] = append(d.ids[Base], pairs[i].base.key.ID()), append(d.ids[Head], pairs[i].head.key.ID())
		}
	}
	return nil
}

func (r Row) isDecided() bool {
	return r.Fails() || !slices.ContainsFunc(r.Deltas, func(d Delta) bool {
		return d.Gated && (d.Verdict == NotEnoughData || d.Verdict == Unproven)
	})
}

func (d *duel) finishAfterError(err error) (*Comparison, error) {
	if d.latest == nil {
		return nil, err
	}
	c, unfit := d.finish("the duel was cut short")
	return c, errors.Join(err, unfit)
}

func (d *duel) finish(whyStopped string) (*Comparison, error) {
	if d.latest.Rounds < d.rounds {
		if err := d.assess(false); err != nil {
			return nil, err
		}
	}
	c := d.latest
	if n := c.Undecided(); n > 0 {
		c.Caveats = append(c.Caveats, results.NewCaveat(Undecided, "%s stayed undecided after %s: %s.", phrase.Counted(n, "measurement"), phrase.Counted(d.rounds, "round"), whyStopped))
	}
	c.sumUp()
	// A duel has said why it stopped, and each of its runs is a turn within a longer one.
	c.Caveats = slices.DeleteFunc(c.Caveats, func(c results.Caveat) bool { return c.Code == SingleSample || c.Code == Unfinished })
	return c, nil
}

// Undecided counts the measurements that do not fail the gate but have a gated figure without a verdict.
func (c *Comparison) Undecided() (n int) {
	for _, r := range c.Rows {
		if r.Key.Mode != "" && !r.isDecided() {
			n++
		}
	}
	return n
}
