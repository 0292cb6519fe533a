package workloads

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
)

// maxRows bounds the rows that a parameter draws from, which are held in memory.
const maxRows = 1_000_000

// A parameter is a generator, or a place to get a generator's rows from.
type parameter struct {
	At        yamlfile.Position
	Generator querygen.Generator `yaml:",inline"`
	CSV       *csvSource         `yaml:"csv" doc:"One row of a delimited file, with a column for each name of the key."`
	Sample    *Text              `yaml:"sample" doc:"One row of this query's result. Beside csv, it is used when the dataset lacks the file."`
	File      string             `yaml:"file" doc:"The absolute path of this file of the dataset, for a server on this machine to load."`

	// names are those of its key.
	names []string
	// read has the files whose rows it already holds.
	read []string
}

// A parameterSet has each parameter under every name of its key.
type parameterSet map[string]*parameter

// UnmarshalYAML checks each parameter against its key, and reads the files that lie beside the definition.
func (s *parameterSet) UnmarshalYAML(decode func(any) error) error {
	var written map[string]parameter
	var mistakes yamlfile.Mistakes
	if mistakes.Add(decode(&written)) {
		return mistakes.Err()
	}
	*s = parameterSet{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		p := written[key]
		p.names = querygen.Names(strings.ReplaceAll(key, "$", ""))
		if slices.ContainsFunc(p.names, func(name string) bool { return (*s)[name] != nil }) {
			mistakes.Add(p.At.Errorf("%s: a parameter is defined twice", key))
		}
		mistakes.Add(p.prepare())
		s.add(&p)
	}
	return mistakes.Err()
}

func (s parameterSet) add(p *parameter) {
	for _, name := range p.names {
		s[name] = p
	}
}

// byKey returns each parameter once, keyed like querygen.Params.
func (s parameterSet) byKey() map[string]*parameter {
	keyed := map[string]*parameter{}
	for name, p := range s {
		if name == p.names[0] {
			keyed[p.key()] = p
		}
	}
	return keyed
}

func (p *parameter) key() string { return strings.Join(p.names, ", ") }

func (p *parameter) prepare() error {
	if err := p.checkSource(); err != nil {
		return p.At.Errorf("%s: %w", p.key(), err)
	}
	if p.CSV != nil && !p.CSV.inDataset() {
		rows, err := p.CSV.read(p.CSV.beside(), p.names)
		if err != nil {
			return p.At.Errorf("%s: %w", p.key(), err)
		}
		p.read = p.CSV.beside()
		p.Generator.Rows, p.CSV, p.Sample = rows, nil, nil
	}
	trial := p.Generator
	trial.Rows = p.outline().Rows
	if _, err := (querygen.Params{p.key(): trial}).Compile(0, ""); err != nil {
		return p.At.Errorf("%w", err)
	}
	return nil
}

func (p *parameter) checkSource() error {
	switch {
	case p.isLate() && !reflect.DeepEqual(withoutPick(p.Generator), querygen.Generator{}):
		return errors.New("another generator or weights cannot stand beside csv, sample or file")
	case p.File != "" && (p.CSV != nil || p.Sample != nil || p.Generator.Pick != "" || len(p.names) > 1):
		return errors.New("file gives one value, and stands alone")
	case p.CSV != nil && (len(p.CSV.Columns) > 0 && len(p.CSV.Columns) != len(p.names) || len(p.CSV.Types) > 0 && len(p.CSV.Types) != len(p.names)):
		return errors.New("columns and types need one item for each name of the key")
	case p.Sample != nil:
		return checkSample(*p.Sample)
	}
	return nil
}

// isLate reports whether the values come from the dataset or the server.
func (p *parameter) isLate() bool { return p.CSV != nil || p.Sample != nil || p.File != "" }

// outline returns the generator, with a row of nulls in place of values that are not known yet.
func (p *parameter) outline() querygen.Generator {
	if !p.isLate() {
		return p.Generator
	}
	return querygen.Generator{Rows: [][]querygen.Literal{slices.Repeat([]querygen.Literal{bolt.AppendNull(nil)}, len(p.names))}}
}

// isBlank reports a row of nulls, with which a query would match nothing and look fast.
func isBlank(row []querygen.Literal) bool {
	null := bolt.AppendNull(nil)
	return !slices.ContainsFunc(row, func(value querygen.Literal) bool { return !bytes.Equal(value, null) })
}

func withoutPick(g querygen.Generator) querygen.Generator {
	g.Pick, g.Skew, g.Hot, g.Traffic, g.Scatter = "", nil, nil, nil, false
	return g
}

// resolve returns the generator, and what identifies it on any machine.
func (p *parameter) resolve(ctx context.Context, gate Gate, files Files) (g querygen.Generator, identity any, err error) {
	if p.File != "" {
		return p.resolveFile(ctx, files)
	}
	g = p.Generator
	if p.isLate() {
		g.Rows, err = p.lateRows(ctx, gate, files)
	}
	return g, g, err
}

func (p *parameter) lateRows(ctx context.Context, gate Gate, files Files) ([][]querygen.Literal, error) {
	if p.CSV == nil {
		return p.sample(ctx, gate)
	}
	found, err := files.Find(ctx, p.CSV.File...)
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return p.CSV.read(found, p.names)
	case p.Sample != nil:
		return p.sample(ctx, gate)
	}
	return nil, p.At.Errorf("%s: the dataset has no file %s", p.key(), strings.Join(p.CSV.File, " or "))
}

// resolveFile gives a path as the value and the file's content as the identity.
func (p *parameter) resolveFile(ctx context.Context, files Files) (g querygen.Generator, identity any, err error) {
	found, err := files.Find(ctx, p.File)
	if err != nil {
		return g, nil, err
	}
	if len(found) != 1 {
		return g, nil, p.At.Errorf("%s: %d files of the dataset match %s, not one", p.key(), len(found), p.File)
	}
	file, err := os.Open(found[0])
	if err != nil {
		return g, nil, err
	}
	defer file.Close()
	content := sha256.New()
	if _, err := io.Copy(content, file); err != nil {
		return g, nil, err
	}
	g.Value, err = querygen.NewLiteral(found[0])
	return g, content.Sum(nil), err
}

func parametersIn(language database.Language, statements []string) []string {
	var names []string
	for _, statement := range statements {
		names = append(names, language.Parameters(statement)...)
	}
	return sorted(names)
}

// sorted has each name of the lists once.
func sorted(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// takeParameters gives q a generator for every parameter that any of its texts uses, unless an earlier statement returns it.
func (q *Query) takeParameters(d draft) error {
	var mistakes yamlfile.Mistakes
	q.parameters = parameterSet{}
	offered, used := slices.Concat(d.own, d.shared), sorted(q.Text.parameters(), q.Answer.Among.parameters())
	returned := q.Text.alwaysReturned()
	for _, name := range used {
		var p *parameter
		for _, set := range offered {
			p = cmp.Or(p, set[name])
		}
		switch {
		case mistakes.Full():
			return mistakes.Err()
		case p == nil && returned[name]:
			continue
		case p == nil:
			mistakes.Add(q.errorf("nothing gives $%s a value: %s", name, unboundHint(name, offered)))
			continue
		case q.parameters[name] == p:
			continue
		}
		for _, together := range p.names {
			if other := q.parameters[together]; other != nil {
				mistakes.Add(q.errorf("$%s comes from both %s and %s: define the names of one key together", together, other.At, p.At))
			}
		}
		q.parameters.add(p)
	}
	own := d.own[0].byKey()
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if p := own[key]; q.parameters[p.names[0]] != p && !mistakes.Full() {
			mistakes.Add(p.At.Errorf("query %s does not use the parameter %s: %s", q.Name, key, suggest.Hint(key, used)))
		}
	}
	return mistakes.Err()
}

func unboundHint(name string, offered []parameterSet) string {
	var known []string
	for _, set := range offered {
		known = slices.AppendSeq(known, maps.Keys(set))
	}
	if hint := suggest.Hint(name, known); strings.HasSuffix(hint, "?") {
		return hint
	}
	return "add parameters: {" + name + ": {uniform: [1, 100]}}, return it AS " + name + " from an earlier statement, or write ${" + name + "} for a variable of a workload file"
}
