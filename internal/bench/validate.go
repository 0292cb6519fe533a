package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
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
	// Targets has the isolated steps of each. Their count is the number of executions of a query with parameters.
	Targets [][]*Step
	// Expected, if set, are saved answers to compare the one target with.
	Expected *answers.Record
}

// Validate returns the first target's answers and the verdicts. With
// one target and nothing expected, the report only lists what was answered.
func Validate(ctx context.Context, v Validation, options Options) (record *answers.Record, report *answers.Report, err error) {
	// Every target is opened first, so that a mistake in the second costs no import.
	var sessions []*Session
	for _, steps := range v.Targets {
		session, openErr := v.open(ctx, steps, options)
		if openErr != nil {
			return nil, nil, openErr
		}
		defer func() { err = errors.Join(err, session.Close()) }()
		sessions = append(sessions, session)
	}
	records := make([]*answers.Record, len(sessions))
	for i, session := range sessions {
		if records[i], err = session.answer(ctx); err != nil {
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

func (v Validation) open(ctx context.Context, steps []*Step, options Options) (*Session, error) {
	seen := map[string]bool{}
	for _, step := range steps {
		name := step.answerName()
		step.Skip = cmp.Or(step.query.Answer.Skip, step.Skip)
		switch {
		case seen[name]:
			return nil, fault.Input("%s would be asked twice: validate takes one value for each setting", name)
		case v.Expected != nil && step.Skip == "" && v.Expected.Find(name) == nil:
			return nil, fault.Input("the saved answers lack %s: select only what they hold, or save them again", name)
		}
		if err := step.query.CheckAnswer(); err != nil {
			return nil, err
		}
		seen[name] = true
	}
	session, err := Open(ctx, steps, options)
	if err == nil && v.Expected != nil {
		session.noteOtherData(v.Expected)
	}
	return session, err
}

func (s *Step) answerName() string {
	return strings.Join([]string{s.Key.Dataset, s.Key.Variant, s.Key.Group, s.Key.Query}, "/")
}

// noteOtherData only warns, since the same graph from other files or with other indexes must give the same answers.
func (s *Session) noteOtherData(expected *answers.Record) {
	for _, st := range s.stages {
		j := st.jobs[0]
		if saved := expected.Find(j.answerName()); saved != nil && !j.Target.Config.NoImport && saved.Data != st.data.Fingerprint() {
			s.options.Progress.Note("warning: the answers for %s were saved from other data files or indexes", st.data.Name())
		}
	}
}

// answer asks every query of the session's one target.
func (s *Session) answer(ctx context.Context) (*answers.Record, error) {
	first := s.stages[0].jobs[0]
	record := &answers.Record{Target: first.Key.Target, Seed: first.Method.Load.Seed, Samples: int(first.Method.Count)}
	for _, st := range s.stages {
		if err := st.open(ctx); err != nil {
			return nil, err
		}
		queries, err := (&examiner{stage: st}).askAll(ctx)
		if err != nil {
			return nil, err
		}
		record.Queries = append(record.Queries, queries...)
	}
	if len(s.run.Targets) > 0 {
		record.Target = fmt.Sprint(s.run.Targets[0].Vendor, " ", s.run.Targets[0].Version)
	}
	return record, s.stopLive()
}

// An examiner asks a stage's queries so that each meets the data as it was imported.
type examiner struct {
	*stage
	// before is the running server's graph, once a write has needed it.
	before *answers.Graph
}

func (e *examiner) askAll(ctx context.Context) ([]*answers.Query, error) {
	task := e.session.options.Progress.Begin("asking "+e.jobs[0].Key.Target, int64(len(e.jobs)), progress.Queries)
	defer task.End()
	queries := make([]*answers.Query, len(e.jobs))
	// Reads go first, so that nothing that a rollback might leave in an index can reach them.
	for _, writes := range []bool{false, true} {
		for i, j := range e.jobs {
			if j.query.Writes != writes {
				continue
			}
			if queries[i] = e.outcome(ctx, j); ctx.Err() != nil {
				return nil, ErrInterrupted
			}
			task.Add(1)
		}
	}
	return queries, nil
}

// outcome returns a query's answers, or why it has none.
func (e *examiner) outcome(ctx context.Context, j *job) *answers.Query {
	q := &answers.Query{Name: j.answerName(), Data: e.data.Fingerprint(), Tolerance: j.query.Answer.Tolerance}
	if j.pending() && j.query.Writes && !e.rollsBack(j) && !e.runner.Traits().Restartable {
		j.end(results.Skipped, "its writes cannot be rolled back, and an external server cannot be restored")
	}
	if j.pending() {
		if err := e.ask(ctx, j, q); err != nil {
			j.end(results.Failed, e.giveUp(j, err).Error())
		}
	}
	switch j.result.Status {
	case results.Skipped:
		q.Skipped = j.result.Reason
	case results.Failed:
		q.Error, q.Answers, q.Effect = j.result.Reason, nil, nil
	}
	return q
}

func (e *examiner) rollsBack(j *job) bool {
	return e.runner.Traits().Rollback && !j.query.Outline(e.runner.Info().Vendor).AutoCommit
}

// giveUp replaces a server that died or may still be busy with a query that timed out.
func (e *examiner) giveUp(j *job, err error) error {
	if e.server == nil {
		return err
	}
	if errors.Is(err, errTooSlow) {
		return errors.Join(fmt.Errorf("no answer within %s", j.Method.Load.QueryTimeout), e.session.stopLive())
	}
	if death := e.server.Err(); death != nil {
		return errors.Join(death, e.session.stopLive())
	}
	return err
}

var errTooSlow = errors.New("the query timed out")

func (e *examiner) ask(ctx context.Context, j *job, q *answers.Query) error {
	if e.server == nil || e.stale(OnWrite) {
		e.before = nil
		if err := e.start(ctx); err != nil {
			return err
		}
	}
	dialect := e.server.Client().Dialect
	executions, err := j.executions(dialect)
	if err != nil {
		return err
	}
	rule := answers.Rule{Sets: j.query.Answer.Sets, Ignore: j.query.Answer.Ignore, Among: strings.Join(j.query.Answer.Among.For(dialect), "")}
	if j.query.Writes {
		return e.write(ctx, j, executions, rule, q)
	}
	q.Answers = make([]answers.Answer, len(executions))
	for i, statements := range executions {
		err := j.inTime(ctx, 1, func(ctx context.Context) (err error) {
			q.Answers[i], err = answers.Ask(ctx, e.server.Client(), statements, rule)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *examiner) write(ctx context.Context, j *job, executions [][]database.Statement, rule answers.Rule, q *answers.Query) (err error) {
	client := e.server.Client()
	if e.before == nil {
		if e.before, err = answers.Survey(ctx, client); err != nil {
			return err
		}
	}
	run := answers.Try
	if !e.rollsBack(j) {
		run, e.written = answers.Commit, true
	}
	err = j.inTime(ctx, len(executions), func(ctx context.Context) (err error) {
		q.Answers, q.Effect, err = run(ctx, client, executions, rule, e.before)
		return err
	})
	if err != nil || e.written {
		return err
	}
	counts, err := client.Counts(ctx)
	if e.written = err != nil || counts != e.before.Counts; e.written && err == nil {
		err = fmt.Errorf("the rollback did not undo it: the graph had %s and now has %s", e.before.Counts, counts)
	}
	return err
}

// executions returns the statements of the pool's entries. A query without parameters has only one.
func (j *job) executions(dialect database.Dialect) ([][]database.Statement, error) {
	pool, err := querygen.New(j.pool)
	if err != nil {
		return nil, err
	}
	count := j.pool.Count
	if len(j.query.Outline(dialect).Params) == 0 {
		count = 1
	}
	executions := make([][]database.Statement, count)
	for i := range count {
		_, executions[i] = pool.Statements(i)
	}
	return executions, nil
}

// inTime holds ask to the time-out of so many executions.
func (j *job) inTime(ctx context.Context, executions int, ask func(context.Context) error) error {
	timeout := j.Method.Load.QueryTimeout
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
