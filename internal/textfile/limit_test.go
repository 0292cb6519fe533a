package textfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		limits     Limits
		text, want string
	}{
		{Limits{Bytes: 7}, "[1,2,3]", ""},
		{Limits{Bytes: 6}, "[1,2,3]", "longer than the limit of 6 bytes"},
		{Limits{Bytes: 99, Values: 2}, "[1,2,3]", ""},
		{Limits{Bytes: 99, Values: 1}, "[1,2,3]", "more than the limit of 1 values"},
	} {
		_, err := (&Meter{Limits: c.limits}).Write([]byte(c.text))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s under %+v: got %v, want %q", c.text, c.limits, err, c.want)
		}
	}
}

// Searching each line from its start after every byte would take minutes.
func TestLongLinesFromShortReads(t *testing.T) {
	long := strings.Repeat("a", 1<<20)
	want := []string{long + "\r\n", "\r", long + "\r", "b\n", "\n", long}
	got, err := NewLines(iotest.OneByteReader(strings.NewReader(strings.Join(want, ""))), "long").Sample(10, MaxLine)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d lines and %v, want the %d that were written", len(got), err, len(want))
	}
}

func TestCompressionBomb(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	frame := encoder.EncodeAll(make([]byte, 1<<20), nil)
	path := filepath.Join(t.TempDir(), "bomb.zst")
	// What follows would allow the growth, if the whole file's size counted.
	if err := os.WriteFile(path, []byte(strings.Repeat(string(frame), 128)+strings.Repeat("x", 1<<20)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadAll(path, 1<<30); err == nil || !strings.Contains(err.Error(), "bomb.zst: it grows to more than 200 times") {
		t.Errorf("got %v", err)
	}
}
