package dataset

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// maxAttempts bounds the conflicts of a batch, which runs alone after the first.
const maxAttempts = 5

// A sender runs batches, and accounts for every row that must make an edge.
type sender struct {
	conn   database.Conn
	task   progress.Task
	traits database.Traits
	// exact says that a row must find exactly one node at each end.
	exact bool
	// unmatched gets each row that found no nodes. It is called from several goroutines.
	unmatched func(cypher.Row, place) error
}

// send reports again if the batch lost a conflict and can safely be sent once more.
// After a broken connection nothing is resent: the batch may have been committed.
func (s *sender) send(ctx context.Context, b *batch) (again bool, err error) {
	result, err := s.unwind(ctx, b, b.clauses())
	if err == nil {
		return false, s.account(ctx, b, result)
	}
	refusal := database.Refused(err)
	if refusal == nil || !s.traits.Atomic || ctx.Err() != nil {
		return false, located(b.span(), err)
	}
	if refusal.Cause == database.Conflict {
		if b.attempts++; b.attempts < maxAttempts {
			return true, nil
		}
	} else if len(b.rows) > 1 {
		// Halves lead to the faulty row, and fit where the whole needed too much memory.
		return false, runAll(ctx, b.halves(), 1, s.send)
	}
	return false, located(b.span(), err)
}

// located blames the input for what a server refuses as a client's error.
func located(where string, err error) error {
	if cause := database.CauseOf(err); cause == database.Invalid || cause == database.Forbidden {
		return fault.Input("%s: %w", where, err)
	}
	return fmt.Errorf("%s: %w", where, err)
}

// number is the expression for the place of a row in its batch, which add put after its values.
func (b *batch) number() string { return fmt.Sprintf("row[%d]", len(b.rows[0].([]any))-1) }

// unwind finds the nodes of each row of a batch, and runs clauses on them.
func (s *sender) unwind(ctx context.Context, b *batch, clauses string) (*database.Result, error) {
	rows, source := b.rows, "$rows"
	if s.traits.TimesAsText {
		rows, source = withTimesAsText(rows)
	}
	match := b.template.Match
	// A table's ids are all of one type.
	if s.traits.IndexMixesBools && !s.exact {
		match += recheck(match)
	}
	return s.conn.Run(ctx, "UNWIND "+source+" AS row "+match+clauses, map[string]any{"rows": rows})
}

var lookupPart = regexp.MustCompile("\\((v\\d+)|((?:`[^`]*`)+)(?:: (row\\[\\d+]))?")

// recheck returns a WHERE that compares the properties of a MATCH again, as lists, which no index serves.
func recheck(match string) string {
	variable, condition := "", "WHERE true "
	for _, part := range lookupPart.FindAllStringSubmatch(match, -1) {
		if variable = cmp.Or(part[1], variable); part[3] != "" {
			condition += fmt.Sprintf("AND [%s.%s] = [%s] ", variable, part[2], part[3])
		}
	}
	if variable == "" {
		return ""
	}
	return condition
}

func (b *batch) clauses() string {
	text := b.template.Write
	if b.template.Links() {
		text += "RETURN count(*), count(DISTINCT " + b.number() + ")"
	}
	return text
}

// row returns what was added in place i.
func (b *batch) row(i int) (cypher.Row, place) {
	values := b.rows[i].([]any)
	if b.template.Links() {
		values = values[:len(values)-1]
	}
	return cypher.Row{Template: b.template, Values: values, Keys: b.origins[i].keys}, b.origins[i].at
}

func (b *batch) halves() []*batch {
	halves := []*batch{{template: b.template}, {template: b.template}}
	for i := range b.rows {
		halves[2*i/len(b.rows)].add(b.row(i))
	}
	return halves
}

func (b *batch) span() string {
	if len(b.rows) == 1 {
		return b.origins[0].at.String()
	}
	return fmt.Sprintf("one of %d rows from %s to %s", len(b.rows), b.origins[0].at, b.origins[len(b.rows)-1].at)
}

func (s *sender) account(ctx context.Context, b *batch, result *database.Result) error {
	rows := int64(len(b.rows))
	if b.template.Links() {
		if len(result.Rows) != 1 || len(result.Rows[0]) != 2 {
			return fmt.Errorf("%s: the server did not count the edges", b.span())
		}
		if matches, matched := result.Rows[0][0], result.Rows[0][1]; matched != rows || s.exact && matches != rows {
			count, _ := matched.(int64)
			s.task.Add(count)
			return s.findUnmatched(ctx, b, int(count))
		}
	}
	s.task.Add(rows)
	return nil
}

// findUnmatched asks again, without writing, which rows find their nodes. No node is created in between.
func (s *sender) findUnmatched(ctx context.Context, b *batch, matched int) error {
	matches := make([]int64, len(b.rows))
	if matched > 0 {
		result, err := s.unwind(ctx, b, "RETURN "+b.number()+", count(*)")
		if err != nil {
			return located(b.span(), err)
		}
		for _, row := range result.Rows {
			matches[row[0].(int64)] = row[1].(int64)
		}
		if len(result.Rows) != matched {
			return fmt.Errorf("%s: %d rows made an edge, but %d find their nodes; is something else writing to the database?", b.span(), matched, len(result.Rows))
		}
	}
	if i := slices.IndexFunc(matches, func(n int64) bool { return n > 1 }); i >= 0 && s.exact {
		row, at := b.row(i)
		return at.errorf("the ids of the edge fit %d pairs of nodes: %s", matches[i], describe(row))
	}
	missed := &batch{template: b.template}
	for i, n := range matches {
		if n == 0 {
			missed.add(b.row(i))
		}
	}
	return s.giveUp(ctx, missed)
}

// giveUp passes on rows that found no nodes. The on-disk index of Memgraph 2.14 and 3.12
// misses some values, such as 124, so there the rows first get another try without it.
func (s *sender) giveUp(ctx context.Context, b *batch) error {
	if scan := withoutIndexes(b.template); s.traits.LosesData && len(b.rows) > 0 && scan.Match != b.template.Match {
		b.template = scan
		return runAll(ctx, []*batch{b}, 1, s.send)
	}
	for i := range b.rows {
		if err := s.unmatched(b.row(i)); err != nil {
			return err
		}
	}
	return nil
}

// withoutIndexes tests labels in a way that the planner cannot see through.
func withoutIndexes(t *cypher.Template) *cypher.Template {
	scan := *t
	scan.Match = regexp.MustCompile("MATCH \\((v\\d+)((?::(?:`[^`]*`)+)+)").ReplaceAllString(t.Match, "MATCH ($1) WHERE ($1$2) = true WITH * MATCH ($1")
	return &scan
}

func missingNodes(row cypher.Row, at place) error {
	return at.errorf("the edge was not created, because a node is missing: %s finds nothing", describe(row))
}

// describe writes the lookups of a row with its values.
func describe(row cypher.Row) string {
	text := regexp.MustCompile("`[^`]*`|row\\[\\d+]|\\(v\\d+").ReplaceAllStringFunc(row.Template.Match, func(part string) string {
		if i, err := strconv.Atoi(strings.Trim(part, "row[]")); err == nil {
			return show(row.Values[i])
		}
		if part[0] == '(' {
			return "("
		}
		return strings.Trim(part, "`")
	})
	return strings.TrimSpace(text)
}
