package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/benchgraph/benchgraph/internal/delimited"
)

func (r *tableReader) nodesFromFiles(n Nodes) error {
	spaces, layout := r.data.spaces(n.Labels), n.layout(n.LabelColumn)
	if len(spaces) > 0 && !n.renames(n.key()) {
		layout = n.layout(n.LabelColumn, n.key())
		if n.ID == "" && slices.Contains(layout.Want, defaultKey) {
			layout.Key = defaultKey
		}
	}
	kinds := shapes{vary: func(s *shape, text string) error {
		s.labels = n.labelsWith(splitLabels(text, n.ListSeparator))
		return nil
	}}
	var lists *gathered
	err := r.eachSheet(n.Rows, layout, func(s *sheet) (err error) {
		labels := s.take(n.LabelColumn, ":"+delimited.Label)
		base, err := r.nodeShape(n, s, spaces)
		if err == nil && lists == nil {
			lists, err = r.gather(n, s, base.key)
		}
		if err != nil {
			return err
		}
		if base.properties, err = lists.extend(s); err != nil {
			return err
		}
		s.use = s.describeNodes(n.Labels, labels)
		if len(spaces) > 0 {
			s.use += ", found by " + base.properties[base.key]
		}
		kinds.reuse(base)
		return s.each(func(cells []string, values []any, at place) error {
			shape, err := kinds.of(cellAt(cells, labels), at)
			if err != nil {
				return err
			}
			return r.visit(record{shape, lists.appendTo(values, base.key), at})
		})
	})
	if missing, ok := errors.AsType[delimited.NoColumnError](err); ok && n.ID == "" && missing.Name == n.key() {
		return fmt.Errorf("%w\nEdges find these nodes by that column, unless you name another with id: beside their labels", err)
	}
	return err
}

// renames reports whether some column becomes the property.
func (r Rows) renames(property string) bool {
	return slices.ContainsFunc(sortedKeys(r.Columns), func(name string) bool { return r.Columns[name].Property == property })
}

// declareKey returns the property by which the nodes are found: the Spec's, or else that of the header's :ID.
func (n Nodes) declareKey(s *sheet) string {
	if n.renames(n.key()) {
		return n.key()
	}
	if i, err := s.Columns.Index(n.key()); err == nil {
		// The id is spelt as the Spec has it, whatever the header's letter case.
		s.declared[i] = cmp.Or(s.declared[i], &Column{Property: n.key()})
		return n.key()
	}
	ids := s.Columns.WithRole(delimited.ID)
	if n.ID != "" || len(ids) != 1 {
		return n.key()
	}
	c := cmp.Or(s.declared[ids[0]], &Column{})
	c.Property = cmp.Or(c.Property, s.Columns[ids[0]].Name, defaultKey)
	s.declared[ids[0]] = c
	return c.Property
}

func (r *tableReader) nodeShape(n Nodes, s *sheet, spaces []string) (shape, error) {
	key := n.declareKey(s)
	if err := s.addProperties(); err != nil {
		return shape{}, err
	}
	base := shape{spaces: spaces, properties: s.names, key: slices.Index(s.names, key)}
	if base.key < 0 {
		if len(spaces) > 0 || len(n.Lists) > 0 {
			return base, s.Errorf("no column becomes the property %s, by which these nodes are found", key)
		}
		return base, nil
	}
	if err := r.noteIDType(&base, s.fields[base.key].parser.Type); err != nil {
		return base, s.Errorf("%w", err)
	}
	return base, nil
}

// splitLabels reads a cell of labels: a list, or :Pet:Cat or ["Pet", "Cat"] as exports write them.
func splitLabels(text, listSeparator string) []string {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`[],"'`, r) })
	}
	var labels []string
	for item := range strings.SplitSeq(text, cmp.Or(listSeparator, ";")) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(item), ":"); ok {
			labels = append(labels, strings.Split(strings.ReplaceAll(rest, "`", ""), ":")...)
		} else {
			labels = append(labels, item)
		}
	}
	return labels
}

// labelsWith returns the labels of a node that has further ones in its row.
func (n Nodes) labelsWith(further []string) []string {
	labels := slices.Clone(n.Labels)
	for _, label := range further {
		label = strings.TrimSpace(label)
		if first, size := utf8.DecodeRuneInString(label); n.CapitaliseLabels && size > 0 {
			label = string(unicode.ToUpper(first)) + label[size:]
		}
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}
