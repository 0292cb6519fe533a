package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// A Validation asks one or two targets the same queries.
type Validation struct {
	// Targets has the isolated cases of each. Their count is the number of executions of a query with parameters.
	Targets [][]*Case
	// Expected, if set, are saved answers to compare the one target with.
	Expected *answers.Record
}

// Validate returns the first target's answers and the verdicts. With
// one target and nothing expected, the report only lists what was answered.
func Validate(ctx context.Context, v Validation, options Options) (record *answers.Record, report *answers.Report, err error) {
	// Every target is opened first, so that a mistake in the second costs no import.
	var sessions []*session
	for _, cases := range v.Targets {
		s, openErr := v.open(ctx, cases, options)
		if openErr != nil {
			return nil, nil, openErr
		}
		defer func() { err = errors.Join(err, s.close()) }()
		sessions = append(sessions, s)
	}
	records := make([]*answers.Record, len(sessions))
	for i, s := range sessions {
		if records[i], err = s.answer(ctx); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case v.Expected != nil:
		return records[0], answers.Compare(v.Expected, records[0]), nil
	case len(records) > 1:
		return records[0], answers.Compare(records[0], records[1]), nil
	}
	return records[0], answers.Inventory(records[0]), nil
}

func (v Validation) open(ctx context.Context, cases []*Case, options Options) (*session, error) {
	saved, seen := map[string]*answers.Query{}, map[string]bool{}
	for _, q := range cmp.Or(v.Expected, &answers.Record{}).Queries {
		saved[q.Name] = q
	}
	for _, c := range cases {
		name := c.Key.Path()
		c.Skip = cmp.Or(c.query.Answer.Skip, c.Skip)
		switch {
		case seen[name]:
			return nil, fault.Input("%s would be asked twice: validate takes one value for each setting", name)
		case v.Expected != nil && c.Skip == "" && saved[name] == nil:
			return nil, fault.Input("the saved answers lack %s: select only what they hold, or save them again", name)
		}
		if err := c.query.CheckAnswer(); err != nil {
			return nil, err
		}
		seen[name] = true
	}
	s, err := open(ctx, cases, options)
	if err != nil {
		return nil, err
	}
	for _, st := range s.stages {
		// The same graph from other files or with other indexes must give the same answers, so this only warns.
		if q := saved[st.key().Path()]; q != nil && !st.target.Config.NoImport && q.Data != st.data.Fingerprint() {
			s.options.Progress.Note("warning: the answers for %s were saved from other data files or indexes", st.data.Name())
		}
	}
	return s, nil
}

// answer asks every query of the session's one target.
func (s *session) answer(ctx context.Context) (*answers.Record, error) {
	first := s.stages[0].measurements[0]
	record := &answers.Record{Target: first.Key.Target, Seed: first.Method.Load.Seed, Samples: int(first.Method.Count)}
	for _, st := range s.stages {
		if err := st.open(ctx); err != nil {
			return nil, err
		}
		queries, err := (&asker{stage: st}).askAll(ctx)
		if err != nil {
			return nil, err
		}
		record.Queries = append(record.Queries, queries...)
	}
	if len(s.run.Targets) > 0 {
		record.Target = fmt.Sprint(s.run.Targets[0].Vendor, " ", s.run.Targets[0].Version)
	}
	return record, s.activate(nil)
}

// An asker asks a stage's queries so that each meets the data as it was imported.
type asker struct {
	*stage
	// before is the running server's graph, once a write has needed it.
	before *answers.Graph
}

func (a *asker) askAll(ctx context.Context) ([]*answers.Query, error) {
	task := a.session.options.Progress.Begin("asking "+a.target.Name, int64(len(a.measurements)), progress.Queries)
	defer task.End()
	queries := make([]*answers.Query, len(a.measurements))
	// Reads go first, so that nothing that a rollback might leave in an index can reach them.
	for _, writes := range []bool{false, true} {
		for i, m := range a.measurements {
			if m.result.Writes != writes {
				continue
			}
			queries[i] = a.outcome(ctx, m)
			if ctx.Err() != nil {
				return nil, ErrInterrupted
			}
			task.Add(1)
		}
	}
	// An external server is left with the graph as it was imported, for a later --no-import.
	if a.live != nil && !a.live.runner.Traits().Restartable && a.live.stale(OnWrite) {
		return queries, orInterrupted(ctx, a.live.acquire(ctx, OnWrite))
	}
	return queries, nil
}

// outcome returns a query's answers, or why it has none.
func (a *asker) outcome(ctx context.Context, m *measurement) *answers.Query {
	bare := answers.Query{Name: m.Key.Path(), Data: a.data.Fingerprint(), Tolerance: m.query.Answer.Tolerance}
	if m.pending() && !a.leavesNoTrace(m) && !a.live.restores(OnWrite) {
		m.end(results.Skipped, "its writes cannot be rolled back, and data that benchgraph did not import cannot be restored")
	}
	if m.pending() {
		answered := bare
		err := a.ask(ctx, m, &answered)
		if err == nil {
			return &answered
		}
		m.end(results.Failed, a.explain(m, err).Error())
	}
	if m.result.Status == results.Skipped {
		bare.Skipped = m.result.Reason
	} else {
		bare.Error = m.result.Reason
	}
	return &bare
}

func (a *asker) leavesNoTrace(m *measurement) bool {
	_, whole, _ := a.live.rehearsal(m.pool)
	return whole
}

var errTooSlow = errors.New("the query timed out")

// explain says why a query failed, and stops a server that died or may still be busy with it.
func (a *asker) explain(m *measurement, err error) error {
	if a.live.server == nil {
		return err
	}
	if errors.Is(err, errTooSlow) {
		return errors.Join(fmt.Errorf("no answer within %s", m.Method.Load.QueryTimeout), a.live.stop())
	}
	if death := a.live.server.Err(); death != nil {
		return errors.Join(death, a.live.stop())
	}
	return err
}

func (a *asker) ask(ctx context.Context, m *measurement, q *answers.Query) error {
	if !a.live.fit(OnWrite) {
		a.before = nil
	}
	if err := a.live.acquire(ctx, OnWrite); err != nil {
		return err
	}
	executions, err := m.executions()
	if err != nil {
		return err
	}
	rule := answers.Rule{Sets: m.query.Answer.Sets, Ignore: m.query.Answer.Ignore}
	if rule.Among, err = m.query.Among(ctx, a.gate(m)); err != nil {
		return err
	}
	if m.result.Writes {
		return a.write(ctx, m, executions, rule, q)
	}
	q.Answers = make([]answers.Answer, len(executions))
	for i, statements := range executions {
		err := m.inTime(ctx, 1, func(ctx context.Context) (err error) {
			q.Answers[i], err = answers.Ask(ctx, a.live.server.Conn(), statements, rule)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *asker) write(ctx context.Context, m *measurement, executions [][]database.Statement, rule answers.Rule, q *answers.Query) (err error) {
	client := a.live.server.Conn()
	if a.before == nil {
		if a.before, err = answers.Survey(ctx, client); err != nil {
			return err
		}
	}
	run := answers.Try
	if !a.leavesNoTrace(m) {
		run = answers.Commit
		a.live.written = true
	}
	err = m.inTime(ctx, len(executions), func(ctx context.Context) (err error) {
		q.Answers, q.Effect, err = run(ctx, client, executions, rule, a.before)
		return err
	})
	if err == nil && a.live.written {
		a.live.server.Grew(q.Effect.Growth)
	}
	if err != nil || a.live.written {
		return err
	}
	counts, err := client.Counts(ctx)
	if err == nil && counts != a.before.Counts {
		err = fmt.Errorf("the rollback did not undo it: the graph had %s and now has %s", a.before.Counts, counts)
	}
	a.live.written = err != nil
	return err
}

// executions returns the statements of the pool's entries. A query without parameters has only one.
func (m *measurement) executions() ([][]database.Statement, error) {
	pool, err := querygen.New(m.pool)
	if err != nil {
		return nil, err
	}
	count := m.pool.Count
	if len(queriesOf(m.pool)[m.query.Name].Params) == 0 {
		count = 1
	}
	executions := make([][]database.Statement, count)
	for i := range count {
		_, executions[i] = pool.Statements(i)
	}
	return executions, nil
}

// inTime holds ask to the time-out of so many executions.
func (m *measurement) inTime(ctx context.Context, executions int, ask func(context.Context) error) error {
	timeout, ctx := m.Method.Load.QueryTimeout, database.WithTimeout(ctx, 0)
	if timeout <= 0 {
		return ask(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout*time.Duration(executions), errTooSlow)
	defer cancel()
	if err := ask(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}
