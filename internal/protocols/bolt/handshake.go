package bolt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// A Version is a version of the protocol.
type Version struct{ Major, Minor byte }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// AtLeast reports whether v is major.minor or later.
func (v Version) AtLeast(major, minor byte) bool {
	return cmp.Or(cmp.Compare(v.Major, major), cmp.Compare(v.Minor, minor)) >= 0
}

// Magic opens every Bolt connection.
const Magic = "\x60\x60\xB0\x17"

// Handshake is what a client sends first. It offers 5.0 to 5.8, then 4.3 and 4.4.
const Handshake = Magic + "\x00\x08\x08\x05" + "\x00\x01\x04\x04" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// shakeHands sends Handshake, and returns the version that the server chose.
func shakeHands(conn io.ReadWriter) (Version, error) {
	if _, err := io.WriteString(conn, Handshake); err != nil {
		return Version{}, err
	}
	var answer [4]byte
	if _, err := io.ReadFull(conn, answer[:]); err != nil {
		return Version{}, fmt.Errorf("no Bolt handshake: %w; the server may be starting, or want TLS (bolt+s), or not speak Bolt", err)
	}
	v := Version{Major: answer[3], Minor: answer[2]}
	offered := v.Major == 5 && v.Minor <= 8 || v.Major == 4 && (v.Minor == 3 || v.Minor == 4)
	const tlsAlert = 0x15
	switch {
	case offered && answer[0] == 0 && answer[1] == 0:
		return v, nil
	case string(answer[:]) == "HTTP":
		return v, errors.New("an HTTP server answered: use the Bolt port, usually 7687")
	case answer[0] == tlsAlert && answer[1] == 3:
		return v, errors.New("the server wants TLS: use bolt+s or bolt+ssc")
	// Memgraph refuses with a FAILURE message.
	case answer == [4]byte{}, bytes.HasSuffix(answer[:], []byte{tinyStruct | 1, byte(Failure)}):
		return v, errors.New("the server speaks no Bolt version from 4.3 to 5.8")
	}
	return v, fmt.Errorf("not a Bolt server: it answered the handshake with %q", answer[:])
}
