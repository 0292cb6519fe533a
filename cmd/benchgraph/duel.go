package main

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/results"
)

func duelCommand() *cli.Command {
	const category = "Duel"
	settings := schema()
	settings.Run = cacheFlags()
	settings.Benchmark = slices.Concat(workloadFlags(), without(methodFlags(), "repeat", "restart"), loadflags.LoadFlags())
	return &cli.Command{
		Name:      "duel",
		Usage:     "let two builds or settings take turns until it is clear whether the second is slower",
		ArgsUsage: "WORKLOAD/VARIANT/GROUP/QUERY...",
		Description: `A side is a binary, an image, a release or KEY=VALUE settings, or several of these in one quoted string.

benchgraph duel --base old/memgraph --head build/memgraph 'social/small/match/*'
benchgraph duel --vendor-binary build/memgraph --base '' --head 'bolt-num-workers=1' social/small/match`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Category: category, Name: "base", Usage: "the `SIDE` to compare against"},
			&cli.StringFlag{Category: category, Name: "head", Usage: "the `SIDE` under test"},
			&cli.DurationFlag{Category: category, Name: "budget", Value: 30 * time.Minute, Usage: "start no round that would end after this `TIME`"},
			&cli.BoolFlag{Category: category, Name: "bisect", Usage: "for git bisect run: exit 125, to skip the commit, when there is no verdict"},
			&cli.StringFlag{Category: category, Name: "save", TakesFile: true, Usage: "keep the results of both sides in `DIR` (default: benchgraph-results)"},
		}, verdictFlags(), outputFlags(), settings.Flags()),
		Action: func(c *cli.Context) error {
			comparison, err := duel(c)
			if c.Bool("bisect") {
				return bisectVerdict(comparison, err)
			}
			if err != nil {
				return err
			}
			return comparison.Err()
		},
	}
}

func without(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool { return slices.Contains(names, flag.Names()[0]) })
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
		return fault.WithCode(skip, errors.New("no verdict on this commit"))
	}
	return nil
}

func duel(c *cli.Context) (*compare.Comparison, error) {
	steps, err := duelSteps(c)
	if err != nil {
		return nil, err
	}
	outputs, err := outputsOf(c)
	if err != nil {
		return nil, err
	}
	for _, output := range outputs {
		// What exists may be a device, such as /dev/stdout.
		if _, missing := os.Stat(output.Path); output.Path == "" || missing == nil {
			continue
		}
		if err := atomicfile.Check(output.Path); err != nil {
			return nil, err
		}
	}
	verdicts, err := verdictOptions(c)
	if err != nil {
		return nil, err
	}
	options, err := sessionOptions(c, c)
	if err != nil {
		return nil, err
	}
	verdicts.Budget = c.Duration("budget")
	comparison, err := takeTurns(c, steps, options, verdicts)
	if comparison != nil {
		err = errors.Join(err, report.Comparison(comparison).Write(c.App.Writer, outputs))
	}
	return comparison, err
}

func duelSteps(c *cli.Context) ([]*bench.Step, error) {
	if !c.IsSet("base") || !c.IsSet("head") {
		return nil, fault.Input("a duel needs --base and --head")
	}
	p, err := planOf(c)
	if err != nil {
		return nil, err
	}
	for _, side := range []compare.Contender{compare.Base, compare.Head} {
		p.Targets = append(p.Targets, plan.Target{Name: side.String(), Settings: sideSettings(c.String(side.String()))})
	}
	return stepsOf(p)
}

var releaseNumber = regexp.MustCompile(`^\d+\.\d+`)

// sideSettings tells binaries, images, releases and settings apart by their form.
func sideSettings(side string) plan.Settings {
	words := strings.Fields(side)
	if _, err := os.Stat(side); err == nil {
		words = []string{side}
	}
	settings := plan.Settings{}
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
		case !slices.ContainsFunc(schema().Target, func(flag cli.Flag) bool { return flag.Names()[0] == name }):
			name = "vendor-specific." + name
		}
		settings[name] = plan.Value{Texts: []string{value}}
	}
	return settings
}

func takeTurns(c *cli.Context, steps []*bench.Step, options bench.Options, verdicts compare.Options) (*compare.Comparison, error) {
	dir, err := report.ResultDir(c.String("save"))
	if err != nil {
		return nil, err
	}
	outliveReaders()
	display := terminal.New(c.App.ErrWriter)
	defer display.Close()
	options.Progress = display
	writers := map[string]*results.Writer{}
	options.Save = func(side *results.Run) error {
		if writers[side.ID] == nil {
			writers[side.ID] = results.NewWriter(report.ResultPath(dir, side))
		}
		return writers[side.ID].Write(side)
	}
	comparison, err := bench.Duel(c.Context, steps, options, verdicts)
	if len(writers) > 0 {
		display.Note("Saved both sides in %s", dir)
	}
	return comparison, err
}
