package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// MaxSteps bounds the measurements of one run.
const MaxSteps = 20_000

// A Step is one planned measurement.
type Step struct {
	Key    results.Key
	Target Target
	Method Method
	// Skip says why the step cannot run, where that is known without a server.
	Skip string

	selection  *workloads.Selection
	datasetDir string
	// query is nil in a realistic mix, and fillers take the classes' shares of any mix.
	query   *workloads.Query
	fillers []*workloads.Query
	mix     querygen.Mix
}

// An Agenda collects the steps of a run. Its zero value is empty.
type Agenda struct {
	Steps   []*Step
	planned map[string]bool
}

// Add appends a benchmark's steps, and refuses one that is already there. It starts nothing.
func (a *Agenda) Add(b Benchmark) error {
	steps, err := b.steps()
	if err != nil {
		return err
	}
	if a.Steps = append(a.Steps, steps...); len(a.Steps) > MaxSteps {
		return fault.Input("the run has more than %d measurements, which is the limit", MaxSteps)
	}
	if a.planned == nil {
		a.planned = map[string]bool{}
	}
	for _, step := range steps {
		id := step.Key.Target + " " + step.Key.ID()
		if a.planned[id] {
			return fault.Input("%s would be measured twice on %s: remove one, sweep the setting in which they differ, or use --repeat",
				step.Key.Name(), step.Key.Target)
		}
		a.planned[id] = true
	}
	return nil
}

// Keys returns the key of each step.
func Keys(steps []*Step) []results.Key {
	keys := make([]results.Key, len(steps))
	for i, step := range steps {
		keys[i] = step.Key
	}
	return keys
}

func (b Benchmark) steps() ([]*Step, error) {
	selections, err := b.Catalog.Select(b.Selectors, b.Variables)
	if err != nil {
		return nil, err
	}
	var steps []*Step
	for _, selection := range selections {
		for _, mode := range b.storageModes(selection) {
			for _, group := range selection.Groups {
				more, err := b.groupSteps(b.template(selection, mode), group)
				if err != nil {
					return nil, fmt.Errorf("%s/%s/%s: %w", selection.Name, selection.Variant, group.Name, err)
				}
				steps = append(steps, more...)
			}
		}
	}
	return steps, nil
}

// storageModes keeps the workloads that are written for on-disk storage apart from the others, as mgbench does.
func (b Benchmark) storageModes(selection *workloads.Selection) []results.StorageMode {
	config := b.Target.Config
	switch {
	case config.Vendor != database.Memgraph || config.Place == results.External:
		return []results.StorageMode{config.StorageMode}
	case selection.OnDisk:
		return []results.StorageMode{results.OnDisk}
	case b.AlsoAnalytical && config.StorageMode != results.Analytical:
		return []results.StorageMode{config.StorageMode, results.Analytical}
	}
	return []results.StorageMode{config.StorageMode}
}

// template is what the steps on one dataset have in common.
func (b Benchmark) template(selection *workloads.Selection, mode results.StorageMode) Step {
	step := Step{Target: b.Target, Method: b.Method, selection: selection, datasetDir: b.DatasetDir}
	step.Target.Config.StorageMode = mode
	step.Key = results.Key{
		Target: b.Target.Name, Dataset: selection.Name, Variant: selection.Variant, StorageMode: mode,
		Workers: b.Method.Load.Workers, Rate: b.Method.Load.Rate, WarmUp: string(b.Method.WarmUp),
	}
	if len(selection.Variables)+len(b.Swept) > 0 {
		step.Key.Variables = map[string]string{}
		for name, value := range selection.Variables {
			step.Key.Variables[name] = download.RedactedIn(value)
		}
		maps.Copy(step.Key.Variables, b.Swept)
	}
	return step
}

func (b Benchmark) groupSteps(template Step, group workloads.Group) ([]*Step, error) {
	var steps []*Step
	add := func(mode results.Mode, numbers []int, query *workloads.Query) {
		step := template
		step.Key.Group, step.Key.Mode, step.Key.Mix, step.query = group.Name, mode, numbers, query
		if query != nil {
			step.Key.Query = query.Name
		}
		steps = append(steps, &step)
	}
	for _, numbers := range b.Realistic {
		add(results.Realistic, numbers, nil)
	}
	for _, numbers := range b.Mixed {
		for _, query := range group.Selected {
			add(results.Mixed, numbers, query)
		}
	}
	if len(steps) == 0 {
		for _, query := range group.Selected {
			add(results.Isolated, nil, query)
		}
	}
	for _, step := range steps {
		if err := step.check(group); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// check completes a step and finds what is wrong with it that needs no server to see.
func (s *Step) check(group workloads.Group) (err error) {
	if s.Key.Mix != nil {
		if s.mix, err = querygen.ParseMix(s.Key.Mix); err != nil {
			return err
		}
		s.fillers = group.Candidates(s.mix, s.query)
	}
	config := s.Target.Config
	if config.Vendor != "" {
		s.Skip = s.unsupported(config.Vendor, config.Version)
	}
	outline, err := s.spec(func(q *workloads.Query) querygen.Query { return q.Outline(cmp.Or(config.Vendor, database.Neo4j)) })
	if err != nil || s.Skip != "" {
		return err
	}
	if outline.Count > outline.Limit() {
		return fault.Input("%s runs out of new parameter values before %d queries: lower the count", s.Key.Name(), outline.Count)
	}
	if config.NoImport {
		return s.checkWrites()
	}
	return nil
}

// checkWrites guards data that benchgraph did not import.
func (s *Step) checkWrites() error {
	for _, q := range s.queries() {
		if q.Writes && !s.Target.AllowWrites {
			return fault.Input("%s writes to data that benchgraph did not import: add --allow-writes, or select only reads", q.Name)
		}
	}
	return nil
}

func (s *Step) queries() []*workloads.Query {
	if s.query == nil {
		return s.fillers
	}
	return slices.Concat([]*workloads.Query{s.query}, s.fillers)
}

// unsupported says why a server cannot run the step. A mix is skipped whole, since
// without one of its queries it would be another pool under the same name.
func (s *Step) unsupported(dialect database.Dialect, version string) string {
	for _, q := range s.queries() {
		reason := q.Unsupported(dialect, version)
		if reason == "" && q.NeedsLocalServer() && s.Target.Config.Place != results.Native {
			reason = "the server reads a file on this machine, so it must be a native one"
		}
		if reason != "" {
			return s.about(q, reason)
		}
	}
	return ""
}

// about names the query that a message concerns, unless the step's own name does.
func (s *Step) about(q *workloads.Query, message string) string {
	if s.Key.Mode == results.Isolated {
		return message
	}
	return q.Name + ": " + message
}

// spec describes the step's pool. An isolated pool that is yet to be calibrated has one entry.
func (s *Step) spec(bind func(*workloads.Query) querygen.Query) (querygen.Spec, error) {
	seed := s.Method.Load.Seed
	fillers := make([]querygen.Query, len(s.fillers))
	for i, q := range s.fillers {
		fillers[i] = bind(q)
	}
	switch s.Key.Mode {
	case results.Realistic:
		return querygen.Realistic(seed, fillers, s.mix)
	case results.Mixed:
		return querygen.Mixed(seed, bind(s.query), fillers, s.mix)
	}
	return querygen.Isolated(seed, bind(s.query), max(s.Method.Count, 1)), nil
}

// authorized returns the step of the authorization pass that belongs to an isolated step.
func (s *Step) authorized() *Step {
	step := *s
	step.Key.Authorized = true
	return &step
}
