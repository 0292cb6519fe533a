package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
)

// normalise rewrites a command line into the form that urfave/cli parses. It also
// takes the command lines of mgbench's benchmark.py, which has no `run`.
func normalise(app *cli.App, args []string) ([]string, error) {
	if len(args) < 2 || args[len(args)-1] == "--generate-bash-completion" {
		return args, nil
	}
	name, rest := args[1], args[2:]
	if impliesRun(name) {
		name, rest = "run", args[1:]
	}
	command := app.Command(name)
	if command == nil || len(command.Subcommands) > 0 {
		return args, nil
	}
	// It would pass for --password-file, and the error would quote the password.
	if slices.ContainsFunc(rest, func(word string) bool { return strings.HasPrefix(word+"=", "--password=") }) {
		return nil, fault.Input("a password is no flag, since other users could see it: set $%s, or use --password-file", loadflags.PasswordVariable)
	}
	if name == "run" {
		var err error
		if rest, err = fromMgbench(rest); err != nil {
			return nil, err
		}
	}
	rest, err := cliargs.Normalise(rest, command.Flags,
		cliargs.Numbers("workload-mixed"), cliargs.Numbers("workload-realistic"),
		cliargs.Pairs("vendor-specific"), cliargs.Pairs("var"), cliargs.List{Name: "compare"})
	return slices.Concat([]string{args[0], name}, rest), err
}

func impliesRun(word string) bool {
	_, isForm := mgbenchForms()[word]
	isFlag := strings.HasPrefix(word, "-") && !slices.Contains([]string{"h", "help", "v", "version"}, strings.TrimLeft(word, "-"))
	return isForm || isFlag || strings.Contains(word, "/")
}

// mgbenchForms maps the sub-commands of older mgbench releases to installation types.
func mgbenchForms() map[string]string {
	return map[string]string{"vendor-native": "native", "vendor-docker": "docker", "external-vendor": "external"}
}

// retiredFlags says what to use in place of the flags that mgbench itself has dropped.
func retiredFlags() map[string]string {
	return map[string]string{
		"--memgraph-binary":        "use --vendor-binary",
		"--bolt-port":              "use --vendor-specific bolt-port=PORT, or --uri for a running server",
		"--no-properties-on-edges": "use --vendor-specific storage-properties-on-edges=false",
		"--warmup-run":             "use --warm-up",
		"--mixed-workload":         "use --workload-realistic or --workload-mixed",
		"--tail-latency":           "leave it out: every measurement has its percentiles",
		"--temporary-directory":    "use --cache-dir",
	}
}

func fromMgbench(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, word := range args {
		flag, _, _ := strings.Cut(word, "=")
		if advice, retired := retiredFlags()[flag]; retired {
			return nil, fault.Input("%s is not supported: %s", flag, advice)
		}
		if place, isForm := mgbenchForms()[word]; isForm && i == 0 {
			args[i] = "--installation-type=" + place
		}
	}
	return args, nil
}
