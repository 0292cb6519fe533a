// Package bolt speaks the Bolt protocol, versions 4.3 to 5.8, as bytes in and
// bytes out: the handshake, PackStream values, messages and their framing.
//
// Direct and Routed are the load client's protocols. The package knows nothing of sockets. Encoders append
// to a caller's buffer, and a Reader takes replies in pieces of any size, so a caller that reuses its
// buffers allocates nothing.
package bolt

import (
	"encoding/binary"
	"math"
)

// PackStream's markers. Each sized form is followed by its 16- and 32-bit forms.
const (
	tinyString = 0x80
	tinyList   = 0x90
	tinyMap    = 0xA0
	tinyStruct = 0xB0

	markNull    = 0xC0
	markFloat   = 0xC1
	markFalse   = 0xC2
	markTrue    = 0xC3
	markInt8    = 0xC8
	markInt16   = 0xC9
	markInt32   = 0xCA
	markInt64   = 0xCB
	markBytes8  = 0xCC
	markString8 = 0xD0
	markList8   = 0xD4
	markMap8    = 0xD8
)

// AppendNull appends null.
func AppendNull(dst []byte) []byte { return append(dst, markNull) }

// AppendBool appends v.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, markTrue)
	}
	return append(dst, markFalse)
}

// AppendInt appends v in its shortest form.
func AppendInt(dst []byte, v int64) []byte {
	switch {
	case v >= -16 && v <= math.MaxInt8:
		return append(dst, byte(v))
	case v == int64(int8(v)):
		return append(dst, markInt8, byte(v))
	case v == int64(int16(v)):
		return append(dst, markInt16, byte(v>>8), byte(v))
	case v == int64(int32(v)):
		return binary.BigEndian.AppendUint32(append(dst, markInt32), uint32(v))
	}
	return binary.BigEndian.AppendUint64(append(dst, markInt64), uint64(v))
}

// AppendFloat appends v.
func AppendFloat(dst []byte, v float64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, markFloat), math.Float64bits(v))
}

// AppendString appends v.
func AppendString(dst []byte, v string) []byte {
	return append(AppendStringHeader(dst, len(v)), v...)
}

// AppendStringHeader starts a string. The caller appends its n bytes of UTF-8.
func AppendStringHeader(dst []byte, n int) []byte {
	return appendHeader(dst, tinyString, markString8, n)
}

// AppendBytes appends a byte array.
func AppendBytes(dst, v []byte) []byte {
	return append(appendSize(dst, markBytes8, len(v)), v...)
}

// AppendListHeader starts a list. The caller appends its n items.
func AppendListHeader(dst []byte, n int) []byte { return appendHeader(dst, tinyList, markList8, n) }

// AppendMapHeader starts a map. The caller appends its n keys, each followed by its value.
func AppendMapHeader(dst []byte, n int) []byte { return appendHeader(dst, tinyMap, markMap8, n) }

// AppendStructHeader starts a structure or a message. The caller appends its fields, at most 15.
func AppendStructHeader(dst []byte, tag byte, fields int) []byte {
	return append(dst, tinyStruct|byte(fields), tag)
}

func appendHeader(dst []byte, tiny, mark8 byte, n int) []byte {
	if n < 16 {
		return append(dst, tiny|byte(n))
	}
	return appendSize(dst, mark8, n)
}

func appendSize(dst []byte, mark8 byte, n int) []byte {
	switch {
	case n <= math.MaxUint8:
		return append(dst, mark8, byte(n))
	case n <= math.MaxUint16:
		return append(dst, mark8+1, byte(n>>8), byte(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, mark8+2), uint32(n))
}
