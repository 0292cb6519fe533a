package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/benchgraph/benchgraph/internal/fault"
)

var kinds = []string{"zip", "tar.gz", "tar.zst"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A member is an executable file with content, or a link to it.
type member struct {
	name, content string
	link          bool
}

func zipOf(t *testing.T, members ...member) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		if header.SetMode(0o755); m.link {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		w, err := archive.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(w, m.content)
		must(t, err)
	}
	must(t, archive.Close())
	return b.Bytes()
}

// tarOf leaves out the blocks that end an archive, so that more can follow.
func tarOf(t *testing.T, members ...member) []byte {
	var b bytes.Buffer
	archive := tar.NewWriter(&b)
	for _, m := range members {
		if m.link {
			must(t, archive.WriteHeader(&tar.Header{Name: m.name, Typeflag: tar.TypeSymlink, Linkname: m.content}))
			continue
		}
		must(t, archive.WriteHeader(&tar.Header{Name: m.name, Mode: 0o755, Size: int64(len(m.content))}))
		_, err := io.WriteString(archive, m.content)
		must(t, err)
	}
	must(t, archive.Flush())
	return b.Bytes()
}

func compress(t *testing.T, kind string, content []byte) []byte {
	var b bytes.Buffer
	var packer io.WriteCloser = gzip.NewWriter(&b)
	if kind == "tar.zst" {
		packer, _ = zstd.NewWriter(&b)
	}
	_, err := packer.Write(content)
	must(t, errors.Join(err, packer.Close()))
	return b.Bytes()
}

func pack(t *testing.T, kind string, members ...member) []byte {
	if kind == "zip" {
		return zipOf(t, members...)
	}
	return compress(t, kind, tarOf(t, members...))
}

// unpack extracts into the folder out of a new directory, which it returns.
func unpack(ctx context.Context, t *testing.T, kind string, content []byte) (parent string, err error) {
	archive, parent := filepath.Join(t.TempDir(), "a."+kind), t.TempDir()
	must(t, os.WriteFile(archive, content, 0o644))
	return parent, Unpack(ctx, archive, filepath.Join(parent, "out"))
}

func wantRefusal(t *testing.T, kind string, content []byte, want string) {
	t.Helper()
	parent, err := unpack(t.Context(), t, kind, content)
	if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %.200v, want %q", kind, err, want)
	}
	wantEntries(t, parent, 0)
}

func TestUnpack(t *testing.T) {
	for _, kind := range kinds {
		archive := pack(t, kind, member{name: "./bin/run", content: "x"})
		wantRefusal(t, kind, archive[:len(archive)-3], "unpack ")
		parent, err := unpack(t.Context(), t, kind, archive)
		must(t, err)
		wantEntries(t, parent, 1)
		if info, err := os.Stat(filepath.Join(parent, "out", "bin", "run")); err != nil || info.Size() != 1 || info.Mode()&0o100 == 0 {
			t.Errorf("%s: got %v, %v", kind, info, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if parent, err = unpack(ctx, t, kind, archive); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: after an interrupt, got %v", kind, err)
		}
		wantEntries(t, parent, 0)
	}
}

func TestNothingIsWrittenOutside(t *testing.T) {
	outside := t.TempDir()
	for _, kind := range kinds {
		for _, name := range []string{"../escaped", "a/../../escaped", filepath.Join(outside, "escaped")} {
			wantRefusal(t, kind, pack(t, kind, member{name: "fine"}, member{name: name}), "leads outside")
		}
		parent, err := unpack(t.Context(), t, kind, pack(t, kind,
			member{"up", "..", true}, member{name: "up/escaped"},
			member{"far", outside, true}, member{name: "far/escaped"},
			member{"file", filepath.Join(outside, "escaped"), true}, member{name: "file"}))
		must(t, err)
		wantEntries(t, parent, 1)
		wantEntries(t, filepath.Join(parent, "out"), 3)
	}
	wantEntries(t, outside, 0)
}

func TestBombsAreRefused(t *testing.T) {
	const grows = "more than 200 times its size"
	var b bytes.Buffer
	must(t, tar.NewWriter(&b).WriteHeader(&tar.Header{Name: "f", Size: 1 << 32}))
	wantRefusal(t, "tar.gz", compress(t, "tar.gz", b.Bytes()), grows)

	// Neither links nor what follows the last entry are ever written.
	link := tarOf(t, member{"link", strings.Repeat("a", 1<<19), true})
	for _, block := range [][]byte{link, make([]byte, 1<<19)} {
		wantRefusal(t, "tar.zst", bytes.Repeat(compress(t, "tar.zst", block), 256), grows)
	}

	for size, want := range map[uint64]string{1 << 32: grows, 1 << 63: grows, 1: "not a valid zip"} {
		b.Reset()
		archive := zip.NewWriter(&b)
		w, err := archive.CreateRaw(&zip.FileHeader{Name: "f", UncompressedSize64: size, CompressedSize64: 4})
		must(t, err)
		_, err = io.WriteString(w, "four")
		must(t, errors.Join(err, archive.Close()))
		wantRefusal(t, "zip", b.Bytes(), want)
	}
}

func TestFoldersInNamesCountAsEntries(t *testing.T) {
	check := &inspection{entries: maxEntries - 6, seed: maphash.MakeSeed(), folders: map[uint64]bool{}}
	for _, e := range []entry{{name: "./a/", mode: fs.ModeDir}, {name: "a/b/c/f"}, {name: "a/b/g"}, {name: "link", mode: fs.ModeSymlink}} {
		must(t, check.add(e))
	}
	if err := check.add(entry{name: "one more"}); !errors.Is(err, errTooManyEntries) {
		t.Errorf("got %v", err)
	}
	wantRefusal(t, "zip", zipOf(t, member{name: strings.Repeat("a/", 3000) + "f"}), "longer than 4096 bytes")
}

func TestZipListingStopsAtTheLimit(t *testing.T) {
	content := zipOf(t, make([]member, 3000)...)
	source := &zipSource{file: bytes.NewReader(content), listing: true, records: maxEntries}
	if _, err := zip.NewReader(source, int64(len(content))); !errors.Is(err, errTooManyEntries) {
		t.Errorf("got %v", err)
	}
}
