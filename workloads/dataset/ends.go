package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/delimited"
)

// rivalRows is how many rows show whether another column holds ids too.
const rivalRows = 1000

// endColumns are the two columns of a sheet that hold the ids of an edge's nodes.
type endColumns struct {
	columns [2]int
	// nodes says how the ids find their nodes, and names says it for people.
	nodes [2]endpoint
	names [2]string
	// byPosition says that the header does not name them, so they are the first two.
	// That stands only if no rival, another column that could be an end, holds ids as well.
	byPosition bool
	rivals     []rival
	rows       int
	// line is that of the header.
	line int
}

type rival struct{ column, filled, ids int }

func (e Edges) endsHint() string {
	return fmt.Sprintf("Name the ends, as in from: {label: %s, column: NAME}, to: {label: %s, column: NAME}", e.From.Label, e.To.Label)
}

// findEnds returns the columns that the Spec names, or those that the header does, or else the first two.
func (e Edges) findEnds(s *sheet) (*endColumns, bool) {
	if columns, ok := e.endsCalled(s, [2]string{":" + delimited.StartID, ":" + delimited.EndID}); ok {
		return &endColumns{columns: columns}, true
	}
	var named [][2]int
	for _, pair := range [][2]string{{"from", "to"}, {"source", "target"}, {"src", "dst"}, e.idsWithDirection(s)} {
		if columns, ok := e.endsCalled(s, pair); ok {
			named = append(named, columns)
		}
	}
	// Of src, dst, from and to, the last two may be years.
	if len(named) > 0 {
		return &endColumns{columns: named[0]}, len(slices.Compact(named)) == 1
	}
	var free []int
	for i, c := range s.Columns {
		if !s.taken[i] && c.Role != delimited.Ignore {
			free = append(free, i)
		}
	}
	if len(free) < 2 {
		return nil, false
	}
	columns, ok := e.endsCalled(s, [2]string{position(free[0]), position(free[1])})
	if !ok {
		return nil, false
	}
	first, second := s.Columns[columns[0]], s.Columns[columns[1]]
	forwards, backwards := e.namesEnd(first, 0) && e.namesEnd(second, 1), e.namesEnd(first, 1) && e.namesEnd(second, 0)
	switch {
	case forwards:
		return &endColumns{columns: columns}, true
	case backwards || e.contradicts(first, 0) || e.contradicts(second, 1):
		// The header has them the other way round, wholly or in part.
		return &endColumns{columns: [2]int{columns[1], columns[0]}}, backwards && e.From.Column == "" && e.To.Column == ""
	}
	return &endColumns{columns: columns, byPosition: true, rivals: e.rivalsOf(s, columns, free)}, true
}

func position(column int) string { return fmt.Sprint("#", column+1) }

// endsCalled finds the columns of a pair of names, unless the Spec has its own.
func (e Edges) endsCalled(s *sheet, pair [2]string) ([2]int, bool) {
	from, fromErr := s.Columns.Index(cmp.Or(e.From.Column, pair[0]))
	to, toErr := s.Columns.Index(cmp.Or(e.To.Column, pair[1]))
	return [2]int{from, to}, fromErr == nil && toErr == nil && from != to && !s.taken[from] && !s.taken[to]
}

// idsWithDirection returns the positions of columns such as from_id and ToNodeId, where there is one for an end.
func (e Edges) idsWithDirection(s *sheet) (pair [2]string) {
	var found [2][]int
	for i, c := range s.Columns {
		words := delimited.Words(c.Name)
		if end := direction(c); end >= 0 && e.namesEnd(c, end) && slices.Contains([]string{"id", "node", "vertex"}, words[len(words)-1]) {
			found[end] = append(found[end], i)
		}
	}
	for end, columns := range found {
		if len(columns) == 1 {
			pair[end] = position(columns[0])
		}
	}
	return pair
}

// direction returns 0 if a word of a column's name says start, 1 if one says end, and otherwise -1.
func direction(c delimited.Column) int {
	for _, word := range delimited.Words(c.Name) {
		switch word {
		case "from", "source", "src", "start", "origin":
			return 0
		case "to", "target", "dst", "dest", "destination", "end":
			return 1
		}
	}
	return -1
}

// namesEnd reports whether a column is called after an end's label or else after its direction.
func (e Edges) namesEnd(c delimited.Column, end int) bool {
	words := slices.DeleteFunc(delimited.Words(c.Name), func(word string) bool { return word == "id" })
	name, labels := strings.Join(words, ""), []string{delimited.Fold(e.From.Label), delimited.Fold(e.To.Label)}
	if slices.Contains(labels, name) {
		return name == labels[end]
	}
	return direction(c) == end
}

// contradicts reports whether the name of a column alone says that it is the other end.
// Between two labels, a word such as origin or source more likely says what the node is.
func (e Edges) contradicts(c delimited.Column, end int) bool {
	return direction(c) == 1-end && !e.namesEnd(c, end) &&
		(e.From.Label == e.To.Label || slices.Contains([]string{"from", "to"}, delimited.Words(c.Name)[0]))
}

// rivalsOf returns the other columns that could be an end. One that is declared or called like a property
// is none, unless the header casts doubt on the first two.
func (e Edges) rivalsOf(s *sheet, ends [2]int, free []int) (rivals []rival) {
	isProperty := func(column int) bool {
		words := delimited.Words(s.Columns[column].Name)
		usual := strings.Fields("weight cost score rating count amount quantity distance length since year date time timestamp rank sign value")
		return len(words) > 0 && slices.Contains(usual, words[len(words)-1])
	}
	numbersRows := func(column int) bool {
		name := delimited.Fold(s.Columns[column].Name)
		return slices.Contains([]string{"", "id", "key", "no", "row", "index", "rowid", "edge", "edgeid", "relid", delimited.Fold(e.Type) + "id"}, name)
	}
	doubtful := slices.ContainsFunc(ends[:], isProperty) || slices.ContainsFunc(ends[:], numbersRows)
	for _, column := range free {
		c, declared := s.Columns[column], s.declared[column]
		named := e.namesEnd(c, 0) || e.namesEnd(c, 1) || slices.Contains(delimited.Words(c.Name), "id")
		switch {
		case slices.Contains(ends[:], column) || isProperty(column) || declared != nil && declared.Type == Skip:
		case doubtful || named && !numbersRows(column) || declared == nil && c.Type == "" && !numbersRows(column) && !slices.Contains(e.Keep, c.Name):
			rivals = append(rivals, rival{column: column})
		}
	}
	return rivals
}

func (c *endColumns) weighRivals(cells []string, isID func(cell string) bool) {
	c.rows++
	for i := 0; i < len(c.rivals) && c.rows <= rivalRows; i++ {
		r := &c.rivals[i]
		if cells[r.column] == "" {
			continue
		}
		r.filled++
		if isID(cells[r.column]) {
			r.ids++
		}
	}
}

// checkRivals refuses the first two columns if another holds mostly ids. It need not hold only ids, or one faulty row would decide.
func (c *endColumns) checkRivals(e Edges, s *sheet) error {
	for _, r := range c.rivals {
		if r.ids > 0 && 2*r.ids >= r.filled {
			return place{source: s.path, line: c.line}.errorf("the header does not say which columns are the ends, and %s, %s and %s all hold ids of nodes. %s",
				s.Columns[c.columns[0]], s.Columns[c.columns[1]], s.Columns[r.column], e.endsHint())
		}
	}
	return nil
}
