package yamlfile

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"unicode"
)

// A schema is the part of JSON Schema (draft 7, which editors know best) that describes what Decode takes.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false or a schema.
	Others      any                `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// Schema returns the JSON Schema of the struct type T, with descriptions from
// doc tags. Any value may also be a $variable. It is for editors, so it leaves
// short forms and rules across keys to Decode.
func Schema[T any](title string) ([]byte, error) {
	definitions := definitions{"variable": {Type: []string{"string"}, Pattern: `^\$|\$\{`}}
	root := definitions.object(reflect.TypeFor[T]())
	root.Dialect, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", title, definitions
	text, err := json.MarshalIndent(root, "", " ")
	return append(text, '\n'), err
}

type definitions map[string]*schema

func reference(name string) *schema { return &schema{Ref: "#/definitions/" + name} }

func ofType(names ...string) *schema { return &schema{Type: names} }

func orVariable(forms ...*schema) *schema {
	return &schema{AnyOf: append(forms, reference("variable"))}
}

func (d definitions) of(t reflect.Type) *schema {
	pointer := reflect.New(t).Interface()
	_, hasShortForm := pointer.(Unmarshaler)
	if _, isText := pointer.(encoding.TextUnmarshaler); isText {
		return ofType("string", "number")
	}
	if enum, ok := pointer.(Enum); ok {
		return orVariable(&schema{Enum: enum.Choices()})
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[*Node](), kind == reflect.Interface, hasShortForm && t.ConvertibleTo(reflect.TypeFor[[]byte]()):
		return &schema{}
	case kind == reflect.Pointer:
		return d.of(t.Elem())
	case kind == reflect.Struct:
		return d.named(t, hasShortForm || shortField(t) != nil)
	case kind == reflect.Map:
		return orVariable(&schema{Type: []string{"object", "null"}, Others: d.of(t.Elem())})
	case kind == reflect.Slice:
		return &schema{AnyOf: []*schema{{Type: []string{"array"}, Items: d.of(t.Elem())}, d.of(t.Elem())}}
	case kind == reflect.String:
		return ofType("string", "number", "boolean")
	case kind == reflect.Bool:
		return orVariable(ofType("boolean"))
	}
	// Editors read 10_000 as a string.
	return reference(d.define("number", func() *schema {
		return orVariable(ofType("number"), &schema{Type: []string{"string"}, Pattern: decimal.String()})
	}))
}

func (d definitions) named(t reflect.Type, hasShortForm bool) *schema {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return '_'
	}, t.String())
	return reference(d.define(name, func() *schema {
		if hasShortForm {
			return &schema{AnyOf: []*schema{d.object(t), ofType("string", "number", "boolean", "array", "null")}}
		}
		return orVariable(d.object(t))
	}))
}

// define builds a definition once. It may refer to itself.
func (d definitions) define(name string, build func() *schema) string {
	if d[name] == nil {
		d[name] = &schema{}
		d[name] = build()
	}
	return name
}

func (d definitions) object(t reflect.Type) *schema {
	object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Others: false}
	for _, f := range fields(t) {
		property := d.of(f.Type)
		if property.Ref != "" {
			// Draft 7 ignores whatever stands beside a reference.
			property = &schema{AnyOf: []*schema{property}}
		}
		property.Description = f.Tag.Get("doc")
		object.Properties[f.key] = property
	}
	return object
}
