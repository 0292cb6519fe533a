// Package yamlfile reads the YAML files that users write. It keeps the file and
// line of every value, so that each mistake is reported where it stands, with a
// suggestion, and it bounds size, depth and aliases.
package yamlfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// A Position is a line of a file. Decode fills in a struct's exported fields of this type.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf returns an input error at p. It formats like fmt.Errorf.
func (p Position) Errorf(format string, args ...any) error {
	return located{fault.Input("%s: %w", p, fmt.Errorf(format, args...)), p}
}

// located marks an error that already names its file and line.
type located struct {
	error
	at Position
}

func (l located) Unwrap() error { return l.error }

// A Kind is the shape of a node.
type Kind string

// The kinds, in the words that errors use.
const (
	Scalar  Kind = "a single value"
	List    Kind = "a list"
	Mapping Kind = "a mapping of keys to values"
)

// A Node is a YAML value, with aliases and merge keys resolved. Nodes are shared, so never changed.
type Node struct {
	Position
	Kind Kind
	// Text is a scalar as it was written, so 3.10 stays 3.10. A Quoted one is always a string.
	Text   string
	Quoted bool
	Items  []*Node
	Fields []Field
}

// A Field is one key of a mapping.
type Field struct {
	Position
	Key   string
	Value *Node
}

// Plain returns an unquoted scalar.
func Plain(at Position, text string) *Node { return &Node{Position: at, Kind: Scalar, Text: text} }

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	if n != nil {
		if i := slices.IndexFunc(n.Fields, func(f Field) bool { return f.Key == key }); i >= 0 {
			return n.Fields[i].Value
		}
	}
	return nil
}

// Locate returns where a path such as data.edges[2].from stands, or else the most of it that there is.
func (n *Node) Locate(path string) Position {
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.asList()) {
			n = n.asList()[i]
		} else if value := n.Get(step); value != nil {
			n = value
		}
	}
	return n.Position
}

// IsNull reports whether the value is absent, empty or null.
func (n *Node) IsNull() bool {
	return n == nil || n.Kind == Scalar && !n.Quoted && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Text)
}

// Size counts the values in n, itself included. A long text counts as many.
func (n *Node) Size() int {
	const bytesInValue = 64
	size := 1 + len(n.Text)/bytesInValue
	for _, item := range n.Items {
		size += item.Size()
	}
	for _, field := range n.Fields {
		size += len(field.Key)/bytesInValue + field.Value.Size()
	}
	return size
}

// Substitute returns a copy of n with each scalar value replaced by what replace gives for it.
func (n *Node) Substitute(replace func(scalar *Node) (*Node, error)) (*Node, error) {
	var mistakes Mistakes
	copied := n.substitute(replace, &mistakes)
	return copied, mistakes.Err()
}

func (n *Node) substitute(replace func(*Node) (*Node, error), mistakes *Mistakes) *Node {
	if mistakes.Full() {
		return n
	}
	if n.Kind == Scalar {
		replacement, err := replace(n)
		if mistakes.Add(err) {
			return n
		}
		return replacement
	}
	copied := &Node{Position: n.Position, Kind: n.Kind, Items: slices.Clone(n.Items), Fields: slices.Clone(n.Fields)}
	for i, item := range n.Items {
		copied.Items[i] = item.substitute(replace, mistakes)
	}
	for i, field := range n.Fields {
		copied.Fields[i].Value = field.Value.substitute(replace, mistakes)
	}
	return copied
}

// value gives a node the Go type that its spelling implies.
func (n *Node) value() any {
	switch {
	case n.IsNull():
		return nil
	case n.Kind == List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.value()
		}
		return items
	case n.Kind == Mapping:
		fields := make(map[string]any, len(n.Fields))
		for _, field := range n.Fields {
			fields[field.Key] = field.Value.value()
		}
		return fields
	case n.Quoted:
		return n.Text
	case strings.EqualFold(n.Text, "true"), strings.EqualFold(n.Text, "false"):
		return strings.EqualFold(n.Text, "true")
	}
	if digits, ok := number(n.Text); ok {
		if i, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return i
		}
		if f, err := strconv.ParseFloat(digits, 64); err == nil {
			return f
		}
	}
	return n.Text
}

var decimal = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// number reports whether text is a decimal number, and returns it without digit separators.
func number(text string) (string, bool) {
	return strings.ReplaceAll(text, "_", ""), decimal.MatchString(text)
}
