package bolt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	// Parsers list every token that could have come next. A long list says nothing.
	longExpectation = regexp.MustCompile(`(?: expecting \{.{60,}\}|: expected .{100,}?( \(line \d))`)
	// The first form is Memgraph 3's, and the second Memgraph 2's. Both count from 1.
	placeOfError  = regexp.MustCompile(`^(?:Error on line (\d+) position (\d+)\. The underlying parsing error is|line (\d+):(\d+)) `)
	planPrefix    = regexp.MustCompile(`^(EXPLAIN|PROFILE) `)
	wordOrLiteral = regexp.MustCompile(`'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|\w+|.`)
)

// ShortenSyntaxError drops a long list of expected tokens from a server's message.
func ShortenSyntaxError(message string) string {
	return longExpectation.ReplaceAllString(message, "$1")
}

// PointAtSyntaxError quotes, under a message that gives only a line and a column, that place of the statement with a caret.
func PointAtSyntaxError(message, statement string) string {
	place := placeOfError.FindStringSubmatch(message)
	if place == nil {
		return message
	}
	line, _ := strconv.Atoi(place[1] + place[3])
	column, _ := strconv.Atoi(place[2] + place[4])
	column--
	// The prefix is ours, and not in the text that the user will look at.
	prefix := planPrefix.FindString(statement)
	if line == 1 {
		column -= len(prefix)
	}
	lines := strings.Split(statement[len(prefix):], "\n")
	if line < 1 || line > len(lines) || column < 0 || column > utf8.RuneCountInString(lines[line-1]) {
		return message
	}
	return fmt.Sprintf("%s (line %d, column %d)\n%s", message[len(place[0]):], line, column+1, excerpt(lines[line-1], column))
}

// excerpt returns the part of a line around a column, and a line with a caret under that.
// It cuts no word or literal in two, since half of a secret would no longer be recognised and hidden.
func excerpt(line string, column int) string {
	const before, after = 48, 24
	line = strings.NewReplacer("\t", " ", "\r", " ").Replace(line)
	at := len(string([]rune(line)[:column]))
	start, end := at, at
	for _, token := range wordOrLiteral.FindAllStringIndex(line, -1) {
		if token[0] >= at-before {
			start = min(start, token[0])
		}
		if token[1] <= at+after {
			end = max(end, token[1])
		}
	}
	lead, tail := line[start:at], strings.TrimRight(line[at:end], " ")
	if start > 0 {
		lead = "…" + lead
	}
	if end < len(line) {
		tail += "…"
	}
	return lead + tail + "\n" + strings.Repeat(" ", utf8.RuneCountInString(lead)) + "^"
}
