package yamlfile

import (
	"encoding"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/benchgraph/benchgraph/internal/suggest"
)

// An Unmarshaler reads itself. It may call decode several times, for different types.
type Unmarshaler interface {
	UnmarshalYAML(decode func(any) error) error
}

// An Enum is a string type with a closed set of values.
type Enum interface{ Choices() []string }

// A Validator checks itself after decoding. Its error gets the value's file and line.
type Validator interface{ Validate() error }

// Decode fills the value that target points to, by its yaml tags, and reports
// every unknown key and unfit value. A null leaves a field as it was, a single
// value stands for a list of one, and a *Node takes the value undecoded.
// A struct's field with the tag short:"true" takes any value that is no mapping.
func (n *Node) Decode(target any) error {
	return n.decode(reflect.ValueOf(target).Elem(), "")
}

// Part returns the keys of n that the struct type T has.
func Part[T any](n *Node) *Node {
	known := keys(reflect.TypeFor[T]())
	fields := slices.DeleteFunc(slices.Clone(n.Fields), func(f Field) bool { return !slices.Contains(known, f.Key) })
	return &Node{Position: n.Position, Kind: Mapping, Fields: fields}
}

// CheckKeys reports the keys of n that the struct type T lacks.
func CheckKeys[T any](n *Node) error { return n.checkKeys(keys(reflect.TypeFor[T]()), "") }

func (n *Node) checkKeys(known []string, key string) error {
	if n.Kind != Mapping {
		return n.unfit(key, "keys such as "+strings.Join(known[:min(len(known), 3)], ", "))
	}
	var mistakes Mistakes
	for _, f := range n.Fields[:min(len(n.Fields), len(known)+maxMistakes)] {
		if !slices.Contains(known, f.Key) {
			mistakes.Add(f.Errorf("unknown key %q: %s", f.Key, suggest.Hint(clip(f.Key), known)))
		}
	}
	return mistakes.Err()
}

// decode fills v. The key that holds n is for errors.
func (n *Node) decode(v reflect.Value, key string) error {
	if v.Type() == reflect.TypeFor[*Node]() {
		v.Set(reflect.ValueOf(n))
		return nil
	}
	var err error
	switch target := v.Addr().Interface().(type) {
	case Unmarshaler:
		err = target.UnmarshalYAML(func(into any) error { return n.decode(reflect.ValueOf(into).Elem(), key) })
	case encoding.TextUnmarshaler:
		if n.Kind != Scalar {
			return n.unfit(key, string(Scalar))
		}
		err = target.UnmarshalText([]byte(n.Text))
	default:
		err = n.decodeByKind(v, key)
	}
	if validator, ok := v.Addr().Interface().(Validator); ok && err == nil {
		err = validator.Validate()
	}
	if _, hasPosition := errors.AsType[located](err); err != nil && !hasPosition {
		return n.Errorf("%s%w", prefix(key), err)
	}
	return err
}

func (n *Node) decodeByKind(v reflect.Value, key string) error {
	if short := shortField(v.Type()); short != nil && n.Kind != Mapping {
		n.setPositions(v)
		return n.decode(v.FieldByIndex(short), key)
	}
	if n.IsNull() {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return n.decode(v.Elem(), key)
	case reflect.Interface:
		v.Set(reflect.ValueOf(n.value()))
		return nil
	case reflect.Struct:
		return n.decodeStruct(v, key)
	case reflect.Map:
		return n.decodeMap(v, key)
	case reflect.Slice:
		return n.decodeSlice(v, key)
	}
	return n.decodeScalar(v, key)
}

func (n *Node) decodeStruct(v reflect.Value, key string) error {
	var mistakes Mistakes
	mistakes.Add(n.checkKeys(keys(v.Type()), key))
	for _, f := range fields(v.Type()) {
		if value := n.Get(f.key); !value.IsNull() {
			mistakes.Add(value.decode(v.FieldByIndex(f.Index), f.key))
		}
	}
	n.setPositions(v)
	return mistakes.Err()
}

func (n *Node) setPositions(v reflect.Value) {
	for i := range v.NumField() {
		if f := v.Field(i); f.Type() == reflect.TypeFor[Position]() && f.CanSet() {
			f.Set(reflect.ValueOf(n.Position))
		}
	}
}

func (n *Node) decodeMap(v reflect.Value, key string) error {
	if n.Kind != Mapping {
		return n.unfit(key, string(Mapping))
	}
	var mistakes Mistakes
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Fields)))
	for _, f := range n.Fields {
		name, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		mistakes.Add((&Node{Position: f.Position, Kind: Scalar, Text: f.Key, Quoted: true}).decode(name, key))
		mistakes.Add(f.Value.decode(value, f.Key))
		v.SetMapIndex(name, value)
	}
	return mistakes.Err()
}

func (n *Node) decodeSlice(v reflect.Value, key string) error {
	var mistakes Mistakes
	items := n.asList()
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if element := v.Index(i); item.IsNull() && (element.CanInt() || element.CanFloat() || element.Kind() == reflect.String) {
			mistakes.Add(item.Errorf("%sitem %d is empty", prefix(key), i+1))
		} else {
			mistakes.Add(item.decode(element, key))
		}
	}
	return mistakes.Err()
}

func (n *Node) decodeScalar(v reflect.Value, key string) error {
	switch {
	case v.Kind() == reflect.Bool:
		b, ok := Plain(n.Position, n.Text).value().(bool)
		if !ok {
			return n.unfit(key, "true or false")
		}
		v.SetBool(b)
	case v.CanFloat():
		digits, ok := number(n.Text)
		f, err := strconv.ParseFloat(digits, 64)
		if !ok || err != nil {
			return n.unfit(key, "a number")
		}
		v.SetFloat(f)
	case v.CanInt(), v.CanUint():
		return n.decodeInteger(v, key)
	case n.Kind != Scalar:
		return n.unfit(key, "text")
	default:
		return n.decodeText(v, key)
	}
	return nil
}

// decodeText takes an Enum's values in any letter case.
func (n *Node) decodeText(v reflect.Value, key string) error {
	enum, ok := v.Interface().(Enum)
	if !ok {
		v.SetString(n.Text)
		return nil
	}
	for _, choice := range enum.Choices() {
		if strings.EqualFold(choice, n.Text) {
			v.SetString(choice)
			return nil
		}
	}
	return n.Errorf("unknown %s %q: %s", key, clip(n.Text), suggest.Hint(clip(n.Text), enum.Choices()))
}

// decodeInteger also takes 10_000 and 1e6.
func (n *Node) decodeInteger(v reflect.Value, key string) error {
	const precision = 128
	digits, ok := number(n.Text)
	f, _, err := big.ParseFloat(digits, 10, precision, big.ToNearestEven)
	if !ok || err != nil || !f.IsInt() {
		return n.unfit(key, "a whole number")
	}
	if i, accuracy := f.Int64(); v.CanInt() && accuracy == big.Exact && !v.OverflowInt(i) {
		v.SetInt(i)
	} else if u, accuracy := f.Uint64(); v.CanUint() && accuracy == big.Exact && !v.OverflowUint(u) {
		v.SetUint(u)
	} else {
		return n.Errorf("%s%s is out of range", prefix(key), clip(n.Text))
	}
	return nil
}

func (n *Node) unfit(key, want string) error {
	found := string(n.Kind)
	if n.Kind == Scalar {
		found = strconv.Quote(clip(n.Text))
	}
	return n.Errorf("%sexpected %s, found %s", prefix(key), want, found)
}

func prefix(key string) string {
	if key == "" {
		return ""
	}
	return key + ": "
}

func clip(text string) string { return fmt.Sprintf("%.60s", text) }

// A field is a struct field that YAML can set.
type field struct {
	reflect.StructField
	key string
}

// fieldsByType spares reading a struct's tags again for each of its values.
var fieldsByType sync.Map

func fields(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var all []field
	for i := range t.NumField() {
		f := t.Field(i)
		key, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			for _, inner := range fields(f.Type) {
				inner.Index = append([]int{i}, inner.Index...)
				all = append(all, inner)
			}
		case key != "" && key != "-":
			all = append(all, field{f, key})
		}
	}
	fieldsByType.Store(t, all)
	return all
}

func keys(t reflect.Type) []string {
	var names []string
	for _, f := range fields(t) {
		names = append(names, f.key)
	}
	return names
}

// shortField returns the index of the field that can be written in place of its struct, or nil.
func shortField(t reflect.Type) []int {
	if t.Kind() == reflect.Struct {
		for _, f := range fields(t) {
			if f.Tag.Get("short") != "" {
				return f.Index
			}
		}
	}
	return nil
}
