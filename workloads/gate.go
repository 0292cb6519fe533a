package workloads

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// A Gate is a server as a workload's statements reach it. Each is judged before it may run, by the server as well as by its text.
type Gate struct {
	database.Conn
	// Writable says that benchgraph imported the data, or that the user allows writes to it.
	Writable bool
}

// ErrWrite is in the error of a statement that writes, or may, where it must not. It ends the run.
var ErrWrite = errors.New("benchgraph has not run it")

var explainOrProfile = regexp.MustCompile(`(?i)^(EXPLAIN|PROFILE)\b`)

// effect says what a statement can do. It is Reads only if the server says so or the text proves it.
func (g Gate) effect(ctx context.Context, statement string) (database.Effect, error) {
	if database.LanguageOf(g) == database.SQL {
		// What follows makes up for what Cypher's servers do not say.
		plan, err := g.Explain(ctx, statement)
		return plan.Effect, err
	}
	if isCommand(statement) && writes(statement) {
		return database.Writes, nil // and has no plan
	}
	statement = explainOrProfile.ReplaceAllString(statement, "")
	plan, err := g.Explain(ctx, statement)
	switch {
	case err != nil:
		return database.Unknown, err
	case writes(statement):
		return database.Writes, nil
	case plan.Effect == database.Unknown && cypher.OnlyReads(statement, readingProcedure.MatchString):
		return database.Reads, nil
	}
	return plan.Effect, nil
}

// admitQuery returns what a query's statements can do. Doubt is a write, unless the query says that it does not write.
func (g Gate) admitQuery(ctx context.Context, q *Query) (effect database.Effect, err error) {
	var effects []database.Effect
	for _, statement := range q.Text.For(g.Dialect().Name()) {
		if effect, err = g.effect(ctx, statement); err != nil {
			return effect, blame(q.At, "query "+q.Name, err)
		}
		effects = append(effects, effect)
	}
	switch effect = database.Reads; {
	case slices.Contains(effects, database.Unknown) && !q.vouched:
		effect = database.Unknown
	case slices.Contains(effects, database.Writes) && q.vouched:
		return effect, q.errorf("writes is false, but the server says that it writes; %w", ErrWrite)
	case slices.Contains(effects, database.Writes) || q.Writes:
		effect = database.Writes
	}
	if effect != database.Reads && !g.Writable {
		return effect, q.errorf("it may write to data that benchgraph did not import: add --allow-writes, or select only reads; %w", ErrWrite)
	}
	return effect, nil
}

// admitLookup returns the statement of a sample, an invariant or the like, which must never write.
func (g Gate) admitLookup(ctx context.Context, at yamlfile.Position, what string, text Text) (string, error) {
	if reason := text.unsupported(g.Dialect(), ""); reason != "" {
		return "", &database.UnsupportedError{Reason: what + ": " + reason}
	}
	statement := text.For(g.Dialect().Name())[0]
	switch effect, err := g.effect(ctx, statement); {
	case err != nil:
		return "", blame(at, what, err)
	case effect == database.Writes:
		return "", at.Errorf("%s writes, which would change the data under test; %w", what, ErrWrite)
	case effect == database.Unknown && !g.Writable:
		return "", at.Errorf("%s may write to data that benchgraph did not import, since the server cannot rule that out: add --allow-writes; %w", what, ErrWrite)
	}
	return statement, nil
}

// lookUp admits a statement and runs it with read access.
func (g Gate) lookUp(ctx context.Context, at yamlfile.Position, what string, text Text, params map[string]any) (*database.Result, error) {
	statement, err := g.admitLookup(ctx, at, what, text)
	if err != nil {
		return nil, err
	}
	result, err := g.Read(ctx, statement, params)
	if err != nil {
		return nil, blame(at, what, err)
	}
	return result, nil
}

// blame puts a server's error at the line of the text that caused it.
func blame(at yamlfile.Position, what string, err error) error {
	if unsupported, ok := errors.AsType[*database.UnsupportedError](err); ok {
		return unsupported
	}
	if cause := database.CauseOf(err); cause == database.Invalid || cause == database.Forbidden {
		return at.Errorf("%s: the server refuses it: %s", what, database.Refused(err).Message)
	}
	return fmt.Errorf("%s: %s: %w", at, what, err)
}
