package cypher

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// A Statement is one statement of a script.
type Statement struct {
	// Text runs from the first token to the last, without the semicolon. Outside quotes its lines end in LF.
	Text string
	// Line is where Text begins.
	Line int
	// Comments holds the text of the comments above the statement, a line each.
	Comments []string
	// Command marks a line for a shell, such as :begin. BEGIN, COMMIT, ROLLBACK and
	// SCHEMA AWAIT on a line of their own are given in that form too.
	Command bool
}

// maxComments is how many lines of comment a statement keeps.
const maxComments = 100

// maxNesting bounds the brackets that are open at once. Servers parse them by recursion.
const maxNesting = 200

// ErrTooDeep says that a statement is nested past the limit.
var ErrTooDeep = fmt.Errorf("the brackets of the Cypher are nested deeper than the limit of %d", maxNesting)

// A Splitter cuts a script into statements as it reads. Statements end at a semicolon outside
// strings, names and comments. A statement may be textfile.MaxLine bytes long and maxNesting deep.
type Splitter struct {
	lines   *textfile.Lines
	perLine bool

	// rest is the unread part of the current line, with LF in place of its ending.
	rest, ending string
	// open is the quote or the * of a comment that is not yet closed, and opened is its line.
	open   byte
	opened int

	current Statement
	text    []byte
	// solid is the length of text up to its last token.
	solid int
	// depth counts the open brackets of a command.
	depth int
}

// NewSplitter returns a splitter for UTF-8 text. Its errors are input errors at a line of name.
// With perLine, which OnePerLine decides, a statement also ends with its line.
func NewSplitter(r io.Reader, name string, perLine bool) *Splitter {
	return &Splitter{lines: linesOf(r, name), perLine: perLine}
}

// linesOf lets NUL through, which a string may hold.
func linesOf(r io.Reader, name string) *textfile.Lines {
	lines := textfile.NewLines(r, name)
	lines.KeepNUL = true
	return lines
}

// Split returns all statements of a short text.
func Split(text, name string) ([]Statement, error) {
	var statements []Statement
	for s := NewSplitter(strings.NewReader(text), name, OnePerLine(strings.NewReader(text))); ; {
		statement, err := s.Next()
		if errors.Is(err, io.EOF) {
			return statements, nil
		}
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
}

// Next returns the next statement, or io.EOF.
func (s *Splitter) Next() (Statement, error) {
	for {
		if s.rest == "" {
			if err := s.readLine(); err != nil {
				return s.finish(err)
			}
		}
		ended, err := s.scan()
		if err != nil {
			return Statement{}, err
		}
		if len(s.text) > textfile.MaxLine {
			return Statement{}, s.tooLong()
		}
		if ended && s.solid > 0 {
			return s.take()
		}
	}
}

func (s *Splitter) readLine() error {
	line, err := s.lines.Next()
	if err != nil {
		return err
	}
	body := strings.TrimRight(line, "\r\n")
	if s.rest, s.ending = line, line[len(body):]; s.ending != "\n" {
		s.rest = body + "\n"
	}
	if s.solid == 0 && s.open == 0 {
		if command := oldCommand(s.rest); command != "" {
			s.rest = command + "\n"
		}
	}
	return nil
}

// oldCommand returns a line such as BEGIN in today's form, or nothing.
func oldCommand(line string) string {
	c := newCursor(line)
	command := strings.ToLower(c.token.text)
	if c.accept("BEGIN") || c.accept("COMMIT") || c.accept("ROLLBACK") || c.accept("SCHEMA", "AWAIT") {
		if c.accept(";"); c.done() {
			return ":" + command
		}
	}
	return ""
}

// scan reads on in the line and reports whether a statement ends there.
func (s *Splitter) scan() (bool, error) {
	for s.rest != "" {
		if s.open != 0 {
			s.scanOpen()
			continue
		}
		n := strings.IndexAny(s.rest, ";'\"`/\x00")
		if n < 0 {
			n = len(s.rest)
		}
		s.plain(n)
		switch {
		case s.rest == "":
		case s.rest[0] == 0:
			return false, textfile.Errorf(s.lines.Name, s.lines.Number, "%w", textfile.ErrNUL)
		case s.rest[0] == ';':
			s.rest = s.rest[1:]
			// A comment after the semicolon is not about the next statement.
			if strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), "//") {
				s.rest = ""
			}
			return true, nil
		case strings.HasPrefix(s.rest, "//"):
			s.comment(len(s.rest))
		case strings.HasPrefix(s.rest, "/*"):
			s.open, s.opened = '*', s.lines.Number
			s.comment(2)
		case s.rest[0] == '/':
			s.code(1)
		default:
			s.open, s.opened = s.rest[0], s.lines.Number
			s.code(1)
		}
	}
	return s.open == 0 && (s.perLine || s.current.Command && s.depth <= 0), nil
}

// plain moves n bytes without quotes or comments into the statement.
func (s *Splitter) plain(n int) {
	part := s.rest[:n]
	if s.solid == 0 {
		c := newCursor(part)
		// :auto asks for a transaction of the statement's own, which every statement gets.
		if c.accept(":", "auto") {
			s.rest, n = s.rest[c.token.offset:], n-c.token.offset
		}
		s.current.Command = c.token.is(":")
	}
	if s.current.Command {
		for c := newCursor(part); !c.done(); {
			s.depth += c.next().nesting()
		}
	}
	s.code(n)
}

// scanOpen reads up to the end of the open string, name or comment, or of the line.
func (s *Splitter) scanOpen() {
	if s.open == '*' {
		n := len(s.rest)
		if at := strings.Index(s.rest, "*/"); at >= 0 {
			n, s.open = at+2, 0
		}
		s.comment(n)
		return
	}
	n := 0
	for ; n < len(s.rest) && s.open != 0; n++ {
		if s.rest[n] == s.open {
			s.open = 0
		} else if s.rest[n] == '\\' && s.open != '`' {
			n++
		}
	}
	s.code(min(n, len(s.rest)))
	if s.open != 0 {
		s.text = append(s.text[:len(s.text)-1], s.ending...)
	}
}

// code moves n bytes of the line into the statement.
func (s *Splitter) code(n int) {
	part := s.rest[:n]
	s.rest = s.rest[n:]
	if s.solid == 0 {
		part, s.current.Line = part[skipBlank(part, 0):], s.lines.Number
	}
	if solid := strings.TrimRight(part, " \t\n"); solid != "" {
		s.solid = len(s.text) + len(solid)
	}
	s.text = append(s.text, part...)
}

// comment passes n bytes of comment.
func (s *Splitter) comment(n int) {
	part := s.rest[:n]
	s.rest = s.rest[n:]
	if s.solid > 0 {
		s.text = append(s.text, part...)
	} else if part = strings.Trim(part, "/* \t\n"); part != "" {
		s.current.Comments = s.current.Comments[max(0, len(s.current.Comments)+1-maxComments):]
		s.current.Comments = append(s.current.Comments, part)
	}
}

func (s *Splitter) take() (Statement, error) {
	statement := s.current
	statement.Text = string(s.text[:s.solid])
	s.current, s.text, s.solid, s.depth = Statement{}, s.text[:0], 0, 0
	if at := tooDeepAt(statement.Text); at >= 0 {
		return Statement{}, textfile.Errorf(s.lines.Name, statement.Line+strings.Count(statement.Text[:at], "\n"), "%w", ErrTooDeep)
	}
	return statement, nil
}

// tooDeepAt returns the offset of the first bracket past maxNesting, or -1.
func tooDeepAt(text string) int {
	if len(text) <= maxNesting || strings.Count(text, "(")+strings.Count(text, "[")+strings.Count(text, "{") <= maxNesting {
		return -1
	}
	for c, depth := newCursor(text), 0; !c.done(); c.next() {
		if depth = max(0, depth+c.token.nesting()); depth > maxNesting {
			return c.token.offset
		}
	}
	return -1
}

func (s *Splitter) finish(err error) (Statement, error) {
	switch {
	case !errors.Is(err, io.EOF):
		return Statement{}, err
	case s.open == '*':
		return Statement{}, textfile.Errorf(s.lines.Name, s.opened, "the comment that opens here is never closed")
	case s.open != 0:
		return Statement{}, textfile.Errorf(s.lines.Name, s.current.Line, "a quote (%c) in this statement is never closed; the last one opens on line %d", s.open, s.opened)
	case s.solid > 0:
		return s.take()
	}
	return Statement{}, io.EOF
}

func (s *Splitter) tooLong() error {
	return textfile.Errorf(s.lines.Name, s.current.Line,
		"the statement is longer than the limit of %d MiB; is a semicolon or a closing quote missing?", textfile.MaxLine>>20)
}
