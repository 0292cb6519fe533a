package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// bashCompletion asks the program for commands and flags, and leaves files to the shell.
const bashCompletion = `_benchgraph() {
  local word=${COMP_WORDS[COMP_CWORD]}
  if [[ $COMP_CWORD == 1 ]]; then
    COMPREPLY=($(compgen -W "$(benchgraph --generate-bash-completion)" -- "$word"))
  elif [[ $word == -* ]]; then
    COMPREPLY=($(compgen -W "$(benchgraph "${COMP_WORDS[1]}" - --generate-bash-completion)" -- "$word"))
  fi
}
complete -o default -F _benchgraph benchgraph
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print the completion script for a shell",
		ArgsUsage:   "bash|zsh|fish",
		Description: "Run the script in your shell's start-up file.\n\nsource <(benchgraph completion bash)",
		Action: func(c *cli.Context) (err error) {
			script := bashCompletion
			switch c.Args().First() {
			case "bash":
			case "zsh":
				script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + script
			case "fish":
				if script, err = c.App.ToFishCompletion(); err != nil {
					return err
				}
			default:
				return fault.Input("name a shell: bash, zsh or fish")
			}
			_, err = fmt.Fprint(c.App.Writer, script)
			return err
		},
	}
}
