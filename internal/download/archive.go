package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// IsArchive reports whether name ends like an archive that Unpack reads.
func IsArchive(name string) bool {
	return slices.ContainsFunc([]string{".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst"}, func(ending string) bool {
		return strings.HasSuffix(strings.ToLower(name), ending)
	})
}

// An entry is a file, folder or link of an archive, as its header describes it.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	open func() (io.ReadCloser, error)
}

// walk visits the entries of an archive of that size.
func walk(ctx context.Context, archive string, size int64, visit func(entry) error) error {
	if strings.EqualFold(filepath.Ext(archive), ".zip") {
		return walkZip(ctx, archive, size, visit)
	}
	return walkTar(ctx, archive, size, visit)
}

func walkTar(ctx context.Context, archive string, size int64, visit func(entry) error) error {
	file, err := textfile.Inflate(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	// Headers and padding can be a bomb too.
	room := textfile.MaxInflated(size)
	stream := watch(file, func(n int) error {
		if room -= int64(n); room < 0 {
			return textfile.ErrInflated
		}
		return ctx.Err()
	})
	entries := tar.NewReader(stream)
	open := func() (io.ReadCloser, error) { return io.NopCloser(entries), nil }
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// The compression's checksum comes after the last entry.
			_, err = io.Copy(io.Discard, stream)
			return err
		}
		if err != nil {
			return err
		}
		e := entry{header.Name, header.FileInfo().Mode(), header.Size, open}
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse, tar.TypeDir:
		case tar.TypeXGlobalHeader:
			// Its name is no path in the archive, and GNU tar makes it an absolute one.
			e.name, e.mode = "header", fs.ModeIrregular
		default:
			e.mode = fs.ModeIrregular
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}

func walkZip(ctx context.Context, archive string, size int64, visit func(entry) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	source := &zipSource{file: file, listing: true}
	entries, err := zip.NewReader(source, size)
	if err != nil {
		return err
	}
	source.listing = false
	for _, f := range entries.File {
		if err := errors.Join(ctx.Err(), visit(entry{f.Name, f.Mode(), int64(f.UncompressedSize64), f.Open})); err != nil {
			return err
		}
	}
	return nil
}

// A zipSource stops the listing of too many entries, all of which archive/zip would first take into memory.
type zipSource struct {
	file    io.ReaderAt
	listing bool
	records int
}

func (s *zipSource) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	if s.listing {
		// The search for the directory reads its last records more than once.
		const reread = 2000
		if s.records += bytes.Count(p[:n], []byte("PK\x01\x02")); s.records > maxEntries+reread {
			return 0, errTooManyEntries
		}
	}
	return n, err
}
