package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// A definition is one YAML document. Its parts are decoded separately: the
// header says which variables there are, and another workload may borrow the
// data without the queries or the queries without the data.
type definition struct {
	Header    header                       `yaml:",inline"`
	Data      dataset.Spec                 `yaml:",inline"`
	Shared    sharedPart                   `yaml:",inline"`
	Queries   map[name]map[name]queryEntry `yaml:"queries" doc:"Groups, each with its queries by name."`
	Scenarios scenarioPart                 `yaml:",inline"`
}

type header struct {
	Name        name                 `yaml:"name" doc:"The first part of a selector. The default is the file's name."`
	Description string               `yaml:"description" doc:"One line for benchgraph list."`
	Dataset     string               `yaml:"dataset" doc:"Another workload, or workload/variant, whose variants, schema, data and shared parameters this one takes."`
	Variables   variableSet          `yaml:"variables" doc:"Values to use as $name, or within text as ${name} or ${name * 2}."`
	Variants    map[name]variableSet `yaml:"variants" doc:"Named sets of variables, such as sizes."`
	Default     string               `yaml:"default" doc:"The variant of a selector that names none. The default is the first."`
	OnDisk      bool                 `yaml:"on_disk" doc:"The workload is for Memgraph's on-disk storage mode."`
	Include     []include            `yaml:"include" doc:"Queries to take from other workloads."`
}

// A sharedPart is what the queries of a workload have in common.
type sharedPart struct {
	Parameters parameterSet `yaml:"parameters" doc:"Parameters for any query that uses them."`
	Defaults   queryEntry   `yaml:"defaults" doc:"Keys for every query that lacks them."`
}

// A name is one part of a selector.
type name string

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_.+-]*$`)

const maxNameBytes = 100

func (n name) Validate() error {
	if len(n) > maxNameBytes || !namePattern.MatchString(string(n)) {
		return fmt.Errorf("%.60q cannot be a name: use up to %d bytes of letters, digits and _ . + -", string(n), maxNameBytes)
	}
	return nil
}

type include struct {
	At     yamlfile.Position
	From   []string `yaml:"from" short:"true" doc:"workload/group/query, where group and query may be globs or left out."`
	Except []string `yaml:"except" doc:"group/query globs to leave out."`
	Group  name     `yaml:"group" doc:"The group to put the queries in. The default is their own."`
}

func (i include) Validate() error {
	if len(i.From) == 0 {
		return errors.New("from is missing: name the workload to take queries from")
	}
	return nil
}

// A queryEntry is a query as written, which may lean on another and on defaults.
type queryEntry struct {
	At          yamlfile.Position
	Like        string         `yaml:"like" doc:"A query to copy: query, group/query or workload/group/query."`
	Description string         `yaml:"description" doc:"One line for benchgraph list."`
	Class       querygen.Class `yaml:"class" doc:"The query's part in a mix. The default is write if it has a clause that writes, else read."`
	Weight      weight         `yaml:"weight" doc:"The query's part of its class's share. The default is 1."`
	Text        Text           `yaml:",inline"`
	Writes      *bool          `yaml:"writes" doc:"false vouches that the procedures it calls only read."`
	Parameters  parameterSet   `yaml:"parameters" doc:"A generator for each $parameter."`
	Expect      Expectations   `yaml:"expect" doc:"Conditions that fail the run when they do not hold."`
	Answer      *Answer        `yaml:"answer" doc:"How benchgraph validate compares answers."`
}

// over fills the gaps in q from base, all but its parameters.
func (q queryEntry) over(base queryEntry) queryEntry {
	q.Description = cmp.Or(q.Description, base.Description)
	q.Class = cmp.Or(q.Class, base.Class)
	q.Weight = cmp.Or(q.Weight, base.Weight)
	if !q.Text.hasText() {
		// What was vouched for one text says nothing of another.
		q.Writes = cmp.Or(q.Writes, base.Writes)
	}
	q.Text = q.Text.over(base.Text)
	q.Expect.Rows = cmp.Or(q.Expect.Rows, base.Expect.Rows)
	q.Expect.Changes = cmp.Or(q.Expect.Changes, base.Expect.Changes)
	q.Expect.Invariants = withInvariants(q.Expect.Invariants, base.Expect.Invariants)
	q.Answer = cmp.Or(q.Answer, base.Answer)
	return q
}

type weight float64

func (w weight) Validate() error {
	if w <= 0 {
		return errors.New("use a number above 0, or class: none to keep a query out of mixes")
	}
	return nil
}
