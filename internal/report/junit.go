package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

type junitReport struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// outcome has the first line as its message.
func outcome(text string) *junitOutcome {
	lines := plainLines(text)
	return &junitOutcome{Message: lines[0], Text: strings.Join(lines, "\n")}
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Error != nil:
		s.Errors++
	case c.Failure != nil:
		s.Failures++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func writeJUnit(w io.Writer, suites ...junitSuite) error {
	body, err := xml.MarshalIndent(junitReport{Suites: suites}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	return err
}

func newJUnitCase(k results.Key, figures []string, caveats []results.Caveat) junitCase {
	lines := slices.Concat(figures, mapped(caveats, func(c results.Caveat) string { return "caveat: " + c.Message }))
	return junitCase{Class: plain(joinKnown(".", "benchgraph", k.Target)), Name: plain(k.StableName()), Output: strings.Join(mapped(lines, plain), "\n")}
}

// JUnit writes a test suite for each run and a test for each measurement. A missed
// check is a failure, and a measurement that failed or a run that was cut short is an error.
func JUnit(w io.Writer, runs []*results.Run) error {
	return writeJUnit(w, mapped(runs, func(run *results.Run) junitSuite {
		suite := junitSuite{Name: plain("benchgraph " + run.ID), Timestamp: when(!run.Started.IsZero(), run.Started.UTC().Format("2006-01-02T15:04:05"))}
		for _, m := range run.Measurements {
			suite.add(measurementCase(run, m))
		}
		if run.Unfinished() {
			suite.add(errorOfTheRun("The run did not finish."))
		} else if suite.Skipped == suite.Tests {
			suite.add(errorOfTheRun("Nothing was measured."))
		}
		return suite
	})...)
}

func errorOfTheRun(text string) junitCase {
	return junitCase{Class: "benchgraph", Name: "the whole run", Error: outcome(text)}
}

func measurementCase(run *results.Run, m *results.Measurement) junitCase {
	var figures []string
	for _, metric := range results.Metrics() {
		if spread, measured := m.Metrics[metric]; measured {
			figures = append(figures, joinKnown(" ", metric.Label()+":", metric.Format(spread.Mean), spreadCell(m, metric).aside))
		}
	}
	if m.Capacity != nil && m.Status == results.Done {
		figures = append(figures, capacitySentence(m.Capacity))
	}
	c := newJUnitCase(m.Key, figures, run.CaveatsOf(m))
	var seconds float64
	for _, r := range m.Counted() {
		seconds += r.Load.Seconds
	}
	c.Seconds = fmt.Sprintf("%.3f", seconds)
	missed := mapped(m.Missed(), checkWords)
	switch {
	case m.Status == results.Failed:
		c.Error = outcome(joinKnown("\n", append([]string{m.Reason}, missed...)...))
	case m.Status == results.Skipped:
		c.Skipped = outcome(m.Reason)
	case len(missed) > 0:
		c.Failure = outcome(strings.Join(missed, "; "))
	}
	return c
}

// comparisonJUnit has a test for each measurement, which fails if it fails the gate and is skipped if it is undecided.
func comparisonJUnit(w io.Writer, c *compare.Comparison) error {
	suite := junitSuite{Name: plain("benchgraph " + c.Base.Label + " against " + c.Head.Label)}
	for _, r := range c.Rows {
		test := newJUnitCase(r.Key, mapped(r.Deltas, deltaSentence), slices.Concat(c.Caveats, r.Caveats))
		failing := mapped(filtered(r.Deltas, func(d compare.Delta) bool { return d.Fails }), deltaSentence)
		switch {
		case r.State == compare.Compared && r.Fails():
			test.Failure = outcome(strings.Join(failing, "; "))
		case r.Fails():
			test.Failure = outcome(joinKnown(": ", string(r.State), r.Reason))
		case r.LacksEvidence():
			test.Error = outcome("Undecided: " + r.Lack() + ".")
		case r.State == compare.NotStarted:
			test.Error = outcome(joinKnown(": ", string(r.State), r.Reason))
		case r.State != compare.Compared || !isDecided(r.Verdict()):
			test.Skipped = outcome(joinKnown(": ", cmp.Or(rowVerdictCell(r).text, "not gated"), r.Reason))
		}
		suite.add(test)
	}
	if c.BrokeOff {
		suite.add(errorOfTheRun("The duel did not finish."))
	}
	return writeJUnit(w, suite)
}

func deltaSentence(d compare.Delta) string {
	return joinKnown(", ",
		d.Metric.Label()+" "+sampleCell(d.Metric, d.Base).text+" → "+sampleCell(d.Metric, d.Head).text,
		when(d.HasChange, signedPercent(d.Change)+when(d.HasInterval, " ("+intervalCell(d.Low, d.High).text+")")),
		verdictWords(d))
}
