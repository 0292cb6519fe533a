package bench

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A plan's rows and hits come from a few executions. A slow query gets fewer, and a very slow one none.
const (
	profiledExecutions = 3
	profilingTime      = 200 * time.Millisecond
	profilingTimeout   = time.Second
)

// recordPlans gives the measurements the plans of their queries. What the server will not explain has none.
func (st *stage) recordPlans(ctx context.Context) error {
	planner, plans := st.live.server.Conn().(database.Planner)
	if !plans {
		return nil
	}
	pending := st.pending()
	// A query that has run has warmed the server, which a cold measurement cannot have unless a restart follows.
	mayRun := !slices.ContainsFunc(pending, func(m *measurement) bool {
		return !m.Method.WarmUp.settles() && !st.live.stale(m.Method.Restart)
	})
	known := map[string]results.Plan{}
	for _, m := range pending {
		if m.log() != nil {
			// A plan would quote the log's values.
			continue
		}
		m.result.Plans = nil
		queries := queriesOf(m.pool)
		for _, name := range slices.Sorted(maps.Keys(queries)) {
			id := querygen.Digest(name, queries[name].Identity, queries[name].Statements)
			plan, asked := known[id]
			if !asked {
				var err error
				if plan, err = st.planOf(ctx, planner, m, queries[name], mayRun); err != nil && (ctx.Err() != nil || st.live.server.Err() != nil) {
					// The query's own measurement will report a server that it kills.
					return orInterrupted(ctx, st.live.stop())
				}
				known[id] = plan
			}
			if len(plan.Operators) > 0 {
				m.result.Plans = append(m.result.Plans, plan)
			}
		}
	}
	return nil
}

// planOf returns what it has learned so far along with an error.
func (st *stage) planOf(ctx context.Context, planner database.Planner, m *measurement, q querygen.Query, mayRun bool) (results.Plan, error) {
	plan := results.Plan{Query: q.Name}
	spec := querygen.Isolated(m.pool.Seed, q, profiledExecutions)
	pool, err := querygen.New(spec.Rehearsal())
	if err != nil {
		return plan, err
	}
	_, statements := pool.Statements(0)
	for _, s := range statements {
		operators, err := planner.Operators(m.withQueryTimeout(ctx), withEveryParameter(s, st.live.runner.Traits().Language))
		if err != nil {
			return results.Plan{}, err
		}
		for _, o := range operators {
			o.Detail = m.secrets.Hide(o.Detail)
			plan.Operators = append(plan.Operators, o)
		}
	}
	// A later statement of a transaction means nothing without those before it.
	if _, leavesNoTrace, _ := st.live.rehearsal(spec); !mayRun || !leavesNoTrace || len(statements) > 1 {
		return plan, nil
	}
	for began := time.Now(); plan.Executions < profiledExecutions && time.Since(began) < profilingTime; plan.Executions++ {
		_, statements := pool.Statements(int64(plan.Executions))
		profiled, err := planner.Profile(database.WithTimeout(ctx, profilingTimeout), statements[0])
		if err != nil || !addCounts(plan.Operators, profiled) {
			return plan, err
		}
	}
	return plan, nil
}

// withEveryParameter gives null for what an earlier statement would have returned.
func withEveryParameter(s database.Statement, language database.Language) database.Statement {
	params := map[string]any{}
	for _, name := range language.Parameters(s.Text) {
		params[name] = nil
	}
	maps.Copy(params, s.Params)
	return database.Statement{Text: s.Text, Params: params}
}

// addCounts adds a profile's rows and hits to the plan. A profile may lack the operators that never ran,
// but one that has others is of another plan, and adds nothing.
func addCounts(plan, profiled []results.Operator) bool {
	places := make([]int, len(profiled))
	next := 0
	// Some servers write details otherwise in a profile, so those decide only where operators are missing.
	whole := len(profiled) == len(plan)
	for i, o := range profiled {
		ahead := slices.IndexFunc(plan[next:], func(p results.Operator) bool {
			return p.Name == o.Name && (whole || o.Detail == "" || p.Detail == o.Detail)
		})
		if ahead < 0 {
			return false
		}
		places[i] = next + ahead
		next = places[i] + 1
	}
	for i, o := range profiled {
		step := &plan[places[i]]
		step.Rows = sum(step.Rows, o.Rows)
		step.Hits = sum(step.Hits, o.Hits)
	}
	return len(profiled) > 0
}

func sum(total, more *int64) *int64 {
	switch {
	case more == nil:
		return total
	case total == nil:
		return more
	}
	return new(*total + *more)
}
