package bench

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// A binding is a query as one server runs it, or the reason why it won't.
type binding struct {
	query querygen.Query
	// draws stands for the query's parameters and shared text in a fingerprint.
	draws string
	err   error
}

// bindPools gives each measurement its pool. A query that the server refuses fails only the measurements that use it.
func (st *stage) bindPools(ctx context.Context) error {
	live, pending := st.live, st.pending()
	// EXPLAIN and sampling change the server, so it restarts before measuring. A JVM that is warmed up anyway need not.
	live.used = !live.runner.Traits().JIT || slices.ContainsFunc(pending, func(m *measurement) bool { return !m.Method.WarmUp.settles() })
	bindings := map[*workloads.Query]binding{}
	for _, m := range pending {
		if m.log() != nil {
			if err := st.bindLog(ctx, m); err != nil {
				return err
			}
			m.salvage()
			continue
		}
		for _, q := range m.queries() {
			if _, bound := bindings[q]; bound {
				continue
			}
			query, err := live.server.bind(m.withQueryTimeout(ctx), st.gate(m), q, st.data)
			if errors.Is(err, workloads.ErrWrite) {
				return err
			} else if err != nil {
				if err := errors.Join(ctx.Err(), live.server.Err()); err != nil {
					return err
				}
			}
			bindings[q] = binding{query: query, draws: querygen.Digest(query.Params, q.Text.Cypher), err: err}
		}
		if err := m.assemble(bindings, live.runner.Traits().ParallelPrefix); err != nil {
			return err
		}
		m.salvage()
	}
	return nil
}

func (m *measurement) assemble(bindings map[*workloads.Query]binding, parallelPrefix string) (err error) {
	for _, q := range m.queries() {
		if refusal := bindings[q].err; refusal != nil {
			m.end(statusAfter(refusal), m.about(q, refusal.Error()))
			return nil //nolint:nilerr // The measurement holds the error, and the others go on.
		}
	}
	if !m.Method.ParallelExecution {
		parallelPrefix = ""
	} else if parallelPrefix == "" {
		m.warn("not-parallel", "--use-parallel-execution had no effect, because the server has no such directive.")
	}
	m.pool, err = m.spec(func(q *workloads.Query) querygen.Query { return withPrefix(bindings[q].query, parallelPrefix) })
	if err != nil {
		return err
	}
	texts, inPool := map[string][]string{}, queriesOf(m.pool)
	for _, q := range m.queries() {
		if _, runs := inPool[q.Name]; runs {
			texts[q.Name] = bindings[q].query.Statements
		}
	}
	withoutTexts, err := m.spec(func(q *workloads.Query) querygen.Query {
		query := bindings[q].query
		query.Identity = bindings[q].draws
		return query
	})
	if err != nil {
		return err
	}
	now := &results.Measurement{Pool: m.fingerprint(m.pool), Text: querygen.Digest(texts), Draws: m.fingerprint(withoutTexts)}
	if !sameWork(m.result, now) {
		return cannotResume("the queries of %s have changed", m.Key.Name())
	}
	m.result.Pool = now.Pool
	m.result.Text = now.Text
	m.result.Draws = now.Draws
	m.result.Writes = writes(m.pool)
	return nil
}

// withPrefix puts a directive before each statement that lacks it.
func withPrefix(q querygen.Query, directive string) querygen.Query {
	q.Statements = slices.Clone(q.Statements)
	for i, text := range q.Statements {
		if !strings.Contains(strings.ToUpper(text), directive) {
			q.Statements[i] = directive + " " + text
		}
	}
	return q
}
