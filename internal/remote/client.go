package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/benchgraph/benchgraph/internal/remote/wire"
)

// A link is the standard input and output of one boltclient. Closing it ends that program.
type link interface {
	io.ReadWriteCloser
	// name is what the user knows the client by, such as "pod x".
	name() string
	// explain says why the link broke, in the words of whatever ran the client. It may be empty.
	explain() string
}

var errSilent = errors.New("it said nothing")

// A client is one boltclient of a fleet.
type client struct {
	link
	// ahead is how far its clock is ahead of this machine's. The error of that is at most half of bestTrip.
	ahead time.Duration
	// bestTrip and usualTrip are the shortest and the median time of a message there and back.
	bestTrip, usualTrip time.Duration
}

// An event is a message from a client, or the end of its link.
type event struct {
	wire.Message
	from     int
	received time.Time
	lost     error
}

// send drops a message for a broken link, which listen reports.
func (c *client) send(m wire.Message) error {
	line, err := json.Marshal(m)
	if err == nil {
		_, _ = c.Write(append(line, '\n'))
	}
	return err
}

// listen passes on messages until the link ends, and ends a link on which nothing arrives for too long.
func (c *client) listen(silence time.Duration, deliver func(event)) {
	watchdog := time.AfterFunc(silence, func() { _ = c.Close() })
	decoder := json.NewDecoder(watchedReader{c, watchdog, silence})
	for {
		var e event
		err := decoder.Decode(&e.Message)
		e.received = time.Now()
		if alive := watchdog.Stop(); err != nil {
			if !alive {
				err = fmt.Errorf("%w for %s", errSilent, silence)
			}
			deliver(event{lost: err})
			return
		}
		if e.Kind != wire.Alive {
			deliver(e)
		}
	}
}

// A watchedReader gives each read its own time, so that a long message may take as long as it needs.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
	silence  time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.silence)
	return r.Reader.Read(p)
}

// loss is the error for a link that ended with cause.
func (c *client) loss(cause error) error {
	if _, garbled := errors.AsType[*json.SyntaxError](cause); garbled {
		return fmt.Errorf("%s does not answer as boltclient does (is that the image's entry point?): %w", c.name(), cause)
	}
	switch reason := c.explain(); {
	case reason == "":
		return fmt.Errorf("lost %s: %w", c.name(), cause)
	case errors.Is(cause, errSilent):
		return fmt.Errorf("lost %s: %w, and then %s", c.name(), cause, reason)
	default:
		return fmt.Errorf("%s %s", c.name(), reason)
	}
}
