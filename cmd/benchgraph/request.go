package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/internal/secret"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// A request is one run, duel or validation, from its command line to what package bench needs.
type request struct {
	*cli.Context
	plan plan.Plan
	// settings are those of any combination, for the ones that hold for the whole run.
	settings *settings
	// inputs are the files that the request reads.
	inputs []string
	// logs has each log to replay by its path.
	logs map[string]*replay.Log
}

// withRequest returns the action of a command that declared some settings. Its errors hold no secret.
func withRequest(declared []cliargs.Setting, action func(*request) error) cli.ActionFunc {
	return func(c *cli.Context) (err error) {
		r := &request{Context: c, plan: plan.Plan{Benchmarks: []plan.Benchmark{{Selectors: c.Args().Slice()}}}}
		if r.plan.CommandLine, err = plan.CommandLine(c, declared); err != nil {
			return err
		}
		err = action(r)
		return r.plan.Secrets.HideIn(err)
	}
}

// gives says that the command line has one of the settings.
func (r *request) gives(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.plan.CommandLine[name].Texts != nil })
}

// selects says that the command line names something to run.
func (r *request) selects() bool {
	return r.Args().Present() || r.gives("dataset", "queries", "customer-workloads", "scenario", "replay")
}

// selectOrShowcase runs, when nothing is selected, a realistic mix of a few queries in about a minute.
func (r *request) selectOrShowcase() {
	if r.selects() {
		return
	}
	r.plan.Defaults = plan.Settings{"warm-up-limit": plan.One("60s"), "no-authorization": plan.One("true")}
	if !r.gives("workload-mixed", "query-count") {
		r.plan.Defaults["workload-realistic"] = plan.One("20000 10 60 10 20")
	}
	if !r.gives("rate", "find-max-rate") {
		r.plan.Defaults["num-workers-for-benchmark"] = plan.One("2")
	}
	const group = "social/small/basic/"
	r.plan.Benchmarks[0].Selectors = []string{group + "single_*", group + "expansion_[12]_analytical", group + "pattern_short_analytical"}
}

// cases expands the plan into its measurements. Every mistake that needs no server to see is found here.
func (r *request) cases() ([]*bench.Case, error) {
	declared := schema()
	combinations, err := r.plan.Combinations(declared)
	if err != nil {
		return nil, err
	}
	var agenda bench.Agenda
	r.logs = map[string]*replay.Log{}
	catalogs := map[string]*workloads.Catalog{}
	for _, combination := range combinations {
		if err := r.add(combination, &agenda, catalogs); err != nil {
			return nil, combination.Blame(err)
		}
		for _, setting := range slices.Concat(declared.Target, declared.Benchmark) {
			if setting.IsPath != nil && setting.Name != "dataset-dir" {
				r.inputs = append(r.inputs, combination.Given(setting)...)
			}
		}
	}
	if r.settings.countsFrom != "" {
		r.inputs = append(r.inputs, r.settings.countsFrom)
	}
	r.inputs = append(r.inputs, bench.Inputs(agenda.Cases)...)
	return agenda.Cases, nil
}

// add reads each set of workload files once, however many combinations use it.
func (r *request) add(combination plan.Combination, agenda *bench.Agenda, catalogs map[string]*workloads.Catalog) (err error) {
	if r.settings, err = settingsOf(combination); err != nil {
		return err
	}
	s := r.settings
	s.Secrets = &r.plan.Secrets
	if s.log != "" {
		if err := r.takeLog(s); err != nil {
			return err
		}
		return agenda.Add(s.Benchmark)
	}
	key := fmt.Sprintf("%q %q %q", s.workloads, s.datasets, s.queries)
	if catalogs[key] == nil {
		if catalogs[key], err = catalogOf(s.workloads, s.datasets, s.queries); err != nil {
			return err
		}
	}
	s.Catalog = catalogs[key]
	return agenda.Add(s.Benchmark)
}

func catalogOf(definitions, datasets, queries []string) (*workloads.Catalog, error) {
	switch {
	case len(datasets)+len(queries) == 0:
		return workloads.Load(definitions...)
	case len(definitions) > 0:
		return nil, fault.Input("give --customer-workloads, or --dataset and --queries, not both")
	}
	return workloads.FromQueryFiles(datasets, queries)
}

// measure calls work with the options of the request, a display of progress and a context that Ctrl-C cancels.
func (r *request) measure(work func(context.Context, bench.Options) error) (err error) {
	s := r.settings
	options := s.options
	typed := r.Context.Context.Value(typedArgs{}).([]string)
	options.Command = append([]string{r.App.Name}, asTyped(typed[1:], r.Lineage()[1].Args().Slice())...)
	options.LoadCounts = !s.noLoadCounts
	options.SaveCounts = !s.noSaveCounts
	root, err := cache.Find(options.CacheDir)
	if err != nil {
		return err
	}
	options.CacheDir = string(root)
	options.CleanupCommand = cleanupArgs(options.CacheDir)
	if s.countsFrom != "" {
		if options.CountsFrom, err = results.ReadAllMetrics(s.countsFrom); err != nil {
			return err
		}
	}
	// A closed pipe, as when Ctrl-C also ends a `| tee`, must not end the run before its reports are written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := interruptible(r.Context.Context)
	defer stop()
	display := terminal.New(r.App.ErrWriter, r.plan.Secrets.Hide)
	defer display.Close()
	options.Progress = display
	return work(ctx, options)
}

// asTyped returns the user's words without their secrets, which only the normalised form can tell from other values.
// It returns that form if a secret is not found among the words.
func asTyped(typed, normalised []string) []string {
	typed = slices.Clone(typed)
	hidden := withoutSecrets(normalised)
	for i, shown := range hidden {
		value := normalised[i]
		if shown == value {
			continue
		}
		if strings.HasPrefix(value, "--") {
			_, value, _ = strings.Cut(value, "=")
			_, shown, _ = strings.Cut(shown, "=")
		}
		found := false
		for j, word := range typed {
			if word == value || strings.HasSuffix(word, "="+value) {
				typed[j] = strings.TrimSuffix(word, value) + shown
				found = true
			}
		}
		if !found {
			return hidden
		}
	}
	return typed
}

// withoutSecrets returns a normalised command line as it may be stored.
func withoutSecrets(command []string) []string {
	shownPair := func(pair string) string {
		if key, value, ok := strings.Cut(pair, "="); ok {
			return key + "=" + secret.Shown(strings.TrimLeft(key, "-"), value)
		}
		return download.RedactedIn(pair)
	}
	shown := make([]string, len(command))
	for i, word := range command {
		switch flag, value, _ := strings.Cut(word, "="); {
		case flag == "--var" || strings.HasPrefix(flag, "--vendor-specific"):
			shown[i] = flag + "=" + shownPair(value)
		case flag == "--base" || flag == "--head":
			side := strings.Fields(value)
			for j := range side {
				side[j] = shownPair(side[j])
			}
			shown[i] = flag + "=" + strings.Join(side, " ")
		default:
			shown[i] = shownPair(word)
		}
	}
	return shown
}
