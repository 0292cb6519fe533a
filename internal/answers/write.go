package answers

import (
	"context"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
)

// Try runs the executions of a query that writes in one transaction, notes how
// the graph then differs from before, and rolls the transaction back.
func Try(ctx context.Context, c database.Conn, executions [][]database.Statement, rule Rule, before *Graph) ([]Answer, *Effect, error) {
	rule.language = database.LanguageOf(c)
	statements := slices.Concat(executions...)
	results, err := c.Transact(ctx, slices.Concat(statements, before.statements), false)
	if err != nil {
		return nil, nil, err
	}
	return written(executions, results, rule, before)
}

// Commit is Try for where a rollback is not to be had. The caller restores the data afterwards.
func Commit(ctx context.Context, c database.Conn, executions [][]database.Statement, rule Rule, before *Graph) ([]Answer, *Effect, error) {
	rule.language = database.LanguageOf(c)
	var results []*database.Result
	for _, statements := range append(slices.Clip(executions), before.statements) {
		more, err := execute(ctx, c, c.Run, statements)
		if err != nil {
			return nil, nil, err
		}
		results = append(results, more...)
	}
	return written(executions, results, rule, before)
}

// written splits the results of some executions and of the survey that followed them.
func written(executions [][]database.Statement, results []*database.Result, rule Rule, before *Graph) ([]Answer, *Effect, error) {
	var growth database.Counts
	for _, result := range results {
		growth = growth.Plus(result.Growth)
	}
	answers := make([]Answer, len(executions))
	for i, statements := range executions {
		var err error
		if answers[i], err = newAnswer(statements, results, rule); err != nil {
			return nil, nil, err
		}
		results = results[len(statements):]
	}
	effect, err := before.effect(newGraph(before.merge(results)), rule)
	effect.Growth = growth
	return answers, effect, err
}
