package report

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/results"
)

// asGitHub renders Markdown with GitHub's extensions, letting raw HTML through so that it would be seen.
func asGitHub(t testing.TB, source string) string {
	var out bytes.Buffer
	check(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe())).Convert([]byte(source), &out))
	return out.String()
}

func TestMarkdownHasOnlyOurMarkup(t *testing.T) {
	ours := strings.Fields("h2 h3 p ul li strong br table thead tbody tr th td details summary pre code")
	tag := regexp.MustCompile(`<(\w+)`)
	for name, d := range documents(t) {
		page := asGitHub(t, rendered(t, d.Markdown))
		for _, match := range tag.FindAllStringSubmatch(page, -1) {
			if !slices.Contains(ours, match[1]) {
				t.Errorf("the %s report has a <%s>", name, match[1])
			}
		}
		if !strings.HasPrefix(page, "<h2>") {
			t.Errorf("the %s report does not start with its verdict", name)
		}
	}
	wantLines(t, asGitHub(t, rendered(t, OfComparison(regression(t)).Markdown)),
		`^<h2>Regression: `, `>query_1</td>\n.*>throughput</td>\n.*\n.*\n.*><strong>-\S+%</strong></td>`)
}

func TestEscapedTextRendersAsItself(t *testing.T) {
	pieces := rapid.SampledFrom(append(strings.Split("\\`*_[]()<>|~&#$!-+=.:@ a1é", ""), "www.", "http://", "a.com", "&amp;", "1. ", "---"))
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(pieces, 1, 10).Draw(rt, "pieces"), ""))
		if text == "" {
			return
		}
		escaped := escapeMarkdown(text)
		if regexp.MustCompile(`[@#][\pL\d]`).MatchString(html.UnescapeString(escaped)) {
			rt.Errorf("%q could mention somebody", escaped)
		}
		for source, frame := range map[string]string{"%s": `^<p>([^<]*)</p>\n$`, "| a |\n|---|\n| %s |": `<td>([^<]*)</td>`} {
			page := asGitHub(t, fmt.Sprintf(source, escaped))
			match := regexp.MustCompile(frame).FindStringSubmatch(page)
			if match == nil || strings.ReplaceAll(html.UnescapeString(match[1]), "\u2060", "") != text {
				rt.Errorf("%q, escaped as %q, renders as %q", text, escaped, page)
			}
		}
	})
}

func TestMarkdownFitsAComment(t *testing.T) {
	const gitHubLimit = 65_536
	head := suiteRun(2, 400, 3, func(int) float64 { return 0.5 })
	head.Measurements[0].Status, head.Measurements[0].Reason = results.Failed, strings.Repeat("long ", 30_000)
	text := rendered(t, OfComparison(compared(t, suiteRun(1, 400, 3, usual), head)).Markdown)
	if len(text) > gitHubLimit {
		t.Errorf("%d bytes", len(text))
	}
	wantLines(t, text, `more rows are in the HTML report`, `Environment of head`)

	text = rendered(t, Runs(slices.Repeat([]*results.Run{eventfulRun()}, 60)...).document().Markdown)
	if len(text) > gitHubLimit {
		t.Errorf("%d bytes of many runs", len(text))
	}
	wantLines(t, text, `^The HTML report has \d+ more sections`)
}
