package bench

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// A binding is a query as one server runs it, or the reason why it won't.
type binding struct {
	query querygen.Query
	err   error
}

// bindPools gives each job its pool. A query that the server refuses fails only the jobs that use it.
func (st *stage) bindPools(ctx context.Context) error {
	// Planning and sampling leave plans and memory behind. A JVM's warm-up
	// dwarfs that, and its start is too dear to repeat for it.
	st.used = st.used || !st.runner.Traits().JIT ||
		slices.ContainsFunc(st.jobs, func(j *job) bool { return j.pending() && !j.Method.WarmUp.settles() })
	bindings := map[*workloads.Query]binding{}
	for _, j := range st.jobs {
		if !j.pending() {
			continue
		}
		if !st.snapshot.Imported {
			if err := j.checkWrites(); err != nil {
				return err
			}
		}
		for _, q := range j.queries() {
			if _, bound := bindings[q]; bound {
				continue
			}
			b := st.bind(ctx, q)
			if b.err != nil {
				if err := errors.Join(ctx.Err(), st.server.Err()); err != nil {
					return err
				}
			}
			bindings[q] = b
		}
		if err := j.assemble(bindings, st.server.Client().Dialect); err != nil {
			return err
		}
		j.salvage()
	}
	return nil
}

func (st *stage) bind(ctx context.Context, q *workloads.Query) binding {
	if err := q.Explain(ctx, st.server.Client()); err != nil {
		return binding{err: err}
	}
	query, err := q.Bind(ctx, st.server.Client(), st.data)
	return binding{query, err}
}

func (j *job) assemble(bindings map[*workloads.Query]binding, dialect database.Dialect) (err error) {
	for _, q := range j.queries() {
		err := bindings[q].err
		if _, unsupported := errors.AsType[*workloads.UnsupportedError](err); unsupported {
			j.end(results.Skipped, j.about(q, err.Error()))
			return nil
		} else if err != nil {
			j.end(results.Failed, j.about(q, err.Error()))
			return nil //nolint:nilerr // The job holds the error, and the others go on.
		}
	}
	if j.Method.ParallelExecution && dialect != database.Memgraph {
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("not-parallel", "--use-parallel-execution had no effect, because the server is not Memgraph."))
	}
	j.pool, err = j.spec(func(q *workloads.Query) querygen.Query {
		if j.Method.ParallelExecution && dialect == database.Memgraph {
			return inParallel(bindings[q].query)
		}
		return bindings[q].query
	})
	if err != nil {
		return err
	}
	if old := j.result.Pool; old != "" && old != j.pool.Fingerprint() {
		return cannotResume("the queries of %s have changed", j.Key.Name())
	}
	j.result.Pool = j.pool.Fingerprint()
	j.result.Writes = slices.ContainsFunc(j.queries(), func(q *workloads.Query) bool { return bindings[q].query.Writes })
	return nil
}

func inParallel(q querygen.Query) querygen.Query {
	const directive = "USING PARALLEL EXECUTION"
	q.Statements = slices.Clone(q.Statements)
	for i, text := range q.Statements {
		if !strings.Contains(strings.ToUpper(text), directive) {
			q.Statements[i] = directive + " " + text
		}
	}
	return q
}

// rehearsal returns as much of a pool as can run without changing the graph, with other parameters.
func (st *stage) rehearsal(pool querygen.Spec) (spec querygen.Spec, whole, some bool) {
	if st.runner.Traits().Rollback {
		spec, some = pool.Rehearsable()
	} else {
		spec, some = pool.ReadsOnly()
	}
	return spec.Rehearsal(), some && countQueries(spec) == countQueries(pool), some
}

func countQueries(spec querygen.Spec) (n int) {
	for _, part := range spec.Parts {
		n += len(part.Queries)
	}
	return n
}
