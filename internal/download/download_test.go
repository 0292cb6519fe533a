package download

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/progress"
)

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, _ := os.ReadDir(dir); len(entries) != want {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestFile(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/absent":
			http.NotFound(w, r)
		case "/cut":
			w.Header().Set("Content-Length", "100")
		case "/stalled":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, "content")
	}))
	defer server.Close()
	dir, sum := t.TempDir(), fmt.Sprintf("%X", sha256.Sum256([]byte("content")))
	dest := filepath.Join(dir, "f")
	for path, want := range map[string]string{"/absent": "404", "/cut": "unexpected EOF", "/f": "wrong SHA-256"} {
		address := strings.Replace(server.URL, "//", "//me:secret@", 1) + path + "?token=secret"
		if err := File(t.Context(), address, strings.Repeat("0", 64), dest, progress.Discard{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	if err := fetch(t.Context(), server.URL+"/stalled", "", dest, progress.Discard{}, 20*time.Millisecond); !strings.Contains(fmt.Sprint(err), "sent nothing") {
		t.Errorf("got %v", err)
	}
	wantEntries(t, dir, 0)
	err := File(t.Context(), server.URL+"/f", sum, dest, progress.Discard{})
	if got, _ := os.ReadFile(dest); err != nil || string(got) != "content" {
		t.Errorf("got %q, %v", got, err)
	}
}
