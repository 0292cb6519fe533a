package compare

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// The names of a duel's targets, which also end the IDs of its two runs.
const (
	Base = "base"
	Head = "head"
)

// A Round is one more pair of samples of some measurements, from fresh servers.
type Round struct {
	// Base and Head have Metrics. A measurement that is done but has none did not fit into the time.
	Base, Head *results.Run
	// Costs has the time that each pair of samples took, by the base's Key.ID.
	Costs map[string]time.Duration
}

// A Duel gathers pairs of samples until every measurement is decided or the time is up.
type Duel struct {
	Options Options
	// Deadline is when the last round must have ended. Zero is none.
	Deadline time.Time
	// Measure runs the measurements with these IDs, or all for nil. One that fails has that status; an error ends the duel.
	Measure func(ctx context.Context, ids []string) (Round, error)
	// Progress, if set, is told after each round how many measurements are undecided.
	Progress func(round, undecided int)
	// Profile, if set, profiles the measurement with an ID in about ProfileCost, and returns its base and head.
	Profile     func(ctx context.Context, id string) ([2]*results.Measurement, error)
	ProfileCost time.Duration

	base, head []*results.Run
	accounts   map[string]*account
	// final keeps each row as it was when it was settled, by name.
	final  map[string]Row
	latest *Comparison
	pairs  []pair
	// began is when the first round did.
	began time.Time
}

// An account is what a measurement has taken, and how much it needs more.
type account struct {
	id          string
	pairs       int
	cost, spent time.Duration
	need        need
	// stuck says that it was asked for and gave no pair.
	stuck bool
}

// A need ranks the measurements for the next round.
type need int

const (
	// urgent has too few pairs for a pass, or looks like a regression.
	urgent need = iota
	undecided
	// urgentButCostly has had many times its share of the time.
	urgentButCostly
	// blunt is decided, but may still be slower by more than the threshold.
	blunt
	undecidedButCostly
	settled
)

// FewestPairs is how many pairs of samples every measurement gets.
const FewestPairs = 3

// duelLooks lists the numbers of pairs at which a verdict becomes final. Judging after
// every pair would spread the allowance of false alarms too thin.
func duelLooks() []int { return []int{FewestPairs, 5, 7, 10, 14, 20, 30, 45} }

// duelDesign has wide intervals, because each look is another chance to conclude "no change" wrongly.
// A measurement that ends between two looks takes the share of the one that it did not reach.
func duelDesign() design { return design{confidence: 0.99, looks: len(duelLooks()), paired: true} }

func areSidesOfOneDuel(base, head []*results.Run) bool {
	if len(base) != 1 || len(head) != 1 {
		return false
	}
	id, isBase := strings.CutSuffix(base[0].ID, "-"+Base)
	return isBase && head[0].ID == id+"-"+Head
}

// Run returns the verdicts. If measuring fails after a whole round, the comparison so far comes with the error.
func (d *Duel) Run(ctx context.Context) (*Comparison, error) {
	if err := d.Options.Validate(); err != nil {
		return nil, err
	}
	d.began = time.Now()
	d.accounts = map[string]*account{}
	d.final = map[string]Row{}
	for ids := []string(nil); d.latest == nil || len(ids) > 0; ids = d.choose() {
		round, err := d.Measure(ctx, ids)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return d.breakOff(), err
		}
		d.book(round, ids)
		if err := d.assess(); err != nil {
			return nil, err
		}
		if d.Progress != nil {
			d.Progress(d.latest.Rounds, d.latest.Undecided())
		}
	}
	err := d.profileWorst(ctx)
	return d.finish(), err
}

func (d *Duel) book(round Round, asked []string) {
	d.base = append(d.base, round.Base)
	d.head = append(d.head, round.Head)
	for id, cost := range round.Costs {
		a := cmp.Or(d.accounts[id], &account{id: id})
		a.pairs++
		a.cost = cost
		a.spent += cost
		d.accounts[id] = a
	}
	for _, id := range asked {
		_, measured := round.Costs[id]
		d.accounts[id].stuck = !measured
	}
}

// assess compares all the samples so far, and finds what each measurement needs. A mix needs what its neediest query does.
func (d *Duel) assess() error {
	c, pairs, err := compareRuns(d.base, d.head, d.Options, duelDesign())
	if err != nil {
		return err
	}
	c.Rounds = len(d.base)
	d.latest = c
	d.pairs = pairs
	for _, a := range d.accounts {
		a.need = settled
	}
	for i, row := range c.Rows {
		if row.State != Compared || row.Key.Mode == "" {
			continue
		}
		if final, ok := d.final[row.Name]; ok {
			c.Rows[i] = final
			continue
		}
		a := d.accounts[pairs[i].base.key.Whole().ID()]
		if a == nil {
			continue
		}
		need := row.need(a.pairs, c.Options.Threshold)
		if need == settled {
			d.final[row.Name] = row
		}
		a.need = min(a.need, need)
	}
	return nil
}

func (r Row) need(pairs int, threshold float64) need {
	looks := duelLooks()
	atLook := slices.Contains(looks, pairs)
	_, slowest, known := r.slowest()
	switch {
	case atLook && r.Fails() || pairs >= looks[len(looks)-1]:
		return settled
	case pairs < FewestPairs || r.LacksEvidence() || slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.looksWorse(threshold) }):
		return urgent
	case !r.isDecided():
		return undecided
	case !atLook || known && slowest > threshold:
		return blunt
	}
	return settled
}

// looksWorse is true of a gated figure that is worse by more than the threshold, and by more than half of its interval's reach.
func (d Delta) looksWorse(threshold float64) bool {
	worse := d.Change
	if d.Metric.HigherIsBetter() {
		worse = -worse
	}
	return d.Fails || d.Gated && d.HasInterval && worse > threshold && worse > (d.worst()-worse)/2
}

// choose returns the measurements of the next round: the neediest that fit into a quarter of the time left.
// So the doubtful ones get many rounds, and the others get what is over.
func (d *Duel) choose() (ids []string) {
	const shareOfRound, costlyShares, slack = 4, 5, 1.25
	left := time.Until(d.Deadline) - d.profilingTime()
	var open []*account
	total := left
	for _, a := range d.accounts {
		total += a.spent
		if a.need != settled && !a.stuck {
			open = append(open, a)
		}
	}
	for _, a := range open {
		if !d.Deadline.IsZero() && a.pairs >= FewestPairs && a.spent > costlyShares*total/time.Duration(len(d.accounts)) {
			a.need = map[need]need{urgent: urgentButCostly, undecided: undecidedButCostly, blunt: undecidedButCostly}[a.need]
		}
	}
	slices.SortFunc(open, func(a, b *account) int {
		return cmp.Or(cmp.Compare(a.need, b.need), cmp.Compare(a.spent, b.spent), cmp.Compare(a.id, b.id))
	})
	var planned time.Duration
	for _, a := range open {
		fits := slack*float64(planned+a.cost) <= float64(left)
		if d.Deadline.IsZero() || fits && (planned < left/shareOfRound || a.pairs < FewestPairs) {
			ids = append(ids, a.id)
			planned += a.cost
		}
	}
	return ids
}

func (r Row) isDecided() bool {
	return r.Fails() || !r.LacksEvidence() && !slices.ContainsFunc(r.Deltas, func(d Delta) bool {
		return d.Gated && (d.Verdict == NotEnoughData || d.Verdict == Unproven)
	})
}

func (d *Duel) breakOff() *Comparison {
	c := d.finish()
	if c != nil {
		c.BrokeOff = true
		c.Caveats = append(c.Caveats, results.NewCaveat(Unfinished, "The duel broke off after %s.", phrase.Counted(c.Rounds, "round")))
	}
	return c
}

func (d *Duel) finish() *Comparison {
	c := d.latest
	if c == nil {
		return nil
	}
	if n := c.Undecided(); n > 0 {
		c.Caveats = append(c.Caveats, results.NewCaveat(Undecided, "%s stayed undecided after %s.", phrase.Counted(n, "measurement"), phrase.Counted(c.Rounds, "round")))
	}
	c.addFindings(d.pairs)
	c.sumUp()
	// Each of a duel's runs is a round within a longer one, and --repeat is not its remedy.
	c.Caveats = slices.DeleteFunc(c.Caveats, func(c results.Caveat) bool { return c.Code == SingleSample || c.Code == Unfinished })
	return c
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
