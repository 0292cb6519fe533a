package answers

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// String writes v much as Cypher would. Different values have different texts.
func (v Value) String() string {
	var p printer
	p.value(v)
	return p.String()
}

func (r Row) String() string { return compound(List, r...).String() }

// A printer writes values as text.
type printer struct {
	strings.Builder
	// apart sets floats aside and writes a placeholder for each.
	apart  bool
	floats []float64
}

func (p *printer) value(v Value) {
	switch v.Kind {
	case Null:
		p.WriteString("null")
	case Boolean, Integer:
		p.WriteString(v.Text)
	case Float:
		p.float(v.Float)
	case String:
		p.WriteString(strconv.Quote(v.Text))
	case List:
		p.items("[", v, "]")
	case Map:
		p.items("{", v, "}")
	case Point:
		p.items("point(", v, ")")
	case Node:
		p.entity("(", v.Items[0].Items, v.Items[1], ")")
	case Relationship:
		p.entity("[", v.Items[:1], v.Items[1], "]")
	case Path:
		p.path(v.Items)
	default:
		p.WriteString(string(v.Kind) + "(" + strconv.Quote(v.Text) + ")")
	}
}

func (p *printer) float(f float64) {
	if p.apart {
		p.floats = append(p.floats, f)
		p.WriteByte('~')
		return
	}
	p.WriteString(floatText(f))
}

// floatText is the shortest text that reads back as f and never as an integer.
func floatText(f float64) string {
	s := strconv.FormatFloat(f, 'g', -1, 64)
	if isFinite(f) && !strings.ContainsAny(s, ".e") {
		s += ".0"
	}
	return s
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func (p *printer) items(open string, v Value, end string) {
	p.WriteString(open)
	for i, item := range v.Items {
		if i > 0 {
			p.WriteString(", ")
		}
		if v.Kind == Map {
			p.name(v.Keys[i])
			p.WriteString(": ")
		}
		p.value(item)
	}
	p.WriteString(end)
}

func (p *printer) entity(open string, labels []Value, properties Value, end string) {
	p.WriteString(open)
	for _, label := range labels {
		p.WriteByte(':')
		p.name(label.Text)
	}
	if len(properties.Items) > 0 {
		if len(labels) > 0 {
			p.WriteByte(' ')
		}
		p.value(properties)
	}
	p.WriteString(end)
}

func (p *printer) path(items []Value) {
	p.WriteByte('<')
	p.value(items[0])
	for i := 1; i < len(items); i += 3 {
		before, after := "<-", "-"
		if items[i+1].Text == "true" {
			before, after = "-", "->"
		}
		p.WriteString(before)
		p.value(items[i])
		p.WriteString(after)
		p.value(items[i+2])
	}
	p.WriteByte('>')
}

func (p *printer) name(name string) {
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || strings.ContainsFunc(name, odd) {
		name = strconv.Quote(name)
	}
	p.WriteString(name)
}
