package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/secret"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// MaxCases bounds the measurements of one run.
const MaxCases = 20_000

// A Case is one planned measurement.
type Case struct {
	Key    results.Key
	Target Target
	Method Method
	// Skip says why the case cannot run, where that is known without a server.
	Skip string

	selection  *workloads.Selection
	datasetDir string
	secrets    *secret.Set
	// query is nil in a realistic mix, and fillers take the classes' shares of any mix.
	query   *workloads.Query
	fillers []*workloads.Query
	mix     querygen.Mix
	// streams are those of a scenario, in the order of Method.Load.Streams. Their queries are the fillers.
	streams []*workloads.Stream
	// rewrite names the two texts that a duel compares, if this is one of them.
	rewrite string
}

// An Agenda collects the cases of a run. Its zero value is empty.
type Agenda struct {
	Cases   []*Case
	planned map[[2]string]bool
	// serverCPUs has the processors of each target by its name.
	serverCPUs map[string][]int
}

// Add appends a benchmark's cases, and refuses one that is already there. It starts nothing.
func (a *Agenda) Add(b Benchmark) error {
	if a.planned == nil {
		a.planned = map[[2]string]bool{}
		a.serverCPUs = map[string][]int{}
	}
	b.Target.Name = a.nameOf(b.Target)
	cases, err := b.cases()
	if err != nil {
		return err
	}
	a.Cases = append(a.Cases, cases...)
	if len(a.Cases) > MaxCases {
		return fault.Input("the run has more than %d measurements, which is the limit", MaxCases)
	}
	for _, c := range cases {
		id := idOf(c.Key)
		if a.planned[id] {
			return fault.Input("%s would be measured twice on %s: remove one, sweep the setting in which they differ, or use --repeat",
				c.Key.Name(), c.Key.Target)
		}
		a.planned[id] = true
	}
	return nil
}

// idOf identifies a measurement within a run.
func idOf(key results.Key) [2]string { return [2]string{key.Target, key.ID()} }

// nameOf gives a target another name if an earlier benchmark's client left it other processors, which makes it another server.
func (a *Agenda) nameOf(target Target) string {
	cpus := target.Config.CPUs
	if first, known := a.serverCPUs[target.Name]; known && !slices.Equal(first, cpus) {
		if len(cpus) == 0 {
			return target.Name + "[server-cpus=all]"
		}
		return target.Name + "[server-cpus=" + strings.ReplaceAll(fmt.Sprint(cpus), " ", ",")[1:]
	}
	a.serverCPUs[target.Name] = cpus
	return target.Name
}

// Keys returns the key of each case.
func Keys(cases []*Case) []results.Key {
	keys := make([]results.Key, len(cases))
	for i, c := range cases {
		keys[i] = c.Key
	}
	return keys
}

// Inputs returns the local files that the cases' workloads read.
func Inputs(cases []*Case) (files []string) {
	for i, c := range cases {
		if i == 0 || c.selection != cases[i-1].selection {
			files = append(files, c.selection.Inputs(c.datasetDir)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// WithAuthorization returns the cases, followed by those of the authorization pass where it can be expected to run.
func WithAuthorization(cases []*Case) []*Case {
	all := slices.Clone(cases)
	for _, c := range cases {
		if c.Method.Authorization && c.Skip == "" && c.Target.licensed() {
			all = append(all, c.authorized())
		}
	}
	return all
}

// authorized returns the case of the authorization pass that belongs to c.
func (c *Case) authorized() *Case {
	again := *c
	again.Key.Authorized = true
	return &again
}

func (b Benchmark) cases() ([]*Case, error) {
	if b.Method.Load.Log != nil {
		return b.replayCases()
	}
	selections, err := b.Catalog.Select(b.Selectors, b.Variables)
	if err != nil {
		return nil, err
	}
	if len(b.Scenarios) > 0 {
		return b.scenarioCases(selections)
	}
	var cases []*Case
	for _, selection := range selections {
		for _, mode := range b.storageModes(selection) {
			for _, group := range selection.Groups {
				for _, c := range b.casesOf(b.template(selection, mode), group) {
					if err := c.check(group); err != nil {
						return nil, fmt.Errorf("%s/%s/%s: %w", selection.Name, selection.Variant, group.Name, err)
					}
					cases = append(cases, c)
				}
			}
		}
	}
	return cases, nil
}

// storageModes keeps the workloads that are written for on-disk storage apart from the others, as mgbench does.
func (b Benchmark) storageModes(selection *workloads.Selection) []results.StorageMode {
	config := b.Target.Config
	switch {
	case !b.Target.startedTraits().StorageModes:
	case selection.OnDisk:
		return []results.StorageMode{results.OnDisk}
	case b.AlsoAnalytical && config.StorageMode != results.Analytical:
		return []results.StorageMode{config.StorageMode, results.Analytical}
	}
	return []results.StorageMode{config.StorageMode}
}

// template is what the cases on one dataset have in common.
func (b Benchmark) template(selection *workloads.Selection, mode results.StorageMode) Case {
	c := Case{Target: b.Target, Method: b.Method, selection: selection, datasetDir: b.DatasetDir, secrets: b.Secrets}
	c.Target.Config.StorageMode = mode
	c.Key = results.Key{
		Target: b.Target.Name, Dataset: selection.Name, Variant: selection.Variant, StorageMode: mode,
		Workers: b.Method.Load.Workers, Rate: b.Method.Load.Rate, WarmUp: string(b.Method.WarmUp),
	}
	if len(selection.Variables)+len(b.Swept) > 0 {
		c.Key.Variables = map[string]string{}
		for name, value := range selection.Variables {
			c.Key.Variables[name] = b.Secrets.Add(name, value)
		}
		maps.Copy(c.Key.Variables, b.Swept)
	}
	return c
}

func (b Benchmark) casesOf(template Case, group workloads.Group) (cases []*Case) {
	add := func(mode results.Mode, numbers []int, query *workloads.Query) {
		c := template
		c.Key.Group = group.Name
		c.Key.Mode = mode
		c.Key.Mix = numbers
		c.query = query
		if query != nil {
			c.Key.Query = query.Name
		}
		cases = append(cases, &c)
	}
	for _, numbers := range b.Realistic {
		add(results.Realistic, numbers, nil)
	}
	for _, numbers := range b.Mixed {
		for _, query := range group.Selected {
			add(results.Mixed, numbers, query)
		}
	}
	if len(cases) == 0 {
		for _, query := range group.Selected {
			add(results.Isolated, nil, query)
		}
	}
	return cases
}

// check completes a case and finds what is wrong with it that needs no server to see.
func (c *Case) check(group workloads.Group) (err error) {
	if c.Key.Mix != nil {
		if c.mix, err = querygen.ParseMix(c.Key.Mix); err != nil {
			return err
		}
		c.fillers = group.Candidates(c.mix, c.query)
	}
	config := c.Target.Config
	if vendor := c.Target.vendor(); vendor != nil {
		c.Skip = c.unsupported(vendor, config.Version)
	}
	if c.Skip != "" {
		return nil
	}
	outline, err := c.spec(func(q *workloads.Query) querygen.Query { return q.Outline(config.Vendor) })
	switch {
	case err != nil:
		return err
	case outline.Count > outline.Limit():
		return fault.Input("%s runs out of new parameter values before %d queries: lower the count", c.Key.Name(), outline.Count)
	case config.NoImport && !c.Target.AllowWrites:
		return c.refuseWrites()
	}
	return nil
}

// refuseWrites guards data that benchgraph did not import.
func (c *Case) refuseWrites() error {
	for _, q := range c.queries() {
		if q.Writes {
			return fault.Input("%s writes to data that benchgraph did not import: add --allow-writes, or select only reads", q.Name)
		}
	}
	return nil
}

func (c *Case) mayWrite() bool {
	return slices.ContainsFunc(c.queries(), func(q *workloads.Query) bool { return q.Writes })
}

func (c *Case) queries() []*workloads.Query {
	if c.query == nil {
		return c.fillers
	}
	return slices.Concat([]*workloads.Query{c.query}, c.fillers)
}

// unsupported says why a server cannot run the case. A mix is skipped whole, since
// without one of its queries it would be another pool under the same name.
func (c *Case) unsupported(vendor database.Dialect, version string) string {
	if c.log() != nil {
		return c.unsupportedLog(vendor, version)
	}
	for _, q := range c.queries() {
		reason := q.Unsupported(vendor, version)
		if reason == "" && q.NeedsLocalServer() && c.Target.Config.Place != results.Native {
			reason = "the server reads a file on this machine, so it must be a native one"
		}
		if reason != "" {
			return c.about(q, reason)
		}
	}
	return ""
}

// about names the query that a message concerns, unless the case's own name does.
func (c *Case) about(q *workloads.Query, message string) string {
	if c.Key.Mode == results.Isolated {
		return message
	}
	return q.Name + ": " + message
}

// spec describes the case's pool. An isolated pool that is yet to be calibrated has one entry.
func (c *Case) spec(bind func(*workloads.Query) querygen.Query) (querygen.Spec, error) {
	if c.streams != nil {
		return c.scenarioSpec(bind)
	}
	seed := c.Method.Load.Seed
	fillers := make([]querygen.Query, len(c.fillers))
	for i, q := range c.fillers {
		fillers[i] = bind(q)
	}
	switch c.Key.Mode {
	case results.Realistic:
		return querygen.Realistic(seed, fillers, c.mix)
	case results.Mixed:
		return querygen.Mixed(seed, bind(c.query), fillers, c.mix)
	}
	return querygen.Isolated(seed, bind(c.query), max(c.Method.Count, 1)), nil
}
