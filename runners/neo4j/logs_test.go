package neo4j

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

func TestTrimZerosKeepsEveryEntry(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	rapid.Check(t, func(t *rapid.T) {
		entries := append(bytes.Repeat([]byte{1}, rapid.IntRange(0, 600_000).Draw(t, "written")), 0, 0, 0, 0)
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		_, err = file.Write(entries)
		err = errors.Join(err, file.Truncate(int64(len(entries)+rapid.IntRange(0, 2<<20).Draw(t, "reserved"))), trimZeros(file))
		if kept, _ := os.ReadFile(path); err != nil || !bytes.HasPrefix(kept, entries) || len(kept) > len(entries)+512<<10 {
			t.Fatalf("kept %d bytes for %d (%v)", len(kept), len(entries), err)
		}
	})
}
