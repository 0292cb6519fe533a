package dataset

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/delimited"
	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// A FieldError is a mistake at a field of a Spec, such as data.edges[2].from.
type FieldError struct {
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// at puts err under a field.
func at(field string, err error) error {
	if inner, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{field + "." + inner.Field, inner.Err}
	}
	if err == nil {
		return nil
	}
	return &FieldError{field, err}
}

// Validate returns the first mistake as an input error that wraps a *FieldError. It reads no file.
// It checks the entries against each other. Each was checked alone when it was decoded.
func (s Spec) Validate() error {
	err := cmp.Or(s.validateNames(), at("data", s.Data.validate()))
	if err == nil && s.Counts != nil && min(s.Counts.Nodes, s.Counts.Edges) < 0 {
		err = at("counts", errors.New("a count cannot be negative"))
	}
	if err != nil {
		return fault.Input("%w", err)
	}
	return nil
}

func (s Spec) validateNames() error {
	taken := map[string]bool{}
	for i, item := range s.Schema {
		if item.Name != "" && taken[item.Name] {
			return at(fmt.Sprintf("schema[%d].name", i), fmt.Errorf("another index is called %q", item.Name))
		}
		taken[item.Name] = true
	}
	return nil
}

func (d Data) validate() error {
	if d.Format == Neo4jAdmin {
		return d.validateForImporter()
	}
	if d.IDType != "" {
		return at("id_type", errors.New("this goes with format: neo4j-admin; otherwise give the id's type under columns"))
	}
	for i, e := range d.Edges {
		_, fromErr := d.key(e.From.Label)
		_, toErr := d.key(e.To.Label)
		if err := cmp.Or(at("from", fromErr), at("to", toErr)); err != nil {
			return at(fmt.Sprintf("edges[%d]", i), err)
		}
	}
	return nil
}

func (d Data) validateForImporter() error {
	if t, _ := celltype.Named(string(d.IDType)); d.IDType != "" && t != celltype.Int && t != celltype.String {
		return at("id_type", errors.New("give string or int"))
	}
	if d.Social != nil {
		return at("social", errors.New("generated data do not go with format: neo4j-admin"))
	}
	const reason = "with format: neo4j-admin the headers say what each column is, so give files and at most "
	for i, n := range d.Nodes {
		if n.generated() || n.Columns != nil || n.ID != "" || n.LabelColumn != "" || n.Lists != nil {
			return at(fmt.Sprintf("nodes[%d]", i), errors.New(reason+"labels and how the files are written"))
		}
	}
	for i, e := range d.Edges {
		if e.generated() || e.Columns != nil || e.TypeColumn != "" || e.From != (End{}) || e.To != (End{}) {
			return at(fmt.Sprintf("edges[%d]", i), errors.New(reason+"a type and how the files are written"))
		}
	}
	return nil
}

// key returns the property by which edges find the nodes of a label, unless a header names another.
func (d Data) key(label string) (string, error) {
	if label == "" {
		return "", errors.New("the label of the node is missing")
	}
	if d.derivesNodes() {
		return defaultKey, nil
	}
	var keys, known []string
	sets := d.Nodes
	if d.Social != nil {
		sets = append([]Nodes{{Labels: []string{userLabel}}}, sets...)
	}
	for _, n := range sets {
		if known = append(known, n.Labels...); slices.Contains(n.Labels, label) {
			keys = append(keys, n.key())
		}
	}
	switch keys = slices.Compact(keys); len(keys) {
	case 0:
		return "", fmt.Errorf("no entry of nodes has the label %q; %s", label, suggest.Hint(label, known))
	case 1:
		return keys[0], nil
	}
	return "", fmt.Errorf("some %s nodes have the id %s and others %s; use a label of only one of them", label, keys[0], keys[1])
}

const defaultKey = "id"

func (n Nodes) key() string { return cmp.Or(n.ID, defaultKey) }

// Validate checks the form of a path or URL.
func (f File) Validate() error {
	if (f.Path == "") == (f.URL == "") {
		return errors.New("give either a path or a url")
	}
	if u, err := url.Parse(f.URL); f.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("%s is not an http or https address", download.Redacted(f.URL))
	}
	if sum, err := hex.DecodeString(f.SHA256); f.SHA256 != "" && (err != nil || len(sum) != 32) {
		return at("sha256", errors.New("a SHA-256 checksum has 64 hexadecimal digits"))
	}
	return nil
}

// Validate checks the type's name.
func (c Column) Validate() error {
	if c.Type == "" || c.Type == Skip {
		return nil
	}
	_, err := celltype.Named(string(c.Type))
	return err
}

// Validate checks that there are files, and the type.
func (l List) Validate() error {
	if len(l.Files) == 0 {
		return errors.New("files are missing")
	}
	t, err := celltype.Named(string(cmp.Or(l.Type, celltype.String)))
	if _, nested := t.Item(); nested {
		err = errors.New("give the type of one item, without []")
	}
	return at("type", err)
}

func (r Rows) generated() bool { return len(r.Files) == 0 }

func (r Rows) validate() error {
	switch {
	case r.generated() && r.Count < 1:
		return errors.New("give files to read, or a count to generate")
	case r.generated() && (r.Separator != "" || r.ListSeparator != "" || r.NoQuotes || r.Header != nil || r.Columns != nil || !reflect.ValueOf(r.Syntax).IsZero()):
		return errors.New("separator, header, columns and the other keys of tables go only with files")
	case r.generated():
		_, err := r.Properties.Compile(0, "")
		return at("properties", err)
	case r.Count != 0 || r.Properties != nil:
		return errors.New("count and properties generate rows, so they do not go with files; give types under columns")
	case len([]rune(delimited.SeparatorCalled(r.Separator))) > 1 && r.Separator != delimited.Blanks:
		return at("separator", fmt.Errorf("%q is not one character or the word tab or blanks", r.Separator))
	}
	return nil
}

// Validate checks what does not depend on other entries.
func (n Nodes) Validate() error {
	switch {
	case slices.Contains(n.Labels, ""):
		return at("labels", errors.New("a label is empty"))
	case n.generated() && (n.LabelColumn != "" || n.Lists != nil):
		return errors.New("label_column and lists go only with files")
	}
	return n.validate()
}

// Validate checks what does not depend on other entries.
func (e Edges) Validate() error {
	if e.Type != "" && e.TypeColumn != "" || e.generated() && e.Type == "" {
		return errors.New("give either a type or, with files, a type_column")
	}
	if e.generated() && (e.Keep != nil || e.From.Optional || e.To.Optional) {
		return errors.New("keep and optional go only with files")
	}
	return cmp.Or(e.validate(), at("from", e.From.validate(e.generated())), at("to", e.To.validate(e.generated())))
}

func (e End) validate(generated bool) error {
	switch {
	case generated && (e.ID == nil || e.Column != ""):
		return errors.New("a generated edge needs an id generator and no column, such as {label: User, id: {uniform: [1, 100]}}")
	case generated:
		_, err := e.ID.Compile(0, "")
		return at("id", err)
	case e.ID != nil:
		return errors.New("an edge from a file takes its id from a column, not from a generator")
	}
	return nil
}

// Validate checks the name, size and generators.
func (p Parquet) Validate() error {
	switch {
	case !filepath.IsLocal(p.Name) || p.Name != filepath.Base(p.Name) || p.Name == ".":
		return at("name", errors.New("give a file name without a directory"))
	case p.Count < 1 || len(p.Columns) == 0:
		return errors.New("give a count and columns")
	}
	_, err := p.schema()
	return at("columns", err)
}
