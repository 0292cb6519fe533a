package replay

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// parseClientLine reads one of boltclient's lines, with its time and session if it has them.
func (r *Reader) parseClientLine(line string) (*Entry, error) {
	statements, notes, err := r.json.Read(line)
	if err != nil || len(statements) == 0 {
		return nil, err
	}
	e := &Entry{Statements: statements}
	c := bolt.NewCursor(notes)
	for n := c.Next().N; n > 0 && err == nil; n-- {
		switch key, value := c.Key(), c.Next(); {
		case string(key) != "time" && string(key) != "session":
			err = errors.New(`the object at the end of a line takes only "time" and "session"`)
		case value.Kind == bolt.KindNull:
		case string(key) == "time":
			err = e.setTime(&c, value)
		case value.Kind == bolt.KindString:
			e.Session = string(c.Take(value))
		case value.Kind == bolt.KindInt:
			e.Session = strconv.FormatInt(value.N, 10)
		case value.Kind == bolt.KindFloat:
			// A data frame writes the session 7 as 7.0.
			e.Session = strconv.FormatFloat(value.Float(), 'f', -1, 64)
		default:
			err = errors.New("the session must be a string or a number")
		}
	}
	return e, err
}

// latestSecond, in the year 2255, keeps nanoseconds within an int64.
const latestSecond = 9e9

func (e *Entry) setTime(c *bolt.Cursor, value bolt.Token) error {
	seconds := float64(value.N)
	switch value.Kind {
	case bolt.KindString:
		return e.setDate(string(c.Take(value)))
	case bolt.KindFloat:
		seconds = value.Float()
	case bolt.KindInt:
	default:
		return errors.New("the time must be a number of seconds, or a date and time")
	}
	if seconds < 0 || seconds > latestSecond {
		return errors.New("the time is negative or too large: it counts seconds, not milliseconds")
	}
	// Beside the seconds since 1970, a float holds only microseconds exactly.
	e.start = int64(math.Round(seconds*1e6)) * int64(time.Microsecond)
	e.timed = true
	return nil
}

// setDate takes RFC 3339 and Neo4j's form. Either may have any fraction of a second.
func (e *Entry) setDate(text string) error {
	for _, layout := range []string{"2006-01-02 15:04:05Z0700", time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil && t.Unix() >= 0 && t.Unix() <= latestSecond {
			e.start = t.UnixNano()
			e.timed = true
			return nil
		}
	}
	return errors.New("the time is text, but not a date and time with a zone, such as 2026-03-01T12:00:00.250Z")
}
