package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
)

// normalise rewrites a command line, ours or mgbench's, into the form that urfave/cli parses.
func normalise(app *cli.App, args []string) (_ []string, err error) {
	if len(args) < 2 || args[len(args)-1] == "--generate-bash-completion" {
		return args, nil
	}
	name, rest := args[1], args[2:]
	if impliesRun(name) && !asksForAppHelp(name) {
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
		if rest, err = fromMgbench(rest); err != nil {
			return nil, err
		}
	}
	rest, err = cliargs.Normalise(rest, command.Flags, cliargs.Syntax{Lists: lists(), Later: laterFlags})
	if slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return f.Names()[0] == "customer-workloads" }) {
		rest = workloadFiles(rest)
	}
	if name == "run" {
		rest = append(mgbenchServer(rest, args[1] != "run"), rest...)
	}
	return slices.Concat([]string{args[0], name}, rest), err
}

// laterFlags would otherwise take a prefix from a released flag, as --durability would take --dur from --duration.
var laterFlags = []string{"durability", "server-cores", "rule-out", "find-max-rate"}

// workloadFiles turns the operands of a normalised command line that name YAML files into --customer-workloads.
func workloadFiles(args []string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		return args
	}
	flags, operands := slices.Clone(args[:end]), []string{"--"}
	for _, word := range args[end+1:] {
		if extension := strings.ToLower(filepath.Ext(word)); extension == ".yaml" || extension == ".yml" {
			flags = append(flags, "--customer-workloads="+word)
		} else {
			operands = append(operands, word)
		}
	}
	if len(operands) == 1 {
		return flags
	}
	return append(flags, operands...)
}

// lists are the flags that take several words.
func lists() []cliargs.List {
	// A mix takes whatever starts like a number, so that its parser can say what is wrong with 84.9 or 30%.
	isNumber := regexp.MustCompile(`^[-+]?[0-9.,]*[0-9][.,]?%?,?$`).MatchString
	isPair := func(word string) bool { return strings.Contains(word, "=") }
	isFile := func(word string) bool {
		info, err := os.Stat(word)
		return err == nil && !info.IsDir()
	}
	all := []cliargs.List{
		{Name: "workload-mixed", Accepts: isNumber, Join: true}, {Name: "workload-realistic", Accepts: isNumber, Join: true},
		{Name: "vendor-specific", Accepts: isPair}, {Name: "var", Accepts: isPair}, {Name: "queries", Accepts: isFile}, {Name: "compare"},
	}
	for _, setting := range vendorSettings() {
		if setting.Kind == cliargs.Mapping {
			all = append(all, cliargs.List{Name: setting.Name, Accepts: isPair})
		}
	}
	return all
}
