package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A duel measures the bouts of a session, a round at a time.
type duel struct {
	*session
	schedule *Schedule
	deadline time.Time
	bouts    []*bout
	order    *rand.Rand
	rounds   int
	// up has the stages whose servers may be running as a pair, and start is how long a pair last took to start.
	up    [2]*stage
	start time.Duration
}

// A bout is a Bout under way.
type bout struct {
	sides      [2]*side
	wholeTurns string
	// cost is the time that its latest pair of samples took.
	cost time.Duration
	// cutShort says that a pair was given up before the deadline.
	cutShort bool
}

// Duel lets the targets named base and head take turns until the verdicts are in or the budget is spent.
// If it is cut short after a whole round, the comparison so far comes with the error.
func Duel(ctx context.Context, schedule *Schedule, options Options, verdicts compare.Options) (*compare.Comparison, error) {
	// The last servers have to stop, and the reports to be written, within the budget too.
	deadline := time.Now().Add(schedule.Budget - min(schedule.Budget/50, 2*time.Second))
	var cases []*Case
	for side := range 2 {
		for _, b := range schedule.Bouts {
			if b.Sides[side] != nil {
				cases = append(cases, b.Sides[side])
			}
		}
	}
	s, err := open(ctx, cases, options)
	if err != nil {
		return nil, err
	}
	s.recordsPlans = true
	d := &duel{session: s, schedule: schedule, deadline: deadline, order: rand.New(rand.NewPCG(cases[0].Method.Load.Seed, 0))}
	var comparison *compare.Comparison
	if err = d.prepare(ctx); err == nil {
		judge := compare.Duel{Options: verdicts, Deadline: deadline, Measure: d.round, Progress: func(round, undecided int) {
			s.options.Progress.Note("%s", describeRound(round, undecided, time.Until(deadline)))
		}}
		if !options.NoProfile {
			judge.Profile = d.profile
			judge.ProfileCost = d.profileCost()
		}
		comparison, err = judge.Run(ctx)
	}
	if comparison != nil {
		comparison.Differences = append(comparison.Differences, d.bouts[0].variableDifferences()...)
	}
	return comparison, errors.Join(orInterrupted(ctx, err), s.close())
}

// prepare imports the graphs and binds the pools, and then sizes the bouts for the time that is left.
func (d *duel) prepare(ctx context.Context) error {
	var sides [2][]*side
	for _, st := range d.stages {
		if err := st.openUnsized(ctx); err != nil {
			return err
		}
		for _, m := range st.measurements {
			if m.notStarted != nil {
				return fmt.Errorf("the %s: %w", st.target.Name, m.notStarted)
			}
			i := slices.Index([]string{compare.Base, compare.Head}, st.target.Name)
			sides[i] = append(sides[i], &side{st, m})
		}
	}
	for _, pair := range pairUp(sides, func(s *side) *Case { return s.m.Case }) {
		b := &bout{sides: pair}
		d.bouts = append(d.bouts, b)
		if b.runs() && pair[0].m.rewrite != "" {
			if err := d.compareAnswers(ctx, b); err != nil {
				return err
			}
		}
	}
	if err := d.activate(nil); err != nil {
		return err
	}
	d.schedule.size(time.Until(d.deadline))
	for _, b := range d.bouts {
		d.size(b)
	}
	// Reads go first, so that they share a pair of servers.
	slices.SortStableFunc(d.bouts, func(a, b *bout) int { return cmp.Compare(d.rank(a), d.rank(b)) })
	return nil
}

func (d *duel) rank(b *bout) int {
	first := cmp.Or(b.sides[0], b.sides[1])
	rank := 2 * slices.Index(d.stages, first.stage)
	if first.m.result.Writes {
		rank++
	}
	return rank
}

func (d *duel) size(b *bout) {
	if b.runs() {
		b.wholeTurns = whyWholeTurns([2]*Case{b.sides[0].m.Case, b.sides[1].m.Case})
		if b.wholeTurns == "" && !d.fitTogether(b) {
			b.wholeTurns = "two servers do not fit in memory"
		}
	}
	for _, s := range b.present() {
		s.m.Case = new(*s.m.Case)
		s.m.Method = d.schedule.method(s.m.Method, b.wholeTurns != "" || !b.runs())
		settings := &s.m.result.Settings
		settings.SingleThreadedSeconds = min(settings.SingleThreadedSeconds, s.m.Method.SingleThreaded.Seconds())
		settings.WarmUpLimit = min(settings.WarmUpLimit, s.m.Method.WarmUpLimit.Seconds())
		settings.StepSeconds = min(settings.StepSeconds, s.m.Method.StepDuration.Seconds())
		if count := d.counts.earlier(b.present()[0].m.result); count > 0 && s.m.Key.Mode == results.Isolated && s.m.Method.Count == 0 && !s.m.Method.timed() {
			s.m.Method.Count = count
			s.m.pool.Count = count
		}
		if b.wholeTurns != "" {
			s.m.warn("whole-turns", "The sides took whole turns, which a busy machine disturbs more than slices, because %s.", b.wholeTurns)
		}
	}
}

// fitTogether leaves each server room to grow by a quarter. It is asked while none runs.
func (d *duel) fitTogether(b *bout) bool {
	var ram int64
	for _, s := range b.sides {
		ram += s.loadedRAM
	}
	return ram+ram/4 <= d.options.freeRAM()
}

func (b *bout) present() []*side {
	return slices.DeleteFunc(slices.Clone(b.sides[:]), func(s *side) bool { return s == nil })
}

// runs is true while both sides can be measured.
func (b *bout) runs() bool {
	return !slices.ContainsFunc(b.sides[:], func(s *side) bool { return s == nil || s.m.result.Status != results.Done })
}

// runsDry says that writes on a graph that is never restored have too few fresh parameters left for another pair.
func (b *bout) runsDry() bool {
	return slices.ContainsFunc(b.present(), func(s *side) bool {
		return s.m.result.Count > 0 && !s.live.restores(Each) && s.live.place(s.m.pool) > s.m.pool.Limit()-s.m.result.Count
	})
}

// compareAnswers ends the duel unless both texts of a rewrite give the same answers.
func (d *duel) compareAnswers(ctx context.Context, b *bout) error {
	const executions = 10
	var records [2]*answers.Record
	for i, s := range b.sides {
		if reason := s.m.query.Answer.Skip; reason != "" {
			s.m.warn("answers-not-compared", "The answers of the two texts were not compared: %s.", reason)
			return nil
		}
		if err := d.activate(s.stage); err != nil {
			return err
		}
		count := s.m.pool.Count
		s.m.pool.Count = min(executions, s.m.pool.Limit())
		query := (&asker{stage: s.stage}).outcome(ctx, s.m)
		s.m.pool.Count = count
		query.Name = s.m.rewrite
		records[i] = &answers.Record{Target: s.m.Key.Query, Queries: []*answers.Query{query}}
	}
	report := answers.Compare(records[0], records[1])
	if outcome := report.Outcomes[0]; outcome.Verdict == answers.Unproven || outcome.Verdict == answers.Empty {
		b.sides[1].m.warn("answers-not-compared", "The two texts are not shown to give the same answers: %s.", outcome.Detail)
	}
	return cmp.Or(ctx.Err(), report.Explained())
}

// round measures some bouts once more, or all for nil, and saves both sides.
func (d *duel) round(ctx context.Context, ids []string) (round compare.Round, err error) {
	d.rounds++
	round.Costs = map[string]time.Duration{}
	latest := map[string][]*results.Measurement{}
	for _, b := range d.bouts {
		id := b.id()
		if ids != nil && !slices.Contains(ids, id) {
			continue
		}
		before := len(b.present()[0].m.result.Repetitions)
		if err = d.play(ctx, b); err != nil {
			break
		}
		paired := b.runs() && len(b.sides[0].m.result.Repetitions) > before
		if paired {
			round.Costs[id] = b.cost
		}
		for _, s := range b.present() {
			d.record(s.m)
			if paired || before == 0 || b.cutShort || !b.runs() {
				latest[s.target.Name] = append(latest[s.target.Name], b.view(s, before))
			}
		}
	}
	// The next round's samples need a fresh pair.
	err = errors.Join(err, d.stopServers())
	for target, run := range map[string]**results.Run{compare.Base: &round.Base, compare.Head: &round.Head} {
		all := d.resultOf(target)
		*run = new(*all)
		(*run).ID = fmt.Sprintf("%s-%d", all.ID, d.rounds)
		(*run).Measurements = latest[target]
	}
	return round, errors.Join(err, d.saveSides())
}

func (d *duel) saveSides() (err error) {
	for _, target := range []string{compare.Base, compare.Head} {
		side := d.resultOf(target)
		side.Finished = time.Now().UTC()
		err = errors.Join(err, d.save(side))
	}
	return err
}

// id is what the comparison calls the bout.
func (b *bout) id() string { return b.view(cmp.Or(b.sides[0], b.sides[1]), 0).ID() }

// view is a side's measurement for the comparison, with its repetitions from some on.
// Where the user has made the sides differ in their queries or variables, it leaves out what would keep them from being matched.
func (b *bout) view(s *side, from int) *results.Measurement {
	view := *s.m.result
	view.Repetitions = view.Repetitions[min(from, len(view.Repetitions)):]
	view.Summarise()
	base, head := b.sides[0], b.sides[1]
	if base == nil || head == nil || s.m.rewrite == "" && maps.Equal(base.m.Key.Variables, head.m.Key.Variables) {
		return &view
	}
	view.Group, view.Query = base.m.Key.Group, s.m.duelKey().Query
	view.Pool, view.Text = "", ""
	view.Variables = maps.Clone(view.Variables)
	for _, difference := range b.variableDifferences() {
		delete(view.Variables, strings.TrimPrefix(difference.Name, "variable "))
	}
	if base.data.Content() != head.data.Content() {
		view.Data = ""
	}
	return &view
}

func (b *bout) variableDifferences() (found []compare.Difference) {
	if b.sides[0] == nil || b.sides[1] == nil {
		return nil
	}
	base, head := b.sides[0].m.Key.Variables, b.sides[1].m.Key.Variables
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(base)), maps.Keys(head))))
	for _, name := range slices.Compact(names) {
		if base[name] != head[name] {
			found = append(found, compare.Difference{Name: "variable " + name, Values: []string{cmp.Or(base[name], "not set"), cmp.Or(head[name], "not set")}})
		}
	}
	return found
}

// play adds a repetition to both sides of a bout, or to neither if the time runs out.
// A side whose partner failed is measured once, so that the comparison can tell which of them is at fault.
func (d *duel) play(parent context.Context, b *bout) error {
	if time.Until(d.deadline) <= b.cost || b.runsDry() {
		return nil
	}
	// No measurement may take the time that the others need.
	ctx, cancel := context.WithTimeout(parent, min(time.Until(d.deadline), d.schedule.Budget/compare.FewestPairs))
	defer cancel()
	var before []results.Measurement
	for _, s := range b.present() {
		before = append(before, *s.m.result)
	}
	var err error
	if b.runs() && b.wholeTurns == "" {
		err = d.playSlices(ctx, b)
	}
	if err == nil && (b.wholeTurns != "" || !b.runs()) {
		err = d.playWhole(ctx, b)
	}
	if ctx.Err() != nil {
		b.cutShort = time.Now().Before(d.deadline)
		for i, s := range b.present() {
			*s.m.result = before[i]
			if b.cutShort {
				s.m.warn(compare.CutShort, "A pair did not end in time, and was given up.")
			}
		}
		return errors.Join(parent.Err(), d.stopServers())
	}
	for _, s := range b.present() {
		if s.m.notStarted != nil {
			return fmt.Errorf("the %s: %w", s.target.Name, s.m.notStarted)
		}
	}
	return err
}

func (d *duel) playSlices(ctx context.Context, b *bout) error {
	pair := [2]*slicing{{side: *b.sides[0]}, {side: *b.sides[1]}}
	if stages := [2]*stage{pair[0].stage, pair[1].stage}; stages != d.up {
		if err := d.stopServers(); err != nil {
			return err
		}
		d.up = stages
		d.claimDatabase(stages[0])
		d.claimDatabase(stages[1])
	}
	task := d.options.Progress.Begin("pairing "+pair[0].m.duelKey().Name(), 0, "")
	defer task.End()
	began, running := time.Now(), pair[0].live.server
	if onBoth(pair, func(s *slicing) error { return s.startServer(ctx) }) {
		if pair[0].live.server != running {
			d.start = time.Since(began)
		}
		began = time.Now()
		measureInSlices(ctx, pair, d.order)
	}
	b.cost = time.Since(began)
	if m := pair[0].m; m.result.Writes || m.Method.WarmUp == Cold {
		b.cost += d.start
	}
	for _, s := range pair {
		s.recordTarget()
		if s.err != nil {
			s.m.fail(s.err)
		}
	}
	if !b.runs() {
		return d.stopServers()
	}
	return nil
}

// playWhole lets each side have the machine for a whole repetition. The side that goes first alternates.
func (d *duel) playWhole(ctx context.Context, b *bout) error {
	if err := d.stopServers(); err != nil {
		return err
	}
	sides, began, paired := b.present(), time.Now(), b.runs()
	if len(sides[0].m.result.Repetitions)%2 == 1 {
		slices.Reverse(sides)
	}
	for _, s := range sides {
		first := len(s.m.result.Repetitions) == 0
		if first && s.m.result.Status == results.Done {
			if err := errors.Join(d.activate(s.stage), s.sizePools(ctx, s.m)); err != nil {
				return err
			}
		}
		if s.m.result.Status != results.Done || !paired && !first {
			continue
		}
		if err := d.repeat(ctx, s.stage, s.m); err != nil {
			return err
		}
		if other := sides[len(sides)-1].m; first && other != s.m && s.m.result.Count > 0 {
			// Sides with other variables or texts would each be calibrated.
			other.pool.Count = min(s.m.result.Count, other.pool.Limit())
			other.Method.Count = other.pool.Count
		}
	}
	b.cost = time.Since(began)
	return nil
}

func (d *duel) stopServers() error {
	errs := []error{d.activate(nil)}
	for _, st := range d.up {
		if st != nil {
			errs = append(errs, st.live.stop())
		}
	}
	d.up = [2]*stage{}
	return errors.Join(errs...)
}

// resultOf returns what has been measured on one target, as a run of its own.
func (s *session) resultOf(target string) *results.Run {
	run := *s.run
	run.ID += "-" + target
	run.Git = s.commits[target]
	run.Targets = slices.DeleteFunc(slices.Clone(run.Targets), func(t results.Target) bool { return t.Name != target })
	run.Datasets = slices.DeleteFunc(slices.Clone(run.Datasets), func(d results.Dataset) bool { return d.Target != target })
	run.Measurements = slices.DeleteFunc(slices.Clone(run.Measurements), func(m *results.Measurement) bool { return m.Target != target })
	return &run
}

// describeRound says what a duel still has to decide, and in what time.
func describeRound(round, undecided int, left time.Duration) string {
	state := "all decided"
	if undecided > 0 {
		state = phrase.Counted(undecided, "measurement") + " undecided"
	}
	return fmt.Sprintf("After round %d: %s, with %s of the budget left", round, state, max(0, left).Round(time.Second))
}
