package dataset

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

// Scripts that only create are sent in batches. No statement of theirs reads anything but the nodes at
// the ends of a new edge, so only one thing about their order matters: which nodes exist when an edge is made.

// scaffoldLabel marks all nodes during the import of a script that looks them up without a label.
const scaffoldLabel = "benchgraph_import"

// errAsWritten says that the scripts do more than create.
var errAsWritten = errors.New("the statement does more than create")

// A role is what a statement that has no template does in a script.
type role int

const (
	// unknownRole may depend on the order of all that went before.
	unknownRole role = iota
	// harmless leaves the graph as it is.
	harmless
	// computed creates from values that the server must work out.
	computed
	// wipe deletes everything, and is harmless before the first row.
	wipe
	// cleanUp removes the label and ids by which an export finds its nodes.
	cleanUp
	// watcher makes the server change the graph by itself, so no data may follow.
	watcher
)

// The fixed statements of dumps and exports, as cypher.Spelling gives them.
var (
	wipeStatement = regexp.MustCompile(`^(?i:MATCH) \( (\w+) \) (?i:DETACH DELETE) (\w+)$`)
	exportCleanUp = regexp.MustCompile(`^MATCH \( n : UNIQUE IMPORT LABEL \) WITH n LIMIT (\d{1,9}) REMOVE n : UNIQUE IMPORT LABEL REMOVE n \. UNIQUE IMPORT ID$`)
)

const (
	dumpCleanUp = "MATCH ( u ) REMOVE u : __mg_vertex__ , u . __mg_id__"
	exportLabel = "`UNIQUE IMPORT LABEL`"
	// maxFixedBytes is more than any fixed statement has.
	maxFixedBytes = 1 << 10
)

func spelling(text string) string {
	if len(text) > maxFixedBytes {
		return ""
	}
	return cypher.Spelling(text)
}

func roleOf(text string) role {
	spelt := spelling(text)
	switch names := wipeStatement.FindStringSubmatch(spelt); {
	case len(cypher.Parameters(text)) > 0:
	case names != nil && names[1] == names[2]:
		return wipe
	case spelt == dumpCleanUp, exportCleanUp.MatchString(spelt):
		return cleanUp
	case cypher.StartsWithAny(text, "CREATE TRIGGER", "ENABLE TTL"):
		return watcher
	case cypher.ReadsNothing(text) && !strings.Contains(text, exportLabel):
		return computed
	case cypher.StartsWithAny(text, "CREATE ENUM", "SET DESCRIPTION", "ANALYZE GRAPH", "FREE MEMORY"),
		cypher.StartsWithAny(text, "MATCH", "RETURN", "SHOW") && !cypher.Writes(text) && !cypher.Uses(text, "CALL", "LOAD"):
		return harmless
	}
	return unknownRole
}

// A batchVisitor receives the parts of scripts that only create.
type batchVisitor struct {
	row    func(cypher.Row, place) error
	schema func(cypher.SchemaChange)
	other  func(statement, role) error
}

// visitor returns a visitor for readScripts. scaffold says that nodes get scaffoldLabel.
func (v batchVisitor) visitor(scaffold bool) func(statement) error {
	var extractor cypher.Extractor
	if scaffold {
		extractor.Scaffold = scaffoldLabel
	}
	return func(s statement) error {
		text, err := s.withLiterals()
		switch {
		case err != nil:
			return err
		case s.parameter != "" && cypher.IsLiteral(text):
			return nil
		case s.parameter != "":
			return v.other(s, unknownRole)
		}
		if rows, ok := extractor.Extract(text); ok {
			for _, row := range rows {
				if err := v.row(row, s.at); err != nil {
					return err
				}
			}
			return nil
		}
		if change, ok := cypher.ParseSchema(s.text); ok {
			v.schema(change)
			return nil
		}
		return v.other(s, roleOf(s.text))
	}
}

// A batchSurveyor surveys scripts until it finds that they do more than create.
type batchSurveyor struct {
	*surveyor
	watched bool
	// marked counts the nodes with exportLabel, and perRow those of one row of the last template.
	marked, perRow int
	// cleaning says that a clean-up has taken only a share of them. Which share depends on their order.
	cleaning bool
}

// surveyBatches returns errAsWritten, with the reason in s.AsWritten, unless the scripts only create.
func (s *surveyor) surveyBatches(ctx context.Context, d *Dataset) error {
	b := &batchSurveyor{surveyor: s}
	schema := func(change cypher.SchemaChange) { s.Schema = change.Apply(s.Schema) }
	if err := d.readScripts(ctx, batchVisitor{row: b.row, schema: schema, other: b.other}.visitor(false)); err != nil {
		return err
	}
	if b.cleaning {
		return b.refuse("the export's clean-up leaves some nodes out")
	}
	return nil
}

func (b *batchSurveyor) refuse(format string, args ...any) error {
	b.AsWritten = fmt.Sprintf(format, args...)
	return errAsWritten
}

func (b *batchSurveyor) row(row cypher.Row, at place) error {
	if b.watched || b.cleaning {
		return b.refuse("line %d creates after a trigger, a TTL or a part of a clean-up", at.line)
	}
	if row.Template != b.last {
		b.perRow = strings.Count(row.Template.Write, exportLabel)
	}
	b.marked += b.perRow
	b.count(row.Template)
	// A lookup can find several nodes.
	b.MoreEdges = b.MoreEdges || row.Template.Links()
	return nil
}

func (b *batchSurveyor) other(s statement, r role) error {
	hasData := b.Counts.Nodes > 0 || b.Uncertain
	if r == unknownRole || r == wipe && hasData || b.watched && r != harmless && r != watcher {
		return b.refuse("line %d does more than create (%.40q)", s.at.line, s.text)
	}
	if share := exportCleanUp.FindStringSubmatch(spelling(s.text)); share != nil {
		limit, _ := strconv.Atoi(share[1])
		b.marked = max(0, b.marked-limit)
		b.cleaning = b.marked > 0
	}
	b.watched = b.watched || r == watcher
	b.unscaffolded = b.unscaffolded || r == computed
	// A TTL deletes nodes.
	b.Uncertain = b.Uncertain || r == computed || cypher.StartsWithAny(s.text, "ENABLE TTL")
	b.Rows++
	return check(s)
}

func (d *Dataset) importBatches(ctx context.Context, l *loader) error {
	l.beginScripts()
	finish := sync.OnceValue(func() error {
		if err := l.finish(); err != nil || !d.survey.Scaffold {
			return err
		}
		return removeFromAll(ctx, l.conn, scaffoldLabel)
	})
	other := func(s statement, r role) error {
		before := l.drain
		switch r {
		case cleanUp:
			before = l.retry
		case watcher:
			before = finish
		}
		if err := before(); err != nil {
			return err
		}
		l.changed = l.changed || r == computed
		defer l.task.Add(1)
		_, err := d.runStatement(ctx, l.conn, s, nil)
		return err
	}
	visitor := batchVisitor{row: l.add, schema: func(cypher.SchemaChange) {}, other: other}
	if err := d.readScripts(ctx, visitor.visitor(d.survey.Scaffold)); err != nil {
		return err
	}
	return finish()
}
