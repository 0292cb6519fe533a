package cypher

import (
	"iter"
	"slices"
)

// found reports whether e is a node that the statement looks for.
func (e entity) found() bool { return !e.edge && e.verb != verbCreate }

// keyProperty is the property that stands for a lookup: nodes that differ in it are different nodes.
func (e entity) keyProperty() property {
	if len(e.properties) == 0 {
		return property{}
	}
	return e.properties[0]
}

func (l *loading) allChanges() iter.Seq[change] {
	return func(yield func(change) bool) {
		for _, c := range l.clauses {
			for _, ch := range c.changes {
				if !yield(ch) {
					return
				}
			}
		}
	}
}

func (l *loading) template(match, write string) *Template {
	t := &Template{Match: match, Write: write}
	merges := false
	for _, e := range l.entities {
		switch {
		case e.found():
			lookup := Lookup{Labels: e.labels}
			for _, p := range e.properties {
				lookup.Properties = append(lookup.Properties, p.key)
			}
			t.Lookups = append(t.Lookups, lookup)
		case e.verb == verbCreate && e.edge:
			t.Edges++
		case e.verb == verbCreate:
			t.Nodes++
		}
		merges = merges || e.verb == verbMerge
		t.Links = t.Links || e.edge && match != ""
	}
	switch {
	case !merges && match == "":
		t.Effect = CreatesNodes
	case !merges && t.Nodes == 0 && !l.touchesNodes():
		t.Effect = CreatesEdges
	default:
		t.Effect, t.Alone = Ordered, l.rekeys() || l.findsOwnNodes() || !l.keysSeparateRows()
	}
	return t
}

// touchesNodes reports whether the statement merges a node or changes one that it found.
func (l *loading) touchesNodes() bool {
	for ch := range l.allChanges() {
		if l.entities[ch.entity].found() {
			return true
		}
	}
	return slices.ContainsFunc(l.entities, func(e entity) bool { return e.found() && e.verb == verbMerge })
}

// rekeys reports whether the statement sets a label or property by which it looks for nodes.
func (l *loading) rekeys() bool {
	for ch := range l.allChanges() {
		if target := l.entities[ch.entity]; target.edge || ch.label == "" && !target.found() {
			continue
		}
		entries, _ := ch.value.(map[string]any)
		for _, e := range l.entities {
			overwrites := slices.ContainsFunc(e.properties, func(p property) bool {
				_, inMap := entries[p.key]
				return ch.key == p.key || ch.label == "" && ch.key == "" && (inMap || ch.operator == "=")
			})
			if e.found() && (overwrites || slices.Contains(e.labels, ch.label)) {
				return true
			}
		}
	}
	return false
}

// findsOwnNodes reports whether one execution could find a node that another one created.
func (l *loading) findsOwnNodes() bool {
	created := map[string]bool{}
	for _, e := range l.entities {
		if !e.edge && !e.found() {
			created[""] = true
			for _, label := range e.labels {
				created[label] = true
			}
		}
	}
	return created[""] && slices.ContainsFunc(l.entities, func(e entity) bool {
		return e.found() && !slices.ContainsFunc(e.labels, func(label string) bool { return !created[label] })
	})
}

// keysSeparateRows reports whether executions with different keys change different things.
func (l *loading) keysSeparateRows() bool {
	var keys []string
	edges, mergesEdge, undirected := 0, false, false
	for _, c := range l.clauses {
		for _, s := range c.path {
			switch e := l.entities[s.entity]; {
			case e.edge:
				edges++
				mergesEdge = mergesEdge || e.verb == verbMerge
				undirected = undirected || s.before == "-[" && s.after == "]-"
			case s.introduces && e.verb == verbMerge && len(c.path) > 1:
				return false
			case s.introduces && e.found():
				keys = append(keys, e.keyProperty().key)
			}
		}
	}
	oneKey := len(slices.Compact(keys)) <= 1
	if l.touchesNodes() {
		return oneKey
	}
	// Here the key is that of all the lookups together, so they must be just the ends of the edge.
	return !mergesEdge || edges == 1 && len(keys) == 2 && (oneKey || !undirected)
}

func (l *loading) keys(t *Template) []uint64 {
	if t.Effect == CreatesNodes {
		return l.createdKeys()
	}
	keys := make([]uint64, 0, len(t.Lookups))
	var together uint64
	for _, e := range l.entities {
		if p := e.keyProperty(); e.found() {
			keys = append(keys, Key(p.key, p.value))
			together += keys[len(keys)-1]
		}
	}
	switch {
	case t.Effect == CreatesEdges || l.touchesNodes():
		return keys
	case slices.ContainsFunc(l.entities, func(e entity) bool { return e.verb == verbMerge }):
		return []uint64{together}
	}
	return nil
}

func (l *loading) createdKeys() []uint64 {
	keys := make([]uint64, 0, len(l.entities[0].properties))
	for _, e := range l.entities {
		for _, p := range e.properties {
			keys = append(keys, Key(p.key, p.value))
		}
	}
	for ch := range l.allChanges() {
		keys = append(keys, Key(ch.key, ch.value))
		entries, _ := ch.value.(map[string]any)
		for key, value := range entries {
			keys = append(keys, Key(key, value))
		}
	}
	return keys
}
