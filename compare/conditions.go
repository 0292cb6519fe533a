package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// A Condition is something that should be the same for all the vendors of a comparison.
type Condition struct {
	Name     string
	Equality Equality
	Detail   string
	// Understates says that some vendor is faster than its figures, which a reader must know before any ratio.
	Understates bool
}

// An Equality says whether a condition was the same.
type Equality string

// The equalities.
const (
	Equal    Equality = "equal"
	NotEqual Equality = "not equal"
	NotKnown Equality = "not known"
)

// done returns the measurements behind the row's figures.
func (r *VendorRow) done() (all []origin) {
	for _, vendor := range r.present() {
		all = append(all, r.items[vendor].done...)
	}
	return all
}

// answers returns the checks of a measurement or, of a query within a mix, its own.
func (m origin) answers() []results.AnswerCheck {
	return slices.DeleteFunc(slices.Clone(m.Answers), func(c results.AnswerCheck) bool { return m.Part != "" && c.Query != m.Part })
}

func (m origin) target() results.Target { return *cmp.Or(m.run.TargetOf(m.Key), &results.Target{}) }

// whyNoRatio says why the vendors of a row did not do the same work, or nil.
func (v *VendorView) whyNoRatio(r *VendorRow, vendors []int) *NoRatio {
	for _, m := range r.done() {
		for _, check := range m.answers() {
			switch check.Agreement {
			case results.AnswersDiffer:
				return &NoRatio{"answers differ", fmt.Sprintf("the answers to %s differ: %s", check.Query, check.Detail)}
			case results.AnswerFailed:
				return &NoRatio{"answers unchecked", fmt.Sprintf("the answers to %s could not be checked on %s: %s", check.Query, m.Target, check.Detail)}
			}
		}
	}
	if unlike := v.unlikeDurability(r); unlike != "" {
		return &NoRatio{"unlike durability", unlike}
	}
	for k, j := range vendors {
		for _, i := range vendors[:k] {
			if d := r.deltas[[2]int{i, j}].Delta(r.SpeedMetric()); d != nil && d.Verdict == NotJudged {
				return &NoRatio{"unlike work", d.Note}
			}
		}
	}
	return nil
}

// unlikeDurability covers the reads of a mix that writes too, since they wait behind its commits.
func (v *VendorView) unlikeDurability(r *VendorRow) string {
	all := r.done()
	if !slices.ContainsFunc(all, func(m origin) bool { return m.Writes }) {
		return ""
	}
	_, _, differs := firstUnlike(all, func(m origin) results.Durability { return m.target().Durability })
	_, _, otherProducts := firstUnlike(all, origin.vendor)
	if !differs && (!otherProducts || !slices.ContainsFunc(all, func(m origin) bool { return m.target().Durability == "" })) {
		return ""
	}
	values := make([]string, len(v.Vendors))
	for _, vendor := range r.present() {
		values[vendor] = string(cmp.Or(r.items[vendor].done[0].target().Durability, unknown))
	}
	return "there are writes, and durability is " + v.byValue(values)
}

const unknown = "unknown"

// byValue names the vendors that have each value, as in "on for A and B; off for C". It leaves out those without one.
func (v *VendorView) byValue(values []string) string {
	var parts []string
	for i, value := range values {
		if value == "" || slices.Index(values, value) < i {
			continue
		}
		var names []string
		for vendor, other := range values {
			if other == value {
				names = append(names, v.Names[vendor])
			}
		}
		parts = append(parts, value+" for "+phrase.Listed(names))
	}
	return strings.Join(parts, "; ")
}

// conditions puts those that are not equal first.
func (v *VendorView) conditions(found []Difference) []Condition {
	conditions := slices.Concat(v.disturbances(), []Condition{
		v.answerCondition(), v.dataCondition(), v.entryCondition(), v.durabilityCondition(),
		v.serverCondition("Machine", func(run *results.Run, _ results.Target) string {
			if run.Host.Cores == 0 {
				return ""
			}
			return fmt.Sprintf("%s with %s and %s", cmp.Or(run.Host.CPU, run.Host.Arch), phrase.Counted(run.Host.Cores, "core"), results.Bytes.Format(float64(run.Host.RAM)))
		}),
		v.serverCondition("Processors", processorsOf), v.memoryCondition(), v.turnCondition(), v.textCondition(),
	}, v.memoryMeasures())
	// The others either name the product, which is what is compared, or have a condition above.
	covered := []string{
		"vendor", "version", "edition", "build", "build type", "runtime", "import route", "durability",
		"CPU", "cores", "machine RAM", "server CPUs", "CPU limit", "memory limit",
	}
	for _, d := range found {
		usualMode := func(mode string) bool {
			return mode == "" || mode == notSet || mode == string(results.Transactional) || mode == unknown
		}
		d.Values = v.ofMeasured(d.Values)
		switch {
		case slices.Contains(covered, d.Name):
		case len(slices.DeleteFunc(distinct(d.Values), func(value string) bool { return value == "" })) < 2:
		case d.Name == "storage mode" && !slices.ContainsFunc(d.Values, func(mode string) bool { return !usualMode(mode) }):
		case d.Name == "host":
			conditions = append(conditions, Condition{Name: "Host", Equality: NotEqual, Detail: "the servers were measured on different hosts"})
		default:
			conditions = append(conditions, Condition{Name: strings.ToUpper(d.Name[:1]) + d.Name[1:], Equality: NotEqual, Detail: v.byValue(d.Values)})
		}
	}
	order := []Equality{NotEqual, NotKnown, Equal}
	slices.SortStableFunc(conditions, func(a, b Condition) int { return slices.Index(order, a.Equality) - slices.Index(order, b.Equality) })
	return conditions
}

// disturbances turns the caveats that can tilt a ratio into conditions, so that they are not left to the foot of the page.
func (v *VendorView) disturbances() (conditions []Condition) {
	for _, d := range []struct {
		name, format string
		understates  bool
		codes        []results.CaveatCode
	}{
		{"Settled speed", "%s had not warmed up to full speed", true, []results.CaveatCode{"not-settled", "not-warmed", "compiling"}},
		{"Client", "%s may have been held back by the client", true, []results.CaveatCode{"client-saturated"}},
		{"Other load", "other work used the machine while it ran %s", false, []results.CaveatCode{"other-load", "swapping", "cpu-steal"}},
	} {
		met := func(c results.Caveat) bool { return slices.Contains(d.codes, c.Code) }
		var names []string
		for vendor, name := range v.Names {
			if slices.ContainsFunc(v.Rows, func(r VendorRow) bool { return r.has(vendor) && slices.ContainsFunc(r.Cells[vendor].Caveats, met) }) {
				names = append(names, name)
			}
		}
		if len(names) > 0 {
			detail := fmt.Sprintf(d.format, phrase.Listed(names)) + ", in the measurements that the caveats name"
			conditions = append(conditions, Condition{Name: d.name, Equality: NotEqual, Detail: detail, Understates: d.understates})
		}
	}
	return conditions
}

// memoryMeasures says what the memory of a server with a heap stands for.
func (v *VendorView) memoryMeasures() (conditions []Condition) {
	for vendor, side := range v.Vendors {
		c := Condition{Name: MemoryMeasure, Equality: NotEqual}
		targets := side.targets()
		switch {
		case len(targets) == 0 || targets[0].Heap == "":
			continue
		case slices.ContainsFunc(v.Rows, func(r VendorRow) bool { return r.Cells[vendor].Samples[MemoryMetric].Centre > 0 }):
			c.Detail = "for " + v.Names[vendor] + " it is the live heap and all that is resident outside the heap, without room for garbage, " +
				"and for a server without a heap the peak resident memory"
		default:
			c.Equality = NotKnown
			c.Detail = "the results have only the RAM of " + v.Names[vendor] + ", which includes its whole heap of " + targets[0].Heap + ", used or not"
		}
		conditions = append(conditions, c)
	}
	return conditions
}

// MemoryMeasure names the condition that qualifies a ranking by memory.
const MemoryMeasure = "Measure of memory"

// serverCondition compares a value of each server. An empty one is unknown, as is all that an external server's owner chose.
func (v *VendorView) serverCondition(name string, valueOf func(*results.Run, results.Target) string) Condition {
	values := make([]string, len(v.Vendors))
	for vendor, side := range v.Vendors {
		var own []string
		for _, run := range side.Runs {
			for _, t := range run.Targets {
				if t.Place != results.External && !run.FromMgbench() {
					own = append(own, valueOf(run, t))
				}
			}
		}
		values[vendor] = strings.Join(distinct(own), " or ")
	}
	return v.condition(name, values)
}

// ofMeasured empties the values of the vendors without any figure, since those tilt no ratio. Another's empty value is unknown.
func (v *VendorView) ofMeasured(values []string) []string {
	shown := make([]string, len(values))
	for vendor, value := range values {
		if slices.ContainsFunc(v.Rows, func(r VendorRow) bool { return r.has(vendor) }) {
			shown[vendor] = cmp.Or(value, unknown)
		}
	}
	return shown
}

func (v *VendorView) condition(name string, values []string) Condition {
	shown := v.ofMeasured(values)
	known := slices.DeleteFunc(distinct(shown), func(value string) bool { return value == "" || value == unknown })
	switch {
	case len(known) > 1:
		return Condition{Name: name, Equality: NotEqual, Detail: v.byValue(shown)}
	case len(known) == 0:
		return Condition{Name: name, Equality: NotKnown, Detail: "the results do not say"}
	case slices.Contains(shown, unknown):
		return Condition{Name: name, Equality: NotKnown, Detail: v.byValue(shown)}
	}
	return Condition{Name: name, Equality: Equal, Detail: known[0]}
}

func processorsOf(_ *results.Run, t results.Target) string {
	text := "all, shared with the client"
	if len(t.CPUs) > 0 {
		text = "those numbered " + strings.Trim(fmt.Sprint(t.CPUs), "[]")
	}
	if t.CPULimit > 0 {
		text += fmt.Sprintf(", with the time of %g", t.CPULimit)
	}
	return text
}

func (v *VendorView) memoryCondition() Condition {
	c := v.serverCondition("Memory limit", func(_ *results.Run, t results.Target) string {
		if t.MemoryLimit == 0 {
			return "none"
		}
		return results.Bytes.Format(float64(t.MemoryLimit))
	})
	for vendor, side := range v.Vendors {
		if targets := side.targets(); len(targets) > 0 && targets[0].Heap != "" {
			c.Detail += fmt.Sprintf(". The heap of %s is set to %s", v.Names[vendor], targets[0].Heap)
		}
	}
	return c
}

func (v *VendorView) durabilityCondition() Condition {
	values := make([]string, len(v.Vendors))
	var bases []string
	for vendor, side := range v.Vendors {
		var own, reported []string
		for _, t := range side.targets() {
			own = append(own, string(t.Durability))
			reported = append(reported, t.DurabilityBasis)
		}
		values[vendor] = strings.Join(distinct(own), " or ")
		if basis := strings.Join(distinct(reported), " or "); basis != "" {
			bases = append(bases, v.Names[vendor]+": "+basis)
		}
	}
	c := v.condition("Durability", values)
	if c.Detail == string(results.Durable) {
		c.Detail = "on, so each commit is on disk before it is acknowledged"
	}
	c.Detail = strings.Join(append([]string{c.Detail}, bases...), ". ")
	return c
}

func (v *VendorView) dataCondition() Condition {
	values := make([]string, len(v.Vendors))
	for vendor, side := range v.Vendors {
		var graphs []string
		for _, run := range side.Runs {
			for _, d := range run.Datasets {
				if d.Nodes > 0 {
					graphs = append(graphs, fmt.Sprintf("%s with %s and %s", d.Key().Path(), phrase.Counted(d.Nodes, "node"), phrase.Counted(d.Edges, "edge")))
				}
			}
		}
		values[vendor] = strings.Join(distinct(graphs), ", ")
	}
	return v.condition("Data", values)
}

// compared returns the measurements of each whole row that two vendors or more have figures in.
func (v *VendorView) compared() (rows [][]origin) {
	for _, r := range v.Rows {
		if !r.Key.IsPart() && len(r.present()) > 1 {
			rows = append(rows, r.done())
		}
	}
	return rows
}

// countUnlike returns the number of rows in which the measurements differ in something, and whether all of them record it.
func countUnlike[T comparable](rows [][]origin, of func(origin) T) (unlike int, known bool) {
	known = len(rows) > 0
	for _, all := range rows {
		if _, _, differs := firstUnlike(all, of); differs {
			unlike++
		}
		known = known && !slices.ContainsFunc(all, func(m origin) bool { return of(m) == *new(T) })
	}
	return unlike, known
}

func shareOf(some, all int) string {
	return phrase.Grouped(some) + " of " + phrase.Counted(all, "measurement")
}

// entryCondition need not compare the parameters, since other ones are refused.
func (v *VendorView) entryCondition() Condition {
	const name = "Parameters and counts"
	rows := v.compared()
	_, known := countUnlike(rows, func(m origin) string { return m.Pool })
	unlike, _ := countUnlike(rows, func(m origin) length { return lengthOf(m.Measurement) })
	counted := func(m origin) bool { return lengthOf(m.Measurement).count > 0 || m.Rate.QPS > 0 && m.Capacity == nil }
	switch {
	case unlike > 0:
		return Condition{Name: name, Equality: NotEqual, Detail: "the counts differ in " + shareOf(unlike, len(rows))}
	case !known:
		return Condition{Name: name, Equality: NotKnown, Detail: "the results do not say which parameters were drawn"}
	case slices.ContainsFunc(slices.Concat(rows...), func(m origin) bool { return !counted(m) }):
		return Condition{Name: name, Equality: NotEqual, Detail: "the same parameters in the same order, but for a time, in which a faster server gets further"}
	}
	return Condition{Name: name, Equality: Equal, Detail: "the same parameters in the same order, and as many queries"}
}

func (v *VendorView) textCondition() Condition {
	const name = "Query texts"
	rows := v.compared()
	switch unlike, known := countUnlike(rows, func(m origin) string { return m.Text }); {
	case unlike > 0:
		return Condition{Name: name, Equality: NotEqual, Detail: "some server ran a text of its own in " + shareOf(unlike, len(rows))}
	case !known:
		return Condition{Name: name, Equality: NotKnown, Detail: "the results do not say"}
	}
	return Condition{Name: name, Equality: Equal, Detail: "the same on every server"}
}

// answerCondition counts each query once, by its weakest check. Only those within one run were compared with each other.
func (v *VendorView) answerCondition() Condition {
	const name = "Answers"
	weakestLast := []results.Agreement{
		results.SameAnswers, results.EmptyAnswers, results.UnprovenAnswers, results.NotCompared, results.AnswerFailed, results.AnswersDiffer,
	}
	words := []string{"the same", "empty on every server", "other rows that may all be right", "not compared", "not given by a server", "different"}
	weakest := map[string]int{}
	for _, all := range v.compared() {
		_, _, otherRuns := firstUnlike(all, func(m origin) string { return m.run.ID })
		for _, m := range all {
			if otherRuns || len(m.Answers) == 0 {
				return Condition{Name: name, Equality: NotKnown, Detail: "they were not checked across these servers; benchgraph validate does that"}
			}
			for _, check := range m.Answers {
				key := m.Key
				key.Query = check.Query
				weakest[key.Path()] = max(weakest[key.Path()], slices.Index(weakestLast, check.Agreement))
			}
		}
	}
	queries := make([][]string, len(weakestLast))
	for path, level := range weakest {
		queries[level] = append(queries[level], path[strings.LastIndex(path, "/")+1:])
	}
	c := Condition{Name: name, Equality: NotKnown, Detail: "no query ran on two servers"}
	var parts []string
	for level, names := range queries {
		if len(names) == 0 {
			continue
		}
		part := words[level] + " for " + phrase.Counted(len(names), "query")
		if level > 0 {
			part += " (" + strings.Join(distinct(names), ", ") + ")"
		}
		parts = append(parts, part)
		c.Detail = "checked before measuring: " + strings.Join(parts, "; ")
		c.Equality = cmp.Or(map[results.Agreement]Equality{
			results.SameAnswers: Equal, results.EmptyAnswers: Equal, results.AnswersDiffer: NotEqual,
		}[weakestLast[level]], NotKnown)
	}
	return c
}

// turnCondition says whether a slow spell of the machine would have met every vendor.
func (v *VendorView) turnCondition() Condition {
	const name = "Time of measuring"
	all := slices.Concat(v.compared()...)
	_, _, otherRuns := firstUnlike(all, func(m origin) string { return m.run.ID })
	keptServer := func(m origin) bool {
		if len(m.Answers) > 0 {
			return m.Settings.Restart == "never"
		}
		return m.Settings.Restart != "each" || m.target().Place == results.External
	}
	resumed := func(c results.Caveat) bool { return c.Code == results.Resumed }
	switch {
	case otherRuns || len(all) == 0:
		return Condition{Name: name, Equality: NotEqual, Detail: "the servers were measured in separate runs"}
	case slices.ContainsFunc(all, keptServer):
		return Condition{Name: name, Equality: NotEqual, Detail: "one server was measured after the other"}
	case slices.ContainsFunc(all[0].run.Caveats, resumed):
		return Condition{Name: name, Equality: NotEqual, Detail: "the run was resumed, so some repetitions were made later than the others"}
	}
	return Condition{Name: name, Equality: Equal, Detail: "the servers took turns in each repetition, and only one was up at a time"}
}
