package answers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MarshalJSON writes what JSON has a type for as itself, a float always with a
// point or an exponent, and anything else as an object whose one key is the kind.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.tree()) }

func (v Value) tree() any {
	switch v.Kind {
	case Null:
		return nil
	case Boolean:
		return v.Text == "true"
	case Integer:
		return json.Number(v.Text)
	case String:
		return v.Text
	case Float:
		if isFinite(v.Float) {
			return json.Number(floatText(v.Float))
		}
		return map[Kind]any{Float: floatText(v.Float)}
	case List:
		return trees(v.Items)
	case Map:
		entries := make(map[string]any, len(v.Keys))
		for i, key := range v.Keys {
			entries[key] = v.Items[i].tree()
		}
		return map[Kind]any{Map: entries}
	case Point, Node, Relationship, Path:
		return map[Kind]any{v.Kind: trees(v.Items)}
	}
	return map[Kind]any{v.Kind: v.Text}
}

func trees(values []Value) []any {
	items := make([]any, len(values))
	for i, v := range values {
		items[i] = v.tree()
	}
	return items
}

// UnmarshalJSON reads what MarshalJSON writes, and nothing else.
func (v *Value) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	err := decoder.Decode(&tree)
	if err == nil {
		*v, err = fromTree(tree, 0)
	}
	return err
}

func fromTree(tree any, depth int) (Value, error) {
	// A node's labels and properties lie two levels below it.
	if depth > MaxDepth+2 {
		return Value{}, errTooDeep
	}
	switch tree := tree.(type) {
	case json.Number:
		return fromNumber(tree)
	case []any:
		return fromItems(List, tree, depth)
	case map[string]any:
		if len(tree) != 1 {
			return Value{}, errors.New(`an object must have one key, its type, as in {"date": "2024-01-31"}`)
		}
		for kind, body := range tree {
			return fromTagged(Kind(kind), body, depth)
		}
	}
	return scalar(tree)
}

func fromNumber(n json.Number) (Value, error) {
	if strings.ContainsAny(n.String(), ".eE") {
		f, err := n.Float64()
		return float(f), err
	}
	i, err := n.Int64()
	return integer(i), err
}

func fromTagged(kind Kind, body any, depth int) (Value, error) {
	switch body := body.(type) {
	case string:
		switch kind {
		case Float:
			f, err := strconv.ParseFloat(body, 64)
			return float(f), err
		case Bytes, Date, Time, LocalTime, DateTime, LocalDateTime, Duration:
			return Value{Kind: kind, Text: body}, nil
		}
	case map[string]any:
		if kind == Map {
			return fromEntries(body, depth)
		}
	case []any:
		if value, err := fromItems(kind, body, depth); err != nil || value.wellFormed() {
			return value, err
		}
	}
	return Value{}, fmt.Errorf("an object with the key %q is not a well-formed value", shorten(string(kind), 0))
}

func fromEntries(entries map[string]any, depth int) (Value, error) {
	keys := slices.Sorted(maps.Keys(entries))
	items := make([]any, len(keys))
	for i, key := range keys {
		items[i] = entries[key]
	}
	value, err := fromItems(Map, items, depth)
	value.Keys = keys
	return value, err
}

func fromItems(kind Kind, items []any, depth int) (Value, error) {
	value := Value{Kind: kind, Items: make([]Value, len(items))}
	for i, item := range items {
		var err error
		if value.Items[i], err = fromTree(item, depth+1); err != nil {
			return Value{}, err
		}
	}
	return value, nil
}

// wellFormed says whether a point or a graph value has the items that its kind promises.
func (v Value) wellFormed() bool {
	switch v.Kind {
	case Point:
		return hasKinds(v.Items, Integer, Float, Float) || hasKinds(v.Items, Integer, Float, Float, Float)
	case Node:
		return hasKinds(v.Items, List, Map) &&
			!slices.ContainsFunc(v.Items[0].Items, func(label Value) bool { return label.Kind != String })
	case Relationship:
		return hasKinds(v.Items, String, Map)
	case Path:
		hops := slices.Repeat([]Kind{Relationship, Boolean, Node}, len(v.Items)/3)
		return hasKinds(v.Items, append([]Kind{Node}, hops...)...)
	}
	return false
}

func hasKinds(values []Value, kinds ...Kind) bool {
	return slices.EqualFunc(values, kinds, func(v Value, kind Kind) bool { return v.Kind == kind })
}
