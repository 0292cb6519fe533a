package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/querygen"
)

// writeCases lists the measurements that a run would make, with the time that each may take.
func writeCases(w io.Writer, cases []*bench.Case) error {
	table := new(strings.Builder)
	fmt.Fprintln(table, "MEASUREMENT\tTARGET\tWORKERS\tWARM-UP\tREPEAT\tABOUT")
	for _, c := range cases {
		estimate := max(time.Second, bench.Estimate(c).Round(time.Second)).String()
		if c.Skip != "" {
			estimate = "skipped: " + c.Skip
		}
		k := c.Key
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%d\t%s\n", k.Name(), k.Target, c.Method.Load.Workers, k.WarmUp, c.Method.Repeat, estimate)
	}
	fmt.Fprintf(table, "\n%d in all, in about %s plus any download and import.\n", len(cases), cmp.Or(bench.Estimate(cases...).Round(time.Second), time.Second))
	return terminal.WriteTable(w, table.String())
}

// writeSchedule shows how a duel would spend its budget.
func writeSchedule(w io.Writer, s *bench.Schedule) error {
	table := new(strings.Builder)
	fmt.Fprintln(table, "MEASUREMENT\tON EACH PAIR OF SERVERS")
	for _, b := range s.Bouts {
		fmt.Fprintf(table, "%s\t%s\n", b.Name(), s.Plan(b))
	}
	fmt.Fprintf(table, "\nThe budget is %s. Each measurement gets %d pairs, which takes at least %s plus any import.\n",
		s.Budget, compare.FewestPairs, max(time.Second, (compare.FewestPairs*s.Round()).Round(time.Second)))
	fmt.Fprintln(table, "The rest goes to those that are undecided. An import shortens the windows.")
	return terminal.WriteTable(w, table.String())
}

// writeManifests shows each different Job that the cases would create.
func writeManifests(w io.Writer, cases []*bench.Case) error {
	shown := map[string]bool{}
	for _, c := range cases {
		config, withPassword := c.Method.LoadOn, c.Target.Config.Endpoint.Password != ""
		if id := querygen.Digest(config, withPassword); config.On == remote.Kubernetes && !shown[id] {
			shown[id] = true
			if err := config.WriteManifests(w, withPassword); err != nil {
				return err
			}
		}
	}
	return nil
}
