package compare

import (
	"context"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// mostProfiles is how many regressions a duel profiles.
const mostProfiles = 3

// toProfile returns the IDs of the measurements that got worst in something that a profile can show. A mix stands for its queries.
func (d *Duel) toProfile() (ids []string) {
	if d.Profile == nil {
		return nil
	}
	for _, r := range d.latest.Worst() {
		id := d.pairs[slices.IndexFunc(d.latest.Rows, func(other Row) bool { return other.Name == r.Name })].base.key.Whole().ID()
		slower := slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.Fails && d.Metric.Unit() != results.Bytes })
		// Without a figure for the server's CPU, there is no process to watch.
		if at := d.rowOf(id); slower && at >= 0 && d.pairs[at].bothHave(results.CPU) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids[:min(len(ids), mostProfiles)]
}

func (d *Duel) rowOf(id string) int {
	return slices.IndexFunc(d.pairs, func(p pair) bool { return p.base != nil && p.base.key.ID() == id })
}

// profilingTime is what the rounds leave for profiles. Verdicts come first, so it is at most a fifth of the duel.
func (d *Duel) profilingTime() time.Duration {
	return max(0, min(time.Duration(len(d.toProfile()))*d.ProfileCost, d.Deadline.Sub(d.began)/5))
}

// profileWorst goes on while there is half the time that a profile may take, since most take less.
func (d *Duel) profileWorst(ctx context.Context) error {
	for _, id := range d.toProfile() {
		at := d.rowOf(id)
		row := &d.latest.Rows[at]
		if !d.Deadline.IsZero() && time.Until(d.Deadline) < d.ProfileCost/2 {
			results.AddCaveats(&row.Caveats, results.NewCaveat(results.NoProfile, "There is no profile: the budget ran out."))
			continue
		}
		sides, err := d.Profile(ctx, id)
		if err != nil {
			return err
		}
		for side, it := range []*item{d.pairs[at].base, d.pairs[at].head} {
			it.latest().Profile = sides[side].Profile
			results.AddCaveats(&row.Caveats, sides[side].Caveats...)
		}
		if sides[1].Profile == nil {
			break // the others would fail alike
		}
	}
	return nil
}
