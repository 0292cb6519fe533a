package bench

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Schedule says how a duel spends its budget.
type Schedule struct {
	Budget time.Duration
	// Window is the time for which each side runs a measurement on one pair of servers, after WarmUp.
	Window, WarmUp time.Duration
	// Least is the time that the fewest pairs of every measurement take at best.
	Least time.Duration
	Bouts []Bout

	jit bool
}

// A Bout is one measurement on both sides of a duel. A side is nil where it lacks the measurement.
type Bout struct {
	Sides [2]*Case
	// WholeTurns says why the sides cannot take turns in slices, or is empty.
	WholeTurns string
}

const (
	defaultBudget, defaultJITBudget = 5 * time.Minute, 20 * time.Minute
	shortestWindow                  = 50 * time.Millisecond
	// shortestTurn is the window of a whole turn, which has to outlast its own start.
	shortestTurn = 500 * time.Millisecond
	// typicalSearchSteps is how many rates a search tries.
	typicalSearchSteps = 13
)

// NewSchedule pairs the cases of the targets base and head, and sizes their windows. A budget of zero is the default one.
func NewSchedule(cases []*Case, budget time.Duration) (*Schedule, error) {
	var sides [2][]*Case
	for _, c := range cases {
		side := slices.Index([]string{compare.Base, compare.Head}, c.Key.Target)
		if side < 0 {
			return nil, fault.Input("a duel has one server on each side, so it cannot sweep %s", c.Key.Target[len(compare.Base):])
		}
		sides[side] = append(sides[side], c)
	}
	s := &Schedule{jit: slices.ContainsFunc(cases, func(c *Case) bool { return c.Target.startedTraits().JIT })}
	for _, pair := range pairUp(sides, func(c *Case) *Case { return c }) {
		b := Bout{Sides: pair, WholeTurns: whyWholeTurns(pair)}
		if b.Runs() && oneDatabase(pair) && pair[0].Target.Config.NoImport && (pair[0].mayWrite() || pair[1].mayWrite()) {
			return nil, fault.Input("%s may write, and both sides are one database that cannot be restored, so each would meet the other's writes: "+
				"give each side a database, or let benchgraph import the graph", b.Name())
		}
		s.Bouts = append(s.Bouts, b)
	}
	s.size(0)
	s.Least = compare.FewestPairs * s.Round()
	usual := defaultBudget
	if s.jit {
		usual = defaultJITBudget
	}
	s.Budget = cmp.Or(budget, max(usual, (3*s.Least).Round(time.Minute)))
	if s.Budget < s.Least {
		return nil, fault.Input("--budget %s is too small for any verdict: %d pairs of each measurement take at least %s. Raise it, or select fewer queries",
			s.Budget, compare.FewestPairs, s.Least.Round(time.Second/10))
	}
	s.size(s.Budget)
	return s, nil
}

// pairUp gives each item of the base the next one of the head that differs only in what a side may set.
func pairUp[T any](sides [2][]*T, caseOf func(*T) *Case) (pairs [][2]*T) {
	id := func(item *T) string {
		c := caseOf(item)
		key := c.Key
		key.StorageMode, key.Variables = "", nil
		if c.rewrite != "" {
			key.Group, key.Query = "", ""
		}
		return key.ID()
	}
	waiting := map[string][]int{}
	for _, base := range sides[0] {
		waiting[id(base)] = append(waiting[id(base)], len(pairs))
		pairs = append(pairs, [2]*T{base, nil})
	}
	for _, head := range sides[1] {
		if free := waiting[id(head)]; len(free) > 0 {
			pairs[free[0]][1] = head
			waiting[id(head)] = free[1:]
		} else {
			pairs = append(pairs, [2]*T{nil, head})
		}
	}
	return pairs
}

// AsRewrite keeps one query on each side, and has the two compared as two texts of one question.
func AsRewrite(cases []*Case, base, head string) ([]*Case, error) {
	var kept []*Case
	for side, name := range []string{base, head} {
		paths := map[string]bool{}
		for _, c := range cases {
			ofSide := c.Key.Target == []string{compare.Base, compare.Head}[side]
			if ofSide && c.Key.Mode == results.Isolated && (c.Key.Query == name || c.Key.Group+"/"+c.Key.Query == name) {
				paths[c.Key.Path()] = true
				kept = append(kept, c)
			}
		}
		if len(paths) != 1 {
			return nil, fault.Input("query=%s must name one of the selected queries, outside a mix, as QUERY or GROUP/QUERY, but names %d: %v", name, len(paths), slices.Sorted(maps.Keys(paths)))
		}
	}
	for _, c := range kept {
		// Parameters are drawn by the query's name, and both sides need the same ones.
		c.query = new(*c.query)
		c.query.Name = kept[0].Key.Query
		c.rewrite = base + " vs " + head
	}
	return kept, nil
}

func whyWholeTurns(pair [2]*Case) string {
	if pair[0] == nil || pair[1] == nil {
		return ""
	}
	base, head, method := pair[0].Target.Config, pair[1].Target.Config, pair[0].Method
	basePort, _ := base.FixedPort()
	headPort, _ := head.FixedPort()
	switch {
	case method.searches():
		return "a search needs whole steps"
	case pair[0].streams != nil:
		return "the streams of a scenario need an unbroken schedule"
	case method.Load.Rate.QPS > 0:
		return "a fixed rate needs an unbroken schedule"
	case basePort != 0 && basePort == headPort:
		return "both servers have the same port"
	case oneDatabase(pair) && !base.NoImport:
		return "both sides are one database"
	}
	return ""
}

func oneDatabase(pair [2]*Case) bool {
	return pair[0].Target.Config.Place == results.External && addressOf(pair[0].Target) == addressOf(pair[1].Target)
}

// addressOf identifies the databases of an external target.
func addressOf(t Target) string {
	return querygen.Digest(t.Config.Endpoint.URI, t.Config.Endpoint.Database, t.Config.Databases)
}

// Runs is true of a bout that both sides have and neither skips.
func (b Bout) Runs() bool {
	return b.Sides[0] != nil && b.Sides[1] != nil && b.Sides[0].Skip == "" && b.Sides[1].Skip == ""
}

// Name is that of the bout's row in the comparison.
func (b Bout) Name() string { return cmp.Or(b.Sides[0], b.Sides[1]).duelKey().Name() }

// duelKey is the same for both texts of a rewrite.
func (c *Case) duelKey() results.Key {
	key := c.Key
	key.Query = cmp.Or(c.rewrite, key.Query)
	return key
}

// size gives every measurement an equal share of the time, as if each needed ten pairs. Few need as
// many, which leaves time for the doubtful ones. A JVM spends most of its share on warming up.
func (s *Schedule) size(budget time.Duration) {
	const pairs = 10
	share := budget / time.Duration(pairs*max(1, len(s.Bouts)))
	s.Window = min(max(share/4, shortestWindow), time.Second)
	s.WarmUp = s.Window / 5
	if s.jit {
		s.Window = min(max(share/8, shortestTurn), 5*time.Second)
		s.WarmUp = max(2*share/3, 3*time.Second)
	}
}

// method is a case's own, cut to the schedule. What the user set as a time or count stays.
func (s *Schedule) method(m Method, whole bool) Method {
	window, warmUp := s.Window, s.WarmUp
	if whole {
		window, warmUp = max(window, shortestTurn), max(warmUp, time.Second)
	}
	m.SingleThreaded = cmp.Or(m.Load.Duration, min(m.SingleThreaded, window))
	m.WarmUpLimit = min(m.WarmUpLimit, warmUp)
	m.StepDuration = min(m.StepDuration, window)
	m.LowerBound = min(m.LowerBound, 3)
	m.Restart = Each
	return m
}

// WindowOf is the time for which each side runs a bout on one pair of servers, or zero where a count decides that.
func (s *Schedule) WindowOf(b Bout) time.Duration {
	c := b.Sides[0]
	switch m := s.method(c.Method, b.WholeTurns != ""); {
	case m.searches():
		return typicalSearchSteps * m.StepDuration
	case m.Load.Duration == 0 && (m.Count > 0 || c.Key.Mode != results.Isolated):
		return 0
	default:
		return m.SingleThreaded
	}
}

// Round is the least time that one pair of every bout takes.
func (s *Schedule) Round() (total time.Duration) {
	start := 100 * time.Millisecond
	if s.jit {
		start = 5 * time.Second
	}
	for _, b := range s.Bouts {
		if !b.Runs() {
			continue
		}
		c := b.Sides[0]
		warmUp := c.Method.WarmUp.fixed()
		if c.Method.WarmUp == Steady {
			warmUp = s.method(c.Method, b.WholeTurns != "").WarmUpLimit
		}
		total += 2*s.WindowOf(b) + warmUp
		if b.WholeTurns != "" {
			total += 2*start + warmUp
		} else if c.mayWrite() || c.Method.WarmUp == Cold {
			total += start
		}
	}
	return total + start
}

// Plan says in words how a bout is run.
func (s *Schedule) Plan(b Bout) string {
	c := cmp.Or(b.Sides[0], b.Sides[1])
	switch {
	case b.Sides[0] == nil || b.Sides[1] == nil:
		return "only in the " + c.Key.Target
	case !b.Runs():
		return "skipped: " + cmp.Or(b.Sides[0].Skip, b.Sides[1].Skip)
	}
	length := phrase.Counted(max(c.mix.Count, c.Method.Count), "query")
	if window := s.WindowOf(b); window > 0 {
		length = window.Round(time.Millisecond).String()
	}
	switch {
	case b.WholeTurns != "":
		return length + " a side in whole turns, because " + b.WholeTurns
	case c.mayWrite() || c.Method.WarmUp == Cold:
		return length + " a side in slices, on a pair of its own"
	}
	return length + " a side in slices, on the pair of the reads"
}
