package querygen

import "github.com/benchgraph/benchgraph/internal/protocols/bolt"

// A Literal is a constant in its PackStream encoding, which keeps its type through JSON.
type Literal []byte

// NewLiteral encodes any value that the official driver takes as a parameter.
func NewLiteral(v any) (Literal, error) {
	return bolt.AppendValue(nil, v)
}

// Value decodes the constant.
func (l Literal) Value() (any, error) { return bolt.DecodeValue(l) }

// UnmarshalYAML reads any YAML value.
func (l *Literal) UnmarshalYAML(decode func(any) error) (err error) {
	var v any
	if err := decode(&v); err != nil {
		return err
	}
	*l, err = NewLiteral(v)
	return err
}
