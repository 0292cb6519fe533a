package bench

import (
	"context"
	"errors"
	"slices"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// A binding is a query as one server runs it, or the reason why it won't.
type binding struct {
	query querygen.Query
	err   error
}

// bindPools gives each measurement its pool. A query that the server refuses fails only the measurements that use it.
func (st *stage) bindPools(ctx context.Context) error {
	live, pending := st.live, st.pending()
	// EXPLAIN and sampling change the server, so it restarts before measuring. A JVM that is warmed up anyway need not.
	live.used = !live.runner.Traits().JIT || slices.ContainsFunc(pending, func(m *measurement) bool { return !m.Method.WarmUp.settles() })
	bindings := map[*workloads.Query]binding{}
	for _, m := range pending {
		for _, q := range m.queries() {
			if _, bound := bindings[q]; bound {
				continue
			}
			query, err := live.server.bind(ctx, q, st.data)
			if err != nil {
				if err := errors.Join(ctx.Err(), live.server.Err()); err != nil {
					return err
				}
			}
			bindings[q] = binding{query, err}
		}
		if err := m.assemble(bindings, live.runner.Info().Vendor); err != nil {
			return err
		}
		m.salvage()
	}
	return nil
}

func (m *measurement) assemble(bindings map[*workloads.Query]binding, vendor string) (err error) {
	for _, q := range m.queries() {
		if refusal := bindings[q].err; refusal != nil {
			status := results.Failed
			if _, unsupported := errors.AsType[*workloads.UnsupportedError](refusal); unsupported {
				status = results.Skipped
			}
			m.end(status, m.about(q, refusal.Error()))
			return nil //nolint:nilerr // The measurement holds the error, and the others go on.
		}
	}
	m.pool, err = m.spec(func(q *workloads.Query) querygen.Query {
		query, parallel := bindings[q].query, false
		if m.Method.ParallelExecution {
			if query, parallel = inParallel(query, vendor); !parallel {
				m.warn("not-parallel", "--use-parallel-execution had no effect, because the server is not Memgraph.")
			}
		}
		return query
	})
	if err != nil {
		return err
	}
	if old := m.result.Pool; old != "" && old != m.pool.Fingerprint() {
		return cannotResume("the queries of %s have changed", m.Key.Name())
	}
	m.result.Pool = m.pool.Fingerprint()
	m.result.Writes = writes(m.pool)
	return nil
}
