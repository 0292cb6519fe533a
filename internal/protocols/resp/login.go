package resp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// New returns the protocol of a FalkorDB server.
func New(s protocols.Server) protocols.Protocol { return client{s} }

type client struct{ protocols.Server }

func (c client) LogIn(conn io.ReadWriter) (_ protocols.Codec, err error) {
	switch {
	case c.User != "":
		_, err = ask(conn, "AUTH", c.User, c.Password)
	case c.Password != "":
		_, err = ask(conn, "AUTH", c.Password)
	}
	if err != nil {
		return nil, fmt.Errorf("log in: %w", err)
	}
	return &session{}, nil
}

// Check encodes the request, which is what finds a value that FalkorDB cannot take.
func (client) Check(r protocols.Request) error {
	_, err := new(session).Start(nil, r)
	return err
}

// setting reads a number of the module's configuration.
func setting(conn io.ReadWriter, name string) (int64, error) {
	value, err := ask(conn, "GRAPH.CONFIG", "GET", name)
	if err != nil {
		return 0, fmt.Errorf("ask FalkorDB for its limit %s: %w", name, err)
	}
	return strconv.ParseInt(value, 10, 64)
}

// ask sends a command outside the timed path. The reply must end in a status or an integer, which it returns.
func ask(conn io.ReadWriter, command ...string) (string, error) {
	request := appendHeader(nil, '*', len(command))
	if _, err := conn.Write(appendStrings(request, command...)); err != nil {
		return "", err
	}
	// The longest reply is an array of a name and a number.
	const mostLines = 4
	lines := bufio.NewScanner(conn)
	for i := 0; i < mostLines && lines.Scan(); i++ {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "+"), strings.HasPrefix(line, ":"):
			return line[1:], nil
		case strings.HasPrefix(line, "-"):
			return "", classify(line[1:])
		case i == mostLines-1, i == 0 && !strings.HasPrefix(line, "*"):
			return "", errors.New("the answer is not that of a Redis server with FalkorDB")
		}
	}
	err := lines.Err()
	if err == nil {
		err = io.EOF
	}
	return "", fmt.Errorf("no answer: %w; the server may want TLS (rediss), or not be Redis", err)
}

func appendHeader(dst []byte, kind byte, size int) []byte {
	return append(strconv.AppendInt(append(dst, kind), int64(size), 10), "\r\n"...)
}

func appendStrings(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(append(appendHeader(dst, '$', len(text)), text...), "\r\n"...)
	}
	return dst
}
