package dataset

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// CacheFolder is the part of the cache directory that this package owns.
const CacheFolder = "datasets"

// settled is how old a change must be before a file's times are sure to show the next one.
const settled = 2 * time.Second

// A store keeps downloads, unpacked archives and generated files, and notes of what was
// costly to find out. Any part of it can be deleted between runs.
type store struct {
	dir    string
	report progress.Reporter
	// stamps has the stamp of each local file when its digest was taken.
	stamps sync.Map
}

// hashOf hashes values that always have a JSON form.
func hashOf(values ...any) string {
	text, _ := json.Marshal(values)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (s *store) recall(key string, into any) bool {
	text, err := os.ReadFile(filepath.Join(s.dir, "notes", key))
	return err == nil && json.Unmarshal(text, into) == nil
}

func (s *store) remember(key string, value any) error {
	text, err := json.Marshal(value)
	if err = errors.Join(err, os.MkdirAll(filepath.Join(s.dir, "notes"), 0o755)); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(s.dir, "notes", key), text, 0o644)
}

// once calls create unless path exists. Of two runs at the same time, one creates and the other waits.
func (s *store) once(ctx context.Context, path string, create func() error) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil || exists(path) {
		return err
	}
	return create()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// stampOf returns a text that changes whenever the file does, and when that last was.
func stampOf(path string) (string, time.Time, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return "", time.Time{}, fault.Input("%s: %w", path, err)
	}
	return hashOf(path, info.Ino, info.Size, info.Mtim, info.Ctim), time.Unix(info.Ctim.Unix()), nil
}

// digest returns the SHA-256 of a local file, and reads the file only if it has changed.
func (s *store) digest(ctx context.Context, path string) (string, error) {
	stamp, changed, err := stampOf(path)
	if err != nil {
		return "", err
	}
	s.stamps.Store(path, stamp)
	var digest string
	if s.recall(stamp, &digest) {
		return digest, nil
	}
	stable := time.Since(changed) > settled
	if digest, err = hashFile(ctx, path); err != nil || !stable {
		return digest, err
	}
	return digest, s.remember(stamp, digest)
}

func hashFile(ctx context.Context, path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", fault.Input("%w", err)
	}
	defer f.Close()
	// Closing the file is what interrupts the copy.
	defer context.AfterFunc(ctx, func() { f.Close() })()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// checkUnchanged makes sure that what was read is what the fingerprint stands for.
func (s *store) checkUnchanged() error {
	for path, before := range s.stamps.Range {
		if now, _, _ := stampOf(path.(string)); now != before {
			return fault.Input("%s changed while it was in use; run again", path)
		}
	}
	return nil
}

// remoteDigest returns the SHA-256 of a download, and fetches it only if that was never known.
func (s *store) remoteDigest(ctx context.Context, f File) (string, error) {
	digest := strings.ToLower(f.SHA256)
	if digest != "" || s.recall(hashOf(f.URL), &digest) {
		return digest, nil
	}
	path, err := s.fetch(ctx, f)
	if err != nil || s.recall(hashOf(f.URL), &digest) {
		return digest, err
	}
	return hashFile(ctx, path)
}

// fetch returns the path of a download.
func (s *store) fetch(ctx context.Context, f File) (string, error) {
	path := filepath.Join(s.dir, "downloads", hashOf(f.URL, strings.ToLower(f.SHA256))[:16], download.Name(f.URL))
	return path, s.once(ctx, path, func() error {
		err := download.File(ctx, f.URL, f.SHA256, path, s.report)
		if errors.Is(err, download.ErrChecksum) {
			return fault.Input("%w", err)
		}
		if err != nil || f.SHA256 != "" {
			return err
		}
		return s.noteDownload(ctx, f.URL, path)
	})
}

// noteDownload records the digest of a download that came without one.
func (s *store) noteDownload(ctx context.Context, address, path string) error {
	var before string
	digest, err := hashFile(ctx, path)
	known := s.recall(hashOf(address), &before)
	if err == nil {
		err = s.remember(hashOf(address), digest)
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	if known && before != digest {
		return fmt.Errorf("%s has changed since it was last downloaded; run again to use the new content", download.Redacted(address))
	}
	return nil
}

// digestOf returns the SHA-256 of a download or a local file, and checks a local file's checksum.
func (s *store) digestOf(ctx context.Context, f File) (string, error) {
	if f.URL != "" {
		return s.remoteDigest(ctx, f)
	}
	digest, err := s.digest(ctx, f.Path)
	if err == nil && f.SHA256 != "" && !strings.EqualFold(digest, f.SHA256) {
		return "", fault.Input("%s: %w: got %s, want %s", f.Path, download.ErrChecksum, digest, f.SHA256)
	}
	return digest, err
}

// unpack returns the directory that holds the files of an archive.
func (s *store) unpack(ctx context.Context, archive File) (string, error) {
	digest, err := s.digestOf(ctx, archive)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(s.dir, "unpacked", digest[:16])
	return dir, s.once(ctx, dir, func() (err error) {
		if archive.URL != "" {
			if archive.Path, err = s.fetch(ctx, archive); err != nil {
				return err
			}
			// Once unpacked it is of no use, and a damaged one must be fetched again.
			defer os.Remove(archive.Path)
		}
		defer s.report.Begin("unpack "+filepath.Base(archive.Path), 0, progress.Bytes).End()
		return download.Unpack(ctx, archive.Path, dir)
	})
}

// generate returns the path of a Parquet file.
func (s *store) generate(ctx context.Context, p Parquet, seed uint64) (string, error) {
	path := filepath.Join(s.dir, "generated", hashOf(version, p, seed)[:16], p.Name)
	return path, s.once(ctx, path, func() error {
		defer s.report.Begin("generate "+p.Name, 0, progress.Rows).End()
		file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
		if err != nil {
			return err
		}
		defer func() { _ = file.Cleanup() }()
		buffered := bufio.NewWriter(file)
		if err := errors.Join(p.write(ctx, buffered, seed), buffered.Flush()); err != nil {
			return err
		}
		return file.CloseAtomicallyReplace()
	})
}
