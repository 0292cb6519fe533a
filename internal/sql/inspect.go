package sql

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Quote returns a name as an identifier, whatever it holds.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Literal returns a text as a string, whatever the server's standard_conforming_strings is.
func Literal(text string) string {
	return "E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"
}

// Split returns the statements of a text, without their semicolons.
func Split(text string) (statements []string, err error) {
	for tokens := lex(text); len(tokens) > 0; {
		if tokens[len(tokens)-1].kind == tokenOpen {
			return nil, errors.New("a quote or a comment in the SQL is never closed")
		}
		statement, rest := cutAt(tokens, ";")
		if len(statement) > 0 {
			statements = append(statements, text[statement[0].offset:statement[len(statement)-1].end()])
		}
		tokens = rest[min(1, len(rest)):]
	}
	return statements, nil
}

// cutAt splits tokens before the first of the keywords or symbols.
func cutAt(tokens []token, texts ...string) (before, from []token) {
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.is(texts...) }); at >= 0 {
		return tokens[:at], tokens[at:]
	}
	return tokens, nil
}

// Number returns a statement with $1, $2 and so on in place of its parameters, and their names in that order.
func Number(text string) (numbered string, names []string) {
	var out strings.Builder
	numbers, copied := map[string]int{}, 0
	for _, t := range lex(text) {
		if t.kind != tokenParameter {
			continue
		}
		name := t.text[1:]
		if numbers[name] == 0 {
			names = append(names, name)
			numbers[name] = len(names)
		}
		out.WriteString(text[copied:t.offset] + "$" + strconv.Itoa(numbers[name]))
		copied = t.end()
	}
	return out.String() + text[copied:], names
}

// Parameters returns the names of the parameters that a statement uses, in order of first use.
func Parameters(text string) []string {
	_, names := Number(text)
	return names
}

// StartsWith reports whether a statement's first word is one of these.
func StartsWith(text string, words ...string) bool {
	tokens := lex(text)
	return len(tokens) > 0 && tokens[0].is(words...)
}

// ChangesRows reports whether a statement has a clause that changes rows. It cannot see into functions.
func ChangesRows(text string) bool {
	var before token
	for _, t := range lex(text) {
		// These words are free to be names elsewhere, and FOR UPDATE only locks.
		if t.is("INSERT", "UPDATE", "DELETE", "MERGE") && (before.text == "" || before.is("(", ")")) {
			return true
		}
		before = t
	}
	return false
}

// IsCommand reports whether a statement is about the server or the schema, or calls a procedure, and so has no plan.
func IsCommand(text string) bool {
	return !StartsWith(text, "SELECT", "WITH", "VALUES", "TABLE", "(", "INSERT", "UPDATE", "DELETE", "MERGE")
}

// Writes reports whether a statement visibly changes something, as SELECT INTO and any command but SHOW do.
func Writes(text string) bool {
	if IsCommand(text) {
		return !StartsWith(text, "SHOW")
	}
	return ChangesRows(text) || slices.ContainsFunc(lex(text), func(t token) bool { return t.is("INTO") })
}

// Calls returns the names that stand before a bracket, among which are all the functions that the text calls.
func Calls(text string) (names []string) {
	tokens := lex(text)
	for i := 1; i < len(tokens); i++ {
		if name := tokens[i-1]; tokens[i].is("(") && (name.kind == tokenWord || name.kind == tokenQuoted) {
			names = append(names, name.plain())
		}
	}
	return names
}
