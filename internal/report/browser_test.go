package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// program finds the first of the names on PATH. CI must have it; elsewhere the test is skipped without it.
func program(t *testing.T, names ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("needs %s", names[0])
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not on PATH", names[0])
	}
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

// A browser is one tab of Chromium that notes every request and complaint.
type browser struct {
	ctx        context.Context
	mu         sync.Mutex
	complaints []string
}

func startBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		// The browser itself has no business on the network either.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stopWaiting := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // asks politely, so that no child outlives the profile's folder
		stopBrowser()
		stopWaiting()
	})
	b := &browser{ctx: ctx}
	check(t, chromedp.Listen(ctx, b.note))
	return b
}

func (b *browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasSuffix(e.Request.URL, "/report.html") && e.Request.URL != "data:," {
			b.complaints = append(b.complaints, "request for "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.complaints = append(b.complaints, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, "log: "+e.Entry.Text)
	}
}

func (b *browser) takeComplaints() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.complaints
	b.complaints = nil
	return taken
}

func (b *browser) navigate(t *testing.T, d *Document) {
	path := filepath.Join(t.TempDir(), "report.html")
	check(t, Output{Path: path}.write(nil, d.HTML))
	check(t, chromedp.Do(b.ctx, chromedp.Navigate("file://"+path)))
}

// open shows a document until the end of the test, which fails on any complaint.
func (b *browser) open(t *testing.T, d *Document) {
	b.navigate(t, d)
	t.Cleanup(func() {
		for _, complaint := range b.takeComplaints() {
			t.Error(complaint)
		}
	})
}

func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	check(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

func evaluate[T any](t *testing.T, b *browser, script string) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	check(t, err)
	return value
}

// visible returns the text of the matching elements that a reader can see.
func (b *browser) visible(t *testing.T, selector string) []string {
	t.Helper()
	return evaluate[[]string](t, b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector))
}

const (
	rowNames = `section:first-of-type th[scope=row] > :first-child`
	// blankCharts opens the first rows of every table, and returns the titles of the charts without a coloured pixel.
	blankCharts = `(async () => {
		document.querySelectorAll("tbody:nth-of-type(-n+2) [aria-expanded=false]").forEach(button => button.click());
		await new Promise(done => setTimeout(done));
		return [...document.querySelectorAll("figure")].filter(figure => {
			const canvas = figure.querySelector("canvas");
			const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			for (let i = 0; i < data.length; i += 4) if (data[i + 3] > 128 && Math.abs(data[i] - data[i + 2]) > 60) return false;
			return true;
		}).map(figure => figure.firstChild.textContent);
	})()`
)

func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	all := documents(t)
	for name, charts := range map[string][]string{
		"run":        {"Latency by percentile", "Throughput over time", "Latency over time", "Server RAM over time", "p99 latency by rate", "Throughput by rate"},
		"sweep":      {"Throughput by workers", "p99 latency by workers"},
		"comparison": {"Throughput of each run", "Latency by percentile"},
		"vendors":    {"Throughput by workers", "Throughput of each run"},
		"history":    {"Throughput", "Peak RAM"},
		"long":       {"Throughput"},
		"empty":      nil,
	} {
		t.Run(name, func(t *testing.T) {
			b.open(t, all[name])
			if blank := evaluate[[]string](t, b, blankCharts); len(blank) > 0 {
				t.Errorf("blank charts: %q", blank)
			}
			wantLines(t, strings.Join(b.visible(t, "figcaption"), "\n"), charts...)
			if got := b.visible(t, "h1"); !slices.Equal(got, []string{all[name].verdict.headline}) {
				t.Errorf("the page starts with %q", got)
			}
		})
	}
	t.Run("sorts and filters", func(t *testing.T) { sortsAndFilters(t, b) })
	t.Run("pages a long table", func(t *testing.T) { pagesALongTable(t, b) })
	t.Run("themes", func(t *testing.T) { followsTheTheme(t, b, all["comparison"]) })
	for _, name := range []string{"several", "hostile comparison"} {
		t.Run(name, func(t *testing.T) {
			b.open(t, all[name])
			evaluate[[]string](t, b, blankCharts)
			if injected := evaluate[int](t, b, `document.querySelectorAll("img, [onerror], a[href^=http]").length`); injected > 0 {
				t.Errorf("%d elements were injected", injected)
			}
			if strings.ContainsAny(b.visible(t, "main")[0], "\x1b\u202e") {
				t.Error("the page shows a control character")
			}
			if !slices.ContainsFunc(b.visible(t, "th[scope=row] > :first-child"), func(name string) bool { return strings.HasPrefix(name, plain(hostile)) }) {
				t.Error("the hostile name is not shown as text")
			}
		})
	}
	t.Run("a request would be noticed", func(t *testing.T) {
		// One request may bring several complaints, at any time, so this comes last.
		b.navigate(t, all["empty"])
		evaluate[bool](t, b, `(new Image).src = "other.png", true`)
		eventually(t, func() error {
			if !slices.ContainsFunc(b.takeComplaints(), func(complaint string) bool { return strings.Contains(complaint, "other.png") }) {
				return errors.New("no complaint")
			}
			return nil
		})
	})
}

func sortsAndFilters(t *testing.T, b *browser) {
	m := newMaker(1)
	m.measure("slow", 9)
	m.end("skipped", "skipped", "not here")
	m.mix(1000, "lookup", "write")
	m.measure("fast", 20_000)
	b.open(t, OfRun(m.run))
	want := func(names ...string) {
		t.Helper()
		if got := b.visible(t, rowNames); !slices.Equal(got, names) {
			t.Errorf("the rows are %q, want %q", got, names)
		}
	}
	const mix, qpsHeader = "realistic mix", "thead th:nth-child(3) button"
	b.click(t, qpsHeader)
	want("fast", mix, "lookup", "write", "slow", "skipped")
	b.click(t, qpsHeader)
	want("slow", mix, "write", "lookup", "fast", "skipped")
	b.click(t, qpsHeader)
	want("slow", "skipped", mix, "lookup", "write", "fast")
	check(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("input[type=search]"), "LOOK")))
	want(mix, "lookup")
}

func pagesALongTable(t *testing.T, b *browser) {
	b.open(t, OfRun(suiteRun(1, 130, 1, usual)))
	before := len(b.visible(t, rowNames))
	b.click(t, ".more")
	if after := len(b.visible(t, rowNames)); before != 100 || after != 130 {
		t.Errorf("%d rows at first and %d on request", before, after)
	}
}

func followsTheTheme(t *testing.T, b *browser, d *Document) {
	const isDark = `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128`
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(t, err)
		b.open(t, d)
		first := evaluate[bool](t, b, isDark)
		b.click(t, "#theme")
		if first != (scheme == "dark") || evaluate[bool](t, b, isDark) == first {
			t.Errorf("a %s system is not followed, or the button does nothing", scheme)
		}
	}
}
