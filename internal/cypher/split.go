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
	// Text runs from the first token to the last, without the semicolon. Its lines end in LF.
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
// strings, names and comments; in a file without semicolons where every line is a statement, at
// the end of the line. A statement may be textfile.MaxLine bytes long and maxNesting deep.
type Splitter struct {
	lines   *textfile.Lines
	next    func() (string, error)
	perLine bool

	// rest is the unread part of the line with that number.
	rest string
	line int
	// open is the quote or the * of a comment that is not yet closed, and opened is its line.
	open   byte
	opened int

	current Statement
	text    []byte
	// solid is the length of text up to its last token.
	solid int
}

// NewSplitter returns a splitter for UTF-8 text. Its errors are input errors at a line of name.
func NewSplitter(r io.Reader, name string) *Splitter {
	return &Splitter{lines: textfile.NewLines(r, name)}
}

// Split returns all statements of a short text.
func Split(text, name string) ([]Statement, error) {
	var statements []Statement
	for s := NewSplitter(strings.NewReader(text), name); ; {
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
	if s.next == nil {
		sample, err := s.lines.Sample(sampleLines, sampleBytes)
		if err != nil {
			return Statement{}, err
		}
		s.next, s.perLine = textfile.Replay(sample, s.lines.Next), onePerLine(sample)
	}
	for {
		if s.rest == "" {
			if err := s.readLine(); err != nil {
				return s.finish(err)
			}
		}
		ended := s.scan()
		if len(s.text) > textfile.MaxLine {
			return Statement{}, s.tooLong()
		}
		if ended && s.solid > 0 {
			return s.take()
		}
	}
}

func (s *Splitter) readLine() (err error) {
	if s.rest, err = s.next(); err != nil {
		return err
	}
	s.line++
	if body := strings.TrimRight(s.rest, "\r\n"); s.rest[len(body):] != "\n" {
		s.rest = body + "\n"
	}
	if s.solid == 0 && s.open == 0 {
		if command := shellCommand(s.rest); command != "" {
			s.rest, s.current.Command = command+"\n", true
		}
	}
	return nil
}

// shellCommand returns the line as a command of cypher-shell, or nothing.
func shellCommand(line string) string {
	c := newCursor(line)
	if c.token.is(":") {
		return strings.TrimSpace(line)
	}
	command := strings.ToLower(c.token.text)
	if c.accept("BEGIN") || c.accept("COMMIT") || c.accept("ROLLBACK") || c.accept("SCHEMA", "AWAIT") {
		if c.accept(";"); c.done() {
			return ":" + command
		}
	}
	return ""
}

// scan reads on in the line and reports whether a statement ends there.
func (s *Splitter) scan() bool {
	for s.rest != "" {
		if s.open != 0 {
			s.scanOpen()
			continue
		}
		n := strings.IndexAny(s.rest, ";'\"`/")
		if n < 0 {
			n = len(s.rest)
		}
		s.code(n)
		switch {
		case s.rest == "":
		case s.rest[0] == ';':
			s.rest = s.rest[1:]
			// A comment after the semicolon is not about the next statement.
			if strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), "//") {
				s.rest = ""
			}
			return true
		case strings.HasPrefix(s.rest, "//"):
			s.comment(len(s.rest))
		case strings.HasPrefix(s.rest, "/*"):
			s.open, s.opened = '*', s.line
			s.comment(2)
		case s.rest[0] == '/':
			s.code(1)
		default:
			s.open, s.opened = s.rest[0], s.line
			s.code(1)
		}
	}
	return s.open == 0 && (s.perLine || s.current.Command)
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
}

// code moves n bytes of the line into the statement.
func (s *Splitter) code(n int) {
	part := s.rest[:n]
	s.rest = s.rest[n:]
	if s.solid == 0 {
		part, s.current.Line = part[skipBlank(part, 0):], s.line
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
	s.current, s.text, s.solid = Statement{}, s.text[:0], 0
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
