package anybolt

import (
	"context"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// A client gives a result without rows its columns, which ArcadeDB names only when there is a row.
type client struct{ database.Client }

func (c client) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	result, err := c.Client.Run(ctx, text, params)
	nameColumns(result, text)
	return result, err
}

func (c client) Read(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	result, err := c.Client.Read(ctx, text, params)
	nameColumns(result, text)
	return result, err
}

func (c client) Transact(ctx context.Context, statements []database.Statement, commit bool) ([]*database.Result, error) {
	results, err := c.Client.Transact(ctx, statements, commit)
	for i, result := range results {
		nameColumns(result, statements[i].Text)
	}
	return results, err
}

func nameColumns(result *database.Result, text string) {
	if result == nil || len(result.Columns) > 0 || len(result.Rows) > 0 {
		return
	}
	for _, column := range cypher.ReadEnding(text).Columns {
		result.Columns = append(result.Columns, column.Text)
	}
}
