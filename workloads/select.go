package workloads

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/suggest"
)

// Select returns the variants and queries that any of the selectors match,
// with the given variables set. A selector is workload/variant/group/query,
// where each part is a glob. Without a variant it means the default one.
// No selector at all means every workload that is not built in.
func (c *Catalog) Select(selectors []string, variables map[string]string) ([]*Selection, error) {
	parsed, err := c.parseSelectors(selectors)
	if err != nil {
		return nil, err
	}
	var selections []*Selection
	for _, name := range c.names() {
		asking := slices.DeleteFunc(slices.Clone(parsed), func(s *selector) bool {
			return c.adHoc && name != s.parts[atWorkload] && !slices.Contains(c.own, name)
		})
		offer(asking, atWorkload, []string{name})
		found, err := c.selectFrom(c.workloads[name], asking, variables)
		if err != nil {
			return nil, err
		}
		selections = append(selections, found...)
	}
	for _, s := range parsed {
		if err := s.check(); err != nil {
			return nil, err
		}
	}
	return selections, checkVariables(selections, variables)
}

func (c *Catalog) parseSelectors(texts []string) ([]*selector, error) {
	if c.workloads["benchmarks"] == nil {
		// mgbench's manual puts this word before the selectors.
		texts = slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "benchmarks" })
	}
	if len(texts) == 0 && len(c.own) == 0 {
		return nil, fault.Input("name a workload to run: %s", strings.Join(c.names(), ", "))
	} else if len(texts) == 0 {
		texts = c.own
	}
	selectors := make([]*selector, len(texts))
	for i, text := range texts {
		s := &selector{text: text}
		parts := strings.Split(strings.TrimRight(text, "/"), "/")
		// mgbench takes a fifth part, which means nothing.
		if len(parts) > len(s.parts) && strings.Join(parts[len(s.parts):], "/") != "*" {
			return nil, fault.Input("the selector %q has too many parts: write workload/variant/group/query", text)
		}
		if _, err := path.Match(text, ""); err != nil || parts[0] == "" {
			return nil, fault.Input("the selector %q is malformed: write workload/variant/group/query, with * ? and [a-z] as in a shell", text)
		}
		copy(s.parts[:], parts)
		selectors[i] = s
	}
	return selectors, nil
}

func (c *Catalog) selectFrom(w *workload, selectors []*selector, variables map[string]string) ([]*Selection, error) {
	if selectors = narrow(selectors, atWorkload, w.name()); len(selectors) == 0 {
		return nil, nil
	}
	variants, standard, err := c.variants(w)
	if err != nil {
		return nil, err
	}
	offer(selectors, atVariant, variants)
	var selections []*Selection
	for _, variant := range variants {
		wanting := slices.DeleteFunc(narrow(selectors, atVariant, variant), func(s *selector) bool {
			return s.parts[atVariant] == "" && variant != standard
		})
		if len(wanting) == 0 {
			continue
		}
		whole, err := c.buildOnce(w, variant, variables)
		if err != nil {
			return nil, err
		}
		if selection := whole.matching(wanting); len(selection.Groups) > 0 {
			selections = append(selections, selection)
		}
	}
	return selections, nil
}

func (c *Catalog) buildOnce(w *workload, variant string, variables map[string]string) (*Selection, error) {
	key := buildKey{w.name(), variant, fmt.Sprintf("%q", variables)}
	if whole := c.built[key]; whole != nil {
		return whole, nil
	}
	whole, err := c.build(w, variant, variables)
	if err != nil && whole != nil && len(whole.Variables) > 0 {
		return nil, fmt.Errorf("with %s: %w", assignments(whole.Variables), err)
	} else if err != nil {
		return nil, err
	}
	c.built[key] = whole
	return whole, nil
}

// matching returns a copy of s with the queries selected that the selectors match.
func (s Selection) matching(selectors []*selector) *Selection {
	groups := s.Groups
	s.Groups = nil
	offer(selectors, atGroup, namesOf(groups, func(g Group) string { return g.Name }))
	for _, group := range groups {
		wanting := narrow(selectors, atGroup, group.Name)
		offer(wanting, atQuery, namesOf(group.All, func(q *Query) string { return q.Name }))
		group.Selected = slices.DeleteFunc(slices.Clone(group.All), func(q *Query) bool { return len(narrow(wanting, atQuery, q.Name)) == 0 })
		s.narrowed = s.narrowed || len(group.Selected) < len(group.All)
		if len(group.Selected) > 0 {
			s.Groups = append(s.Groups, group)
		}
	}
	return &s
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

func checkVariables(selections []*Selection, variables map[string]string) error {
	var known []string
	for _, s := range selections {
		known = slices.AppendSeq(known, maps.Keys(s.Values))
	}
	slices.Sort(known)
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if !slices.Contains(known, variable) {
			return fault.Input("no selected workload has a variable %q: %s", variable, suggest.Hint(variable, slices.Compact(known)))
		}
	}
	return nil
}

// assignments returns name=value for each variable that has a single value.
func assignments(variables map[string]string) string {
	var pairs []string
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if value := variables[variable]; value != "" {
			pairs = append(pairs, variable+"="+phrase.OneLine(value))
		}
	}
	return strings.Join(pairs, " ")
}

// The parts of a selector.
const (
	atWorkload = iota
	atVariant
	atGroup
	atQuery
	selectorParts
)

// A selector remembers the names that it met, to say where it went wrong.
type selector struct {
	text    string
	parts   [selectorParts]string
	met     [selectorParts][][]string
	matched [selectorParts]bool
}

// offer tells the selectors which names there are for a part.
func offer(selectors []*selector, part int, names []string) {
	for _, s := range selectors {
		s.met[part] = append(s.met[part], names)
	}
}

// narrow returns the selectors whose given part matches a name.
func narrow(selectors []*selector, part int, name string) []*selector {
	var matching []*selector
	for _, s := range selectors {
		if matches(s.parts[part], name) {
			s.matched[part], matching = true, append(matching, s)
		}
	}
	return matching
}

func (s *selector) check() error {
	part := slices.Index(s.matched[:], false)
	if part < 0 {
		return nil
	}
	noun := [selectorParts]string{"workload", "variant", "group", "query"}[part]
	hint := suggest.Hint(s.parts[part], slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.met[part]...)))))
	if part == atWorkload && !strings.Contains(s.text, "/") {
		hint += " (a query by its name alone is '*///" + s.text + "')"
	} else if part == atVariant {
		hint += " (a selector is workload/variant/group/query, and " + s.parts[atWorkload] + "//GROUP takes the default variant)"
	}
	return fault.Input("%s matches nothing: there is no %s %q: %s", s.text, noun, s.parts[part], hint)
}

// matches reports whether a name matches a shell glob. An empty glob matches all.
func matches(glob, name string) bool {
	if !strings.ContainsAny(glob, `*?[\`) {
		return glob == "" || glob == name
	}
	ok, _ := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name)
	return ok
}
