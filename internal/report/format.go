package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/metrics"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/results"
)

// A Format is a form that a report can take, as --format spells it.
type Format string

// The formats.
const (
	AsText       Format = "text"
	AsDetails    Format = "details"
	AsMarkdown   Format = "markdown"
	AsHTML       Format = "html"
	AsJUnit      Format = "junit"
	AsCSV        Format = "csv"
	AsGoBench    Format = "gobench"
	AsPrometheus Format = "prometheus"
)

var formatsByExtension = map[string]Format{
	".txt": AsText, ".md": AsMarkdown, ".markdown": AsMarkdown, ".html": AsHTML, ".htm": AsHTML,
	".xml": AsJUnit, ".csv": AsCSV, ".bench": AsGoBench, ".prom": AsPrometheus,
}

// ParseFormat returns the format that a user named, by its name or its extension.
func ParseFormat(name string) (Format, error) {
	spelt := strings.ToLower(strings.TrimSpace(name))
	formats := []Format{AsText, AsDetails, AsMarkdown, AsHTML, AsJUnit, AsCSV, AsGoBench, AsPrometheus}
	if slices.Contains(formats, Format(spelt)) {
		return Format(spelt), nil
	}
	if format, known := formatsByExtension["."+spelt]; known {
		return format, nil
	}
	return "", fault.Input("unknown format %q: %s", name, suggest.Hint(Format(spelt), formats))
}

// An Output is a report to write. An empty Path is standard output.
type Output struct {
	Format Format
	Path   string
}

// Outputs turns --format and any number of --output into what to write. A file's
// extension gives its format; --format gives that of other files, or else of standard output.
func Outputs(format string, paths []string) ([]Output, error) {
	var named Format
	if format != "" {
		var err error
		if named, err = ParseFormat(format); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		return []Output{{Format: cmp.Or(named, AsText)}}, nil
	}
	var outputs []Output
	for _, path := range paths {
		if path == "-" {
			outputs = append(outputs, Output{Format: cmp.Or(named, AsText)})
			continue
		}
		extension := strings.ToLower(filepath.Ext(path))
		o := Output{Format: cmp.Or(formatsByExtension[extension], named), Path: path}
		if len(paths) == 1 {
			o.Format = cmp.Or(named, o.Format)
		}
		switch {
		case extension == ".json":
			return nil, fault.Input("%s: no report is JSON, and readers would take it for a result", path)
		case o.Format == "":
			return nil, fault.Input("%s: give --format, or end the name in .html, .md, .txt, .xml, .csv, .bench or .prom", path)
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

// A Subject is what a report is about: runs, a comparison, a vendor view or a history.
type Subject struct {
	kind     string
	document func() *Document
	// others are the formats besides those of a document.
	others map[Format]func(io.Writer) error
}

// Runs are the subject of `benchgraph report`. Only tables of figures can merge several.
func Runs(runs ...*results.Run) Subject {
	s := Subject{kind: phrase.Counted(len(runs), "run"), others: map[Format]func(io.Writer) error{
		AsCSV:     func(w io.Writer) error { return CSV(w, runs) },
		AsGoBench: func(w io.Writer) error { return GoBench(w, runs) },
		AsJUnit:   func(w io.Writer) error { return JUnit(w, runs) },
	}}
	s.document = func() *Document {
		profile.Load(runs...)
		return join(mapped(runs, runTitle), mapped(runs, OfRun))
	}
	if len(runs) == 1 {
		s.others[AsPrometheus] = func(w io.Writer) error { return metrics.Write(w, runs[0]) }
	}
	return s
}

// Finished is the subject of `benchgraph run`. It sets the servers side by side if the run checked their answers for that.
func Finished(run *results.Run) Subject {
	s := Runs(run)
	if slices.ContainsFunc(run.Measurements, func(m *results.Measurement) bool { return len(m.Answers) > 0 }) {
		// A run that ended early may have only one server, and then still has its own report.
		if view, err := compare.Vendors([][]*results.Run{{run}}, compare.DefaultOptions()); err == nil {
			s.document = Vendors(view).document
		}
	}
	return s
}

func runTitle(run *results.Run) string { return "run " + run.ID }

// Comparison is the subject of `benchgraph compare` and `duel`.
func Comparison(c *compare.Comparison) Subject {
	return Subject{kind: "a comparison", document: func() *Document { return OfComparison(c) }, others: map[Format]func(io.Writer) error{
		AsCSV:   func(w io.Writer) error { return comparisonCSV(w, c) },
		AsJUnit: func(w io.Writer) error { return comparisonJUnit(w, c) },
	}}
}

// Vendors is the subject of `benchgraph compare --different-vendors`.
func Vendors(v *compare.VendorView) Subject {
	return Subject{kind: "a comparison of vendors", document: func() *Document { return OfVendors(v) }}
}

// History is the subject of `benchgraph history`.
func History(h *compare.History) Subject {
	return Subject{kind: "a history", document: func() *Document { return OfHistory(h) }}
}

// Several puts subjects into one document, each under its name.
func Several(names []string, subjects []Subject) Subject {
	return Subject{kind: "several comparisons", document: func() *Document {
		return join(names, mapped(subjects, func(s Subject) *Document { return s.document() }))
	}}
}

func (s Subject) renderers() map[Format]func(io.Writer) error {
	document := sync.OnceValue(s.document)
	renderers := map[Format]func(io.Writer) error{
		AsText:     func(w io.Writer) error { return document().Text(w) },
		AsDetails:  func(w io.Writer) error { return document().Details(w) },
		AsMarkdown: func(w io.Writer) error { return document().Markdown(w) },
		AsHTML:     func(w io.Writer) error { return document().HTML(w) },
	}
	maps.Copy(renderers, s.others)
	return renderers
}

// CheckFormats refuses a format that no subject of this kind has. It does not look at the content.
func (s Subject) CheckFormats(outputs []Output) error {
	renderers := s.renderers()
	for _, o := range outputs {
		if renderers[o.Format] == nil {
			formats := mapped(slices.Sorted(maps.Keys(renderers)), func(f Format) string { return string(f) })
			return fault.Input("there is no %s report of %s: choose from %s", o.Format, s.kind, strings.Join(formats, ", "))
		}
	}
	return nil
}

// Write writes every output, or none if the subject lacks one of their formats.
func (s Subject) Write(stdout io.Writer, outputs []Output) error {
	if err := s.CheckFormats(outputs); err != nil {
		return err
	}
	renderers := s.renderers()
	for _, o := range outputs {
		if err := o.write(stdout, renderers[o.Format]); err != nil {
			return err
		}
	}
	return nil
}

func (o Output) write(stdout io.Writer, render func(io.Writer) error) error {
	if o.Path == "" {
		return render(stdout)
	}
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	if err := atomicfile.Write(o.Path, content.Bytes()); err != nil {
		return fmt.Errorf("writing %s: %w", o.Path, err)
	}
	return nil
}
