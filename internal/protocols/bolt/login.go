package bolt

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"
)

// A Login opens a session.
type Login struct {
	// Agent is the client's "name/version".
	Agent          string
	User, Password string
	// Routing is the routing context, and nil for a direct connection.
	Routing map[string]string
}

const utcPatch = "utc"

// Messages returns the requests that log in under version v. Each gets one reply.
func (l Login) Messages(v Version) ([][]byte, error) {
	hello := map[string]any{"user_agent": l.Agent}
	if l.Routing != nil {
		hello["routing"] = l.Routing
	}
	if v.AtLeast(5, 3) {
		hello["bolt_agent"] = map[string]any{"product": l.Agent}
	}
	if v.Major == 4 {
		hello["patch_bolt"] = []any{utcPatch}
	}
	auth := map[string]any{"scheme": "none"}
	if l.User != "" {
		auth = map[string]any{"scheme": "basic", "principal": l.User, "credentials": l.Password}
	}
	if !v.AtLeast(5, 1) {
		maps.Copy(hello, auth)
		message, err := AppendMessage(nil, Hello, hello)
		return [][]byte{message}, err
	}
	first, helloErr := AppendMessage(nil, Hello, hello)
	second, logonErr := AppendMessage(nil, Logon, auth)
	return [][]byte{first, second}, errors.Join(helloErr, logonErr)
}

// NeedsLegacyDateTimes reports, from the metadata of HELLO's reply, whether parameters must
// pass through LegacyDateTimes.
func NeedsLegacyDateTimes(v Version, hello map[string]any) bool {
	patches, _ := hello["patch_bolt"].([]any)
	return v.Major == 4 && !slices.Contains(patches, any(utcPatch))
}

// LegacyDateTimes returns encoded parameters with their zoned date-times in the form of Bolt 4.
// It allocates only if there may be one.
func LegacyDateTimes(params []byte) ([]byte, error) {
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
