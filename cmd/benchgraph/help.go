package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
)

// commonFlags are those that --help shows of the commands that have many.
var commonFlags = map[string][]string{
	"run": {
		"vendor-name", "vendor-binary", "uri", "dataset", "queries", "workers", "duration", "rate", "repeat", "require", "output", "report", "dry-run",
	},
	"duel": {
		"base", "head", "vendor-name", "vendor-binary", "dataset", "queries", "workers", "budget", "threshold", "gate", "output", "dry-run",
	},
	"validate": {"vendor-name", "vendor-binary", "uri", "dataset", "queries", "save", "expect", "samples"},
}

// writeHelp answers a normalised command line that asks for help, whatever else that holds.
func writeHelp(app *cli.App, args []string) (asked bool, err error) {
	if len(args) < 2 || args[1] == "help" || args[1] == "h" || asksForAppHelp(args[1]) {
		switch {
		case len(args) < 3 || args[2] == "help" || asksForAppHelp(args[2]):
			return true, appHelp(app).Write(app.Writer, false)
		case app.Command(args[2]) == nil:
			return true, unknownCommand(app, args[2])
		}
		return true, commandHelp(app, app.Command(args[2])).Write(app.Writer, false)
	}
	command := app.Command(args[1])
	if asked, all := cliargs.AsksForHelp(args[2:]); asked && command != nil {
		return true, commandHelp(app, command).Write(app.Writer, all)
	}
	return false, nil
}

func asksForAppHelp(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && (name == "h" || name == "help" || name == "help-all")
}

func appHelp(app *cli.App) cliargs.Help {
	return cliargs.Help{
		Name: app.Name, Summary: app.Usage, Commands: app.VisibleCommands(),
		Usage: "benchgraph COMMAND [flags]\nbenchgraph COMMAND --help\nbenchgraph --version",
	}
}

func commandHelp(app *cli.App, c *cli.Command) cliargs.Help {
	name := app.Name + " " + c.Name
	usage := name + " " + c.ArgsUsage
	if len(c.Flags) > 0 {
		usage += " [flags]"
	}
	return cliargs.Help{Name: name, Summary: c.Usage, Usage: cmp.Or(c.UsageText, usage), Description: c.Description, Flags: c.Flags, Common: commonFlags[c.Name]}
}
