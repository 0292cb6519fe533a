package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// The caveats of comparisons and histories.
const (
	SingleSample results.CaveatCode = "single-sample"
	// CutShort marks a measurement of which a pair took so long that a duel gave it up.
	CutShort       results.CaveatCode = "cut-short"
	NoVerdict      results.CaveatCode = "no-verdict"
	MachineDrift   results.CaveatCode = "machine-drift"
	GateIncomplete results.CaveatCode = "gate-incomplete"
	BaseFailed     results.CaveatCode = "base-failed"
	MixedSide      results.CaveatCode = "mixed-side"
	Unfinished     results.CaveatCode = "unfinished-run"
	Undecided      results.CaveatCode = "duel-undecided"
	Undated        results.CaveatCode = "undated-runs"
	ShortHistory   results.CaveatCode = "short-history"
	Spiky          results.CaveatCode = "spiky-history"
	Unsettled      results.CaveatCode = "unsettled-search"
	UnlikeCounts   results.CaveatCode = "unlike-counts"
	Gaps           results.CaveatCode = "history-gaps"
)

// sumUp derives what a comparison says about its rows as a whole.
func (c *Comparison) sumUp() {
	c.Metrics, c.Overall = metricsOf(c.Rows), overall(c.Rows)
	if slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Verdict() == Unproven }) {
		c.Caveats = append(c.Caveats, singleSampleCaveat())
	}
	if lack := c.lack(); lack != "" {
		c.Caveats = append(c.Caveats, results.NewCaveat(NoVerdict, "The gate cannot pass, because %s.", lack))
	}
	for _, metric := range c.Options.Gate {
		c.Caveats = append(c.Caveats, c.gateCaveats(metric)...)
	}
	c.Caveats = append(c.Caveats, sideCaveats(c.Base, c.Head)...)
}

func singleSampleCaveat() results.Caveat {
	return results.NewCaveat(SingleSample, "With one sample on a side, a difference cannot be told from noise. Run each side with --repeat 10.")
}

func metricsOf(rows []Row) []results.Metric {
	return slices.DeleteFunc(results.Metrics(), func(metric results.Metric) bool {
		return !slices.ContainsFunc(rows, func(r Row) bool { return r.Delta(metric) != nil })
	})
}

// speaksFor counts each figure once. A mix speaks for its queries. A scenario has the server's figures, and its streams the client's.
func speaksFor(key results.Key, metric results.Metric) bool {
	return key.Part == "" && (key.Mode != results.Scenario || metric.OfServer() == (key.Stream == ""))
}

func overall(rows []Row) (means []Overall) {
	for _, metric := range results.Metrics() {
		var logs []float64
		for _, r := range rows {
			if d := r.Delta(metric); d != nil && speaksFor(r.Key, metric) && d.Verdict != NotJudged && d.Base.Centre > 0 && d.Head.Centre > 0 {
				logs = append(logs, math.Log(d.Head.Centre/d.Base.Centre))
			}
		}
		if len(logs) > 0 {
			means = append(means, Overall{Metric: metric, Change: math.Expm1(results.NewSpread(logs).Mean), Rows: len(logs)})
		}
	}
	return means
}

// gateCaveats says where a gated metric passed only because it could not be judged.
func (c *Comparison) gateCaveats(metric results.Metric) (caveats []results.Caveat) {
	rows := c.Rows
	var unjudged []Row
	for _, r := range rows {
		applies := r.State == Compared && speaksFor(r.Key, metric) && (r.Key.Mode == "") == (metric == results.ImportTime)
		if (metric == results.MaxRate || metric == results.Typical || metric.IsLive()) && r.Delta(metric) == nil {
			continue // only a search has the first, only slices the second, and only a JVM the third
		}
		if metric == results.PeakRAM && r.Delta(results.LiveHeap) != nil {
			continue
		}
		if rate := r.Delta(results.MaxRate); rate != nil && min(rate.Base.Centre, rate.Head.Centre) == 0 {
			continue // a search that found no rate has no other figure, and its row says so
		}
		if d := r.Delta(metric); applies && (d == nil || d.Verdict == NotJudged || d.Verdict == Missing && !d.Fails) {
			unjudged = append(unjudged, r)
		}
	}
	if len(unjudged) == 0 {
		if !slices.ContainsFunc(rows, func(r Row) bool { return r.Delta(metric) != nil }) && (metric == results.ImportTime || metric == results.MaxRate) {
			return []results.Caveat{results.NewCaveat(GateIncomplete, "The gate did not cover %s: neither side has it.", metric.Label())}
		}
		return nil
	}
	where := unjudged[0].Name
	if len(unjudged) > 1 {
		where = phrase.Counted(len(unjudged), "measurement") + ", the first being " + where
	}
	return []results.Caveat{results.NewCaveat(GateIncomplete, "The gate did not cover %s in %s: %s.", metric.Label(), where, c.whyUnjudged(unjudged[0], metric))}
}

func (c *Comparison) whyUnjudged(r Row, metric results.Metric) string {
	if d := r.Delta(metric); d != nil {
		return d.Note
	}
	// A run that has a mean latency lacks a percentile only if no query could lie above that.
	percentile, err := strconv.ParseFloat(strings.TrimPrefix(string(metric), "p"), 64)
	if err != nil || r.Delta(results.Mean) == nil {
		return "neither side has it"
	}
	needs := "it takes " + phrase.Counted(int(math.Round(100/(100-percentile))), "query")
	if c.Rounds > 0 {
		return needs + " in a window; for longer windows, raise --budget or select fewer queries"
	}
	return needs + " in a run; raise --query-count or --duration"
}

// sideCaveats returns the caveats of the runs and their servers, and says when a side pools unlike runs.
func sideCaveats(sides ...Side) (caveats []results.Caveat) {
	for _, side := range sides {
		for _, run := range side.Runs {
			results.AddCaveats(&caveats, run.Caveats...)
			for _, target := range run.Targets {
				results.AddCaveats(&caveats, target.Caveats...)
			}
			if run.Unfinished() {
				results.AddCaveats(&caveats, results.NewCaveat(Unfinished, "Run %s of %s did not finish.", run.ID, side.Label))
			}
		}
	}
	for _, side := range sides {
		if what := side.ownDifference(); what != "" {
			caveats = append(caveats, results.NewCaveat(MixedSide, "The runs of %s differ in %s, and are pooled as if they did not.", side.Label, what))
		}
	}
	return caveats
}
