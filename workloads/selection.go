package workloads

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A Selection is one variant of a workload, with its variables applied.
type Selection struct {
	Name, Variant string
	// Variables holds those variables set from outside that this workload has.
	Variables map[string]string
	// Values holds every variable. One that is no single value is empty.
	Values map[string]string
	Data   dataset.Spec
	// OnDisk says that the workload is for Memgraph's on-disk storage mode.
	OnDisk bool
	// Groups holds the groups with a selected query.
	Groups []Group
	// Scenarios name their queries themselves, whichever are selected.
	Scenarios []*Scenario
	// narrowed says that some query is not selected.
	narrowed bool
}

// A Group is the queries that can be mixed, in the order of their definition.
type Group struct {
	Name          string
	Selected, All []*Query
}

// Without returns the group without some queries, such as those that a server cannot run.
func (g Group) Without(drop func(*Query) bool) Group {
	g.Selected = slices.DeleteFunc(slices.Clone(g.Selected), drop)
	g.All = slices.DeleteFunc(slices.Clone(g.All), drop)
	return g
}

// Candidates returns the queries that fill the classes' shares of a mix: the
// selected ones of each class or, where none is selected, all of that class.
// The query under test, which is nil in a realistic mix, counts as neither.
func (g Group) Candidates(mix querygen.Mix, underTest *Query) []*Query {
	var candidates []*Query
	for _, class := range mix.Classes() {
		ofClass := g.Without(func(q *Query) bool { return q.Class != class || q == underTest })
		if len(ofClass.Selected) == 0 {
			ofClass.Selected = ofClass.All
		}
		candidates = append(candidates, ofClass.Selected...)
	}
	return candidates
}

// build resolves one variant, with all its queries and none selected yet.
func (c *Catalog) build(w *workload, variant string, overrides map[string]string) (*Selection, error) {
	line, err := c.lineage(w)
	if err != nil {
		return nil, err
	}
	s := &Selection{Name: w.name(), Variant: variant, OnDisk: w.OnDisk}
	r := &resolver{catalog: c, done: map[*workload]*scope{}, borrowed: map[*workload]bool{}}
	r.expander = expander{variables: c.variables(line, variant), overrides: overrides}
	for _, w := range line {
		r.borrow(w)
	}
	drafts := r.gather(w.root.Position, w).list
	for _, d := range drafts {
		if d.faulty || r.stopped() {
			continue
		}
		if q, err := newQuery(*d); !r.mistakes.Add(err) {
			s.add(q)
		}
	}
	if r.mistakes.Err() == nil {
		// A faulty query would be reported again as unknown.
		s.Scenarios = r.scenarios(w, s.Groups)
	}
	s.Data = r.data(line, variant)
	s.noteVariables(&r.expander)
	if len(drafts) == 0 && r.mistakes.Err() == nil {
		r.mistakes.Add(w.root.Errorf("the workload %s has no query: add queries or include", w.name()))
	}
	return s, r.mistakes.Err()
}

func (s *Selection) add(q *Query) {
	i := slices.IndexFunc(s.Groups, func(g Group) bool { return g.Name == q.Group })
	if i < 0 {
		i, s.Groups = len(s.Groups), append(s.Groups, Group{Name: q.Group})
	}
	q.data = &s.Data
	s.Groups[i].All = append(s.Groups[i].All, q)
}

func (s *Selection) noteVariables(e *expander) {
	s.Values = map[string]string{}
	for variable, node := range e.variables {
		if variable == variantVariable {
			continue
		}
		// A variable that cannot be expanded is reported where it is used.
		if value, err := e.lookup(node.Position, variable); err == nil {
			s.Values[variable] = value.Text
		}
		if text, ok := e.overrides[variable]; ok {
			if s.Variables == nil {
				s.Variables = map[string]string{}
			}
			s.Variables[variable] = text
		}
	}
}

// data decodes the dataset of the last workload of a lineage. The others can add to its schema and its SQL.
func (r *resolver) data(line []*workload, variant string) dataset.Spec {
	owner := line[len(line)-1]
	// Without Spec's methods, so that it is checked once, when it is whole.
	type unchecked dataset.Spec
	var spec unchecked
	decoded := decodePart(r, owner.root, &spec)
	for _, w := range slices.Backward(line[:len(line)-1]) {
		for _, field := range yamlfile.Part[dataset.Spec](w.root).Fields {
			if field.Key != "schema" && field.Key != "sql" {
				r.mistakes.Add(field.Errorf("%s cannot stand beside dataset, which takes the data of %s: keep one", field.Key, owner.name()))
			}
		}
		var added struct {
			Schema []cypher.Schema `yaml:"schema"`
			SQL    []string        `yaml:"sql"`
		}
		decoded = decodePart(r, w.root, &added) && decoded
		spec.Schema = append(spec.Schema, added.Schema...)
		spec.SQL = append(spec.SQL, added.SQL...)
	}
	spec.Name, spec.Dir = owner.name()+"/"+variant, filepath.Dir(owner.root.File)
	if err := dataset.Spec(spec).Validate(); err != nil && decoded {
		at := owner.root.Position
		if mistake, ok := errors.AsType[*dataset.FieldError](err); ok {
			at = owner.root.Locate(mistake.Field)
		}
		r.mistakes.Add(at.Errorf("%w", err))
	}
	return dataset.Spec(spec)
}
