package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/bench"
	"github.com/benchgraph/benchgraph/internal/download"
	"github.com/benchgraph/benchgraph/progress"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// sessionOptions reads what holds for a whole run, duel or validation.
func sessionOptions(c, settings *cli.Context) (o bench.Options, err error) {
	command := withoutSecrets(slices.Concat([]string{c.App.Name}, c.Lineage()[1].Args().Slice()))
	o = bench.Options{
		CacheDir: settings.String("cache-dir"), Commit: settings.String("commit"), Command: command,
		LoadCounts: !settings.Bool("no-load-query-counts"), SaveCounts: !settings.Bool("no-save-query-counts"),
		Progress: progress.Discard{},
	}
	if o.CacheDir == "" {
		if o.CacheDir, err = runners.DefaultCacheDir(); err != nil {
			return o, err
		}
	}
	o.Sweeper = sweeper(o.CacheDir)
	if path := settings.String("counts-from"); path != "" {
		o.CountsFrom, err = results.ReadAllMetrics(path)
	}
	return o, err
}

// withoutSecrets returns a normalised command line as it may be stored.
func withoutSecrets(command []string) []string {
	shown := make([]string, len(command))
	for i, word := range command {
		switch flag, value, _ := strings.Cut(word, "="); flag {
		case "--pushgateway":
			// Its address needs no scheme, even with a login.
			if login := strings.LastIndex(value, "@"); login >= 0 && !strings.Contains(value, "://") {
				word = flag + "=" + value[login+1:]
			}
		case "--vendor-specific":
			word = flag + "=" + hideSettings(value)
		case "--base", "--head":
			word = flag + "=" + hideSettings(strings.Fields(value)...)
		}
		shown[i] = download.RedactedIn(word)
	}
	return shown
}

func isSecret(name, text string) bool {
	return runners.HideSecrets(map[string]string{name: text})[name] != text && name != "password-file" ||
		name == "pushgateway" && strings.Contains(text, "@")
}

func hideSettings(items ...string) string {
	for i, item := range items {
		if key, value, ok := strings.Cut(item, "="); ok {
			items[i] = key + "=" + runners.HideSecrets(map[string]string{key: value})[key]
		}
	}
	return strings.Join(items, " ")
}
