package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestReadingPagesInChromium(t *testing.T) {
	b := startBrowser(t)
	for name, test := range map[string]func(*testing.T, *browser){
		"a search that finds a rate": readsASearch,
		"a proven regression":        readsARegression,
		"a history with commits":     readsAHistory,
		"a sweep with a gap":         followsAGap,
		"a filter on names":          filtersByName,
		"the command":                copiesTheCommand,
		"a phone":                    keepsNamesInPlace,
	} {
		t.Run(name, func(t *testing.T) {
			b.resize(t, 1280)
			test(t, b)
		})
	}
}

func (b *browser) resize(t *testing.T, width int64) {
	_, err := chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 900, DeviceScaleFactor: 1})
	check(t, err)
}

// shows fails unless each pattern matches a visible element.
func (b *browser) shows(t *testing.T, selector string, patterns ...string) {
	t.Helper()
	wantLines(t, strings.Join(b.visible(t, selector), "\n"), patterns...)
}

func (b *browser) holds(t *testing.T, claim, script string) {
	t.Helper()
	if !evaluate[bool](t, b, script) {
		t.Error("it is not so that " + claim)
	}
}

const tablesFit = `[...document.querySelectorAll(".scroll")].every(card => card.scrollWidth <= card.clientWidth)`

func readsASearch(t *testing.T, b *browser) {
	b.open(t, OfRun(searchedRun(true)))
	b.shows(t, "h1, .detail", `^6,000 queries a second is the highest rate`, `^The step at 7,000/s missed`)
	b.shows(t, "section:first-of-type figure:first-child :is(figcaption, .u-label)", `^p99 latency by rate$`, `^held$`, `^held briefly$`, `^missed$`)
	b.holds(t, "steps that held, steps that missed and the objective are drawn", `(() => {
		const canvas = document.querySelector("canvas");
		const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		return ["good", "bad", "warning"].every(tone => {
			const probe = document.body.appendChild(Object.assign(document.createElement("i"), {className: tone}));
			const colour = getComputedStyle(probe).color.match(/\d+/g);
			return data.some((alpha, i) => i % 4 === 3 && alpha > 100 && colour.every((part, n) => Math.abs(part - data[i - 3 + n]) < 6));
		});
	})()`)
}

func readsARegression(t *testing.T, b *browser) {
	b.open(t, OfComparison(provenRegressions(t)))
	b.shows(t, "h1", `^Regression: the CPU per query of query_2 is \S+ higher in the head$`)
	if names := b.visible(t, rowNames); !slices.Equal(names, []string{"query_2", "query_0"}) {
		t.Errorf("the changes are %q", names)
	}
	b.shows(t, "section:first-of-type figcaption", `^CPU per query of each run$`)
	b.holds(t, "every verdict is on the screen", tablesFit)
}

func readsAHistory(t *testing.T, b *browser) {
	b.open(t, OfHistory(commits(t, asMade)))
	b.shows(t, "h1", `^Commit c0ffee0008 made 2 queries slower$`)
	b.shows(t, ".band", `^c0ffee0007\.\.c0ffee0008 .* sha256:070000000000… → sha256:080000000000…$`)
	b.holds(t, "every verdict is on the screen", tablesFit)
}

func followsAGap(t *testing.T, b *browser) {
	b.open(t, OfRun(brokenSweep()))
	b.shows(t, ".gap a", `^failed at workers 4: the server died`)
	b.click(t, "section:first-of-type figure:first-child .gap a")
	b.shows(t, ":target li", `expansion_2 · 4 workers: the server died.*out of memory`)
}

func filtersByName(t *testing.T, b *browser) {
	b.open(t, OfRun(brokenSweep()))
	const table = "section:nth-of-type(3) "
	check(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS(table+"input"), "2 workers")))
	if got := b.visible(t, table+"th[scope=row] > :first-child"); !slices.Equal(got, []string{"expansion_2 · 2 workers", "lookup · 2 workers"}) {
		t.Errorf("the rows are %q", got)
	}
}

func copiesTheCommand(t *testing.T, b *browser) {
	b.open(t, OfRun(suiteRun(1, 2, 1, usual)))
	evaluate[bool](t, b, `document.addEventListener("copy", () => { window.copied = String(getSelection()); }), true`)
	check(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS(".command button"), kb.Enter)))
	if got := evaluate[string](t, b, `window.copied ?? ""`); strings.TrimSpace(got) != "benchgraph run 'social/small/*/*' --repeat 3" {
		t.Errorf("the keyboard copied %q", got)
	}
	b.shows(t, ".command button", `^Copied$`)
	evaluate[bool](t, b, `getSelection().selectAllChildren(document.querySelector(".command pre")), true`)
	b.click(t, "[aria-expanded=false]")
	b.holds(t, "a row opens while the command is selected", `!document.querySelector("[aria-expanded=false]")`)
}

func keepsNamesInPlace(t *testing.T, b *browser) {
	b.resize(t, 390)
	for _, d := range []*Document{OfRun(eventfulRun()), OfComparison(provenRegressions(t)), OfHistory(commits(t, asMade)), OfVendors(vendorView(t))} {
		b.open(t, d)
		b.holds(t, "the page fits: "+d.title, `document.documentElement.scrollWidth <= 390 && !(`+tablesFit+`)`)
		b.holds(t, "names stay and leave room for figures: "+d.title, `[...document.querySelectorAll(".scroll")].every(card => {
			card.scrollLeft = card.scrollWidth;
			return [...card.querySelectorAll("th[scope=row], .band span")].every(name => {
				const {left, right} = name.getBoundingClientRect();
				return left >= 0 && right <= (name.matches("th") && card.scrollLeft > 0 ? 220 : 390);
			});
		})`)
	}
}
