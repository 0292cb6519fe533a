package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/version"
)

// Direct returns the protocol of a single server.
func Direct(s protocols.Server) protocols.Protocol { return client{Server: s} }

type client struct {
	protocols.Server
	// routing is the routing context, and nil for a direct connection.
	routing map[string]string
}

func (c client) LogIn(conn io.ReadWriter) (protocols.Codec, error) {
	s := &session{routed: c.routing != nil}
	return s, c.logIn(conn, s)
}

const utcPatch = "utc"

func (c client) logIn(conn io.ReadWriter, s *session) (err error) {
	if s.version, err = shakeHands(conn); err != nil {
		return err
	}
	agent := "benchgraph/" + version.String()
	hello := map[string]any{"user_agent": agent}
	if c.routing != nil {
		hello["routing"] = c.routing
	}
	if s.version.AtLeast(5, 3) {
		hello["bolt_agent"] = map[string]any{"product": agent}
	}
	if s.version.Major == 4 {
		hello["patch_bolt"] = []any{utcPatch}
	}
	auth := map[string]any{"scheme": "none"}
	if c.User != "" {
		auth = map[string]any{"scheme": "basic", "principal": c.User, "credentials": c.Password}
	}
	hasLogon := s.version.AtLeast(5, 1)
	if !hasLogon {
		maps.Copy(hello, auth)
	}
	metadata, err := s.ask(conn, Hello, hello)
	if err == nil && hasLogon {
		_, err = s.ask(conn, Logon, auth)
	}
	if err != nil {
		return fmt.Errorf("log in: %w", err)
	}
	patches, _ := metadata["patch_bolt"].([]any)
	s.legacyDateTimes = s.version.Major == 4 && !slices.Contains(patches, any(utcPatch))
	return nil
}

// ask sends one request outside the timed path, and returns the metadata of its SUCCESS.
func (s *session) ask(conn io.ReadWriter, tag Tag, fields ...any) (map[string]any, error) {
	request, err := AppendMessage(nil, tag, fields...)
	if err == nil {
		_, err = conn.Write(request)
	}
	var m Message
	for buffer := make([]byte, 512); err == nil && m.Tag == 0; {
		var n int
		if n, err = conn.Read(buffer); n > 0 {
			m, _, err = s.reader.Next(buffer[:n])
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil, protocols.ErrClosed
	case err != nil:
		return nil, err
	case m.Tag == Success:
		return m.metadata()
	case m.Tag != Failure:
		return nil, fmt.Errorf("a reply of the unexpected type %#02x", byte(m.Tag))
	}
	refusal, err := m.failure(false)
	if err != nil {
		return nil, err
	}
	return nil, refusal
}

// legacyDateTimes returns encoded parameters with their zoned date-times in the form of Bolt 4.
// It allocates only if there may be one.
func legacyDateTimes(params []byte) ([]byte, error) {
	if !bytes.Contains(params, []byte{tinyStruct | 3, tagOffsetDateTime}) && !bytes.Contains(params, []byte{tinyStruct | 3, tagZonedDateTime}) {
		return params, nil
	}
	value, err := DecodeValue(params)
	if err != nil {
		return nil, err
	}
	return AppendValue(nil, withLegacyDateTimes(value))
}

func withLegacyDateTimes(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withLegacyDateTimes(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withLegacyDateTimes(v[key])
		}
	case time.Time:
		if zone, offset := v.Zone(); zone == offsetZone {
			return Structure{tagLegacyOffsetDateTime, []any{wallClock(v).Unix(), v.Nanosecond(), offset}}
		}
		return Structure{tagLegacyZonedDateTime, []any{wallClock(v).Unix(), v.Nanosecond(), v.Location().String()}}
	}
	return value
}
