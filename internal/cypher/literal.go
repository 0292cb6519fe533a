package cypher

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth bounds the nesting of literals. A deeper one is left to the server.
const maxDepth = 64

// A literal is nil, bool, int64, float64, string, []any or map[string]any, in which a call,
// an enum value or a reference can stand for a value.
type (
	// A call builds a date, duration or point. It stays in the statement, so the server reads its argument.
	call struct {
		function string
		argument any
	}
	// An enumValue is Memgraph's Type::Value, which no parameter can hold.
	enumValue string
	// A reference is a path into the current item of an UNWIND.
	reference []string
)

// literal reads a value. item is the variable of the UNWIND, if there is one.
func (c *cursor) literal(item string, depth int) any {
	switch t := c.next(); {
	case depth > maxDepth:
	case t.kind == tokenString:
		if text, ok := unescape(t.text[1 : len(t.text)-1]); ok {
			return text
		}
	case t.kind == tokenNumber:
		return c.number(t.text)
	case t.is("-") && c.token.kind == tokenNumber:
		return c.number("-" + c.next().text)
	case t.is("["):
		list := []any{}
		c.sequence("]", func() { list = append(list, c.literal(item, depth+1)) })
		return list
	case t.is("{"):
		entries := map[string]any{}
		c.sequence("}", func() {
			key := c.name()
			c.expect(":")
			entries[key] = c.literal(item, depth+1)
		})
		return entries
	case t.is("null"):
		return nil
	case t.is("true"), t.is("false"):
		return t.is("true")
	case t.isAny("date", "time", "localtime", "datetime", "localdatetime", "duration", "point") && c.accept("("):
		argument := c.literal(item, depth+1)
		c.expect(")")
		return call{strings.ToLower(t.text), argument}
	case t.isName() && item != "" && unquote(t.text) == item:
		path := reference{}
		for c.accept(".") {
			path = append(path, c.name())
		}
		return path
	case t.isName() && c.accept(":", ":") && c.token.isName():
		return enumValue(t.text + "::" + c.next().text)
	}
	c.fail()
	return nil
}

// sequence reads items with commas between them, up to a closing symbol.
func (c *cursor) sequence(closing string, item func()) {
	if c.accept(closing) {
		return
	}
	for item(); c.accept(","); {
		item()
	}
	c.expect(closing)
}

func (c *cursor) number(text string) any {
	digits := strings.TrimPrefix(text, "-")
	// Octal, hexadecimal and grouped digits differ between servers.
	if len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) || strings.ContainsAny(digits, "_xX") {
		c.fail()
	}
	var value any
	var err error
	if strings.ContainsAny(digits, ".eE") {
		value, err = strconv.ParseFloat(text, 64)
	} else {
		value, err = strconv.ParseInt(text, 10, 64)
	}
	if err != nil {
		c.fail()
	}
	return value
}

// unescape returns a copy, so that a short value does not keep a long statement in memory.
func unescape(text string) (string, bool) {
	var b strings.Builder
	b.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, `\`)
		if b.WriteString(before); !found {
			return b.String(), true
		}
		r, n := escaped(after)
		if n == 0 {
			return "", false
		}
		b.WriteRune(r)
		text = after[n:]
	}
}

// escaped reads what follows a backslash. The length is 0 unless both dialects agree on it.
func escaped(text string) (r rune, length int) {
	const letters, meanings = `\'"bfnrt`, "\\'\"\b\f\n\r\t"
	if at := strings.IndexByte(letters, text[0]); at >= 0 {
		return rune(meanings[at]), 1
	}
	unit := func(at int) rune {
		if len(text) >= at+5 && text[at] == 'u' {
			if n, err := strconv.ParseUint(text[at+1:at+5], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	if r = unit(0); utf8.ValidRune(r) {
		return r, 5
	}
	if r = utf16.DecodeRune(r, unit(6)); r != utf8.RuneError && text[5] == '\\' {
		return r, 11
	}
	return 0, 0
}

// resolve replaces the references in a literal with parts of item.
func resolve(literal, item any) (value any, ok bool) {
	ok = true
	switch v := literal.(type) {
	case reference:
		for _, key := range v {
			entries, isMap := item.(map[string]any)
			if !isMap && item != nil {
				return nil, false
			}
			item = entries[key]
		}
		return item, true
	case call:
		v.argument, ok = resolve(v.argument, item)
		return v, ok
	case []any:
		if !constant(v) {
			v = slices.Clone(v)
			for i := 0; i < len(v) && ok; i++ {
				v[i], ok = resolve(v[i], item)
			}
			return v, ok
		}
	case map[string]any:
		if !constant(v) {
			v = maps.Clone(v)
			for key := range v {
				if v[key], ok = resolve(v[key], item); !ok {
					break
				}
			}
			return v, ok
		}
	}
	return literal, true
}

// constant reports whether a literal can be sent as a parameter.
func constant(literal any) bool {
	switch v := literal.(type) {
	case call, enumValue, reference:
		return false
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !constant(item) })
	case map[string]any:
		for _, item := range v {
			if !constant(item) {
				return false
			}
		}
	}
	return true
}

// AnyNode is the key of a lookup that could find any node.
const AnyNode = 0

// Key returns a hash of a name with a value. Values that Cypher finds equal have the same key.
// That of anything but a string, number or boolean is AnyNode.
func Key(name string, value any) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211
	hash := func(h uint64, text string) uint64 {
		for i := range len(text) {
			h = (h ^ uint64(text[i])) * prime
			h ^= h >> 29
		}
		return h
	}
	h := hash(basis, name) * prime
	switch v := value.(type) {
	case string:
		h = hash(h, v)
	case int64:
		h += uint64(v)
	case float64:
		if v == float64(int64(v)) {
			return Key(name, int64(v))
		}
		h = hash(^h, strconv.FormatFloat(v, 'b', -1, 64))
	case bool:
		h = hash(^h, strconv.FormatBool(v))
	default:
		return AnyNode
	}
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return max(h^h>>32, 1)
}
