package workloads

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A Query is one unit of work, for every vendor.
type Query struct {
	At                       yamlfile.Position
	Group, Name, Description string
	Class                    querygen.Class
	Weight                   float64
	// Writes says that the query may change the graph on some vendor.
	Writes bool
	Text   Text
	Expect Expectations
	Answer Answer

	// vouched says that the definition denies that it writes, and opaque that it calls a procedure that nobody vouches for.
	vouched, opaque bool
	parameters      parameterSet
	data            *dataset.Spec
}

func newQuery(d draft) (*Query, error) {
	q := &Query{
		At: d.At, Group: d.group, Name: d.name, Description: d.Description, Weight: float64(cmp.Or(d.Weight, 1)),
		Text: d.Text, Expect: d.Expect, Answer: *cmp.Or(d.Answer, &Answer{}),
	}
	if !d.Text.hasText() {
		return nil, q.errorf("there is no text: add cypher, or like with another query's name")
	}
	statements := q.Text.all()
	visiblyWrites := q.Text.writes()
	q.vouched = d.Writes != nil && !*d.Writes
	if visiblyWrites && q.vouched {
		return nil, q.errorf("writes is false, but the text has a clause that writes")
	}
	q.opaque = !q.vouched && slices.ContainsFunc(statements, callsUnknown)
	q.Writes = visiblyWrites || q.opaque || d.Writes != nil && *d.Writes
	if q.Class = cmp.Or(d.Class, querygen.Read); d.Class == "" && visiblyWrites {
		q.Class = querygen.Write
	}
	for _, vendor := range vendorKeys() {
		if script := q.Text.For(vendor); len(script) > 1 && slices.ContainsFunc(script, needsAutoCommit) {
			return nil, q.errorf("one of its statements cannot run in a transaction with others: make it a query of its own")
		}
	}
	return q, q.takeParameters(d)
}

func (q *Query) errorf(format string, args ...any) error {
	return q.At.Errorf("query %s: %w", q.Name, fmt.Errorf(format, args...))
}

// Unsupported returns why a server cannot run q, or nothing. An empty version is the newest.
func (q *Query) Unsupported(dialect database.Dialect, serverVersion string) (reason string) {
	return cmp.Or(q.Text.unsupported(dialect, serverVersion), q.data.Unsupported(dialect, serverVersion), q.untranslatedInvariant(dialect))
}

// NeedsLocalServer reports whether q hands the server the path of a file on this machine.
func (q *Query) NeedsLocalServer() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(q.parameters)), func(p *parameter) bool { return p.File != "" })
}

// Files is what a query needs of its opened dataset.
type Files interface {
	// Find returns the absolute paths that the first glob with a match gives, or none.
	Find(ctx context.Context, globs ...string) ([]string, error)
}

// Bind returns q as the gate's server runs it, after the gate has admitted it and its invariants. It reads parameter
// files from the dataset and samples values from the server, which must hold the data as imported. A text that the
// server refuses is an input error, and one that it would run otherwise than asked a database.UnsupportedError.
func (q *Query) Bind(ctx context.Context, gate Gate, files Files) (querygen.Query, error) {
	if reason := q.Unsupported(gate.Dialect(), ""); reason != "" {
		return querygen.Query{}, &database.UnsupportedError{Reason: reason}
	}
	effect, err := gate.admitQuery(ctx, q)
	if err != nil {
		return querygen.Query{}, err
	}
	for _, invariant := range q.invariantsFor(gate.Dialect()) {
		if _, err := gate.admitLookup(ctx, invariant.At, "an invariant of "+q.Name, invariant); err != nil {
			return querygen.Query{}, err
		}
	}
	bound := q.Outline(gate.Dialect().Name())
	bound.Writes = effect != database.Reads
	// What the server cannot see into may commit by itself.
	bound.AutoCommit = bound.AutoCommit || effect == database.Unknown
	identities := map[string]any{}
	for key, p := range q.parameters.byKey() {
		generator, identity, err := p.resolve(ctx, gate, files)
		if err != nil {
			return querygen.Query{}, err
		}
		identities[key] = identity
		if _, used := bound.Params[key]; used {
			bound.Params[key] = generator
		}
	}
	bound.Identity = querygen.Digest(append(q.Text.fingerprinted(), identities)...)
	if database.LanguageOf(gate) == database.SQL {
		// The server gives a parameter the type of its column, or refuses it.
		return bound, nil
	}
	return bound, q.checkLookups(ctx, gate, bound)
}

// Outline is Bind without a server, for checking mixes and counts before one
// starts. Parameters that need the dataset or the server are placeholders in it.
func (q *Query) Outline(vendor string) querygen.Query {
	statements, language := q.Text.For(vendor), languageOf(vendor)
	outline := querygen.Query{
		Name: q.Name, Class: q.Class, Weight: q.Weight, Writes: q.Writes, Statements: statements,
		AutoCommit: q.opaque || slices.ContainsFunc(statements, needsAutoCommit), Params: querygen.Params{},
	}
	if language == database.SQL {
		outline.AutoCommit = slices.ContainsFunc(statements, sql.IsCommand)
	}
	outline.Keeps, _ = keeps(language, statements, func(name string) bool { return q.parameters[name] != nil })
	used := parametersIn(language, slices.Concat(statements, q.Answer.Among.For(vendor)))
	isUsed := func(name string) bool { _, found := slices.BinarySearch(used, name); return found }
	for key, p := range q.parameters.byKey() {
		if slices.ContainsFunc(p.names, isUsed) {
			outline.Params[key] = p.outline()
		}
	}
	return outline
}
