package poolfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A transcoder turns a line of JSON straight into PackStream, with no Go values in
// between. After an error it is at the end of the line, so every loop stops.
type transcoder struct {
	line string
	at   int
	err  error
	// out takes the parameters. The other two hold a statement and any other string that had escapes.
	out, statement, scratch []byte
	// takesNotes allows an object as a line's last item, and notes then holds it.
	takesNotes bool
	notes      []byte
}

// A collector takes the statements of entries. It keeps no argument.
type collector interface {
	addStatement(text string, params []byte)
	endEntry()
}

const entryForm = `["statement", {"name": value}]`

// entry adds a line to the collector, and reports whether the batch goes on.
func (t *transcoder) entry(b collector, line string) (more bool, err error) {
	t.line, t.at, t.err = line, 0, nil
	t.expect('[', entryForm)
	switch more = !t.accept(']'); {
	case !more:
	case t.peek() == '[':
		for next := true; next && !t.acceptNotes(); next = t.accept(',') {
			t.expect('[', entryForm)
			t.pair(b)
			t.expect(']', afterPair)
		}
		t.expect(']', "a comma or ]")
	default:
		t.pair(b)
		if t.takesNotes && t.accept(',') && !t.acceptNotes() {
			t.fail("want an object with the time and the session")
		}
		t.expect(']', afterPair)
	}
	if t.peek(); t.at < len(t.line) {
		t.fail("want the end of the line")
	}
	if more && t.err == nil {
		b.endEntry()
	}
	return more, t.err
}

const afterPair = "] after the statement and its parameters"

func (t *transcoder) acceptNotes() bool {
	if !t.takesNotes || t.peek() != '{' {
		return false
	}
	t.out = t.out[:0]
	t.value(0)
	t.notes = t.out
	return true
}

// pair reads a statement and its parameters.
func (t *transcoder) pair(b collector) {
	text := t.string(&t.statement, "a statement in double quotes")
	if t.out = t.out[:0]; t.accept(',') {
		if t.peek() != '{' {
			t.fail("want an object of parameters")
		}
		t.value(0)
	}
	if t.err == nil {
		b.addStatement(text, t.out)
	}
}

func (t *transcoder) value(depth int) {
	switch c := t.peek(); {
	case depth > bolt.MaxDepth:
		t.fail("%v", bolt.ErrTooDeep)
	case c == '"':
		t.out = bolt.AppendString(t.out, t.string(&t.scratch, "a string"))
	case c == '-' || isDigit(c):
		t.number()
	case t.accept('['):
		t.container(']', bolt.AppendListHeader, depth)
	case t.accept('{'):
		t.container('}', bolt.AppendMapHeader, depth)
	case t.word("null"):
		t.out = bolt.AppendNull(t.out)
	case t.word("true"), t.word("false"):
		t.out = bolt.AppendBool(t.out, c == 't')
	default:
		t.fail("want a JSON value")
	}
}

// container reads a list or an object. Its header is one byte unless it turns out to be long.
func (t *transcoder) container(closer byte, header func([]byte, int) []byte, depth int) {
	start, n := len(t.out), 0
	if t.out = append(t.out, 0); !t.accept(closer) {
		for next := true; next; next = t.accept(',') {
			if closer == '}' {
				t.out = bolt.AppendString(t.out, t.string(&t.scratch, "a name in double quotes"))
				t.expect(':', "a colon")
			}
			t.value(depth + 1)
			n++
		}
		if !t.accept(closer) {
			t.fail("want a comma or %c", closer)
		}
	}
	t.scratch = header(t.scratch[:0], n)
	t.out = slices.Replace(t.out, start, start+1, t.scratch...)
}

// number keeps an integer an integer, as Cypher tells 1 from 1.0.
func (t *transcoder) number() {
	start := t.at
	t.skipAny("-")
	valid := t.skipAny("0") || t.digits()
	integerEnd := t.at
	if t.skipAny(".") {
		valid = t.digits() && valid
	}
	if t.skipAny("eE") {
		t.skipAny("+-")
		valid = t.digits() && valid
	}
	var err error
	if text := t.line[start:t.at]; t.at == integerEnd {
		var n int64
		n, err = strconv.ParseInt(text, 10, 64)
		t.out = bolt.AppendInt(t.out, n)
	} else {
		var x float64
		x, err = strconv.ParseFloat(text, 64)
		t.out = bolt.AppendFloat(t.out, x)
	}
	if !valid {
		t.fail("want a digit")
	} else if err != nil {
		t.at = start
		t.fail("the number does not fit in 64 bits")
	}
}

func (t *transcoder) digits() bool {
	start := t.at
	for t.at < len(t.line) && isDigit(t.line[t.at]) {
		t.at++
	}
	return t.at > start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// string returns a piece of the line or, if there are escapes, of buffer.
func (t *transcoder) string(buffer *[]byte, want string) string {
	t.expect('"', want)
	plain := t.unescapedRun()
	if t.skipAny(`"`) {
		return plain
	}
	text := (*buffer)[:0]
	text = append(text, plain...)
	for t.skipAny(`\`) {
		text = utf8.AppendRune(text, t.escape())
		text = append(text, t.unescapedRun()...)
	}
	if !t.skipAny(`"`) {
		t.fail("the string does not end, or holds a control character")
	}
	*buffer = text
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func (t *transcoder) unescapedRun() string {
	rest := t.line[t.at:]
	n := 0
	for n < len(rest) && rest[n] != '"' && rest[n] != '\\' && rest[n] >= ' ' {
		n++
	}
	t.at += n
	return rest[:n]
}

// escape reads what follows a backslash.
func (t *transcoder) escape() rune {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if t.skipAny(letters) {
		return rune(meanings[strings.IndexByte(letters, t.line[t.at-1])])
	}
	r := t.codeUnit()
	if !utf16.IsSurrogate(r) {
		return r
	}
	if strings.HasPrefix(t.line[t.at:], `\u`) {
		t.at++
		if r = utf16.DecodeRune(r, t.codeUnit()); r != utf8.RuneError {
			return r
		}
	}
	t.fail("half of a surrogate pair")
	return 0
}

func (t *transcoder) codeUnit() rune {
	const digits = 4
	if t.skipAny("u") && t.at+digits <= len(t.line) {
		if n, err := strconv.ParseUint(t.line[t.at:t.at+digits], 16, 16); err == nil {
			t.at += digits
			return rune(n)
		}
	}
	t.fail("not an escape of JSON")
	return 0
}

// peek skips white space, and returns the next byte or 0.
func (t *transcoder) peek() byte {
	for ; t.at < len(t.line); t.at++ {
		if c := t.line[t.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (t *transcoder) accept(c byte) bool {
	found := t.peek() == c
	if found {
		t.at++
	}
	return found
}

func (t *transcoder) expect(c byte, want string) {
	if !t.accept(c) {
		t.fail("want %s", want)
	}
}

// skipAny passes over the very next byte if it is one of set.
func (t *transcoder) skipAny(set string) bool {
	for i := 0; i < len(set) && t.at < len(t.line); i++ {
		if t.line[t.at] == set[i] {
			t.at++
			return true
		}
	}
	return false
}

func (t *transcoder) word(w string) bool {
	found := strings.HasPrefix(t.line[t.at:], w)
	if found {
		t.at += len(w)
	}
	return found
}

func (t *transcoder) fail(format string, args ...any) {
	if t.err == nil {
		column := utf8.RuneCountInString(strings.TrimRight(t.line[:t.at], "\r\n")) + 1
		t.err = fmt.Errorf("column %d: %s", column, fmt.Sprintf(format, args...))
	}
	t.at = len(t.line)
}
