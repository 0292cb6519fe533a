// Package sql reads as much of PostgreSQL's SQL as a benchmark needs: it splits texts into statements,
// and finds their writes, their $named parameters and the clauses that order and cut their rows.
package sql

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenSymbol tokenKind = iota
	// tokenWord is a keyword, a bare name or a number.
	tokenWord
	tokenQuoted
	tokenString
	tokenParameter
	// tokenOpen is a quote or a comment that is never closed.
	tokenOpen
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

func (t token) end() int { return t.offset + len(t.text) }

// is reports whether the token is one of the keywords, in any letter case, or one of the symbols.
func (t token) is(texts ...string) bool {
	return (t.kind == tokenWord || t.kind == tokenSymbol) && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(t.text, text) })
}

// plain is the token as the server takes it: a bare name in lower case, and a quoted one without its quotes.
func (t token) plain() string {
	switch t.kind {
	case tokenWord:
		return strings.ToLower(t.text)
	case tokenQuoted:
		return strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	}
	return t.text
}

// lex returns the tokens of a text, without blanks and comments.
func lex(text string) (tokens []token) {
	for at := 0; at < len(text); {
		kind, n, blank := next(text[at:])
		if n < 0 {
			return append(tokens, token{tokenOpen, text[at:], at})
		}
		if !blank {
			tokens = append(tokens, token{kind, text[at : at+n], at})
		}
		at += n
	}
	return tokens
}

// next measures what a text starts with. The length is negative if that never ends.
func next(text string) (kind tokenKind, length int, blank bool) {
	switch c := text[0]; {
	case c == ' ' || c >= '\t' && c <= '\r':
		return 0, 1, true
	case strings.HasPrefix(text, "--"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return 0, end, true
		}
		return 0, len(text), true
	case strings.HasPrefix(text, "/*"):
		return 0, commentLength(text), true
	case c == '"':
		return tokenQuoted, quotedLength(text, 0, false), false
	case c == '\'':
		return tokenString, quotedLength(text, 0, false), false
	case strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'"):
		return tokenString, quotedLength(text, 1, true), false
	case c == '$':
		kind, length = afterDollar(text)
		return kind, length, false
	case isWordByte(c):
		for length < len(text) && (isWordByte(text[length]) || text[length] == '$') {
			length++
		}
		return tokenWord, length, false
	}
	return tokenSymbol, 1, false
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

// afterDollar tells a $parameter from a $tag$string$tag$.
func afterDollar(text string) (tokenKind, int) {
	n := 1
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	switch {
	case n < len(text) && text[n] == '$':
		tag := text[:n+1]
		if end := strings.Index(text[len(tag):], tag); end >= 0 {
			return tokenString, end + 2*len(tag)
		}
		return tokenString, -1
	case n > 1:
		return tokenParameter, n
	}
	return tokenSymbol, 1
}

func quotedLength(text string, open int, backslashes bool) int {
	for i := open + 1; i < len(text); i++ {
		doubled := text[i] == text[open] && i+1 < len(text) && text[i+1] == text[open]
		if doubled || backslashes && text[i] == '\\' {
			i++
		} else if text[i] == text[open] {
			return i + 1
		}
	}
	return -1
}

// commentLength allows for comments within comments.
func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}
