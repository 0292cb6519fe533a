package terminal

import (
	"fmt"
	"io"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/benchgraph/benchgraph/internal/progress"
)

type bars struct {
	container *mpb.Progress
	hide      func(string) string
	screen    io.Writer
}

func newBars(w io.Writer, hide func(string) string) bars {
	// Redrawing takes processor time from the measurement, so it is slow.
	return bars{mpb.New(mpb.WithOutput(w), mpb.WithRefreshRate(250*time.Millisecond)), hide, w}
}

func (b bars) Note(format string, args ...any) {
	fmt.Fprintln(b.container, Fitted(b.screen, printable(b.hide(fmt.Sprintf(format, args...)))))
}

func (b bars) Begin(name string, total int64, unit progress.Unit) progress.Task {
	began := time.Now()
	var filler mpb.BarFillerBuilder = mpb.BarStyle()
	if total == 0 {
		filler = mpb.SpinnerStyle().PositionLeft()
	}
	// The name and the bar share what the status leaves, which is the part that changes.
	const statusWidth = 38
	room := max(Width(b.screen)-statusWidth, 20)
	barWidth := min(24, room/5)
	// A bar that is given its total later does not complete by itself.
	bar := b.container.New(0, filler,
		mpb.BarWidth(barWidth),
		mpb.PrependDecorators(decor.Name("  "+Elided(printable(b.hide(name)), room-barWidth))),
		mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string {
			return status(s.Current, total, unit, time.Since(began))
		})))
	bar.SetTotal(total, false)
	return barTask{bar}
}

func (b bars) Close() { b.container.Wait() }

type barTask struct{ bar *mpb.Bar }

func (t barTask) Add(n int64) { t.bar.IncrInt64(n) }
func (t barTask) End()        { t.bar.Abort(true) }
