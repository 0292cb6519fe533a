package terminal

import (
	"fmt"
	"io"
	"log"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/internal/progress"
)

// lineEvery is how often a long task prints, often enough for CI systems that watch for silence.
const lineEvery = 15 * time.Second

type lines struct {
	log  *log.Logger
	now  func() time.Time
	hide func(string) string
}

func newLines(w io.Writer, hide func(string) string) *lines {
	return &lines{log: log.New(w, "", 0), now: time.Now, hide: hide}
}

func (l *lines) Note(format string, args ...any) {
	l.log.Print(printable(l.hide(fmt.Sprintf(format, args...))))
}

func (l *lines) Begin(name string, total int64, unit progress.Unit) progress.Task {
	now := l.now()
	return &lineTask{lines: l, name: name, total: total, unit: unit, began: now, printed: now}
}

func (*lines) Close() {}

type lineTask struct {
	lines *lines
	name  string
	total int64
	unit  progress.Unit
	began time.Time

	mu      sync.Mutex
	done    int64
	printed time.Time
}

func (t *lineTask) Add(n int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done += n
	if now := t.lines.now(); now.Sub(t.printed) >= lineEvery {
		t.printed = now
		t.lines.Note("  %s: %s", t.name, status(t.done, t.total, t.unit, now.Sub(t.began)))
	}
}

func (*lineTask) End() {}
