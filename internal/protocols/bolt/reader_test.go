package bolt

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

type seen struct {
	Tag     Tag
	Records int64
	Encoded string
}

// readAll feeds a stream to a reader in pieces of the sizes that next gives.
func readAll(stream []byte, keep bool, next func() int) (messages []seen, err error) {
	r := Reader{KeepRecords: keep}
	for len(stream) > 0 {
		n := min(next(), len(stream))
		for data := stream[:n:n]; len(data) > 0; {
			var m Message
			if m, data, err = r.Next(data); err != nil {
				return messages, err
			}
			if m.Tag != 0 {
				messages = append(messages, seen{m.Tag, m.Records, string(m.encoded)})
			}
		}
		stream = stream[n:]
	}
	return messages, nil
}

func TestMessagesAreFoundHoweverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func() int { return rapid.SampledFrom([]int{1, 2, 3, 7, 50, 4000, 4000}).Draw(t, "size") }
		keep := rapid.Bool().Draw(t, "keep")
		var stream []byte
		var want []seen
		var skipped int64
		for _, tag := range rapid.SliceOf(rapid.SampledFrom([]Tag{Record, Record, Record, Success, Failure, 0})).Draw(t, "tags") {
			var message []byte
			if tag != 0 { // otherwise a keep-alive
				message, _ = AppendValue(nil, Structure{byte(tag), []any{[]any{rapid.SampledFrom([]any{0, 1, "\x00\x00\x00\x04\xB1\x71"}).Draw(t, "value")}}})
			}
			for chunk := range slices.Chunk(message, size()) {
				stream = append(binary.BigEndian.AppendUint16(stream, uint16(len(chunk))), chunk...)
			}
			if stream = append(stream, 0, 0); tag == Record && !keep {
				skipped++
			} else if tag != 0 {
				want, skipped = append(want, seen{tag, skipped, string(message)}), 0
			}
		}
		got, err := readAll(stream, keep, size)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

// FuzzReader checks the fast path against the one that takes a byte at a time.
func FuzzReader(f *testing.F) {
	f.Add(unhex(f, "0004 B171 9101 0000 0004 B171 9102 0000 0000 0001 B1 0002 70A0 0000"))
	f.Add([]byte("HTTP/1.1 400 Bad Request"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, wholeErr := readAll(stream, false, func() int { return len(stream) })
		bytewise, err := readAll(stream, false, func() int { return 1 })
		if !slices.Equal(whole, bytewise) || (wholeErr == nil) != (err == nil) {
			t.Fatalf("whole: %v, %v; by the byte: %v, %v", whole, wholeErr, bytewise, err)
		}
	})
}

func TestLongQueriesAreCutIntoChunks(t *testing.T) {
	const overhead = 7 // of RUN around a text of under 64 KiB
	for _, n := range []int{0, maxChunk - overhead - 1, maxChunk - overhead, maxChunk - overhead + 1, 2*maxChunk - overhead - 2, 300_000} {
		text := strings.Repeat("abcdefg", n/7+1)[:n]
		stream := appendQuery([]byte{0, 0}, text, nil, nil)
		got, err := readAll(stream, false, func() int { return 1000 })
		run, _ := AppendValue(nil, Structure{byte(Run), []any{text, map[string]any{}, map[string]any{}}})
		if err != nil || len(got) != 2 || got[0].Encoded != string(run) || got[1].Tag != Pull {
			t.Errorf("a text of %d bytes gave %d messages, %v", n, len(got), err)
		}
	}
}

func TestTheHandshakeNamesWhatAnswered(t *testing.T) {
	for answer, want := range map[string]string{
		"\x00\x00\x08\x05": "5.8", "\x00\x00\x03\x04": "4.3",
		"\x00\x00\x00\x00": "no Bolt version", "\x00\x5A\xB1\x7F": "no Bolt version",
		"HTTP": "an HTTP server", "\x15\x03\x03\x00": "wants TLS", "SSH-": "not a Bolt server", "\x00\x00\x00\x06": "not a Bolt server",
	} {
		version, err := shakeHands(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(answer), io.Discard})
		if err == nil && version.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", answer, version, err, want)
		}
	}
}

func TestAShortTimeOutIsNotRoundedToNone(t *testing.T) {
	got, want := encodeExtras(protocols.Settings{Timeout: time.Microsecond}, false), AppendInt(AppendString(AppendMapHeader(nil, 1), "tx_timeout"), 1)
	if !bytes.Equal(got, want) {
		t.Errorf("got % X", got)
	}
}
