// Package download fetches files over HTTP and unpacks archives. A file or
// directory appears under its final name only when it is whole.
package download

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/benchgraph/benchgraph/internal/progress"
)

// ErrChecksum says that a download is not the file that was asked for.
var ErrChecksum = errors.New("wrong SHA-256 checksum")

// maxSilence is how long a server may send nothing.
const maxSilence = time.Minute

// File fetches address into dest, replacing what is there. An empty checksum accepts any content.
func File(ctx context.Context, address, checksum, dest string, report progress.Reporter) error {
	if err := fetch(ctx, address, checksum, dest, report, maxSilence); err != nil {
		return fmt.Errorf("download %s: %w", Redacted(address), err)
	}
	return nil
}

// Redacted returns address without its login and query, which can hold secrets.
func Redacted(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "a malformed URL"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

var privateAddress = regexp.MustCompile(`(?i)https?://[^\s]*[@?][^\s]*`)

// RedactedIn returns text with each web address in it that has a login or a query Redacted.
func RedactedIn(text string) string { return privateAddress.ReplaceAllStringFunc(text, Redacted) }

// Name returns the name of the file at address.
func Name(address string) string {
	if u, err := url.Parse(address); err == nil && filepath.IsLocal(path.Base(u.Path)) && path.Base(u.Path) != "." {
		return path.Base(u.Path)
	}
	return "download"
}

func fetch(ctx context.Context, address, checksum, dest string, report progress.Reporter, maxSilence time.Duration) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("the server sent nothing for %v", maxSilence)) })
	defer watchdog.Stop()

	response, err := get(ctx, address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	task := report.Begin("download "+Name(address), max(response.ContentLength, 0), progress.Bytes)
	defer task.End()
	return save(watch(response.Body, func(n int) error {
		watchdog.Reset(maxSilence)
		task.Add(int64(n))
		return nil
	}), checksum, dest)
}

func get(ctx context.Context, address string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	// The checksum is of the stored bytes, so they must not be inflated on the way.
	request.Header.Set("Accept-Encoding", "identity")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	// The wrapper repeats the URL with its secrets.
	return response, errors.Unwrap(err)
}

func save(body io.Reader, checksum, dest string) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(dest, renameio.WithTempDir(filepath.Dir(dest)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(file, hash), body); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); checksum != "" && !strings.EqualFold(got, checksum) {
		return fmt.Errorf("%w: got %s, want %s", ErrChecksum, got, checksum)
	}
	return file.CloseAtomicallyReplace()
}

// watch tells each the length of every read from r. An error of each fails that read.
func watch(r io.Reader, each func(n int) error) io.Reader { return io.TeeReader(r, watcher(each)) }

type watcher func(n int) error

func (w watcher) Write(p []byte) (int, error) {
	if err := w(len(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}
