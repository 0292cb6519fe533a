package yamlfile

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// Read returns the documents of a file, leaving out empty ones.
func Read(path string) ([]*Node, error) {
	text, err := textfile.ReadAll(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(Position{path, 1}, string(text))
}

// Parse is Read for text that is already in memory, and that begins at start.
func Parse(start Position, text string) ([]*Node, error) {
	if len(text) > MaxBytes {
		return nil, fault.Input("%s is over the limit of %d KiB for a YAML file", start.File, MaxBytes>>10)
	}
	c := converter{start: start}
	tokens := lexer.Tokenize(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err := c.checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(slices.DeleteFunc(tokens, startsEmptyDocument), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at := c.at(syntax.GetToken())
		return nil, at.Errorf("%s%s", syntax.GetMessage(), syntaxHint(text, at.Line-start.Line+1))
	} else if err != nil {
		return nil, start.Errorf("%w", err)
	}
	var documents []*Node
	for _, document := range file.Docs {
		if _, isDirective := document.Body.(*ast.DirectiveNode); document.Body == nil || isDirective {
			continue
		}
		c.anchors = map[string]anchor{}
		node, err := c.convert(document.Body, 1)
		if err != nil {
			return nil, err
		}
		if !node.IsNull() {
			documents = append(documents, node)
		}
	}
	return documents, nil
}

// syntaxHint names the usual cause of a syntax error on a line.
func syntaxHint(text string, line int) string {
	lines := strings.Split(text, "\n")
	content := lines[min(max(line, 1), len(lines))-1]
	switch {
	case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
		return ": indent with spaces, not tabs"
	case strings.Contains(content, "\u00a0"):
		return ": the line has a no-break space, which YAML does not take for a space"
	case strings.HasPrefix(content, "```"):
		return ": remove the Markdown fence"
	case strings.Contains(content, "${"):
		return `: inside [ ] and { }, put quotes around "${...}"`
	case strings.Count(content, ": ") > 1:
		return `: text that holds ": " needs quotes, or a line of its own after "|"`
	}
	return ""
}

type converter struct {
	start   Position
	anchors map[string]anchor
	total   extent
	deepest int
}

// An anchor is a named node, with what each use of it adds.
type anchor struct {
	node   *Node
	extent extent
	levels int
}

func (c *converter) at(t *token.Token) Position {
	if t == nil || t.Position == nil {
		return c.start
	}
	return Position{c.start.File, c.start.Line + t.Position.Line - 1}
}

func (c *converter) convert(from ast.Node, depth int) (*Node, error) {
	at := c.at(from.GetToken())
	if err := c.count(at, extent{1, len(textOf(from))}, depth); err != nil {
		return nil, err
	}
	switch from := from.(type) {
	case *ast.MappingNode:
		return c.mapping(at, from.Values, depth)
	case *ast.MappingValueNode:
		return c.mapping(at, []*ast.MappingValueNode{from}, depth)
	case *ast.SequenceNode:
		return c.list(at, from.Values, depth)
	case *ast.AnchorNode:
		return c.define(from, depth)
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		a, ok := c.anchors[name]
		if !ok {
			return nil, at.Errorf("no anchor &%s stands above: %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(c.anchors))))
		}
		return a.node, c.count(at, a.extent, depth+a.levels)
	case *ast.LiteralNode:
		return &Node{Position: at, Kind: Scalar, Text: textOf(from), Quoted: true}, nil
	case *ast.StringNode:
		if from.Token.Type == token.SingleQuoteType || from.Token.Type == token.DoubleQuoteType {
			return &Node{Position: at, Kind: Scalar, Text: from.Value, Quoted: true}, nil
		}
	case *ast.NullNode:
		return Plain(at, ""), nil
	case *ast.TagNode, *ast.MappingKeyNode:
		return nil, at.Errorf("%q starts a YAML tag or complex key, which have no use here: put the value in quotes", from.GetToken().Value)
	}
	return Plain(at, unquotedText(from.GetToken())), nil
}

// textOf returns what a scalar holds, or the punctuation that starts anything else.
func textOf(from ast.Node) string {
	if block, ok := from.(*ast.LiteralNode); ok {
		return block.Value.Value
	}
	return from.GetToken().Value
}

func (c *converter) define(from *ast.AnchorNode, depth int) (*Node, error) {
	before, deepest := c.total, c.deepest
	c.deepest = depth
	node, err := c.convert(from.Value, depth)
	c.anchors[from.Name.GetToken().Value] = anchor{node, extent{c.total.values - before.values, c.total.bytes - before.bytes}, c.deepest - depth}
	c.deepest = max(c.deepest, deepest)
	return node, err
}

func (c *converter) list(at Position, values []ast.Node, depth int) (*Node, error) {
	list := &Node{Position: at, Kind: List}
	for _, value := range values {
		item, err := c.convert(value, depth+1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (c *converter) mapping(at Position, pairs []*ast.MappingValueNode, depth int) (*Node, error) {
	var own, merged []Field
	for _, pair := range pairs {
		key, err := c.convert(pair.Key, depth+1)
		if err != nil {
			return nil, err
		}
		value, err := c.convert(pair.Value, depth+1)
		if err != nil {
			return nil, err
		}
		if !pair.Key.IsMergeKey() {
			own = append(own, Field{key.Position, key.Text, value})
			continue
		}
		for _, source := range value.asList() {
			if source.Kind != Mapping {
				return nil, key.Errorf("<< takes a mapping or a list of mappings")
			}
			merged = append(merged, source.Fields...)
		}
	}
	seen := map[string]bool{}
	return &Node{Position: at, Kind: Mapping, Fields: slices.DeleteFunc(append(own, merged...), func(f Field) bool {
		repeated := seen[f.Key]
		seen[f.Key] = true
		return repeated
	})}, nil
}

// asList lets one value stand for a list of one.
func (n *Node) asList() []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}
