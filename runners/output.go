package runners

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/benchgraph/benchgraph/internal/cache"
)

const (
	// keptOutput has room for a server's list of its flags.
	keptOutput  = 512 << 10
	quotedLines = 25
	quotedWidth = 400
	// A disk with less room than this counts as full.
	fullDisk = 16 << 20
)

// A tail keeps the end of a process's output in memory, where a full disk cannot lose it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if len(t.text) > 2*keptOutput {
		t.text = append(t.text[:0], t.text[len(t.text)-keptOutput:]...)
	}
	return len(p), nil
}

func (t *tail) output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// LogHeading stands between an error and the lines of a log that WithLog adds.
const LogHeading = "\nIts log ends:\n"

// WithLog adds the last lines of a log to err, leaving out stack frames and repeats.
func WithLog(err error, log string) error {
	var lines []string
	seen := map[string]bool{"": true}
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(ansi.Strip(line))
		if seen[line] || strings.HasPrefix(line, "at ") || strings.HasPrefix(line, "... ") {
			continue
		}
		seen[line] = true
		lines = append(lines, fmt.Sprintf("  | %.*s", quotedWidth, line))
	}
	if len(lines) == 0 {
		return fmt.Errorf("%w (its log is empty)", err)
	}
	return fmt.Errorf("%w%s%s", err, LogHeading, strings.Join(lines[max(0, len(lines)-quotedLines):], "\n"))
}

var errorLine = regexp.MustCompile(`\bERROR\b|\[(error|critical)\]|^Caused by: `)

// loggedErrors returns the errors in a folder of log files. Some reasons for a failure go nowhere else.
func loggedErrors(dir string) string {
	var log tail
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		_ = copyFrom(&log, filepath.Join(dir, entry.Name()))
	}
	var found strings.Builder
	for line := range strings.Lines(log.output()) {
		if errorLine.MatchString(line) {
			found.WriteString(line)
		}
	}
	return found.String()
}

var errFullDisk = errors.New("is full")

// WithDiskState names a full disk, which servers report in many ways or not at all.
func WithDiskState(err error, root cache.Root) error {
	if usage, statErr := disk.Usage(string(root)); err != nil && !errors.Is(err, errFullDisk) && statErr == nil && usage.Free < fullDisk {
		return fmt.Errorf("%w\nThe disk that holds %s %w: make room, or set %s to a folder elsewhere", err, root, errFullDisk, cache.Variable)
	}
	return err
}
