package workloads

import (
	"context"
	"errors"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// A Judgement is what the statements of a logged query can do.
type Judgement struct {
	// Writes and AutoCommit are as in querygen.Query.
	Writes, AutoCommit bool
	// Refusal is set if the server will not plan a statement. Its message may quote the statement.
	Refusal *database.Refusal
}

// JudgeText judges a logged query without a server. Nobody vouches for the procedures in a log.
func JudgeText(statements []string) Judgement {
	opaque := slices.ContainsFunc(statements, callsUnknown)
	return Judgement{Writes: opaque || slices.ContainsFunc(statements, writes), AutoCommit: opaque || slices.ContainsFunc(statements, needsAutoCommit)}
}

// Judge adds what the server says. Doubt is a write. A log may well hold a statement that
// this server refuses, so that is no error, and only the text can then prove that it reads.
func (g Gate) Judge(ctx context.Context, statements []string) (Judgement, error) {
	j := JudgeText(statements)
	for _, statement := range statements {
		effect, err := g.effect(ctx, statement)
		refusal, refused := errors.AsType[*database.Refusal](err)
		switch {
		case refused && cypher.OnlyReads(statement, readingProcedure.MatchString):
			j.Refusal, effect = refusal, database.Reads
		case refused:
			j.Refusal, effect = refusal, database.Unknown
		case err != nil:
			return j, err
		}
		j.Writes = j.Writes || effect != database.Reads
		j.AutoCommit = j.AutoCommit || effect == database.Unknown
	}
	return j, nil
}
