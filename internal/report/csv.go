package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// A field is one cell of a CSV row with the heading of its column.
type field struct {
	heading, value string
}

// textField keeps a spreadsheet from running text as a formula, by the usual leading apostrophe.
func textField(heading, text string) field {
	text = plain(text)
	// A spreadsheet that splits at semicolons would start a cell after each.
	cells := strings.Split(text, ";")
	for i, part := range cells {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			cells[i] = "'" + part
		}
	}
	return field{heading, strings.Join(cells, ";")}
}

// numberField is empty for a figure that is not known.
func numberField(heading string, value float64, isKnown bool) field {
	if !isKnown || math.IsNaN(value) || math.IsInf(value, 0) {
		return field{heading: heading}
	}
	if value != math.Trunc(value) {
		// Scaling to milliseconds leaves noise in the last digits.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 10, 64), 64)
	}
	return field{heading, strconv.FormatFloat(value, 'f', -1, 64)}
}

// writeCSV takes the header from an example row, so that headings and values cannot drift apart.
func writeCSV(w io.Writer, example []field, addRows func(add func([]field))) error {
	out := csv.NewWriter(w)
	// A write that fails shows in Error.
	_ = out.Write(mapped(example, func(f field) string { return f.heading }))
	addRows(func(row []field) { _ = out.Write(mapped(row, func(f field) string { return f.value })) })
	out.Flush()
	return out.Error()
}

// tableUnit is the unit of a metric in a CSV, and the factor that converts to it.
func tableUnit(metric results.Metric) (name string, factor float64) {
	switch unit := metric.Unit(); {
	case unit == results.Bytes:
		return "MiB", 1.0 / (1 << 20)
	case unit == results.Fraction:
		return "%", 100
	case unit == results.Seconds && !slices.Contains([]results.Metric{results.Startup, results.ImportTime, results.Duration}, metric):
		return "ms", 1000
	}
	return string(metric.Unit()), 1
}

// CSV merges runs into one table, with a row for each measurement, stream and query of a mix.
// The columns are the same whatever was measured.
func CSV(w io.Writer, runs []*results.Run) error {
	return writeCSV(w, measurementFields(&results.Run{}, &results.Measurement{}, nil), func(add func([]field)) {
		for _, run := range runs {
			for _, whole := range run.Measurements {
				for _, m := range withStreams([]*results.Measurement{whole}) {
					if m != whole {
						m.Caveats = whole.Caveats
					}
					add(measurementFields(run, m, nil))
					for _, q := range queriesOf(m) {
						add(measurementFields(run, m, q))
					}
				}
			}
		}
	})
}

func keyFields(k results.Key) []field {
	return []field{
		textField("target", k.Target), textField("dataset", k.Dataset), textField("variant", k.Variant), textField("group", k.Group),
		textField("query", k.Query), textField("mode", string(k.Mode)), textField("mix", joinKnown(" ", numberWords(k.Mix), streamWords(k))),
		numberField("workers", float64(k.Workers), k.Workers > 0), textField("rate", rateWords(k.Rate)), textField("warm-up", k.WarmUp),
		textField("storage mode", string(k.StorageMode)), {"authorized", strconv.FormatBool(k.Authorized)}, textField("variables", settingWords(k.Variables)),
	}
}

// measurementFields describe a measurement or, if part is set, that query of its mix.
func measurementFields(run *results.Run, m, part *results.Measurement) []field {
	figures, partName := m, m.Stream
	if part != nil {
		figures, partName = part, part.Query
	}
	target := cmp.Or(run.TargetOf(m.Key), &results.Target{})
	o := outcomesOf(figures)
	fields := slices.Concat([]field{
		textField("run", run.ID), {"started (UTC)", when(!run.Started.IsZero(), run.Started.UTC().Format(time.RFC3339))},
		textField("commit", run.Git.Commit), textField("branch", run.Git.Branch),
		textField("vendor", target.Vendor), textField("version", target.Version),
	}, keyFields(m.Key), []field{
		textField("query in mix", partName), textField("status", string(m.Status)), numberField("repetitions", float64(repetitionsOf(figures)), true),
		numberField("successes", float64(o.successes), o.known), numberField("failures", float64(o.failures), o.failuresKnown),
		numberField("retries", float64(o.retries), o.known),
	})
	// Columns that came after the first release stand last, so that those before them keep their places.
	var later []field
	for _, metric := range results.Metrics() {
		unit, factor := tableUnit(metric)
		spread, measured := figures.Metrics[metric]
		if d := run.DatasetOf(m.Key); metric == results.ImportTime && d != nil && part == nil {
			spread.Mean, measured = d.Seconds, d.ImportSeconds() > 0
		}
		if metric == results.MaxRate && measured && figures.Capacity != nil {
			// The answer of several searches is their lowest.
			spread.Mean = figures.Capacity.MaxRate
		}
		mean := numberField(metric.Label()+" ("+unit+")", spread.Mean*factor, measured)
		if metric == results.Typical || metric.IsLive() {
			later = append(later, mean)
			continue
		}
		fields = append(fields, mean)
		if metric == results.QPS || metric == results.P99 || metric == results.PeakRAM {
			fields = append(fields, numberField(metric.Label()+" deviation ("+unit+")", spread.Deviation*factor, len(spread.Values) > 1))
		}
	}
	missed := mapped(figures.Missed(), func(c results.Check) string { return c.Condition })
	fields = append(fields, textField("failed checks", strings.Join(missed, ", ")), textField("caveats", caveatCodes(run.CaveatsOf(m))),
		textField("reason", figures.Reason), numberField("highest rate up to (queries/s)", cmp.Or(figures.Capacity, &results.Capacity{}).UpTo, figures.Unsettled()))
	return append(fields, later...)
}

func caveatCodes(caveats []results.Caveat) string {
	return strings.Join(distinct(mapped(caveats, func(c results.Caveat) string { return string(c.Code) })), " ")
}

// comparisonCSV has a row for each figure.
func comparisonCSV(w io.Writer, c *compare.Comparison) error {
	return writeCSV(w, deltaFields(c, compare.Row{}, compare.Delta{}), func(add func([]field)) {
		for _, r := range c.Rows {
			if len(r.Deltas) == 0 {
				add(deltaFields(c, r, compare.Delta{}))
			}
			for _, d := range r.Deltas {
				add(deltaFields(c, r, d))
			}
		}
	})
}

func deltaFields(c *compare.Comparison, r compare.Row, d compare.Delta) []field {
	unit, factor := tableUnit(d.Metric)
	return append(keyFields(r.Key),
		textField("state", string(r.State)), textField("metric", string(d.Metric)), field{"unit", when(d.Metric != "", unit)},
		numberField("base", d.Base.Centre*factor, len(d.Base.Values) > 0), numberField("head", d.Head.Centre*factor, len(d.Head.Values) > 0),
		numberField("base runs", float64(len(d.Base.Values)), true), numberField("head runs", float64(len(d.Head.Values)), true),
		numberField("change (%)", d.Change*100, d.HasChange),
		numberField("interval low (%)", d.Low*100, d.HasInterval), numberField("interval high (%)", d.High*100, d.HasInterval),
		numberField("corrected p", d.P, d.HasInterval), textField("verdict", string(d.Verdict)),
		numberField("runs needed", float64(d.RunsNeeded), d.RunsNeeded > 0),
		field{"fails gate", strconv.FormatBool(d.Fails || r.State != compare.Compared && r.Fails())},
		textField("caveats", caveatCodes(slices.Concat(c.Caveats, r.Caveats))), textField("note", joinKnown(" ", r.Reason, d.Note)),
		textField("query in mix", r.Key.Part))
}
