package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// unfoldedRows is the longest table of every measurement that Markdown shows unasked.
const unfoldedRows = 15

var longHash = regexp.MustCompile(`\b([0-9a-f]{12})[0-9a-f]{28,}\b`)

func shortHashes(text string) string { return longHash.ReplaceAllString(text, "$1…") }

func differenceSection(sides []string, differences []compare.Difference) section {
	t := table{columns: []column{{title: "", words: true}}}
	for _, side := range sides {
		t.columns = append(t.columns, column{title: side, words: true})
	}
	for _, d := range differences {
		values := mapped(differingWords(d.Values), func(value string) cell { return words(shortHashes(value)) })
		t.rows = append(t.rows, row{cells: append([]cell{words(d.Name)}, values...)})
	}
	return section{title: "What differs besides the figures", table: t}
}

// differingWords cuts long lists, such as a JVM's flags, down to the words that not all of them have.
func differingWords(values []string) []string {
	const long = 60
	lists := mapped(values, func(value string) []string {
		return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	})
	holders := map[string]int{}
	for _, list := range lists {
		for _, word := range distinct(list) {
			holders[word]++
		}
	}
	own := mapped(lists, func(list []string) []string {
		return filtered(list, func(word string) bool { return holders[word] < len(lists) })
	})
	differing, all := len(slices.Concat(own...)), len(slices.Concat(lists...))
	// Values that differ only in order, or in most of their words, are no such lists.
	if differing == 0 || 2*differing > all || !slices.ContainsFunc(values, func(value string) bool { return len(value) > long }) {
		return values
	}
	return mapped(own, func(list []string) string {
		return cmp.Or(ifAny(len(list), "with "+strings.Join(list, " ")), "without")
	})
}

// sideWords names a side of a comparison. In a duel its server has the side's name, so the vendor's takes that place.
func sideWords(name string, side compare.Side) string {
	label := side.Label
	if rest, named := strings.CutPrefix(label+" ", name+" "); named && len(side.Runs[0].Targets) > 0 {
		label = joinKnown(" ", side.Runs[0].Targets[0].Vendor, strings.TrimSpace(rest))
	}
	return joinKnown(": ", name, label)
}

// sideEnvironments describe each side by its latest run.
func sideEnvironments(names []string, sides []compare.Side) []section {
	var sections []section
	for i, side := range sides {
		if len(side.Runs) > 0 {
			sections = append(sections, latestEnvironment("Environment of "+names[i], side.Runs))
		}
	}
	return sections
}

func latestEnvironment(title string, runs []*results.Run) section {
	latest := slices.MaxFunc(runs, func(a, b *results.Run) int { return a.Started.Compare(b.Started) })
	title += when(len(runs) > 1, ", from the latest of "+phrase.Counted(len(runs), "result"))
	return section{title: title, depth: inDocuments, folded: true, facts: runFacts(latest), command: shellCommand(latest.Command)}
}

// sideCharts show the samples of one metric, and latency by percentile, with a series for each side.
func sideCharts(metric results.Metric, names []string, sample func(side int, m results.Metric) compare.Sample) []chart {
	y := metricAxis(metric)
	y.Floating = true
	runs, latency := chart{Title: capitalised(metric.Label()) + " of each run", X: axis{Label: "run"}, Y: y}, percentileChart()
	for side, name := range names {
		values := sample(side, metric).Values
		runs.Series = append(runs.Series, series{Name: name, Style: asPoints, Y: values})
		for len(runs.X.Names) < len(values) {
			runs.X.Names = append(runs.X.Names, phrase.Grouped(len(runs.X.Names)+1))
		}
		spreads := map[results.Metric]results.Spread{}
		for _, step := range percentileSteps() {
			s := sample(side, step)
			spreads[step] = results.Spread{Values: s.Values, Mean: s.Centre}
		}
		latency.Series = append(latency.Series, percentileSeries(name, spreads))
	}
	return drawable(runs, latency)
}

func metricAxis(metric results.Metric) axis {
	return axis{Label: when(metric.Unit() == results.PerSecond, "QPS"), Unit: metric.Unit()}
}

// capitalised starts a heading with a metric's label. A percentile keeps its small p.
func capitalised(label string) string {
	if label == results.Mean.Label() {
		return "Mean latency"
	}
	if strings.ContainsAny(label, "0123456789") {
		return label + " latency"
	}
	return strings.ToUpper(label[:1]) + label[1:]
}

// join puts documents on one page, each under its name. The verdict is the worst of theirs.
func join(names []string, documents []*Document) *Document {
	if len(documents) == 1 {
		return documents[0]
	}
	severity := func(d *Document) int { return slices.Index([]tone{good, neutral, warning, bad}, d.verdict.tone) }
	worst := slices.MaxFunc(documents, func(a, b *Document) int { return severity(a) - severity(b) })
	joined := &Document{title: worst.title, verdict: worst.verdict}
	joined.verdict.detail = "This is " + names[slices.Index(documents, worst)] + ", the worst of " + phrase.Counted(len(documents), "verdict") + "."
	overview := section{title: "Verdicts"}
	for i, d := range documents {
		overview.notes = append(overview.notes, note{tone: d.verdict.tone, text: joinKnown(" ", names[i]+": "+d.verdict.headline+".", d.verdict.detail)})
		joined.sections = append(joined.sections, section{title: names[i], facts: []fact{{"Context", strings.Join(d.context, separator)}}})
		for _, s := range d.sections {
			s.title = joinKnown(separator, s.title, names[i])
			joined.sections = append(joined.sections, s)
		}
	}
	joined.sections = slices.Insert(joined.sections, 0, overview)
	return joined
}
