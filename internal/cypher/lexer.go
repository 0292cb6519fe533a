// Package cypher reads as much Cypher as a benchmark needs: it splits scripts into statements,
// finds parameters and writes, translates schema statements between dialects, and turns
// statements that only create from literal data into templates that can be sent in batches.
package cypher

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	// tokenQuoted is a name in backticks.
	tokenQuoted
	tokenString
	tokenNumber
	tokenParameter
	// tokenSymbol is any other single character, and a quote or comment that is never closed.
	tokenSymbol
)

type token struct {
	kind tokenKind
	// text is as written, from offset on.
	text   string
	offset int
}

func (t token) end() int { return t.offset + len(t.text) }

// is reports whether the token is that keyword, in any letter case, or that symbol.
func (t token) is(text string) bool {
	if t.kind == tokenSymbol {
		return t.text == text
	}
	return t.kind == tokenWord && len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

func (t token) isAny(texts ...string) bool { return slices.ContainsFunc(texts, t.is) }

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuoted }

// nesting is 1 for a bracket that opens, -1 for one that closes, and otherwise 0.
func (t token) nesting() int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// unquote returns the name that an identifier stands for.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '`' {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], "``", "`")
}

// lex returns the first token at or after offset.
func lex(text string, offset int) token {
	offset = skipBlank(text, offset)
	rest := text[offset:]
	if rest == "" {
		return token{offset: offset}
	}
	kind, n := tokenSymbol, 0
	switch c := rest[0]; {
	case c == '\'' || c == '"':
		kind, n = tokenString, stringLength(rest)
	case c == '`':
		kind, n = tokenQuoted, quotedLength(rest)
	case isDigit(c):
		kind, n = tokenNumber, numberLength(rest)
	case c == '$':
		if n = max(wordLength(rest[1:]), quotedLength(rest[1:])); n > 0 {
			kind, n = tokenParameter, n+1
		}
	default:
		kind, n = tokenWord, wordLength(rest)
	}
	switch {
	case n < 0 || strings.HasPrefix(rest, "/*"):
		kind, n = tokenSymbol, len(rest)
	case n == 0:
		_, n = utf8.DecodeRuneInString(rest)
		kind = tokenSymbol
	}
	return token{kind, rest[:n], offset}
}

func skipBlank(text string, at int) int {
	for at < len(text) {
		switch c, rest := text[at], text[at:]; {
		case c == ' ' || c >= '\t' && c <= '\r':
			at++
		case c >= utf8.RuneSelf:
			r, n := utf8.DecodeRuneInString(rest)
			if !unicode.IsSpace(r) && r != '\ufeff' {
				return at
			}
			at += n
		case c != '/':
			return at
		case strings.HasPrefix(rest, "//"):
			n := strings.IndexAny(rest, "\r\n")
			if n < 0 {
				return len(text)
			}
			at += n
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + 4
		default:
			return at
		}
	}
	return at
}

// stringLength returns -1 for a string that is never closed.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return -1
}

// quotedLength returns -1 unless text starts with a whole name in backticks.
func quotedLength(text string) int {
	n := 0
	for strings.HasPrefix(text[n:], "`") {
		inside := strings.IndexByte(text[n+1:], '`')
		if inside < 0 {
			return -1
		}
		n += inside + 2
	}
	if n == 0 {
		return -1
	}
	return n
}

func numberLength(text string) int {
	n := wordLength(text)
	if n+1 < len(text) && text[n] == '.' && isDigit(text[n+1]) {
		n += 1 + wordLength(text[n+1:])
	}
	if n+1 < len(text) && text[n-1]|0x20 == 'e' && (text[n] == '-' || text[n] == '+') && isDigit(text[n+1]) {
		n += 1 + wordLength(text[n+1:])
	}
	return n
}

func wordLength(text string) int {
	for i, r := range text {
		ascii := r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
		if !ascii && (r < utf8.RuneSelf || !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// A cursor walks over the tokens of a statement. Once an expectation fails it stays at the end.
type cursor struct {
	text   string
	token  token
	failed bool
}

func newCursor(text string) cursor { return cursor{text: text, token: lex(text, 0)} }

func (c *cursor) next() token {
	t := c.token
	c.token = lex(c.text, t.end())
	return t
}

func (c *cursor) peek() token { return lex(c.text, c.token.end()) }

func (c *cursor) done() bool { return c.token.kind == tokenEnd }

func (c *cursor) fail() { c.failed, c.token = true, token{offset: len(c.text)} }

// accept passes the given keywords and symbols if all of them come next.
func (c *cursor) accept(texts ...string) bool {
	t := c.token
	for _, text := range texts {
		if !t.is(text) {
			return false
		}
		t = lex(c.text, t.end())
	}
	c.token = t
	return true
}

func (c *cursor) expect(texts ...string) {
	if !c.accept(texts...) {
		c.fail()
	}
}

func (c *cursor) name() string {
	if !c.token.isName() {
		c.fail()
	}
	return unquote(c.next().text)
}
