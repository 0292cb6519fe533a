package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/results"
)

type duelFlags struct {
	base, head, save          string
	budget                    time.Duration
	bisect, dryRun, noProfile bool
}

func duelCommand() *cli.Command {
	const category = "Duel"
	var f duelFlags
	var s settings
	declared := slices.Concat(s.cache(), s.schema().Target, s.workload(), named(s.method(), false, "repeat", "restart"),
		loadflags.LoadSettings(&s.Method.Load), named(s.limits(), false, "require"))
	return &cli.Command{
		Name:      "duel",
		Usage:     "let two builds or settings take turns until it is clear whether the second is slower",
		ArgsUsage: "[FILE.yaml] [WORKLOAD/VARIANT/GROUP/QUERY...]",
		Description: `A side is a binary, an image, a release, KEY=VALUE settings, var.NAME=VALUE or query=NAME, or several of these in one quoted string.

benchgraph duel social/small/match --base old/memgraph --head build/memgraph
benchgraph duel social/small/match --base '' --head bolt-num-workers=1
benchgraph duel shop.yaml --base query=search --head query=search_rewritten`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Category: category, Name: "base", Destination: &f.base, Usage: "the `SIDE` to compare against"},
			&cli.StringFlag{Category: category, Name: "head", Destination: &f.head, Usage: "the `SIDE` under test"},
			&cli.DurationFlag{Category: category, Name: "budget", Destination: &f.budget, DefaultText: "5m, or 20m on a JVM, or what the selection needs", Usage: "size the windows for this `TIME`, and end within it"},
			&cli.BoolFlag{Category: category, Name: "dry-run", Destination: &f.dryRun, Usage: "show the schedule, and start nothing"},
			&cli.BoolFlag{Category: category, Name: "bisect", Destination: &f.bisect, Usage: "for git bisect run: exit 125, to skip the commit, when it is undecided"},
			&cli.BoolFlag{Category: category, Name: "no-profile", Destination: &f.noProfile, Usage: "do not profile the worst regressions"},
			&cli.StringFlag{Category: category, Name: "save", Destination: &f.save, TakesFile: true, Usage: "keep the results of both sides in `DIR` (default: benchgraph-results)"},
		}, verdictFlags(), outputFlags(), cliargs.Flags(declared)),
		Action: withRequest(declared, func(r *request) error {
			comparison, err := f.duel(r)
			if f.dryRun {
				return err
			}
			if f.bisect {
				return bisectVerdict(comparison, err)
			}
			if err != nil {
				return err
			}
			return comparison.Err()
		}),
	}
}

// bisectVerdict keeps git from taking a commit that could not be judged for a bad or a good one.
func bisectVerdict(comparison *compare.Comparison, err error) error {
	const skip, abort = 125, 128
	switch {
	case errors.Is(err, bench.ErrInterrupted):
		return fault.WithCode(abort, err)
	case err != nil:
		return fault.WithCode(skip, err)
	case comparison.Verdict() == compare.Slower:
		return comparison.Err()
	case !comparison.Passed() || comparison.Undecided() > 0:
		return fault.WithCode(skip, errors.New("this commit is undecided"))
	}
	return nil
}

func (f *duelFlags) duel(r *request) (comparison *compare.Comparison, err error) {
	if !r.IsSet("base") || !r.IsSet("head") {
		return nil, fault.Input("a duel needs --base and --head")
	}
	schedule, err := f.schedule(r)
	if err != nil {
		return nil, err
	}
	outputs, err := outputsOf(r.Context, r.inputs)
	if err = cmp.Or(err, report.Comparison(nil).CheckFormats(outputs)); err != nil {
		return nil, err
	}
	verdicts, err := verdictOptions(r.Context)
	if err != nil {
		return nil, err
	}
	if f.dryRun {
		return nil, writeSchedule(r.App.Writer, schedule)
	}
	dir, err := saving.ResultDir(f.save)
	if err != nil {
		return nil, err
	}
	err = r.measure(func(ctx context.Context, options bench.Options) (err error) {
		writers := map[string]*results.Writer{}
		options.NoProfile = f.noProfile
		options.Save = func(side *results.Run) error {
			path := saving.ResultPath(dir, side)
			if writers[side.ID] == nil {
				writers[side.ID] = results.NewWriter(path)
			}
			return errors.Join(profile.Save(path, side), writers[side.ID].Write(side))
		}
		comparison, err = bench.Duel(ctx, schedule, options, verdicts)
		if len(writers) > 0 {
			options.Progress.Note("Saved both sides in %s", dir)
		}
		return err
	})
	if comparison != nil {
		err = errors.Join(err, report.Comparison(comparison).Write(r.App.Writer, outputs))
	}
	return comparison, err
}

func (f *duelFlags) schedule(r *request) (*bench.Schedule, error) {
	r.selectOrShowcase()
	base, baseQuery := sideSettings(f.base)
	head, headQuery := sideSettings(f.head)
	if (baseQuery == "") != (headQuery == "") {
		return nil, fault.Input("give query=NAME on both sides, or on neither")
	}
	r.plan.Targets = []plan.Target{{Name: compare.Base, Settings: base}, {Name: compare.Head, Settings: head}}
	cases, err := r.cases()
	if err == nil && baseQuery != "" {
		cases, err = bench.AsRewrite(cases, baseQuery, headQuery)
	}
	if err != nil {
		return nil, err
	}
	return bench.NewSchedule(cases, f.budget)
}

var releaseNumber = regexp.MustCompile(`^\d+\.\d+`)

// sideSettings tells binaries, images, releases, settings and a query apart by their form.
func sideSettings(side string) (settings plan.Settings, query string) {
	words := strings.Fields(side)
	if _, err := os.Stat(side); err == nil {
		words = []string{side}
	}
	settings = plan.Settings{}
	for _, word := range words {
		_, missing := os.Stat(word)
		name, value, isSetting := strings.Cut(word, "=")
		switch {
		case missing == nil || !isSetting && !strings.Contains(word, ":") && !releaseNumber.MatchString(word):
			name, value = "vendor-binary", word
		case !isSetting && releaseNumber.MatchString(word):
			name, value = "vendor-version", word
		case !isSetting:
			name, value = "vendor-image", word
		case name == "query":
			query = value
			continue
		case strings.HasPrefix(name, "var."):
		case len(named(schema().Target, true, name)) == 0:
			name = "vendor-specific." + name
		}
		settings[name] = plan.One(value)
	}
	return settings, query
}
