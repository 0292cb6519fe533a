package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// OfRun lays out what one run measured.
func OfRun(run *results.Run) *Document {
	r := runLayout{Run: run, names: newNamer(keysOf(run.Measurements), run), costs: costsOf(run.Measurements), scalings: findScalings(run.Measurements)}
	d := &Document{title: "Benchmark run", verdict: r.verdict(), context: r.context()}
	d.sections = slices.Concat([]section{
		r.capacitySection(),
		sweepSection(withStreams(run.Measurements), run),
		scalingSection(r.scalings, run),
		r.measurementSection(),
		{title: "Shapes of the log", notes: r.shapeNotes()},
		{title: "What the streams cost each other", table: r.costTable()},
	}, r.timeSections(), []section{
		{title: "Fixed rate", table: r.openLoopTable()},
		{title: "Distributed load", table: r.shardTable()},
	}, r.evidenceSections(), []section{
		{title: "Checks", notes: r.checkNotes()},
		{title: "Failed and skipped", anchor: reasonsAnchor(run), notes: r.problemNotes()},
		{title: "Data", table: r.dataTable()},
		caveatSection(r.caveats(), len(run.Measurements)),
	}, environment(run))
	return d
}

type runLayout struct {
	*results.Run
	names    namer
	costs    [][]cost
	scalings []scaling
}

func keysOf(measurements []*results.Measurement) []results.Key {
	return mapped(measurements, func(m *results.Measurement) results.Key { return m.Key })
}

func severalTargets(measurements []*results.Measurement) bool {
	return slices.ContainsFunc(measurements, func(m *results.Measurement) bool { return m.Target != measurements[0].Target })
}

// subject names a measurement in a note, unless it is the only one.
func (r runLayout) subject(m *results.Measurement) string {
	return when(len(r.Measurements) > 1, r.names.full(m.Key))
}

func (r runLayout) withStatus(status results.Status) int {
	return len(filtered(r.Measurements, func(m *results.Measurement) bool { return m.Status == status }))
}

func (r runLayout) verdict() verdict {
	total, done, failed, skipped := len(r.Measurements), r.withStatus(results.Done), r.withStatus(results.Failed), r.withStatus(results.Skipped)
	checks, missed := r.countChecks()
	costliest := when(len(r.wholeScenarios()) == 1, r.costHeadline())
	v := verdict{tone: good, headline: phrase.Counted(done, "measurement") + " done" + ifAny(skipped, ", "+phrase.Grouped(skipped)+" skipped")}
	var count, reason string
	// A search that found no rate fails one check, which is then its answer.
	searched := total == 1 && done == 1 && r.Measurements[0].Capacity != nil
	switch {
	case searched && !r.Interrupted && (missed == 0 || r.Measurements[0].HeldNoRate()):
		m := r.Measurements[0]
		v, reason = verdict{tone: capacityTone(m), headline: capacityHeadline(m.Capacity)}, capacityReason(m)
	case failed+missed > 0:
		v = verdict{tone: bad, headline: joinKnown(", and ",
			ifAny(failed, fmt.Sprintf("%s of %s failed", phrase.Grouped(failed), phrase.Counted(total, "measurement"))),
			ifAny(missed, fmt.Sprintf("%s of %s failed", phrase.Grouped(missed), phrase.Counted(checks, "check"))))}
	case r.Interrupted:
		v = verdict{tone: warning, headline: "Interrupted with " + v.headline}
	case done == 0:
		v = verdict{tone: warning, headline: "Nothing was measured"}
	case total == 1:
		v.headline = r.soleHeadline(v.headline)
	case len(r.scalings) > 0:
		count = v.headline + "."
		v.headline = scalingHeadline(r.scalings)
	case costliest != "":
		v.headline = costliest
	}
	v.detail = joinKnown(" ", count, when(v.tone == bad && costliest != "", costliest+"."), cmp.Or(reason, r.firstFailedCheck()),
		when(reason == "", r.totals()),
		when(checks > 0 && missed == 0 && !searched, phrase.Counted(checks, "check")+" passed."),
		when(r.Interrupted && v.tone == bad, "The run was interrupted."),
		when(r.Unfinished() && !r.Interrupted, "The run had not finished when this was saved."))
	return v
}

// soleHeadline gives the figure itself when there is only one.
func (r runLayout) soleHeadline(otherwise string) string {
	m := r.Measurements[0]
	_, measured := m.Metrics[results.QPS]
	if !measured {
		return otherwise
	}
	if m.Streams != nil {
		return streamsHeadline(m)
	}
	return speedWords(m)
}

// speedWords gives the throughput, and the highest of the usual percentiles that the sample supports.
func speedWords(m *results.Measurement) string {
	headline := bareFigure(results.QPS, m.Metrics[results.QPS].Mean) + " queries a second"
	for _, percentile := range []results.Metric{results.P99, results.P95, results.P50} {
		if latency, supported := m.Metrics[percentile]; supported {
			return fmt.Sprintf("%s, %s %s", headline, percentile, percentile.Format(latency.Mean))
		}
	}
	return headline
}

func (r runLayout) countChecks() (checks, missed int) {
	for _, m := range r.Measurements {
		checks += len(m.Checks) - len(m.FailedChecks()) + len(m.Missed())
		missed += len(m.Missed())
	}
	return checks, missed
}

func (r runLayout) totals() string {
	all := outcomesOf(r.Measurements...)
	if all.successes+all.failures == 0 {
		return ""
	}
	failures := " and " + phrase.Grouped(all.failures) + " failed" + ifAny(all.unknown, " (of which "+phrase.Grouped(all.unknown)+" may have committed)")
	return phrase.Counted(all.successes, "query") + " succeeded" + when(all.failuresKnown, failures) + ", with " + phrase.Counted(all.retries, "retry") + "."
}

func (r runLayout) context() []string {
	servers := distinct(mapped(r.Targets, serverName))
	shared := filtered(r.names.shared, func(s string) bool { return len(r.Targets) == 0 || s != r.Targets[0].Name })
	return known(slices.Concat(servers, shared, []string{r.repetitions(), r.length()})...)
}

func (r runLayout) repetitions() string {
	var counts []int
	for _, m := range r.Measurements {
		if n := repetitionsOf(m); n > 0 {
			counts = append(counts, n)
		}
	}
	return countRange(counts, "repetition")
}

// repetitionsOf counts those that gave a figure. A search that found no rate has no throughput.
func repetitionsOf(m *results.Measurement) int {
	return max(len(m.Metrics[results.QPS].Values), len(m.Metrics[results.MaxRate].Values))
}

func (r runLayout) length() string {
	took := r.Finished.Sub(r.Started).Round(time.Second)
	return when(!r.Started.IsZero() && took > 0, "took "+took.String())
}

func distinct[T comparable](items []T) []T {
	return mapped(groupBy(items, func(item T) T { return item }), func(same []T) T { return same[0] })
}

// checkNotes spells out every failed check and counts the passed ones.
func (r runLayout) checkNotes() []note {
	var failed []note
	var passed []remark
	for _, m := range r.Measurements {
		for _, c := range m.Checks {
			if c.Passed {
				text := cmp.Or(when(len(r.Measurements) == 1, checkWords(c)), c.Condition)
				passed = append(passed, remark{tone: good, label: "passed", kind: text, text: text, subject: r.subject(m)})
			}
		}
		for _, c := range m.Missed() {
			failed = append(failed, note{tone: bad, label: "failed", text: joinKnown(": ", r.subject(m), checkWords(c))})
		}
	}
	return append(failed, gather(passed)...)
}

func (r runLayout) firstFailedCheck() string {
	for _, m := range r.Measurements {
		if failed := m.Missed(); len(failed) > 0 {
			return joinKnown(" in ", "Failed", r.subject(m)) + ": " + checkWords(failed[0]) + "."
		}
	}
	return ""
}

func checkWords(c results.Check) string {
	return c.Condition + when(c.Found != "", " ("+c.Found+")")
}

func (r runLayout) problemNotes() []note {
	var failed, skipped []remark
	for _, m := range r.Measurements {
		switch m.Status {
		case results.Failed:
			failed = append(failed, remark{tone: bad, label: "failed", text: m.Reason, subject: r.subject(m)})
		case results.Skipped:
			skipped = append(skipped, remark{tone: warning, label: "skipped", kind: m.Reason, text: m.Reason, subject: r.subject(m)})
		}
		for _, text := range repetitionErrors(m) {
			failed = append(failed, remark{tone: bad, label: "error", text: text, subject: r.subject(m)})
		}
	}
	return gather(append(failed, skipped...))
}

// repetitionErrors lists the errors of a measurement's repetitions that its Reason does not give already.
func repetitionErrors(m *results.Measurement) []string {
	var texts, codes []string
	counts, samples := map[string]int64{}, map[string]string{}
	for _, repetition := range m.Repetitions {
		if repetition.Error != "" && !strings.Contains(m.Reason, repetition.Error) {
			texts = append(texts, "A repetition was left out: "+repetition.Error)
		}
		if repetition.Load == nil {
			continue
		}
		for _, group := range repetition.Load.Errors {
			if _, seen := counts[group.Code]; !seen {
				codes, samples[group.Code] = append(codes, group.Code), group.Sample
			}
			counts[group.Code] += group.Count
		}
	}
	for _, code := range codes {
		if samples[code] == "" || !strings.Contains(m.Reason, samples[code]) {
			texts = append(texts, phrase.Grouped(counts[code])+" × "+joinKnown(": ", code, samples[code]))
		}
	}
	return texts
}

func (r runLayout) caveats() []remark {
	remarks := caveatRemarks("", r.Caveats)
	for _, t := range r.Targets {
		remarks = append(remarks, caveatRemarks(when(len(r.Targets) > 1, t.Name), t.Caveats)...)
	}
	for _, m := range r.Measurements {
		remarks = append(remarks, caveatRemarks(r.subject(m), m.Caveats)...)
	}
	return remarks
}
