package textfile

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchgraph/benchgraph/internal/fault"
)

func save(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func packed(text string, open func(io.Writer) io.WriteCloser) string {
	var b bytes.Buffer
	w := open(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

func gzipped(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }

func TestOpenGivesUTF8(t *testing.T) {
	const text = "größe\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	zstded := func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }
	for _, content := range []string{text, "\ufeff" + text, utf16, packed(text, gzipped), packed(utf16, zstded)} {
		if got, err := ReadAll(save(t, content), 100); string(got) != text || err != nil {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	if _, err := ReadAll(save(t, text), 3); fault.ExitCode(err) != fault.ExitInput {
		t.Errorf("past the limit: %v", err)
	}
}

func TestTruncatedFileIsNotAShortOne(t *testing.T) {
	whole := packed("id\n"+strings.Repeat("12345\n", 1000), gzipped)
	f, err := Open(save(t, whole[:len(whole)-9]))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for lines := NewLines(f, "f"); err == nil; {
		_, err = lines.Next()
	}
	if !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
