package dataset

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// scaffoldLabel marks all nodes during the import of a script that looks them up without a label.
const scaffoldLabel = "benchgraph_import"

// errExit ends a script before the end of its file.
var errExit = errors.New("exit")

// A scriptVisitor receives the statements of scripts in their order.
type scriptVisitor struct {
	row    func(cypher.Row, place) error
	schema func(cypher.SchemaChange)
	// verbatim gets a statement that must run as it is.
	verbatim func(string, place) error
	// evaluate gets a parameter whose value the server must compute, once.
	evaluate func(name, expression string, at place) error
}

type scriptReader struct {
	scriptVisitor
	extractor cypher.Extractor
	// parameters has the literals of cypher-shell's :param. One that is evaluated stands for itself.
	parameters map[string]string
}

func (d *Dataset) readScripts(ctx context.Context, visitor scriptVisitor) error {
	paths, err := d.finder.require(ctx, d.spec.Data.Cypher)
	if err != nil {
		return err
	}
	r := &scriptReader{scriptVisitor: visitor, parameters: map[string]string{}}
	if d.survey.Scaffold {
		r.extractor.Scaffold = scaffoldLabel
	}
	total := 0
	for _, path := range paths {
		n, err := r.file(ctx, path)
		if total += n; err != nil {
			return err
		}
	}
	if total == 0 && len(paths) > 0 {
		return fault.Input("%s: there is no statement in the file", paths[0])
	}
	return nil
}

func (r *scriptReader) file(ctx context.Context, path string) (statements int, err error) {
	f, err := textfile.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	for splitter := cypher.NewSplitter(f, path); ctx.Err() == nil; statements++ {
		s, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return statements, nil
		}
		if err != nil {
			return 0, err
		}
		read := r.statement
		if s.Command {
			read = r.command
		}
		if err := read(s.Text, place{source: path, line: s.Line}); errors.Is(err, errExit) {
			return statements, nil
		} else if err != nil {
			return 0, err
		}
	}
	return 0, ctx.Err()
}

// command follows a line for cypher-shell. Transactions need no bounds: an import that fails is thrown away whole.
func (r *scriptReader) command(text string, at place) error {
	switch name := strings.ToLower(strings.Fields(text)[0]); name {
	case ":begin", ":commit", ":schema", ":use":
		return nil
	case ":exit", ":quit":
		return errExit
	case ":param", ":params":
		return r.parameter(text, at)
	default:
		return at.errorf("the command %.40s cannot be imported; only :begin, :commit, :use, :param and :exit can", name)
	}
}

func (r *scriptReader) parameter(command string, at place) error {
	name, expression, err := cypher.ParseParam(command)
	if err == nil {
		expression, err = cypher.Substitute(expression, r.parameters, textfile.MaxLine)
	}
	if err != nil {
		return at.errorf("%w", err)
	}
	if cypher.IsLiteral(expression) {
		r.parameters[name] = expression
		return nil
	}
	// Written into each statement, randomUUID() would be another value each time.
	r.parameters[name] = "$" + cypher.Quote(name)
	return r.evaluate(name, expression, at)
}

func (r *scriptReader) statement(text string, at place) (err error) {
	rows, ok := r.extractor.Extract(text)
	if !ok && strings.Contains(text, "$") {
		if text, err = cypher.Substitute(text, r.parameters, textfile.MaxLine); err != nil {
			return at.errorf("%w", err)
		}
		rows, ok = r.extractor.Extract(text)
	}
	if !ok {
		return r.other(text, at)
	}
	for _, row := range rows {
		if err := r.row(row, at); err != nil {
			return err
		}
	}
	return nil
}

func (r *scriptReader) other(text string, at place) error {
	if change, ok := cypher.ParseSchema(text); ok {
		r.schema(change)
		return nil
	}
	if err := cypher.Check(text); err != nil {
		return at.errorf("%w", err)
	}
	// Waiting for indexes and choosing the storage mode are the runner's business.
	if cypher.StartsWith(text, "STORAGE", "MODE") || cypher.StartsWith(text, "CALL", "db", ".", "awaitIndexes") ||
		cypher.StartsWith(text, "CALL", "db", ".", "awaitIndex") {
		return nil
	}
	// A trigger runs for each transaction, so from here on a batch would change what it does.
	r.extractor.Alone = r.extractor.Alone || createsTrigger(text)
	return r.verbatim(text, at)
}

func createsTrigger(text string) bool { return cypher.StartsWith(text, "CREATE", "TRIGGER") }

// removesImportLabel reports whether a statement is one with which an APOC export removes
// its scaffolding. It takes a share of the nodes, but others follow until none is left.
func removesImportLabel(text string) bool {
	return strings.Contains(text, "REMOVE n:`UNIQUE IMPORT LABEL`")
}

// endsDump reports whether a statement is the one with which a Memgraph dump removes its scaffolding.
func endsDump(text string) bool {
	return strings.Join(strings.Fields(text), " ") == "MATCH (u) REMOVE u:__mg_vertex__, u.__mg_id__"
}

// memgraphOnly reports whether a statement is about something that Neo4j does not have.
func memgraphOnly(text string) bool {
	return slices.ContainsFunc([][]string{{"CREATE", "TRIGGER"}, {"DROP", "TRIGGER"}, {"CREATE", "ENUM"}, {"ANALYZE", "GRAPH"}, {"FREE", "MEMORY"}},
		func(start []string) bool { return cypher.StartsWith(text, start...) })
}

func (d *Dataset) importScripts(ctx context.Context, l *loader) error {
	l.beginScripts(d.survey.InOrder)
	neo4j := l.client.Dialect == database.Neo4j
	err := d.readScripts(ctx, scriptVisitor{
		row:      l.add,
		schema:   func(cypher.SchemaChange) {},
		evaluate: l.evaluate,
		verbatim: func(text string, at place) error {
			switch {
			case neo4j && memgraphOnly(text):
				d.options.Progress.Note("%s: skipped, because Neo4j has no such statement: %.60s", at, text)
				return nil
			case neo4j && endsDump(text):
				text = removal(database.Neo4j, "__mg_vertex__", ", n.__mg_id__")
			}
			_, err := l.verbatim(text, at)
			return err
		},
	})
	if err == nil {
		err = l.finish()
	}
	if err == nil && d.survey.Scaffold {
		_, err = l.client.Run(ctx, removal(l.client.Dialect, scaffoldLabel, ""), nil)
	}
	return err
}

// removal returns a statement that takes a label, and more, from all nodes. Neo4j
// holds a transaction on its heap, so it needs several.
func removal(dialect database.Dialect, label, more string) string {
	match, remove := "MATCH (n:"+label+") ", "REMOVE n:"+label+more
	if dialect == database.Neo4j {
		return match + "CALL { WITH n " + remove + " } IN TRANSACTIONS OF 20000 ROWS"
	}
	return match + remove
}
