package dataset

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// errExit ends a script before the end of its file.
var errExit = errors.New("exit")

// A statement is a statement of a script, or the expression of a :param.
type statement struct {
	text string
	at   place
	// script is the index of its file.
	script int
	// parameter is the name that a :param gives the value.
	parameter string
	// literals has the text of each parameter so far. One that the server must compute stands for itself.
	literals map[string]string
}

// withLiterals returns the text with the values of its parameters, as far as they are known without a server.
func (s statement) withLiterals() (string, error) {
	if !strings.Contains(s.text, "$") {
		return s.text, nil
	}
	text, err := cypher.Substitute(s.text, s.literals, textfile.MaxLine)
	if err != nil {
		return "", s.at.errorf("%w", err)
	}
	return text, nil
}

type scriptReader struct {
	visit    func(statement) error
	literals map[string]string
	// count is the number of statements and commands so far.
	count int
}

// readScripts visits the statements of all scripts in their order.
func (d *Dataset) readScripts(ctx context.Context, visit func(statement) error) error {
	paths, err := d.finder.require(ctx, d.spec.Data.Cypher)
	if err != nil {
		return err
	}
	r := &scriptReader{visit: visit, literals: map[string]string{}}
	for i, path := range paths {
		if err := r.file(ctx, path, i); err != nil && !errors.Is(err, errExit) {
			return err
		}
	}
	if r.count == 0 && len(paths) > 0 {
		return fault.Input("%s: there is no statement in the file", paths[0])
	}
	return nil
}

func onePerLine(ctx context.Context, path string) (bool, error) {
	f, err := textfile.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	return cypher.OnePerLine(interruptible{ctx, f}), ctx.Err()
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

func (r *scriptReader) file(ctx context.Context, path string, index int) error {
	perLine, err := onePerLine(ctx, path)
	if err != nil {
		return err
	}
	f, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for splitter := cypher.NewSplitter(f, path, perLine); ctx.Err() == nil; r.count++ {
		next, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		s := statement{text: next.Text, at: place{source: path, line: next.Line}, script: index, literals: r.literals}
		switch {
		case err != nil:
		case next.Command:
			err = r.command(s)
		case !isRunnersBusiness(s.text):
			err = r.visit(s)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isRunnersBusiness reports whether a statement only waits for indexes or chooses the storage mode.
func isRunnersBusiness(text string) bool {
	return (cypher.StartsWith(text, "STORAGE", "MODE") || cypher.StartsWith(text, "CALL", "db", ".", "awaitIndexes") ||
		cypher.StartsWith(text, "CALL", "db", ".", "awaitIndex")) && !cypher.Writes(text)
}

// command follows a line for cypher-shell. Transactions need no bounds: an import that fails is thrown away whole.
func (r *scriptReader) command(s statement) error {
	is := func(name string) bool { return cypher.StartsWith(s.text, ":", name) }
	switch {
	case is("begin"), is("commit"), is("schema"), is("use"):
		return nil
	case is("exit"), is("quit"):
		return errExit
	case is("param"), is("params"):
		return r.parameters(s)
	}
	return s.at.errorf("the command %.40s cannot be imported; only :begin, :commit, :use, :param, :auto and :exit can", strings.Fields(s.text)[0])
}

func (r *scriptReader) parameters(s statement) error {
	params, err := cypher.ParseParams(s.text)
	if err != nil {
		return s.at.errorf("%w", err)
	}
	for _, p := range params {
		s.parameter, s.text = p.Name, p.Expression
		value, err := s.withLiterals()
		if err != nil {
			return err
		}
		if err := r.visit(s); err != nil {
			return err
		}
		// Written into each statement, randomUUID() would be another value each time.
		if !cypher.IsLiteral(value) {
			value = "$" + cypher.Quote(p.Name)
		}
		r.literals[p.Name] = value
	}
	return nil
}
