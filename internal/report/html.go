package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/charts.js
	chartScript string
	//go:embed page/page.js
	pageScript string
	//go:embed third_party/uplot/uPlot.iife.min.js
	uPlotScript string
	//go:embed third_party/uplot/uPlot.min.css
	uPlotStyle string
	//go:embed third_party/uplot/LICENSE
	uPlotLicence string
	//go:embed page/flame.js
	flameScript string
	//go:embed third_party/d3-flame-graph/d3-selection.min.js
	selectionScript string
	//go:embed third_party/d3-flame-graph/d3-flamegraph.min.js
	flameGraphScript string
	//go:embed third_party/d3-flame-graph/d3-flamegraph.css
	flameGraphStyle string
	//go:embed third_party/d3-flame-graph/LICENSE
	flameGraphLicence string
)

// HTML writes the document as one page that needs no other file and no network.
// Its tables can be read without scripts, which some CI servers block.
func (d *Document) HTML(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	// A table may take many megabytes, so it goes straight to where the template has got to.
	writeTable := func(t *table) (string, error) { return "", (&htmlTable{out: buffered}).table(*t) }
	page, err := template.New("page").Funcs(template.FuncMap{"plain": plain, "table": writeTable}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	script := "/*\n" + uPlotLicence + "*/\n" + uPlotScript + chartScript + pageScript
	style := uPlotStyle + pageStyle
	if d.hasFlame() {
		script += "/*\n" + flameGraphLicence + "*/\n" + selectionScript + flameGraphScript + flameScript
		style = flameGraphStyle + style
	}
	view := pageView{
		Title: d.title, Tone: d.verdict.tone, Headline: d.verdict.headline, Detail: d.verdict.detail,
		Context: d.context, Timelines: d.timelines,
		// The browser runs and loads nothing but these two, whatever the data may hold.
		Policy: fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; script-src '%s'; style-src '%s'", digest(script), digest(style)),
		Script: template.JS(script), Style: template.CSS(style),
	}
	caveats := 0
	for _, s := range d.sectionsAt(onPage) {
		shown := viewOfSection(s)
		if s.caveats {
			shown.Anchor = when(caveats == 0, "caveats")
			caveats += len(s.notes)
		}
		view.Sections = append(view.Sections, shown)
	}
	view.Caveats = ifAny(caveats, phrase.Counted(caveats, "caveat"))
	if err := page.Execute(buffered, view); err != nil {
		return err
	}
	return buffered.Flush()
}

func (d *Document) hasFlame() bool {
	return slices.ContainsFunc(d.sections, func(s section) bool {
		return slices.ContainsFunc(s.panels, func(p panel) bool { return p.flame != nil })
	})
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// The views are what page.html can reach of a document.
type (
	pageView struct {
		Title, Headline, Detail, Caveats, Policy string
		Tone                                     tone
		Context                                  []string
		Sections                                 []sectionView
		Timelines                                [][]string
		Script                                   template.JS
		Style                                    template.CSS
	}
	sectionView struct {
		Title, Anchor, Legend, Command string
		Table                          *table
		Facts                          [][2]string
		Notes                          []noteView
		Panels                         []panelView
	}
	panelView struct {
		Title string
		// Listings each have a title and a text.
		Listings [][2]string
		Flame    *flame
	}
	noteView struct {
		Tone                      tone
		Label, Text, Quote, Scope string
		// Subjects is set only if Scope could not name them all.
		Subjects []string
		Similar  []noteView
	}
)

func viewOfSection(s section) sectionView {
	view := sectionView{
		Title:   s.title,
		Anchor:  s.anchor,
		Command: strings.Join(plainLines(s.command), "\n"),
		Facts:   mapped(s.facts, func(f fact) [2]string { return [2]string{f.name, f.value} }),
		Notes:   mapped(s.notes, viewOfNote),
		Panels:  mapped(s.panels, viewOfPanel),
	}
	if len(s.table.rows) > 0 {
		view.Table, view.Legend = &s.table, s.table.explanation()
	}
	return view
}

func viewOfPanel(p panel) panelView {
	view := panelView{Title: p.title, Listings: mapped(p.listings, func(l listing) [2]string {
		return [2]string{l.title, strings.Join(mapped(l.lines, plain), "\n")}
	})}
	if p.flame != nil {
		view.Flame = p.flame()
	}
	return view
}

func viewOfNote(n note) noteView {
	lines := plainLines(n.text)
	view := noteView{Tone: n.tone, Label: n.label, Text: lines[0], Quote: strings.Join(lines[1:], "\n"), Scope: n.scope(), Similar: mapped(n.similar, viewOfNote)}
	if len(n.subjects) > namedSubjects+1 {
		view.Subjects = n.subjects
	}
	return view
}

// An htmlTable is written without a template, which is too slow for a hundred thousand cells.
// Every text passes through escapeHTML.
type htmlTable struct {
	out     *bufio.Writer
	columns []column
	// asides marks the columns of figures that leave room for an aside.
	asides []bool
}

func escapeHTML(text string) string { return html.EscapeString(plain(text)) }

func (h *htmlTable) put(parts ...string) {
	for _, part := range parts {
		_, _ = h.out.WriteString(part) // Flush reports the error
	}
}

// firstRows is how much of a long table the page shows before it is asked for the rest.
const firstRows = 100

// table gives each row a tbody, which keeps its parts and charts with it.
func (h *htmlTable) table(t table) error {
	h.columns = t.columns
	h.put("<table><thead><tr>")
	for i, c := range t.columns {
		h.asides = append(h.asides, !c.words && t.has(t.rows, i, func(c cell) bool { return c.aside != "" }))
		h.put(`<th scope="col"`, when(c.words, ` class="words"`), ">", when(c.title != "", "<button>"+escapeHTML(c.title)+"</button>"), when(h.asides[i], " <small></small>"), "</th>")
	}
	h.put("</tr></thead>\n")
	band := ""
	for i, r := range t.rows {
		h.put("<tbody", classes(when(len(r.parts) > 0, "parted"), when(i >= firstRows, "later")), ">")
		if r.band != band {
			band = r.band
			h.put(`<tr class="band"><th colspan="`, strconv.Itoa(len(t.columns)), `"><span>`, escapeHTML(band), "</span></th></tr>")
		}
		charts, err := chartsJSON(r)
		if err != nil {
			return err
		}
		h.row(r, "whole", charts)
		for _, part := range r.parts {
			h.row(part, "part", nil)
		}
		h.put("</tbody>\n")
	}
	h.put("</table>")
	return nil
}

// chartsJSON is safe within a script element, because encoding/json escapes angle brackets.
func chartsJSON(r row) ([]byte, error) {
	if r.charts == nil {
		return nil, nil
	}
	charts := r.charts()
	if len(charts) == 0 {
		return nil, nil
	}
	return json.Marshal(mapped(charts, chart.plain))
}

func (h *htmlTable) row(r row, class string, charts []byte) {
	name := r.cells[0]
	h.put(`<tr class="`, class, `"><th scope="row"`, classes(string(name.tone)), ">")
	if charts == nil {
		h.put("<span>", escapeHTML(name.whole()), "</span>")
	} else {
		h.put(`<button aria-expanded="false">`, escapeHTML(name.whole()), `</button><script type="application/json">`, string(charts), "</script>")
	}
	if r.band != "" {
		h.put(`<small class="of">`, escapeHTML(r.band), "</small>")
	}
	h.put("</th>")
	for i := 1; i < len(r.cells); i++ {
		h.cell(r, i)
	}
	h.put("</tr>")
}

func (h *htmlTable) cell(r row, i int) {
	c, spans := r.cells[i], r.spans(i, len(h.columns))
	h.put("<td", classes(when(spans || h.columns[i].words, "words"), string(c.tone)))
	if spans {
		h.put(` colspan="`, strconv.Itoa(len(h.columns)-i), `"`)
	}
	if c.ranked {
		h.put(` data-value="`, strconv.FormatFloat(c.value, 'g', 7, 64), `"`)
	}
	h.put(">")
	if c.glyph != nil {
		h.put(c.glyph.svg())
	}
	h.put(escapeHTML(c.text))
	if c.aside != "" || h.asides[i] && !spans {
		h.put(" <small>", escapeHTML(c.aside), "</small>")
	}
	h.put("</td>")
}

func classes(names ...string) string {
	list := strings.TrimSpace(strings.Join(names, " "))
	if list == "" {
		return ""
	}
	return ` class="` + list + `"`
}
