package report

import (
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/results"
)

// kinds know an earlier report by what every release has written in it.
func kinds() map[Format]atomicfile.Kind {
	// The context or a list of verdicts comes first, and a table's rule later. Colour may surround the rule.
	text := atomicfile.Kind{Name: "a text report of benchgraph", Pattern: `^(\S*Verdicts\S*\n|(.+\n)*.* · )(?s:.*)\n\S*────`}
	return map[Format]atomicfile.Kind{
		AsText: text, AsDetails: text,
		AsMarkdown:   {Name: "a Markdown report of benchgraph", Pattern: `^## (?s:.*)\n(<details><summary>Environment|The HTML report has )`},
		AsHTML:       {Name: "an HTML report of benchgraph", Pattern: `^<!DOCTYPE html>(?s:.*)<p class="masthead"><b>benchgraph</b>`},
		AsJUnit:      {Name: "a JUnit report of benchgraph", Pattern: `^<\?xml.*\n<testsuites>\s*<testsuite name="benchgraph `},
		AsCSV:        {Name: "a CSV report of benchgraph", Pattern: `^(run,started \(UTC\),commit,.*)?target,dataset,variant,group,query,mode,mix,`},
		AsGoBench:    {Name: "a Go benchmark report of benchgraph", Pattern: `^Unit queries/s better=higher\n`},
		AsPrometheus: {Name: "a metrics file of benchgraph", Pattern: `^# HELP benchgraph_`},
	}
}

// CheckOutputs refuses reports, and other outputs, that cannot be written or would replace
// an input or a file of another kind. An input that is a directory stands for the results in it.
func CheckOutputs(inputs []string, reports []Output, others ...atomicfile.Output) error {
	outputs := mapped(reports, func(o Output) atomicfile.Output { return atomicfile.Output{Path: o.Path, Kind: kinds()[o.Format]} })
	return atomicfile.CheckOutputs(append(outputs, others...), results.Files(inputs...))
}
