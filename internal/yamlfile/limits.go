package yamlfile

import (
	"cmp"

	"github.com/goccy/go-yaml/token"
)

// The limits of one file.
const (
	MaxBytes = 1 << 20
	MaxDepth = 32
	MaxKeys  = 10_000
	// MaxValues and MaxText count what an alias stands for each time that it is used.
	MaxValues = 100_000
	MaxText   = 32 << 20
	// maxPath bounds the bytes of a key together with the keys that it stands under.
	maxPath = 2048
)

// An extent is how much a node holds.
type extent struct{ values, bytes int }

func tooDeep(at Position) error { return at.Errorf("values are nested over %d deep", MaxDepth) }

func (c *converter) count(at Position, more extent, depth int) error {
	c.total, c.deepest = extent{c.total.values + more.values, c.total.bytes + more.bytes}, max(c.deepest, depth)
	switch {
	case c.total.values > MaxValues:
		return at.Errorf("the file has over %d values, counting those that aliases repeat", MaxValues)
	case c.total.bytes > MaxText:
		return at.Errorf("the file has over %d MiB of text, counting what aliases repeat", MaxText>>20)
	case depth > MaxDepth:
		return tooDeep(at)
	}
	return nil
}

// checkTokens refuses the shapes on which the parser's time or memory is quadratic.
func (c *converter) checkTokens(tokens token.Tokens) error {
	return cmp.Or(c.checkNesting(tokens), c.checkLists(tokens), c.checkPaths(tokens))
}

// checkNesting bounds the depth, the documents and the keys, also those without a colon, as in {a, b} and ? a.
func (c *converter) checkNesting(tokens token.Tokens) error {
	var brackets []token.Type
	dashes, colons, entries, documents := 0, 0, 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets = append(brackets, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(0, len(brackets)-1)]
		case token.MappingValueType:
			colons++
		case token.DocumentHeaderType, token.DocumentEndType:
			documents++
		case token.SequenceEntryType, token.MappingKeyType:
			if dashes++; t.Prev == nil || c.at(t.Prev) != c.at(t) {
				dashes = 1
			}
		}
		inBraces := len(brackets) > 0 && brackets[len(brackets)-1] == token.MappingStartType
		if t.Type == token.MappingKeyType || t.Type == token.CollectEntryType && inBraces {
			entries++
		}
		switch {
		case max(len(brackets), dashes) > MaxDepth:
			return tooDeep(c.at(t))
		case max(colons, entries) > MaxKeys:
			return c.at(t).Errorf("the file has over %d keys", MaxKeys)
		case documents > MaxKeys:
			return c.at(t).Errorf("the file has over %d documents", MaxKeys)
		}
	}
	return nil
}

// checkLists bounds the items, above all the empty ones, for each of which the parser moves all later tokens.
func (c *converter) checkLists(tokens token.Tokens) error {
	items, empty := 0, 0
	for _, t := range tokens {
		if t.Type != token.SequenceEntryType && t.Type != token.CollectEntryType {
			continue
		}
		if items++; items > MaxValues {
			return c.at(t).Errorf("the file has over %d values", MaxValues)
		}
		if t.Type == token.SequenceEntryType && (t.NextType() == token.CommentType || t.NextType() == t.Type && c.at(t.Next) != c.at(t)) {
			if empty++; empty > MaxKeys {
				return c.at(t).Errorf("the file has over %d empty list items", MaxKeys)
			}
		}
	}
	return nil
}

// checkPaths bounds the keys above a value, of which the parser gives every value a copy.
func (c *converter) checkPaths(tokens token.Tokens) error {
	// A key lies under those before it that stand in fewer brackets or, outside brackets, further left.
	type key struct{ brackets, column, path int }
	above, brackets := []key{{brackets: -1}}, 0
	for _, t := range tokens {
		column := t.Position.Column
		switch {
		case t.Type == token.SequenceStartType, t.Type == token.MappingStartType:
			brackets++
			continue
		case t.Type == token.SequenceEndType, t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
			continue
		case t.Type == token.SequenceEntryType:
			column++ // An item may stand in the column of its key.
		case t.NextType() != token.MappingValueType && t.PreviousType() != token.MappingKeyType:
			continue
		}
		parent := above[len(above)-1]
		for parent.brackets > brackets || parent.brackets == brackets && (brackets > 0 || parent.column >= column) {
			above = above[:len(above)-1]
			parent = above[len(above)-1]
		}
		path := parent.path + len(t.Value)
		if above = append(above, key{brackets, column, path}); path > maxPath {
			return c.at(t).Errorf("this key, with those that it stands under, is over %d bytes long", maxPath)
		}
	}
	return nil
}
