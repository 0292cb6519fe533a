package yamlfile

// This file holds the cases in which the YAML library would silently lose a part of the file.

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// startsEmptyDocument finds a --- with only comments up to the next. The parser would drop the rest of the file there.
func startsEmptyDocument(t *token.Token) bool {
	if t.Type != token.DocumentHeaderType {
		return false
	}
	for t.NextType() == token.CommentType {
		t = t.Next
	}
	return t.NextType() == token.DocumentHeaderType
}

var (
	innerTab  = regexp.MustCompile(`\S *\t[ \t]*\S`)
	lineBreak = regexp.MustCompile(`[ \t]*\n\s*`)
)

// unquotedText restores the tabs between words, which the lexer leaves out.
func unquotedText(t *token.Token) string {
	if !strings.Contains(t.Origin, "\t") || !innerTab.MatchString(t.Origin) {
		return t.Value
	}
	return lineBreak.ReplaceAllStringFunc(strings.TrimSpace(t.Origin), func(gap string) string {
		if blank := strings.Count(gap, "\n") - 1; blank > 0 {
			return strings.Repeat("\n", blank)
		}
		return " "
	})
}
