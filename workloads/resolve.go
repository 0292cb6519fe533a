package workloads

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

const (
	maxQueries = 10_000
	// maxCopied bounds what like, include and defaults multiply, in bytes.
	maxCopied = 128 << 20
	// draftBytes is about the memory of a draft or an invariant.
	draftBytes, pointerBytes = 512, 8
)

// A draft is a query with what it takes from other queries and from defaults.
type draft struct {
	queryEntry
	group, name string
	// own and shared hold the parameters on offer. The first to have a name provides it.
	own, shared []parameterSet
	// faulty says that a mistake in it has been reported, from which others would only follow.
	faulty bool
}

func (d draft) path() string { return d.group + "/" + d.name }

// size is about how many bytes d stands for.
func (d draft) size() int {
	size := draftBytes + d.Text.size() + pointerBytes*(len(d.own)+len(d.shared))
	if d.Answer != nil {
		size += d.Answer.Among.size()
	}
	for _, invariant := range d.Expect.Invariants {
		size += draftBytes + invariant.Text.size()
	}
	return size
}

// A resolver follows include and like for one set of variables.
type resolver struct {
	catalog  *Catalog
	expander expander
	done     map[*workload]*scope
	open     []*workload
	borrowed map[*workload]bool
	// copied counts towards maxCopied.
	copied   int
	mistakes yamlfile.Mistakes
}

// afford counts bytes towards maxCopied, and reports whether the work can go on.
func (r *resolver) afford(at yamlfile.Position, bytes int) bool {
	if r.stopped() {
		return false
	}
	if r.copied += bytes; r.copied > maxCopied {
		r.mistakes.Add(at.Errorf("like, include and defaults repeat over %d MiB of queries", maxCopied>>20))
	}
	return !r.stopped()
}

func (r *resolver) stopped() bool { return r.copied > maxCopied || r.mistakes.Full() }

// decode fills target with variables applied, and reports whether there was no mistake.
func (r *resolver) decode(n *yamlfile.Node, target any) bool {
	expanded, err := r.expander.expand(n)
	return !r.mistakes.Add(err) && !r.mistakes.Add(expanded.Decode(target))
}

// decodePart fills target from its keys in a definition.
func decodePart[T any](r *resolver, root *yamlfile.Node, target *T) bool {
	return r.decode(yamlfile.Part[T](root), target)
}

// borrow makes the variables of w, and of the workloads that it includes, available where nothing else sets them.
func (r *resolver) borrow(w *workload) {
	if w == nil || r.borrowed[w] {
		return
	}
	r.borrowed[w] = true
	for variable, value := range w.Variables {
		r.expander.variables[variable] = cmp.Or(r.expander.variables[variable], value)
	}
	for _, include := range w.Include {
		for _, from := range include.From {
			source, _, _ := strings.Cut(from, "/")
			r.borrow(r.catalog.workloads[source])
		}
	}
}

// datasetParameters returns the shared parameters of the workloads whose dataset w takes.
func (r *resolver) datasetParameters(w *workload) []parameterSet {
	line, err := r.catalog.lineage(w)
	if r.mistakes.Add(err) {
		return nil
	}
	var sets []parameterSet
	for _, w := range line[1:] {
		var part struct {
			Parameters parameterSet `yaml:"parameters"`
		}
		r.borrow(w)
		decodePart(r, w.root, &part)
		sets = append(sets, part.Parameters)
	}
	return sets
}

// gather returns the queries of w: the included ones, then its own, as they were written.
func (r *resolver) gather(at yamlfile.Position, w *workload) *scope {
	if done, ok := r.done[w]; ok {
		return done
	}
	if slices.Contains(r.open, w) {
		r.mistakes.Add(at.Errorf("%s takes queries from itself", w.name()))
		return &scope{}
	}
	if len(r.open) > maxChain {
		r.mistakes.Add(at.Errorf("workloads take queries from each other over %d deep", maxChain))
		return &scope{}
	}
	r.open = append(r.open, w)
	defer func() { r.open = r.open[:len(r.open)-1] }()

	s := &scope{resolver: r, workload: w, index: map[string]int{}}
	r.borrow(w)
	s.faulty = !decodePart(r, w.root, &s.part)
	for _, include := range w.Include {
		s.include(include)
	}
	s.addGroups(w.root.Get("queries"))
	own, lent := []parameterSet{s.part.Defaults.Parameters, s.part.Parameters}, r.datasetParameters(w)
	for _, d := range s.list {
		d.shared = slices.Concat(own, d.shared, lent)
	}
	r.done[w] = s
	return s
}

// A scope gathers the queries of one workload.
type scope struct {
	*resolver
	workload *workload
	part     sharedPart
	faulty   bool
	list     []*draft
	index    map[string]int
}

// put adds a query under the workload's defaults, or replaces the one of the same name.
func (s *scope) put(d draft) {
	d.queryEntry = d.over(s.part.Defaults)
	d.Writes, d.faulty = cmp.Or(d.Writes, s.part.Defaults.Writes), d.faulty || s.faulty
	if !s.afford(d.At, d.size()) {
		return
	}
	if i, ok := s.index[d.path()]; ok {
		s.list[i] = &d
	} else if len(s.list) < maxQueries {
		s.index[d.path()], s.list = len(s.list), append(s.list, &d)
	} else {
		s.mistakes.Add(s.workload.root.Errorf("the workload has over %d queries", maxQueries))
	}
}

func (s *scope) include(include include) {
	var taken []*draft
	for _, from := range include.From {
		source, pattern, _ := strings.Cut(from, "/")
		w, err := s.catalog.find(include.At, source)
		if !s.mistakes.Add(err) {
			matched, _ := s.partition(include.At, s.gather(include.At, w).list, pattern)
			taken = append(taken, matched...)
		}
	}
	for _, pattern := range include.Except {
		_, taken = s.partition(include.At, taken, pattern)
	}
	for _, original := range taken {
		if s.stopped() {
			return
		}
		d := *original
		d.group = cmp.Or(string(include.Group), d.group)
		if i, ok := s.index[d.path()]; ok && s.list[i].At != d.At {
			s.mistakes.Add(include.At.Errorf("two included queries are called %s: leave one out with except", d.path()))
		}
		s.put(d)
	}
}

// partition splits queries by a group/query pattern, which must match one of them.
func (s *scope) partition(at yamlfile.Position, drafts []*draft, pattern string) (matched, rest []*draft) {
	const bytesToMatch = 32
	if !s.afford(at, bytesToMatch*len(drafts)) {
		return nil, nil
	}
	group, query, _ := strings.Cut(pattern, "/")
	for _, d := range drafts {
		if matches(group, d.group) && matches(query, d.name) {
			matched = append(matched, d)
		} else {
			rest = append(rest, d)
		}
	}
	if len(matched) == 0 && s.mistakes.Err() == nil {
		s.mistakes.Add(at.Errorf("no group/query matches %q: %s", pattern, suggest.Hint(pattern, namesOf(drafts, (*draft).path))))
	}
	return matched, rest
}

func (s *scope) addGroups(groups *yamlfile.Node) {
	if groups.IsNull() {
		return
	}
	const form = "queries stand in a group, as in queries: {GROUP: {QUERY: text}}"
	if groups.Kind != yamlfile.Mapping {
		s.mistakes.Add(groups.Errorf(form))
	}
	for _, group := range groups.Fields {
		if group.Value.Kind != yamlfile.Mapping {
			s.mistakes.Add(group.Errorf("%s: "+form, group.Key))
		}
		for _, query := range group.Value.Fields {
			if slices.Contains([]string{"cypher", "memgraph", "neo4j", "class", "parameters"}, query.Key) {
				s.mistakes.Add(query.Errorf("%s is a key of a query, not a name: "+form, query.Key))
				break
			}
			s.addQuery(group, query)
		}
	}
}

func (s *scope) addQuery(group, query yamlfile.Field) {
	if s.stopped() {
		return
	}
	for _, field := range []yamlfile.Field{group, query} {
		if err := name(field.Key).Validate(); err != nil {
			s.mistakes.Add(field.Errorf("%w", err))
		}
	}
	d := draft{group: group.Key, name: query.Key}
	d.faulty = !s.decode(query.Value, &d.queryEntry)
	d.At, d.own = query.Position, []parameterSet{d.Parameters}
	if d.Like != "" {
		base := s.like(d)
		d.queryEntry, d.shared, d.faulty = d.over(base.queryEntry), base.shared, d.faulty || base.faulty
		d.own = append(d.own, slices.DeleteFunc(slices.Clone(base.own), func(set parameterSet) bool { return len(set) == 0 })...)
	}
	s.put(d)
}

// like returns the query that d copies. One of the same workload must stand above d.
func (s *scope) like(d draft) draft {
	wanted, among := d.Like, s
	switch strings.Count(wanted, "/") {
	case 0:
		wanted = d.group + "/" + wanted
	case 2:
		source, rest, _ := strings.Cut(wanted, "/")
		w, err := s.catalog.find(d.At, source)
		if s.mistakes.Add(err) {
			return draft{faulty: true}
		}
		if wanted = rest; w != s.workload {
			among = s.gather(d.At, w)
		}
	}
	if i, ok := among.index[wanted]; ok {
		return *among.list[i]
	}
	s.mistakes.Add(d.At.Errorf("like: no query %s is defined above: %s", wanted, suggest.Hint(wanted, namesOf(among.list, (*draft).path))))
	return draft{faulty: true}
}
