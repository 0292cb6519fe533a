package postgresql

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/sql"
)

var functionCall = regexp.MustCompile(`(?:\\"([^"]+)\\"|([\pL\pN_$]+))\(`)

// harmless are the built-in functions that are volatile and yet change nothing.
var harmless = []any{"random", "clock_timestamp", "timeofday", "gen_random_uuid", "pg_sleep"}

// Explain reads the plan that holds for any values. A volatile function can write where the plan does not show it,
// and a user's stable one can call such a function.
func (c *conn) Explain(ctx context.Context, text string) (database.Plan, error) {
	var plan string
	err := c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) (err error) {
		plan, err = explain(ctx, pg, database.Statement{Text: text}, "READ ONLY", "VERBOSE, FORMAT JSON")
		return err
	})
	switch {
	case err != nil:
		return database.Plan{}, err
	case sql.Writes(text) || strings.Contains(plan, `"Node Type": "ModifyTable"`) || strings.Contains(plan, `"Node Type": "LockRows"`):
		return database.Plan{Effect: database.Writes}, nil
	}
	// The plan has the functions of views, and leaves out those of a VALUES or a LIMIT.
	names := sql.Calls(text)
	for _, match := range functionCall.FindAllStringSubmatch(plan, -1) {
		names = append(names, match[1]+match[2])
	}
	functions := []any{}
	for _, name := range names {
		if !slices.Contains(harmless, any(name)) {
			functions = append(functions, name)
		}
	}
	doubtful, err := c.Run(ctx, `
		SELECT 1 FROM pg_proc JOIN pg_language l ON l.oid = prolang WHERE proname = ANY($names) AND (provolatile = 'v' OR
			provolatile = 's' AND lanname NOT IN ('internal', 'c') AND pronamespace <> 'pg_catalog'::regnamespace)`, map[string]any{"names": functions})
	if err != nil || len(doubtful.Rows) > 0 {
		return database.Plan{Effect: database.Unknown}, err
	}
	return database.Plan{Effect: database.Reads}, nil
}

// customPlans is how often the server plans a prepared statement for its values, before it considers one plan for all.
const customPlans = 5

// explain returns the plan that a connection settles on for a prepared statement, in a transaction that it rolls back.
// Where a value is missing, that is the plan for any values.
func explain(ctx context.Context, pg *pgconn.PgConn, s database.Statement, mode, options string) (plan string, err error) {
	numbered, names := sql.Number(s.Text)
	arguments := make([]string, len(names))
	caching := ""
	for i, name := range names {
		if s.Params[name] == nil {
			arguments[i], caching = "NULL", "; SET LOCAL plan_cache_mode = force_generic_plan"
		} else if text, err := pgwire.AppendText(nil, s.Params[name]); err == nil {
			arguments[i] = sql.Literal(string(text))
		} else {
			return "", err
		}
	}
	if _, err := pg.Prepare(ctx, "explained", numbered, nil); err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, script(ctx, pg, "ROLLBACK; DEALLOCATE explained")) }()
	if err := begin(ctx, pg, mode+caching); err != nil {
		return "", err
	}
	execute, settling := " EXECUTE explained", ""
	if len(names) > 0 {
		execute += "(" + strings.Join(arguments, ", ") + ")"
	}
	if len(names) > 0 && caching == "" {
		settling = strings.Repeat("EXPLAIN"+execute+"; ", customPlans)
	}
	answers, err := pg.Exec(ctx, settling+"EXPLAIN ("+options+")"+execute).ReadAll()
	if err != nil {
		return "", err
	}
	return string(slices.Concat(answers[len(answers)-1].Rows[0]...)), nil
}
