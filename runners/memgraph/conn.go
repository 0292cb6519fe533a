package memgraph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/database/boltdriver"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/release"
	"github.com/benchgraph/benchgraph/results"
)

type conn struct {
	database.Plain
	bolt *boltdriver.Client
}

func (*conn) Dialect() database.Dialect { return Vendor{} }

// UseDatabase asks who answers, because a server without the licence for several databases ignores the name.
func (c *conn) UseDatabase(ctx context.Context, createIfMissing bool) (string, error) {
	want := c.Endpoint().Database
	got, err := c.bolt.AnsweringDatabase(ctx)
	if want != "" && createIfMissing && database.Refused(err) != nil {
		if err = database.Execute(ctx, c.bolt.On(""), "CREATE DATABASE "+cypher.Quote(want)); err == nil {
			got, err = c.bolt.AnsweringDatabase(ctx)
		}
	}
	switch got = cmp.Or(got, Name); {
	case want != "" && database.Refused(err) != nil:
		return "", fault.Input("the server cannot use the database %s: %w", want, err)
	case err == nil && want != "" && got != want:
		return "", fault.Input("the server answers from its database %s when asked for %s: that needs a server that is licensed for several databases", got, want)
	}
	return got, err
}

func (c *conn) StorageMode(ctx context.Context) (results.StorageMode, error) {
	// From 3.11 the first form has only the mode that the server was started with.
	for _, text := range []string{"SHOW STORAGE INFO", "SHOW STORAGE INFO ON CURRENT DATABASE"} {
		if info, err := database.NamedValues(ctx, c, text); err != nil || info["storage_mode"] != "" {
			return results.StorageMode(info["storage_mode"]), err
		}
	}
	return "", errors.New("the server does not say which storage mode it is in")
}

var (
	writingOperator = regexp.MustCompile(`^(Create|Delete|Set|Remove|Merge$|Foreach|Periodic)`)
	readingOperator = regexp.MustCompile(`^(Scan|Expand|Aggregate|OrderBy|Load|OutputTable|Parallel)|` +
		`^(Once|Produce|Filter|Accumulate|Skip|Limit|Optional|Unwind|Distinct|Union|Cartesian|Apply|RollUpApply|IndexedJoin|HashJoin|` +
		`ConstructNamedPath|EdgeUniquenessFilter|EvaluatePatternFilter|EmptyResult)$`)
	searchProcedure = regexp.MustCompile(`no procedure named '((?:vector|text)_search\.\w+)`)
)

// Explain reads the plan's operators, because the type that the server gives a statement is unreliable.
func (c *conn) Explain(ctx context.Context, text string) (database.Plan, error) {
	if cypher.StartsWith(text, "SHOW") {
		// It has no plan, and by the grammar nothing can follow it.
		return database.Plan{Effect: database.Reads}, nil
	}
	params := map[string]any{}
	for _, name := range cypher.Parameters(text) {
		params[name] = nil // the server wants a value for each
	}
	plan, err := c.Operators(ctx, database.Statement{Text: text, Params: params})
	if missing := searchProcedure.FindStringSubmatch(fmt.Sprint(err)); missing != nil {
		return database.Plan{}, &database.UnsupportedError{Reason: "the server has not loaded the query module of " + missing[1] +
			": add --vendor-specific " + modulesFlag + "=DIR"}
	} else if err != nil {
		return database.Plan{}, err
	}
	var operators []string
	for _, o := range plan {
		operators = append(operators, o.Name)
	}
	switch {
	case slices.ContainsFunc(operators, writingOperator.MatchString), slices.Contains(operators, "CallProcedure") && c.callsWriter(ctx, text):
		return database.Plan{Effect: database.Writes}, nil
	case len(operators) == 0, slices.ContainsFunc(operators, func(name string) bool { return !readingOperator.MatchString(name) }):
		// A procedure that is declared to read can still write through a session of its own.
		return database.Plan{Effect: database.Unknown}, nil
	}
	return database.Plan{Effect: database.Reads}, nil
}

// callsWriter reports whether the server declares one of a statement's procedures to write.
func (c *conn) callsWriter(ctx context.Context, text string) bool {
	writes, _ := database.NamedValues(ctx, c, "CALL mg.procedures() YIELD name, is_write RETURN name, is_write")
	return slices.ContainsFunc(cypher.Procedures(text), func(name string) bool { return strings.EqualFold(writes[name], "true") })
}

func (c *conn) Adapt(ctx context.Context, text string) (string, error) {
	// The server's dumps hold a NUL as it is, but its parser takes only the escape.
	text = strings.ReplaceAll(text, "\x00", `\u0000`)
	start, end, sized := cypher.InTransactions(text)
	if start < 0 {
		return text, nil
	}
	// The server has no default size, and before 2.19 no such clause. It only says when to commit.
	switch version, err := database.Value[string](ctx, c, "SHOW VERSION"); {
	case err != nil:
		return "", err
	case !release.AtLeast(version, "2.19") && end == len(text):
		// Nor can a statement end with a subquery there.
		return text[:start] + " RETURN count(*)", nil
	case !release.AtLeast(version, "2.19"):
		return text[:start] + text[end:], nil
	case !sized:
		return text[:end] + " OF 1000 ROWS" + text[end:], nil
	}
	return text, nil
}
